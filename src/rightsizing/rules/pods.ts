import { about, describeOrder, enrolledIn, leaveOut, resizedIn, SizedContainer } from './view/enrolled';
import { declaredSize, hasPodLevelResources, qosOf } from './view/workloads';
import { asksForInjection } from '../../autoscaling/scaled-pods';
import { ManifestSet } from '../../checks/engine/manifest-set';
import { Rule, Severity } from '../../checks/engine/rule';
import { listed, show } from '../../kube/wording';
import { lowersLimit } from '../model/policy';
import { Size } from '../model/qos';

export const bestEffort: Rule = {
  id: 'rightsize-best-effort',
  severity: Severity.ERROR,
  why: 'A pod without requests or limits is BestEffort, and a resize may not change a pod\'s QoS class. The agent skips it in every mode.',
  *check(manifests) {
    // Someone who asks for one workload's recommendations would get none.
    const asked = enrolledIn(manifests).filter(({ named, order }) => named && order.policy.mode === 'recommend');
    for (const enrolled of [...resizedIn(manifests), ...asked]) {
      const { workload, namespace, containers: [first] } = enrolled;
      if (!first || qosOf(manifests, namespace, workload) !== 'BestEffort') continue;
      yield {
        ...about(enrolled),
        at: first.at.get('resources'),
        message: `has no CPU or memory request or limit, so the pods are BestEffort, which ${describeOrder(enrolled)} cannot size`,
        fix: `request CPU and memory, or ${leaveOut(enrolled)}`,
      };
    }
  },
};

export const restartOnResize: Rule = {
  id: 'rightsize-restart-on-resize',
  severity: Severity.ERROR,
  why: 'With the resize policy RestartContainer, the kubelet would restart the container at each resize, so the agent skips the pod.',
  *check(manifests) {
    for (const enrolled of resizedIn(manifests)) {
      for (const { name, at, policy } of enrolled.containers) {
        for (const entry of at.get('resizePolicy').items()) {
          const resource = policy.resources.find(each => each === entry.get('resourceName').text);
          if (!resource || entry.get('restartPolicy').text !== 'RestartContainer') continue;
          yield {
            ...about(enrolled),
            at: entry.get('restartPolicy'),
            message: `is "RestartContainer", but ${describeOrder(enrolled)} resizes the ${resource} of ${show(name)}`,
            fix: `set it to NotRequired, leave ${resource} out of the policy's resources, or exclude the container`,
          };
        }
      }
    }
  },
};

export const unresizablePods: Rule = {
  id: 'rightsize-unresizable-pods',
  severity: Severity.ERROR,
  why: 'The agent skips pods with pod-level resources, and bare pods, which have no template to say what size they were declared with.',
  *check(manifests) {
    for (const enrolled of resizedIn(manifests)) {
      const { workload: { owner, podSpec }, named } = enrolled;
      const cannot = `which ${describeOrder(enrolled)} cannot resize`;
      if (owner.kind === 'Pod') {
        const fix = `run it through a Deployment or a Job, or ${leaveOut(enrolled)}`;
        yield { ...about(enrolled, !named), at: owner, message: `is a pod without an owner, ${cannot}`, fix };
      } else if (podSpec && hasPodLevelResources(enrolled.workload)) {
        const fix = `declare the resources on its containers only, or ${leaveOut(enrolled)}`;
        yield { ...about(enrolled, !named), at: podSpec.get('resources'), message: `sets pod-level resources, ${cannot}`, fix };
      }
    }
  },
};

export const noAgent: Rule = {
  id: 'rightsize-no-agent',
  severity: Severity.ERROR,
  why: 'Each agent sizes only the pods of its own node, and none runs on Windows, on virtual nodes or outside its node selector.',
  *check(manifests) {
    const named = enrolledIn(manifests).filter(each => each.named && each.order.policy.mode !== 'restore');
    const served = new Set(named.filter(({ reached }) => reached).map(({ workload }) => workload));
    for (const enrolled of named.filter(({ workload }) => !served.has(workload))) {
      const { placement } = enrolled.workload;
      yield {
        ...about(enrolled),
        at: ['os', 'nodeSelector', 'affinity'].map(key => placement.get(key)).find(({ exists }) => exists) ?? placement,
        message: `keeps the pods to nodes on which ${describeOrder(enrolled)} runs no agent`,
        fix: 'widen the nodeSelector and affinity of either, or stop managing it',
      };
    }
  },
};

export const modeCannotAct: Rule = {
  id: 'rightsize-mode-cannot-act',
  severity: Severity.ERROR,
  why: 'A Guaranteed pod\'s requests must stay equal to its limits, and a resize adds no request or limit that a container lacks.',
  *check(manifests) {
    for (const enrolled of resizedIn(manifests)) {
      const { workload, namespace, named, order: { policy: { mode } }, containers } = enrolled;
      const qos = qosOf(manifests, namespace, workload);
      if (qos === undefined || qos === 'BestEffort') continue;
      const at = containers[0].at.get('resources');
      const sizes = containers.flatMap(container => sizesOf(manifests, namespace, container));
      const who = describeOrder(enrolled);

      if (qos === 'Guaranteed' && mode === 'requests') {
        const message = `has requests equal to its limits, so the pods are Guaranteed, and ${who} cannot move the requests alone`;
        const fix = 'use SizingMode.REQUESTS_AND_LIMITS with a min, or declare a request below its limit';
        yield { ...about(enrolled, !named || asksForInjection(workload)), at, message, fix };
      } else if (named && qos === 'Guaranteed' && !containers.some(lowersAnyLimit)) {
        const message = `has requests equal to its limits, which ${who} does not lower unasked, so the pods can only grow`;
        yield { ...about(enrolled, true), at, message, fix: 'set cpu.min or memory.min, or declare a request below its limit' };
      } else if (named && sizes.every(({ request, limit }) => !request && !limit)) {
        const resources = listed(new Set(containers.flatMap(({ policy }) => policy.resources)), 'or');
        const message = `has no ${resources} request or limit, so ${who} has nothing to move`;
        yield { ...about(enrolled), at, message, fix: 'declare one, or stop managing it' };
      } else if (named && mode === 'requests-and-limits' && sizes.every(({ limit }) => !limit)) {
        const message = `has no limit for ${who} to move, so only the requests will`;
        yield { ...about(enrolled, true), at, message, fix: 'declare limits, or use SizingMode.REQUESTS' };
      }
    }
  },
};

function lowersAnyLimit({ policy }: SizedContainer): boolean {
  return policy.resources.some(resource => lowersLimit(policy, resource));
}

function sizesOf(manifests: ManifestSet, namespace: string, { at, policy }: SizedContainer): Size[] {
  return policy.resources.map(resource => declaredSize(manifests, namespace, at, resource));
}
