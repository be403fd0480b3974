export const KEPLER = 'quay.io/sustainable_computing_io/kepler';
export const PYTHON = 'quay.io/sustainable_computing_io/kepler_model_server:v0.7.12';
export const CONFIG_DIR = '/etc/kepler/kepler.config';
export const MODEL = 'https://models.example.com/ec2-0.7.11/rapl-sysfs/AbsPower/BPFOnly/SGDRegressorTrainer_0';

type Fields = Record<string, any>;

/** What a test changes in a working installation. Lists under `env`, `mounts` and `volumes` are added to the usual ones. */
export interface Changes {
  readonly tag?: string;
  readonly args?: string[];
  readonly data?: Fields;
  readonly env?: Fields;
  readonly mounts?: Fields[];
  readonly volumes?: Fields[];
  readonly container?: Fields;
  readonly pod?: Fields;
  readonly annotations?: Fields;
  readonly rules?: Fields[];
}

export function object(apiVersion: string, kind: string, name: string, body: Fields = {}, metadata: Fields = {}) {
  return { apiVersion, kind, metadata: { name, namespace: 'power', ...metadata }, ...body };
}

export const mount = (name: string, mountPath: string, more: Fields = {}) => ({ name, mountPath, ...more });
export const hostPath = (name: string, path: string, type?: string) => ({ name, hostPath: { path, type } });
export const grant = (verbs: string[], ...resources: string[]) => ({ apiGroups: [''], resources, verbs });
export const fromPod = (name: string, fieldPath: string) => ({ name, valueFrom: { fieldRef: { fieldPath } } });
export const variables = (env: Fields = {}) => Object.entries(env).map(([name, value]) => ({ name, value }));

export function affinity(...terms: Fields[][]) {
  const nodeSelectorTerms = terms.map(matchExpressions => ({ matchExpressions }));
  return { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } } };
}

export function boundRole(account: string, namespace: string, rules: Fields[]) {
  const rbac = 'rbac.authorization.k8s.io/v1';
  const binding = { roleRef: { kind: 'ClusterRole', name: account }, subjects: [{ kind: 'ServiceAccount', name: account, namespace }] };
  return [object(rbac, 'ClusterRole', account, { rules }), object(rbac, 'ClusterRoleBinding', account, binding)];
}

function installation(changes: Changes, data: Fields, own: Fields) {
  const container = {
    name: 'exporter',
    securityContext: { privileged: true },
    env: [fromPod('NODE_NAME', 'spec.nodeName'), fromPod('NODE_IP', 'status.hostIP'), ...variables(changes.env)],
    ...own,
    volumeMounts: [...own.volumeMounts, mount('proc', '/host/proc'), ...changes.mounts ?? []],
    ...changes.container,
  };
  const volumes = [hostPath('sys', '/sys'), hostPath('proc', '/proc'), { name: 'settings', configMap: { name: 'settings' } }];
  const spec = {
    serviceAccountName: 'meter',
    hostPID: true,
    nodeSelector: { 'kubernetes.io/arch': 'amd64', 'example.com/hardware': 'bare-metal' },
    containers: [container],
    volumes: [...volumes, ...changes.volumes ?? []],
    ...changes.pod,
  };
  if (changes.pod?.containers) {
    spec.containers = changes.pod.containers.map((each: Fields | 'exporter') => each === 'exporter' ? container : each);
  }
  return [
    ...boundRole('meter', 'power', changes.rules ?? [grant(['list', 'watch'], 'pods'), grant(['get'], 'nodes', 'nodes/proxy')]),
    object('v1', 'ConfigMap', 'settings', { data }),
    object('apps/v1', 'DaemonSet', 'meter', { spec: { template: { metadata: { labels: { app: 'meter' } }, spec } } }, {
      annotations: changes.annotations,
    }),
  ];
}

/** The eBPF collector, 0.8.0 unless `tag` says otherwise. */
export function collector(changes: Changes = {}) {
  const { tag = 'release-0.8.0', args = ['-v=1'] } = changes;
  const procDir = tag.includes('0.7.') ? {} : { PROC_DIR: '/host/proc' };
  return installation(changes, { BIND_ADDRESS: '0.0.0.0:9102', ...procDir, ...changes.data }, {
    image: `${KEPLER}:${tag}`,
    args,
    ports: [{ name: 'metrics', containerPort: 9102 }],
    volumeMounts: [mount('sys', '/sys'), mount('settings', CONFIG_DIR)],
  });
}

export const MONITOR_ARGS = ['--config.file=/etc/kepler/config.yaml', '--kube.enable', '--kube.node-name=$(NODE_NAME)'];

/** The power monitor, with more lines in its configuration file. */
export function monitor(config = '', changes: Changes = {}) {
  return installation(changes, { 'config.yaml': `host: {sysfs: /host/sys, procfs: /host/proc}\n${config}\n`, ...changes.data }, {
    image: `${KEPLER}:${changes.tag ?? 'v0.11.4'}`,
    args: changes.args ?? MONITOR_ARGS,
    ports: [{ name: 'metrics', containerPort: 28282 }],
    volumeMounts: [mount('sys', '/host/sys'), mount('settings', '/etc/kepler')],
  });
}

export function estimator(fields: Fields = {}) {
  return {
    name: 'estimator',
    image: PYTHON,
    command: ['estimator'],
    restartPolicy: 'Always',
    startupProbe: { exec: { command: ['test', '-S', '/tmp/estimator.sock'] } },
    volumeMounts: [mount('settings', CONFIG_DIR), mount('tmp', '/tmp'), mount('models', '/mnt')],
    ...fields,
  };
}

/** The collector with the estimator as a native sidecar. */
export function estimating(sidecar: Fields = {}, changes: Changes = {}) {
  return collector({
    mounts: [mount('tmp', '/tmp')],
    volumes: [{ name: 'tmp', emptyDir: {} }, { name: 'models', emptyDir: {} }],
    ...changes,
    data: { MODEL_CONFIG: 'NODE_COMPONENTS_ESTIMATOR=true\n', ...changes.data },
    pod: { initContainers: [estimator(sidecar)], ...changes.pod },
  });
}

export function service(name: string, app: string, port: Fields, spec: Fields = {}) {
  return object('v1', 'Service', name, { spec: { selector: { app }, ports: [port], ...spec } }, { labels: { app } });
}

export function server(fields: Fields = {}, pod: Fields = {}, beside: Fields[] = []) {
  const container = { name: 'server', image: PYTHON, command: ['model-server'], volumeMounts: [mount('models', '/mnt')], ...fields };
  const spec = {
    nodeSelector: { 'kubernetes.io/arch': 'amd64' },
    containers: [container, ...beside],
    volumes: [{ name: 'models', persistentVolumeClaim: { claimName: 'models' } }],
    ...pod,
  };
  return object('apps/v1', 'Deployment', 'models', { spec: { template: { metadata: { labels: { app: 'models' } }, spec } } });
}

export const serverService = service('models', 'models', { port: 8100 });
export const ASKING = { MODEL_SERVER_ENABLE: 'true', MODEL_SERVER_URL: 'http://models.power.svc:8100' };
export const trainer = { name: 'trainer', image: PYTHON, args: ['online-trainer'], volumeMounts: [mount('models', '/mnt')] };
export const metricsService = service('meter', 'meter', { name: 'metrics', port: 9102, targetPort: 'metrics' });

export function serviceMonitor(spec: Fields = {}, metadata: Fields = {}) {
  const body = { spec: { selector: { matchLabels: { app: 'meter' } }, endpoints: [{ port: 'metrics' }], ...spec } };
  return object('monitoring.coreos.com/v1', 'ServiceMonitor', 'meter', body, { labels: { release: 'kps' }, ...metadata });
}

export function prometheus(spec: Fields = {}) {
  const selectors = { serviceMonitorSelector: { matchLabels: { release: 'kps' } }, serviceMonitorNamespaceSelector: {} };
  const body = { spec: { serviceAccountName: 'scraper', ...selectors, ...spec } };
  return object('monitoring.coreos.com/v1', 'Prometheus', 'main', body, { namespace: 'monitoring' });
}

/** A collector whose command is a script. */
export function scripted(script: string, changes: Changes = {}) {
  return collector({ ...changes, container: { command: ['/bin/sh', '-c'], args: [script] } });
}
