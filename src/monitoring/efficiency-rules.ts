import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { ENERGY_FACTOR_KEYS, EnergyFactors, expectFactors } from './factors';
import { ruleGroups, RuleSettings } from './rule-groups';
import { monitoringRules } from './rules';
import { EfficiencyAlert, IDENTIFYING_LABELS } from './series/alerts';
import { Identity, ResourceProps } from '../cluster/identity';
import { emit } from '../cluster/objects';
import { propsOf } from '../cluster/props';
import { clusterOf } from '../cluster/settings';
import { refuse } from '../document/error';
import { expectList, expectMap, expectOneOf, expectText, required } from '../document/expect';
import { Field } from '../kube/field';
import { embeddedText } from '../kube/yaml-writer';
import { checkAtSynthesis } from '../synthesis/validation';

/** The object that holds the rules. */
export enum RuleFormat {
  /** A PrometheusRule, for the Prometheus operator. */
  PROMETHEUS_RULE = 'PrometheusRule',

  /** A ConfigMap with the key `efficiency.rules.yaml`, to mount and list in `rule_files`. */
  CONFIG_MAP = 'ConfigMap',
}

/** Settings of `EfficiencyRules`. */
export interface EfficiencyRulesProps extends ResourceProps, EnergyFactors {
  /**
   * The object that holds the rules.
   *
   * @default - a PrometheusRule where the cluster's `monitoring` uses monitors, and otherwise a ConfigMap
   */
  readonly format?: RuleFormat;

  /**
   * Labels for every alert, to route them by. They are text, not templates.
   *
   * @default - only `severity: warning`, which these may override
   */
  readonly alertLabels?: Record<string, string>;

  /**
   * Alerts to leave out.
   *
   * @default - none
   */
  readonly disabledAlerts?: EfficiencyAlert[];
}

/** The last rule file and its settings. Most clusters of a fleet have the same. */
let lastFile: { readonly settings: string; readonly text: string } | undefined;

/**
 * Prometheus rules for power, energy and reserved capacity, the same for both generations of Kepler, and alerts.
 *
 * One serves a whole cluster: its queries name no namespace and no job.
 */
export class EfficiencyRules extends Construct {
  /** The PrometheusRule or the ConfigMap. */
  public readonly resource: ApiObject;

  /** The price and the grid intensity that it was given. */
  public readonly factors: EnergyFactors;

  public constructor(scope: Construct, id: string, props: EfficiencyRulesProps = {}) {
    super(scope, id);
    const given = propsOf(this, props);
    expectMap(given, ['metadata', ...ENERGY_FACTOR_KEYS, 'format', 'alertLabels', 'disabledAlerts']);
    const { monitors, labels } = clusterOf(this).monitoring;
    const metadata = new Identity(this, { application: 'efficiency-rules', metadata: props.metadata }).metadata('rules', { labels });
    const format = expectOneOf(given.get('format'), Object.values(RuleFormat)) ?? (monitors && RuleFormat.PROMETHEUS_RULE);
    const settings = settingsOf(given);

    this.factors = settings.factors;
    this.resource = format === RuleFormat.PROMETHEUS_RULE
      ? emit(this, 'Resource', 'PrometheusRule', metadata, { spec: { groups: ruleGroups(settings) } })
      : emit(this, 'Resource', 'ConfigMap', metadata, { data: { 'efficiency.rules.yaml': ruleFile(settings) } });
    checkAtSynthesis(this, monitoringRules);
  }
}

function settingsOf(given: Field): RuleSettings {
  const expectAlert = (field: Field): EfficiencyAlert | undefined => expectOneOf(field, Object.values(EfficiencyAlert));
  return {
    factors: expectFactors(given),
    alertLabels: Object.fromEntries(expectMap(given.get('alertLabels'))?.entries().map(expectAlertLabel) ?? []),
    disabledAlerts: expectList(given.get('disabledAlerts'))?.map(item => required(item, expectAlert, 'name an EfficiencyAlert')) ?? [],
  };
}

function expectAlertLabel([name, field]: [string, Field]): [string, string] {
  if (!/^(?!__)[A-Za-z_]\w*$/.test(name)) {
    refuse(field, 'is not the name of a Prometheus label', 'use letters, digits and "_", with a letter first');
  }
  if (IDENTIFYING_LABELS.includes(name)) refuse(field, 'would overwrite a label that tells alerts apart', 'choose another name');
  return [name, required(field, expectText, 'give it a value, or remove it')];
}

function ruleFile(settings: RuleSettings): string {
  const key = JSON.stringify(settings);
  if (lastFile?.settings !== key) lastFile = { settings: key, text: embeddedText({ groups: ruleGroups(settings) }) };
  return lastFile.text;
}
