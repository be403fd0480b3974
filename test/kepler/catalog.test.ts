import { kepler } from './support';
import { KeplerSources, ModelCatalog } from '../../src/kepler';
import { tempFile } from '../support/synth';

const BASE = 'https://models.example.com/own';

/** Invented figures in the layout of kepler-model-db. */
const CSV = `,Unnamed: 0,model_name,features,output_type,mae,package_mae,node_type,feature_group
0,7,Forest_0,"['cpu_cycles', 'cache_miss']",AbsPower,1.5,1.5,0,CounterOnly
1,8,Tree_0,"['bpf_cpu_time_ms', 'bpf_block_irq']",AbsPower,2.5,2.5,0,BPFIRQ
2,9,Line_0,['bpf_cpu_time_ms'],AbsPower,3.25,3.25,0,BPFOnly
3,3,Curve_0,['bpf_cpu_time_ms'],AbsPower,3.25,3.25,0,BPFOnly
4,4,Ancient_0,['bpf_cpu_time_us'],AbsPower,0.5,0.5,0,BPFOnly
`;

const read = (content: string | Buffer, name = 'models.csv') => ModelCatalog.fromCsv(tempFile(content, name), BASE);
const withDelimiter = (delimiter: string) => CSV.replace(/,(?! )/g, delimiter);

test('reads each model with its URL', () => {
  expect(read(CSV).columns).toEqual(['model_name', 'features', 'output_type', 'mae', 'package_mae', 'node_type', 'feature_group']);
  expect(read(CSV).models[0]).toEqual({
    name: 'Forest_0',
    nodeType: 0,
    featureGroup: 'CounterOnly',
    features: ['cpu_cycles', 'cache_miss'],
    mae: 1.5,
    energySource: 'rapl-sysfs',
    url: `${BASE}/rapl-sysfs/AbsPower/CounterOnly/Forest_0.zip`,
  });
});

test.each<[KeplerSources, string]>([
  [{}, 'Forest_0'],
  [{ counters: false }, 'Tree_0'],
  [{ counters: false, bpf: false }, 'Curve_0'],
])('with the sources %j, the best model that gets its features, then the first by name, is %s', (sources, name) => {
  expect(kepler({ collector: { sources }, estimator: { catalog: read(CSV) } }).construct.nodeGroups[1].model?.name).toBe(name);
});

test('a catalogue of platform models sets the estimate of the total', () => {
  const catalog = read(CSV.replace('package_mae', 'platform_mae'));
  expect(kepler({ estimator: { strategies: [{ catalog }] } }).one('ConfigMap', 'kepler-estimator').data.MODEL_CONFIG)
    .toBe(`NODE_TOTAL_ESTIMATOR=true\nNODE_TOTAL_INIT_URL=${BASE}/acpi/AbsPower/CounterOnly/Forest_0.zip\n`);
});

test('the name of the file tells the source', () => {
  expect(read(CSV, 'intel_rapl_AbsPower_model_metadata.csv').models[0].url).toContain('/intel_rapl/AbsPower/');
});

test.each<[string, string | Buffer]>([
  ['a BOM and CRLF', `\uFEFF${CSV.replaceAll('\n', '\r\n')}`],
  ['UTF-16 with tabs', Buffer.from(`\uFEFF${withDelimiter('\t')}`, 'utf16le')],
  ['semicolons and decimal commas', `sep=;\n${withDelimiter(';').replace(/(\d)\.(\d)/g, '$1,$2')}`],
  ['a title, notes and empty rows', `Our "models", by mae\n\n${CSV.replace('\n1,', '\n,,,,\n\n# checked\n1,')}\n\n`],
  ['a retyped header', CSV.replace('model_name', ' Model Name ').replace('mae', 'MAE').replace('node_type', 'nodeType')],
  ['trailing delimiters', CSV.replaceAll('\n', ',,\n')],
  ['two copies joined', CSV + CSV],
  ['models whose training failed', `${CSV}5,5,Failed_0,['bpf_cpu_time_ms'],AbsPower,,,0,BPFOnly\n6,6,Odd_0,[],AbsPower,-1,nan,0,BPFOnly\n`],
])('gives the same models with %s', (_name, content) => {
  expect(read(content).models).toEqual(read(CSV).models);
});

test.each<[string, string, RegExp]>([
  ['an empty file', '', /models\.csv: has no header/],
  ['no rows', CSV.split('\n')[0], /lists no model/],
  ['a misspelt column', CSV.replace('node_type', 'node_typ'), /csv:1: has no column "node_type"; rename "node_typ"/],
  ['a column twice', CSV.replace('package_mae', 'mae'), /csv:1: has the column "mae" twice/],
  ['text for a figure', CSV.replace('2.5', 'low'), /csv:3: mae is "low", but must be a number/],
  ['an ambiguous comma', CSV.replace('2.5', '"2,500"'), /csv:3: mae is "2,500", whose comma/],
  ['a cut row', CSV.replace(',2.5,0,BPFIRQ', ''), /csv:3: node_type is empty/],
  ['an unquoted list', CSV.replaceAll('"', ''), /csv:2: has 10 cells, but the header has 9/],
  ['an open quote', `${CSV}5,5,"Open_0\n\n`, /csv:7: is not valid CSV/],
  ['a name that would break MODEL_CONFIG', CSV.replace('Tree_0', 'Tree=0'), /csv:3: model_name is "Tree=0"/],
  ['models of processes', CSV.replaceAll('AbsPower', 'DynPower'), /csv:2: output_type is "DynPower"/],
  ['one model with two errors', CSV.replace('Ancient_0', 'Line_0'), /csv:6: lists BPFOnly\/Line_0 with other figures than line 4/],
  ['no sign of the source', CSV.replace('package_mae', 'other_mae'), /does not tell whether/],
  ['too many rows', CSV + '5,5,A_0,[],AbsPower,1,1,0,G\n'.repeat(20_000), /limit of 20000/],
])('refuses %s', (_name, content, message) => {
  expect(() => read(content)).toThrow(message);
});

test.each([
  ['https://example.com/m?token=a', /holds credentials or a query/],
  ['https://example.com/a#b', /cannot carry its "#"/],
  ['https://example.com/a b', /not a URL/],
  ['s3://bucket/models', /not a URL/],
  ['https://user:secret@example.com/m', /^(?!.*secret).*holds credentials/],
])('refuses the base URL %s', (url, message) => {
  expect(() => ModelCatalog.builtIn(url)).toThrow(message);
});
