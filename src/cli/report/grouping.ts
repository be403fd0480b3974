import { Payer } from './attribution';
import { ClusterSlice, inOrNear, keyOf, POD, WindowSeries } from './cluster-slice';
import { entry, sum } from './tally';
import { InputError } from '../../document/error';
import { show, suggest } from '../../kube/wording';
import { stateLabel } from '../../monitoring/model/promql';
import { Labels } from '../prometheus/client';

const LEVELS = ['namespace', 'workload', 'node', 'cluster'] as const;

export type Grouping = { readonly by: typeof LEVELS[number] } | { readonly by: 'label'; readonly label: string };

/** A row that gets a fraction of a pod's energy. It is `unknown` where kube-state-metrics could not tell. */
export interface Destination {
  readonly row: string;
  readonly fraction: number;
  readonly unknown?: boolean;
}

/** A pod has several rows in a window in which its label or owner changed. */
export type Rows = (payer: Payer, window: number) => readonly Destination[];

/** The label values that an object had in a window, each for a fraction of the time. */
type Facts = (key: string, window: number) => ReadonlyArray<{ readonly labels: Labels; readonly fraction: number }> | undefined;

/** What controllers append to a pod's name: a template's hash or a schedule's minute and five random characters, or an ordinal. */
const GENERATED_SUFFIX = /(-[4-9bcdf]{6,10}|-[2456789b-z]{8,10}|-\d{8,})?-[bcdfghjklmnpqrstvwxz2456789]{5}$|-\d+$/;

export function parseGrouping(text: string): Grouping {
  const by = LEVELS.find(level => level === text);
  if (by) return { by };
  const [, label] = /^label:([\w./-]+)$/.exec(text) ?? [];
  if (label) return { by: 'label', label };
  throw new InputError({ location: '--by' }, `is ${show(text)}`, suggest(text, [...LEVELS, 'label:team']));
}

export function groupsPods({ by }: Grouping): boolean {
  return by !== 'node' && by !== 'cluster';
}

export async function readRows(cluster: ClusterSlice, grouping: Grouping): Promise<Rows> {
  if (grouping.by === 'label') return byLabel(cluster, grouping.label);
  if (grouping.by === 'workload') return byWorkload(cluster);
  return ({ namespace }) => [{ row: namespace || '(no namespace)', fraction: 1 }];
}

/** The pod's label, or else its namespace's. */
async function byLabel(cluster: ClusterSlice, key: string): Promise<Rows> {
  const label = stateLabel(key);
  const [pods, namespaces] = await Promise.all([
    cluster.series(cluster.queries.facts('kube_pod_labels', POD, [label])),
    cluster.series(cluster.queries.facts('kube_namespace_labels', ['namespace'], [label])),
  ]);
  const [ofPods, ofNamespaces] = [factsOf(pods, POD), factsOf(namespaces, ['namespace'])];
  const labelled = [...pods, ...namespaces].filter(({ labels }) => labels[label]);
  const exported = cluster.windows.map((_, window) => labelled.some(({ values }) => values[window]));
  const unlabelled = [{ labels: {} as Labels, fraction: 1 }];
  return ({ namespace, pod }, window) => (ofPods(`${namespace}/${pod}`, window) ?? unlabelled).flatMap(own =>
    (own.labels[label] ? [{ ...own, fraction: 1 }] : ofNamespaces(namespace, window) ?? unlabelled).map(({ labels, fraction }) =>
      ({ row: labels[label] ?? `(no ${key})`, fraction: own.fraction * fraction, unknown: !labels[label] && !exported[window] })));
}

/** Rollouts and runs add up under the owner of the pod's ReplicaSet or Job. */
async function byWorkload(cluster: ClusterSlice): Promise<Rows> {
  const owners = async (metric: string, label: string): Promise<Facts> => {
    const object = ['namespace', label];
    return factsOf(await cluster.series(cluster.queries.facts(metric, object, ['owner_kind', 'owner_name'])), object);
  };
  const [Pod, ReplicaSet, Job, ReplicationController] = await Promise.all([
    owners('kube_pod_owner', 'pod'),
    owners('kube_replicaset_owner', 'replicaset'),
    owners('kube_job_owner', 'job_name'),
    owners('kube_replicationcontroller_owner', 'replicationcontroller'),
  ]);
  const ownersOf = new Map(Object.entries({ ReplicaSet, Job, ReplicationController }));

  return ({ namespace, pod }, window) => {
    const climb = (facts: ReturnType<Facts>, own: string, depth: number): Destination[] => facts?.flatMap(({ labels, fraction }) => {
      const { owner_kind: kind = '<none>', owner_name: name = '' } = labels;
      // A static pod's owner is its node.
      if (kind === '<none>' || kind === 'Node') return [{ row: own, fraction }];
      const above = depth === 0 ? ownersOf.get(kind)?.(`${namespace}/${name}`, window) : undefined;
      return climb(above, `${namespace}/${kind}/${name}`, depth + 1).map(({ row, fraction: part }) => ({ row, fraction: fraction * part }));
    }) ?? [{ row: own, fraction: 1 }];

    const facts = Pod(`${namespace}/${pod}`, window);
    if (facts) return climb(facts, `${namespace}/Pod/${pod}`, 0);
    return [{ row: `${namespace}/${pod.replace(GENERATED_SUFFIX, '') || '(no workload)'}`, fraction: 1, unknown: true }];
  };
}

function factsOf(all: readonly WindowSeries[], object: readonly string[]): Facts {
  const objects = new Map<string, { series: WindowSeries[]; seen: number[] }>();
  for (const one of all) {
    const { series, seen } = entry(objects, keyOf(one.labels, object), () => ({ series: [], seen: [] }));
    series.push(one);
    one.values.forEach((_, window) => seen[window] = window);
  }
  return (key, wanted) => {
    const { series = [], seen } = objects.get(key) ?? {};
    const window = inOrNear(seen, wanted);
    if (window === undefined) return undefined;
    const samples = sum(series, ({ values }) => values[window] ?? 0);
    return series
      .filter(({ values }) => values[window])
      .map(({ labels, values }) => ({ labels, fraction: (values[window] ?? 0) / samples }));
  };
}
