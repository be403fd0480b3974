import { InputError } from '../../document/error';
import { refuseLossy } from '../../document/lossless';
import { without } from '../../document/manifests';
import { embeddedYaml } from '../../document/yaml';
import { Field } from '../../kube/field';
import { nonEmpty } from '../../kube/json';
import { Settings } from '../model/settings';

/** The config that a v1alpha1 resource holds as text. */
export function embeddedConfig(text: Field): Field {
  const config = embeddedYaml(text, 'collector');
  if (!(config instanceof Field)) throw InputError.of(config);
  refuseLossy(config);
  return config;
}

/** The fields of a v1alpha1 `spec` where v1beta1 has them, as the operator's conversion webhook moves them. `config` stays. */
export function specAsV1beta1(spec: Field): Settings {
  const bounds = nonEmpty({ minReplicas: spec.get('minReplicas').value, maxReplicas: spec.get('maxReplicas').value });
  const allocator = spec.get('targetAllocator');
  return {
    ...without(spec, ['minReplicas', 'maxReplicas', 'updateStrategy']),
    autoscaler: bounds ? { ...bounds, ...without(spec.get('autoscaler'), []) } : spec.get('autoscaler').value,
    daemonSetUpdateStrategy: spec.get('updateStrategy').value,
    observability: observabilityOf(spec.get('observability')),
    targetAllocator: allocator.exists
      ? {
          ...without(allocator, []),
          observability: observabilityOf(allocator.get('observability')),
          prometheusCR: monitorsOf(allocator.get('prometheusCR')),
        }
      : undefined,
  };
}

function observabilityOf(observability: Field): unknown {
  const metrics = observability.get('metrics');
  const misspelt = metrics.get('DisablePrometheusAnnotations');
  if (!misspelt.exists) return observability.value;
  return { metrics: { ...without(metrics, ['DisablePrometheusAnnotations']), disablePrometheusAnnotations: misspelt.value } };
}

/** A missing selector used to select every monitor, and now selects none. */
function monitorsOf(monitors: Field): Settings | undefined {
  if (!monitors.exists) return undefined;
  const selectorOf = (key: string): Settings => monitors.get(key).keys().length > 0 ? { matchLabels: monitors.get(key).value } : {};
  return {
    ...without(monitors, []),
    podMonitorSelector: selectorOf('podMonitorSelector'),
    serviceMonitorSelector: selectorOf('serviceMonitorSelector'),
  };
}
