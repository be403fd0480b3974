// Metrics, labels and zones as in sustainable-computing-io/kepler v0.8.0 ("legacy") and v0.11.4 ("rewrite").
import { Series } from './names';
import { copying, joined, justUnder, on, onceBy, present, rate, RecordingRule, sumWithout, union, withFirstOf } from './promql';

/** The legacy Kepler's `source` where it has no meter. The rewrite never estimates. */
const MODEL = 'trained_power_model';

/** Names that the legacy Kepler gives to all processes outside pods. No real pod has an underscore in its name. */
const NOT_PODS = 'system_processes|kernel_processes';

const GPU = ['gpu', 'gpu_uuid', 'gpu_name', 'vendor'];
const POD = ['pod_namespace', 'pod_name'];

/** What tells a Kepler's pod from the one that it replaced. Each has a part of the five minutes, so their rates add up. */
const SUCCESSION = ['instance', 'pod', 'controller_revision_hash', 'pod_template_generation'];

/** Watts of the parts that both generations know and that do not overlap: CPU packages, DRAM and GPUs. */
export function readingRules(): RecordingRule[] {
  const { NODE_READINGS, POD_READINGS } = Series;
  const legacyPods = copying({ pod_namespace: 'container_namespace' }, legacyParts('container', `mode="dynamic", pod_name!~"${NOT_PODS}"`));
  return [
    readings(NODE_READINGS, 'legacy', ['source'], ['package', 'mode'], legacyParts('node', 'mode!=""')),
    readings(NODE_READINGS, 'rewrite', [], GPU, rewriteNodeParts(rate)),
    readings(POD_READINGS, 'legacy', [...POD, 'source'], ['container_id', 'container_name', 'mode'], legacyPods),
    readings(POD_READINGS, 'rewrite', POD, ['pod_id', 'state'], rewritePodParts()),
    { record: Series.PLATFORM_WATTS, expr: platformWatts() },
  ];
}

/** The best reading of each part of a node. No running part draws nothing, so zero is no reading. */
export function nodeReadings(): string {
  return bestOf(selector => `${Series.NODE_READINGS}{${selector}} > 0`, []);
}

/** The best reading of each of some parts of a pod. */
export function podReadings(parts: string): string {
  return copying({ namespace: 'pod_namespace', pod: 'pod_name' }, bestOf(selector => `${Series.POD_READINGS}{${parts}, ${selector}}`, POD));
}

/** The nodes whose CPUs have a meter. */
export function meteredNodes(): string {
  return present(['node'], `${Series.NODE_READINGS}{part="cpu", source!="${MODEL}"} > 0`);
}

/** Each part of each node, straight from its meter's counter, for a span other than five minutes. The better query is first. */
export function meterWatts(watts: (counter: string) => string): string[] {
  const legacy = (component: string): string => watts(`kepler_node_${component}_joules_total{mode!="", source!="${MODEL}"}`);
  const ofParts = (added: string[], parts: string): string => `${onceBy(['node', 'part'], sumWithout(added, withNode(parts)))} > 0`;
  return [
    ofParts(GPU, rewriteNodeParts(watts)),
    ofParts(['package', 'mode'], union('part', { cpu: legacy('package'), dram: legacy('dram'), gpu: legacy('gpu') })),
  ];
}

/** What one generation reports for each part, once for each node however many Keplers or scrapes there are. */
function readings(record: string, generation: string, kept: readonly string[], added: readonly string[], watts: string): RecordingRule {
  const expr = onceBy(['node', ...kept, 'part'], sumWithout([...added, ...SUCCESSION], withNode(watts)));
  return { record, expr, labels: { generation } };
}

/** Core and uncore lie within the package, and the platform holds everything. */
function legacyParts(level: string, matchers: string): string {
  const watts = (component: string): string => trusted(`kepler_${level}_${component}_joules_total`, matchers, 'components');
  return union('part', { cpu: watts('package'), dram: watts('dram'), gpu: rate(`kepler_${level}_gpu_joules_total{${matchers}}`) });
}

/** Kepler's default model is that of a whole host, so a model counts only where the pod's label says that the user chose it. */
function trusted(counter: string, matchers: string, model: 'components' | 'platform'): string {
  const sources = [`source!="${MODEL}"`, `cdk8s_efficiency_chosen_model="${model}"`];
  return joined('or', ...sources.map(source => rate(`${counter}{${matchers}, ${source}}`)));
}

/** The counter of all of a zone's energy is the meter's own, which wraps several times an hour. Those of its two shares do not. */
function rewriteNodeParts(watts: (counter: string) => string): string {
  const ofZones = (zones: string): string =>
    joined('+', ...['active', 'idle'].map(share => watts(`kepler_node_cpu_${share}_joules_total{${zones}}`)));
  // The legacy Kepler has this family too, but splits it by `mode`.
  return rewriteParts(ofZones, watts('kepler_node_gpu_joules_total{mode=""}'));
}

/**
 * A pod's GPU counter adds up its living processes, so it falls when one ends, and a rate would count the rest again.
 * The gauge is absent in place of zero, which an average would skip.
 */
function rewritePodParts(): string {
  const ofZones = (zones: string): string => rate(`kepler_pod_cpu_joules_total{${zones}, state="running"}`);
  return rewriteParts(ofZones, `sum_over_time(kepler_pod_gpu_watts{state="running"}[${justUnder(5)}:15s]) / 20`);
}

/** The CPU's zones nest, under names that depend on the meter, so `readings` keeps the largest. `psys` holds more than the CPU. */
function rewriteParts(ofZones: (matcher: string) => string, gpu: string): string {
  return union('part', { cpu: ofZones('zone!~"dram|psys"'), dram: ofZones('zone="dram"'), gpu });
}

/** For each part of a node: the rewrite's reading, or else a legacy meter's, or else the model's. */
function bestOf(select: (matcher: string) => string, labels: readonly string[]): string {
  const ranked = ['generation="rewrite"', `source!="${MODEL}"`, `source="${MODEL}"`].map(select);
  return onceBy(['node', ...labels, 'part'], joined(on('or', 'node', 'part'), ...ranked));
}

/** The whole machine, from its BMC, from ACPI or from a model. */
function platformWatts(): string {
  const redfish = sumWithout(['chassis_id', 'source_id', 'source_name', 'source_type'], 'avg_over_time(kepler_platform_watts[5m])');
  const legacy = sumWithout(['package', 'mode'], trusted('kepler_node_platform_joules_total', 'mode!=""', 'platform'));
  return joined('or', ...[redfish, legacy].map(watts => `${onceBy(['node'], withNode(watts))} > 0`));
}

/** Our monitors and collectors attach `node`, which a second scrape may rename. Without it, Kepler's own labels name the node. */
function withNode(vector: string): string {
  return withFirstOf('node', ['exported_node', 'node', 'node_name', 'exported_instance', 'instance'], vector);
}
