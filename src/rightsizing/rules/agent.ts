import { flagOf, isSound, Sizer, sizersIn } from './view/sizers';
import { Rule, Severity } from '../../checks/engine/rule';
import { accessOf } from '../../checks/views/access';
import { mountAt } from '../../checks/views/containers';
import { Field } from '../../kube/field';
import { groupBy } from '../../kube/json';
import { describePermission } from '../../kube/permissions';
import { serviceAccountOf } from '../../kube/pods';
import { Violation } from '../../kube/violation';
import { listed, show } from '../../kube/wording';
import { ORDERS_VERSION } from '../model/orders';
import { permissionsFor, writesCgroups } from '../model/permissions';

export const oldCluster: Rule = {
  id: 'rightsize-kubernetes-version',
  severity: Severity.ERROR,
  why: 'Before Kubernetes 1.33, resizing in place is an alpha feature that is off, and the agent skips every pod.',
  *check(manifests) {
    if (manifests.kubernetesVersion.atLeast('1.33')) return;
    for (const { daemonSet } of sizersIn(manifests)) {
      yield {
        at: daemonSet,
        message: `resizes pods in place, which needs Kubernetes 1.33, but the cluster runs ${manifests.kubernetesVersion.toString()}`,
        fix: 'upgrade the cluster and raise kubernetesVersion, or leave the RightSizer out of this cluster',
      };
    }
  },
};

export const unreadableOrders: Rule = {
  id: 'rightsize-unreadable-orders',
  severity: Severity.ERROR,
  why: 'The agent holds the pods of a faulty policy at their present size, and all pods when it cannot read its orders or their version.',
  *check(manifests) {
    for (const { daemonSet, container, faults, ordersMissing, absentConfigMap: absent } of sizersIn(manifests)) {
      for (const fault of faults) {
        // A newer release's agent may well read it.
        const unproven = fault.at.key === 'version' && (fault.at.number ?? 0) > ORDERS_VERSION;
        yield { ...fault, unproven, related: [daemonSet] };
      }
      const flag = flagOf(container, 'orders');
      if (!flag || !ordersMissing) continue;
      const message = absent
        ? `reads its orders from ConfigMap ${show(absent.name)}, which the manifests do not hold`
        : `reads its orders from ${show(flag.value)}, but no ConfigMap puts a file there`;
      yield { at: flag.at, absent, message, fix: 'deploy and mount the ConfigMap that the RightSizer makes' };
    }
  },
};

export const missingPermissions: Rule = {
  id: 'rightsize-missing-permissions',
  severity: Severity.ERROR,
  why: 'The agent skips a pod whose owner or autoscalers it may not read, and every resize that it may not make is refused.',
  *check(manifests) {
    for (const { daemonSet, podSpec, orders } of sizersIn(manifests)) {
      const account = serviceAccountOf(podSpec);
      const access = accessOf(manifests, daemonSet.namespace, account);
      if (access.unknownRoles.some(({ name }) => name === 'cluster-admin')) continue;
      const uses = orders.filter(isSound).flatMap(({ namespaces, policy }) => namespaces.map(namespace => ({ namespace, policy })));

      for (const [namespace, here] of groupBy(uses, use => use.namespace)) {
        const { policy } = here.find(use => use.policy.mode !== 'recommend') ?? here[0];
        const needed = permissionsFor(policy, namespace);
        const lacking = access.lacking(needed);
        if (lacking.length === 0) continue;
        const hasNone = lacking.length === needed.length;
        yield {
          at: podSpec.get('serviceAccountName'),
          absent: access.unknownRoles[0] ?? (hasNone ? { kind: 'RoleBinding', name: account } : undefined),
          message: `is ${show(account)}, which ${hasNone ? 'has no rights' : `may not ${listed(lacking.map(describePermission), 'or')}`} `
            + `in the namespace ${show(namespace)}, where it has pods to size`,
          fix: `grant ${listed(lacking.map(describePermission))} in a Role there, and bind it to the account`,
        };
      }
    }
  },
};

export const cgroupAccess: Rule = {
  id: 'rightsize-cgroup-access',
  severity: Severity.ERROR,
  why: 'The agent measures containers through the host\'s cgroup files. To reclaim page cache it must also write to them, as root.',
  *check(manifests) {
    for (const sizer of sizersIn(manifests)) {
      const flag = flagOf(sizer.container, 'cgroups');
      if (!flag) continue;
      const { mount, volume } = mountAt(sizer.container, sizer.podSpec.get('volumes'), flag.value) ?? {};
      if (!mount || !volume?.get('hostPath').exists) {
        const message = `looks for cgroups in ${show(flag.value)}, where no folder of the host is mounted`;
        yield { at: flag.at, message, fix: 'mount the hostPath /sys/fs/cgroup there' };
      } else if (sizer.orders.filter(isSound).some(({ policy }) => writesCgroups(policy))) {
        yield* barriersToWriting(sizer, mount);
      }
    }
  },
};

function* barriersToWriting({ container, podSpec }: Sizer, mount: Field): Generator<Violation> {
  const reason = 'but a policy has reclaim, for which the agent must write to the host\'s cgroups';
  if (mount.get('readOnly').boolean) {
    yield { at: mount.get('readOnly'), message: `is true, ${reason}`, fix: 'set it to false, or drop reclaim' };
  }
  const user = (container.get('securityContext', 'runAsUser').exists ? container : podSpec).get('securityContext', 'runAsUser');
  if (user.number) yield { at: user, message: `is ${user.number}, ${reason} as root`, fix: 'set it to 0, or drop reclaim' };
}
