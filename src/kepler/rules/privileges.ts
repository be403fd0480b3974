import { informerOf, monitorOf } from './reading/monitor';
import { eachProgram, Program } from './reading/program';
import { Rule, Severity } from '../../checks/engine/rule';
import { accessOf } from '../../checks/views/access';
import { Field } from '../../kube/field';
import { describePermission, may, Permission } from '../../kube/permissions';
import { serviceAccountOf } from '../../kube/pods';
import { Violation } from '../../kube/violation';
import { listed, show } from '../../kube/wording';

const TOKEN_DIRECTORY = '/var/run/secrets/kubernetes.io/serviceaccount';

export const missingPrivileges: Rule = {
  id: 'kepler-missing-privileges',
  severity: Severity.ERROR,
  why: 'Kepler must see the node\'s processes and read counters that only root may. '
    + 'The eBPF collector must also be privileged to load its probes.',
  check: eachProgram(['collector', 'monitor'], function* (program) {
    const { podSpec, container, title, unproven } = program;
    const hostPid = podSpec.get('hostPID');
    if (hostPid.boolean !== true) {
      const message = `is ${hostPid.scalar ?? 'missing'}, but ${title} must see the node's processes`;
      yield { at: hostPid, unproven, message, fix: 'set it to true' };
    }
    yield* checkCapabilities(program);

    const effective = (key: string): Field =>
      (container.get('securityContext', key).exists ? container : podSpec).get('securityContext', key);
    const asOther = effective('runAsUser').number ? effective('runAsUser') : effective('runAsNonRoot');
    if (asOther.value) {
      const message = `is ${asOther.scalar}, but only root may read the energy counters`;
      yield { at: asOther, unproven, message, fix: 'run Kepler as user 0' };
    }
  }),
};

function* checkCapabilities({ container, role, title, place, unproven }: Program): Generator<Violation> {
  const context = container.get('securityContext');
  const at = context.get('privileged');
  const added = context.get('capabilities', 'add').texts().map(name => name.replace(/^CAP_/, ''));
  const has = (...names: string[]): boolean => ['ALL', ...names].some(name => added.includes(name));
  if (at.boolean === true) return;
  if (role === 'collector') {
    const message = `is ${at.scalar ?? 'missing'} in ${place}, but ${title} needs it to load its eBPF probes`;
    yield { at, unproven: unproven || has('SYS_ADMIN', 'BPF'), message, fix: 'set it to true' };
  } else if (!has('SYS_PTRACE')) {
    const message = `lacks SYS_PTRACE in ${place}, which is not privileged, so ${title} cannot inspect other processes`;
    yield { at: context.get('capabilities', 'add'), unproven: true, message, fix: 'add SYS_PTRACE' };
  }
}

export const missingPermissions: Rule = {
  id: 'kepler-missing-permissions',
  severity: Severity.ERROR,
  why: 'Kepler asks the API server or the kubelet for the pods of its node. '
    + 'When that is forbidden, it crash-loops or attributes no energy.',
  check: eachProgram(['collector', 'monitor'], function* (program) {
    const needed = permissionsOf(program);
    if (needed.length > 0) yield* [...checkToken(program), ...checkRoles(program, needed)];
  }),
};

function permissionsOf(program: Program): Permission[] {
  const watchPods = may(['list', 'watch'], '', 'pods');
  const askKubelet = may(['get'], '', 'nodes/proxy');
  const monitor = monitorOf(program);
  if (!monitor) {
    if (program.flag('kubeconfig')?.raw) return [];
    return program.switchOr('apiserver', true) === false ? askKubelet : [...watchPods, ...askKubelet];
  }
  const mode = monitor.get('kube.config')?.value ? undefined : informerOf(program);
  if (mode === 'apiserver') return watchPods;
  return mode === 'kubelet' ? [...may(['get'], '', 'nodes'), ...askKubelet] : [];
}

function* checkToken({ manifests, podSpec, workload, files, title }: Program): Generator<Violation> {
  const account = manifests.find('ServiceAccount', workload.namespace, serviceAccountOf(podSpec));
  const at = [podSpec, account].map(holder => holder?.get('automountServiceAccountToken')).find(field => field?.exists);
  if (at?.boolean !== false || files.mountsWithin(TOKEN_DIRECTORY).length > 0) return;
  yield { at, message: `is false, but ${title} needs the token to ask for pods`, fix: 'remove it' };
}

function* checkRoles(program: Program, needed: readonly Permission[]): Generator<Violation> {
  const { manifests, podSpec, workload, title, unproven } = program;
  const account = serviceAccountOf(podSpec);
  const access = accessOf(manifests, workload.namespace, account);
  // Newer kubelets also accept the narrower nodes/pods.
  const hasNarrowerRight = access.lacking(may(['get'], '', 'nodes/pods')).length === 0;
  const lacking = access.lacking(needed).filter(({ resource }) => resource !== 'nodes/proxy' || !hasNarrowerRight);
  if (lacking.length === 0 || access.unknownRoles.some(({ name }) => name === 'cluster-admin')) return;

  // The collector asks the kubelet only to forget containers that have ended.
  const isMinor = program.role === 'collector' && lacking.every(({ resource }) => resource === 'nodes/proxy');
  const rights = listed(lacking.map(describePermission));
  const roles = [...access.roles, ...access.unknownRoles].map(({ kind, name }) => `${kind} ${show(name)}`);
  const bound = roles.length > 0 ? `it has only ${listed(roles)}` : 'no binding in the manifests names it in this namespace';
  yield {
    at: podSpec.get('serviceAccountName'),
    related: access.roles,
    unproven: unproven || isMinor,
    absent: access.unknownRoles[0] ?? (roles.length === 0 ? { kind: 'ClusterRoleBinding', name: account } : undefined),
    message: `is ${show(account)}, which may not ${rights} across the cluster, as ${title} must: ${bound}`,
    fix: `grant ${rights} in a ClusterRole, and bind it with a ClusterRoleBinding`,
  };
}
