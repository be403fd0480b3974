// What the agent needs for a policy. The construct grants it, and the rules look for it.
import { PodPolicy } from './orders';
import { ContainerPolicy, lowersLimit, RESOURCES } from './policy';
import { may, Permission } from '../../kube/permissions';

/** Its rights in one of the policy's namespaces. */
export function permissionsFor({ mode }: PodPolicy, namespace: string): Permission[] {
  return [
    ...may(['list', 'watch'], '', 'pods'),
    ...mode === 'recommend' ? [] : may(['patch'], '', 'pods/resize'),
    ...may(['create'], '', 'events'),
    // These tell a pod's declared size.
    ...may(['list'], '', 'limitranges'),
    ...may(['get'], 'apps', 'replicasets', 'controllerrevisions'),
    ...may(['get'], 'batch', 'jobs'),
    // These tell whether something else scales it.
    ...may(['list'], 'autoscaling', 'horizontalpodautoscalers'),
    ...may(['list'], 'autoscaling.k8s.io', 'verticalpodautoscalers'),
  ].map(permission => ({ ...permission, namespace }));
}

/** Whether a pod that leaves the policy may be left with a limit below the declared one. */
export function lowersLimits({ shared, containers }: PodPolicy): boolean {
  return [shared, ...containers.values()].some(policy => RESOURCES.some(resource => lowersLimit(policy, resource)));
}

/** Whether it writes to the host's cgroups. */
export function writesCgroups({ shared, containers }: PodPolicy): boolean {
  return [shared, ...containers.values()].some(reclaims);
}

function reclaims(policy: ContainerPolicy): boolean {
  // Restoring may have to lower a limit that has grown.
  return policy.reclaim && (lowersLimit(policy, 'memory') || (policy.mode === 'restore' && policy.resources.includes('memory')));
}
