// Watts for each logical CPU of a node without a meter. docs/monitoring.md gives their sources and their error.
import { ofNodeExporter, withKubeletNode } from './cpu';
import { Series } from './names';
import { joined, on, present, RecordingRule, sanitized, stateLabel, withOwn } from './promql';
import { PowerCoefficients } from './settings';

const INSTANCE_TYPE = 'node.kubernetes.io/instance-type';
const ARCHITECTURE = 'kubernetes.io/arch';

/** As AWS, Google Cloud and Azure name their instance types. */
const ARM_TYPES = '([a-z]+[0-9]+g[a-z]*|a1)[.].+|[a-z][0-9]a-.+|Standard_[A-Z]+[0-9-]+p[a-z]*_v[0-9]+';
const AMD_TYPES = '[a-z]+[0-9]+a[a-z]*[.].+|[a-z][0-9]d-.+|Standard_[A-Z]+[0-9-]+a[a-z]*_v[0-9]+';

export interface Hardware extends Omit<PowerCoefficients, 'nodeLabels'> {
  /** The value of the label `coefficients`. */
  readonly name: string;

  /** A vector of its nodes. */
  readonly nodes: string;
}

/** The kinds of node, of which each node is the first that has it. */
export function hardwareOf(own: readonly PowerCoefficients[]): Hardware[] {
  const arm = [
    labelled({ [ARCHITECTURE]: 'arm64' }),
    labelled({ [INSTANCE_TYPE]: ARM_TYPES }, '=~'),
    ofNodeExporter('node_uname_info', 'machine="aarch64"'),
  ];
  // EC2 gives the instance type as the product's name, which kube-prometheus-stack so knows without any node label.
  const amd = [labelled({ [INSTANCE_TYPE]: AMD_TYPES }, '=~'), ofNodeExporter('node_dmi_info', `product_name=~"${AMD_TYPES}"`)];
  return [
    ...own.map(({ nodeLabels, ...watts }, index) => ({ name: `custom-${index}`, nodes: labelled(nodeLabels), ...watts })),
    // These two are the default times the ratios of Cloud Carbon Footprint's coefficients (Apache-2.0).
    { name: 'arm', nodes: joined('or', ...arm), idleWattsPerCpu: 1.5, maxWattsPerCpu: 3.22 },
    { name: 'amd', nodes: joined('or', ...amd), idleWattsPerCpu: 1.76, maxWattsPerCpu: 3.76 },
    // Fitted by least absolute deviations to Benjamin Davy's RAPL measurements of Intel hosts at AWS (CC0).
    { name: 'default', nodes: Series.NODE_CPUS, idleWattsPerCpu: 2.12, maxWattsPerCpu: 7.52 },
  ];
}

/** The node labels that the rules read. */
export function nodeLabelsOf(own: readonly PowerCoefficients[]): string[] {
  return [...new Set([ARCHITECTURE, INSTANCE_TYPE, ...ownLabelsOf(own)])];
}

export function ownLabelsOf(own: readonly PowerCoefficients[]): string[] {
  return [...new Set(own.flatMap(({ nodeLabels }) => Object.keys(nodeLabels)))];
}

/** The nodes that are known to have a label, of any value. */
export function withLabel(key: string): string {
  return labelled({ [key]: '.+' }, '=~');
}

export function coefficientsRule(hardware: readonly Hardware[]): RecordingRule {
  const named = hardware.map(({ name, nodes }) => `label_replace(${present(['node'], nodes)}, "coefficients", "${name}", "", "")`);
  return { record: Series.COEFFICIENTS, expr: joined(on('or', 'node'), ...named) };
}

/** One figure of each node's hardware. */
export function coefficient(hardware: readonly Hardware[], figure: (each: Hardware) => number): string {
  const figures = hardware.map(each => `${Series.COEFFICIENTS}{coefficients="${each.name}"} * ${Number(figure(each).toPrecision(12))}`);
  return `sum without (coefficients) (${joined('or', ...figures)})`;
}

/** Node labels come from kube-state-metrics, or from a job that copies them onto the kubelet's series. */
function labelled(labels: Record<string, string>, operator: '=' | '=~' = '='): string {
  const matchers = (spell: (key: string) => string): string =>
    Object.entries(labels).map(([key, value]) => `${spell(key)}${operator}${JSON.stringify(value)}`).join(', ');
  // A label's name cannot start with a digit.
  const copied = Object.keys(labels).some(key => /^\d/.test(key)) ? [] : [withKubeletNode(`machine_cpu_cores{${matchers(sanitized)}}`)];
  return joined('or', withOwn(['node'], `kube_node_labels{${matchers(stateLabel)}}`), ...copied);
}
