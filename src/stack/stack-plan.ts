import { Construct } from 'constructs';
import { EfficiencyStackProps, StackPart } from './stack-props';
import { refuseProp } from '../cluster/props';
import { clusterOf } from '../cluster/settings';
import { EnergySettings } from '../monitoring';

const ENERGY_SETTINGS: ReadonlyArray<keyof EnergySettings>
  = ['pricePerKwh', 'currency', 'gramsCo2ePerKwh', 'pue', 'coefficients', 'teamLabel'];

/** The stack's props with those of each part that it has, and of no other. */
export function planStack(stack: Construct, props: EfficiencyStackProps): EfficiencyStackProps {
  refuseContradictions(stack, props);
  const { without = [], exporters = [] } = props;
  const { agentImage, agentsFromConfigMap } = clusterOf(stack);
  const unlessLeftOut = <Props>(part: StackPart, own: Props): Props | undefined => without.includes(part) ? undefined : own;
  const shared = Object.fromEntries(ENERGY_SETTINGS.map(key => [key, props[key]])) as EnergySettings;
  return {
    ...props,
    requestMetrics: props.requestMetrics ?? (agentImage || agentsFromConfigMap ? unlessLeftOut(StackPart.REQUEST_METRICS, {}) : undefined),
    rules: unlessLeftOut(StackPart.RULES, { ...shared, ...props.rules }),
    dashboard: unlessLeftOut(StackPart.DASHBOARD, { ...props.dashboard }),
    collector: exporters.length > 0 ? { operator: false, ...props.collector } : undefined,
  };
}

function refuseContradictions(stack: Construct, props: EfficiencyStackProps): void {
  const isSet = (key: keyof EfficiencyStackProps): boolean => props[key] !== undefined;
  for (const part of props.without ?? []) {
    // The collector gathers the labels that coefficients name, also for rules that are deployed elsewhere.
    const ofRules = ENERGY_SETTINGS.filter(key => key !== 'coefficients' || !props.exporters?.length);
    const setting = [part, ...part === StackPart.RULES ? ofRules : []].find(isSet);
    if (setting) refuseProp(stack, setting, `is set, but without leaves out the part "${part}"`, 'remove one of the two');
  }
  const twice = ENERGY_SETTINGS.find(key => isSet(key) && props.rules?.[key] !== undefined);
  if (twice) refuseProp(stack, `rules.${twice}`, 'is also set on the stack', 'remove one of the two');
  const ofCollector = ['collector', 'kubeletInsecureSkipVerify', 'kubeStateMetricsNamespace'] as const;
  const unused = props.exporters?.length ? undefined : ofCollector.find(isSet);
  if (unused) refuseProp(stack, unused, 'is set, but there is nowhere to send data', 'set exporters, or remove it');
}
