import { Rule, Severity } from '../engine/rule';
import { isUnread, missingRights, passedOver, readersOf } from '../views/monitors';
import { monitorsIn } from '../views/scrapes';

export const unselectedObject: Rule = {
  id: 'monitoring-unselected',
  formerIds: ['kepler-monitor-labels'],
  severity: Severity.WARNING,
  why: 'Prometheus reads only the monitors and rules that its selectors match. That of kube-prometheus-stack wants the label "release".',
  *check(manifests) {
    const [server] = manifests.ofKind('Prometheus');
    for (const { object, workloads, ofKepler } of manifests.view(monitorsIn)) {
      const at = object.get('metadata', 'labels');
      if (server && isUnread(manifests, object)) {
        yield { ...passedOver(server, object), related: workloads };
      } else if (!server && ofKepler && at.keys().length === 0) {
        const fix = 'add the labels that your Prometheus selects, such as release: <its Helm release>';
        yield { at, related: workloads, message: 'is empty, so a Prometheus that selects monitors by label never reads this one', fix };
      }
    }
    if (server) yield* manifests.ofKind('PrometheusRule').filter(each => isUnread(manifests, each)).map(each => passedOver(server, each));
  },
};

export const missingDiscoveryRights: Rule = {
  id: 'monitoring-discovery-rights',
  formerIds: ['kepler-discovery-rights'],
  severity: Severity.WARNING,
  why: 'Prometheus finds targets by watching their namespace. In one where it may not, it finds none and only logs that.',
  *check(manifests) {
    for (const { object, targets, workloads } of manifests.view(monitorsIn)) {
      // What an operator makes is not among the manifests.
      const own = object.spec.get('namespaceSelector').exists ? [] : [object];
      const namespaces = new Set([...own, ...targets].flatMap(({ namespace }) => namespace ?? []));
      for (const server of readersOf(manifests, object)) {
        const violations = [...namespaces].flatMap(namespace => missingRights(manifests, server, object, namespace) ?? []);
        yield* violations.map(violation => ({ ...violation, related: [object, ...workloads] }));
      }
    }
  },
};

/** Whether a Prometheus gets to a monitor's targets. */
export const prometheusRules: readonly Rule[] = [unselectedObject, missingDiscoveryRights];
