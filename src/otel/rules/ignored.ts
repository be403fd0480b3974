// What open-telemetry/opentelemetry-operator v0.158.0 admits, and then leaves out of the objects that it makes.
import { Collector } from './view/collectors';
import { Field } from '../../kube/field';
import { Violation } from '../../kube/violation';
import { listed } from '../../kube/wording';

/** Fields below one parent, which count only when a sibling has one of some values. */
interface Dependency {
  readonly parent: readonly string[];
  readonly keys: readonly string[];
  readonly on: string;
  readonly values: readonly string[];
}

const POD_FIELDS = [
  'nodeSelector', 'podAnnotations', 'podSecurityContext', 'podDnsConfig', 'topologySpreadConstraints', 'terminationGracePeriodSeconds',
  'hostNetwork', 'hostPID', 'hostAliases', 'shareProcessNamespace',
];
const SELECTORS = ['serviceMonitorSelector', 'podMonitorSelector', 'scrapeConfigSelector', 'probeSelector'];

const DEPENDENCIES: readonly Dependency[] = [
  { parent: [], keys: POD_FIELDS, on: 'mode', values: ['deployment', 'statefulset', 'daemonset'] },
  { parent: [], keys: ['replicas', 'podDisruptionBudget'], on: 'mode', values: ['deployment', 'statefulset'] },
  { parent: [], keys: ['serviceName', 'podManagementPolicy'], on: 'mode', values: ['statefulset'] },
  { parent: ['ingress'], keys: ['hostname', 'annotations'], on: 'type', values: ['ingress', 'route'] },
  { parent: ['ingress'], keys: ['tls', 'ingressClassName'], on: 'type', values: ['ingress'] },
  { parent: ['ingress'], keys: ['route'], on: 'type', values: ['route'] },
  { parent: ['targetAllocator', 'prometheusCR'], keys: SELECTORS, on: 'enabled', values: ['true'] },
];

/** What the operator writes in every mode, so that an export from a cluster holds it. */
const WRITTEN_BY_OPERATOR = ['replicas 1', 'podDisruptionBudget {"maxUnavailable":1}'];

export function* ignoredFields({ object: { spec }, mode }: Collector): Generator<Violation> {
  for (const { parent, keys, on, values } of DEPENDENCIES) {
    const condition = spec.get(...parent, on);
    const value = on === 'mode' ? mode : condition.scalar;
    // Someone who turns a part off, as a chart does, may well leave its settings in place.
    if (value === 'false' || values.includes(value ?? '')) continue;
    for (const at of keys.map(key => spec.get(...parent, key)).filter(isSet)) {
      const reason = `${condition.location} is ${value ?? 'not set'}`;
      yield { at, message: `is ignored, since ${reason}`, fix: `remove it, or set ${on} to ${listed(values, 'or')}` };
    }
  }
  const enabled = spec.get('targetAllocator', 'enabled');
  if (!enabled.exists && spec.get('targetAllocator', 'prometheusCR', 'enabled').boolean) {
    yield { at: enabled, message: 'is not set, so there is no target allocator, whatever prometheusCR says', fix: 'set it to true' };
  }
  const config = spec.get('args', 'config');
  if (config.exists && mode !== 'sidecar') {
    yield { at: config, message: 'is ignored, since the operator sets that flag itself', fix: 'merge that file into spec.config' };
  }
}

function isSet({ key, value, isMap, isList }: Field): boolean {
  const text = JSON.stringify(value);
  const isEmpty = (isMap || isList) && text.length === 2 && !SELECTORS.includes(`${key}`);
  return Boolean(value) && !isEmpty && !WRITTEN_BY_OPERATOR.includes(`${key} ${text}`);
}
