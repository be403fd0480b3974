import { Gauge, Registry } from 'prom-client';
import { boundedNodes, boundedOwners } from './bounds';
import { NodeDigest } from './digests';
import { Totals } from './totals';
import { Amounts, wholeUnits } from '../../src/kube/amounts';
import { scrapedGauge } from '../runtime/scraped-gauge';

type Labels = Readonly<Record<string, string>>;

export interface GaugeSource {
  readonly totals: Totals;

  /** The names of the extra labels on the node gauges. */
  readonly nodeLabelNames: readonly string[];
  nodes(): Iterable<NodeDigest>;

  /** While it is false the gauges are empty: a partial total would pass for a true one. */
  isCurrent(): boolean;
}

const OWNER_LABELS = ['namespace', 'owner_api_version', 'owner_kind', 'bound'];
const AMOUNT_LABELS = ['resource', 'unit'];

export function registerGauges(registry: Registry, source: GaugeSource): void {
  const { totals, nodeLabelNames } = source;
  const define = (name: string, help: string, labelNames: string[], fill: (gauge: Gauge) => void): void =>
    scrapedGauge(registry, { name, help, labelNames }, gauge => source.isCurrent() ? fill(gauge) : undefined);

  define('efficiency_pods', 'Pods that have not finished.', OWNER_LABELS, gauge => {
    for (const { labels, pods } of boundedOwners(totals.byOwner())) gauge.set(labels, pods);
  });
  define('efficiency_pod_requests', 'What the scheduler reserves for those pods.', [...OWNER_LABELS, ...AMOUNT_LABELS], gauge => {
    for (const { labels, requests } of boundedOwners(totals.byOwner())) setAmounts(gauge, labels, requests);
  });
  define('efficiency_pod_limits', 'The limits that those pods declare.', [...OWNER_LABELS, ...AMOUNT_LABELS], gauge => {
    for (const { labels, limits } of boundedOwners(totals.byOwner())) setAmounts(gauge, labels, limits);
  });
  define('efficiency_node_requests', 'What is reserved on a node.', ['node', 'daemonset', ...nodeLabelNames, ...AMOUNT_LABELS], gauge => {
    const nodes = new Map(Array.from(source.nodes(), node => [node.name, node]));
    const unknown = Object.fromEntries(nodeLabelNames.map(name => [name, '']));
    for (const { labels, requests } of boundedNodes(totals.byNode(), node => nodes.get(node)?.allocatable)) {
      setAmounts(gauge, { ...labels, ...nodes.get(labels.node)?.labels ?? unknown }, requests);
    }
  });
  define('efficiency_node_allocatable', 'What pods can reserve on a node.', ['node', ...nodeLabelNames, ...AMOUNT_LABELS], gauge => {
    for (const { name, labels, allocatable } of source.nodes()) setAmounts(gauge, { node: name, ...labels }, allocatable);
  });
}

function setAmounts(gauge: Gauge, labels: Labels, amounts: Amounts): void {
  for (const [resource, amount] of amounts) {
    if (amount !== 0n) gauge.set({ ...labels, resource, unit: unitOf(resource) }, wholeUnits(amount));
  }
}

/** As kube-scheduler spells them, so that the two sets of series can be joined. */
function unitOf(resource: string): string {
  if (resource === 'cpu') return 'cores';
  if (['memory', 'storage', 'ephemeral-storage'].includes(resource) || resource.startsWith('hugepages-')) return 'bytes';
  return resource.startsWith('attachable-volumes-') ? 'integer' : '';
}
