import { ResourceMetric } from './model/resource-metrics';
import { describeScaler, Scaler } from './scalers';
import { ManifestSet } from '../checks/engine/manifest-set';
import { defaultRequest } from '../checks/views/limit-ranges';
import { Field } from '../kube/field';
import { Manifest } from '../kube/manifest';
import { isNativeSidecar, limitOf, requestOf } from '../kube/pods';
import { showMebibytes } from '../kube/quantity';
import { Violation } from '../kube/violation';
import { listed, show, suggest } from '../kube/wording';

/** A container that runs for the whole life of a pod. */
export interface ScaledContainer {
  readonly name: string;

  /** What has its `resources`: the container itself, or the `spec` of a custom resource. */
  readonly at: Field;
}

/** The pods that a scaler measures. */
export interface ScaledPods {
  /** The object that describes them. */
  readonly owner: Manifest;
  readonly containers: readonly ScaledContainer[];

  /** The pod's spec, where it may have `resources` of its own. */
  readonly podSpec?: Field;

  /** The pods' labels and annotations, which may ask a webhook for more containers. */
  readonly podMetadata?: readonly Field[];
}

/** Names that service meshes and secret injectors give the containers that they add. */
export const INJECTED_CONTAINERS = ['istio-proxy', 'linkerd-proxy', 'envoy', 'consul-dataplane', 'kuma-sidecar', 'vault-agent', 'daprd'];

const INJECTORS_WITHOUT_REQUESTS = [
  { trigger: 'linkerd.io/inject', container: 'linkerd-proxy', prefix: 'config.linkerd.io/proxy' },
  { trigger: 'dapr.io/enabled', container: 'daprd', prefix: 'dapr.io/sidecar' },
];

/** The ordinary containers of one list and the native sidecars of another. */
export function runningContainers(containers: Field, initContainers: Field): ScaledContainer[] {
  return [...containers.items(), ...initContainers.items().filter(isNativeSidecar)].map(at => ({ name: at.get('name').text ?? '', at }));
}

/** Whether the pods ask a webhook to add containers. */
export function asksForInjection({ podMetadata = [] }: ScaledPods): boolean {
  return podMetadata.some(map => map.keys().some(key => /inject|^dapr\.io\//i.test(key)));
}

/** The containers without the request that a scaler's utilization target is a share of. */
export function* missingRequests(manifests: ManifestSet, scaler: Scaler, pods: ScaledPods): Generator<Violation> {
  for (const metric of scaler.resourceMetrics) {
    const { resource, utilization } = metric;
    if (utilization === undefined || podAmount(pods, metric, requestOf) !== undefined) continue;
    const fallback = defaultRequest(manifests, pods.owner.namespace, resource);
    const measured = measuredContainers(pods, metric);
    const requestIn = ({ at }: ScaledContainer): number | undefined => requestOf(at, resource) ?? fallback;
    const scales = `${describeScaler(scaler)} scales on ${utilization}% of the ${resource} request${metric.at.exists ? '' : ' by default'}`;
    const allZero = measured.every(container => requestIn(container) === 0);
    const hasOthers = measured.some(container => requestIn(container));

    for (const container of measured.filter(each => allZero || requestIn(each) === undefined)) {
      const at = container.at.get('resources', 'requests', resource);
      yield {
        at,
        related: [scaler.object],
        message: `is ${allZero ? 0 : 'missing'} in container ${show(container.name)}, but ${scales}, so it can compute no utilization`,
        fix: `request ${resource} for it${hasOthers ? ', or use a ContainerResource metric on a container that has a request' : ''}`,
      };
    }
    if (metric.container === undefined && fallback === undefined) yield* injectedWithoutRequest(scaler, pods, resource, scales);
  }
}

/** An injector's settings may give the request, so this proves nothing. */
function* injectedWithoutRequest(scaler: Scaler, { podMetadata = [] }: ScaledPods, resource: string, scales: string): Generator<Violation> {
  for (const { trigger, container, prefix } of INJECTORS_WITHOUT_REQUESTS) {
    const at = podMetadata.map(map => map.get(trigger)).find(({ text }) => text === 'enabled' || text === 'true');
    const isSized = podMetadata.some(map => ['request', 'limit'].some(side => map.get(`${prefix}-${resource}-${side}`).exists));
    if (!at || isSized) continue;
    yield {
      at,
      related: [scaler.object],
      unproven: true,
      message: `adds the container ${show(container)}, which by default requests no ${resource}, but ${scales}`,
      fix: `add the annotation ${prefix}-${resource}-request, or use a ContainerResource metric`,
    };
  }
}

/** The container metrics that name no container of the pods. */
export function* unknownContainers(scaler: Scaler, pods: ScaledPods): Generator<Violation> {
  const names = pods.containers.map(({ name }) => name);
  const injected = asksForInjection(pods);
  for (const { container, containerAt } of scaler.resourceMetrics) {
    if (container === undefined || containerAt === undefined || names.length === 0 || names.includes(container)) continue;
    if (INJECTED_CONTAINERS.includes(container) && injected) continue;
    yield {
      at: containerAt,
      related: [pods.owner],
      unproven: injected || INJECTED_CONTAINERS.includes(container),
      message: `is ${show(container)}, but the pods of ${pods.owner.kind} ${show(pods.owner.name)} run only ${listed(names.map(show))}`,
      fix: suggest(container, names),
    };
  }
}

/** The targets that the measured containers cannot exceed, because their limits stop them first. */
export function* targetsAboveLimits(scaler: Scaler, pods: ScaledPods): Generator<Violation> {
  for (const metric of scaler.resourceMetrics) {
    const { at, resource, utilization } = metric;
    const target = targetAmount(pods, metric);
    const limit = podAmount(pods, metric, limitOf) ?? total(pods, metric, limitOf);
    if (!target || !limit || target * (1 + scaler.scaleUpTolerance) < limit) continue;
    const margin = target < limit ? ` and scaling starts only ${Math.round(scaler.scaleUpTolerance * 100)}% above the target` : '';
    const shown = (amount: number): string => resource === 'cpu' ? `${Math.round(amount * 1000)}m` : showMebibytes(amount);
    const whose = metric.container === undefined ? `a pod of ${pods.owner.kind} ${show(pods.owner.name)}` : show(metric.container);
    yield {
      at,
      related: [pods.owner],
      message: `is ${utilization === undefined ? show(at.value) : `${utilization}% of the request, or ${shown(target)}`}, `
        + `but the ${resource} limit of ${whose} is ${shown(limit)}${margin}, so this metric never adds a replica`,
      fix: 'lower the target to well below the limit, or raise the limit',
    };
  }
}

/** The use, in cores or bytes, at which a metric is on target. Unset when a request is missing. */
export function targetAmount(pods: ScaledPods, metric: ResourceMetric): number | undefined {
  if (metric.utilization === undefined) return metric.averageValue;
  const request = podAmount(pods, metric, requestOf) ?? total(pods, metric, requestOf);
  return request === undefined ? undefined : request * (metric.utilization / 100);
}

type Amount = (holder: Field, resource: string) => number | undefined;

function measuredContainers(pods: ScaledPods, { container }: ResourceMetric): ScaledContainer[] {
  return pods.containers.filter(({ name }) => container === undefined || name === container);
}

function podAmount({ podSpec }: ScaledPods, { container, resource }: ResourceMetric, amountOf: Amount): number | undefined {
  return podSpec && container === undefined ? amountOf(podSpec, resource) : undefined;
}

function total(pods: ScaledPods, metric: ResourceMetric, amountOf: Amount): number | undefined {
  const amounts = measuredContainers(pods, metric).map(({ at }) => amountOf(at, metric.resource));
  if (amounts.length === 0 || amounts.includes(undefined)) return undefined;
  return amounts.reduce((sum: number, amount = 0) => sum + amount, 0);
}
