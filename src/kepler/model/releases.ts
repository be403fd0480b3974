// What each Kepler program reads. The names are from the source of Kepler 0.7.10, 0.7.12, 0.8.0, 0.9.0 and 0.11.4
// and of kepler-model-server 0.7.12 (github.com/sustainable-computing-io, Apache-2.0).
import { Version } from '../../kube/version';
import { words } from '../../kube/words';

/** The collector and the Python programs read one file per setting here. */
export const CONFIG_DIR = '/etc/kepler/kepler.config';

/** Where the collector asks the estimator. */
export const SOCKET = '/tmp/estimator.sock';

/** The settings that a program reads. It ignores any other key, and exits on any other flag. */
export interface ConfigDialect {
  /** Files of the configuration directory and environment variables; for the power monitor, paths in its YAML. */
  readonly keys: ReadonlySet<string>;

  /** Without leading dashes. */
  readonly flags: ReadonlySet<string>;
}

/** One release of the collector. */
export interface Release extends ConfigDialect {
  readonly version: string;

  /** Keys that lose to a flag even when it is not given, each with that flag. */
  readonly overwrittenByFlag: ReadonlyMap<string, string>;

  /** Keys that it parses and then never uses. */
  readonly withoutEffect: ReadonlySet<string>;
}

const KEYS = `
  BIND_ADDRESS CORE_USAGE_METRIC CPU_ARCH_OVERRIDE DRAM_USAGE_METRIC ENABLE_EBPF_CGROUPID ENABLE_GPU
  ENABLE_PROCESS_METRICS ESTIMATOR_MODEL ESTIMATOR_SELECT_FILTER EXPERIMENTAL_BPF_SAMPLE_RATE EXPOSE_CONTAINER_METRICS
  EXPOSE_ESTIMATED_IDLE_POWER_METRICS EXPOSE_HW_COUNTER_METRICS EXPOSE_IRQ_COUNTER_METRICS EXPOSE_VM_METRICS
  GENERAL_USAGE_METRIC GPU_USAGE_METRIC KEPLER_NAMESPACE MAX_LOOKUP_RETRY METRIC_PATH MOCK_ACPI_POWER_PATH MODEL_CONFIG
  MODEL_SERVER_ENABLE MODEL_SERVER_MODEL_REQ_PATH MODEL_SERVER_PORT MODEL_SERVER_URL NVIDIA_HOSTENGINE_ENDPOINT
  REDFISH_PROBE_INTERVAL_IN_SECONDS REDFISH_SKIP_SSL_VERIFY SAMPLE_PERIOD_SEC UNCORE_USAGE_METRIC`;

const KEYS_SINCE_0_7_12 = `
  CONTAINER_COMPONENTS_POWER_KEY CONTAINER_TOTAL_POWER_KEY ENABLE_API_SERVER ENABLE_MSR EXPOSE_BPF_METRICS
  EXPOSE_COMPONENT_POWER KUBE_CONFIG LIBVIRT_METADATA_TOKEN LIBVIRT_METADATA_URI NODE_COMPONENTS_POWER_KEY
  NODE_TOTAL_POWER_KEY PROCESS_COMPONENTS_POWER_KEY PROCESS_TOTAL_POWER_KEY REDFISH_CRED_FILE_PATH`;

const FLAGS = `
  address apiserver enable-cgroup-id enable-gpu enable-msr expose-estimated-idle-power expose-hardware-counter-metrics
  kubeconfig metrics-path redfish-cred-file-path v`;

const WITHOUT_EFFECT = 'UNCORE_USAGE_METRIC GENERAL_USAGE_METRIC ESTIMATOR_MODEL ESTIMATOR_SELECT_FILTER KEPLER_NAMESPACE';

const V0_7_10: Release = {
  version: '0.7.10',
  keys: words(`${KEYS} ENABLE_QAT EXPOSE_CGROUP_METRICS EXPOSE_CPU_FREQUENCY_METRICS`),
  flags: words(`${FLAGS} enable-qat`),
  overwrittenByFlag: new Map(),
  withoutEffect: words(WITHOUT_EFFECT),
};

const V0_7_12: Release = {
  version: '0.7.12',
  keys: words(`${KEYS} ${KEYS_SINCE_0_7_12}`),
  flags: words(`${FLAGS} disable-power-meter machine-spec`),
  overwrittenByFlag: new Map([['ENABLE_API_SERVER', 'apiserver'], ['KUBE_CONFIG', 'kubeconfig']]),
  withoutEffect: words(`${WITHOUT_EFFECT} CORE_USAGE_METRIC DRAM_USAGE_METRIC MAX_LOOKUP_RETRY`),
};

const V0_8_0: Release = {
  version: '0.8.0',
  keys: new Set([...V0_7_12.keys, 'EXCLUDE_SWAPPER_PROCESS', 'PROC_DIR', 'SYS_DIR']),
  flags: new Set([...V0_7_12.flags, 'config-dir', 'web.config.file']),
  overwrittenByFlag: new Map([
    ...V0_7_12.overwrittenByFlag,
    ['ENABLE_GPU', 'enable-gpu'],
    ['ENABLE_MSR', 'enable-msr'],
    ['EXPOSE_HW_COUNTER_METRICS', 'expose-hardware-counter-metrics'],
    ['EXPOSE_ESTIMATED_IDLE_POWER_METRICS', 'expose-estimated-idle-power'],
  ]),
  withoutEffect: V0_7_12.withoutEffect,
};

/** The releases of the eBPF collector whose settings we know, oldest first. */
export const COLLECTOR_RELEASES: readonly Release[] = [V0_7_10, V0_7_12, V0_8_0, { ...V0_8_0, version: '0.9.0' }];

/** The first release of the power monitor, which shares no setting with those before it. */
const FIRST_POWER_MONITOR = '0.10.0';

/** In a key, `[]` stands for any item of a list. */
export const POWER_MONITOR: Release = {
  version: '0.11.4',
  keys: words(`
    debug.pprof.enabled dev.fake-cpu-meter.enabled dev.fake-cpu-meter.zones experimental.gpu.enabled
    experimental.gpu.idlePower experimental.hwmon.chipRules[].name experimental.hwmon.chipRules[].pairings
    experimental.hwmon.chipRules[].skipCurrents experimental.hwmon.chipRules[].skipVoltages
    experimental.hwmon.chipRules[].useSameIndex experimental.hwmon.enabled experimental.hwmon.zones
    experimental.platform.redfish.configFile experimental.platform.redfish.enabled
    experimental.platform.redfish.httpTimeout experimental.platform.redfish.nodeName exporter.prometheus.debugCollectors
    exporter.prometheus.enabled exporter.prometheus.metricsLevel exporter.stdout.enabled host.procfs host.sysfs
    kube.config kube.enabled kube.nodeName kube.podInformer.mode kube.podInformer.pollInterval log.format log.level
    monitor.interval monitor.maxTerminated monitor.minTerminatedEnergyThreshold monitor.staleness rapl.zones
    web.configFile web.listenAddresses`),
  flags: words(`
    config.file debug.pprof experimental.gpu.enabled experimental.gpu.idle-power experimental.hwmon.enabled
    experimental.hwmon.zones experimental.platform.redfish.config-file experimental.platform.redfish.enabled
    experimental.platform.redfish.node-name exporter.prometheus exporter.stdout host.procfs host.sysfs kube.config
    kube.enable kube.node-name log.format log.level metrics monitor.interval monitor.max-terminated web.config-file
    web.listen-address`),
  overwrittenByFlag: new Map(),
  withoutEffect: new Set(),
};

/** The release of the one image that holds the estimator, the model server and the online trainer. */
export const MODEL_SERVER_VERSION = '0.7.12';

export const MODEL_SERVER: ConfigDialect = {
  keys: words('ERROR_KEY INITIAL_PIPELINE_URL MNT_PATH MODEL_PATH MODEL_SERVER_PORT MODEL_TOPURL RESOURCE_DIR'),
  flags: words('config-dir log-level'),
};

export const ESTIMATOR: ConfigDialect = {
  keys: words(`
    MNT_PATH MODEL_CONFIG MODEL_PATH MODEL_SERVER_ENABLE MODEL_SERVER_MODEL_LIST_PATH MODEL_SERVER_MODEL_REQ_PATH
    MODEL_SERVER_PORT MODEL_SERVER_URL MODEL_TOPURL NODE_COMPONENTS_INIT_URL NODE_TOTAL_INIT_URL RESOURCE_DIR`),
  flags: words('config-dir log-level machine-spec'),
};

export const ONLINE_TRAINER: ConfigDialect = {
  keys: words(`
    ERROR_KEY MNT_PATH MODEL_PATH PROM_QUERY_INTERVAL PROM_QUERY_STEP PROM_SERVER PROM_SSL_DISABLE
    PROM_THIRDPARTY_METRICS RESOURCE_DIR SAMPLING_INTERVAL VM_JOB_NAME`),
  flags: new Set(),
};

/** The keys that the lines of `MODEL_CONFIG` may have, from 0.7.12 on. */
export const MODEL_CONFIG_KEYS: ReadonlySet<string> = new Set(
  ['NODE_TOTAL', 'NODE_COMPONENTS', 'PROCESS_TOTAL', 'PROCESS_COMPONENTS'].flatMap(prefix =>
    ['ESTIMATOR', 'LOCAL_REGRESSOR', 'INIT_URL', 'TRAINER', 'FILTERS'].map(attribute => `${prefix}_${attribute}`)),
);

/** What the collector of exactly this version reads. Undefined for a release whose source we have not read. */
export function releaseOf(version: Version): Release | undefined {
  return [...COLLECTOR_RELEASES, POWER_MONITOR].find(release => version.compare(release.version) === 0);
}

export function isPowerMonitor(version: Version): boolean {
  return version.atLeast(FIRST_POWER_MONITOR);
}

/** Whether setting the key changes anything in that release. */
export function honours(release: Release, key: string): boolean {
  return release.keys.has(key) && !release.withoutEffect.has(key) && !release.overwrittenByFlag.has(key);
}
