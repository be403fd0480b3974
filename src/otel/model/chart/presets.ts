// What each preset does: facts from the chart opentelemetry-collector 0.170.0 of open-telemetry/opentelemetry-helm-charts.
import { CHART } from './defaults';
import { ConfiguredRelease } from './names';
import { HelmPresets, HelmSwitch, ObjectFamily } from './values';
import { may, Permission, policyRules, READ } from '../../../kube/permissions';
import { PolicyRule, VolumeMount } from '../../../kube/shapes';
import { POD_LOGS } from '../facts/node-paths';
import { CHECKPOINTS, Mount } from '../host-mounts';
import { Settings } from '../settings';

/** What one of the chart's presets adds. Unlike with a `CollectorPreset`, ids and settings are the chart's, so the data stays the same. */
export interface ChartPreset {
  /** It joins the pipeline that is named after its signal. */
  readonly receiver?: { readonly id: string; readonly signal: 'logs' | 'metrics'; readonly settings: Settings };

  /** It goes first in each pipeline that is named after a signal. */
  readonly processor?: { readonly id: string; readonly settings: Settings };
  readonly extensions?: Record<string, Settings>;

  /** Where the preset and the values both give a list, and neither replaces the other. */
  readonly joins?: 'objects' | 'detectors';
  readonly mounts?: readonly Mount[];
  readonly rules?: readonly PolicyRule[];
  readonly namesNode?: boolean;
}

const words = (text: string): string[] => text.trim().split(/\s+/);
const reading = (resources: Record<string, string>): Permission[] =>
  Object.entries(resources).flatMap(([group, names]) => may(READ, group, ...words(names)));

const VIRTUAL_FILE_SYSTEMS = words(`autofs binfmt_misc bpf cgroup2 configfs debugfs devpts devtmpfs fusectl hugetlbfs iso9660 mqueue nsfs
  overlay proc procfs pstore rpc_pipefs securityfs selinuxfs squashfs sysfs tracefs`);
const SKIPPED_MOUNT_POINTS = words('dev proc sys run/k3s/containerd var/lib/docker var/lib/kubelet snap').map(path => `^/${path}($|/)`);

const POD_METADATA = words(`k8s.namespace.name k8s.pod.name k8s.pod.uid k8s.node.name k8s.pod.start_time k8s.deployment.name
  k8s.replicaset.name k8s.replicaset.uid k8s.daemonset.name k8s.daemonset.uid k8s.job.name k8s.job.uid k8s.container.name k8s.cronjob.name
  k8s.statefulset.name k8s.statefulset.uid container.image.tag container.image.name k8s.cluster.uid service.namespace service.name
  service.version service.instance.id`);

const WORKLOADS = { apps: 'deployments replicasets daemonsets statefulsets', batch: 'jobs cronjobs' };
const AUTOSCALERS = { autoscaling: 'horizontalpodautoscalers' };
const OBJECT_FAMILIES: Record<ObjectFamily | 'autoscaling', Record<string, string>> = {
  core: { '': 'namespaces pods nodes services serviceaccounts', ...WORKLOADS },
  rbac: { 'rbac.authorization.k8s.io': 'roles rolebindings clusterroles clusterrolebindings' },
  storage: { 'storage.k8s.io': 'storageclasses', '': 'persistentvolumes persistentvolumeclaims' },
  networking: { 'networking.k8s.io': 'ingresses networkpolicies' },
  autoscaling: AUTOSCALERS,
  policy: { policy: 'poddisruptionbudgets' },
  apiExtensions: { 'apiextensions.k8s.io': 'customresourcedefinitions' },
};
const EVENTS = { name: 'events', group: 'events.k8s.io', mode: 'watch', exclude_watch_type: ['DELETED'] };

const LOG_MOUNTS = [hostMount('varlogpods', POD_LOGS), hostMount('varlibdockercontainers', '/var/lib/docker/containers')];

const HOST_METRICS: ChartPreset = {
  receiver: {
    id: 'hostmetrics',
    signal: 'metrics',
    settings: {
      root_path: '/hostfs',
      collection_interval: '10s',
      scrapers: {
        ...Object.fromEntries(words('cpu disk load memory network').map(scraper => [scraper, {}])),
        filesystem: {
          exclude_mount_points: { match_type: 'regexp', mount_points: SKIPPED_MOUNT_POINTS },
          exclude_fs_types: { match_type: 'strict', fs_types: VIRTUAL_FILE_SYSTEMS },
        },
      },
    },
  },
  mounts: [hostMount('hostfs', '/', { mountPath: '/hostfs', mountPropagation: 'HostToContainer' })],
};

const KUBELET_METRICS: ChartPreset = {
  receiver: {
    id: 'kubeletstats',
    signal: 'metrics',
    settings: { collection_interval: '20s', auth_type: 'serviceAccount', endpoint: '${env:K8S_NODE_IP}:10250' },
  },
  rules: policyRules(reading({ '': 'nodes/stats' })),
  namesNode: true,
};

/** The presets that a release has switched on, in the order in which the chart applies them. */
export function presetsOf(release: ConfiguredRelease): ChartPreset[] {
  const { presets = {}, mode } = release.values;
  const { annotationDiscovery: discovery } = presets;
  const when = <T extends HelmSwitch>(preset: T | undefined, make: (options: T, of: ConfiguredRelease) => ChartPreset): ChartPreset[] =>
    preset?.enabled ? [make(preset, release)] : [];
  return [
    ...when(presets.logsCollection, logsCollection),
    ...when(discovery?.logs, () => annotationDiscovery('logs', release)),
    ...when(discovery?.metrics, () => annotationDiscovery('metrics', release)),
    ...when(presets.hostMetrics, () => HOST_METRICS),
    ...when(presets.kubeletMetrics, () => KUBELET_METRICS),
    ...when(presets.kubernetesAttributes, kubernetesAttributes),
    // On a DaemonSet the chart grants the rights, and collects nothing.
    ...when(presets.kubernetesEvents, kubernetesEvents).map(preset => mode === 'daemonset' ? { rules: preset.rules } : preset),
    ...when(presets.kubernetesObjects, kubernetesObjects),
    ...when(presets.clusterMetrics, clusterMetrics),
    ...when(presets.resourceDetection, resourceDetection),
  ];
}

type Options<Name extends keyof HelmPresets> = NonNullable<HelmPresets[Name]>;

function logsCollection(options: Options<'logsCollection'>, { namespace, fullname }: ConfiguredRelease): ChartPreset {
  const { includeCollectorLogs, storeCheckpoints, maxRecombineLogSize = 102400 } = options;
  const settings = {
    include: [`${POD_LOGS}/*/*/*.log`],
    exclude: includeCollectorLogs ? [] : [`${POD_LOGS}/${namespace}_${fullname}*_*/${CHART.Name}/*.log`],
    start_at: 'end',
    retry_on_failure: { enabled: true },
    storage: storeCheckpoints ? 'file_storage' : undefined,
    include_file_path: true,
    include_file_name: false,
    operators: [{ type: 'container', id: 'container-parser', max_log_size: maxRecombineLogSize }],
  };
  const receiver = { id: 'filelog', signal: 'logs', settings } as const;
  if (!storeCheckpoints) return { receiver, mounts: LOG_MOUNTS };
  // In the release's folder, so that our pods go on where its pods stop.
  const name = 'varlibotelcol';
  const store = { volume: { name, hostPath: { path: CHECKPOINTS, type: 'DirectoryOrCreate' } }, mount: { name, mountPath: CHECKPOINTS } };
  return { receiver, extensions: { file_storage: { directory: CHECKPOINTS } }, mounts: [...LOG_MOUNTS, store] };
}

function annotationDiscovery(signal: 'logs' | 'metrics', { values }: ConfiguredRelease): ChartPreset {
  const perNode = values.mode === 'daemonset';
  const annotations = signal === 'logs' ? { 'io.opentelemetry.discovery.logs/enabled': 'true' } : undefined;
  const settings = { watch_observers: ['k8s_observer'], discovery: { enabled: true, default_annotations: annotations } };
  return {
    receiver: { id: `receiver_creator/${signal}`, signal, settings },
    extensions: { k8s_observer: { auth_type: 'serviceAccount', node: perNode ? '${env:K8S_NODE_NAME}' : undefined } },
    mounts: signal === 'logs' ? LOG_MOUNTS : [],
    rules: policyRules(reading({ '': 'pods' })),
    namesNode: perNode,
  };
}

function kubernetesAttributes(options: Options<'kubernetesAttributes'>, { values }: ConfiguredRelease): ChartPreset {
  const perNode = values.mode === 'daemonset';
  const all = [{ from: 'pod', key_regex: '(.*)', tag_name: '$$1' }];
  const sources = [...['k8s.pod.ip', 'k8s.pod.uid'].map(name => ({ from: 'resource_attribute', name })), { from: 'connection' }];
  const settings = {
    filter: perNode ? { node_from_env_var: 'K8S_NODE_NAME' } : undefined,
    passthrough: false,
    pod_association: sources.map(source => ({ sources: [source] })),
    extract: {
      otel_annotations: true,
      metadata: POD_METADATA,
      labels: options.extractAllPodLabels ? all : undefined,
      annotations: options.extractAllPodAnnotations ? all : undefined,
    },
  };
  const rules = policyRules(reading({ '': 'namespaces pods', 'apps': 'replicasets' }));
  return { processor: { id: 'k8sattributes', settings }, rules, namesNode: perNode };
}

function kubernetesEvents({ useK8sEventsReceiver }: Options<'kubernetesEvents'>): ChartPreset {
  if (useK8sEventsReceiver) {
    return { receiver: { id: 'k8s_events', signal: 'logs', settings: {} }, rules: policyRules(reading({ '': 'events' })) };
  }
  return {
    receiver: { id: 'k8sobjects', signal: 'logs', settings: { objects: [EVENTS] } },
    rules: policyRules(may(['list', 'watch'], EVENTS.group, EVENTS.name)),
  };
}

function kubernetesObjects(options: Options<'kubernetesObjects'>, release: ConfiguredRelease): ChartPreset {
  const { watch, autoscaling, events, disableLeaderElection } = options;
  const vertical = autoscaling?.vpa?.enabled ? { 'autoscaling.k8s.io': 'verticalpodautoscalers' } : undefined;
  const pulled = Object.entries({ ...OBJECT_FAMILIES, autoscaling: { ...AUTOSCALERS, ...vertical } })
    .filter(([family]) => options[family as ObjectFamily]?.enabled ?? true)
    .flatMap(([, resources]) => reading(resources));
  const modes = watch ? ['pull', 'watch'] : ['pull'];
  const objects = pulled.flatMap(({ group, resource }) => modes.map(mode => ({ name: resource, mode, ...group && { group } })));
  const preset: ChartPreset = {
    receiver: { id: 'k8sobjects', signal: 'logs', settings: { objects: [...objects, ...events?.enabled ? [EVENTS] : []] } },
    joins: 'objects',
    rules: policyRules([...pulled, ...events?.enabled ? may(READ, EVENTS.group, EVENTS.name) : []]),
  };
  return release.values.mode === 'daemonset' && !disableLeaderElection ? elected(preset, 'objects', release) : preset;
}

function clusterMetrics({ disableLeaderElection }: Options<'clusterMetrics'>, release: ConfiguredRelease): ChartPreset {
  const { mode, replicaCount = 1 } = release.values;
  const core = `events namespaces namespaces/status nodes nodes/spec pods pods/status replicationcontrollers replicationcontrollers/status
    resourcequotas services`;
  const preset: ChartPreset = {
    receiver: { id: 'k8s_cluster', signal: 'metrics', settings: { collection_interval: '10s' } },
    rules: policyRules(reading({ '': core, ...WORKLOADS, ...AUTOSCALERS })),
  };
  return (mode === 'daemonset' || replicaCount > 1) && !disableLeaderElection ? elected(preset, 'cluster', release) : preset;
}

function resourceDetection(options: Options<'resourceDetection'>): ChartPreset {
  const isOn = ({ enabled = true }: HelmSwitch = {}): boolean => enabled;
  const node = options.k8snode?.enabled ? ['k8snode'] : ['k8s_api'].filter(() => isOn(options.k8s_api));
  const clouds = (['aks', 'eks', 'gcp'] as const).filter(cloud => options[cloud]?.enabled);
  const detectors = [...isOn(options.env) ? ['env'] : [], ...node, ...clouds];
  if (detectors.length === 0) return {};
  const settings = {
    detectors,
    timeout: clouds.includes('eks') ? '15s' : undefined,
    ...Object.fromEntries(clouds.map(cloud => [cloud, { resource_attributes: { 'k8s.cluster.name': { enabled: true } } }])),
  };
  const clusterUid = { apiGroups: [''], resources: ['namespaces'], resourceNames: ['kube-system'], verbs: ['get'] };
  return {
    processor: { id: 'resourcedetection/env', settings },
    joins: 'detectors',
    rules: [...policyRules(node.flatMap(() => reading({ '': 'nodes' }))), ...node.includes('k8s_api') ? [clusterUid] : []],
    namesNode: node.length > 0,
  };
}

/** The lease is the release's, so that only one of its pods and ours collects while both run. */
function elected({ receiver, rules = [], ...preset }: ChartPreset, subject: string, { namespace }: ConfiguredRelease): ChartPreset {
  const id = `k8s_leader_elector/k8s_${subject}`;
  const lease = `k8s.${subject}.receiver.opentelemetry.io`;
  return {
    ...preset,
    receiver: receiver && { ...receiver, settings: { ...receiver.settings, k8s_leader_elector: id } },
    extensions: { [id]: { auth_type: 'serviceAccount', lease_name: lease, lease_namespace: namespace } },
    rules: [...rules, ...policyRules(may([...READ, 'create', 'delete', 'patch', 'update'], 'coordination.k8s.io', 'leases'))],
  };
}

function hostMount(name: string, path: string, mount: Partial<VolumeMount> = {}): Mount {
  return { volume: { name, hostPath: { path } }, mount: { name, mountPath: path, readOnly: true, ...mount } };
}
