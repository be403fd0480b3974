import { hasExpansion } from './expansion';
import { isAnyHost, isLoopback, parseAddress } from './listeners';
import { Field } from '../../../kube/field';
import { may, Permission, READ } from '../../../kube/permissions';

const PODS = may(READ, '', 'pods');
const SERVICES = may(READ, '', 'services');

/** What each role of `kubernetes_sd_configs` watches within namespaces. */
const ROLES = new Map<string, Permission[]>(Object.entries({
  endpoints: [...may(READ, '', 'endpoints'), ...PODS, ...SERVICES],
  endpointslice: [...may(READ, 'discovery.k8s.io', 'endpointslices'), ...PODS, ...SERVICES],
  ingress: may(READ, 'networking.k8s.io', 'ingresses'),
  pod: PODS,
  service: SERVICES,
}));

/** The scrape jobs of a `prometheus` receiver. */
export function scrapeJobsOf(receiver: Field): Field[] {
  return receiver.get('config', 'scrape_configs').items();
}

/** What the service discovery of a `prometheus` receiver reads from its own cluster. */
export function discoveryPermissions(receiver: Field, ownNamespace?: string): Array<Permission & { precaution?: boolean }> {
  return scrapeJobsOf(receiver)
    .flatMap(job => job.get('kubernetes_sd_configs').items())
    .filter(discovery => !discovery.get('api_server').exists && !discovery.get('kubeconfig_file').exists)
    .flatMap(discovery => {
      const role = discovery.get('role').text?.toLowerCase() ?? '';
      const attaches = (what: string): boolean => discovery.get('attach_metadata', what).boolean === true;
      const own = discovery.get('namespaces', 'own_namespace').boolean ? [ownNamespace] : [];
      const namespaces = [...discovery.get('namespaces', 'names').texts(), ...own];
      const watched = ROLES.get(role) ?? [];
      // A namespace that only the pod knows could be any.
      const unsure = namespaces.some(namespace => namespace === undefined || hasExpansion(namespace));
      return [
        ...unsure ? watched.map(permission => ({ ...permission, precaution: true })) : inEach(namespaces, watched),
        ...role === 'node' || attaches('node') ? may(READ, '', 'nodes') : [],
        ...attaches('namespace') ? may(READ, '', 'namespaces') : [],
      ];
    });
}

/** Whether each replica that runs a scrape job gets targets of its own: itself, its node, or a shard. */
export function scrapesOwnTargets(job: Field): boolean {
  const discoveries = job.entries().filter(([key]) => key.endsWith('_sd_configs')).flatMap(([, list]) => list.items());
  const relabelings = job.get('relabel_configs').items();
  const varies = (field: Field): boolean => field.leaves().some(({ value }) => hasExpansion(value));
  if (relabelings.some(rule => rule.get('action').text?.startsWith('keep') && varies(rule))) return true;
  const hosts = job.get('static_configs').items().flatMap(group => group.get('targets').texts()).map(target => parseAddress(target).host);
  return discoveries.every(discovery => varies(discovery.get('selectors')) || varies(discovery.get('url')))
    && hosts.every(isOwnHost);
}

/** Whether a host is, or may be, the collector's own pod or node. */
export function isOwnHost(host: string): boolean {
  return isLoopback(host) || isAnyHost(host) || hasExpansion(host);
}

function inEach(namespaces: ReadonlyArray<string | undefined>, permissions: Permission[]): Permission[] {
  return namespaces.length === 0 ? permissions : namespaces.flatMap(namespace => permissions.map(each => ({ ...each, namespace })));
}
