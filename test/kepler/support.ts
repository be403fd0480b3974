import { join } from 'node:path';
import { parse } from 'yaml';
import { Kepler, KeplerPowerMonitor, KeplerPowerMonitorProps, KeplerProps } from '../../src/kepler';
import { synth as synthAll, SynthOptions } from '../support/synth';

export const KEBAB_FILE = join(__dirname, 'files', 'kepler-kebab-case.yaml');
export const CAMEL_FILE = join(__dirname, 'files', 'kepler-camel-case.yaml');

export const podOf = (workload: any) => workload.spec.template.spec;

export const containerOf = (workload: any, name: string) =>
  [...podOf(workload).initContainers ?? [], ...podOf(workload).containers].find(container => container.name === name);

/** Without the warning that the namespace's Pod Security level is unknown, which has tests of its own. */
export const synth: typeof synthAll = (build, options) => {
  const result = synthAll(build, options);
  return { ...result, warnings: result.warnings.filter(warning => !warning.includes('pod-security-level')) };
};

export function kepler(props?: KeplerProps, options?: SynthOptions) {
  return synth(chart => new Kepler(chart, 'kepler', props), options);
}

/** On selected nodes, unless the props say otherwise. */
export function monitor(props?: KeplerPowerMonitorProps, options?: SynthOptions) {
  const result = synth(chart => new KeplerPowerMonitor(chart, 'kepler', { nodeSelector: { rapl: 'true' }, ...props }), options);
  const text: string = result.one('ConfigMap', 'kepler').data['config.yaml'];
  return { ...result, text, config: parse(text), pod: podOf(result.one('DaemonSet')) };
}

export const ignoredIn = (warnings: string[]) => warnings.filter(warning => warning.includes('kepler-setting-ignored'));

export interface TestNode {
  readonly name: string;
  readonly labels: Record<string, string>;
}

/** Kubernetes' matching of node selector terms, written without the code under test. */
export function matchesTerms(node: TestNode, terms: readonly any[]) {
  const holds = (value: string | undefined, { operator, values }: any) => {
    const number = /^\d{1,18}$/.test(value ?? '') ? Number(value) : NaN;
    const outcomes: Record<string, boolean> = {
      In: values?.includes(value),
      NotIn: !values?.includes(value),
      Exists: value !== undefined,
      DoesNotExist: value === undefined,
      Gt: number > Number(values?.[0]),
      Lt: number < Number(values?.[0]),
    };
    return outcomes[operator];
  };
  return terms.some(({ matchExpressions = [], matchFields = [] }) => matchExpressions.length + matchFields.length > 0
    && matchExpressions.every((each: any) => holds(node.labels[each.key], each))
    && matchFields.every((each: any) => holds(node.name, each)));
}

export function matches(node: TestNode, nodeSelector: Record<string, string> = {}, terms?: readonly any[]) {
  return Object.entries(nodeSelector).every(([key, value]) => node.labels[key] === value) && (!terms || matchesTerms(node, terms));
}

export function runsOn(node: TestNode, workload: any) {
  const { nodeSelector, affinity } = podOf(workload);
  return matches(node, nodeSelector, affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms);
}

/** Every combination of the labels' values, where `undefined` leaves a label out. */
export function everyLabelling(choices: Record<string, Array<string | undefined>>) {
  return Object.entries(choices).reduce<Array<Record<string, string>>>((all, [key, values]) =>
    all.flatMap(labels => values.map(value => value === undefined ? labels : { ...labels, [key]: value })), [{}]);
}
