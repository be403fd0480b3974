import { Manifest } from '../../src/kube/manifest';
import { podSpecOf, WORKLOAD_KINDS } from '../../src/kube/pods';

/** Each privilege in some objects, as `Reach: privilege`, in the words of docs/security.md. */
export function privilegesOf(objects: any[]) {
  return new Set(objects.flatMap(object => [...rightsIn(object), ...nodeAccessIn(object).map(access => `Node: ${access}`)]));
}

function rightsIn({ kind, rules, roleRef, metadata }: any): string[] {
  // Our bindings are named after their own role. Any other would lend rights that no row shows.
  if (roleRef && roleRef.name !== metadata.name) return [`Binding: ${roleRef.name}`];
  if (kind !== 'Role' && kind !== 'ClusterRole') return [];
  return rules.flatMap(({ apiGroups = [''], resources, nonResourceURLs, resourceNames, verbs }: any) => {
    const reach = resourceNames ? 'Own object' : kind === 'Role' ? 'Namespace' : 'Cluster';
    const names: string[] = resources ?? nonResourceURLs;
    const targets = apiGroups.flatMap((group: string) => names.map(name => group ? `${name}.${group}` : name));
    return verbs.flatMap((verb: string) => targets.map((target: string) => `${reach}: ${verb} ${target}`));
  });
}

function nodeAccessIn(object: any): string[] {
  const { kind, metadata, spec } = object;
  const level = metadata.labels?.['pod-security.kubernetes.io/enforce'];
  if (kind === 'Namespace') return level ? [`${level} namespace`] : [];
  if (kind === 'OpenTelemetryCollector') return podAccess({ ...spec, securityContext: spec.podSecurityContext, containers: [spec] });
  return WORKLOAD_KINDS.includes(kind) ? podAccess(podSpecOf(new Manifest(object)).value) : [];
}

function podAccess(pod: any): string[] {
  const hostPaths = new Map((pod.volumes ?? []).map(({ name, hostPath }: any) => [name, hostPath?.path]));
  const ofContainer = ({ securityContext, volumeMounts = [], ports = [] }: any) => {
    const context = { ...pod.securityContext, ...securityContext };
    const confined = context.allowPrivilegeEscalation === false && context.capabilities?.drop?.includes('ALL')
      && context.seccompProfile?.type === 'RuntimeDefault' && context.readOnlyRootFilesystem;
    return [
      context.privileged ? 'privileged' : !confined && 'unconfined',
      !context.runAsNonRoot && 'root',
      context.seLinuxOptions?.type,
      context.appArmorProfile && `AppArmor ${context.appArmorProfile.type}`,
      ...context.capabilities?.add ?? [],
      ...ports.map(({ hostPort }: any) => hostPort && 'hostPort'),
      ...volumeMounts.map(({ name, readOnly }: any) => hostPaths.get(name) && `${readOnly ? 'read' : 'write'} ${hostPaths.get(name)}`),
    ];
  };
  return [
    ...['hostPID', 'hostNetwork', 'hostIPC'].filter(shared => pod[shared]),
    ...[...pod.initContainers ?? [], ...pod.containers].flatMap(ofContainer),
  ].filter(access => access);
}
