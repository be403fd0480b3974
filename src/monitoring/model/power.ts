import { coefficient, coefficientsRule, Hardware, hardwareOf } from './coefficients';
import { meteredNodes, nodeReadings, podReadings } from './kepler';
import { Series } from './names';
import { copying, joined, on, onceBy, present, RecordingRule, stateLabel, sumBy, withOwn } from './promql';
import { EnergySettings } from './settings';

const POD = ['node', 'namespace', 'pod'];

/** The team of a pod that has none. No label's value has brackets. */
const NO_TEAM = '(none)';

/** The watts of nodes, from Kepler's readings or else from their size and CPU use, and the shares of pods, namespaces and teams. */
export function powerRules({ coefficients = [], pue, teamLabel = 'team' }: EnergySettings): RecordingRule[] {
  const { PART_WATTS, NODE_WATTS, POD_WATTS } = Series;
  const hardware = hardwareOf(coefficients);
  const withOverhead = (watts: string): string => pue === undefined ? watts : `${watts} * ${pue}`;
  return [
    coefficientsRule(hardware),
    { record: PART_WATTS, expr: partWatts(hardware) },
    { record: Series.WATTS_PER_BUSY_CPU, expr: wattsPerBusyCpu(hardware) },
    { record: NODE_WATTS, expr: withOverhead(sumBy(['node'], PART_WATTS)) },
    { record: Series.ESTIMATED, expr: `0 * ${meteredNodes()} or ${present(['node'], NODE_WATTS)}` },
    { record: POD_WATTS, expr: withOverhead(podWatts()) },
    { record: Series.NAMESPACE_WATTS, expr: sumBy(['namespace'], POD_WATTS) },
    { record: Series.TEAM_WATTS, expr: teamWatts(stateLabel(teamLabel)) },
    { record: Series.UNATTRIBUTED_WATTS, expr: unattributedWatts() },
    ...pue === undefined ? [] : [{ record: Series.PUE, expr: `${present([], NODE_WATTS)} * ${pue}` }],
  ];
}

/** The estimate stands for the CPU and DRAM together, so a node has either it or readings of those. */
function partWatts(hardware: readonly Hardware[]): string {
  const { NODE_CPUS, NODE_CPU_USE, NODE_READINGS } = Series;
  const idle = coefficient(hardware, each => each.idleWattsPerCpu);
  const watts = `${NODE_CPUS} * (${idle} + ${slope(hardware)} * clamp_max(${NODE_CPU_USE} / ${NODE_CPUS}, 1))`;
  const hasReading = `${NODE_READINGS}{part="cpu"} > 0`;
  const estimate = `label_replace(${watts} ${on('unless', 'node')} ${hasReading}, "part", "estimate", "", "")`;
  const strayDram = `${NODE_READINGS}{part="dram"} ${on('unless', 'node')} ${hasReading}`;
  return `${estimate} or (${nodeReadings()} ${on('unless', 'node', 'part')} (${strayDram}))`;
}

/** A meter cannot say what is idle power. Like Kepler's rewrite, this takes it to be the idle CPUs' share. */
function wattsPerBusyCpu(hardware: readonly Hardware[]): string {
  const { PART_WATTS, NODE_CPUS } = Series;
  const metered = `${sumBy(['node'], `${PART_WATTS}{part=~"cpu|dram"}`)} / ${NODE_CPUS}`;
  return `${metered} or (${slope(hardware)} ${on('and', 'node')} ${PART_WATTS}{part="estimate"})`;
}

function slope(hardware: readonly Hardware[]): string {
  return coefficient(hardware, each => each.maxWattsPerCpu - each.idleWattsPerCpu);
}

/** Kepler's own shares miss processes that have ended, so they serve only for GPUs and for nodes without cgroup counters. */
function podWatts(): string {
  const { POD_CPU_USE, NODE_CPU_USE, NODE_CPUS, WATTS_PER_BUSY_CPU } = Series;
  const busy = `(${NODE_CPU_USE} < ${NODE_CPUS} or ${NODE_CPUS})`;
  // The counters are read at different moments, and the pods must never have more than their node.
  const fit = `clamp_max(${busy} / clamp_min(${sumBy(['node'], POD_CPU_USE)}, 1e-9), 1)`;
  const byCgroups = `${POD_CPU_USE} ${on('*', 'node')} group_left () (${WATTS_PER_BUSY_CPU} * ${fit})`;
  return sumBy(POD, `(${byCgroups} ${on('or', 'node')} ${podReadings('part!="gpu"')}) or ${podReadings('part="gpu"')}`);
}

/** A pod's watts outlast it by five minutes, and so must its label. */
function teamWatts(label: string): string {
  const { POD_WATTS } = Series;
  const by = (metric: string, ...object: string[]): string => {
    const teams = copying({ team: label }, withOwn(object, `last_over_time(${metric}{${label}!=""}[10m])`));
    const one = `topk by (cluster, ${object.join(', ')}) (1, ${onceBy([...object, 'team'], teams)})`;
    return `${POD_WATTS} ${on('*', ...object)} group_left (team) ${one}`;
  };
  const others = `label_replace(${POD_WATTS}, "team", "${NO_TEAM}", "", "")`;
  const labelled = [by('kube_pod_labels', 'namespace', 'pod'), by('kube_namespace_labels', 'namespace')];
  return sumBy(['team'], joined(on('or', ...POD), ...labelled, others));
}

/** A node without pods has only such power. But while some pods have no known node, any node may be theirs. */
function unattributedWatts(): string {
  const { NODE_WATTS, POD_WATTS } = Series;
  const unplaced = joined(on('unless', 'node'), POD_WATTS, NODE_WATTS);
  return `clamp_min(${NODE_WATTS} - ${sumBy(['node'], POD_WATTS)}, 0) or (${NODE_WATTS} ${on('unless')} (${unplaced}))`;
}
