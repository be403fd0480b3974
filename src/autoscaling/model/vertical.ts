import { Field } from '../../kube/field';
import { Manifest } from '../../kube/manifest';

/** Whether a VerticalPodAutoscaler changes pods, as opposed to only recommending. */
export function isActive(vertical: Manifest): boolean {
  return !isOff(vertical.spec.get('updatePolicy', 'updateMode'));
}

/** Whether a VerticalPodAutoscaler's policies give it a resource of a container or, without one, of some container. */
export function controls(vertical: Manifest, resource: string, container?: string): boolean {
  const policies = vertical.spec.get('resourcePolicy', 'containerPolicies').items();
  const policyOf = (name: string): Field | undefined => policies.find(policy => policy.get('containerName').text === name);
  const allows = (policy: Field | undefined): boolean => {
    const resources = policy?.get('controlledResources');
    return !(policy && isOff(policy.get('mode'))) && (!resources?.exists || resources.texts().includes(resource));
  };
  if (container !== undefined) return allows(policyOf(container) ?? policyOf('*'));
  // Without the pod's containers at hand, named policies are taken to cover them all.
  return policies.length === 0 || policies.some(allows);
}

/** kubectl reads an unquoted Off as false. */
function isOff({ value }: Field): boolean {
  return value === 'Off' || value === false;
}
