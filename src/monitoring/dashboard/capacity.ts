import { Band, Figure, graph, heading, Panel, stat, table } from './panels';
import { Contents, CPU, inCluster, inNamespace, MEMORY } from './queries';
import { Series } from '../model/names';
import { sumBy } from '../model/promql';

const CORES = 'suffix: cores';
const USE = 'Use is that of the last five minutes. Size requests by the peaks of weeks, not by it.';
const FREED = 'What the manifests request, less what the pods request since a RightSizer resized them.';

/** What is reserved, and how much of it is used? */
export function capacityBands({ has }: Contents): Band[] {
  if (!has('requests')) return [];
  const ofNamespaces = (series: string, ...matchers: string[]): string => sumBy(['namespace'], inNamespace(series, ...matchers));
  const namespaces = table('Reservations by namespace', USE, [
    { title: 'CPU requested', expr: ofNamespaces(Series.NAMESPACE_REQUESTS, CPU), unit: CORES },
    { title: 'CPU used', expr: ofNamespaces(Series.POD_CPU_USE), unit: CORES },
    { title: 'Per requested core', expr: ofNamespaces(Series.NAMESPACE_WATTS_PER_CORE), unit: 'watt' },
    { title: 'Memory requested', expr: ofNamespaces(Series.NAMESPACE_REQUESTS, MEMORY), unit: 'bytes' },
  ]);
  return [
    heading('What is reserved?'),
    { height: 8, panels: [reservations('CPU', CPU, CORES), reservations('Memory', MEMORY, 'bytes')] },
    { height: 9, panels: [namespaces] },
    ...has('right-sizer') ? rightSizingBands() : [],
  ];
}

function rightSizingBands(): Band[] {
  const freed = (add: (vector: string) => string): Figure[] => [
    { title: 'Freed CPU', expr: add(inNamespace(Series.FREED_REQUESTS, CPU)), unit: CORES },
    { title: 'Freed memory', expr: add(inNamespace(Series.FREED_REQUESTS, MEMORY)), unit: 'bytes' },
  ];
  const ofWorkloads = freed(vector => sumBy(['namespace', 'workload_kind', 'workload'], vector));
  return [
    { height: 4, panels: freed(vector => `sum(${vector})`).map(figure => stat(figure, FREED)) },
    { height: 9, panels: [table('Right-sized workloads', FREED, ofWorkloads)] },
  ];
}

function reservations(name: string, resource: string, unit: string): Panel {
  const allocatable = `sum(${inCluster(Series.NODE_ALLOCATABLE, resource)})`;
  const line = (title: string, series: string): Figure => ({ title, expr: `sum(${inCluster(series, resource)}) or 0 * ${allocatable}` });
  return graph(`${name} requested and allocatable`, 'Unscheduled pods wait for a node, and are not part of what is requested.', { unit }, [
    { title: 'allocatable', expr: allocatable },
    line('requested', Series.NODE_REQUESTS),
    line('of that, by DaemonSets', Series.NODE_DAEMONSET_REQUESTS),
    line('unscheduled', Series.NAMESPACE_UNSCHEDULED_REQUESTS),
  ]);
}
