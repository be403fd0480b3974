import { CollectorMode } from './enums';
import { isScalable } from './spec';
import { ResourceMetric } from '../../autoscaling/model/resource-metrics';
import { OPERATOR_CONTAINER } from '../../kube/otel-operator';
import { MIB, parseQuantity } from '../../kube/quantity';
import { Container, EnvVar } from '../../kube/shapes';

/** Well above what an idle collector uses, so that replicas can fall again. */
const LOWEST_THRESHOLD_MIB = 160;
const SMALLEST_LIMIT_MIB = 512;
const GO_SHARE = 0.8;

/** Requests and a memory limit that suit the mode and the autoscaler's targets. */
export function defaultResources(mode: CollectorMode, metrics: readonly ResourceMetric[]): Container['resources'] {
  // These run once for each node or pod, so a request counts many times.
  if (!isScalable(mode)) return { requests: { cpu: '50m', memory: '128Mi' }, limits: { memory: `${SMALLEST_LIMIT_MIB}Mi` } };

  const targets = metrics.filter(({ container = OPERATOR_CONTAINER }) => container === OPERATOR_CONTAINER);
  const on = (resource: string): typeof targets => targets.filter(target => target.resource === resource);
  const shares = on('memory').flatMap(({ utilization = 0 }) => utilization >= 1 ? [utilization / 100] : []);
  const amounts = on('memory').map(({ averageValue = 0 }) => averageValue / MIB);
  const request = Math.max(256, ...amounts, ...shares.map(share => LOWEST_THRESHOLD_MIB / share));
  const threshold = Math.max(0, ...amounts, ...shares.map(share => share * roundedUp(request)));
  // The limiter refuses data at 60% of the limit, and the autoscaler must have acted before.
  const limit = Math.max(SMALLEST_LIMIT_MIB, request, 2 * threshold);
  // On a small request, the least traffic would add replicas.
  const millicores = Math.max(on('cpu').length > 0 ? 250 : 100, ...on('cpu').map(({ averageValue = 0 }) => Math.ceil(averageValue * 1000)));
  return {
    requests: { cpu: millicores % 1000 === 0 ? `${millicores / 1000}` : `${millicores}m`, memory: quantityOf(roundedUp(request)) },
    limits: { memory: quantityOf(roundedUp(limit)) },
  };
}

/** Has Go collect garbage before the limit is reached. The operator would set it to the whole limit. */
export function goMemoryLimit(resources: Container['resources']): EnvVar[] {
  const mebibytes = Math.floor((parseQuantity(resources?.limits?.memory) ?? 0) * GO_SHARE / MIB);
  return mebibytes > 0 ? [{ name: 'GOMEMLIMIT', value: `${mebibytes}MiB` }] : [];
}

function roundedUp(mebibytes: number): number {
  return Math.ceil(mebibytes / 32) * 32;
}

/** As the API server writes it, so that GitOps tools see no difference. */
export function quantityOf(mebibytes: number): string {
  return mebibytes % 1024 === 0 ? `${mebibytes / 1024}Gi` : `${mebibytes}Mi`;
}
