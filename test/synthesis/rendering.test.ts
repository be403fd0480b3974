import { ApiObject, App, Chart, JsonPatch, Lazy, ResolutionContext, Yaml } from 'cdk8s';
import fc from 'fast-check';
import { Checks, Severity } from '../../src';
import { checksumOf, emit, emitRaw } from '../../src/cluster/objects';
import { checkAtSynthesis } from '../../src/synthesis/validation';
import { synth } from '../support/synth';

function settingsWithChecksum(chart: Chart, value: unknown = 'first') {
  const settings = emit(chart, 'settings', 'ConfigMap', { name: 'settings' }, { data: { value: value as string } });
  emit(chart, 'checksum', 'ConfigMap', { name: 'checksum' }, { data: { value: checksumOf(settings) } });
  checkAtSynthesis(chart, []);
  return settings;
}

test('an object is rendered once for each synthesis, whatever else reads it', () => {
  const app = new App();
  let renderings = 0;
  settingsWithChecksum(new Chart(app, 'chart'), Lazy.any({ produce: () => `rendering ${++renderings}` }));
  expect(app.synthYaml()).toContain('value: rendering 1\n');
  expect(app.synthYaml()).toContain('value: rendering 2\n');
});

test.each([
  ['a patch', (settings: any) => settings.addJsonPatch(JsonPatch.add('/data/value', 'second'))],
  ['a label', (settings: any) => settings.metadata.addLabel('team', 'second')],
])('%s that a later validation adds is written', (_name, change) => {
  const late = synth(chart => {
    const settings = settingsWithChecksum(chart);
    chart.node.addValidation({
      validate() {
        change(settings);
        return [];
      },
    });
  });
  expect(late.yaml).toContain('second');
  expect(late.yaml).toBe(synth(chart => change(settingsWithChecksum(chart))).yaml);
});

test('a rule of the user\'s cannot change what is written', () => {
  const { one } = synth(chart => {
    settingsWithChecksum(chart);
    Checks.of(chart).addRule({
      id: 'acme/careless',
      severity: Severity.ERROR,
      check(manifest) {
        manifest.data.value = 'changed';
        return [];
      },
    });
  });
  expect(one('ConfigMap', 'settings').data.value).toBe('first');
});

describe('a body is rendered as cdk8s renders it', () => {
  const manifestOf = (spec: unknown) => ({ spec, kind: 'Thing', above: 1, apiVersion: 'example.com/v1', metadata: { name: 'thing' } });
  const bothWays = (spec: unknown, props = {}) => [emitRaw, (...args: Parameters<typeof emitRaw>) => new ApiObject(...args)].map(add => {
    const app = new App(props);
    checkAtSynthesis(add(new Chart(app, 'chart', { labels: { team: 'a' } }), 'thing', manifestOf(spec)), []);
    try {
      return app.synthYaml();
    } catch (error) {
      return String(error);
    }
  });

  test('whatever it holds', () => {
    const key = fc.constantFrom('b', 'a', 'B', '_', 'value', 'resolve', 'metadata');
    const { data } = fc.letrec(tie => ({
      data: fc.oneof(
        { maxDepth: 4 },
        fc.constantFrom<unknown>('text', '', 0, 1.5, false, null, undefined),
        fc.array(tie('data'), { maxLength: 3 }),
        fc.dictionary(key, tie('data'), { maxKeys: 4, noNullPrototype: true }),
        tie('data').map(value => Lazy.any({ produce: () => value })),
      ),
    }));
    fc.assert(fc.property(data, spec => {
      const [ours, theirs] = bothWays(spec);
      expect(ours).toBe(theirs);
    }), { seed: 1, numRuns: 200 });
  });

  test.each([
    ['a token', { token: { resolve: () => 'resolved' } }, 'token: resolved'],
    ['an instance', { at: new Date(0) }, 'non-simple object'],
    ['a value that fails', Lazy.any({ produce: () => JSON.parse('{') }), 'Failed serializing construct'],
  ])('with %s', (_name, spec, expected) => {
    const [ours, theirs] = bothWays(spec);
    expect([ours, ours]).toEqual([theirs, expect.stringContaining(expected)]);
  });

  test('with a resolver of the user\'s', () => {
    const resolve = (context: ResolutionContext) => context.value === 'secret' && context.replaceValue(context.key.join('.'));
    const [ours, theirs] = bothWays({ word: 'secret' }, { resolvers: [{ resolve }] });
    expect([ours, ours]).toEqual([theirs, expect.stringContaining('word: spec.word')]);
  });

  test('with sorting turned off', () => {
    const environment = jest.replaceProperty(process, 'env', { CDK8S_DISABLE_SORT: '1' });
    const [ours, theirs] = bothWays({ b: 1, a: 2 });
    environment.restore();
    expect([ours, ours]).toEqual([theirs, expect.stringMatching(/b: 1\s+a: 2/)]);
  });
});

describe('a fleet', () => {
  test('is validated once, however many charts it has', () => {
    const app = new App();
    const validate = jest.fn(() => []);
    for (const name of ['a', 'b', 'c']) settingsWithChecksum(new Chart(app, name));
    app.node.addValidation({ validate });
    app.synthYaml();
    expect(validate).toHaveBeenCalledTimes(1);
  });

  test('has each fault reported in its own chart', () => {
    const app = new App();
    const charts = Array.from({ length: 21 }, (_, index) => new Chart(app, `site-${index}`));
    for (const [index, chart] of charts.entries()) {
      if (index % 3 === 0) new ApiObject(chart, 'foreign', { apiVersion: 'v1', kind: 'ConfigMap' });
      else checkAtSynthesis(emit(chart, 'map', 'ConfigMap', { name: index % 4 === 0 ? `Bad-${index}` : 'good' }, {}), []);
    }
    expect(() => app.synthYaml()).toThrow(new RegExp([4, 8, 16, 20].map(index => `site-${index}/map[^]*Bad-${index}`).join('[^]*')));
  });

  test('still fails on a validation of the user\'s', () => {
    const app = new App();
    settingsWithChecksum(new Chart(app, 'chart')).node.addValidation({ validate: () => ['not on a Friday'] });
    expect(() => app.synthYaml()).toThrow('not on a Friday');
  });

  test('keeps a chart\'s own toJson', () => {
    class Reversed extends Chart {
      toJson() {
        return super.toJson().reverse();
      }
    }
    const app = new App();
    settingsWithChecksum(new Reversed(app, 'chart'));
    expect(app.synthYaml()).toMatch(/name: checksum[^]*name: settings/);
  });

  test('is written as cdk8s writes each of its charts, whatever depends on what', () => {
    const link = fc.tuple(fc.nat(11), fc.nat(11));
    fc.assert(fc.property(fc.array(link, { maxLength: 6 }), links => {
      const build = () => {
        const app = new App();
        const [first, outer] = ['first', 'outer'].map(name => new Chart(app, name));
        const objects = [first, new Chart(outer, 'inner'), outer].flatMap(chart => [
          settingsWithChecksum(chart),
          ...['a', 'b', 'c'].map(id => new ApiObject(chart, id, { apiVersion: 'example.com/v1', kind: 'Thing' })),
        ]);
        for (const [one, other] of links.filter(([one, other]) => one > other)) objects[one].addDependency(objects[other]);
        return app;
      };
      // Outside a synthesis, toJson is cdk8s's own.
      const app = build();
      app.charts[0].toJson();
      expect(build().synthYaml()).toBe(Yaml.stringify(...app.charts.flatMap(chart => chart.toJson())));
    }), { seed: 1, numRuns: 40 });
  });
});
