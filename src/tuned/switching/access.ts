import { Construct } from 'constructs';
import { Identity } from '../../cluster/identity';
import { emit } from '../../cluster/objects';
import { may } from '../../kube/permissions';
import { BoundRole, Rbac } from '../../workload/rbac';

const WATCH = ['list', 'watch'];
const OPERATOR_GROUP = 'tuned.openshift.io';

/** The agent's rights. */
export class SwitcherAccess {
  public readonly clusterWide: BoundRole;

  /** The one for its own ConfigMap and Lease, then one for each namespace that has jobs or profiles. */
  public readonly namespaced = new Set<BoundRole>();

  private readonly rbac: Rbac;
  private readonly jobNamespaces = new Set<string>();

  public constructor(scope: Construct, identity: Identity, component: string) {
    this.rbac = new Rbac(scope, { identity, component, serviceAccountName: identity.name });
    // Jobs and pods can be read anywhere, so that a running job keeps its nodes when its order is withdrawn.
    this.rbac.grant([
      ...may(WATCH, '', 'nodes', 'pods'),
      ...may(WATCH, 'batch', 'jobs'),
      ...may(WATCH, OPERATOR_GROUP, 'profiles', 'tuneds'),
      ...may(['patch'], '', 'nodes'),
      ...may(['create'], '', 'events'),
    ]);
    this.clusterWide = this.rbac.roleIn() as BoundRole;
    this.namespaced.add(ownObjectsRole(scope, identity, component));
  }

  /** A NodeTuning's ConfigMaps take the place of the operator's resources. */
  public readProfilesIn(namespace: string): void {
    this.rbac.revoke(OPERATOR_GROUP);
    this.rbac.grant([{ group: '', resource: 'configmaps', verbs: WATCH, namespace }]);
    this.namespaced.add(this.rbac.roleIn(namespace) as BoundRole);
  }

  public allowJobsIn(namespace: string): void {
    if (this.jobNamespaces.has(namespace)) return;
    this.jobNamespaces.add(namespace);
    this.rbac.grant([
      { group: '', resource: 'pods', verbs: ['patch'], namespace },
      { group: 'batch', resource: 'jobs/status', verbs: ['patch'], namespace },
    ]);
    this.namespaced.add(this.rbac.roleIn(namespace) as BoundRole);
  }
}

function ownObjectsRole(scope: Construct, identity: Identity, component: string): BoundRole {
  const name = identity.nameFor('own-objects');
  const metadata = identity.metadata(component, { name });
  const leases = { apiGroups: ['coordination.k8s.io'], resources: ['leases'] };
  return {
    role: emit(scope, 'OwnObjectsRole', 'Role', metadata, {
      rules: [
        { apiGroups: [''], resources: ['configmaps'], resourceNames: [identity.name], verbs: WATCH },
        { ...leases, resourceNames: [identity.name], verbs: ['get', 'list', 'patch', 'watch'] },
        // RBAC cannot confine creation to a name.
        { ...leases, verbs: ['create'] },
      ],
    }),
    binding: emit(scope, 'OwnObjectsRoleBinding', 'RoleBinding', metadata, {
      roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'Role', name },
      subjects: [{ kind: 'ServiceAccount', name: identity.name, namespace: identity.namespace }],
    }),
  };
}
