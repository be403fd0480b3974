import { sizesIn } from './sizes';
import { Field } from '../../../src/kube/field';
import { Resource, RESOURCES } from '../../../src/rightsizing/model/policy';
import { ContainerObservation, PodObservation, Termination } from '../control';

export interface Owner {
  readonly apiVersion: string;
  readonly kind: string;
  readonly name: string;
  readonly uid: string;
}

export interface Container extends Omit<ContainerObservation, 'policy' | 'declared' | 'sample'> {
  readonly isInit: boolean;

  /** The runtime's id, while it runs. */
  readonly runningId?: string;

  /** The resources whose `resizePolicy` is `RestartContainer`. */
  readonly restartsFor: readonly Resource[];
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
  readonly isStatic: boolean;
  readonly isWindows: boolean;
  readonly hasPodLevelResources: boolean;

  /** Whether its kubelet says which generation it has seen, as kubelets do from 1.34 on. */
  readonly kubeletTracksGenerations: boolean;

  /** When the kubelet first reported the resize that is pending or in progress. */
  readonly resizingSince?: number;
}

/** Nothing for a pod that has ended or is being deleted. */
export function digestPod(raw: unknown): Pod | undefined {
  const [metadata, spec, status] = ['metadata', 'spec', 'status'].map(key => Field.of(raw).get(key));
  if (metadata.get('deletionTimestamp').exists || ['Succeeded', 'Failed'].includes(status.get('phase').text ?? '')) return undefined;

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
    labels: metadata.get('labels').textMap(),
    controller: controllerIn(metadata),
    qos: status.get('qosClass').text,
    containers: [
      ...spec.get('initContainers').items().map(each => digestContainer(each, status.get('initContainerStatuses'), true)),
      ...spec.get('containers').items().map(each => digestContainer(each, status.get('containerStatuses'), false)),
    ],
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
  const reference = metadata.get('ownerReferences').items().find(each => each.get('controller').boolean)?.textMap();
  return reference && { apiVersion: reference.apiVersion, kind: reference.kind, name: reference.name, uid: reference.uid };
}

function digestContainer(spec: Field, statuses: Field, isInit: boolean): Container {
  const name = spec.get('name').text ?? '';
  const status = statuses.named(name) ?? Field.of(undefined);
  const startedAt = secondsOf(status.get('state', 'running', 'startedAt'));
  const restarting = spec.get('resizePolicy').items().filter(policy => policy.get('restartPolicy').text === 'RestartContainer');
  return {
    name,
    isInit,
    runsToCompletion: isInit && spec.get('restartPolicy').text !== 'Always',
    restartsFor: RESOURCES.filter(resource => restarting.some(policy => policy.get('resourceName').text === resource)),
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
