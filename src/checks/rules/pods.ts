import { everyContainer, Pod, podsIn } from './subjects';
import { Field } from '../../kube/field';
import { isNativeSidecar, podTemplateOf } from '../../kube/pods';
import { meets, requirementsIn } from '../../kube/selectors';
import { Violation } from '../../kube/violation';
import { nearest, show } from '../../kube/wording';
import { Rule, Severity } from '../engine/rule';

/** What the operator adds to a collector's pods. */
const COLLECTOR_CONTAINER = 'otc-container';
const COLLECTOR_CONFIG = { volume: 'otc-internal', path: '/conf' };

export const undeclaredVolume: Rule = {
  id: 'object-undeclared-volume',
  severity: Severity.ERROR,
  why: 'The API server refuses a pod that mounts a volume which it does not declare.',
  *check(manifests) {
    for (const pod of podsIn(manifests)) {
      // A sidecar may mount the volumes of the pod that it joins.
      if (pod.collector?.get('mode').text === 'sidecar') continue;
      const declared = volumeNames(pod);
      for (const mount of everyContainer(pod).flatMap(container => container.get('volumeMounts').items())) {
        const at = mount.get('name');
        if (!at.text || declared.has(at.text)) continue;
        const likely = nearest(at.text, declared);
        const fix = likely ? `did you mean ${show(likely)}?` : `add it to ${pod.spec.get('volumes').location}, or remove the mount`;
        yield { at, message: `is ${show(at.text)}, but the pod has no such volume`, fix };
      }
    }
  },
};

export const repeatedInPod: Rule = {
  id: 'object-repeated-in-pod',
  severity: Severity.ERROR,
  why: 'The API server refuses a pod with two containers or two volumes of one name, '
    + 'and a container with two ports of one name, two mounts at one path or two resize policies for one resource.',
  *check(manifests) {
    for (const pod of podsIn(manifests)) {
      const { collector, containers, spec } = pod;
      yield* repeats(containers, 'name', collector && COLLECTOR_CONTAINER);
      yield* repeats(spec.get('volumes').items(), 'name', collector && COLLECTOR_CONFIG.volume);
      if (collector) {
        // A sidecar gets its config from a variable.
        const reserved = collector.get('mode').text === 'sidecar' ? undefined : COLLECTOR_CONFIG.path;
        yield* repeats(collector.get('volumeMounts').items(), 'mountPath', reserved);
      }
      for (const container of containers) {
        yield* repeats(container.get('volumeMounts').items(), 'mountPath');
        yield* repeats(container.get('ports').items(), 'name');
        yield* repeats(container.get('resizePolicy').items(), 'resourceName');
      }
    }
  },
};

export const selectorMismatch: Rule = {
  id: 'object-selector',
  severity: Severity.ERROR,
  why: 'The API server refuses a workload whose selector is missing, is empty or does not select its own pods.',
  *check(manifests) {
    for (const workload of manifests.ofKind('DaemonSet', 'Deployment', 'ReplicaSet', 'StatefulSet')) {
      const at = workload.spec.get('selector');
      const template = podTemplateOf(workload);
      if (!template.isMap) continue;
      const labels = template.get('metadata', 'labels').textMap();
      const requirements = requirementsIn(at);
      const unmet = requirements.find(requirement => !meets(labels, requirement));

      if (requirements.length === 0) {
        yield { at, message: at.exists ? 'selects by nothing' : 'is missing', fix: 'set matchLabels to labels of the pod template' };
      } else if (unmet) {
        const { key, operator, values = [] } = unmet;
        const wanted = operator === 'In' && values.length === 1 ? `${key}=${values[0]}` : `${key} ${operator} ${values.join(', ')}`.trim();
        const found = Object.hasOwn(labels, key) ? `has ${show(`${key}=${labels[key]}`)}` : 'has no such label';
        const fix = `make ${template.get('metadata', 'labels').location} match it`;
        yield { at, message: `asks for ${show(wanted)}, but the pod template ${found}`, fix };
      }
    }
  },
};

export const forbiddenEscalation: Rule = {
  id: 'object-privilege-conflict',
  severity: Severity.ERROR,
  why: 'The API server refuses a container that is privileged, or adds CAP_SYS_ADMIN, yet forbids privilege escalation.',
  *check(manifests) {
    for (const context of podsIn(manifests).flatMap(everyContainer).map(container => container.get('securityContext'))) {
      const at = context.get('allowPrivilegeEscalation');
      if (at.boolean !== false) continue;
      if (context.get('privileged').boolean) {
        yield { at, message: 'is false, but privileged is true', fix: 'remove it, or remove privileged' };
      } else if (context.get('capabilities', 'add').texts().includes('CAP_SYS_ADMIN')) {
        yield { at, message: 'is false, but CAP_SYS_ADMIN is added', fix: 'remove it, or remove the capability' };
      }
    }
  },
};

export const impossibleRestart: Rule = {
  id: 'object-resize-policy',
  severity: Severity.ERROR,
  why: 'The API server refuses the resize policy RestartContainer in a pod that never restarts, and from 1.36 on an init container.',
  *check(manifests) {
    const isStrict = manifests.kubernetesVersion.atLeast('1.36');
    for (const { spec, containers } of podsIn(manifests)) {
      for (const container of containers) {
        const runsOnce = isStrict && container.parent?.key === 'initContainers' && !isNativeSidecar(container);
        if (!runsOnce && spec.get('restartPolicy').text !== 'Never') continue;
        const reason = runsOnce ? 'an init container runs only once' : 'the pod\'s restartPolicy is Never';
        for (const at of container.get('resizePolicy').items().map(policy => policy.get('restartPolicy'))) {
          if (at.text === 'RestartContainer') yield { at, message: `is "RestartContainer", but ${reason}`, fix: 'remove this policy' };
        }
      }
    }
  },
};

function volumeNames({ owner, spec, collector }: Pod): Set<string> {
  const names = [
    ...spec.get('volumes').items().map(volume => volume.get('name').scalar),
    ...owner.spec.get('volumeClaimTemplates').items().map(claim => claim.get('metadata', 'name').scalar),
    ...collector?.get('targetAllocator', 'enabled').boolean ? [`${owner.name}-ta-client-cert`] : [],
    ...collector ? [COLLECTOR_CONFIG.volume, ...collector.get('configmaps').items().map(configMapVolume)] : [],
  ];
  return new Set(names.filter(name => name !== undefined));
}

function configMapVolume(entry: Field): string {
  return `configmap-${entry.get('name').text ?? ''}`.replaceAll('.', '-');
}

/** The items whose `key` has the value of an earlier one, or the one that the operator reserves. */
function* repeats(items: readonly Field[], key: string, reserved?: string): Generator<Violation> {
  const earlier = new Map<string, Field>();
  for (const item of items) {
    const at = item.get(key);
    if (!at.text) continue;
    const first = earlier.get(at.text);
    if (at.text === reserved) yield { at, message: `is ${show(at.text)}, which the operator uses itself`, fix: 'choose another' };
    else if (first) yield { at, message: `is ${show(at.text)}, a duplicate of ${first.location}`, fix: 'change or remove one of them' };
    else earlier.set(at.text, at);
  }
}
