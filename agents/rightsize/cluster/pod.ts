import { asName, MOST_CONTAINERS, MOST_LABELS } from './bounds';
import { sizesIn } from './sizes';
import { Field } from '../../../src/kube/field';
import { fixedHeapOf } from '../../../src/rightsizing/model/fixed-heap';
import { Resource, RESOURCES, Setting, SETTINGS } from '../../../src/rightsizing/model/policy';
import { ContainerObservation, PodObservation, Termination } from '../control';

export interface Owner {
  readonly apiVersion: string;
  readonly kind: string;
  readonly name: string;
  readonly uid: string;
}

export interface Container extends Omit<ContainerObservation, 'policy' | 'declared' | 'history' | 'sample'> {
  readonly isInit: boolean;

  /** The runtime's id, while it runs. */
  readonly runningId?: string;

  /** The resources whose `resizePolicy` is `RestartContainer`. */
  readonly restartsFor: readonly Resource[];

  /** The values that this sizer was the last to write, as the API server records it. */
  readonly written: ReadonlyArray<{ readonly resource: Resource; readonly setting: Setting }>;

  /** Set if its runtime sizes its heap once. */
  readonly heapBytes?: number;
}

/** What the agent keeps of a pod. */
export interface Pod extends Pick<PodObservation, 'pending' | 'inProgress'> {
  readonly namespace: string;
  readonly name: string;
  readonly uid: string;
  readonly resourceVersion: string;
  readonly generation: number;
  readonly labels: Readonly<Record<string, string>>;
  readonly controller?: Owner;
  readonly qos?: string;
  readonly containers: readonly Container[];

  /** It then has no containers here, and only some of its labels. */
  readonly isOversize: boolean;
  readonly isCritical: boolean;
  readonly isStatic: boolean;
  readonly isWindows: boolean;
  readonly hasPodLevelResources: boolean;

  /** Whether its kubelet says which generation it has seen, as kubelets do from 1.34 on. */
  readonly kubeletTracksGenerations: boolean;

  /** When the kubelet first reported the resize that is pending or in progress. */
  readonly resizingSince?: number;
}

/** How the API server's `managedFields` know the agent, or one that is not told its RightSizer's name. */
export const FIELD_MANAGER = 'cdk8s-efficiency-rightsize';

/** Nothing for a pod that its kubelet has yet to admit, that has ended, or that is being deleted. */
export function digestPod(raw: unknown, fieldManager: string): Pod | undefined {
  const [metadata, spec, status] = ['metadata', 'spec', 'status'].map(key => Field.of(raw).get(key));
  const phase = status.get('phase').text;
  const isLive = phase === 'Running' || (phase === 'Pending' && status.get('startTime').exists);
  if (!isLive || metadata.get('deletionTimestamp').exists) return undefined;

  const labels = Object.entries(metadata.get('labels').textMap());
  const lists = ['initContainers', 'containers'];
  const isOversize = labels.length > MOST_LABELS || lists.flatMap(list => spec.get(list).items()).length > MOST_CONTAINERS;
  const ours = metadata.get('managedFields').items().filter(each => [FIELD_MANAGER, fieldManager].includes(each.get('manager').text ?? ''));
  const containersOf = (list: string): Container[] => spec.get(list).items().map(container => {
    const key = `k:{"name":"${container.get('name').text}"}`;
    const written = ours.map(each => each.get('fieldsV1', 'f:spec', `f:${list}`, key, 'f:resources'));
    return digestContainer(container, status, list === 'initContainers', written);
  });

  const generation = metadata.get('generation').number ?? 0;
  const conditionOf = (type: string): Field | undefined => status.get('conditions').items().find(each => each.get('type').text === type);
  // A verdict on an earlier spec says nothing about this one.
  const [pending, inProgress] = ['PodResizePending', 'PodResizeInProgress'].map(conditionOf).map(condition =>
    condition?.get('status').text === 'True' && (condition.get('observedGeneration').number ?? generation) >= generation
      ? condition
      : undefined);

  return {
    namespace: metadata.get('namespace').text ?? '',
    name: metadata.get('name').text ?? '',
    uid: metadata.get('uid').text ?? '',
    resourceVersion: metadata.get('resourceVersion').text ?? '',
    generation,
    labels: Object.fromEntries(labels.slice(0, MOST_LABELS)),
    controller: controllerIn(metadata),
    qos: status.get('qosClass').text,
    containers: isOversize ? [] : lists.flatMap(containersOf),
    isOversize,
    isCritical: /^system-(?:node|cluster)-critical$/.test(spec.get('priorityClassName').text ?? ''),
    isStatic: metadata.get('annotations', 'kubernetes.io/config.mirror').exists,
    isWindows: spec.get('os', 'name').text === 'windows',
    hasPodLevelResources: ['requests', 'limits'].some(key => spec.get('resources', key).keys().length > 0),
    kubeletTracksGenerations: conditionOf('ContainersReady')?.get('observedGeneration').exists ?? false,
    pending: pending && (pending.get('reason').text === 'Infeasible' ? 'Infeasible' : 'Deferred'),
    inProgress: inProgress && (inProgress.get('reason').text === 'Error' ? 'Error' : 'Applying'),
    resizingSince: secondsOf((pending ?? inProgress)?.get('lastTransitionTime')),
  };
}

export function controllerIn(metadata: Field): Owner | undefined {
  const reference = metadata.get('ownerReferences').items().find(each => each.get('controller').boolean);
  const [apiVersion, kind, name, uid] = ['apiVersion', 'kind', 'name', 'uid'].map(key => asName(reference?.get(key).text));
  return apiVersion && kind && name && uid ? { apiVersion, kind, name, uid } : undefined;
}

function digestContainer(spec: Field, podStatus: Field, isInit: boolean, written: readonly Field[]): Container {
  const name = spec.get('name').text ?? '';
  const status = podStatus.get(isInit ? 'initContainerStatuses' : 'containerStatuses').named(name) ?? Field.of(undefined);
  const startedAt = secondsOf(status.get('state', 'running', 'startedAt'));
  const restarting = spec.get('resizePolicy').items().filter(policy => policy.get('restartPolicy').text === 'RestartContainer');
  return {
    name,
    isInit,
    runsToCompletion: isInit && spec.get('restartPolicy').text !== 'Always',
    restartsFor: RESOURCES.filter(resource => restarting.some(policy => policy.get('resourceName').text === resource)),
    written: RESOURCES.flatMap(resource => SETTINGS
      .filter(setting => written.some(fields => fields.get(`f:${setting}s`, `f:${resource}`).exists))
      .map(setting => ({ resource, setting }))),
    heapBytes: fixedHeapOf(spec)?.bytes,
    spec: sizesIn(spec.get('resources')),
    applied: status.get('resources').exists ? sizesIn(status.get('resources')) : undefined,
    runningId: startedAt === undefined ? undefined : status.get('containerID').text,
    startedAt,
    restartCount: status.get('restartCount').number ?? 0,
    crashLooping: status.get('state', 'waiting', 'reason').text === 'CrashLoopBackOff',
    lastTermination: terminationIn(status.get('state', 'terminated')) ?? terminationIn(status.get('lastState', 'terminated')),
  };
}

function terminationIn(terminated: Field): Termination | undefined {
  const finishedAt = secondsOf(terminated.get('finishedAt'));
  return finishedAt === undefined ? undefined : { oomKilled: terminated.get('reason').text === 'OOMKilled', finishedAt };
}

function secondsOf(time: Field | undefined): number | undefined {
  return Date.parse(time?.text ?? '') / 1000 || undefined;
}
