import { ApiObject, App, Chart, JsonPatch } from 'cdk8s';
import { Checks, Severity } from '../../src';
import { checksumOf, emit } from '../../src/cluster/objects';
import { checkAtSynthesis } from '../../src/synthesis/validation';
import { synth } from '../support/synth';

function settingsWithChecksum(chart: Chart) {
  const settings = emit(chart, 'settings', 'ConfigMap', { name: 'settings' }, { data: { value: 'first' } });
  emit(chart, 'checksum', 'ConfigMap', { name: 'checksum' }, { data: { value: checksumOf(settings) } });
  checkAtSynthesis(chart, []);
  return settings;
}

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

describe('a fleet', () => {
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
});
