import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ApiObject, App, Chart } from 'cdk8s';
import { Construct } from 'constructs';
import { privilegesOf } from './privileges';
import * as library from '../../src';
import { isOurs, render } from '../../src/cluster/objects';
import { clusterOf } from '../../src/cluster/settings';
import { AGENT_IMAGE, tuneDuringJob } from '../support/every-construct';

const { CollectorExporter, CollectorExtension, CollectorMode, CollectorPreset, CollectorProcessor, CollectorReceiver } = library;
const { KeplerModelStorage, SizingMode } = library;

type Build = (chart: Chart) => unknown;

const pipeline = { receivers: [CollectorReceiver.otlp()], exporters: [CollectorExporter.debug()] };
const collector = (props: library.OtelCollectorProps = {}, metrics: Partial<library.CollectorPipeline> = {}) => (chart: Chart) =>
  new library.OtelCollector(chart, 'it', { ...props, pipelines: { logs: pipeline, metrics: { ...pipeline, ...metrics } } });
const onEachNode = (preset: library.CollectorPreset) => collector({ mode: CollectorMode.DAEMON_SET, presets: [preset] });
const withProcessor = (id: string, settings: any) => collector({}, { processors: [CollectorProcessor.of(id, settings)] });
const withReceiver = (id: string, settings: any) => collector({}, { receivers: [CollectorReceiver.of(id, settings)] });
const sizer = (policy: library.SizingPolicy) => (chart: Chart) =>
  new library.RightSizer(chart, 'it').manageSelected({ namespaces: ['shop'] }, policy);
const monitored = (monitoring: library.Monitoring) => (chart: Chart) =>
  collector()(new Chart(new library.TargetCluster(chart.node.root, 'other', { monitoring }), 'chart', { namespace: 'test' }));
const stack = (props: library.EfficiencyStackProps) => (chart: Chart) =>
  new library.EfficiencyStack(chart, 'it', { without: [library.StackPart.REQUEST_METRICS], ...props });
const prometheusAccount = { name: 'prometheus', namespace: 'monitoring' };

/** For each section of the page, how to get each of its cases. */
const CASES: Record<string, Record<string, Build>> = {
  EfficiencyStack: {
    Default: stack({ createNamespace: true }),
    Exporters: stack({ exporters: [library.CollectorExporter.debug()] }),
  },
  Kepler: {
    'Default': chart => new library.Kepler(chart, 'it', { modelServer: {} }),
    'Its own namespace': chart => new library.Kepler(chart, 'it', { createNamespace: true }),
    'Models on the node': chart => new library.Kepler(chart, 'it', { modelServer: { storage: KeplerModelStorage.hostPath('/models') } }),
  },
  KeplerPowerMonitor: {
    'Default': chart => new library.KeplerPowerMonitor(chart, 'it'),
    'The kubelet informer': chart => new library.KeplerPowerMonitor(chart, 'it', { podInformer: library.KeplerPodInformer.KUBELET }),
    'GPUs': chart => new library.KeplerPowerMonitor(chart, 'it', { gpu: true }),
  },
  PodRequestMetrics: { Default: chart => new library.PodRequestMetrics(chart, 'it') },
  RightSizer: {
    'Default': sizer({ mode: SizingMode.RECOMMEND }),
    'A mode that resizes': sizer({ mode: SizingMode.REQUESTS_AND_LIMITS }),
    'Reclaim': sizer({ mode: SizingMode.REQUESTS_AND_LIMITS, reclaim: true, memory: { min: '64Mi' } }),
  },
  ProfileSwitcher: {
    'Default': chart => new library.ProfileSwitcher(chart, 'it'),
    'A job': chart => tuneDuringJob(chart, new library.ProfileSwitcher(chart, 'it')),
    'A `NodeTuning`': chart => {
      if (!clusterOf(chart).openShift) new library.NodeTuning(chart, 'tuning', { image: AGENT_IMAGE });
      const switcher = new library.ProfileSwitcher(chart, 'it');
      // Only the switcher's own privileges count here.
      chart.node.tryRemoveChild('tuning');
      return switcher;
    },
  },
  OtelCollector: {
    'Default': chart => [collector()(chart), collector({ operator: false })(new Chart(chart, 'plain', { namespace: 'test' }))],
    'Pod logs': onEachNode(CollectorPreset.podLogs()),
    'Pod logs without checkpoints': onEachNode(CollectorPreset.podLogs({ checkpoints: false })),
    'Host metrics': onEachNode(CollectorPreset.hostMetrics()),
    'A host port': collector({ mode: CollectorMode.DAEMON_SET, ports: [{ name: 'otlp-grpc', port: 4317, hostPort: 4317 }] }),
    'Kubelet metrics': onEachNode(CollectorPreset.kubeletMetrics()),
    'Kubernetes attributes': onEachNode(CollectorPreset.kubernetesAttributes()),
    'Kubernetes events': collector({ presets: [CollectorPreset.kubernetesEvents()] }),
    'Cluster metrics': collector({ presets: [CollectorPreset.clusterMetrics()] }),
    'More cluster metrics': withReceiver('k8s_cluster', {
      metrics: Object.fromEntries(['persistentvolumeclaim.status.phase', 'persistentvolume.status.phase', 'service.endpoint.count']
        .map(name => [`k8s.${name}`, { enabled: true }])),
    }),
    'The receiver `k8s_events`': withReceiver('k8s_events', {}),
    'Leader election': collector({ extensions: [CollectorExtension.of('k8s_leader_elector', { lease_namespace: 'test' })] }),
    'Scraping': chart => [1, 2].map(replicas => {
      const scraper = collector({ mode: CollectorMode.STATEFUL_SET, replicas })(new Chart(chart, `of-${replicas}`, { namespace: 'test' }));
      return scraper.scrape(scraper);
    }),
    'Load balancing through the API': collector({}, {
      exporters: [CollectorExporter.of('load_balancing', { resolver: { k8s: { service: 'sampler.tracing' } } })],
    }),
    'Prometheus discovery of your own': withReceiver('prometheus', {
      config: {
        scrape_configs: ['pod', 'service', 'endpoints', 'endpointslice', 'node', 'ingress']
          .map(role => ({ job_name: role, kubernetes_sd_configs: [{ role, attach_metadata: { namespace: true } }] })),
      },
    }),
    'The observer': collector({
      extensions: [CollectorExtension.of('k8s_observer', { observe_services: true, observe_ingresses: true, observe_nodes: true })],
    }),
    'Resource detection': withProcessor('resource_detection', { detectors: ['k8s_api', 'openshift'] }),
    'More from the kubelet': withReceiver('kubelet_stats', {
      auth_type: 'serviceAccount',
      k8s_api_config: { auth_type: 'serviceAccount' },
      metrics: { 'k8s.pod.cpu_limit_utilization': { enabled: true }, 'k8s.pod.cpu.node.utilization': { enabled: true } },
    }),
    'More attributes': withProcessor('k8s_attributes', {
      extract: { labels: ['namespace', 'node', 'daemonset', 'deployment', 'statefulset', 'job'].map(from => ({ key: 'team', from })) },
    }),
  },
  TargetCluster: {
    'Default': monitored(library.Monitoring.kubePrometheusStack({ release: 'kps' })),
    'Prometheus\'s account and PodMonitors': monitored(library.Monitoring.podMonitors({ prometheusAccount })),
    'Prometheus\'s account and ServiceMonitors': monitored(library.Monitoring.serviceMonitors({ prometheusAccount })),
  },
  NodeTuning: {
    Default: chart => clusterOf(chart).openShift || new library.NodeTuning(chart, 'it', { image: AGENT_IMAGE }),
  },
  TunedProfile: { Default: chart => new library.TunedProfile(chart, 'it', { sysctl: { 'vm.swappiness': '10' } }) },
  WorkloadSizes: { Default: chart => library.WorkloadSizes.fromFile(chart, 'it', join(__dirname, 'files/sizes.yaml')) },
  EfficiencyRules: { Default: chart => new library.EfficiencyRules(chart, 'it') },
  EfficiencyDashboard: { Default: chart => new library.EfficiencyDashboard(chart, 'it') },
};

/** A case that cannot be had without another. */
const BUILDS_ON: Record<string, string> = { 'Reclaim': 'A mode that resizes', 'More cluster metrics': 'Cluster metrics' };

/** Paths that depend on the props above. */
const PLACEHOLDERS: Record<string, string> = { '<path>': '/models', '<namespace>': 'test', '<name>': 'it' };

/** What a case gives on Kubernetes and on OpenShift together. */
function synthesized(build: Build) {
  return privilegesOf([false, true].flatMap(openShift => {
    const app = new App();
    build(new Chart(new library.TargetCluster(app, 'cluster', { openShift, agentImage: AGENT_IMAGE }), 'chart', { namespace: 'test' }));
    return app.node.findAll().filter(construct => construct instanceof ApiObject).filter(isOurs).map(render);
  }));
}

const page = readFileSync(join(__dirname, '../../docs/security.md'), 'utf8');
const sections = Object.fromEntries(page.split(/^## /m).slice(1).map(section => [/^`(\w+)`/.exec(section)![1], rowsOf(section)]));

function rowsOf(section: string) {
  return section.split('\n').filter(line => line.startsWith('| ')).slice(1).map(line => {
    const [when, reach, cell, why] = line.slice(2, -2).split(' | ');
    const [first, ...rest] = Array.from(cell.matchAll(/`([^`]+)`/g), ([, code]) => code.replace(/<\w+>/g, name => PLACEHOLDERS[name]));
    const privileges = reach === 'Node' ? [first, ...rest] : first.split(', ').flatMap(verb => rest.map(resource => `${verb} ${resource}`));
    return { when, why, privileges: privileges.map(privilege => `${reach}: ${privilege}`) };
  });
}

test('every construct has a section and cases', () => {
  const constructs = Object.keys(library).filter(name => (library as any)[name].prototype instanceof Construct).sort();
  expect(Object.keys(sections).sort()).toEqual(constructs);
  expect(Object.keys(CASES).sort()).toEqual(constructs);
});

describe.each(Object.entries(CASES))('%s', (construct, cases) => {
  const rows = sections[construct] ?? [];
  const documented = (when: string) => rows.filter(row => row.when === when).flatMap(({ privileges }) => privileges).sort();

  test('every row has a case and a reason', () => {
    expect(rows.filter(({ when, why }) => !(when in cases) || !why)).toEqual([]);
  });

  test.each(Object.entries(cases))('%s gives exactly what the page says', (when, build) => {
    const given = when === 'Default' ? [] : [...documented('Default'), ...documented(BUILDS_ON[when])];
    expect([...synthesized(build)].filter(privilege => !given.includes(privilege)).sort()).toEqual(documented(when));
  });
});
