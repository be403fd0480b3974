import { EstimatorSettings } from './plan';
import { CollectorSettings } from './settings';
import { Container } from '../../kube/shapes';
import { fieldVariable, RESTRICTED_CONTAINER, withOptions } from '../../workload/containers';
import { Exporter, Mount, readOnlyMount } from '../exporter';
import { SOCKET } from '../model/releases';
import { PowerModel } from '../model/table';

const KEPLER = '/usr/bin/kepler';

export const AWAIT_SOCKET = `until [ -S ${SOCKET} ]; do sleep 1; done`;

/**
 * Kepler's default models are those of a whole host, so a virtual machine exports none of their figures, and asks the
 * estimator for none.
 * Arm CPUs do not tell whether they are virtual, so there a power sensor stands for bare metal.
 */
export const NO_ESTIMATES_ON_A_VM = `if grep -qw hypervisor /proc/cpuinfo || {
  grep -q ^Features /proc/cpuinfo && ! grep -qs . /sys/class/hwmon/*/power1_* /sys/class/hwmon/*/device/power1_*
}; then
  echo "No model was chosen for this virtual machine, so Kepler exports no energy."
  export EXPOSE_COMPONENT_POWER=false EXPOSE_CONTAINER_METRICS=false MODEL_CONFIG=
fi`;

/** Under hostPID a process can read the files, tokens included, of every other with its id. So this is not the usual 65534. */
const ESTIMATOR_ID = 64102;

/** Both images run as root by default. The collector's SecurityContextConstraints allow any id on OpenShift. */
const UNPRIVILEGED: Container['securityContext'] = {
  ...RESTRICTED_CONTAINER,
  runAsNonRoot: true,
  runAsUser: ESTIMATOR_ID,
  runAsGroup: ESTIMATOR_ID,
  seccompProfile: { type: 'RuntimeDefault' },
};

export const PYTHON_RESOURCES: Container['resources'] = { requests: { cpu: '50m', memory: '256Mi' }, limits: { memory: '1Gi' } };

/** For the collector alone, since the estimator runs whatever code its model holds. */
export const TOKEN = readOnlyMount('token', '/var/run/secrets/kubernetes.io/serviceaccount', {
  projected: {
    sources: [
      { serviceAccountToken: { path: 'token', expirationSeconds: 3600 } },
      { configMap: { name: 'kube-root-ca.crt', items: [{ key: 'ca.crt', path: 'ca.crt' }] } },
    ],
  },
});

/** No volume has a type, since the kubelet's check of it fails where the kubelet itself runs in a container. */
export function hostMounts({ config, options: { mountKernelModules = true } }: CollectorSettings): Mount[] {
  return [
    readOnlyMount('sys', '/sys', { hostPath: { path: '/sys' } }),
    // Runtimes refuse a mount over /proc. Older releases read their own, which hostPID fills with the host's processes.
    ...config.PROC_DIR ? [readOnlyMount('proc', config.PROC_DIR, { hostPath: { path: '/proc' } })] : [],
    ...mountKernelModules ? [readOnlyMount('modules', '/lib/modules', { hostPath: { path: '/lib/modules' } })] : [],
  ];
}

export function collectorContainer(
  { image, flags, options }: CollectorSettings,
  exporter: Exporter,
  mounts: readonly Mount[],
  preamble: readonly string[],
): Container {
  return withOptions({
    name: 'collector',
    image,
    // The flags reach the collector as the shell's arguments, which it never interprets.
    command: preamble.length > 0 ? ['/bin/sh', '-c', [...preamble, `exec ${KEPLER} "$@"`].join('\n'), 'kepler'] : [KEPLER],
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

const DOWNLOAD = `import io, os, sys, urllib.request, zipfile
url, folder, *meter = sys.argv[1:]
if not any(map(os.path.exists, [folder, *meter])):
    archive = urllib.request.urlopen(url, timeout=60).read()
    zipfile.ZipFile(io.BytesIO(archive)).extractall(folder + ".part")
    os.rename(folder + ".part", folder)
`;

const NOT_ON_A_VM = `if "hypervisor" in open("/proc/cpuinfo").read().split():
    raise SystemExit
`;

/**
 * The estimator exits when its own download fails, and the collector never asks again. This one fails in sight, is retried by
 * the kubelet, and leaves the model in the estimator's cache. A node with RAPL does not use a RAPL model, and need not wait for it.
 */
export function modelDownload(
  estimator: EstimatorSettings, model: PowerModel, { flags }: CollectorSettings, models: Mount, unusedOnAVm: boolean,
): Container {
  const source = model.energySource === 'acpi' ? 'acpi' : 'rapl-sysfs';
  const prefersMeter = source !== 'acpi' && !flags.includes('-disable-power-meter=true');
  const meter = '/host/sys/class/powercap/intel-rapl:0/energy_uj';
  return withOptions({
    name: 'download-model',
    image: estimator.image,
    command: ['python3', '-c', unusedOnAVm ? NOT_ON_A_VM + DOWNLOAD : DOWNLOAD],
    args: [model.url, `${models.mount.mountPath}/download/${source}/AbsPower`, ...prefersMeter ? [meter] : []],
    resources: PYTHON_RESOURCES,
    securityContext: UNPRIVILEGED,
    volumeMounts: [models.mount, { name: 'sys', mountPath: '/host/sys', readOnly: true }],
  }, { ...estimator.options, lifecycle: undefined });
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
