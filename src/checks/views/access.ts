import { Field } from '../../kube/field';
import { groupBy } from '../../kube/json';
import { Manifest } from '../../kube/manifest';
import { Permission } from '../../kube/permissions';
import { Reference } from '../../kube/violation';
import { ManifestSet } from '../engine/manifest-set';

/** What the manifests show a ServiceAccount to be allowed. */
export interface Access {
  /** The roles bound to it. */
  readonly roles: readonly Manifest[];

  /** Roles bound to it whose rules the manifests do not hold. They may grant anything. */
  readonly unknownRoles: readonly Reference[];

  /** The part of these permissions that `roles` do not grant. */
  lacking(permissions: readonly Permission[]): Permission[];
}

interface Grant {
  readonly role: Manifest;
  readonly binding: Manifest;
}

export function accessOf(manifests: ManifestSet, namespace: string | undefined, serviceAccount: string): Access {
  const grants: Grant[] = [];
  const unknownRoles: Reference[] = [];
  for (const binding of bindingsOf(manifests, namespace, serviceAccount)) {
    const kind = binding.get('roleRef', 'kind').text === 'Role' ? 'Role' : 'ClusterRole';
    const name = binding.get('roleRef', 'name').text ?? '';
    const role = manifests.find(kind, binding.namespace, name);
    if (role) grants.push({ role, binding });
    if (!role || role.get('aggregationRule').exists) unknownRoles.push({ kind, name });
  }
  return {
    roles: [...new Set(grants.map(grant => grant.role))],
    unknownRoles,
    lacking: permissions => permissions
      .map(needed => ({ ...needed, verbs: needed.verbs.filter(verb => !grants.some(grant => allows(grant, needed, verb))) }))
      .filter(({ verbs }) => verbs.length > 0),
  };
}

function bindingsOf(manifests: ManifestSet, namespace: string | undefined, serviceAccount: string): Manifest[] {
  const index = manifests.view(bindingsBySubject);
  const subjects = namespace === undefined
    ? [`ServiceAccount:*:${serviceAccount}`]
    : [
        `ServiceAccount:${namespace}:${serviceAccount}`,
        `ServiceAccount::${serviceAccount}`,
        `User:system:serviceaccount:${namespace}:${serviceAccount}`,
        `Group:system:serviceaccounts:${namespace}`,
      ];
  const everyone = ['Group:system:serviceaccounts', 'Group:system:authenticated'];
  return [...subjects, ...everyone].flatMap(subject => index.get(subject) ?? []).map(({ binding }) => binding);
}

function bindingsBySubject(manifests: ManifestSet): Map<string, Array<{ binding: Manifest }>> {
  const entries = manifests.ofKind('ClusterRoleBinding', 'RoleBinding').flatMap(binding =>
    binding.get('subjects').items().flatMap(subject => subjectKeys(subject, binding)).map(key => ({ key, binding })));
  return groupBy(entries, ({ key }) => key);
}

function subjectKeys(subject: Field, binding: Manifest): string[] {
  const { kind, name, namespace = binding.namespace ?? '' } = subject.textMap();
  return kind === 'ServiceAccount' ? [`${kind}:${namespace}:${name}`, `${kind}:*:${name}`] : [`${kind}:${name}`];
}

function allows({ role, binding }: Grant, { group, resource, namespace }: Permission, verb: string): boolean {
  const reaches = binding.kind === 'ClusterRoleBinding' || (namespace !== undefined && (binding.namespace ?? namespace) === namespace);
  return reaches && role.get('rules').items().some(rule => {
    const lists = (key: string, ...wanted: string[]): boolean => rule.get(key).texts().some(item => item === '*' || wanted.includes(item));
    // Naming objects leaves out every request for a whole collection.
    const limited = rule.get('resourceNames').items().length > 0 && ['list', 'watch', 'create'].includes(verb);
    return !limited && lists('apiGroups', group) && lists('verbs', verb) && lists('resources', resource, resource.replace(/^.*\//, '*/'));
  });
}
