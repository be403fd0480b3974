import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { Identity } from '../cluster/identity';
import { emit, lazy } from '../cluster/objects';
import { Permission, policyRules } from '../kube/permissions';

/** A role, and the binding that gives it to an account. */
export interface BoundRole {
  readonly role: ApiObject;
  readonly binding: ApiObject;
}

export interface Grantee {
  readonly identity: Identity;
  readonly component: string;
  readonly serviceAccountName: string;

  /** Ends the roles' names. */
  readonly suffix?: string;
}

/** The rights of one ServiceAccount. A role exists only once something is granted through it. */
export class Rbac {
  private permissions: Permission[] = [];
  private readonly roles = new Map<string | undefined, BoundRole>();

  public constructor(private readonly scope: Construct, private readonly grantee: Grantee) {}

  /** The ClusterRole, or the Role in one namespace. */
  public roleIn(namespace?: string): BoundRole | undefined {
    return this.roles.get(namespace);
  }

  public grant(permissions: readonly Permission[]): void {
    this.permissions.push(...permissions);
    for (const { namespace } of permissions) {
      if (!this.roles.has(namespace)) this.roles.set(namespace, this.bindRole(namespace));
    }
  }

  /** Takes back all that was granted in an API group. */
  public revoke(group: string): void {
    this.permissions = this.permissions.filter(permission => permission.group !== group);
  }

  private bindRole(namespace: string | undefined): BoundRole {
    const { identity, component, serviceAccountName, suffix } = this.grantee;
    const name = namespace === identity.namespace ? identity.nameFor(suffix) : identity.clusterNameFor(suffix);
    const metadata = identity.metadata(component, { name, namespace });
    const kind = namespace === undefined ? 'ClusterRole' : 'Role';
    const id = namespace === undefined ? '' : `-${namespace}`;
    return {
      role: emit(this.scope, `${kind}${id}`, kind, metadata, {
        rules: lazy(() => policyRules(this.permissions.filter(permission => permission.namespace === namespace))),
      }),
      binding: emit(this.scope, `${kind}Binding${id}`, `${kind}Binding`, metadata, {
        roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind, name },
        subjects: [{ kind: 'ServiceAccount', name: serviceAccountName, namespace: identity.namespace }],
      }),
    };
  }
}
