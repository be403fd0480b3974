import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { EfficiencyAlert, IDENTIFYING_LABELS } from './model/alerts';
import { ruleGroups } from './model/rule-groups';
import { EnergyFactors, EnergySettings } from './model/settings';
import { monitoringRules } from './rules';
import { reportUnloaded } from './rules/unloaded';
import { Identity, ResourceProps } from '../cluster/identity';
import { emit } from '../cluster/objects';
import { refuseProp, validateProps } from '../cluster/props';
import { clusterOf } from '../cluster/settings';
import { show } from '../kube/wording';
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
export interface EfficiencyRulesProps extends ResourceProps, EnergySettings {
  /**
   * The object that holds the rules. Setting it says that you see to it that something evaluates them.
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

/**
 * Prometheus rules for power, energy and reserved capacity, and alerts. A node's power comes from its meter, or else from its CPU use.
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
    const { metadata: ownMetadata, format, ...settings } = validateProps(this, 'EfficiencyRulesProps', props);
    refuseContradictions(this, settings);
    const { monitors, labels } = clusterOf(this).monitoring;
    const metadata = new Identity(this, { application: 'efficiency-rules', metadata: ownMetadata }).metadata('rules', { labels });
    const groups = ruleGroups(settings);

    this.factors = { pricePerKwh: settings.pricePerKwh, currency: settings.currency, gramsCo2ePerKwh: settings.gramsCo2ePerKwh };
    this.resource = (format ?? (monitors && RuleFormat.PROMETHEUS_RULE)) === RuleFormat.PROMETHEUS_RULE
      ? emit(this, 'Resource', 'PrometheusRule', metadata, { spec: { groups } })
      : emit(this, 'Resource', 'ConfigMap', metadata, { data: { 'efficiency.rules.yaml': embeddedText({ groups }) } });
    checkAtSynthesis(this, monitoringRules);
    if (!format) reportUnloaded(this.resource);
  }
}

function refuseContradictions(rules: Construct, props: EfficiencyRulesProps): void {
  const { currency, pricePerKwh, coefficients = [], alertLabels = {} } = props;
  if (currency && pricePerKwh === undefined) {
    refuseProp(rules, 'currency', `is ${show(currency)}, but there is no price`, 'set pricePerKwh');
  }
  for (const [index, { idleWattsPerCpu: idle, maxWattsPerCpu: max }] of coefficients.entries()) {
    if (max >= idle) continue;
    refuseProp(rules, `coefficients[${index}].maxWattsPerCpu`, `is ${max}, below idleWattsPerCpu (${idle})`, 'include the idle power');
  }
  for (const name of Object.keys(alertLabels)) {
    const path = `alertLabels.${name}`;
    if (!/^(?!__)[A-Za-z_]\w*$/.test(name)) {
      refuseProp(rules, path, 'is not the name of a Prometheus label', 'use letters, digits and "_", with a letter first');
    }
    if (IDENTIFYING_LABELS.includes(name)) refuseProp(rules, path, 'would overwrite a label that tells alerts apart', 'rename it');
  }
}
