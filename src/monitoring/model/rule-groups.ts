import { Alert, alerts, EfficiencyAlert } from './alerts';
import { requestRules, rightSizingRules, wattsPerCoreRules } from './capacity';
import { cpuRules } from './cpu';
import { energyRules, factorRules } from './energy';
import { readingRules } from './kepler';
import { powerRules } from './power';
import { RecordingRule } from './promql';
import { EnergySettings } from './settings';

export interface RuleGroup {
  readonly name: string;
  readonly rules: ReadonlyArray<RecordingRule | (Alert & { readonly labels: Record<string, string> })>;
}

interface RuleSettings extends EnergySettings {
  readonly alertLabels?: Record<string, string>;
  readonly disabledAlerts?: readonly EfficiencyAlert[];
}

export function ruleGroups({ alertLabels = {}, disabledAlerts = [], ...settings }: RuleSettings): RuleGroup[] {
  const records = [
    readingRules(), cpuRules(), powerRules(settings), energyRules(), factorRules(settings),
    requestRules(), wattsPerCoreRules(), rightSizingRules(),
  ];
  const texts = Object.entries(alertLabels).map(([name, value]): [string, string] => [name, asTemplate(value)]);
  const labels = { severity: 'warning', ...Object.fromEntries(texts) };
  const enabled = alerts(settings.coefficients ?? []).filter(({ alert }) => !disabledAlerts.includes(alert));
  return [
    // Within one group, each rule sees what those before it have just recorded.
    { name: 'efficiency.rules', rules: records.flat() },
    { name: 'efficiency.alerts', rules: enabled.map(alert => ({ ...alert, labels })) },
  ].filter(({ rules }) => rules.length > 0);
}

/** Prometheus runs an alert's labels as Go templates. This one prints the text. */
function asTemplate(text: string): string {
  return text.replaceAll('{{', '{{ "{{" }}');
}
