import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ApiObject, App, Chart } from 'cdk8s';
import { parse } from 'yaml';
import {
  CollectorExporter, CollectorMode, EfficiencyStack, EfficiencyStackProps, Kepler, Monitoring, RightSizer, RuleFormat, SizingMode,
  StackPart, TargetCluster, TargetClusterProps,
} from '../../src';
import { AGENT_IMAGE, everyConstruct } from '../support/every-construct';
import { synth } from '../support/synth';

const monitoring = Monitoring.kubePrometheusStack({ release: 'kps' });
const withAgents = { agentImage: AGENT_IMAGE, monitoring };
const exporters = [CollectorExporter.prometheusRemoteWrite({ endpoint: 'https://metrics.example.com/api/v1/write' })];
const virtual = { nodeSelector: { hardware: 'virtual' } };
const metal = { nodeSelector: { hardware: 'metal' } };

const stackOf = (props: EfficiencyStackProps = {}, cluster: TargetClusterProps = { monitoring }) =>
  synth(chart => new EfficiencyStack(chart, 'energy', props), { cluster });
const namesOf = (objects: any[]) => objects.map(({ kind, metadata }) => `${kind}/${metadata.name}`);
const partsOf = (stack: EfficiencyStack) =>
  (['namespace', 'kepler', 'powerMonitor', 'requestMetrics', 'rules', 'dashboard', 'collector', 'rightSizer', 'profileSwitcher'] as const)
    .filter(part => stack[part]).join(' ');

describe('by default', () => {
  test('it is rules and a dashboard, with no pod, no Namespace and no finding', () => {
    const { objects, warnings } = stackOf();
    expect([namesOf(objects), warnings]).toEqual([['PrometheusRule/energy-rules', 'ConfigMap/energy-dashboard'], []]);
  });

  test('ApiObject.of gives its rules', () => {
    const { construct } = stackOf();
    expect([construct, construct.rules!, construct.dashboard!].map(each => ApiObject.of(each).kind))
      .toEqual(['PrometheusRule', 'PrometheusRule', 'ConfigMap']);
  });

  test('kepler adds objects under names that never change', () => {
    expect(namesOf(stackOf({ kepler: {} }).objects)).toEqual(expect.arrayContaining([
      'ServiceAccount/energy-kepler', 'ClusterRole/test.energy-kepler', 'ClusterRoleBinding/test.energy-kepler', 'Service/energy-kepler',
      'ConfigMap/energy-kepler', 'DaemonSet/energy-kepler', 'ConfigMap/energy-kepler-estimator', 'DaemonSet/energy-kepler-estimator',
    ]));
  });

  test('GitOps tools do not prune its Namespace, and keep the user\'s sync options', () => {
    const annotations = { 'argocd.argoproj.io/sync-options': 'ServerSideApply=true' };
    const { one } = stackOf({ createNamespace: true, metadata: { annotations } });
    expect(one('Namespace').metadata.annotations).toEqual({
      'argocd.argoproj.io/sync-options': 'ServerSideApply=true,Prune=false,Delete=false',
      'kustomize.toolkit.fluxcd.io/prune': 'disabled',
    });
  });

  test('the other parts have fixed names too', () => {
    const { all } = synth(everyConstruct, { cluster: withAgents });
    expect(namesOf(['DaemonSet', 'Deployment', 'OpenTelemetryCollector'].flatMap(all))).toEqual(expect.arrayContaining([
      'DaemonSet/energy-power-monitor', 'DaemonSet/energy-right-sizer', 'Deployment/energy-requests', 'Deployment/energy-profile-switcher',
      'OpenTelemetryCollector/energy',
    ]));
  });

  test.each<TargetClusterProps>([
    { kubernetesVersion: '1.27' },
    { openShift: true, agentImage: AGENT_IMAGE },
    { agentsFromConfigMap: true, monitoring: Monitoring.kubePrometheusStack({ release: 'kps' }) },
  ])('it gives no finding with a collector on the cluster %#', cluster => {
    expect(stackOf({ exporters, pricePerKwh: 0.21, rules: { format: RuleFormat.CONFIG_MAP } }, cluster).warnings).toEqual([]);
  });

  test('it may neither resize nor retune, even with an agent image', () => {
    const { all } = stackOf({ exporters }, withAgents);
    const verbs = ['Role', 'ClusterRole'].flatMap(all).flatMap(({ rules }) => rules).flatMap(rule => rule.verbs);
    expect([...new Set(verbs)].sort()).toEqual(['get', 'list', 'watch']);
  });
});

test.each<[string, EfficiencyStackProps, TargetClusterProps]>([
  ['rules dashboard', { exporters: [] }, {}],
  ['requestMetrics rules dashboard', {}, withAgents],
  ['requestMetrics rules dashboard', {}, { agentsFromConfigMap: true }],
  ['rules dashboard collector', { exporters }, {}],
  ['namespace powerMonitor rules dashboard', { powerMonitor: {}, createNamespace: true }, {}],
  ['kepler powerMonitor rules dashboard', { powerMonitor: metal, kepler: { collector: virtual } }, {}],
  ['requestMetrics rules', { without: [StackPart.KEPLER, StackPart.DASHBOARD] }, withAgents],
  ['dashboard', { without: [StackPart.REQUEST_METRICS, StackPart.RULES], createNamespace: false }, withAgents],
])('the parts can be %s (%#)', (parts, props, cluster) => {
  const { construct, warnings } = stackOf(props, { monitoring, ...cluster });
  expect([partsOf(construct), warnings]).toEqual([parts, []]);
});

describe('synthesis says what is missing', () => {
  test.each<[string, TargetClusterProps, RegExp]>([
    ['with no monitoring', {}, /no Prometheus loads a ConfigMap[^]*Monitoring.kubePrometheusStack/],
    ['on OpenShift', { openShift: true }, /Monitoring.serviceMonitors[^]*list test in namespacesWithoutLabelEnforcement/],
    ['on OpenShift with monitors', { openShift: true, monitoring: Monitoring.serviceMonitors() }, /confines these rules[^]*4.18/],
  ])('%s, until the format says that it is seen to', (_where, cluster, message) => {
    expect(stackOf({}, cluster).warnings.join()).toMatch(message);
    expect(stackOf({ rules: { format: RuleFormat.PROMETHEUS_RULE } }, cluster).warnings).toEqual([]);
  });

  test.each([monitoring, Monitoring.annotations()])('two default stacks give a finding %#', each => {
    const { warnings } = synth(chart => ['a', 'b'].map(id => new EfficiencyStack(chart, id)), { cluster: { monitoring: each } });
    expect(warnings.join()).toMatch(/records the same series as[^]*StackPart.REQUEST_METRICS/);
  });
});

describe('its dashboard has the panels whose series exist', () => {
  const seriesOf = ({ one }: ReturnType<typeof synth>) => {
    const panels = JSON.stringify(JSON.parse(one('ConfigMap', 'energy-dashboard').data['test.energy-dashboard.json']).panels);
    return ['team:', 'efficiency_requests', 'platform_watts', 'freed_requests', 'idle_requests'].filter(name => panels.includes(name));
  };

  test.each<[EfficiencyStackProps, TargetClusterProps, string[]]>([
    [{}, { monitoring }, ['team:', 'efficiency_requests']],
    [{ powerMonitor: {} }, { monitoring }, ['team:', 'efficiency_requests', 'platform_watts']],
    [{ exporters }, {}, []],
    [{ exporters, kubeStateMetricsNamespace: 'kube-system' }, {}, ['team:', 'efficiency_requests']],
    [{ exporters }, { agentImage: AGENT_IMAGE }, ['efficiency_requests']],
  ])('%#', (props, cluster, series) => expect(seriesOf(stackOf(props, cluster))).toEqual(series));

  test('with a right-sizer that comes later, beside it', () => {
    expect(seriesOf(synth(chart => {
      new EfficiencyStack(chart, 'energy');
      new RightSizer(chart, 'sizer').manageSelected({ namespaces: ['shop'] }, { mode: SizingMode.RECOMMEND });
    }, { cluster: withAgents }))).toEqual(['team:', 'efficiency_requests', 'freed_requests']);
  });
});

describe('its settings reach the parts', () => {
  test('a price gives a rule and a panel', () => {
    const textsOf = (props: EfficiencyStackProps) => ['energy-rules', 'energy-dashboard']
      .map(name => JSON.stringify(stackOf(props, {}).one('ConfigMap', name).data));
    const [rules, dashboard] = textsOf({ pricePerKwh: 0.2137 });
    expect(rules).toContain('0.2137');
    expect(dashboard).toMatch(/cost/i);
    expect(textsOf({})[1]).not.toMatch(/cost/i);
  });

  test('metadata is shared, and a part\'s own wins', () => {
    const { objects, one } = stackOf({
      metadata: { name: 'power', namespace: 'power', labels: { team: 'platform', tier: 'base' }, annotations: { owner: 'us' } },
      dashboard: { metadata: { name: 'board', namespace: 'grafana', labels: { tier: 'view' } } },
    }, {});
    expect(objects.filter(({ metadata }) => metadata.labels.team !== 'platform' || metadata.annotations.owner !== 'us')).toEqual([]);
    expect(one('ConfigMap', 'power-rules').metadata).toMatchObject({ namespace: 'power', labels: { tier: 'base' } });
    expect(one('ConfigMap', 'board').metadata).toMatchObject({ namespace: 'grafana', labels: { tier: 'view' } });
  });
});

describe('its collector', () => {
  const configOf = (objects: any[]) => parse(Object.values<string>(
    objects.find(({ kind, metadata }) => kind === 'ConfigMap' && metadata.name === 'energy-collector').data)[0]);

  test('sends every part\'s pods, and its own, to the exporters', () => {
    const { objects, all, warnings } = synth(chart => {
      const stack = new EfficiencyStack(chart, 'energy', { exporters, kepler: {} });
      stack.addRightSizer().manageSelected({ namespaces: ['shop'] }, { mode: SizingMode.RECOMMEND });
      stack.addProfileSwitcher();
    }, { cluster: withAgents });
    const config = configOf(objects);
    const { receivers, exporters: [exporter] } = config.service.pipelines.metrics;
    const receiver = receivers.find((id: string) => id !== 'prometheus/cluster');
    expect(config.exporters[exporter].endpoint).toBe('https://metrics.example.com/api/v1/write');

    const jobsOf = ({ metadata, spec }: any) => config.receivers[receiver].config.scrape_configs.filter((job: any) => {
      const [{ namespaces, selectors: [{ label }] }] = job.kubernetes_sd_configs;
      const selected = label.split(',').map((pair: string) => pair.split('='))
        .every(([key, value]: string[]) => spec.template.metadata.labels[key] === value);
      const ports = spec.template.spec.containers.flatMap((container: any) => container.ports ?? []);
      const kept = ports.some(({ name, containerPort }: any) => `${name};${containerPort}` === job.relabel_configs[0].regex);
      return namespaces.names.includes(metadata.namespace) && selected && kept;
    });
    expect(['DaemonSet', 'Deployment'].flatMap(all).map(workload => jobsOf(workload).length)).toEqual([1, 1, 1, 1, 1, 1]);
    expect(warnings).toEqual([]);
  });

  test('gathers what the rules need from the kubelets, whose certificates it verifies', () => {
    const coefficients = [{ nodeLabels: { 'example.com/pool': 'old' }, idleWattsPerCpu: 3, maxWattsPerCpu: 9 }];
    const jobOf = (props: EfficiencyStackProps) =>
      configOf(stackOf({ exporters, ...props }).objects).receivers['prometheus/cluster'].config.scrape_configs[0];
    const job = jobOf({ coefficients });
    expect(job).toMatchObject({ metrics_path: '/metrics/cadvisor', kubernetes_sd_configs: [{ role: 'node' }] });
    expect(job.relabel_configs.map((rule: any) => rule.target_label))
      .toEqual(['node', 'kubernetes_io_arch', 'node_kubernetes_io_instance_type', 'example_com_pool']);
    expect([job.tls_config, jobOf({ kubeletInsecureSkipVerify: true }).tls_config])
      .toEqual([{ ca_file: expect.stringMatching(/ca.crt$/) }, { insecure_skip_verify: true }]);

    const { one } = stackOf({ exporters });
    expect(one('ClusterRole', 'test.energy-kubelets').rules).toEqual([{ apiGroups: [''], resources: ['nodes/metrics'], verbs: ['get'] }]);
    expect(one('ClusterRoleBinding', 'test.energy-kubelets').subjects[0].name)
      .toBe(one('Deployment').spec.template.spec.serviceAccountName);
  });

  test('gathers every series of kube-state-metrics that the rules and the report read, from one namespace', () => {
    const { objects, one } = stackOf({ exporters, kubeStateMetricsNamespace: 'kube-system' });
    const [, job] = configOf(objects).receivers['prometheus/cluster'].config.scrape_configs;
    const report = ['queries', 'grouping'].map(file => readFileSync(join(__dirname, `../../src/cli/report/${file}.ts`), 'utf8'));
    const read = new Set(`${JSON.stringify(one('PrometheusRule'))}${report}`.match(/\bkube_\w+/g));
    const kept = new RegExp(`^(?:${job.metric_relabel_configs[0].regex})$`);
    expect([read.size > 10, [...read, 'kube_secret_info'].filter(name => !kept.test(name))]).toEqual([true, ['kube_secret_info']]);
    expect(job.kubernetes_sd_configs[0].namespaces).toEqual({ names: ['kube-system'] });
    expect(objects.find(({ kind, metadata }) => kind === 'Role' && metadata.namespace === 'kube-system').rules)
      .toMatchObject([{ resources: ['pods'] }]);
  });

  test('may read the kubelets under an account of the user\'s too', () => {
    const { one } = stackOf({ exporters, collector: { serviceAccountName: 'mine' } });
    expect(one('ClusterRoleBinding', 'test.energy-kubelets').subjects).toMatchObject([{ name: 'mine', namespace: 'test' }]);
  });

  test('scrapes each kubelet once, from every node or from replicas', () => {
    const local = stackOf({ exporters, collector: { mode: CollectorMode.DAEMON_SET } });
    expect(configOf(local.objects).receivers['prometheus/cluster'].config.scrape_configs[0].kubernetes_sd_configs[0].selectors)
      .toEqual([{ role: 'node', field: 'metadata.name=${env:K8S_NODE_NAME}' }]);
    expect(configOf(local.objects).receivers['prometheus/cluster'].config.scrape_configs[1].kubernetes_sd_configs[0].selectors)
      .toMatchObject([{ field: 'spec.nodeName=${env:K8S_NODE_NAME}' }]);
    const shared = stackOf({ exporters, collector: { operator: true, mode: CollectorMode.STATEFUL_SET, replicas: 3 } });
    const { targetAllocator, config } = shared.one('OpenTelemetryCollector').spec;
    expect([targetAllocator.enabled, Object.keys(config.receivers)]).toEqual([true, ['prometheus']]);
    expect([local.warnings, shared.warnings]).toEqual([[], []]);
  });

  test.each([[undefined, 'cluster'], ['paris-${x}', 'paris-$${x}']])('labels series with the cluster, named %s', (clusterName, value) => {
    const { processors, service } = configOf(stackOf({ exporters }, { monitoring, clusterName }).objects);
    expect(processors['attributes/cluster'].actions).toEqual([{ action: 'insert', key: 'cluster', value }]);
    expect(service.pipelines.metrics.processors).toContain('attributes/cluster');
  });

  test('is let through Kepler\'s NetworkPolicy', () => {
    const { one } = stackOf({ exporters, kepler: { networkPolicy: { scraperNamespaces: ['monitoring'] } } });
    const [, { namespaceSelector, podSelector }] = one('NetworkPolicy').spec.ingress[0].from;
    expect(namespaceSelector).toEqual({ matchLabels: { 'kubernetes.io/metadata.name': 'test' } });
    expect(podSelector).toEqual(one('Deployment').spec.selector);
  });

  test('takes settings, and targets of your own', () => {
    const { objects, one } = synth(chart => {
      const collector = { mode: CollectorMode.DAEMON_SET };
      const stack = new EfficiencyStack(chart, 'energy', { exporters, collector, without: [StackPart.KEPLER] });
      stack.collector!.scrape(new Kepler(chart, 'own'));
    });
    expect(one('DaemonSet', 'energy-collector')).toBeDefined();
    expect(JSON.stringify(configOf(objects))).toContain('test/own');
  });
});

describe('its namespace', () => {
  test('is not emitted unasked, whatever the parts', () => {
    expect(stackOf({ kepler: { collector: virtual }, powerMonitor: metal, exporters }, withAgents).all('Namespace')).toEqual([]);
  });

  test('is emitted once if a part asks for it too, and beside that of a part elsewhere', () => {
    const namespaces = (namespace?: string) =>
      namesOf(stackOf({ createNamespace: true, kepler: { createNamespace: true, metadata: { namespace } } }).all('Namespace'));
    expect([namespaces(), namespaces('power')]).toEqual([['Namespace/test'], ['Namespace/test', 'Namespace/power']]);
  });

  test.each<[string, (stack: EfficiencyStack, chart: Chart) => unknown, string | undefined]>([
    ['no pod that reaches into a node', () => undefined, undefined],
    ['a Kepler in another namespace', (_, chart) => new Kepler(chart, 'own', { metadata: { namespace: 'power' } }), undefined],
    ['a Kepler beside the stack', (_, chart) => new Kepler(chart, 'own'), 'privileged'],
    ['a right-sizer that comes later', stack => stack.addRightSizer(), 'privileged'],
  ])('is privileged only if it must be: %s', (_name, add, level) => {
    const props = { createNamespace: true, exporters, collector: { mode: CollectorMode.DAEMON_SET } };
    const { one } = synth(chart => add(new EfficiencyStack(chart, 'energy', props), chart), { cluster: withAgents });
    expect(one('Namespace').metadata.labels['pod-security.kubernetes.io/enforce']).toBe(level);
  });

  test('keeps the level that its user gave, where that will do', () => {
    const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
    expect(stackOf({ createNamespace: true, metadata: { labels } }).one('Namespace').metadata.labels).toMatchObject(labels);
  });

  test('admits its pods on OpenShift', () => {
    const { one } = stackOf({ createNamespace: true, kepler: {} }, { openShift: true });
    expect(one('Namespace').metadata.annotations).toMatchObject({ 'openshift.io/node-selector': '' });
    expect(one('SecurityContextConstraints').users).toEqual(['system:serviceaccount:test:energy-kepler']);
  });
});

test.each([
  ['a namespace', ['a', 'test'], ['b', 'test']],
  ['a name', ['energy', 'one'], ['energy', 'two']],
  ['all but the end of a long name', [`${'x'.repeat(50)}a`, 'test'], [`${'x'.repeat(50)}b`, 'test']],
])('two stacks that share %s share no object and no dashboard', (_what, ...stacks) => {
  const { objects, construct } = synth(chart => stacks.map(([name, namespace], index) => new EfficiencyStack(chart, `stack-${index}`, {
    metadata: { name, namespace },
    kepler: { collector: { nodeSelector: { pool: `pool-${index}` } } },
    exporters,
  })), { cluster: withAgents });
  const references = objects.map(({ kind, metadata }) => `${kind}/${metadata.namespace}/${metadata.name}`);
  expect([...new Set(references)]).toEqual(references);
  expect(construct[0].dashboard!.uid).not.toBe(construct[1].dashboard!.uid);
});

describe('it refuses', () => {
  test.each<[object, RegExp]>([
    [{ pricePerKWh: 1 }, /^chart\/energy: pricePerKWh is not a known field; did you mean "pricePerKwh"/],
    [{ without: ['keplr'] }, /without\[0\] is "keplr".*did you mean "kepler"/],
    [{ without: [StackPart.KEPLER], kepler: {} }, /kepler is set, but without leaves out the part "kepler"; remove one/],
    [{ without: [StackPart.RULES], pricePerKwh: 1 }, /pricePerKwh is set, but without leaves out the part "rules"/],
    [{ pricePerKwh: 1, rules: { pricePerKwh: 2 } }, /rules.pricePerKwh is also set on the stack/],
    [{ dashboard: false }, /dashboard is false/],
    [{ kepler: { metadata: { labels: 'team' } } }, /kepler.metadata.labels is "team", but must be a map/],
    [{ metadata: 'energy' }, /metadata is "energy", but must be a map/],
    [{ collector: {} }, /collector is set, but there is nowhere to send data; set exporters/],
    [{ exporters: ['https://otlp.example.com'] }, /exporters\[0\] is .*must be a CollectorExporter/],
    [{ createNamespace: true, metadata: { namespace: 'default' } }, /createNamespace is true, but the namespace "default" belongs/],
    [{ requestMetrics: {} }, /runs an agent, but no TargetCluster above it provides one/],
    [{ kepler: { createNamespace: 'maybe' } }, /kepler.createNamespace is "maybe"/],
    [{ namespace: 'energy' }, /namespace is not a known field/],
    [{ kubeletInsecureSkipVerify: true }, /there is nowhere to send data/],
    [{ pue: 140 }, /pue is 140.*a factor/],
    [{ coefficients: [{ nodeLabels: { a: 'b' }, idleWattsPerCpu: 120, maxWattsPerCpu: 400 }] }, /maxWattsPerCpu is 400.*divide the node's/],
    [{ pricePerKwh: -1 }, /pricePerKwh is -1/],
    [{ dashboard: { titel: 'Power' } }, /^chart\/energy: dashboard.titel is not a known field/],
  ])('%j', (props, message) => {
    const chart = new Chart(new App(), 'chart', { namespace: 'test' });
    expect(() => new EfficiencyStack(chart, 'energy', props)).toThrow(message);
  });

  test('a faulty agent, or a second one', () => {
    const stack = new EfficiencyStack(new Chart(new TargetCluster(new App(), 'prod', withAgents), 'chart'), 'energy');
    expect(() => stack.addRightSizer({ metadata: 'x' } as any)).toThrow(/metadata is "x"/);
    expect(stack.rightSizer).toBeUndefined();
    expect(stack.addRightSizer()).toBe(stack.rightSizer);
    expect(() => stack.addRightSizer()).toThrow('prod/chart/energy: already has a RightSizer; use that one');
  });
});
