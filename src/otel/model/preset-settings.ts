import { CollectorMode } from './enums';
import { containerLogs, POD_LOGS } from './facts/node-paths';
import { NODE_ADDRESS, NODE_NAME } from './fragment';
import { CHECKPOINTS } from './host-mounts';
import { Settings } from './settings';
import { namespaceFor, CollectorContext } from './spec';
import { operatorNames } from '../../kube/otel-operator';

const HOST_ROOT = '/hostfs';

export const CHECKPOINT_STORE = 'file_storage/checkpoints';
export const CHECKPOINT_SETTINGS: Settings = { directory: CHECKPOINTS };

/** There is no `network` scraper, since it would measure the pod's interfaces. The kubelet reports the node's. */
export const HOST_SETTINGS: Settings = {
  root_path: HOST_ROOT,
  collection_interval: '30s',
  scrapers: {
    cpu: {},
    disk: {},
    // Pods' volumes and images' layers come and go, and only root may look at them.
    filesystem: {
      exclude_mount_points: {
        match_type: 'regexp',
        mount_points: ['^/(dev|proc|run|snap|sys)\\b', '^/var/lib/(containerd|containers|docker|kubelet)/'],
      },
      exclude_fs_types: { match_type: 'strict', fs_types: ['iso9660', 'overlay', 'squashfs'] },
    },
    load: {},
    memory: {},
    paging: {},
  },
};

export const NODE_ATTRIBUTE_SETTINGS: Settings = {
  attributes: [{ action: 'insert', key: 'k8s.node.name', value: `\${env:${NODE_NAME.name}}` }],
};

/** An event is deleted when it expires, which is no news. */
export const EVENTS_SETTINGS: Settings = {
  objects: [{ name: 'events', group: 'events.k8s.io', mode: 'watch', exclude_watch_type: ['DELETED'] }],
};

export function logsSettings({ name, namespace = '*', container }: CollectorContext, checkpoints: boolean): Settings {
  return {
    include: [`${POD_LOGS}/*/*/*.log`],
    // Each line that it logged about a line would otherwise be another line.
    exclude: [containerLogs(namespace, operatorNames(name).workload, container)],
    start_at: 'end',
    // The parser takes the pod's name, namespace and uid from the path.
    include_file_path: true,
    include_file_name: false,
    operators: [{ type: 'container' }],
    // It then waits while the memory limiter refuses data, instead of dropping lines.
    retry_on_failure: { enabled: true },
    storage: checkpoints ? CHECKPOINT_STORE : undefined,
  };
}

/** By address, since many clusters cannot resolve their nodes' names. */
export function kubeletSettings(insecureSkipVerify: boolean | undefined): Settings {
  return {
    auth_type: 'serviceAccount',
    endpoint: `https://\${env:${NODE_ADDRESS.name}}:10250`,
    collection_interval: '30s',
    insecure_skip_verify: insecureSkipVerify,
  };
}

export function attributesSettings({ mode }: CollectorContext): Settings {
  const byAttribute = (name: string): Settings => ({ sources: [{ from: 'resource_attribute', name }] });
  const workloads = ['cronjob', 'daemonset', 'deployment', 'job', 'statefulset'].map(kind => `k8s.${kind}.name`);
  return {
    filter: mode === CollectorMode.DAEMON_SET ? { node_from_env_var: NODE_NAME.name } : undefined,
    // Logs and kubelet metrics name their pod by its uid; an SDK's data is known by where it comes from.
    pod_association: [byAttribute('k8s.pod.uid'), byAttribute('k8s.pod.ip'), { sources: [{ from: 'connection' }] }],
    extract: { metadata: ['k8s.namespace.name', 'k8s.node.name', 'k8s.pod.name', 'k8s.pod.start_time', 'k8s.pod.uid', ...workloads] },
  };
}

export function clusterSettings({ openShift }: CollectorContext): Settings {
  return { collection_interval: '30s', distribution: openShift ? 'openshift' : undefined };
}

export function electorSettings(context: CollectorContext, lease: string): Settings {
  return {
    auth_type: 'serviceAccount',
    lease_name: `${operatorNames(context.name).workload}-${lease}`,
    lease_namespace: namespaceFor(context, 'its lease'),
  };
}
