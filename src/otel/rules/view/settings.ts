import { configuredIn, ConfiguredCollector } from './collectors';
import { Check, eachConfigured } from './each';
import { ManifestSet } from '../../../checks/engine/manifest-set';
import { Violation } from '../../../kube/violation';
import { TABLE_VERSION } from '../../model/facts/component-table';
import { Component, describeComponent, lists, Pipeline } from '../../model/facts/components';
import { Setting, settingsOf } from '../../model/schema/settings';

/** A setting of a component, or of `service.telemetry`. */
export interface OwnedSetting extends Setting {
  readonly component?: Component;

  /** Such as `the processor "batch"`. */
  readonly owner: string;
  readonly isUsed: boolean;
}

/** A rule's check that looks at each setting of the components that there are facts on. */
export function eachSetting(check: (setting: OwnedSetting, collector: ConfiguredCollector) => Iterable<Violation>): Check {
  return eachConfigured((collector, manifests) =>
    (manifests.view(settingsByCollector).get(collector) ?? []).flatMap(setting => [...check(setting, collector)]));
}

/** The facts are those of one release of the official images. Of any other collector they prove nothing. */
export function asFarAsKnown({ version, distribution }: ConfiguredCollector, violation: Violation): Violation {
  const isThatRelease = version !== undefined && TABLE_VERSION.startsWith(`${version.major}.${version.minor}.`);
  if (isThatRelease && distribution) return violation;
  return { ...violation, unproven: true, message: `${violation.message}, as of ${TABLE_VERSION}` };
}

/** Older releases had names that are gone, so there only a near miss is worth a word. */
export function mayBeBygone({ version }: ConfiguredCollector, { fix }: Pick<Violation, 'fix'>): boolean {
  return version?.before(TABLE_VERSION) === true && !/^(did you mean|move it)/.test(fix);
}

function settingsByCollector(manifests: ManifestSet): Map<ConfiguredCollector, OwnedSetting[]> {
  return new Map(configuredIn(manifests).map(collector => {
    const { config, defined, pipelines } = collector;
    const used = new Set(collector.used);
    const ofComponents = defined.flatMap(component => {
      const [owner, idle] = [describeComponent(component), idleSectionsOf(component, pipelines)];
      const isUsed = ({ at }: Setting): boolean => used.has(component) && !idle.some(section => at.location.startsWith(section));
      return settingsOf(`${component.kind}/${component.canonical}`, component.body)
        .map(setting => ({ ...setting, component, owner, isUsed: isUsed(setting) }));
    });
    const telemetry = config.get('service', 'telemetry');
    const ofTelemetry = (telemetry.isMap ? settingsOf('service/telemetry', telemetry) : [])
      .map(setting => ({ ...setting, owner: 'service.telemetry', isUsed: true }));
    return [collector, [...ofComponents, ...ofTelemetry]];
  }));
}

/** The places of a filter's settings for signals that it never gets. */
function idleSectionsOf({ id, canonical, body }: Component, pipelines: readonly Pipeline[]): string[] {
  if (canonical !== 'filter') return [];
  return Object.entries({ traces: 'spans', metrics: 'metrics', logs: 'logs' })
    .filter(([signal]) => !pipelines.some(pipeline => pipeline.type === signal && lists(pipeline, 'processors', id)))
    .map(([, section]) => `${body.get(section).location}.`);
}
