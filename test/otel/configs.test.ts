import { join } from 'node:path';
import verdicts from './configs/verdicts.json';
import { OtelCollector } from '../../src/otel';
import { synth } from '../support/synth';

/** Nothing in their manifests shows what the backend speaks. */
const UNPROVABLE = {
  'bad-grpc-tls-to-plaintext.yaml': [],
  'bad-grpc-to-http-port.yaml': ['collector-exporter-mismatch'],
  'bad-http-to-grpc-port.yaml': ['collector-exporter-mismatch'],
};

/** These run, but not as their author meant. */
const SUSPECT = {
  'bad-hostmetrics-interval-key.yaml': ['collector-unknown-setting'],
  'bad-tail-wait-number.yaml': ['collector-bare-duration'],
};

const pathOf = (file: string) => join(__dirname, 'configs', file);

// The configs are model-written. The verdicts are those of the real collector, which the conformance suite asks again.
describe.each([
  ['configFile', (file: string) => synth(chart => new OtelCollector(chart, 'collector', { configFile: pathOf(file) }))],
  ['configFile without the operator', (file: string) =>
    synth(chart => new OtelCollector(chart, 'collector', { configFile: pathOf(file), operator: false }))],
  ['fromFile', (file: string) => synth(chart => OtelCollector.fromFile(chart, 'collector', pathOf(file)))],
])('%s', (_name, synthesize) => {
  const files = Object.entries(verdicts);

  test.each(files.filter(([file, verdict]) => verdict !== 'runs' && !(file in UNPROVABLE)))('refuses %s, which is %s', file => {
    expect(() => synthesize(file)).toThrow(/error collector-/);
  });

  test.each(files.filter(([file]) => file.startsWith('good-')))('accepts %s', file => {
    expect(synthesize(file).objects).not.toEqual([]);
  });

  test.each(Object.entries({ ...UNPROVABLE, ...SUSPECT }))('accepts %s, with the warnings %j', (file, rules) => {
    expect(synthesize(file).warnings.map(warning => warning.split(' ')[1])).toEqual(expect.arrayContaining(rules));
  });
});
