import { Band, Figure, graph, heading, Panel, stat, table } from './panels';
import { Contents, CPU, inCluster, inNamespace } from './queries';
import { kilowattHours } from '../model/energy';
import { Series } from '../model/names';
import { sumBy } from '../model/promql';
import { EnergyFactors } from '../model/settings';

const PARTS = 'CPU packages, DRAM and metered GPUs, times the PUE if one is set';
const TEAMS = 'Without idle power. A team is a label of the pod or its namespace, which kube-state-metrics exports only if told to.';

/** Where does the energy go? */
export function energyBands({ has, ...factors }: Contents): Band[] {
  const nodeWatts = inCluster(Series.NODE_WATTS);
  const namespaceWatts = inNamespace(Series.NAMESPACE_WATTS);
  const totals = overTheRange(nodeWatts, vector => `sum(${vector})`, factors);
  return [
    heading('Where does the energy go?'),
    {
      height: 4,
      panels: [
        stat({ title: 'Power', expr: `sum(${nodeWatts})`, unit: 'watt' }, `${PARTS}.`),
        ...totals.map(total => stat(total, 'Of the nodes that report, over the chosen time range.')),
        ...coverage(has),
      ],
    },
    ...has('teams') ? [teamBand(factors)] : [],
    {
      height: 9,
      panels: [
        graph('Power by namespace', '"No pod" is idle power, and processes outside pods.', { unit: 'watt', stacked: true }, [
          { title: '{{namespace}}', expr: `sum by (namespace) (${namespaceWatts})` },
          { title: 'no pod', expr: `sum(${inCluster(Series.UNATTRIBUTED_WATTS)})` },
        ]),
        table('Pods that draw most', 'The top twenty, over the last five minutes.', [
          { title: 'Power', expr: `topk(20, ${sumBy(['namespace', 'pod', 'node'], inNamespace(Series.POD_WATTS))})`, unit: 'watt' },
        ]),
      ],
    },
    {
      height: 9,
      panels: [
        table('Namespaces', 'Power is that of the last five minutes; the rest covers the chosen time range.', [
          { title: 'Power', expr: sumBy(['namespace'], namespaceWatts), unit: 'watt' },
          ...overTheRange(namespaceWatts, vector => sumBy(['namespace'], vector), factors),
        ]),
        nodeTable(has),
      ],
    },
  ];
}

function teamBand(factors: EnergyFactors): Band {
  const watts = inCluster(Series.TEAM_WATTS);
  const byTeam = (vector: string): string => `sum by (team) (${vector})`;
  return {
    height: 9,
    panels: [
      graph('Power by team', TEAMS, { unit: 'watt', stacked: true }, [{ title: '{{team}}', expr: byTeam(watts) }]),
      table('Teams', TEAMS, [{ title: 'Power', expr: byTeam(watts), unit: 'watt' }, ...overTheRange(watts, byTeam, factors)]),
    ],
  };
}

function overTheRange(watts: string, add: (vector: string) => string, { pricePerKwh, currency, gramsCo2ePerKwh }: EnergyFactors): Figure[] {
  const kwh = add(kilowattHours(watts, '$__range', 5));
  const scaled = (title: string, factor: number | undefined, unit: string): Figure[] =>
    factor === undefined ? [] : [{ title, expr: `${kwh} * ${factor}`, unit }];
  return [
    { title: 'Energy', expr: kwh, unit: 'kwatth' },
    ...scaled('Cost', pricePerKwh, currency ? `suffix: ${currency}` : 'none'),
    ...scaled('CO2e', gramsCo2ePerKwh, 'massg'),
  ];
}

function coverage(has: Contents['has']): Panel[] {
  const all = { title: 'Nodes', expr: `count(${inCluster(Series.NODE_ALLOCATABLE, CPU)})` };
  return [
    ...has('requests') ? [stat(all, 'All nodes of the cluster.')] : [],
    stat({ title: 'Nodes reporting', expr: `count(${inCluster(Series.NODE_WATTS)}) or vector(0)` }, 'The totals lack every other node.'),
    stat({ title: 'Nodes estimated', expr: `sum(${inCluster(Series.ESTIMATED)})` }, 'Those whose power is not read from a meter.'),
  ];
}

function nodeTable(has: Contents['has']): Panel {
  const column = (series: string, ...matchers: string[]): string => sumBy(['node'], inCluster(series, ...matchers));
  const ofRequests = [
    { title: 'CPU requested', expr: column(Series.NODE_REQUESTED_RATIO, CPU), unit: 'percentunit' },
    { title: 'Per requested core', expr: column(Series.NODE_WATTS_PER_CORE), unit: 'watt' },
  ];
  return table('Nodes', `Power is that of ${PARTS}.`, [
    { title: 'Power', expr: column(Series.NODE_WATTS), unit: 'watt' },
    { title: 'Reading', expr: column(Series.ESTIMATED), words: ['measured', 'estimated'] },
    ...has('kepler') ? [{ title: 'Whole machine', expr: column(Series.PLATFORM_WATTS), unit: 'watt' }] : [],
    ...has('requests') ? ofRequests : [],
  ]);
}
