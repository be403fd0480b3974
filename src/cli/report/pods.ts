import { attribute, Charge, Use } from './attribution';
import { ByWindow, ClusterSlice, inOrNear, keyOf, POD } from './cluster-slice';
import { WATT_SECONDS_PER_KWH } from './nodes';
import { Tally } from './tally';
import { Labels } from '../prometheus/client';

/** Shares out the nodes' energy of one of a slice's windows. */
export type Attribution = (window: number, nodes: ReadonlyMap<string, Tally>) => Iterable<Charge>;

interface Requests {
  /** A pod's cores times the time for which it held them, by window. */
  readonly ofPod: (labels: Labels) => (window: number) => number;
  readonly ofNamespaces: ReadonlyMap<string, ByWindow>;
}

const PLACED_POD = ['node', ...POD];
const NO_REQUESTS: Requests = { ofPod: () => () => 0, ofNamespaces: new Map() };

export async function readPods(cluster: ClusterSlice, shareIdle: boolean): Promise<Attribution> {
  const { queries, interval } = cluster;
  const [nodeWatts, podWatts, requests] = await Promise.all([
    cluster.keyed(queries.nodeWattSamples, 'node'),
    cluster.series(queries.podSamples('sum')),
    shareIdle ? readRequests(cluster) : NO_REQUESTS,
  ]);
  const pods = podWatts.map(({ labels, values }) => ({
    payer: { namespace: labels.namespace ?? '', pod: labels.pod ?? '' },
    node: labels.node ?? '',
    watts: values,
    reserved: requests.ofPod(labels),
  }));

  return (window, nodes) => {
    // A pod is sampled whenever its node is, so the node's samples tell what one of the pod's is worth.
    const kwhPerWatt = new Map([...nodes].map(([node, { kwh }]) => [node, kwh / (nodeWatts.get(node)?.[window] ?? NaN)]));
    const uses = pods
      // The pods of a node that is silent for a while are part of its gap.
      .filter(({ node, watts }) => watts[window] !== undefined && (nodes.has(node) || !nodeWatts.has(node)))
      .map(({ payer, node, watts, reserved }): Use => ({
        payer,
        node,
        kwh: Math.max(watts[window] ?? 0, 0) * (kwhPerWatt.get(node) || interval / WATT_SECONDS_PER_KWH),
        reserved: reserved(window),
      }));
    return attribute(nodes, uses, new Map([...requests.ofNamespaces].map(([namespace, cores]) => [namespace, cores[window] ?? 0])));
  };
}

/** Those that the rules recorded, or else kube-state-metrics's own, or else the totals of namespaces. */
async function readRequests(cluster: ClusterSlice): Promise<Requests> {
  const { queries, windows } = cluster;
  const keyedIf = async (needed: boolean, query: string, key: readonly string[]): Promise<Map<string, ByWindow>> =>
    needed ? cluster.keyed(query, ...key) : new Map();
  const recorded = await cluster.keyed(queries.podRequestSamples, ...PLACED_POD);
  const isRecorded = windows.map((_, window) => [...recorded.values()].some(values => values[window] !== undefined));
  const lacking = isRecorded.includes(false);
  const [declared, ofNamespaces] = await Promise.all([
    keyedIf(lacking, queries.podRequests, POD),
    keyedIf(lacking, queries.namespaceRequests, ['namespace']),
  ]);
  // A finished pod still declares requests, but has no watts.
  const running = await keyedIf(declared.size > 0, queries.podSamples('count'), PLACED_POD);

  const ofPod: Requests['ofPod'] = labels => {
    const [held, samples] = [recorded, running].map(series => series.get(keyOf(labels, PLACED_POD)));
    const cores = declared.get(keyOf(labels, POD));
    return window => isRecorded[window] ? held?.[window] ?? 0 : (inOrNear(cores, window) ?? 0) * (samples?.[window] ?? 0);
  };
  return { ofPod, ofNamespaces };
}
