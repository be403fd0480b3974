import { Collector, collectorsIn, managedIn } from './collectors';
import { ManifestSet } from '../../../checks/engine/manifest-set';
import { Field } from '../../../kube/field';
import { groupBy } from '../../../kube/json';
import { Manifest } from '../../../kube/manifest';
import { operatorNames, operatorSelector } from '../../../kube/otel-operator';
import { podTemplateOf } from '../../../kube/pods';

/** A Service in front of collectors, from the manifests or from the operator. */
export interface CollectorService {
  readonly name: string;
  readonly headless: boolean;
  readonly collectors: readonly Collector[];
}

export function podLabelsOf({ object, managed }: Collector): Record<string, string> {
  if (!managed) return podTemplateOf(object).get('metadata', 'labels').textMap();
  return {
    'app.kubernetes.io/name': operatorNames(object.name).workload,
    ...object.get('metadata', 'labels').textMap(),
    ...operatorSelector(object.namespace ?? 'default', object.name),
  };
}

/** The collectors in whose pods a Service ends. */
export function collectorsBehind(manifests: ManifestSet, service: Manifest): Collector[] {
  const selector = Object.entries(service.spec.get('selector').textMap());
  const index = manifests.view(collectorsByLabel);
  // Starting from the rarest label keeps this linear where all collectors share some.
  const [candidates = []] = selector
    .map(([key, value]) => index.get(`${service.namespace ?? ''}/${key}=${value}`) ?? [])
    .sort((left, right) => left.length - right.length);
  return candidates.filter(({ labels }) => selector.every(([key, value]) => labels[key] === value)).map(({ collector }) => collector);
}

/** The Services among the manifests that end in a collector's pods. */
export function servicesOf(manifests: ManifestSet, collector: Collector): Manifest[] {
  return manifests.view(servicesByCollector).get(collector)?.map(({ service }) => service) ?? [];
}

/** The Service that a host name stands for in a namespace, such as `gateway.tracing.svc.cluster.local`. */
export function serviceAt(manifests: ManifestSet, host: string, ownNamespace: string | undefined): CollectorService | undefined {
  const [name, namespace = ownNamespace, zone = 'svc'] = host.replace(/\.$/, '').split('.');
  if (zone !== 'svc') return undefined;
  const service = manifests.find('Service', namespace, name);
  if (service) {
    if (service.spec.get('type').text === 'ExternalName') return undefined;
    const headless = service.spec.get('clusterIP').text === 'None' || service.spec.get('clusterIPs', 0).text === 'None';
    return { name, headless, collectors: collectorsBehind(manifests, service) };
  }
  const index = manifests.view(operatorServices);
  return index.get(`${namespace ?? ''}/${name}`) ?? index.get(`/${name}`);
}

/** The field that says where an entry of a Service's `ports` leads. */
export function targetPortOf(entry: Field): Field {
  return entry.get(entry.get('targetPort').value ? 'targetPort' : 'port');
}

/** The number of a port that a field gives by number, or by its name in a container. */
export function portNumberAt(at: Field, container: Field): number | undefined {
  return at.number ?? container.get('ports').named(at.text)?.get('containerPort').number;
}

function collectorsByLabel(manifests: ManifestSet): Map<string, Array<{ collector: Collector; labels: Record<string, string> }>> {
  const entries = collectorsIn(manifests).filter(({ managed, mode }) => !managed || mode !== 'sidecar').flatMap(collector => {
    const labels = podLabelsOf(collector);
    const { namespace = '' } = collector.object;
    return Object.entries(labels).map(([key, value]) => ({ key: `${namespace}/${key}=${value}`, collector, labels }));
  });
  return groupBy(entries, ({ key }) => key);
}

function servicesByCollector(manifests: ManifestSet): Map<Collector, Array<{ service: Manifest }>> {
  const pairs = manifests.ofKind('Service')
    .flatMap(service => collectorsBehind(manifests, service).map(collector => ({ service, collector })));
  return groupBy(pairs, ({ collector }) => collector);
}

function operatorServices(manifests: ManifestSet): Map<string, CollectorService> {
  return new Map(managedIn(manifests).filter(({ mode }) => mode !== 'sidecar').flatMap(collector => {
    const { namespace = '', name: collectorName } = collector.object;
    const { service, headlessService } = operatorNames(collectorName);
    return [service, headlessService].map(name => [`${namespace}/${name}`, { name, headless: name !== service, collectors: [collector] }]);
  }));
}
