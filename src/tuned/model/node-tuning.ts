// What NodeTuning, its rules, its agent and the switcher must agree on.
import { parse } from 'yaml';
import { matchPaths } from './match';
import { Field } from '../../kube/field';
import { compareText } from '../../kube/json';
import { Annotation, Label } from '../../kube/keys';
import { meets, Requirement } from '../../kube/selectors';

/** A profile's ConfigMap holds its Tuned under this key. */
export const TUNED_KEY = 'tuned.yaml';

/** Starts TuneD in the image. */
export const LAUNCHER = ['python3', '-I', '/agent/reversible_tuned.py'];

/** They change the host's files, services or mounts, which a pod does not see and could not put back. */
export const HOST_PLUGINS = ['bootloader', 'irqbalance', 'modules', 'mounts', 'service', 'systemd'];

export interface TuningName {
  readonly namespace: string;
  readonly name: string;
}

export type TuningState = 'Untuned' | 'Applying' | 'Applied' | 'Degraded';

/** What an agent says of its node, in annotations of its own pod. So a report cannot outlive its agent. */
export interface TuningStatus {
  /** Empty for none. */
  readonly profile: string;
  readonly state: TuningState;
  readonly message: string;
}

export const STATUS_ANNOTATIONS = [Annotation.TUNING_PROFILE, Annotation.TUNING_STATE, Annotation.TUNING_MESSAGE, Annotation.TUNING_SINCE];

/** `since` shows a break in the tuning also to a reader who missed it. */
export function statusAnnotations({ profile, state, message }: TuningStatus, since: string): Record<string, string> {
  return Object.fromEntries([profile, state, message, since].map((value, index) => [STATUS_ANNOTATIONS[index], value]));
}

/** Selects a NodeTuning's ConfigMaps and pods. */
export function tuningSelector({ name }: TuningName): string {
  return `${Label.NODE_TUNING}=${name}`;
}

/** No other construct's names have a dot, so an agent that may patch its own ConfigMap cannot make a profile of it. */
export function configMapName({ name }: TuningName, tunedName: string): string {
  return `${name}.${tunedName}`;
}

/** Unset for a ConfigMap that is not this NodeTuning's. It throws on text that is not YAML. */
export function tunedIn(configMap: Field, tuning: TuningName): Field | undefined {
  if (!configMap.get('metadata', 'name').text?.startsWith(configMapName(tuning, ''))) return undefined;
  return Field.of(parse(configMap.get('data', TUNED_KEY).text ?? ''));
}

/** Gives the item of `spec.recommend` for a node's labels: the first that matches, by priority, the Tuned's name and position. */
export function recommender(tuneds: readonly Field[]): (labels: Readonly<Record<string, string>>) => Field | undefined {
  const nameOf = (tuned: Field): string => tuned.get('metadata', 'name').text ?? '';
  const priorityOf = (item: Field): number => item.get('priority').number ?? 0;
  const ranked = [...tuneds]
    .sort((left, right) => compareText(nameOf(left), nameOf(right)))
    .flatMap(tuned => tuned.get('spec', 'recommend').items())
    .sort((left, right) => priorityOf(left) - priorityOf(right))
    .flatMap(item => alternativesOf(item).map(requirements => ({ item, requirements })));
  return labels => ranked.find(({ requirements }) => requirements.every(requirement => meets(labels, requirement)))?.item;
}

/** The ways for a node to be selected by an item. There are no pools and no pod labels here, and ignoring either would widen them. */
export function alternativesOf(item: Field): Requirement[][] {
  if (item.get('match').items().length === 0 && item.get('machineConfigLabels').exists) return [];
  return matchPaths(item).filter(path => !path.some(({ ofPod }) => ofPod)).map(path =>
    path.map(({ key, value }) => value === undefined ? { key, operator: 'Exists' } : { key, operator: 'In', values: [value] }));
}
