import { CollectorSettings, HOST_PROC } from './collector-settings';
import { EstimatorSettings } from './plan';
import { Container } from '../../kube/shapes';
import { fieldVariable, RESTRICTED_CONTAINER, withOptions } from '../../workload/containers';
import { Exporter, Mount, readOnlyMount } from '../exporter/exporter';

/** Every program of the trio reads one file per setting here. */
export const CONFIG_DIR = '/etc/kepler/kepler.config';

const KEPLER = '/usr/bin/kepler';
const SOCKET = '/tmp/estimator.sock';

/** The flags reach the collector as the shell's arguments, which it never interprets. */
const AFTER_SOCKET = ['/bin/sh', '-c', `until [ -S ${SOCKET} ]; do sleep 1; done; exec ${KEPLER} "$@"`, 'kepler'];

/** Both images run as root by default. The collector's SecurityContextConstraints allow this id on OpenShift. */
const UNPRIVILEGED: Container['securityContext'] = {
  ...RESTRICTED_CONTAINER,
  runAsNonRoot: true,
  runAsUser: 65534,
  runAsGroup: 65534,
  seccompProfile: { type: 'RuntimeDefault' },
};

export const PYTHON_RESOURCES: Container['resources'] = { requests: { cpu: '50m', memory: '256Mi' }, limits: { memory: '1Gi' } };

/** No volume has a type, since the kubelet's check of it fails where the kubelet itself runs in a container. */
export function hostMounts({ config, mountKernelModules }: CollectorSettings): Mount[] {
  return [
    readOnlyMount('sys', '/sys', { hostPath: { path: '/sys' } }),
    // Runtimes refuse a mount over /proc. Older releases read their own, which hostPID fills with the host's processes.
    ...config.PROC_DIR ? [readOnlyMount('proc', HOST_PROC, { hostPath: { path: '/proc' } })] : [],
    ...mountKernelModules ? [readOnlyMount('modules', '/lib/modules', { hostPath: { path: '/lib/modules' } })] : [],
  ];
}

export function collectorContainer(
  { image, flags, options }: CollectorSettings,
  exporter: Exporter,
  mounts: readonly Mount[],
  waitsForSocket: boolean,
): Container {
  return withOptions({
    name: 'collector',
    image,
    command: waitsForSocket ? AFTER_SOCKET : [KEPLER],
    args: [...flags, ...exporter.tls ? [`-web.config.file=${exporter.tls.configFile}`] : []],
    env: [fieldVariable('NODE_NAME', 'spec.nodeName'), fieldVariable('NODE_IP', 'status.hostIP')],
    ...exporter.serving('/healthz'),
    resources: { requests: { cpu: '50m', memory: '200Mi' }, limits: { memory: '1Gi' } },
    securityContext: { privileged: true },
    volumeMounts: mounts.map(({ mount }) => mount),
  }, options);
}

export function estimatorContainer({ image, options }: EstimatorSettings, mounts: readonly Mount[]): Container {
  return withOptions({
    name: 'estimator',
    image,
    // The image's entry point is "bash -c", which would swallow the arguments.
    command: ['estimator'],
    args: ['--log-level=info'],
    // Connecting would not do: an empty message crashes the estimator.
    startupProbe: { exec: { command: ['test', '-S', SOCKET] }, periodSeconds: 2, timeoutSeconds: 5, failureThreshold: 150 },
    resources: PYTHON_RESOURCES,
    securityContext: UNPRIVILEGED,
    volumeMounts: mounts.map(({ mount }) => mount),
  }, options);
}

/**
 * Collector and estimator ask the server once, and otherwise keep a fallback model until they restart.
 * The server listens only when its models are loaded, so any answer will do. The collector's image has curl on every architecture.
 */
export function serverWait({ image }: CollectorSettings, serverUrl: string): Container {
  return {
    name: 'wait-for-model-server',
    image,
    command: ['curl'],
    args: [
      '--silent', '--show-error', '--head', '--max-time', '5', '--retry', '200', '--retry-delay', '3', '--retry-all-errors', serverUrl,
    ],
    resources: { requests: { cpu: '10m', memory: '16Mi' }, limits: { memory: '64Mi' } },
    securityContext: UNPRIVILEGED,
  };
}
