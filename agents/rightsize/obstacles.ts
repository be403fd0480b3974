import { CgroupVersion } from './cgroups/tree';
import { Autoscaler, HorizontalAutoscaler, scales } from './cluster/autoscalers';
import { MOST_CONTAINERS, MOST_LABELS } from './cluster/bounds';
import { Origin } from './cluster/owners';
import { Container, Pod } from './cluster/pod';
import { Sizes } from './control';
import { sameSizes } from './control/sizes';
import { Version } from '../../src/kube/version';
import { isSystemNamespace, Order } from '../../src/rightsizing/model/orders';
import { ContainerPolicy, Resource } from '../../src/rightsizing/model/policy';

/** Why a pod is skipped. The reason is that of its Event, and a label of a metric. */
export interface Obstacle {
  readonly reason: string;
  readonly message: string;
}

/** How one container is sized. */
export interface Term {
  readonly policy: ContainerPolicy;
  readonly declared: Sizes;

  /** The policy by which its history is kept and a size is recommended. Unset if it is only being restored. */
  readonly advice?: ContainerPolicy;
}

/** By the container's name. */
export type Terms = ReadonlyMap<string, Term>;

/** What stands in the way even of a recommendation. */
export function obstacleToMeasuring(pod: Pod, cgroups: CgroupVersion): Obstacle | undefined {
  if (cgroups === 'v1') return { reason: 'CgroupV1', message: 'its node uses cgroup v1; boot the node with cgroup v2' };
  if (cgroups === 'none') return { reason: 'CgroupNotFound', message: 'the agent sees no cgroups; mount the host\'s /sys/fs/cgroup' };
  if (pod.isOversize) {
    return { reason: 'OversizePod', message: `it has more than ${MOST_CONTAINERS} containers or ${MOST_LABELS} labels` };
  }
  if (pod.isWindows) return { reason: 'WindowsPod', message: 'Kubernetes cannot resize Windows pods' };
  if (pod.qos === 'BestEffort') {
    return { reason: 'BestEffort', message: 'it is BestEffort, and a resize cannot change that; give its containers requests' };
  }
  return undefined;
}

export function obstacleToResizing(pod: Pod, terms: Terms, origin: Origin, server: Version): Obstacle | undefined {
  if (server.before('1.33')) {
    return { reason: 'ClusterTooOld', message: `the cluster runs Kubernetes ${server.toString()}; upgrade it to 1.33 or later` };
  }
  if (pod.generation === 0) return { reason: 'ClusterTooOld', message: 'it was created before Kubernetes 1.33; recreate it' };
  if (pod.isStatic) return { reason: 'StaticPod', message: 'Kubernetes cannot resize static pods' };
  if (pod.hasPodLevelResources) {
    return { reason: 'PodLevelResources', message: 'it has spec.resources; declare the sizes on its containers instead' };
  }
  if (!origin.template) {
    const owner = pod.controller ? `its ${pod.controller.kind} has no template that the agent can read` : 'it has no owner';
    return { reason: 'NoTemplate', message: `${owner}, so its declared size could not be restored; use the mode recommend` };
  }
  return pod.containers.map(container => obstacleIn(container, pod, terms)).find(obstacle => obstacle);
}

function obstacleIn({ name, spec, restartsFor }: Container, pod: Pod, terms: Terms): Obstacle | undefined {
  const { policy, declared } = terms.get(name) ?? {};
  const resource = restartsFor.find(each => policy?.resources.includes(each));
  if (resource) {
    const message = `resizing ${resource} would restart container ${name}; set its resizePolicy to NotRequired, or exclude it`;
    return { reason: 'RestartOnResize', message };
  }
  // Only a pod that was never changed shows this, so its other containers must stay as they are too.
  if (declared && pod.generation === 1 && !sameSizes(declared, spec)) {
    const problem = `container ${name} started with another size than its template declares, so that could not be restored`;
    return { reason: 'SizeNotDeclared', message: `${problem}; declare the size that it is admitted with, or exclude it` };
  }
  return undefined;
}

export function systemConflict({ namespace, isCritical }: Pod, order: Order): Obstacle | undefined {
  if (order.workload !== undefined || !(isCritical || isSystemNamespace(namespace))) return undefined;
  return { reason: 'SystemPod', message: 'the cluster depends on it, so a selection leaves it alone; manage() its workload to resize it' };
}

export function verticalConflict(pod: Pod, origin: Origin, autoscalers: readonly Autoscaler[]): Obstacle | undefined {
  const rival = autoscalers.find(each => scales(each, [origin.workload, pod.controller]));
  return rival && {
    reason: 'VerticalAutoscaler',
    message: `VerticalPodAutoscaler ${rival.name} sizes it too; delete that, or set its updateMode to "Off"`,
  };
}

/** `autoscalers` are those of the pod's workload. */
export function horizontalConflict(terms: Terms, autoscalers: readonly HorizontalAutoscaler[]): Obstacle | undefined {
  for (const autoscaler of autoscalers) {
    const [contested] = [...terms].flatMap(([name, { policy }]) => policy.resources.filter(each => contests(autoscaler, name, each)));
    if (!contested) continue;
    const problem = `HorizontalPodAutoscaler ${autoscaler.name} scales on ${contested} utilization, which a resize would move`;
    const fix = `give it an AverageValue target, or leave ${contested} out of the policy's resources`;
    return { reason: 'HorizontalAutoscaler', message: `${problem}; ${fix}` };
  }
  return undefined;
}

/** Whether another request would change how the autoscaler scales. */
export function contests({ utilizations }: HorizontalAutoscaler, container: string, resource: Resource): boolean {
  return utilizations.some(each => (each.container ?? container) === container && each.resource === resource);
}
