import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { PYTHON_RESOURCES } from './containers';
import { ARCHITECTURE } from './images';
import { COLLECTOR } from './node-group';
import { KeplerStorageSpec } from './server-props';
import { ServerSettings } from './server-settings';
import { Identity } from '../../cluster/identity';
import { emit } from '../../cluster/objects';
import { clusterOf } from '../../cluster/settings';
import { Container, PodSpec, Volume } from '../../kube/shapes';
import { emitCriticalQuota } from '../../workload/admission';
import { RESTRICTED_CONTAINER, withOptions } from '../../workload/containers';
import { emitIngressPolicy } from '../../workload/discovery';
import { emitConstraints } from '../../workload/host-access';
import { LINUX } from '../../workload/placement';
import { podTemplate, restrictedPod } from '../../workload/pods';
import { strategyOf } from '../../workload/rollout';
import { Mount, readOnlyMount, writableMount } from '../exporter';
import { CONFIG_DIR } from '../model/releases';

const COMPONENT = 'model-server';
const PORT = 8100;

/** The objects of a model server. */
export interface KeplerModelServer {
  /** Where the collectors reach it. */
  readonly url: string;

  /** Its pod. */
  readonly deployment: ApiObject;

  /** The Service in front of it. */
  readonly service: ApiObject;

  /** The settings of the server and the online trainer. */
  readonly configMap: ApiObject;

  /** Its account, which has no rights and no token. */
  readonly serviceAccount: ApiObject;

  /**
   * The claim of `KeplerModelStorage.newClaim()`.
   *
   * @default - other storage
   */
  readonly claim?: ApiObject;

  /**
   * Lets only the collectors reach it.
   *
   * @default - the collectors have no NetworkPolicy
   */
  readonly networkPolicy?: ApiObject;

  /**
   * Allows its host path on OpenShift.
   *
   * @default - other storage, or not OpenShift
   */
  readonly securityContextConstraints?: ApiObject;
}

export function emitModelServer(parent: Construct, identity: Identity, settings: ServerSettings, isolated: boolean): KeplerModelServer {
  const { options, at, config, architectures, claimSize } = settings;
  const storage = options.storage?._spec ?? {};
  const scope = new Construct(parent, 'ModelServer');
  const name = identity.nameFor(COMPONENT);
  const metadata = identity.metadata(COMPONENT, { name });
  const selector = identity.selector(COMPONENT);
  const models = volumeOf(storage, name);
  const pod = podOf(scope, name, settings, models);

  const serviceAccount = emit(scope, 'ServiceAccount', 'ServiceAccount', metadata, { automountServiceAccountToken: false });
  const securityContextConstraints = storage.hostPath
    ? emitConstraints(scope, { identity, component: COMPONENT, suffix: COMPONENT, pods: [pod] })
    : undefined;
  emitCriticalQuota(scope, identity, COMPONENT, options.priorityClassName);
  const configMap = emit(scope, 'ConfigMap', 'ConfigMap', metadata, { data: config });
  const claim = claimSize === undefined
    ? undefined
    : emit(scope, 'PersistentVolumeClaim', 'PersistentVolumeClaim', metadata, {
        spec: {
          accessModes: ['ReadWriteOnce'],
          storageClassName: storage.storageClassName,
          resources: { requests: { storage: claimSize } },
        },
      });
  const service = emit(scope, 'Service', 'Service', metadata, {
    spec: { selector, ports: [{ name: 'http', port: PORT, targetPort: 'http' }] },
  });
  const needs = { nodeSelector: LINUX, nodeTerms: [{ matchExpressions: [{ key: ARCHITECTURE, operator: 'In', values: architectures }] }] };
  const deployment = emit(scope, 'Deployment', 'Deployment', metadata, {
    spec: {
      replicas: 1,
      // A starting server replaces the files that a running one serves.
      strategy: strategyOf('Deployment', options, at) ?? { type: models.emptyDir ? 'RollingUpdate' : 'Recreate' },
      selector: { matchLabels: selector },
      template: podTemplate(scope, options, { selector, configMaps: [configMap], needs, spec: pod, at }),
    },
  });
  const from = { podSelector: { matchLabels: identity.selector(COLLECTOR) } };
  const networkPolicy = isolated ? emitIngressPolicy(scope, identity, { component: COMPONENT, name, from, port: PORT }) : undefined;
  const url = `http://${name}.${identity.namespace}.svc:${PORT}`;
  return { url, deployment, service, configMap, serviceAccount, claim, networkPolicy, securityContextConstraints };
}

function volumeOf({ hostPath, claimName, size }: KeplerStorageSpec, ownClaim: string): Omit<Volume, 'name'> {
  if (hostPath) return { hostPath: { path: hostPath, type: 'DirectoryOrCreate' } };
  if (size) return { persistentVolumeClaim: { claimName: ownClaim } };
  return claimName ? { persistentVolumeClaim: { claimName } } : { emptyDir: {} };
}

function podOf(scope: Construct, name: string, settings: ServerSettings, models: Omit<Volume, 'name'>): PodSpec {
  const { image, options, energySources } = settings;
  const mounts: Mount[] = [
    readOnlyMount('config', CONFIG_DIR, { configMap: { name } }),
    writableMount('models', '/mnt', models),
    writableMount('tmp', '/tmp', { emptyDir: {} }),
  ];
  const python = (program: string): Container => ({
    name: program,
    image,
    command: [program],
    resources: PYTHON_RESOURCES,
    securityContext: RESTRICTED_CONTAINER,
    volumeMounts: mounts.map(({ mount }) => mount),
  });
  const listening = { tcpSocket: { port: 'http' } };
  // After a failed download the server listens without models. Listing them shows that, but needs a source that it has.
  const [source] = energySources;
  const loaded = source ? { httpGet: { path: `/best-models?energy-source=${source}`, port: 'http' } } : listening;
  const server = withOptions({
    ...python('model-server'),
    args: ['--log-level=info'],
    ports: [{ name: 'http', containerPort: PORT }],
    startupProbe: { ...loaded, periodSeconds: 10, timeoutSeconds: 30, failureThreshold: 90 },
    readinessProbe: listening,
  }, options);
  const trainer = options.onlineTrainer;

  return {
    serviceAccountName: name,
    automountServiceAccountToken: false,
    securityContext: models.hostPath ? ownerOfHostPath(scope) : restrictedPod(scope),
    containers: [server, ...trainer ? [withOptions(python('online-trainer'), trainer)] : []],
    volumes: mounts.map(({ volume }) => volume),
  };
}

/** Any other user could not write there, and the server would quietly use /tmp. On OpenShift, SELinux must allow it too. */
function ownerOfHostPath(scope: Construct): PodSpec['securityContext'] {
  const seLinuxOptions = clusterOf(scope).openShift ? { type: 'spc_t' } : undefined;
  return { runAsUser: 0, seLinuxOptions, seccompProfile: { type: 'RuntimeDefault' } };
}
