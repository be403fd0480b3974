import { Manifest } from '../../kube/manifest';
import { operatorNames } from '../../kube/otel-operator';

const KIND_BY_MODE = new Map([['deployment', 'Deployment'], ['statefulset', 'StatefulSet'], ['daemonset', 'DaemonSet']]);

/** `Kind/name` of the top owner of an object's pods, as the agent finds it. A sidecar collector has none, nor has a generated name. */
export function workloadReference(object: Manifest): string | undefined {
  if (object.name === '') return undefined;
  if (object.knownKind !== 'OpenTelemetryCollector') return `${object.kind}/${object.name}`;
  const kind = KIND_BY_MODE.get(object.spec.get('mode').text || 'deployment');
  return kind && `${kind}/${operatorNames(object.name).workload}`;
}
