import { IConstruct } from 'constructs';
import { CollectorImage, collectorImageOf } from './images';
import { KeplerCollectorOptions, KeplerProps, KeplerRatioMetrics, KeplerUsageMetric } from './props';
import { refuse } from '../../document/error';
import { Field } from '../../kube/field';
import { show } from '../../kube/wording';
import { sourceOf } from '../../workload/env';
import { IgnoredSetting } from '../model/ignored';
import { honours, Release } from '../model/releases';

export const COLLECTOR_PORT = 9102;

const RATIO_KEYS: Array<[keyof KeplerRatioMetrics, string]> = [
  ['global', 'GENERAL_USAGE_METRIC'], ['core', 'CORE_USAGE_METRIC'], ['uncore', 'UNCORE_USAGE_METRIC'], ['dram', 'DRAM_USAGE_METRIC'],
];

/** What every collector runs with, whatever its node group. */
export interface CollectorSettings extends CollectorImage {
  readonly options: KeplerCollectorOptions;
  readonly at: Field;
  readonly config: Record<string, string>;
  readonly flags: readonly string[];
  readonly metricsPath: string;

  /** The usage metrics that it gathers, and so can send to a model. */
  readonly features: ReadonlySet<string>;
}

export function collectorSettingsOf(scope: IConstruct, props: KeplerProps, at: Field, ignored: IgnoredSetting[]): CollectorSettings {
  const { collector: options = {}, gpu } = props;
  const image = collectorImageOf(scope, options, at);
  const { release } = image;
  const { cgroupv2 = true, bpf = true, counters = true, kubelet } = options.sources ?? {};
  const features = new Set<string>(Object.values(KeplerUsageMetric)
    .filter(metric => metric.startsWith('bpf_') ? bpf || !metric.endsWith('_irq') : counters));

  if (kubelet !== undefined) {
    const reason = `Kepler ${release.version} ignores it: 0.6.1 was the last release that read the kubelet's statistics`;
    ignored.push({ setting: at.get('sources', 'kubelet'), reason, fix: 'remove it' });
  }
  const canDisableMeter = release.flags.has('disable-power-meter');
  if (options.disablePowerMeter && !canDisableMeter) {
    const fix = 'remove it, or use release 0.7.12 or later';
    ignored.push({ setting: at.get('disablePowerMeter'), reason: `Kepler ${release.version} lacks it`, fix });
  }

  const wanted = {
    BIND_ADDRESS: `0.0.0.0:${COLLECTOR_PORT}`,
    PROC_DIR: '/host/proc',
    // The idle task would count as CPU use, and every node would look fully loaded.
    EXCLUDE_SWAPPER_PROCESS: 'true',
    ENABLE_EBPF_CGROUPID: `${cgroupv2}`,
    EXPOSE_CGROUP_METRICS: `${cgroupv2}`,
    EXPOSE_BPF_METRICS: `${bpf}`,
    EXPOSE_IRQ_COUNTER_METRICS: `${bpf}`,
  };
  const config = Object.fromEntries(Object.entries(wanted).filter(([key]) => honours(release, key)));
  for (const [name, key] of RATIO_KEYS) {
    const metric = options.ratioMetrics?.[name];
    const obstacle = metric && ratioObstacle(key, metric, release, features);
    if (obstacle) ignored.push({ setting: at.get('ratioMetrics', name), ...obstacle });
    else if (metric) config[key] = metric;
  }

  const flags = [
    `-v=${options.verbosity ?? 1}`,
    `-enable-cgroup-id=${cgroupv2}`,
    `-expose-hardware-counter-metrics=${counters}`,
    ...gpu ? ['-enable-gpu=true'] : [],
    ...options.exposeEstimatedIdlePower ? ['-expose-estimated-idle-power=true'] : [],
    ...options.disablePowerMeter && canDisableMeter ? ['-disable-power-meter=true'] : [],
  ];
  return { ...image, options, at, config, flags, features, metricsPath: metricsPathOf(options, at) };
}

function metricsPathOf({ env }: KeplerCollectorOptions, at: Field): string {
  const value = env?.METRIC_PATH ? sourceOf(env.METRIC_PATH).value : '/metrics';
  if (value !== undefined && /^\/[\w./~-]*$/.test(value)) return value;
  const problem = value === undefined ? 'is not known until the pod starts' : `is ${show(value)}, which is not a plain path`;
  return refuse(at.get('env', 'METRIC_PATH'), `${problem}, but scrapers must be told it`, 'write it like Env.text("/energy")');
}

function ratioObstacle(
  key: string,
  metric: KeplerUsageMetric,
  release: Release,
  features: ReadonlySet<string>,
): Omit<IgnoredSetting, 'setting'> | undefined {
  const kepler = `Kepler ${release.version}`;
  if (/^(?:GENERAL|UNCORE)_/.test(key)) {
    return { reason: `${kepler} ignores it and splits that power evenly; no known release honoured it`, fix: 'remove it' };
  }
  if (!honours(release, key)) {
    const reason = `${kepler} ignores it and divides by CPU time; 0.7.10 was the last release that honoured it`;
    return { reason, fix: 'remove it, or run the collector alone at release 0.7.10' };
  }
  if (!features.has(KeplerUsageMetric.CPU_CYCLES) && metric !== KeplerUsageMetric.BPF_CPU_TIME_MS) {
    return { reason: `without hardware counters ${kepler} divides by CPU time`, fix: 'remove it, or turn the source counters on' };
  }
  if (features.has(metric)) return undefined;
  return { reason: `${metric} is not counted while the source bpf is off`, fix: 'choose another metric, or turn that source on' };
}
