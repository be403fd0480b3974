import { KeplerSources, ModelCatalog } from '../../src/kepler';
import { kepler } from '../kepler/support';
import { referencePath } from '../support/reference';

const BASE = 'https://raw.githubusercontent.com/sustainable-computing-io/kepler-model-db/3bb4d645243226603b052938f653f94f1ff50878/models/v0.7';
const load = (pipeline: string, source: string) => ModelCatalog.fromCsv(
  referencePath('upstream', 'kepler-models', pipeline, `${source}_AbsPower_model_metadata.csv`),
  `${BASE}/${pipeline}`,
);

const ec2 = load('ec2-0.7.11', 'rapl-sysfs');
const specpower = load('specpower-0.7.11', 'acpi');

test('both of upstream\'s catalogues load whole', () => {
  expect([ec2.models.length, specpower.models.length]).toEqual([243, 2713]);
  expect(specpower.models[0].url).toBe(`${BASE}/specpower-0.7.11/acpi/AbsPower/BPFOnly/GradientBoostingRegressorTrainer_77.zip`);
});

test('the built-in table is the BPFOnly part of ec2-0.7.11, in every column that it has', () => {
  const builtIn = ModelCatalog.builtIn();
  const byUrl = (catalog: ModelCatalog) => Object.fromEntries(catalog._table.entries
    .filter(({ model }) => model.featureGroup === 'BPFOnly')
    .map(({ model, row }) => [model.url, builtIn.columns.map(column => row.get(column))]));
  expect(builtIn.models).toHaveLength(48);
  expect(byUrl(builtIn)).toEqual(byUrl(ec2));
});

test('models that need hardware counters are chosen only with them', () => {
  const featuresWith = (sources: KeplerSources) => [0, 1, 2, 3, 4, 5].flatMap(nodeType =>
    kepler({ collector: { sources }, estimator: { catalog: ec2, strategies: [{ nodeType }] } }).construct.nodeGroups[1].model!.features);
  expect(featuresWith({})).toContain('cpu_cycles');
  expect(featuresWith({ counters: false }).filter(feature => !feature.startsWith('bpf_'))).toEqual([]);
});
