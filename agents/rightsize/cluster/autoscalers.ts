import { asName, MOST_CONTAINERS } from './bounds';
import { Workload } from './owners';
import { Field } from '../../../src/kube/field';
import { operatorNames } from '../../../src/kube/otel-operator';

export interface Autoscaler {
  readonly name: string;
  readonly target: Partial<Workload>;
}

export interface HorizontalAutoscaler extends Autoscaler {
  /** What it measures as a share of the request. Without a container, that is the whole pod's. */
  readonly utilizations: ReadonlyArray<{ readonly resource?: string; readonly container?: string }>;
}

/** The API server has filled in the default metric of an HPA that names none. */
export function horizontalAutoscalersIn(items: readonly Field[]): HorizontalAutoscaler[] {
  return items.map(item => ({
    ...autoscalerIn(item, 'scaleTargetRef'),
    utilizations: item.get('spec', 'metrics').items()
      .flatMap(metric => [metric.get('resource'), metric.get('containerResource')])
      .filter(source => source.get('target', 'averageUtilization').exists)
      .slice(0, MOST_CONTAINERS)
      .map(source => ({ resource: asName(source.get('name').text), container: asName(source.get('container').text) })),
  }));
}

/** Leaves out those that only recommend. */
export function verticalAutoscalersIn(items: readonly Field[]): Autoscaler[] {
  return items.filter(item => item.get('spec', 'updatePolicy', 'updateMode').text !== 'Off').map(item => autoscalerIn(item, 'targetRef'));
}

export function scales({ target }: Autoscaler, owners: ReadonlyArray<Workload | undefined>): boolean {
  const { kind, name = '' } = target;
  // The OpenTelemetry Operator puts a workload between the collector, which is scaled, and its pods.
  if (kind === 'OpenTelemetryCollector') return owners.some(owner => owner?.name === operatorNames(name).workload);
  return owners.some(owner => owner?.name === name && owner.kind === kind);
}

function autoscalerIn(item: Field, reference: string): Autoscaler {
  const { kind, name } = item.get('spec', reference).textMap();
  return { name: item.get('metadata', 'name').text ?? '', target: { kind: asName(kind), name: asName(name) } };
}
