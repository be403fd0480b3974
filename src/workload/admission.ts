import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { ManifestSet } from '../checks/engine/manifest-set';
import { Rule, Severity } from '../checks/engine/rule';
import { Identity } from '../cluster/identity';
import { emitRaw } from '../cluster/objects';
import { Field } from '../kube/field';
import { Manifest } from '../kube/manifest';
import { containersOf, podSpecOf, podTemplateOf, serviceAccountOf } from '../kube/pods';
import { listed, show } from '../kube/wording';

const ENFORCE = 'pod-security.kubernetes.io/enforce';
const CRITICAL_CLASSES = ['system-cluster-critical', 'system-node-critical'];

/** GKE admits pods of the system priority classes outside `kube-system` only under a quota for them. This one limits nothing. */
export function emitCriticalQuota(
  scope: Construct,
  identity: Identity,
  component: string,
  priorityClassName: string | undefined,
): ApiObject | undefined {
  if (!CRITICAL_CLASSES.includes(priorityClassName ?? '') || identity.namespace === 'kube-system') return undefined;
  return emitRaw(scope, 'ResourceQuota', {
    apiVersion: 'v1',
    kind: 'ResourceQuota',
    metadata: identity.metadata(component, { name: identity.nameFor(`${component}-priority`) }),
    spec: {
      hard: { pods: '1G' },
      scopeSelector: { matchExpressions: [{ scopeName: 'PriorityClass', operator: 'In', values: [priorityClassName] }] },
    },
  });
}

export const podSecurityLevel: Rule = {
  id: 'pod-security-level',
  formerIds: ['kepler-pod-security-level', 'rightsize-pod-security-level'],
  severity: Severity.ERROR,
  why: 'Only the privileged Pod Security level admits pods that reach into their node. '
    + 'Under another, the workload is accepted and gets no pods.',
  *check(manifests) {
    const reported = new Set<string | undefined>();
    for (const workload of [...manifests.workloads(), ...manifests.ofKind('OpenTelemetryCollector')]) {
      const needs = listed(beyondBaseline(workload));
      if (needs === '') continue;
      const name = workload.namespace;
      const namespace = manifests.find('Namespace', undefined, name);
      const level = namespace?.get('metadata', 'labels', ENFORCE);
      const pods = `the pods of ${workload.kind} ${show(workload.name)}`;

      if (level?.text === 'baseline' || level?.text === 'restricted') {
        const message = `is ${show(level.text)}, which refuses ${pods}: they use ${needs}`;
        yield { at: level, related: [workload], message, fix: 'set it to privileged, or give them a namespace of their own' };
      } else if (!level?.exists && name && !reported.has(name) && dependsOnClusterDefault(manifests, workload)) {
        reported.add(name);
        const own = namespace || name === 'default' ? '' : 'set createNamespace if the namespace is for these pods alone; otherwise ';
        yield {
          at: workload.get('metadata', 'namespace'),
          absent: { kind: 'Namespace', name },
          message: `is ${show(name)}, which may not allow the Pod Security level privileged that ${pods} need for ${needs}`,
          fix: namespace
            ? `give the Namespace the label ${ENFORCE}: privileged`
            : `${own}run "kubectl label namespace ${name} ${ENFORCE}=privileged", and declare Namespace/${name} external`,
        };
      }
    }
  },
};

/** What a workload's pods use that the `baseline` level forbids. A collector's spec has the fields of a pod and of its container. */
export function beyondBaseline(workload: Manifest): string[] {
  const isCollector = workload.knownKind === 'OpenTelemetryCollector';
  const pod = isCollector ? workload.spec : podSpecOf(workload);
  const containers = isCollector ? [pod] : containersOf(pod);
  const uses: Record<string, boolean | undefined> = {
    'a privileged container': containers.some(container => container.get('securityContext', 'privileged').boolean),
    'hostPID': pod.get('hostPID').boolean,
    'hostIPC': pod.get('hostIPC').boolean,
    'hostNetwork': pod.get('hostNetwork').boolean,
    'a hostPort': containers.flatMap(container => container.get('ports').items()).some(port => port.get('hostPort').number),
    'a hostPath volume': pod.get('volumes').items().some(volume => volume.get('hostPath').exists),
  };
  return Object.keys(uses).filter(use => uses[use]);
}

/** Others' workloads usually come without their Namespace, and OpenShift derives the level from the constraints of its accounts. */
function dependsOnClusterDefault(manifests: ManifestSet, workload: Manifest): boolean {
  const isCollector = workload.knownKind === 'OpenTelemetryCollector';
  const holders: Field[] = isCollector ? [workload] : [workload, podTemplateOf(workload)];
  const isOurs = holders
    .flatMap(holder => [...holder.get('metadata', 'labels').keys(), ...holder.get('metadata', 'annotations').keys()])
    .some(key => key.startsWith('cdk8s-efficiency/'));
  const account = isCollector ? workload.spec.get('serviceAccount').text : serviceAccountOf(podSpecOf(workload));
  const hasConstraints = manifests.ofKind('SecurityContextConstraints')
    .some(constraints => constraints.get('users').texts().includes(`system:serviceaccount:${workload.namespace}:${account}`));
  return isOurs && !hasConstraints && workload.namespace !== 'kube-system';
}
