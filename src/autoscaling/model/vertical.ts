import { Field } from '../../kube/field';
import { Manifest } from '../../kube/manifest';

/** Whether a VerticalPodAutoscaler changes pods, as opposed to only recommending. */
export function isActive(vertical: Manifest): boolean {
  return !isOff(vertical.spec.get('updatePolicy', 'updateMode'));
}

/** The one policy that applies to a container. A named one takes nothing from that of `*`. */
export function policyFor(vertical: Manifest, container: string): Field | undefined {
  const named = (name: string): Field | undefined => policiesOf(vertical).find(policy => policy.get('containerName').text === name);
  return named(container) ?? named('*');
}

/** Whether a VerticalPodAutoscaler's policies give it a resource of a container or, without one, of some container. */
export function controls(vertical: Manifest, resource: string, container?: string): boolean {
  const allows = (policy: Field | undefined): boolean => {
    const resources = policy?.get('controlledResources');
    return !(policy && isOff(policy.get('mode'))) && (!resources?.exists || resources.texts().includes(resource));
  };
  if (container !== undefined) return allows(policyFor(vertical, container));
  // Without the pod's containers at hand, named policies are taken to cover them all.
  return policiesOf(vertical).length === 0 || policiesOf(vertical).some(allows);
}

function policiesOf({ spec }: Manifest): Field[] {
  return spec.get('resourcePolicy', 'containerPolicies').items();
}

/** kubectl reads an unquoted Off as false. */
function isOff({ value }: Field): boolean {
  return value === 'Off' || value === false;
}
