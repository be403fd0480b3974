import { Field } from '../../kube/field';
import { canonicalJson, nonEmpty, sortedEntries } from '../../kube/json';
import { Label } from '../../kube/keys';
import { Requirement, requirementsFor } from '../../kube/selectors';
import { NodeSelectorTerm, PodSpec } from '../../kube/shapes';
import { agentContainer } from '../../workload/agent-program';
import { fieldVariable, withOptions } from '../../workload/containers';
import { ContainerOptions, Resources } from '../../workload/options';
import { LINUX } from '../../workload/placement';
import { alternativesOf, LAUNCHER, TuningName } from '../model/node-tuning';

const STATE_FOLDER = '/run/cdk8s-efficiency/tuned';
const DEFAULT_RESOURCES: Resources = { requests: { cpu: '10m', memory: '96Mi' }, limits: { memory: '256Mi' } };
const GUARD_RESOURCES: Resources = { requests: { cpu: '1m', memory: '16Mi' }, limits: { memory: '128Mi' } };

/** A rollback that hangs is given 45 s, and the restore after it as long. */
const GRACE_SECONDS = 100;

export function tuningPod({ namespace, name }: TuningName, image: string, options: ContainerOptions): PodSpec {
  const onHost = {
    securityContext: { privileged: true, readOnlyRootFilesystem: true },
    volumeMounts: [
      { name: 'sys', mountPath: '/sys' },
      { name: 'originals', mountPath: STATE_FOLDER },
      // TuneD's shell functions keep a script's originals here, and silently nowhere if it is missing.
      { name: 'originals', mountPath: '/run/tuned' },
      { name: 'config', mountPath: '/etc/tuned' },
      { name: 'tmp', mountPath: '/tmp' },
    ],
  };
  return {
    serviceAccountName: name,
    hostPID: true,
    terminationGracePeriodSeconds: GRACE_SECONDS,
    containers: [
      withOptions({
        ...agentContainer(image),
        ...onHost,
        args: ['tune-node', `--namespace=${namespace}`, `--name=${name}`, '--node=$(NODE_NAME)', '--pod=$(POD_NAME)'],
        env: [fieldVariable('NODE_NAME', 'spec.nodeName'), fieldVariable('POD_NAME', 'metadata.name')],
        resources: DEFAULT_RESOURCES,
      }, options),
      // A pod that is deleted while its agent waits for a restart gets no further start.
      { name: 'guard', image, ...onHost, command: [...LAUNCHER, 'guard'], resources: GUARD_RESOURCES },
    ],
    volumes: [
      { name: 'sys', hostPath: { path: '/sys', type: 'Directory' } },
      { name: 'originals', hostPath: { path: STATE_FOLDER, type: 'DirectoryOrCreate' } },
      { name: 'config', emptyDir: {} },
      { name: 'tmp', emptyDir: {} },
    ],
  };
}

/** The nodes that a profile can select. Any value of our own label counts, so that a new profile for it restarts no pod. */
export function selectableNodes(tuneds: readonly Field[]): NodeSelectorTerm[] {
  const labelled: Requirement[] = [{ key: Label.TUNED_PROFILE, operator: 'Exists' }];
  const others = tuneds.flatMap(tuned => tuned.get('spec', 'recommend').items()).flatMap(alternativesOf)
    .filter(requirements => !requirements.some(({ key }) => key === Label.TUNED_PROFILE))
    // An empty term would select no node.
    .map(requirements => nonEmpty(requirements) ?? requirementsFor(LINUX));
  const distinct = Object.fromEntries([labelled, ...others].map(requirements => [canonicalJson(requirements), requirements]));
  return sortedEntries(distinct).map(([, requirements]) => ({ matchExpressions: requirements } as NodeSelectorTerm));
}
