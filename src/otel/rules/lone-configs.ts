import { collectorsIn } from './view/collectors';
import { LoneConfig } from './view/lone-config';
import { ManifestSet } from '../../checks/engine/manifest-set';
import { Rule, Severity } from '../../checks/engine/rule';
import { Manifest } from '../../kube/manifest';

/** The rules that need nothing but a collector's config and, where it is known, its image. */
export const CONFIG_RULE_IDS: ReadonlySet<string> = new Set([
  'config-unreadable', 'config-outline', 'pipeline-incomplete', 'undefined-component', 'duplicate-processor', 'invalid-id',
  'pipeline-signal', 'unsupported-signal', 'extension-reference', 'component-removed', 'component-too-new', 'component-unknown',
  'connector-id-clash', 'connector-one-sided', 'connector-signals', 'connector-cycle', 'connector-route',
  'expansion-invalid', 'not-expanded', 'literal-credential', 'limiter-settings', 'limiter-order', 'limiter-unused',
  'unknown-setting', 'setting-type', 'receiver-protocols', 'exporter-endpoint', 'resolver-choice', 'scrape-jobs', 'batch-sizes',
  'telemetry-address', 'port-collision', 'listen-address', 'setting-value', 'bare-duration', 'ottl', 'exporter-mismatch',
  'exporter-url', 'header-line-break', 'routing-key', 'exporter-loop',
].map(id => `collector-${id}`));

/** Whether a collector among the manifests mounts a ConfigMap, or takes a variable from it. */
export function isReadByCollector({ name }: Manifest, manifests: ManifestSet): boolean {
  return collectorsIn(manifests)
    .flatMap(({ managed, pod, container }) => managed ? [] : [pod.get('volumes'), container.get('env'), container.get('envFrom')])
    .some(part => part.leaves().some(({ key, text }) => key === 'name' && text === name));
}

/** A rule that also judges configs whose pods are not seen, if it can do without the pod. */
export function withLoneConfigs(rule: Rule, configs: readonly LoneConfig[]): Rule {
  if (configs.length === 0 || !CONFIG_RULE_IDS.has(rule.id)) return rule;
  return {
    ...rule,
    *check(manifests) {
      yield* rule.check?.(manifests) ?? [];
      for (const config of configs) {
        const { mayBePart, isWritten } = config.props;
        for (const violation of rule.check?.(config) ?? []) {
          const isAdvice = rule.severity === Severity.WARNING || violation.unproven;
          if (!isAdvice || !isWritten || isWritten(violation.at)) yield mayBePart ? { ...violation, unproven: true } : violation;
        }
      }
    },
  };
}
