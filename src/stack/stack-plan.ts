import { Construct } from 'constructs';
import { EfficiencyStackProps, StackPart } from './stack-props';
import { expectInstance } from '../cluster/instance';
import { propsOf } from '../cluster/props';
import { clusterOf } from '../cluster/settings';
import { refuse } from '../document/error';
import { expectAnnotations, expectLabels, expectList, expectMap, expectOneOf, expectSwitch, required } from '../document/expect';
import { Field } from '../kube/field';
import { EfficiencyAlert, EfficiencyRulesProps } from '../monitoring';
import { ENERGY_FACTOR_KEYS } from '../monitoring/factors';
import { CollectorExporter } from '../otel';
import { belongsToCluster } from '../workload/host-access';

const PARTS = ['kepler', 'powerMonitor', 'requestMetrics', 'rules', 'dashboard', 'collector'] as const;

/** Members of a stack that are no props of it, and how to set each. */
const SET_ELSEWHERE = {
  namespace: 'set metadata.namespace, or the namespace of the chart',
  rightSizer: 'pass its props to addRightSizer()',
  profileSwitcher: 'pass its props to addProfileSwitcher()',
};

/** What a stack consists of: the props of each part that it has. */
export interface StackPlan extends Pick<EfficiencyStackProps, typeof PARTS[number]> {
  readonly createNamespace: boolean;
  readonly exporters: CollectorExporter[];
}

/** Decides on the parts, and refuses props that contradict each other. What is inside a part's props is left to that part. */
export function planStack(stack: Construct, namespace: string, props: EfficiencyStackProps): StackPlan {
  const given = propsOf(stack, props);
  for (const [member, fix] of Object.entries(SET_ELSEWHERE)) {
    if (given.get(member).exists) refuse(given.get(member), 'is a member of the stack, but not one of its props', fix);
  }
  expectMap(given, [...PARTS, ...ENERGY_FACTOR_KEYS, 'metadata', 'createNamespace', 'without', 'exporters']);
  for (const each of [given, ...PARTS.map(part => given.get(part))]) expectPartProps(each);
  const leftOut = expectLeftOut(given);
  const byDefault = (part: StackPart, wanted: boolean = true): object | undefined => wanted && !leftOut.includes(part) ? {} : undefined;

  const exporters = expectList(given.get('exporters'))?.map(item => expectInstance(item, CollectorExporter)) ?? [];
  if (props.collector && exporters.length === 0) {
    refuse(given.get('collector'), 'is set, but there is nowhere to send data', 'set exporters, or remove it');
  }

  const { agentImage, agentsFromConfigMap } = clusterOf(stack);
  const kepler = props.kepler ?? byDefault(StackPart.KEPLER, !props.powerMonitor);
  return {
    createNamespace: expectSwitch(given.get('createNamespace')) ?? !belongsToCluster(namespace),
    kepler,
    powerMonitor: props.powerMonitor ?? undefined,
    requestMetrics: props.requestMetrics ?? byDefault(StackPart.REQUEST_METRICS, agentImage !== undefined || agentsFromConfigMap),
    rules: byDefault(StackPart.RULES) && rulesProps(given, props, Boolean(kepler ?? props.powerMonitor)),
    dashboard: props.dashboard ?? byDefault(StackPart.DASHBOARD),
    collector: exporters.length > 0 ? { ...props.collector, operator: props.collector?.operator ?? false } : undefined,
    exporters,
  };
}

/** The stack merges a part's metadata with its own and may override its `createNamespace`, so that much must be sound. */
export function expectPartProps(part: Field): void {
  if (part.value === false) refuse(part, 'is false, but must be the part\'s props', 'leave it unset, and name a default part in without');
  expectSwitch(part.get('createNamespace'));
  const metadata = expectMap(part)?.get('metadata');
  if (!metadata || !expectMap(metadata)) return;
  expectLabels(metadata.get('labels'));
  expectAnnotations(metadata.get('annotations'));
}

function expectLeftOut(given: Field): StackPart[] {
  const parts = expectList(given.get('without'))
    ?.map(item => required(item, field => expectOneOf(field, Object.values(StackPart)), 'name a StackPart')) ?? [];
  for (const part of parts) {
    const settings = [part, ...part === StackPart.RULES ? ENERGY_FACTOR_KEYS : []].map(key => given.get(key)).find(({ exists }) => exists);
    if (settings) refuse(settings, `is set, but without leaves out the part "${part}"`, 'remove one of the two');
  }
  return parts;
}

function rulesProps(given: Field, { rules }: EfficiencyStackProps, measuresPower: boolean): EfficiencyRulesProps {
  const factors = ENERGY_FACTOR_KEYS.map(key => given.get(key)).filter(({ exists }) => exists);
  const twice = factors.map(({ key }) => given.get('rules', key as string)).find(({ exists }) => exists);
  if (twice) refuse(twice, 'is also set on the stack', 'remove one of the two');
  return {
    ...rules,
    ...Object.fromEntries(factors.map(({ key, value }) => [key, value])) as object,
    // That alert also fires when no Kepler reports at all.
    disabledAlerts: rules?.disabledAlerts ?? (measuresPower ? undefined : [EfficiencyAlert.KEPLER_SILENT]),
  };
}
