// The rules against RAPL measurements of whole hosts. Each becomes a node of 4 vCPUs at that load, with its share of the host's watts.
import { readFileSync } from 'node:fs';
import { parse } from 'csv-parse/sync';
import { machine, state } from './cluster-samples';
import { Sample } from './kepler-samples';
import { complaintsAbout, ruleFile, scraped } from './promtool';
import { EfficiencyRulesProps } from '../../../src';
import { hardwareOf } from '../../../src/monitoring/model/coefficients';
import { referencePath } from '../../support/reference';

const CPUS = 4;
const WATTS = 'node:efficiency_watts:rate5m';

const MEASUREMENTS = (parse(readFileSync(referencePath('data/power/teads-rapl-measured.csv')), { columns: true, cast: true }) as any[])
  .map((row, index) => ({
    node: `node-${index}`,
    model: row.cpu.replaceAll(' ', '-') as string,
    load: row.load_percent / 100,
    wattsPerCpu: (row.package_watts + row.dram_watts) / row.threads,
  }));

/** The line of least absolute deviations, which passes through two of the points. */
function fit(points: typeof MEASUREMENTS) {
  const lines = points.flatMap(low => points.filter(high => high.load > low.load).map(high => {
    const slope = (high.wattsPerCpu - low.wattsPerCpu) / (high.load - low.load);
    const idle = low.wattsPerCpu - slope * low.load;
    return { idle, slope, loss: points.reduce((sum, each) => sum + Math.abs(idle + slope * each.load - each.wattsPerCpu), 0) };
  }));
  const { idle, slope } = lines.reduce((best, line) => line.loss < best.loss ? line : best);
  return { idleWattsPerCpu: idle, maxWattsPerCpu: idle + slope };
}

const complaints = (props: EfficiencyRulesProps, samples: Sample[], figures: Record<string, Record<string, number>>) =>
  complaintsAbout(ruleFile(props), { inputs: scraped(samples, { target: {}, untilMinute: 6 }), figures: { 6: figures } });

const nodes = MEASUREMENTS.flatMap(({ node, model, load, wattsPerCpu }) => [
  ...machine(node, { cpus: CPUS, busy: CPUS * load }),
  state('node_labels', { node, label_model: model }),
  { name: 'measured', labels: { node }, value: CPUS * wattsPerCpu },
]);
const MEAN_ERROR = `round(100 * avg(abs(${WATTS} / measured - 1)))`;

test('the default coefficients are the fit', () => {
  const { idleWattsPerCpu, maxWattsPerCpu } = fit(MEASUREMENTS);
  expect(hardwareOf([]).at(-1))
    .toMatchObject({ idleWattsPerCpu: expect.closeTo(idleWattsPerCpu), maxWattsPerCpu: expect.closeTo(maxWattsPerCpu) });
});

test('they are off by 29% on average, and by 7% in sum', () => {
  expect(complaints({}, nodes, {
    [`count(${WATTS})`]: { '': 154 }, [MEAN_ERROR]: { '': 29 }, [`round(100 * sum(${WATTS}) / sum(measured))`]: { '': 93 },
  })).toBe('');
});

test('and by 31% with each CPU model left out of the fit in turn', () => {
  const coefficients = [...new Set(MEASUREMENTS.map(({ model }) => model))]
    .map(model => ({ nodeLabels: { model }, ...fit(MEASUREMENTS.filter(each => each.model !== model)) }));
  expect(complaints({ coefficients }, nodes, {
    'count(node:efficiency_coefficients:info{coefficients=~"custom.*"})': { '': 154 }, [MEAN_ERROR]: { '': 31 },
  })).toBe('');
});

test.each(['m5.xlarge', 'm6a.xlarge', 'm7g.xlarge'])('more load gives more watts on %s', type => {
  const samples = Array.from({ length: 21 }, (_, step) => [
    ...machine(`${step}`, { cpus: CPUS, busy: CPUS * step / 20 }),
    state('node_labels', { node: `${step}`, label_node_kubernetes_io_instance_type: type }),
  ]).flat();
  const rises = Array.from({ length: 20 }, (_, step) =>
    [`sum(${WATTS}{node="${step + 1}"}) > bool sum(${WATTS}{node="${step}"})`, { '': 1 }]);
  expect(complaints({}, samples, Object.fromEntries(rises))).toBe('');
});
