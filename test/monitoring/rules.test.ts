import { ApiObject } from 'cdk8s';
import { addCollector, addExporters, synthWith } from './support';
import { EfficiencyRules, KeplerMetricLevel, KeplerPowerMonitor, Monitoring } from '../../src';
import { missingDiscoveryRights, unselectedObject } from '../../src/checks/rules/prometheus';
import { monitoringRules } from '../../src/monitoring/rules';
import { duplicateRules } from '../../src/monitoring/rules/duplicates';
import { enforcedNamespace, ignoredAnnotations } from '../../src/monitoring/rules/servers';
import { lostLabels, monitorWithoutTarget, unknownPort } from '../../src/monitoring/rules/targets';
import { describeRule } from '../support/check';
import { expectNoRuleStops } from '../support/malformed';

const LABELS = { app: 'web' };
const object = (apiVersion: string, kind: string, metadata: object, body: object) =>
  ({ apiVersion, kind, metadata: { name: 'web', namespace: 'shop', ...metadata }, ...body });
const custom = (kind: string, metadata: object, spec: object) => object('monitoring.coreos.com/v1', kind, metadata, { spec });

function served(container: object = {}, annotations?: object) {
  const containers = [{ name: 'main', image: 'example.com/web:1', ports: [{ name: 'http', containerPort: 80 }], ...container }];
  return [
    object('apps/v1', 'Deployment', {}, { spec: { template: { metadata: { labels: LABELS, annotations }, spec: { containers } } } }),
    object('v1', 'Service', { labels: LABELS }, { spec: { selector: LABELS, ports: [{ name: 'metrics', port: 80 }] } }),
  ];
}

const AGENT = { name: 'agent', args: ['requests'] };
const KEPLER = { image: 'quay.io/sustainable_computing_io/kepler:v0.11.4' };

const monitor = (spec: object = {}, metadata: object = {}) => custom('ServiceMonitor', { labels: { release: 'kps' }, ...metadata }, {
  selector: { matchLabels: LABELS }, endpoints: [{ port: 'metrics', honorLabels: true }], ...spec,
});
const podMonitor = (port: string, matchLabels = LABELS) =>
  custom('PodMonitor', {}, { selector: { matchLabels }, podMetricsEndpoints: [{ port }] });
const rules = (name: string, release = 'kps', application = 'efficiency-rules') =>
  custom('PrometheusRule', { name, labels: { release, 'app.kubernetes.io/name': application } }, { groups: [] });

function prometheus(spec: object = {}, release = 'kps') {
  const selectors = ['serviceMonitor', 'podMonitor', 'rule']
    .flatMap(stem => [[`${stem}Selector`, { matchLabels: { release } }], [`${stem}NamespaceSelector`, {}]]);
  return custom('Prometheus', { name: release, namespace: 'monitoring' }, {
    serviceAccountName: 'scraper', ...Object.fromEntries(selectors), ...spec,
  });
}

const scraperMay = (...resources: string[]) => [
  object('rbac.authorization.k8s.io/v1', 'Role', {}, { rules: [{ apiGroups: [''], resources, verbs: ['list', 'watch'] }] }),
  object('rbac.authorization.k8s.io/v1', 'RoleBinding', {}, {
    roleRef: { kind: 'Role', name: 'web' }, subjects: [{ kind: 'ServiceAccount', name: 'scraper', namespace: 'monitoring' }],
  }),
];

const OTHER = { selector: { matchLabels: { app: 'shop' } } };

describeRule(monitorWithoutTarget, {
  fails: [
    ['other labels than its namesake', [...served(), monitor(OTHER)], { field: 'spec.selector', message: /app=shop.*app=web/ }],
    ['other labels than the pods', [...served(), podMonitor('http', { app: 'shop' })], { message: /Deployment "web"/ }],
    ['another namespace', [...served(), monitor({}, { namespace: 'monitoring' })], { fix: 'add shop to matchNames' }],
  ],
  passes: [
    ['a match', [...served(), monitor()]],
    ['a target that is deployed elsewhere', [...served(), monitor(OTHER, { name: 'shop' })]],
    ['namespaces that were chosen', [...served(), monitor({ namespaceSelector: { matchNames: ['far'] } }, { namespace: 'monitoring' })]],
    ['Kepler, which has its own rule', [...served(KEPLER), monitor(OTHER)]],
  ],
});

describeRule(unknownPort, {
  fails: [
    ['the container\'s name for a Service\'s port', [...served(), monitor({ endpoints: [{ port: 'http' }] })], { fix: 'use "metrics"' }],
    ['a number', [...served(), podMonitor('80')], { field: 'spec.podMetricsEndpoints[0].port' }],
  ],
  passes: [
    ['known ports', [...served(), monitor(), podMonitor('http')]],
    ['a target port', [...served(), monitor({ endpoints: [{ targetPort: 80 }] })]],
    ['no target in sight', podMonitor('http')],
    ['Kepler, which has its own rule', [...served(KEPLER), podMonitor('80')]],
  ],
});

describeRule(lostLabels, {
  fails: [
    ['an agent without honorLabels', [...served(AGENT), podMonitor('http')], { field: 'spec.podMetricsEndpoints[0].honorLabels' }],
    ['a Prometheus that overrides it', [...served(AGENT), monitor(), prometheus({ overrideHonorLabels: true })], {
      field: 'spec.overrideHonorLabels',
    }],
  ],
  passes: [['honorLabels', [...served(AGENT), monitor(), prometheus()]], ['another program', [...served(), podMonitor('http')]]],
});

test('at synthesis, rules beside a power monitor without nodes are reported', () => {
  const { warnings } = synthWith(Monitoring.podMonitors(), chart => {
    new KeplerPowerMonitor(chart, 'power', { metricLevels: [KeplerMetricLevel.POD], nodeSelector: { hardware: 'metal' } });
    new EfficiencyRules(chart, 'rules');
  });
  expect(warnings).toEqual([expect.stringContaining('kepler-no-node-power')]);
});

const reader = (kind: string, stem: string) => custom(kind, {}, { [`${stem}Selector`]: {} });
const allocator = object('opentelemetry.io/v1beta1', 'OpenTelemetryCollector', {}, {
  spec: { targetAllocator: { enabled: true, prometheusCR: { enabled: true } } },
});

describeRule(unselectedObject, {
  fails: [
    ['a monitor without the label', [monitor({}, { labels: {} }), prometheus()], { fix: 'add release: kps' }],
    ['rules with another', [rules('a', 'other'), prometheus()], { message: /ruleSelector of Prometheus "kps"/ }],
    ['rules, which no allocator reads', [rules('a', 'other'), prometheus(), allocator], { fix: 'add release: kps' }],
    ['a namespace where it does not look', [rules('a'), prometheus({ ruleNamespaceSelector: undefined })], { field: 'metadata.namespace' }],
  ],
  passes: [
    ['rules for a ruler', [rules('a', 'other'), prometheus(), reader('ThanosRuler', 'rule')]],
    ['a monitor for an agent', [monitor({}, { labels: {} }), prometheus(), reader('PrometheusAgent', 'serviceMonitor')]],
    ['a monitor for a target allocator', [monitor({}, { labels: {} }), prometheus(), allocator]],
    ['one reader among several', [monitor(), rules('a'), prometheus({}, 'other'), prometheus()]],
    ['no Prometheus in sight', monitor({}, { labels: {} })],
  ],
});

describeRule(missingDiscoveryRights, {
  fails: [['no right to endpoints', [monitor(), prometheus(), ...scraperMay('pods', 'services')], { message: /endpoints.*"shop"/ }]],
  passes: [
    ['all three', [...served(), monitor(), prometheus(), ...scraperMay('pods', 'services', 'endpoints')]],
  ],
});

const annotated = (container: object) => served(container, { 'prometheus.io/scrape': 'true' });

describeRule(ignoredAnnotations, {
  fails: [
    ['an agent', [...annotated(AGENT), prometheus()], { object: 'Deployment/shop/web', fix: /Monitoring.kubePrometheusStack/ }],
    ['Kepler', [...annotated(KEPLER), prometheus()], { message: /reads only monitors/ }],
  ],
  passes: [
    ['a monitor too', [...annotated(AGENT), monitor(), prometheus()]],
    ['jobs that the manifests do not show', [...annotated(AGENT), prometheus({ additionalScrapeConfigs: { name: 'jobs', key: 'jobs' } })]],
    ['no Prometheus in sight', annotated(AGENT)],
    ['another program', [...annotated({}), prometheus()]],
  ],
});

const enforcing = (...excludedFromEnforcement: object[]) => prometheus({ enforcedNamespaceLabel: 'namespace', excludedFromEnforcement });

describeRule(enforcedNamespace, {
  fails: [
    ['our rules', [rules('a'), enforcing({ resource: 'prometheusrules', namespace: 'shop', name: 'b' })], { fix: /prometheusrules/ }],
    ['an agent\'s monitor', [...served(AGENT), monitor(), enforcing({ resource: 'prometheusrules', namespace: 'shop' })], {
      message: /ServiceMonitor "web"/,
    }],
  ],
  passes: [
    ['an exclusion', [rules('a'), enforcing({ resource: 'prometheusrules', namespace: 'shop' })]],
    ['the rules and monitors of others', [...served(), monitor(), rules('a', 'kps', 'shop'), enforcing()]],
  ],
});

describeRule(duplicateRules, {
  fails: [['two sets', [rules('a'), rules('b')], { object: 'PrometheusRule/shop/b', message: /PrometheusRule\/shop\/a/ }]],
  passes: [
    ['one for each Prometheus', [rules('a'), rules('b', 'other'), prometheus(), prometheus({}, 'other')]],
    ['other rules', [rules('a'), rules('b', 'kps', 'shop')]],
  ],
});

test('no rule stops on malformed manifests', () => {
  const monitors = [monitor({ namespaceSelector: { matchNames: ['shop'] } }), podMonitor('80', { app: 'shop' })];
  const servers = [enforcing({ resource: 'prometheusrules', namespace: 'shop' }), allocator, ...scraperMay('pods')];
  expectNoRuleStops(monitoringRules, [[...annotated(AGENT), ...monitors, rules('a'), rules('b'), ...servers]], 40);
});

test('at synthesis, a Prometheus in the app is told what it would miss, and accepts the setting that fits it', () => {
  const findingsUnder = (monitoring: Monitoring) => synthWith(monitoring, chart => {
    addExporters(chart);
    addCollector(chart, 'gateway');
    new EfficiencyRules(chart, 'rules');
    new ApiObject(chart, 'prometheus', prometheus());
  }).warnings.flatMap(warning => /monitoring-[a-z-]+/.exec(warning)?.[0] ?? []);
  const prometheusAccount = { name: 'scraper', namespace: 'monitoring' };

  expect(findingsUnder(Monitoring.kubePrometheusStack({ release: 'kps', prometheusAccount }))).toEqual([]);
  expect(findingsUnder(Monitoring.annotations()))
    .toEqual([...Array(6).fill('monitoring-ignored-annotations'), 'monitoring-rules-not-loaded']);
  expect(findingsUnder(Monitoring.kubePrometheusStack({ release: 'other' })).sort())
    .toEqual(Array(7).fill('monitoring-unselected'));
});
