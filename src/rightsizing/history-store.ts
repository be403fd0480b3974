import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { historyName } from './model/history-name';
import { Identity } from '../cluster/identity';
import { emit, lazy } from '../cluster/objects';
import { BoundRole } from '../workload/rbac';

/** The ConfigMaps in which the agent keeps what workloads have used, and its right to those alone. */
export class HistoryStore {
  public readonly configMaps: ApiObject[] = [];
  public access?: BoundRole;

  public constructor(private readonly scope: Construct, private readonly identity: Identity, private readonly component: string) {}

  /** Each namespace has its own, so that none can fill another's. It has no `data`, so applying it again keeps the agent's. */
  public add(namespace: string): void {
    const metadata = this.identity.metadata(this.component, { name: historyName(this.identity.name, namespace) });
    this.configMaps.push(emit(this.scope, `History-${namespace}`, 'ConfigMap', metadata, {}));
    // Not before the first, since an empty list of names would mean every ConfigMap.
    this.access ??= this.grant();
  }

  private grant(): BoundRole {
    const { scope, identity } = this;
    const name = identity.nameFor('history');
    const metadata = identity.metadata(this.component, { name });
    const resourceNames = lazy(() => this.configMaps.map(configMap => configMap.name).sort());
    return {
      role: emit(scope, 'HistoryRole', 'Role', metadata, {
        rules: [{ apiGroups: [''], resources: ['configmaps'], resourceNames, verbs: ['get', 'patch'] }],
      }),
      binding: emit(scope, 'HistoryRoleBinding', 'RoleBinding', metadata, {
        roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'Role', name },
        subjects: [{ kind: 'ServiceAccount', name: identity.name, namespace: identity.namespace }],
      }),
    };
  }
}
