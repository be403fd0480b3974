import { stringify } from 'yaml';
import { KeplerDebugCollector, KeplerLogFormat, KeplerLogLevel, KeplerMetricLevel, KeplerPodInformer, KeplerRaplZone } from './choices';
import { expectMilliseconds } from '../../cluster/duration';
import { refuse } from '../../document/error';
import { expectInteger, expectMap, expectNumber, expectOneOf, expectSwitch, expectText, required } from '../../document/expect';
import { Field } from '../../kube/field';
import { nonEmpty } from '../../kube/json';
import { expectEach } from '../expect';
import { IgnoredSetting } from '../setting-rules';

export const HOST_SYS = '/host/sys';
export const HOST_PROC = '/host/proc';
export const REDFISH_DIR = '/etc/kepler-redfish';
export const REDFISH_FILE = 'redfish.yaml';

/** The props that this file reads. */
export const CONFIG_KEYS = [
  'metricLevels', 'raplZones', 'hwmon', 'redfish', 'fakeCpuMeter', 'gpuIdlePowerWatts', 'interval', 'staleness', 'maxTerminated',
  'minTerminatedEnergyJoules', 'podPollInterval', 'prometheusExporter', 'stdoutExporter', 'debugCollectors', 'pprof', 'logLevel',
  'logFormat',
];

export interface ConfigContext {
  readonly port: number;
  readonly gpu: boolean;
  readonly informer: KeplerPodInformer;
  readonly webConfigFile?: string;
}

/** Kepler's `config.yaml`. It is validated before the flags give the node's name, so `kube.enabled` is a flag too. */
export function configFileOf(props: Field, { port, gpu, informer, webConfigFile }: ConfigContext): string {
  const polls = informer === KeplerPodInformer.KUBELET;
  const config = {
    log: nonEmpty({ level: choice(props.get('logLevel'), KeplerLogLevel), format: choice(props.get('logFormat'), KeplerLogFormat) }),
    host: { sysfs: HOST_SYS, procfs: HOST_PROC },
    monitor: nonEmpty({
      interval: duration(props.get('interval')),
      staleness: duration(props.get('staleness')),
      maxTerminated: expectInteger(props.get('maxTerminated'), -1),
      minTerminatedEnergyThreshold: expectInteger(props.get('minTerminatedEnergyJoules'), 0),
    }),
    rapl: otherMeterOf(props) ? undefined : nonEmpty({ zones: someOf(props.get('raplZones'), KeplerRaplZone) }),
    exporter: exportersOf(props),
    web: { listenAddresses: [`:${port}`], configFile: webConfigFile },
    debug: expectSwitch(props.get('pprof')) ? { pprof: { enabled: true } } : undefined,
    kube: informer === KeplerPodInformer.NONE
      ? undefined
      : { podInformer: { mode: informer, pollInterval: polls ? positiveDuration(props.get('podPollInterval')) : undefined } },
    dev: fakeMeterOf(props.get('fakeCpuMeter')),
    experimental: nonEmpty({
      platform: redfishOf(props.get('redfish')),
      hwmon: props.get('fakeCpuMeter').exists ? undefined : hwmonOf(props.get('hwmon')),
      gpu: gpu ? { enabled: true, idlePower: watts(props.get('gpuIdlePowerWatts')) } : undefined,
    }),
  };
  return stringify(config, { compat: 'yaml-1.1', lineWidth: 0, aliasDuplicateObjects: false });
}

/** The props that others make pointless. */
export function ignoredIn(props: Field, { gpu, informer }: ConfigContext): IgnoredSetting[] {
  const otherMeter = otherMeterOf(props);
  const serves = expectSwitch(props.get('prometheusExporter')) ?? true;
  const conflicts: Array<[keys: string[], applies: boolean, reason: string]> = [
    [['raplZones'], otherMeter !== undefined, `${otherMeter} replaces RAPL`],
    [['hwmon'], otherMeter === 'fakeCpuMeter', 'fakeCpuMeter replaces every real meter'],
    [['gpuIdlePowerWatts', 'gpuDriverPath'], !gpu, 'gpu is off'],
    [['podPollInterval'], informer !== KeplerPodInformer.KUBELET, 'only KeplerPodInformer.KUBELET polls'],
    [['metricLevels', 'debugCollectors'], !serves, 'prometheusExporter is off'],
  ];
  return conflicts.flatMap(([keys, applies, reason]) =>
    keys.filter(key => applies && props.get(key).exists).map(key => ({ setting: props.get(key), reason, fix: `remove ${key}` })));
}

export function choice<T extends string>(field: Field, choices: Record<string, T>): T | undefined {
  return expectOneOf(field, Object.values(choices));
}

export function otherMeterOf(props: Field): string | undefined {
  return ['fakeCpuMeter', 'hwmon'].find(key => props.get(key).exists);
}

function exportersOf(props: Field): object {
  const stdout = expectSwitch(props.get('stdoutExporter')) ? { enabled: true } : undefined;
  if (expectSwitch(props.get('prometheusExporter')) === false) {
    if (!stdout) refuse(props.get('prometheusExporter'), 'is false, so nothing would be exported', 'remove it, or set stdoutExporter');
    return { stdout, prometheus: { enabled: false } };
  }
  const debugCollectors = expectEach(props.get('debugCollectors'), item => choice(item, KeplerDebugCollector));
  const metricsLevel = someOf(props.get('metricLevels'), KeplerMetricLevel) ?? ['node', 'container', 'pod'];
  return { stdout, prometheus: { enabled: true, debugCollectors: debugCollectors && [...new Set(debugCollectors)], metricsLevel } };
}

/** Some members of an enum, in its order. Kepler takes an empty list for all of them. */
function someOf(field: Field, choices: Record<string, string>): string[] | undefined {
  const chosen = expectEach(field, item => choice(item, choices));
  if (chosen?.length === 0) refuse(field, 'is empty, which Kepler takes for all', 'list at least one, or remove it');
  return chosen && Object.values(choices).filter(member => chosen.includes(member));
}

function duration(field: Field): string | undefined {
  const milliseconds = expectMilliseconds(field);
  if (milliseconds === undefined) return undefined;
  return milliseconds % 1000 === 0 ? `${milliseconds / 1000}s` : `${milliseconds}ms`;
}

function positiveDuration(field: Field): string | undefined {
  if (expectMilliseconds(field) === 0) refuse(field, 'is zero', 'use a positive duration');
  return duration(field);
}

function watts(field: Field): number | undefined {
  const power = expectNumber(field);
  if (power !== undefined && power < 0) refuse(field, `is ${power}, but must not be negative`, 'remove it to have Kepler detect it');
  return power;
}

function fakeMeterOf(meter: Field): object | undefined {
  return expectMap(meter, ['zones']) && { 'fake-cpu-meter': { enabled: true, zones: someOf(meter.get('zones'), KeplerRaplZone) } };
}

function redfishOf(redfish: Field): object | undefined {
  if (!expectMap(redfish, ['secretName', 'secretKey', 'httpTimeout'])) return undefined;
  // Kepler's own default for the timeout applies only when Redfish is set up by flags.
  const httpTimeout = positiveDuration(redfish.get('httpTimeout')) ?? '5s';
  return { redfish: { enabled: true, configFile: `${REDFISH_DIR}/${REDFISH_FILE}`, httpTimeout } };
}

function hwmonOf(hwmon: Field): object | undefined {
  return expectMap(hwmon, ['zones', 'chipRules']) && {
    enabled: true,
    zones: nonEmpty(expectEach(hwmon.get('zones'), expectText)),
    chipRules: nonEmpty(expectEach(hwmon.get('chipRules'), chipRuleOf)),
  };
}

function chipRuleOf(rule: Field): object {
  expectMap(rule, ['name', 'pairings', 'useSameIndex', 'skipVoltages', 'skipCurrents']);
  const index = (field: Field): number => required(field, each => expectInteger(each, 0), 'give the sensor\'s index');
  // A Map keeps its keys as numbers. Kepler refuses quoted ones.
  const pairings = new Map<number, number>();
  for (const pairing of expectEach(rule.get('pairings'), item => expectMap(item, ['voltage', 'current'])) ?? []) {
    const voltage = index(pairing.get('voltage'));
    if (pairings.has(voltage)) refuse(pairing.get('voltage'), `is ${voltage}, which is paired already`, 'pair each voltage once');
    pairings.set(voltage, index(pairing.get('current')));
  }
  const useSameIndex = expectSwitch(rule.get('useSameIndex'));
  if (useSameIndex && pairings.size > 0) refuse(rule.get('pairings'), 'is set beside useSameIndex, which overrides it', 'remove one');
  return {
    name: required(rule.get('name'), expectText, 'name the chip\'s driver, such as "ina3221"'),
    pairings: pairings.size > 0 ? pairings : undefined,
    useSameIndex,
    skipVoltages: nonEmpty(expectEach(rule.get('skipVoltages'), index)),
    skipCurrents: nonEmpty(expectEach(rule.get('skipCurrents'), index)),
  };
}
