// What the agent needs for a policy. The construct grants it, and the rules look for it.
import { PodPolicy } from './orders';
import { ContainerPolicy, lowersLimit } from './policy';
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

/** Whether it writes to the host's cgroups. */
export function writesCgroups({ shared, containers }: PodPolicy): boolean {
  return [shared, ...containers.values()].some(reclaims);
}

function reclaims(policy: ContainerPolicy): boolean {
  // Restoring may have to lower a limit that has grown.
  return policy.reclaim && (lowersLimit(policy, 'memory') || (policy.mode === 'restore' && policy.resources.includes('memory')));
}
