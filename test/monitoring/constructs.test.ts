// What the rules and the queries compute is tested against Prometheus, in test/conformance/monitoring.
import { App, Chart } from 'cdk8s';
import { synthWith } from './support';
import {
  EfficiencyAlert, EfficiencyDashboard, EfficiencyDashboardProps, EfficiencyRules, EfficiencyRulesProps, Monitoring, RuleFormat,
} from '../../src';
import { parseYaml } from '../../src/document/yaml';
import { synth } from '../support/synth';

const groupsOf = (props: EfficiencyRulesProps): any[] =>
  synth(chart => new EfficiencyRules(chart, 'rules', { format: RuleFormat.PROMETHEUS_RULE, ...props })).one('PrometheusRule').spec.groups;

function dashboardOf(props: EfficiencyDashboardProps = {}, factors?: EfficiencyRulesProps) {
  const { objects, construct } = synth(chart =>
    new EfficiencyDashboard(chart, 'energy', { rules: factors && new EfficiencyRules(chart, 'rules', factors), ...props }));
  const object = objects.find(({ metadata }) => metadata.name === 'energy');
  const text: string = object.spec?.json ?? object.data['test.energy.json'];
  return { object, construct, text, model: JSON.parse(text) };
}

function expectRefusal(build: (chart: Chart) => unknown, message: RegExp) {
  const chart = new Chart(new App(), 'chart');
  expect(() => build(chart)).toThrow(message);
  expect(chart.apiObjects).toEqual([]);
  expect(chart.node.children.flatMap(({ node }) => node.children)).toEqual([]);
}

describe('EfficiencyRules', () => {
  test('both formats hold the same rules, whatever was built before', () => {
    for (const props of [{ pricePerKwh: 0.2 }, { pricePerKwh: 1e-7, alertLabels: { team: 'on' } }]) {
      const { data } = synthWith(Monitoring.podMonitors(),
        chart => new EfficiencyRules(chart, 'rules', { ...props, format: RuleFormat.CONFIG_MAP })).one('ConfigMap');
      expect(parseYaml(data['efficiency.rules.yaml'], { dialect: 'kubernetes' })[0].value).toEqual({ groups: groupsOf(props) });
    }
  });

  test('cost and CO2e come with their factors, zero included', () => {
    const scaled = (props: EfficiencyRulesProps) =>
      groupsOf(props)[0].rules.filter(({ record }: any) => /^node:efficiency_(cost|co2e)/.test(record));
    expect(scaled({})).toEqual([]);
    expect(scaled({ pricePerKwh: 0.21 }))
      .toEqual([{ record: 'node:efficiency_cost:increase1h', expr: 'node:efficiency_kwh:increase1h * 0.21' }]);
    expect(scaled({ gramsCo2ePerKwh: 0 })).toMatchObject([{ record: 'node:efficiency_co2e_grams:increase1h' }]);
  });

  test('alerts can be left out, and their group with the last', () => {
    expect(groupsOf({ disabledAlerts: [EfficiencyAlert.KEPLER_SILENT] })[1].rules.map(({ alert }: any) => alert))
      .toEqual([
        'NodePowerMissing', 'OtelCollectorAtMaximum', 'OtelCollectorRefusingData', 'PodResizeStuck', 'RightSizerNamespaceProblem',
        'ProfileSwitchFailed',
      ]);
    expect(groupsOf({ disabledAlerts: Object.values(EfficiencyAlert) }).map(({ name }) => name)).toEqual(['efficiency.rules']);
  });

  test.each<[any, RegExp]>([
    [{ pricePerKWh: 1 }, /^chart\/rules: pricePerKWh is not a known field; did you mean "pricePerKwh"/],
    [{ pricePerKwh: '1 or vector(0)' }, /pricePerKwh is "1 or vector\(0\)", but must be a number/],
    [{ pricePerKwh: NaN }, /pricePerKwh is NaN/],
    [{ gramsCo2ePerKwh: -1 }, /gramsCo2ePerKwh is -1/],
    [{ pricePerKwh: 1, currency: '$' }, /currency is "\$", which is not a currency's code/],
    [{ currency: 'EUR' }, /currency is "EUR", but there is no price/],
    [{ pue: 0.9 }, /pue is 0.9/],
    [{ teamLabel: 'a"}' }, /teamLabel is .*not a key/],
    [{ coefficients: [{ nodeLabels: {}, idleWattsPerCpu: 1, maxWattsPerCpu: 2 }] }, /coefficients\[0\].nodeLabels/],
    [{ coefficients: [{ nodeLabels: { a: 'b' }, idleWattsPerCpu: 3, maxWattsPerCpu: 2 }] }, /maxWattsPerCpu is 2, below idleWattsPerCpu/],
    [{ format: 'configmap' }, /did you mean "ConfigMap"/],
    [{ disabledAlerts: ['Silent'] }, /disabledAlerts\[0\] is "Silent"/],
    [{ alertLabels: { 'on-call': 'x' } }, /alertLabels.on-call is not the name of a Prometheus label/],
    [{ alertLabels: { __name__: 'x' } }, /is not the name of a Prometheus label/],
    [{ alertLabels: { namespace: 'x' } }, /alertLabels.namespace would overwrite/],
  ])('refuses %j', (props, message) => expectRefusal(chart => new EfficiencyRules(chart, 'rules', props), message));
});

describe('EfficiencyDashboard', () => {
  const { object, construct, model } = dashboardOf();

  test('is a ConfigMap for the sidecar, with a uid that never changes', () => {
    expect(object).toMatchObject({ kind: 'ConfigMap', metadata: { labels: { grafana_dashboard: '1' } } });
    expect([construct.uid, model.uid]).toEqual(['efficiency-65111b65', 'efficiency-65111b65']);
    expect(synth(chart => new EfficiencyDashboard(chart, 'energy', { metadata: { namespace: 'other' } })).construct.uid)
      .not.toBe(model.uid);
  });

  test('takes a folder, and the label value that a sidecar wants', () => {
    expect(dashboardOf({ folder: 'Green IT', metadata: { labels: { grafana_dashboard: 'true' } } }).object.metadata)
      .toMatchObject({ labels: { grafana_dashboard: 'true' }, annotations: { grafana_folder: 'Green IT' } });
  });

  test('is a GrafanaDashboard on request', () => {
    const { object: { kind, spec, metadata }, text } = dashboardOf({ grafanaInstanceLabels: { dashboards: 'main' }, folder: 'Green IT' });
    expect({ kind, spec }).toEqual({
      kind: 'GrafanaDashboard',
      spec: { instanceSelector: { matchLabels: { dashboards: 'main' } }, allowCrossNamespaceImport: true, folder: 'Green IT', json: text },
    });
    expect(metadata.labels.grafana_dashboard).toBeUndefined();
  });

  test('shows cost and CO2e where its rules have the factors', () => {
    const figures = (factors?: EfficiencyRulesProps) => dashboardOf({}, factors).model.panels
      .filter(({ title }: any) => /Cost|CO2e/.test(title))
      .map(({ targets, fieldConfig }: any) => [targets[0].expr.split(' * ')[1], fieldConfig.defaults.unit]);
    expect(figures({ pricePerKwh: 0.21, currency: 'EUR', gramsCo2ePerKwh: 380 })).toEqual([['0.21', 'suffix: EUR'], ['380', 'massg']]);
    expect(figures()).toEqual([]);
  });

  test.each([undefined, { pricePerKwh: 1 }, { pricePerKwh: 1, gramsCo2ePerKwh: 1 }])('its panels tile the grid, with %j', factors => {
    const { panels } = dashboardOf({}, factors).model;
    const cells = panels.flatMap(({ gridPos: { x, y, w, h } }: any) =>
      Array.from({ length: w * h }, (_, index) => (y + Math.floor(index / w)) * 24 + x + index % w));
    expect(cells.sort((left: number, right: number) => left - right)).toEqual([...cells.keys()]);
    expect(new Set(panels.map(({ id }: any) => id)).size).toBe(panels.length);
  });

  test.each(['", "uid": "x', '${HOME} $cluster {{ x }}', 'line\u2028\u0085\n\\ é 🌱'])('the title %j stays text', title => {
    const { model: titled, text } = dashboardOf({ title });
    expect(titled).toEqual({ ...model, title });
    // Flux substitutes these.
    expect(text).not.toContain('${');
  });

  test.each<[any, RegExp]>([
    [{ title: ' ' }, /^chart\/dashboard: title is " ", which is not a title/],
    [{ title: 'x'.repeat(190) }, /title .*189/],
    [{ folder: '../etc' }, /folder is "..\/etc", which is not a name of one folder/],
    [{ rules: { pricePerKwh: 1 } }, /rules is a map, but must be an EfficiencyRules/],
    [{ grafanaInstanceLabels: { 'a b': 'c' } }, /"a b", which is not a key/],
    [{ pricePerKwh: 1 }, /pricePerKwh is not a known field/],
  ])('refuses %j', (props, message) => expectRefusal(chart => new EfficiencyDashboard(chart, 'dashboard', props), message));
});
