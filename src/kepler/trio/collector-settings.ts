import { IConstruct } from 'constructs';
import { CollectorImage, collectorImageOf } from './images';
import { KeplerUsageMetric } from './props';
import { refuse } from '../../document/error';
import { expectInteger, expectMap, expectOneOf, expectSwitch } from '../../document/expect';
import { Field } from '../../kube/field';
import { show } from '../../kube/wording';
import { mergeEnv } from '../../workload/containers';
import { WORKLOAD_KEYS } from '../../workload/options';
import { honours, Release } from '../releases';
import { IgnoredSetting } from '../setting-rules';

export const COLLECTOR_PORT = 9102;
export const HOST_PROC = '/host/proc';

const KEYS = [
  ...WORKLOAD_KEYS, 'image', 'version', 'sources', 'ratioMetrics', 'disablePowerMeter', 'exposeEstimatedIdlePower',
  'mountKernelModules', 'verbosity',
];

const USAGE_METRICS: readonly string[] = Object.values(KeplerUsageMetric);

/** Each ratio's key, and what became of it. */
const RATIOS = {
  global: { key: 'GENERAL_USAGE_METRIC', honouredBy: undefined },
  core: { key: 'CORE_USAGE_METRIC', honouredBy: '0.7.10' },
  uncore: { key: 'UNCORE_USAGE_METRIC', honouredBy: undefined },
  dram: { key: 'DRAM_USAGE_METRIC', honouredBy: '0.7.10' },
};

/** What every collector runs with, whatever its node group. */
export interface CollectorSettings extends CollectorImage {
  readonly options: Field;
  readonly config: Record<string, string>;
  readonly flags: readonly string[];
  readonly mountKernelModules: boolean;
  readonly metricsPath: string;

  /** The usage metrics that it gathers, and so can send to a model. */
  readonly features: ReadonlySet<string>;
}

export function collectorSettingsOf(scope: IConstruct, options: Field, gpu: boolean, ignored: IgnoredSetting[]): CollectorSettings {
  expectMap(options, KEYS);
  const image = collectorImageOf(scope, options);
  const { release } = image;
  const { cgroupv2, bpf, counters } = sourcesOf(options.get('sources'), release, ignored);
  const features = new Set(USAGE_METRICS.filter(metric => metric.startsWith('bpf_') ? bpf || !metric.endsWith('_irq') : counters));

  const wanted = {
    BIND_ADDRESS: `0.0.0.0:${COLLECTOR_PORT}`,
    PROC_DIR: HOST_PROC,
    // The idle task would count as CPU use, and every node would look fully loaded.
    EXCLUDE_SWAPPER_PROCESS: 'true',
    ENABLE_EBPF_CGROUPID: `${cgroupv2}`,
    EXPOSE_CGROUP_METRICS: `${cgroupv2}`,
    EXPOSE_BPF_METRICS: `${bpf}`,
    EXPOSE_IRQ_COUNTER_METRICS: `${bpf}`,
  };
  const config = Object.fromEntries(Object.entries(wanted).filter(([key]) => honours(release, key)));
  const flags = [
    `-v=${expectInteger(options.get('verbosity'), 0, 10) ?? 1}`,
    `-enable-cgroup-id=${cgroupv2}`,
    `-expose-hardware-counter-metrics=${counters}`,
    ...gpu ? ['-enable-gpu=true'] : [],
    ...expectSwitch(options.get('exposeEstimatedIdlePower')) ? ['-expose-estimated-idle-power=true'] : [],
    ...powerMeterFlags(options.get('disablePowerMeter'), release, ignored),
  ];
  return {
    ...image,
    options,
    config: { ...config, ...ratiosOf(options.get('ratioMetrics'), release, features, ignored) },
    flags,
    mountKernelModules: expectSwitch(options.get('mountKernelModules')) ?? true,
    metricsPath: metricsPathOf(options.get('env')),
    features,
  };
}

function metricsPathOf(env: Field): string {
  const variable = mergeEnv([], env).find(({ name }) => name === 'METRIC_PATH');
  if (!variable) return '/metrics';
  const { value } = variable;
  if (value !== undefined && /^\/[\w./~-]*$/.test(value)) return value;
  const problem = value === undefined ? 'is not known until the pod starts' : `is ${show(value)}, which is not a plain path`;
  return refuse(env.get('METRIC_PATH'), `${problem}, but scrapers must be told it`, 'write it like Env.text("/energy")');
}

function sourcesOf(sources: Field, release: Release, ignored: IgnoredSetting[]): Record<'cgroupv2' | 'bpf' | 'counters', boolean> {
  expectMap(sources, ['cgroupv2', 'bpf', 'counters', 'kubelet']);
  const isOn = (source: string): boolean => expectSwitch(sources.get(source)) ?? true;
  if (expectSwitch(sources.get('kubelet')) !== undefined) {
    const reason = `Kepler ${release.version} ignores it: 0.6.1 was the last release that read the kubelet's statistics`;
    ignored.push({ setting: sources.get('kubelet'), reason, fix: 'remove it' });
  }
  return { cgroupv2: isOn('cgroupv2'), bpf: isOn('bpf'), counters: isOn('counters') };
}

function powerMeterFlags(setting: Field, release: Release, ignored: IgnoredSetting[]): string[] {
  if (!expectSwitch(setting)) return [];
  if (release.flags.has('disable-power-meter')) return ['-disable-power-meter=true'];
  ignored.push({ setting, reason: `Kepler ${release.version} lacks it`, fix: 'remove it, or use release 0.7.12 or later' });
  return [];
}

function ratiosOf(ratios: Field, release: Release, features: ReadonlySet<string>, ignored: IgnoredSetting[]): Record<string, string> {
  expectMap(ratios, Object.keys(RATIOS));
  const config: Record<string, string> = {};
  for (const [name, { key, honouredBy }] of Object.entries(RATIOS)) {
    const setting = ratios.get(name);
    const metric = expectOneOf(setting, USAGE_METRICS);
    if (metric === undefined) continue;
    const ignore = (reason: string, fix: string): unknown => ignored.push({ setting, reason, fix });

    if (honouredBy === undefined) {
      ignore(`Kepler ${release.version} ignores it and splits that power evenly; no known release honoured it`, 'remove it');
    } else if (!honours(release, key)) {
      ignore(`Kepler ${release.version} ignores it and divides by CPU time; ${honouredBy} was the last release that honoured it`,
        `remove it, or run the collector alone at release ${honouredBy}`);
    } else if (!features.has(KeplerUsageMetric.CPU_CYCLES) && metric !== KeplerUsageMetric.BPF_CPU_TIME_MS as string) {
      ignore(`without hardware counters Kepler ${release.version} divides by CPU time`, 'remove it, or turn the source counters on');
    } else if (!features.has(metric)) {
      ignore(`${metric} is not counted while the source bpf is off`, 'choose another metric, or turn that source on');
    } else {
      config[key] = metric;
    }
  }
  return config;
}
