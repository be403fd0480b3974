// From the target fetcher and the updater of kubernetes/autoscaler's vertical-pod-autoscaler 1.7.
import { eachVertical, VERTICAL_TARGET_KINDS } from './view/verticals';
import { qosOf, Workload } from './view/workloads';
import { blockingBounds } from '../../autoscaling/budgets';
import { controls, isActive, policyFor } from '../../autoscaling/model/vertical';
import { collectorBehind, likelyTarget } from '../../autoscaling/rules/target';
import { ScaledContainer } from '../../autoscaling/scaled-pods';
import { scalersOf, verticalsNaming } from '../../autoscaling/scalers';
import { ManifestSet } from '../../checks/engine/manifest-set';
import { Rule, Severity } from '../../checks/engine/rule';
import { groupOf } from '../../kube/kinds';
import { Manifest } from '../../kube/manifest';
import { containersOf, limitOf, podSpecOf } from '../../kube/pods';
import { Violation } from '../../kube/violation';
import { nearest, show } from '../../kube/wording';

const CONTROLLERS = ['CronJob', 'DaemonSet', 'Deployment', 'Job', 'ReplicaSet', 'ReplicationController', 'StatefulSet'];
const EVICTING = ['Auto', 'Recreate'];
const IN_PLACE = ['InPlace', 'InPlaceOrRecreate'];
const DEFAULT_MIN_REPLICAS = 2;

export const verticalTarget: Rule = {
  id: 'vpa-target',
  severity: Severity.ERROR,
  why: 'A VerticalPodAutoscaler sizes only the pods of a topmost controller in its own namespace. With any other target it is idle.',
  check: eachVertical(function* ({ object, workload }, manifests) {
    const at = object.spec.get('targetRef');
    const { apiVersion = '', kind, name } = at.textMap();
    if (!kind || !name) return;
    const collector = collectorBehind(manifests, object.namespace, { apiVersion, kind, name });
    if (!groupOf(apiVersion).includes('.') && ![...CONTROLLERS, 'OpenTelemetryCollector'].includes(kind)) {
      const likely = nearest(kind, CONTROLLERS);
      const fix = likely && kind !== 'Pod' ? `did you mean ${show(likely)}?` : 'name the workload that makes the pods';
      yield { at: at.get('kind'), message: `is ${show(kind)}, which is not a controller of pods`, fix };
    } else if (collector && !workload) {
      const fix = `name the OpenTelemetryCollector ${show(collector.name)}, of ${collector.apiVersion}`;
      yield { at, related: [collector], message: `names ${kind} ${show(name)}, which is not the topmost owner of its pods`, fix };
    } else if (!workload && VERTICAL_TARGET_KINDS.some(each => each === kind && !manifests.find(each, object.namespace, name))) {
      // Its target often comes from a chart, so only a likely slip is worth a word.
      const fix = likelyTarget(manifests, object, kind, name);
      const message = `is ${show(name)}, but the manifests hold no ${kind} of that name in its namespace`;
      if (fix) yield { at: at.get('name'), absent: { kind, name }, message, fix };
    }
  }),
};

export const severalVerticals: Rule = {
  id: 'vpa-several',
  severity: Severity.WARNING,
  why: 'Only one VerticalPodAutoscaler controls a pod, and which one is undefined, even if they size different containers or resources.',
  check: eachVertical(function* ({ object }, manifests) {
    const at = object.spec.get('targetRef');
    const { kind, name } = at.textMap();
    const first = verticalsNaming(manifests, kind, object.namespace, name)
      .find(each => isActive(each) && each.namespace === object.namespace);
    if (!name || !isActive(object) || !first || first.name === object.name) return;
    const message = `names ${kind} ${show(name)}, which VerticalPodAutoscaler ${show(first.name)} also sizes`;
    yield { at, related: [first], message, fix: 'keep one, with a policy for each container' };
  }),
};

export const verticalNeverUpdates: Rule = {
  id: 'vpa-never-updates',
  severity: Severity.WARNING,
  why: 'By default the updater leaves alone a workload with fewer than two replicas, and it cannot evict past a disruption budget.',
  check: eachVertical(function* ({ object, mode, workload }, manifests) {
    const replicas = workload && mostReplicas(manifests, workload);
    if (!replicas || ![...EVICTING, ...IN_PLACE].includes(mode)) return;
    const at = object.spec.get('updatePolicy', 'minReplicas');
    const flags = manifests.view(updaterFlags);
    const fewest = at.number ?? Number(/--min-replicas[= ](\d+)/.exec(flags)?.[1] ?? DEFAULT_MIN_REPLICAS);
    const isWaived = IN_PLACE.includes(mode) && /--in-place-skip-disruption-budget(?!=false)/.test(flags);
    const target = `${workload.owner.kind} ${show(workload.owner.name)}`;
    if (replicas < fewest && !isWaived) {
      const message = `is ${fewest}${at.exists ? '' : ' by default'}, but ${target} has `
        + `${replicas === 1 ? 'one replica' : `${replicas} replicas`}, so its running pods are never resized`;
      yield { at, message, fix: `set it to ${replicas}, or set updateMode to Initial to size only new pods` };
    }
    for (const bound of EVICTING.includes(mode) ? blockingBounds(manifests, workload.owner, replicas) : []) {
      const message = `is ${bound.scalar}, so VerticalPodAutoscaler ${show(object.name)} can evict no pod of ${target}`;
      yield { at: bound, related: [object, workload.owner], message, fix: 'allow one disruption, or set updateMode to InPlaceOrRecreate' };
    }
  }),
};

export const verticalNotInPlace: Rule = {
  id: 'vpa-not-in-place',
  severity: Severity.WARNING,
  why: 'A resize in place needs Kubernetes 1.33, and may not change a pod\'s QoS class. Otherwise the pod is evicted, or never resized.',
  check: eachVertical(function* ({ object, modeAt: at, mode, workload }, manifests) {
    if (!IN_PLACE.includes(mode)) return;
    const qos = workload && qosOf(manifests, object.namespace ?? '', workload);
    const requestsOnly = workload?.containers.some(({ name }) => policyFor(object, name)?.get('controlledValues').text === 'RequestsOnly');
    const but = (obstacle: string, fix: string): Violation => ({ at, message: `is ${show(mode)}, but ${obstacle}`, fix });
    if (manifests.kubernetesVersion.before('1.33')) {
      yield but(`Kubernetes ${manifests.kubernetesVersion.toString()} does not resize pods by default`, 'use Recreate');
    } else if (qos === 'BestEffort') {
      yield but('the pods are BestEffort, and a request would change that', 'request CPU and memory for them');
    } else if (qos === 'Guaranteed' && requestsOnly) {
      yield but('the pods are Guaranteed, and RequestsOnly would change that', 'use RequestsAndLimits, or raise a limit');
    } else if (manifests.kubernetesVersion.before('1.34') && workload?.containers.some(each => lowersLiveLimit(object, each))) {
      yield but('Kubernetes 1.33 refuses to lower a memory limit without a restart', 'give memory the resizePolicy RestartContainer');
    }
  }),
};

function lowersLiveLimit(vertical: Manifest, { name, at }: ScaledContainer): boolean {
  const policy = at.get('resizePolicy').items().find(each => each.get('resourceName').text === 'memory');
  return limitOf(at, 'memory') !== undefined && policy?.get('restartPolicy').text !== 'RestartContainer'
    && controls(vertical, 'memory', name) && policyFor(vertical, name)?.get('controlledValues').text !== 'RequestsOnly';
}

/** Unset for a workload without a number of replicas, or with one that only the cluster knows. */
function mostReplicas(manifests: ManifestSet, { owner }: Workload): number | undefined {
  const { kind, spec } = owner;
  const form = kind === 'OpenTelemetryCollector' ? spec.get('mode').text ?? 'deployment' : kind.toLowerCase();
  if (!['deployment', 'statefulset', 'replicaset'].includes(form)) return undefined;
  const [scaler] = scalersOf(manifests, owner);
  const declared = [spec.get('autoscaler', 'maxReplicas'), spec.get('replicas')].find(({ exists }) => exists);
  if (scaler) return scaler.maxReplicas;
  return declared ? declared.number : 1;
}

/** The arguments of the updater, where the manifests deploy it. */
function updaterFlags(manifests: ManifestSet): string {
  return manifests.ofKind('Deployment')
    .flatMap(deployment => containersOf(podSpecOf(deployment)))
    .filter(container => container.get('image').text?.includes('vpa-updater'))
    .flatMap(container => [...container.get('command').texts(), ...container.get('args').texts()])
    .join(' ');
}
