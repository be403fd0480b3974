import { KeplerPodInformer } from './choices';
import { HOST_PROC, HOST_SYS, PowerMonitorSettings, REDFISH_DIR, REDFISH_FILE } from './config';
import { KeplerRedfishOptions } from './props';
import { EnvVar, PodSpec } from '../../kube/shapes';
import { Version } from '../../kube/version';
import { fieldVariable, RESTRICTED_CONTAINER, withOptions } from '../../workload/containers';
import { Exporter, Mount, readOnlyMount } from '../exporter';

export const CONFIG_FILE = 'config.yaml';

const CONTAINER = 'kepler';
const CONFIG_DIR = '/etc/kepler';
const DRIVER_DIR = '/run/nvidia/driver';
const LIBRARY_DIRS = ['usr/lib64', 'usr/lib/x86_64-linux-gnu', 'usr/lib/aarch64-linux-gnu'];

const KEPLER = '/usr/bin/kepler';

/**
 * Kepler exits on a node without RAPL. There it gets a still counter and no processes to look at, and exports only the level of
 * virtual machines, of which it so finds none. It passes its probes and answers scrapes, and gives no figure but that of Redfish.
 */
const MEASURE_OR_STAND_BY = `for zone in ${HOST_SYS}/class/powercap/*:*; do
  if [ -d "$zone" ]; then exec ${KEPLER} "$@"; fi
done
echo "This node has no RAPL, so Kepler stands by."
empty=/dev/shm/standby; zone=$empty/class/powercap/intel-rapl:0
mkdir -p $zone; ln -sf /proc/stat /proc/cpuinfo $empty
echo package-0 > $zone/name; echo 0 > $zone/energy_uj; echo 1 > $zone/max_energy_range_uj
exec ${KEPLER} "$1" --kube.node-name="$NODE_NAME" --host.sysfs=$empty --host.procfs=$empty --metrics=vm
`;

/** An unprivileged container gets the GPUs' device files only from NVIDIA's container toolkit, which the last two ask for. */
const GPU_ENV: EnvVar[] = [
  { name: 'LD_LIBRARY_PATH', value: LIBRARY_DIRS.map(folder => `${DRIVER_DIR}/${folder}`).join(':') },
  { name: 'NVIDIA_VISIBLE_DEVICES', value: 'all' },
  { name: 'NVIDIA_DRIVER_CAPABILITIES', value: 'utility' },
];

export interface PodContext {
  readonly image: string;
  readonly configMapName: string;
  readonly exporter: Exporter;
  readonly appArmor: AppArmor;
}

/** An AppArmor profile, in the one of its two forms that the cluster takes. */
export interface AppArmor {
  readonly annotations?: Record<string, string>;
  readonly securityContext?: { readonly appArmorProfile: { readonly type: string } };
}

/**
 * The runtime's default profile lets a container inspect only processes under that profile, whatever its capabilities.
 * One process that Kepler cannot inspect fails its whole reading.
 */
export function withoutAppArmor(kubernetes: Version): AppArmor {
  return kubernetes.before('1.30')
    ? { annotations: { [`container.apparmor.security.beta.kubernetes.io/${CONTAINER}`]: 'unconfined' } }
    : { securityContext: { appArmorProfile: { type: 'Unconfined' } } };
}

export function podOf(props: PowerMonitorSettings, { image, configMapName, exporter, appArmor }: PodContext): PodSpec {
  const { gpu, gpuDriverPath = DRIVER_DIR, podInformer, redfish } = props;
  const usesApi = podInformer !== KeplerPodInformer.NONE;
  const mounts = [
    readOnlyMount('sys', HOST_SYS, { hostPath: { path: '/sys' } }),
    readOnlyMount('proc', HOST_PROC, { hostPath: { path: '/proc' } }),
    readOnlyMount('config', CONFIG_DIR, { configMap: { name: configMapName } }),
    ...exporter.tls?.mounts ?? [],
    ...redfish ? [redfishMount(redfish)] : [],
    // The folder is created where it is missing, so that the pod also starts on nodes without a GPU.
    ...gpu ? [readOnlyMount('nvidia-driver', DRIVER_DIR, { hostPath: { path: gpuDriverPath, type: 'DirectoryOrCreate' } })] : [],
  ];
  const container = withOptions({
    name: CONTAINER,
    image,
    command: props.hwmon ?? props.fakeCpuMeter ? [KEPLER] : ['/bin/sh', '-c', MEASURE_OR_STAND_BY, 'kepler'],
    args: [`--config.file=${CONFIG_DIR}/${CONFIG_FILE}`, ...usesApi ? ['--kube.enable'] : [], '--kube.node-name=$(NODE_NAME)'],
    env: [fieldVariable('NODE_NAME', 'spec.nodeName'), ...gpu ? GPU_ENV : []],
    // There is no health endpoint, and /metrics would measure every process for each probe.
    ...exporter.serving('/'),
    resources: { requests: { cpu: '50m', memory: '64Mi' }, limits: { memory: '512Mi' } },
    // Reading which program another process runs takes SYS_PTRACE, and the leave of AppArmor and SELinux.
    securityContext: {
      ...RESTRICTED_CONTAINER,
      ...appArmor.securityContext,
      capabilities: { drop: ['ALL'], add: ['SYS_PTRACE'] },
      seLinuxOptions: { type: 'spc_t' },
    },
    volumeMounts: mounts.map(({ mount }) => mount),
  }, props);

  return {
    serviceAccountName: exporter.serviceAccount.name,
    automountServiceAccountToken: usesApi,
    hostPID: true,
    // Only root may read RAPL's counters.
    securityContext: { runAsUser: 0, seccompProfile: { type: 'RuntimeDefault' } },
    containers: [container],
    volumes: mounts.map(({ volume }) => volume),
  };
}

function redfishMount({ secretName, secretKey = REDFISH_FILE }: KeplerRedfishOptions): Mount {
  return readOnlyMount('redfish', REDFISH_DIR, { secret: { secretName, items: [{ key: secretKey, path: REDFISH_FILE }] } });
}
