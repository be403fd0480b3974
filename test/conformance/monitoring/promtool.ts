import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Labels, Sample, seriesText } from './kepler-samples';
import { EfficiencyRules, EfficiencyRulesProps, RuleFormat } from '../../../src';
import { PROMTOOL } from '../../support/prometheus';
import { synth, tempFolder } from '../../support/synth';

/** A series in promtool's notation, with a sample each minute. */
export interface Input {
  readonly series: string;
  readonly values: string;
}

export interface FiringAlert {
  readonly labels: Labels;
  readonly summary: string;
  readonly description: string;
}

export interface Scenario {
  readonly inputs: Input[];

  /** For each minute and each selector, all of its series: `{ 'node=a,part=cpu': 100 }`. */
  readonly figures?: Record<number, Record<string, Record<string, number>>>;

  /** For each minute and each alert, all that fire. */
  readonly alerts?: Record<number, Record<string, FiringAlert[]>>;
}

export interface Scrape {
  readonly target: Labels;
  readonly honorLabels?: boolean;
  readonly fromMinute?: number;
  readonly untilMinute?: number;
}

/** What Prometheus stores of some samples: the target's labels give way to a series' own, or push them to `exported_`. */
export function scraped(samples: Sample[], { target, honorLabels = true, fromMinute = 0, untilMinute = 70 }: Scrape): Input[] {
  return samples.map(sample => {
    const own = Object.entries(sample.labels).map(([name, value]) => [!honorLabels && name in target ? `exported_${name}` : name, value]);
    const steady = 'value' in sample ? `${sample.value}+0` : `0+${sample.perSecond * 60}`;
    return {
      series: seriesText({ name: sample.name, labels: { ...target, ...Object.fromEntries(own) } }),
      values: `${'_ '.repeat(fromMinute)}${steady}x${untilMinute - fromMinute} stale`,
    };
  });
}

export const ruleFile = (props: EfficiencyRulesProps): string =>
  synth(chart => new EfficiencyRules(chart, 'rules', { ...props, format: RuleFormat.CONFIG_MAP }))
    .one('ConfigMap').data['efficiency.rules.yaml'];

/** Runs `promtool test rules`, and returns its complaints. */
export function complaintsAbout(rules: string, { inputs, figures = {}, alerts = {} }: Scenario) {
  const byMinute = <T>(expected: Record<number, Record<string, T>>) => Object.entries(expected)
    .flatMap(([minute, byName]) => Object.entries(byName).map(([name, value]) => ({ eval_time: `${minute}m`, name, value })));
  const test = {
    interval: '1m',
    input_series: inputs,
    promql_expr_test: byMinute(figures).map(({ eval_time, name, value }) => ({
      eval_time,
      // promtool compares floats exactly.
      expr: `round(${name}, 0.0001)`,
      exp_samples: Object.entries(value)
        .map(([labels, figure]) => ({ labels: `{${labels.replace(/=([^,]*)/g, '="$1"')}}`, value: figure })),
    })),
    alert_rule_test: byMinute(alerts).map(({ eval_time, name, value }) => ({
      eval_time,
      alertname: name,
      exp_alerts: value
        .map(({ labels, ...annotations }) => ({ exp_labels: { severity: 'warning', ...labels }, exp_annotations: annotations })),
    })),
  };
  const cwd = tempFolder();
  writeFileSync(join(cwd, 'rules.yaml'), rules);
  writeFileSync(join(cwd, 'test.yaml'), JSON.stringify({
    rule_files: ['rules.yaml'],
    evaluation_interval: '1m',
    group_eval_order: ['efficiency.rules', 'efficiency.alerts'],
    tests: [test],
  }));
  const { status, stdout, stderr } = spawnSync(PROMTOOL, ['test', 'rules', 'test.yaml'], { cwd, encoding: 'utf8' });
  return status === 0 ? '' : `exit ${status}\n${stdout}${stderr}`;
}
