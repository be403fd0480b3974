import { stringify } from 'yaml';
import { KeplerMetricLevel, KeplerPodInformer, KeplerRaplZone } from './choices';
import { KeplerHwmonChipRule, KeplerPowerMonitorProps } from './props';
import { durationText } from '../../cluster/duration';
import { refuse } from '../../document/error';
import { Field } from '../../kube/field';
import { nonEmpty } from '../../kube/json';
import { IgnoredSetting } from '../model/ignored';

export const HOST_SYS = '/host/sys';
export const HOST_PROC = '/host/proc';
export const REDFISH_DIR = '/etc/kepler-redfish';
export const REDFISH_FILE = 'redfish.yaml';

const DEFAULT_LEVELS = [KeplerMetricLevel.NODE, KeplerMetricLevel.CONTAINER, KeplerMetricLevel.POD];

/** The props, with the defaults that several files need. */
export type PowerMonitorSettings = KeplerPowerMonitorProps & { readonly port: number; readonly podInformer: KeplerPodInformer };

/** Kepler's `config.yaml`. It is validated before the flags give the node's name, so `kube.enabled` is a flag too. */
export function configFileOf(props: PowerMonitorSettings, at: Field, webConfigFile: string | undefined): string {
  const { podInformer, hwmon, fakeCpuMeter, redfish } = props;
  const pollInterval = podInformer === KeplerPodInformer.KUBELET ? durationText(props.podPollInterval) : undefined;
  const chipRules = hwmon?.chipRules?.map((rule, index) => chipRuleOf(rule, at.get('hwmon', 'chipRules', index)));
  const config = {
    log: nonEmpty({ level: props.logLevel, format: props.logFormat }),
    host: { sysfs: HOST_SYS, procfs: HOST_PROC },
    monitor: nonEmpty({
      interval: durationText(props.interval),
      staleness: durationText(props.staleness),
      maxTerminated: props.maxTerminated,
      minTerminatedEnergyThreshold: props.minTerminatedEnergyJoules,
    }),
    rapl: hwmon ?? fakeCpuMeter ? undefined : nonEmpty({ zones: inOrder(props.raplZones, KeplerRaplZone) }),
    exporter: exportersOf(props, at),
    web: { listenAddresses: [`:${props.port}`], configFile: webConfigFile },
    debug: props.pprof ? { pprof: { enabled: true } } : undefined,
    kube: podInformer === KeplerPodInformer.NONE ? undefined : { podInformer: { mode: podInformer, pollInterval } },
    dev: fakeCpuMeter && { 'fake-cpu-meter': { enabled: true, zones: inOrder(fakeCpuMeter.zones, KeplerRaplZone) } },
    experimental: nonEmpty({
      // Kepler's own default for the timeout applies only when Redfish is set up by flags.
      platform: redfish && {
        redfish: { enabled: true, configFile: `${REDFISH_DIR}/${REDFISH_FILE}`, httpTimeout: durationText(redfish.httpTimeout) ?? '5s' },
      },
      hwmon: hwmon && !fakeCpuMeter ? { enabled: true, zones: nonEmpty(hwmon.zones), chipRules: nonEmpty(chipRules) } : undefined,
      gpu: props.gpu ? { enabled: true, idlePower: props.gpuIdlePowerWatts } : undefined,
    }),
  };
  return stringify(config, { compat: 'yaml-1.1', lineWidth: 0, aliasDuplicateObjects: false });
}

/** The props that others make pointless. */
export function ignoredIn(props: PowerMonitorSettings, at: Field): IgnoredSetting[] {
  const conflicts: Array<[keys: Array<keyof PowerMonitorSettings>, applies: unknown, reason: string]> = [
    [['raplZones'], props.hwmon, 'hwmon replaces RAPL'],
    [['raplZones', 'hwmon'], props.fakeCpuMeter, 'fakeCpuMeter replaces every real meter'],
    [['gpuIdlePowerWatts', 'gpuDriverPath'], !props.gpu, 'gpu is off'],
    [['podPollInterval'], props.podInformer !== KeplerPodInformer.KUBELET, 'only KeplerPodInformer.KUBELET polls'],
    [['metricLevels', 'debugCollectors'], props.prometheusExporter === false, 'prometheusExporter is off'],
  ];
  return conflicts.flatMap(([keys, applies, reason]) =>
    keys.filter(key => applies && props[key] !== undefined).map(key => ({ setting: at.get(key), reason, fix: `remove ${key}` })));
}

function exportersOf({ stdoutExporter, prometheusExporter, debugCollectors, metricLevels }: PowerMonitorSettings, at: Field): object {
  const stdout = stdoutExporter ? { enabled: true } : undefined;
  if (prometheusExporter === false) {
    if (!stdout) refuse(at.get('prometheusExporter'), 'is false, so nothing would be exported', 'remove it, or set stdoutExporter');
    return { stdout, prometheus: { enabled: false } };
  }
  const metricsLevel = inOrder(metricLevels, KeplerMetricLevel) ?? DEFAULT_LEVELS;
  return { stdout, prometheus: { enabled: true, debugCollectors: debugCollectors && [...new Set(debugCollectors)], metricsLevel } };
}

/** Some members of an enum, in its order. */
function inOrder<T>(chosen: readonly T[] | undefined, members: Record<string, T>): T[] | undefined {
  return chosen && Object.values(members).filter(member => chosen.includes(member));
}

function chipRuleOf({ name, pairings = [], useSameIndex, skipVoltages, skipCurrents }: KeplerHwmonChipRule, at: Field): object {
  // A Map keeps its keys as numbers. Kepler refuses quoted ones.
  const pairs = new Map(pairings.map(({ voltage, current }) => [voltage, current]));
  if (pairs.size < pairings.length) refuse(at.get('pairings'), 'names a voltage that is paired already', 'pair each voltage once');
  if (useSameIndex && pairs.size > 0) refuse(at.get('pairings'), 'is set beside useSameIndex, which overrides it', 'remove one');
  return {
    name,
    pairings: pairs.size > 0 ? pairs : undefined,
    useSameIndex,
    skipVoltages: nonEmpty(skipVoltages),
    skipCurrents: nonEmpty(skipCurrents),
  };
}
