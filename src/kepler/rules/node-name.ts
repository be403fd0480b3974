import { PowerMonitor, powerMonitorsIn, yamlBoolean } from './reading/monitor';
import { namesNodes, nodeTermsOf } from './reading/nodes';
import { Program, programsIn } from './reading/program';
import { Rule, Severity } from '../../checks/engine/rule';
import { Violation } from '../../kube/violation';
import { show } from '../../kube/wording';

const FROM_THE_POD = 'take it from the pod, with valueFrom.fieldRef.fieldPath';

export const wrongNodeName: Rule = {
  id: 'kepler-node-name',
  severity: Severity.ERROR,
  why: 'Kepler asks Kubernetes for the pods of its node by name. With none the power monitor exits, and a wrong one finds no pod.',
  *check(manifests) {
    for (const program of programsIn(manifests, 'collector')) {
      const { settings, podSpec, container, place, title, unproven } = program;
      const { variables, unknownSources } = program.origin.environment;
      // On the host's network, the host name and localhost stand in.
      const canTell = unknownSources.length === 0 && !podSpec.get('hostNetwork').boolean;
      for (const [name, fieldPath] of [['NODE_NAME', 'spec.nodeName'], ['NODE_IP', 'status.hostIP']]) {
        if (variables.has(name)) yield* checkVariable(program, name, fieldPath);
        else if (canTell && (settings.lacks(name) || settings.get(name))) {
          yield {
            at: container.get('env'),
            unproven: unproven || name === 'NODE_IP',
            message: `has no ${name} in ${place}, so ${title} takes its own pod for the node`,
            fix: `add ${name}, and ${FROM_THE_POD}: ${fieldPath}`,
          };
        }
      }
    }
    for (const monitor of powerMonitorsIn(manifests)) yield* checkMonitor(monitor);
  },
};

function* checkMonitor(monitor: PowerMonitor): Generator<Violation> {
  const { program } = monitor;
  const related = [program.workload];
  const fix = 'leave kube.enabled and kube.nodeName out of the file, and pass --kube.enable --kube.node-name=$(NODE_NAME)';
  const inFile = monitor.onInFile('kube.enabled');
  if (inFile && !monitor.inFile('kube.nodeName')?.scalar) {
    yield { at: inFile, related, message: 'is on without kube.nodeName, and the file is validated before flags apply', fix };
    return;
  }
  const enabled = monitor.get('kube.enabled');
  if (!enabled || !yamlBoolean(enabled.value)) return;
  const given = monitor.get('kube.nodeName');
  const variable = /^\$[({]?(\w+)[)}]?$/.exec(program.flag('kube.node-name')?.raw ?? '')?.[1];

  if (monitor.valueOr('kube.nodeName', '') === '') {
    yield { at: enabled.at, related, message: `passes ${enabled.name} without a node's name`, fix: 'pass --kube.node-name=$(NODE_NAME)' };
  } else if (given?.value?.includes('$')) {
    yield { at: given.at, related, message: `sets ${given.name} to ${show(given.value)}, and nothing expands that here`, fix };
  } else if (given?.value !== undefined && runsOnSeveralNodes(program)) {
    yield { at: given.at, related, message: `sets ${given.name} to ${show(given.value)} for the pods of every node`, fix };
  } else if (variable) {
    yield* checkVariable(program, variable, 'spec.nodeName');
  }
}

function* checkVariable(program: Program, name: string, fieldPath: string): Generator<Violation> {
  const variable = program.origin.environment.variables.get(name);
  const at = variable?.at.get('fieldRef', 'fieldPath');
  // The kubelet answers to the node's name as well as to its address.
  const hasNodesAddress = name === 'NODE_IP' && program.podSpec.get('hostNetwork').boolean;
  const accepted = [fieldPath, 'spec.nodeName', ...hasNodesAddress ? ['status.podIP'] : []];
  if (at?.text !== undefined && !accepted.includes(at.text)) {
    yield { at, message: `is ${show(at.text)}, but ${name} must be the node's`, fix: `set it to ${fieldPath}` };
  } else if (variable?.value !== undefined && name !== 'NODE_IP' && runsOnSeveralNodes(program)) {
    const message = `sets ${name} to ${show(variable.value)} for the pods of every node`;
    yield { at: variable.at, related: [program.workload], message, fix: `${FROM_THE_POD}: ${fieldPath}` };
  }
}

function runsOnSeveralNodes({ workload, podSpec }: Program): boolean {
  return workload.kind === 'DaemonSet' && !nodeTermsOf(podSpec).every(namesNodes);
}
