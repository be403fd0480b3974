// Model-written sample series of cAdvisor, node-exporter and kube-state-metrics, as kube-prometheus-stack stores them:
// without the cgroups that have no pod, with no `node` on node-exporter's series, and with no labels of objects unless it is told.
import { Labels, Sample } from './kepler-samples';

export interface Machine {
  readonly cpus: number;
  readonly busy: number;

  /** The CPUs that each `namespace/pod` uses. */
  readonly pods?: Record<string, number>;
}

export function podLabels(path: string): Labels {
  const [namespace, pod] = path.split('/');
  return { namespace, pod };
}

export const cgroup = (node: string, labels: Labels, perSecond: number): Sample =>
  ({ name: 'container_cpu_usage_seconds_total', labels: { ...kubelet(node), cpu: 'total', ...labels }, perSecond });

const kubelet = (node: string) => ({ job: 'kubelet', metrics_path: '/metrics/cadvisor', instance: `${node}.internal:10250`, node });

/** Each pod has its own cgroup, a sandbox and two containers. */
export function cadvisor(node: string, { cpus, pods = {} }: Machine): Sample[] {
  return [
    { name: 'machine_cpu_cores', labels: { ...kubelet(node), namespace: 'kube-system' }, value: cpus },
    ...Object.entries(pods).flatMap(([path, used]) => [
      cgroup(node, { ...podLabels(path), id: `/kubepods/${path}` }, used),
      cgroup(node, { ...podLabels(path), id: `/kubepods/${path}/sandbox`, image: 'pause' }, 0),
      ...['app', 'proxy'].map(container => cgroup(node, { ...podLabels(path), id: `/kubepods/${path}/${container}`, container }, used / 2)),
    ]),
  ];
}

export const exporterOn = (node: string) =>
  ({ job: 'node-exporter', instance: `${node}.internal:9100`, namespace: 'monitoring', pod: `node-exporter-${node}` });

export function nodeExporter(node: string, { cpus, busy }: Machine): Sample[] {
  const load = busy / cpus;
  const modes = { user: load * 0.75, system: load * 0.25, idle: (1 - load) / 2, iowait: (1 - load) / 4, steal: (1 - load) / 4 };
  return Array.from({ length: cpus }, (_, cpu) => Object.entries(modes).map(([mode, perSecond]) =>
    ({ name: 'node_cpu_seconds_total', labels: { ...exporterOn(node), cpu: `${cpu}`, mode }, perSecond }))).flat();
}

export const state = (name: string, labels: Labels, value = 1): Sample =>
  ({ name: `kube_${name}`, labels: { job: 'kube-state-metrics', ...labels }, value });

export function machine(node: string, size: Machine): Sample[] {
  return [
    ...cadvisor(node, size),
    ...nodeExporter(node, size),
    state('node_info', { node }),
    state('pod_info', { node, namespace: 'monitoring', pod: `node-exporter-${node}`, created_by_kind: 'DaemonSet' }),
  ];
}
