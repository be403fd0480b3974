// From the target allocator of open-telemetry/opentelemetry-operator v0.158.0.
import { ALLOCATOR_LABEL, hasAllocator, isConfigured, isV1alpha1, managedIn } from './view/collectors';
import { ManifestSet } from '../../checks/engine/manifest-set';
import { Rule, Severity } from '../../checks/engine/rule';
import { endpointsOf, readersOf } from '../../checks/views/monitors';
import { Field } from '../../kube/field';
import { Manifest } from '../../kube/manifest';
import { selects } from '../../kube/selectors';
import { listed, show, suggest } from '../../kube/wording';
import { scrapeJobsOf } from '../model/facts/prometheus';

const CREDENTIALS = ['basicAuth', 'authorization', 'oauth2'];
const STEMS: Readonly<Record<string, string>> = {
  ServiceMonitor: 'serviceMonitor', PodMonitor: 'podMonitor', ScrapeConfig: 'scrapeConfig', Probe: 'probe',
};

export const allocatorSelectsNothing: Rule = {
  id: 'collector-allocator-selectors',
  severity: Severity.WARNING,
  why: 'A target allocator reads a missing selector as "none", and only an empty one as "all". It runs without targets, and says nothing.',
  *check(manifests) {
    const watchers = allocatorsIn(manifests).map(allocator => allocator.get('prometheusCR')).filter(each => each.get('enabled').boolean);
    for (const watcher of watchers.filter(each => !selectsAllByDefault(each))) {
      if (Object.values(STEMS).every(stem => !watcher.get(`${stem}Selector`).exists)) {
        const fix = 'add "serviceMonitorSelector: {}" and "podMonitorSelector: {}" to select all';
        yield { at: watcher, message: 'has no selector, so it reads no ServiceMonitor and no PodMonitor', fix };
        continue;
      }
      for (const kind of ['ServiceMonitor', 'PodMonitor'] as const) {
        const monitors = manifests.ofKind(kind);
        const isRead = (monitor: Manifest): boolean =>
          watchers.some(each => reads(manifests, each, monitor)) || readersOf(manifests, monitor).length > 0;
        if (monitors.length === 0 || monitors.some(isRead)) continue;
        const at = watcher.get(`${STEMS[kind]}Selector`);
        const example = `${kind} of the manifests, such as ${show(monitors[0].name)}`;
        yield at.exists
          ? { at, message: `with its namespaces selects no ${example}`, fix: 'make it match their labels, and allow their namespaces' }
          : { at, message: `is missing, so it reads no ${example}`, fix: 'set it to {} to select all' };
      }
    }
  },
};

export const allocatorNamespaces: Rule = {
  id: 'collector-allocator-namespaces',
  severity: Severity.ERROR,
  why: 'The operator accepts a target allocator with lists of both allowed and denied namespaces, which then exits at start.',
  *check(manifests) {
    for (const watcher of allocatorsIn(manifests).map(allocator => allocator.get('prometheusCR'))) {
      const lists = ['allowNamespaces', 'denyNamespaces'].map(key => watcher.get(key));
      if (!watcher.get('enabled').boolean || lists.some(list => list.items().length === 0)) continue;
      yield { at: lists[1], message: 'is set beside allowNamespaces', fix: 'keep one of the two' };
    }
  },
};

export const allocatorUnused: Rule = {
  id: 'collector-allocator-unused',
  severity: Severity.WARNING,
  why: 'A target allocator only hands out targets. Unless a collector is tied to it and runs the prometheus receiver, none is scraped.',
  *check(manifests) {
    const standalone = manifests.ofKind('TargetAllocator');
    for (const collector of managedIn(manifests)) {
      const { object } = collector;
      const label = object.get('metadata', 'labels', ALLOCATOR_LABEL);
      if (label.text && standalone.length > 0 && !manifests.find('TargetAllocator', object.namespace, label.text)) {
        const near = standalone.filter(({ namespace }) => namespace === object.namespace).map(({ name }) => name);
        const fix = near.length > 0 ? suggest(label.text, near) : 'move the TargetAllocator to the collector\'s namespace';
        const message = `is ${show(label.text)}, but its namespace has no TargetAllocator of that name`;
        yield { at: label, absent: { kind: 'TargetAllocator', name: label.text }, message, fix };
      }
      if (!isConfigured(collector) || !(label.text || hasAllocator(collector))) continue;
      const at = collector.config.get('receivers', 'prometheus');
      if (!at.declared || collector.used.some(({ kind, id }) => kind === 'receivers' && id === 'prometheus')) continue;
      const others = collector.used.filter(({ kind, canonical }) => kind === 'receivers' && canonical === 'prometheus');
      const only = others.length > 0 ? `, only ${listed(others.map(({ id }) => show(id)))}` : '';
      yield { at, message: `gets the allocator's targets, but no pipeline lists it${only}`, fix: 'add it to a metrics pipeline' };
    }
  },
};

export const allocatorLosesTargets: Rule = {
  id: 'collector-allocator-targets',
  severity: Severity.WARNING,
  why: 'The strategy per-node gives a target without a node to no collector. '
    + 'Without mTLS, the allocator hands out "<secret>" in place of a monitor\'s credentials.',
  *check(manifests) {
    for (const allocator of allocatorsIn(manifests)) {
      const receiver = allocator.root.get('spec', 'config', 'receivers', 'prometheus');
      const jobs = [...scrapeJobsOf(receiver), ...allocator.get('scrapeConfigs').items()];
      for (const at of allocator.get('allocationStrategy').text === 'per-node' ? jobs.flatMap(nodelessTargets) : []) {
        const fix = 'discover pods, endpoints or nodes, or scrape these from another receiver or collector';
        yield { at, message: 'gives targets without a node, which the strategy per-node assigns to no collector', fix };
      }
      const watcher = allocator.get('prometheusCR');
      const passesSecrets = allocator.get('mtls', 'enabled').boolean || allocator.get('allowInsecureAuthSecrets').boolean;
      if (!watcher.get('enabled').boolean || passesSecrets) continue;
      for (const monitor of manifests.ofKind('ServiceMonitor', 'PodMonitor').filter(each => reads(manifests, watcher, each))) {
        const at = endpointsOf(monitor).flatMap(endpoint => CREDENTIALS.map(key => endpoint.get(key))).find(({ exists }) => exists);
        const message = 'takes a Secret, which the target allocator does not pass on without mTLS';
        if (at) yield { at, related: [Manifest.owning(allocator) ?? monitor], message, fix: `set ${allocator.location}.mtls.enabled` };
      }
    }
  },
};

function nodelessTargets(job: Field): Field[] {
  // A label may name the node.
  if (/__meta_kubernetes_\w*node_name/.test(JSON.stringify(job.get('static_configs').value ?? ''))) return [];
  const roles = job.get('kubernetes_sd_configs').items().map(discovery => discovery.get('role'));
  const others = ['static_configs', 'dns_sd_configs'].map(key => job.get(key));
  return [...others.filter(({ exists }) => exists), ...roles.filter(({ text }) => text === 'service' || text === 'ingress')];
}

/** The `spec` of each TargetAllocator, and the `targetAllocator` of each collector that has it on. */
function allocatorsIn(manifests: ManifestSet): Field[] {
  const embedded = manifests.ofKind('OpenTelemetryCollector').map(({ spec }) => spec.get('targetAllocator'));
  const standalone = manifests.ofKind('TargetAllocator').map(({ spec }) => spec);
  return [...embedded.filter(allocator => allocator.get('enabled').boolean), ...standalone];
}

function selectsAllByDefault(watcher: Field): boolean {
  const owner = Manifest.owning(watcher);
  return owner?.kind === 'OpenTelemetryCollector' && isV1alpha1(owner);
}

function reads(manifests: ManifestSet, watcher: Field, monitor: Manifest): boolean {
  const { kind, namespace } = monitor;
  const selector = watcher.get(`${STEMS[kind]}Selector`);
  if (selectsAllByDefault(watcher)) return true;
  if (!selector.exists || !selects(selector, monitor.get('metadata', 'labels').textMap())) return false;
  if (namespace === undefined) return true;
  const [allowed, denied] = ['allowNamespaces', 'denyNamespaces'].map(key => watcher.get(key).texts());
  const labels = manifests.find('Namespace', undefined, namespace)?.get('metadata', 'labels').textMap();
  return (allowed.length === 0 || allowed.includes(namespace)) && !denied.includes(namespace)
    && (!labels || selects(watcher.get(`${STEMS[kind]}NamespaceSelector`), { ...labels, 'kubernetes.io/metadata.name': namespace }));
}
