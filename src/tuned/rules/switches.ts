// What the manifests say about profile switchers and their jobs.
import { ManifestSet } from '../../checks/engine/manifest-set';
import { Field } from '../../kube/field';
import { Annotation, Label, PROFILE_GATE } from '../../kube/keys';
import { Manifest } from '../../kube/manifest';
import { podSpecOf, podTemplateOf } from '../../kube/pods';
import { Order, orderKey, ORDERS_KEY, ProfileRequest, readOrders, readRequest } from '../model/orders';

/** A workload whose pods have the switcher's gate. */
export interface GatedWorkload {
  readonly workload: Manifest;

  /** The `metadata` and `spec` of its Jobs. Unset for other kinds, which no switcher serves. */
  readonly job?: Field;
  readonly template: Field;
  readonly gate: Field;
  readonly request?: ProfileRequest;
}

export interface DeclaredOrder {
  readonly at: Field;
  readonly order: Order;
}

/** What a switcher's ConfigMap says to a job's request. */
export interface Standing {
  readonly configMap: Manifest;
  readonly namespace: string;

  /** Unset if the request is not declared. */
  readonly order?: Order;
}

export function gatedWorkloads(manifests: ManifestSet): GatedWorkload[] {
  return manifests.workloads().flatMap(workload => {
    const gate = podSpecOf(workload).get('schedulingGates').named(PROFILE_GATE);
    // A pod that was exported from a cluster is judged through its job.
    if (!gate || (workload.kind === 'Pod' && workload.get('metadata', 'ownerReferences').exists)) return [];
    const template = podTemplateOf(workload);
    const job = { Job: workload, CronJob: workload.spec.get('jobTemplate') }[workload.kind];
    return [{ workload, job, template, gate, request: readRequest(requestField(template).text) }];
  });
}

export function requestField(template: Field): Field {
  return template.get('metadata', 'annotations', Annotation.PROFILE_REQUEST);
}

/** Each switcher's ConfigMap, with its orders or what is wrong with them. */
export function switchers(manifests: ManifestSet): Map<Manifest, ReturnType<typeof readOrders>> {
  const configMaps = manifests.ofKind('ConfigMap').filter(configMap => ordersField(configMap).exists);
  return new Map(configMaps.map(configMap => [configMap, readOrders(ordersField(configMap).text)]));
}

/** Unset unless the job's switcher is among the manifests, with orders that can be read. */
export function standingOf(manifests: ManifestSet, { workload, template, request }: GatedWorkload): Standing | undefined {
  const labels = template.get('metadata', 'labels');
  const configMap = manifests.find('ConfigMap', labels.get(Label.SWITCHER_NAMESPACE).text, labels.get(Label.SWITCHER).text);
  const orders = configMap && manifests.view(switchers).get(configMap);
  if (!request || !configMap || !orders || typeof orders === 'string') return undefined;
  const namespace = workload.namespace ?? 'default';
  return { configMap, namespace, order: orders.get(orderKey(namespace, request)) };
}

export function ordersField(configMap: Manifest): Field {
  return configMap.get('data', ORDERS_KEY);
}

export function declaredOrders(manifests: ManifestSet): DeclaredOrder[] {
  return [...manifests.view(switchers)].flatMap(([configMap, orders]) =>
    typeof orders === 'string' ? [] : Array.from(orders.values(), order => ({ at: ordersField(configMap), order })));
}
