import { ALERT_SCENARIOS, FAILED_SWITCH } from './alert-scenarios';
import { ESTIMATE_SCENARIOS, OWN_SCENARIO, OWN_SETTINGS, UNEXPORTED_LABEL } from './estimate-scenarios';
import { chosenModel, scaled } from './kepler-samples';
import { FACTORS, gauge, POWER_SCENARIOS, targetOn } from './power-scenarios';
import { complaintsAbout, ruleFile, Scenario, scraped } from './promtool';
import { EfficiencyDashboard } from '../../../src';
import { parseYaml } from '../../../src/document/yaml';
import { synth } from '../../support/synth';

const RULES = ruleFile(FACTORS);
const SCENARIOS = { ...POWER_SCENARIOS, ...ESTIMATE_SCENARIOS, ...ALERT_SCENARIOS };

test.each(Object.entries(SCENARIOS))('%s', (_name, scenario) => {
  expect(complaintsAbout(RULES, scenario)).toBe('');
});

test('the user\'s coefficients, PUE and team label', () => {
  expect(complaintsAbout(ruleFile(OWN_SETTINGS), OWN_SCENARIO)).toBe('');
});

test('coefficients whose label is not exported raise an alert', () => {
  expect(complaintsAbout(ruleFile(OWN_SETTINGS), UNEXPORTED_LABEL)).toBe('');
});

test('promtool notices a wrong figure and a missing alert', () => {
  const { inputs } = POWER_SCENARIOS['legacy Kepler: every figure'];
  expect(complaintsAbout(RULES, { inputs, figures: { 10: { 'node:efficiency_watts:rate5m': { 'node=a': 200, 'node=b': 60.001 } } } }))
    .toContain('FAILED');
  expect(complaintsAbout(RULES, { inputs, alerts: { 1: { ProfileSwitchFailed: [FAILED_SWITCH.alert] } } })).toContain('FAILED');
});

test('labels reach an alert as text', () => {
  const alertLabels = { a: '{{ $labels.node }}', b: '{{{ "x" }}} {{/*', c: 'line\n"\\ $1 ${x} é', severity: 'page' };
  const alert = { ...FAILED_SWITCH.alert, labels: { ...FAILED_SWITCH.alert.labels, ...alertLabels } };
  expect(complaintsAbout(ruleFile({ alertLabels }), { inputs: FAILED_SWITCH.inputs, alerts: { 1: { ProfileSwitchFailed: [alert] } } }))
    .toBe('');
});

test('the dashboard counts no silent node as estimated, and offers a cluster without Kepler', () => {
  const { data } = synth(chart => new EfficiencyDashboard(chart, 'energy')).one('ConfigMap');
  const { panels, templating } = JSON.parse(data['test.energy.json']);
  const estimated = panels.find(({ title }: any) => title === 'Nodes estimated').targets[0].expr.replaceAll('$cluster', '.*');
  const clusters = /^label_values\((.*), cluster\)$/.exec(templating.list[1].query)![1];
  const inputs = [
    ...scraped(chosenModel('a'), { target: { ...targetOn('a', 'kepler'), cluster: 'east' } }),
    ...scraped(scaled(chosenModel('b'), 0), { target: { ...targetOn('b', 'kepler'), cluster: 'east' } }),
    ...scraped([gauge('efficiency_node_allocatable', { node: 'a', resource: 'cpu' }, 4)], { target: { cluster: 'west' } }),
  ];
  const figures = { [estimated]: { '': 1 }, [`group by (cluster) (${clusters})`]: { 'cluster=east': 1, 'cluster=west': 1 } };
  expect(complaintsAbout(RULES, { inputs, figures: { 6: figures } })).toBe('');
});

describe('no rule goes untested', () => {
  const rules: any[] = (parseYaml(RULES, { dialect: 'kubernetes' })[0].value as any).groups.flatMap((group: any) => group.rules);

  /** A recording rule needs a figure with its labels. An alert must be seen both firing and quiet. */
  function untested(scenarios: Scenario[]) {
    const figures = scenarios.flatMap(scenario => Object.values(scenario.figures ?? {})).flatMap(Object.entries);
    const alerts = scenarios.flatMap(scenario => Object.values(scenario.alerts ?? {})).flatMap(Object.entries);
    const hasFigure = ({ record, labels = {} }: any) => figures.some(([selector, series]) => selector.split('{')[0] === record
      && Object.keys(series).some(own => Object.entries(labels).every(pair => own.split(',').includes(pair.join('=')))));
    const isSeen = (alert: string, firing: boolean) => alerts.some(([name, found]) => name === alert && (found.length > 0) === firing);
    return rules.filter(rule => rule.alert ? !isSeen(rule.alert, true) || !isSeen(rule.alert, false) : !hasFigure(rule));
  }

  test.each([['legacy', 'rewrite'], ['rewrite', 'legacy']])('with the %s Kepler', (generation, other) => {
    const others = Object.values({ ...ESTIMATE_SCENARIOS, ...ALERT_SCENARIOS });
    const scenarios = [POWER_SCENARIOS[`${generation} Kepler: every figure`], ...others];
    expect(untested(scenarios).map(({ labels }) => labels?.generation)).toEqual([other, other]);
  });

  test('and the gate would list each', () => {
    expect(untested([])).toHaveLength(rules.length);
  });
});
