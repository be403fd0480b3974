import { accessOf } from './access';
import { Field } from '../../kube/field';
import { Manifest } from '../../kube/manifest';
import { describePermission, may, Permission } from '../../kube/permissions';
import { containersOf, podSpecOf, podTemplateOf } from '../../kube/pods';
import { Requirement, requirementsIn, selects } from '../../kube/selectors';
import { Violation } from '../../kube/violation';
import { listed, show } from '../../kube/wording';
import { LabelIndex } from '../engine/label-index';
import { ManifestSet } from '../engine/manifest-set';

// How the Prometheus operator reads ServiceMonitors, PodMonitors and PrometheusRules, for the rules of several features.

const SELECTOR_STEMS: Record<string, string> = { PodMonitor: 'podMonitor', PrometheusRule: 'rule', ServiceMonitor: 'serviceMonitor' };

export function endpointsOf(monitor: Manifest): Field[] {
  return monitor.spec.get(monitor.kind === 'PodMonitor' ? 'podMetricsEndpoints' : 'endpoints').items();
}

/** The namespaces in which a monitor looks; `undefined` stands for all. */
export function namespacesOf({ spec, namespace }: Manifest): Array<string | undefined> {
  if (spec.get('namespaceSelector', 'any').boolean) return [undefined];
  const named = spec.get('namespaceSelector', 'matchNames').texts();
  return named.length > 0 ? named : [namespace];
}

/** The Services or the workloads that a monitor selects, in its own namespaces or in the given ones. */
export function targetsOf(manifests: ManifestSet, monitor: Manifest, namespaces = namespacesOf(monitor)): Manifest[] {
  const candidates = manifests.view(monitor.kind === 'PodMonitor' ? allPods : allServices);
  return namespaces.flatMap(namespace => candidates.select(namespace, requirementsIn(monitor.spec.get('selector'))));
}

/** The workloads whose pods meet some requirements. */
export function workloadsMeeting(manifests: ManifestSet, namespace: string | undefined, requirements: Requirement[]): Manifest[] {
  return requirements.length === 0 ? [] : manifests.view(allPods).select(namespace, requirements);
}

/** The names of a Service's ports, or of those of a workload's containers. */
export function portNamesOf(target: Manifest): string[] {
  const holders = target.kind === 'Service' ? [target.spec] : containersOf(podSpecOf(target));
  return holders.flatMap(holder => holder.get('ports').items()).flatMap(port => port.get('name').text ?? []);
}

/** Why a monitor does not select the target that it is meant for. `name` is what the message calls that target. */
export function missedTarget(monitor: Manifest, target: Manifest, name: string): Violation {
  const labels = (target.kind === 'Service' ? target : podTemplateOf(target)).get('metadata', 'labels').textMap();
  const selector = monitor.spec.get('selector');
  if (selects(selector, labels)) {
    const message = `covers only ${listed(namespacesOf(monitor).map(show))}, but ${name} is in ${show(target.namespace)}`;
    return { at: monitor.spec.get('namespaceSelector'), unproven: true, message, fix: `add ${target.namespace} to matchNames` };
  }
  const pairs = (map: Record<string, string>): string => listed(Object.entries(map).map(([key, value]) => `${key}=${value}`));
  return {
    at: selector,
    unproven: true,
    message: `asks for ${pairs(selector.get('matchLabels').textMap()) || 'other labels'}, but ${name} has ${pairs(labels) || 'no labels'}`,
    fix: `make it match the labels of ${target.kind === 'Service' ? 'the Service itself' : 'the pods'}`,
  };
}

/** The objects of every `EfficiencyRules`. */
export function efficiencyRulesIn(manifests: ManifestSet): Manifest[] {
  return manifests.ofKind('PrometheusRule', 'ConfigMap')
    .filter(object => object.get('metadata', 'labels', 'app.kubernetes.io/name').text === 'efficiency-rules');
}

/** The Prometheus servers among the manifests that read a monitor or a PrometheusRule. */
export function readersOf(manifests: ManifestSet, object: Manifest): Manifest[] {
  return manifests.ofKind('Prometheus').filter(server => reads(manifests, server, object));
}

/** Whether nothing among the manifests reads it: no Prometheus, no agent or ruler, and no target allocator. */
export function isUnread(manifests: ManifestSet, object: Manifest): boolean {
  const { servers, hasAllocator } = manifests.view(everyReader);
  return !(hasAllocator && object.kind !== 'PrometheusRule') && !servers.some(server => reads(manifests, server, object));
}

/** Why a Prometheus does not read an object. */
export function passedOver(server: Manifest, object: Manifest): Violation {
  const [selector, namespaces] = selectorsOf(server, object);
  const labels = object.get('metadata', 'labels');
  const name = `Prometheus ${show(server.name)}`;
  if (selector.exists && selects(selector, labels.textMap())) {
    const message = `is ${show(object.namespace)}, where ${name} does not look`;
    return { at: object.get('metadata', 'namespace'), message, fix: `widen its ${namespaces.key}` };
  }
  const wanted = Object.entries(selector.get('matchLabels').textMap()).map(([key, value]) => `${key}: ${value}`);
  const fix = wanted.length > 0 ? `add ${listed(wanted)}` : 'change the labels or that selector';
  return { at: labels, message: `does not match the ${selector.key} of ${name}`, fix };
}

/** What a Prometheus lacks to find a monitor's targets in a namespace, if anything. */
export function missingRights(manifests: ManifestSet, server: Manifest, monitor: Manifest, namespace: string): Violation | undefined {
  const at = server.spec.get('serviceAccountName');
  const account = at.text ?? 'default';
  const access = accessOf(manifests, server.namespace, account);
  const usesSlices = [monitor, server].some(({ spec }) => spec.get('serviceDiscoveryRole').text === 'EndpointSlice');
  const watch = (group: string, ...resources: string[]): Permission[] => may(['list', 'watch'], group, ...resources);
  const endpoints = usesSlices ? watch('discovery.k8s.io', 'endpointslices') : watch('', 'endpoints');
  const needed = monitor.kind === 'PodMonitor' ? watch('', 'pods') : [...watch('', 'pods', 'services'), ...endpoints];
  const lacking = access.lacking(needed.map(permission => ({ ...permission, namespace })));
  if (lacking.length === 0) return undefined;
  return {
    at,
    absent: access.unknownRoles[0] ?? (access.roles.length === 0 ? { kind: 'RoleBinding', name: account } : undefined),
    message: `is ${show(account)}, which may not ${listed(lacking.map(describePermission))} in the namespace ${show(namespace)}`,
    fix: `grant that with a Role and a RoleBinding in ${namespace}, as the prometheusAccount of a Monitoring does`,
  };
}

/** A missing selector matches nothing, and a missing namespace selector only the server's own namespace. */
function reads(manifests: ManifestSet, server: Manifest, object: Manifest): boolean {
  const [selector, namespaces] = selectorsOf(server, object);
  if (!selector.exists || !selects(selector, object.get('metadata', 'labels').textMap())) return false;
  if (!server.namespace || !object.namespace) return true;
  if (!namespaces.exists) return server.namespace === object.namespace;
  const labels = manifests.find('Namespace', undefined, object.namespace)?.get('metadata', 'labels').textMap();
  return labels === undefined || selects(namespaces, { ...labels, 'kubernetes.io/metadata.name': object.namespace });
}

/** An allocator's selectors mean different things in different releases, so it is taken to read every monitor. */
function everyReader(manifests: ManifestSet): { servers: Manifest[]; hasAllocator: boolean } {
  const allocatorOf = ({ kind, spec }: Manifest): Field => kind === 'TargetAllocator' ? spec : spec.get('targetAllocator');
  return {
    servers: manifests.all.filter(({ kind }) => ['Prometheus', 'PrometheusAgent', 'ThanosRuler'].includes(kind)),
    hasAllocator: manifests.all.some(object => allocatorOf(object).get('prometheusCR', 'enabled').boolean),
  };
}

function selectorsOf({ spec }: Manifest, { kind }: Manifest): [labels: Field, namespaces: Field] {
  return [spec.get(`${SELECTOR_STEMS[kind]}Selector`), spec.get(`${SELECTOR_STEMS[kind]}NamespaceSelector`)];
}

function allPods(manifests: ManifestSet): LabelIndex {
  return new LabelIndex(manifests.workloads(), workload => podTemplateOf(workload).get('metadata', 'labels'));
}

function allServices(manifests: ManifestSet): LabelIndex {
  return new LabelIndex(manifests.ofKind('Service'), service => service.get('metadata', 'labels'));
}
