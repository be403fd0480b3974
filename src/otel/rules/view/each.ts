import { Collector, collectorsIn, ConfiguredCollector, configuredIn, managedIn } from './collectors';
import { ManifestSet } from '../../../checks/engine/manifest-set';
import { Violation } from '../../../kube/violation';

export type Check = (manifests: ManifestSet) => Iterable<Violation>;
type CheckOf<C> = (collector: C, manifests: ManifestSet) => Iterable<Violation>;

/** A rule's check that looks at every collector. */
export function eachCollector(check: CheckOf<Collector>): Check {
  return each(collectorsIn, check);
}

/** A rule's check that looks at every OpenTelemetryCollector. */
export function eachManaged(check: CheckOf<Collector>): Check {
  return each(managedIn, check);
}

/** A rule's check that looks at every collector whose whole config can be seen. */
export function eachConfigured(check: CheckOf<ConfiguredCollector>): Check {
  return each(configuredIn, check);
}

function each<C extends Collector>(select: (manifests: ManifestSet) => readonly C[], check: CheckOf<C>): Check {
  return function* (manifests) {
    for (const collector of select(manifests)) {
      // A fault in a ConfigMap, a Service or a scaler is also that of the collector.
      for (const violation of check(collector, manifests)) yield { ...violation, related: [collector.object, ...violation.related ?? []] };
    }
  };
}
