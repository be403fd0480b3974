import { ApiObject, App, Chart, Duration, Include, JsonPatch, Size, Yaml } from 'cdk8s';
import * as kplus27 from 'cdk8s-plus-27';
import * as kplus33 from 'cdk8s-plus-33';
import { web } from './rules/fixtures';
import { CollectorExporter, CollectorMode, CollectorReceiver, OtelCollector } from '../../src/otel';
import { RightSizer, RightSizerProps, SizedResource, SizingMode, SizingPolicy } from '../../src/rightsizing';
import { orderFor, parseOrders, policyFor } from '../../src/rightsizing/model/orders';
import { ALL_RULES } from '../../src/stack/rules';
import { TargetCluster } from '../../src/stack/target-cluster';
import { findingsOf } from '../support/check';
import { synth, tempFile } from '../support/synth';

const cluster = { agentImage: 'registry.example.com/agents:1' };
const SHOP = { namespaces: ['shop'] };
const RECOMMEND = { mode: SizingMode.RECOMMEND };
const LIMITS = { mode: SizingMode.REQUESTS_AND_LIMITS };

function build(enrol: (sizer: RightSizer, chart: Chart) => unknown, props: RightSizerProps = {}, settings = {}) {
  const result = synth(chart => {
    const sizer = new RightSizer(chart, 'sizer', props);
    enrol(sizer, chart);
    return sizer;
  }, { cluster: { ...cluster, ...settings } });
  const text = result.one('ConfigMap', 'sizer-orders').data['orders.json'];
  return { ...result, text, orders: JSON.parse(text).orders, pod: result.one('DaemonSet', 'sizer').spec.template.spec };
}

const under = (policy: SizingPolicy, props?: RightSizerProps, settings?: object) =>
  build(sizer => sizer.manageSelected(SHOP, policy), props, settings);
const include = (chart: Chart, ...objects: object[]) => new Include(chart, 'helm', { url: tempFile(Yaml.stringify(...objects)) });

describe('the agent', () => {
  test('has names and a selector that never change', () => {
    const { objects, one, warnings } = under(LIMITS);
    expect(objects.map(({ kind, metadata }) => `${kind}/${metadata.namespace}/${metadata.name}`).sort()).toEqual([
      'ConfigMap/test/sizer-history.shop', 'ConfigMap/test/sizer-orders', 'DaemonSet/test/sizer', 'ResourceQuota/test/sizer-agent-priority',
      'Role/shop/test.sizer', 'Role/test/sizer-history', 'RoleBinding/shop/test.sizer', 'RoleBinding/test/sizer-history',
      'Service/test/sizer', 'ServiceAccount/test/sizer',
    ]);
    expect(one('DaemonSet').spec.selector.matchLabels).toEqual({
      'app.kubernetes.io/name': 'right-sizer', 'app.kubernetes.io/instance': 'sizer', 'app.kubernetes.io/component': 'agent',
    });
    expect(warnings).toEqual([]);
  });

  test('exposes each object as a member', () => {
    const settings = { openShift: true, agentImage: undefined, agentsFromConfigMap: true };
    const { construct: sizer } = under({ ...LIMITS, memory: { min: '64Mi' } }, { createNamespace: true }, settings);
    const members = [...Object.values(sizer), ...sizer.roles, ...sizer.roleBindings, ...sizer.historyConfigMaps];
    const objects = sizer.node.findAll().filter(child => child instanceof ApiObject);
    expect(objects).toHaveLength(15);
    expect(ApiObject.of(sizer)).toBe(sizer.daemonSet);
    expect(objects.filter(child => !members.includes(child))).toEqual([]);
  });

  test.each([
    [LIMITS, false],
    [{ ...RECOMMEND, reclaim: true }, false],
    [{ ...LIMITS, reclaim: true, resources: [SizedResource.CPU] }, false],
    [{ ...LIMITS, containers: { cache: { reclaim: true } } }, false],
    [{ ...LIMITS, containers: { cache: { reclaim: true, memory: { min: '64Mi' } } } }, true],
    [{ mode: SizingMode.RESTORE, reclaim: true }, true],
  ])('under %j writes to the host as root: %s', (policy, writes) => {
    const { pod, one } = under(policy, {}, { openShift: true });
    const user = writes ? 0 : 65534;
    expect(pod.securityContext).toMatchObject({ runAsUser: user, runAsNonRoot: !writes });
    expect(pod.containers[0].volumeMounts).toContainEqual({ name: 'cgroups', mountPath: '/host/cgroup', readOnly: !writes });
    expect(pod.containers[0].securityContext).toMatchObject({ allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } });
    expect(one('SecurityContextConstraints')).toMatchObject({
      allowPrivilegedContainer: false,
      allowHostPID: false,
      allowHostDirVolumePlugin: true,
      runAsUser: { type: 'MustRunAs', uid: user },
      seLinuxContext: { type: writes ? 'RunAsAny' : 'MustRunAs' },
    });
  });

  test('may resize only where a policy does more than recommend', () => {
    const { all } = build(sizer => {
      sizer.manageSelected({ namespaces: ['blog', 'shop'] }, RECOMMEND);
      sizer.manageSelected({ ...SHOP, labels: { tier: 'backend' } }, LIMITS);
    });
    const mayResize = all('Role').map(({ metadata, rules }) => [metadata.namespace, JSON.stringify(rules).includes('pods/resize')]);
    expect(mayResize).toEqual(expect.arrayContaining([['blog', false], ['shop', true], ['test', false]]));
  });

  test.each<[Record<string, string>, SizingPolicy, string | undefined]>([
    [{}, LIMITS, 'restore'],
    [{ 'team': 'a', 'app.kubernetes.io/component': 'agent' }, LIMITS, 'restore'],
    [{}, RECOMMEND, 'recommend'],
    [{ team: 'b' }, LIMITS, undefined],
  ])('does not shrink itself when %j is selected in its namespace under %j', (labels, policy, mode) => {
    const selection = { namespaces: ['test'], labels };
    const { text, one, warnings } = build(sizer => sizer.manageSelected(selection, policy), { podLabels: { team: 'a' } });
    const pod = { namespace: 'test', ...one('DaemonSet').spec.template.metadata, workload: { kind: 'DaemonSet', name: 'sizer' } };
    expect([orderFor(parseOrders(text), pod)?.policy?.mode, warnings]).toEqual([mode, []]);
  });

  test('may write only its own history, which applying again leaves alone', () => {
    const { one } = build(sizer => sizer.manageSelected({ namespaces: ['shop', 'blog'] }, RECOMMEND));
    const resourceNames = ['sizer-history.blog', 'sizer-history.shop'];
    expect(one('Role', 'sizer-history').rules)
      .toEqual([{ apiGroups: [''], resources: ['configmaps'], resourceNames, verbs: ['get', 'patch'] }]);
    expect(one('ConfigMap', 'sizer-history.shop')).not.toHaveProperty('data');
    expect(build(() => undefined).all('Role')).toEqual([]);
  });

  test('cannot be preempted, unless it is given another class', () => {
    expect(under(LIMITS).pod.priorityClassName).toBe('system-node-critical');
    const { pod, all } = under(LIMITS, { priorityClassName: 'platform' });
    expect([pod.priorityClassName, all('ResourceQuota')]).toEqual(['platform', []]);
  });

  test('is not restarted by a new policy', () => {
    expect(under({ ...LIMITS, headroom: 1 }).one('DaemonSet')).toEqual(under(RECOMMEND).one('DaemonSet'));
  });

  test('takes its options', () => {
    const { pod, one } = under(LIMITS, { resizesPerMinute: 5, nodeSelector: { pool: 'a' }, resources: {}, createNamespace: true });
    expect(pod.containers[0].args).toContain('--resizes-per-minute=5');
    expect(pod.containers[0].resources).toBeUndefined();
    expect(pod.nodeSelector).toEqual({ 'pool': 'a', 'kubernetes.io/os': 'linux' });
    expect(one('Namespace').metadata.labels['pod-security.kubernetes.io/enforce']).toBe('privileged');
  });

  test('is found by Prometheus and by a collector', () => {
    const { one, construct } = under(LIMITS);
    const { metadata } = one('DaemonSet').spec.template;
    expect(metadata.annotations).toMatchObject({ 'prometheus.io/scrape': 'true', 'prometheus.io/port': '8080' });
    expect(construct.metricsEndpoint).toMatchObject({ podLabels: metadata.labels, port: 8080 });
  });
});

test('every setting of a policy reaches the agent', () => {
  const memory = { targetPressureMicros: 500, maxIncrease: 1, maxDecrease: 0.05, increaseCoefficient: 4, decreaseCoefficient: 3 };
  const cpu = { targetAverage: 0.6, maxIncrease: 2, maxDecrease: 0.2, coefficient: 0 };
  const { text } = under({
    ...LIMITS,
    headroom: 0.5,
    minHistory: Duration.hours(2),
    memory: { ...memory, min: '64Mi', max: '1G', interval: Duration.minutes(1) },
    cpu: { ...cpu, min: '10m', max: '2', interval: Duration.seconds(3) },
    containers: { cache: { reclaim: true, resources: [SizedResource.MEMORY], memory: { interval: Duration.seconds(2) } } },
    excludeContainers: ['proxy'],
  });
  const order = orderFor(parseOrders(text), { namespace: 'shop' })!;
  expect(policyFor(order, 'cache')).toEqual({
    mode: 'requests-and-limits',
    resources: ['memory'],
    keptAtDeclared: { memory: [], cpu: [] },
    headroom: 0.5,
    requestMargin: { memory: 1.5, cpu: 1 / 0.6 },
    minHistorySeconds: { resizing: 7200, recommending: 7200 },
    reclaim: true,
    memory: { ...memory, minBytes: 2 ** 26, maxBytes: 1e9, intervalSeconds: 2 },
    cpu: { ...cpu, minMillis: 10, maxMillis: 2000, intervalSeconds: 3 },
  });
  expect(policyFor(order, 'app')?.memory.intervalSeconds).toBe(60);
  expect(policyFor(order, 'proxy')).toBeUndefined();
});

describe('manage', () => {
  const metadata = { name: 'web', namespace: 'shop' };
  const containers = [{ image: 'registry.example.com/web:1' }];
  const { spec } = web();
  const l1Container = { name: 'app', resources: { requests: { cpu: kplus27.k8s.Quantity.fromString('1') } } };
  const collector = (chart: Chart, props = {}) => {
    const made = new OtelCollector(chart, 'web', { metadata, ...props });
    made.addPipeline('traces', { receivers: [CollectorReceiver.otlp()], exporters: [CollectorExporter.debug()] });
    return made;
  };

  test.each<[string, (chart: Chart) => any, string]>([
    ['cdk8s-plus-27', chart => new kplus27.Deployment(chart, 'web', { metadata, containers }), 'Deployment/web'],
    ['cdk8s-plus-33', chart => new kplus33.DaemonSet(chart, 'web', { metadata, containers }), 'DaemonSet/web'],
    ['a generated class',
      chart => new kplus27.k8s.KubeJob(chart, 'web', { metadata, spec: { template: { spec: { containers: [l1Container] } } } }), 'Job/web'],
    ['an Include', chart => include(chart, { apiVersion: 'v1', kind: 'Service', metadata }, web()), 'Deployment/web'],
    ['an OtelCollector', collector, 'Deployment/web-collector'],
  ])('names the workload of %s, and leaves it as it was', (_name, define, workload) => {
    const policy = { mode: SizingMode.REQUESTS };
    const { orders, objects } = build((sizer, chart) => sizer.manage(define(chart), policy));
    expect(orders).toEqual([{ ...SHOP, workload, policy }]);
    expect(objects).toEqual(expect.arrayContaining(synth(define, { cluster }).objects));
  });

  test('reads the workload as it is at synthesis, and the policy as it was given', () => {
    const { orders } = build((sizer, chart) => {
      const deployment = new kplus33.Deployment(chart, 'web');
      const policy = { ...LIMITS, excludeContainers: [] as string[] };
      sizer.manage(deployment, policy);
      policy.excludeContainers.push('main');
      deployment.addContainer(containers[0]);
      ApiObject.of(deployment).addJsonPatch(JsonPatch.replace('/metadata/name', 'renamed'));
    });
    expect(orders).toEqual([{ namespaces: ['test'], workload: 'Deployment/renamed', policy: { ...LIMITS, excludeContainers: [] } }]);
  });

  test('picks one of several by name', () => {
    const several = [web(), { ...web(), kind: 'StatefulSet' }, web({}, {}, { name: 'api' })];
    const { orders } = build((sizer, chart) => {
      const helm = include(chart, ...several);
      sizer.manage(helm, LIMITS, 'api');
      sizer.manage(helm, LIMITS, 'StatefulSet/web');
    });
    expect(orders.map(({ workload }: any) => workload)).toEqual(['Deployment/api', 'StatefulSet/web']);
  });

  test.each<[string, (sizer: RightSizer, chart: Chart) => unknown, RegExp]>([
    ['what is no construct', sizer => sizer.manage('web' as any, LIMITS), /sizer: workload is "web", not a construct/],
    ['a construct without a workload', (sizer, chart) => sizer.manage(new kplus33.ConfigMap(chart, 'map'), LIMITS), /holds no DaemonSet/],
    ['one with several', (sizer, chart) => sizer.manage(include(chart, web(), web({}, {}, { name: 'api' })), LIMITS),
      /holds 2 workloads; set name to "Deployment\/web" or "Deployment\/api"/],
    ['a misspelt name', (sizer, chart) => sizer.manage(include(chart, web()), LIMITS, 'wep'), /name is "wep".*did you mean "web"/],
    ['a workload of another cluster',
      (sizer, chart) => sizer.manage(include(new Chart(new TargetCluster(App.of(chart), 'other'), 'shop'), web()), LIMITS),
      /is for another cluster/],
    ['a sidecar collector', (sizer, chart) => sizer.manage(collector(chart, { mode: CollectorMode.SIDECAR }), LIMITS),
      /no pods of a known name/],
    ['a namespace that a patch changes', (sizer, chart) => {
      const deployment = new ApiObject(chart, 'web', { apiVersion: 'apps/v1', kind: 'Deployment', spec });
      sizer.manage(deployment, LIMITS);
      deployment.addJsonPatch(JsonPatch.add('/metadata/namespace', 'shop'));
    }, /a patch moves from the namespace "test" to "shop"/],
  ])('refuses %s', (_name, enrol, message) => {
    expect(() => build(enrol)).toThrow(message);
  });
});

describe('the checks', () => {
  const unsized = web({ resources: {} });

  test('judge included Helm output in another chart of the cluster', () => {
    expect(() => build((sizer, chart) => {
      sizer.manageSelected({ ...SHOP, labels: { tier: 'backend' } }, LIMITS);
      include(new Chart(chart.node.scope!, 'shop'), unsized);
    })).toThrow(/rightsize-best-effort/);
  });

  test.each(['the same chart', 'another chart'])('judge a workload beside the TargetCluster, in %s', where => {
    expect(() => synth(chart => new RightSizer(new TargetCluster(chart, 'cluster', cluster), 'sizer')
      .manage(new ApiObject(where === 'the same chart' ? chart : new Chart(App.of(chart), 'shop'), 'web', unsized), LIMITS)))
      .toThrow(/rightsize-best-effort/);
  });

  test.each<[SizingPolicy, RightSizerProps, string[], RegExp]>([
    [{ ...LIMITS, cpu: { min: '80' } }, {}, ['shop'], /rightsize-cpu-unit.*means 80 cores.*"80m"/s],
    [{ ...LIMITS, containers: { app: { cpu: { max: '500' } } } }, {}, ['shop'], /rightsize-cpu-unit.*"500m"/s],
    [{ ...LIMITS, reclaim: true }, {}, ['shop'], /rightsize-idle-reclaim.*set memory.min/s],
    [LIMITS, {}, ['shop', 'kube-system'], /rightsize-system-namespace.*"kube-system"/s],
  ])('warn of %j %j in %j without seeing a workload', (policy, props, namespaces, warning) => {
    expect(build(sizer => sizer.manageSelected({ namespaces }, policy), props).warnings).toEqual([expect.stringMatching(warning)]);
  });

  test('refuse the agent\'s own memory in millibytes', () => {
    expect(() => under(LIMITS, { resources: { limits: { memory: '512m' } } })).toThrow(/512Mi/);
  });

  test('refuse an old cluster', () => {
    expect(() => under(RECOMMEND, {}, { kubernetesVersion: '1.32' })).toThrow(/needs Kubernetes 1.33/);
  });

  test('find nothing in the written YAML, until its mode is edited', () => {
    const containers = [{ image: 'web:1' }];
    const { yaml } = build((sizer, chart) => sizer.manage(new kplus33.Deployment(chart, 'web', { containers }), RECOMMEND));
    expect(findingsOf(ALL_RULES, yaml)).toEqual([]);
    const edited = yaml.replace('"recommend"', '"requests"');
    expect(findingsOf(ALL_RULES, edited).map(({ rule }) => rule)).toEqual(['rightsize-missing-permissions']);
  });
});

describe('bad input', () => {
  const inChart = () => new Chart(new TargetCluster(new App(), 'cluster', cluster), 'chart');

  test.each<[any, any, RegExp]>([
    [undefined, LIMITS, /sizer: selection is missing/],
    [{ namespaces: [] }, LIMITS, /selection.namespaces is empty/],
    [{ namespaces: ['*'] }, LIMITS, /namespaces\[0\] is "\*", which is not a namespace/],
    [{ ...SHOP, label: {} }, LIMITS, /did you mean "labels"/],
    [{ ...SHOP, labels: { tier: 'a b' } }, LIMITS, /not a label value/],
    [SHOP, undefined, /policy is missing/],
    [SHOP, {}, /policy.mode is missing/],
    [SHOP, { ...LIMITS, exclude: [] }, /policy.exclude is not a known field/],
    [SHOP, { ...LIMITS, headroom: 25 }, /headroom is 25, which is out of range/],
    [SHOP, { ...LIMITS, headroom: NaN }, /headroom is NaN/],
    [SHOP, { ...LIMITS, resources: [] }, /lists no resource/],
    [SHOP, { ...LIMITS, reclaim: 'yes' }, /must be true or false/],
    [SHOP, { ...LIMITS, memory: { min: '2Gi', max: '1Gi' } }, /policy.memory.min is "2Gi", above max \(1024Mi\)/],
    [SHOP, { ...LIMITS, cpu: { max: '50m' } }, /cpu.max is "50m", below min \(80m\)/],
    [SHOP, { ...LIMITS, cpu: { min: '2' }, containers: { app: { cpu: { max: '1' } } } }, /containers.app.cpu.max is "1", below min \(2\)/],
    [SHOP, { ...LIMITS, memory: { min: '512m' } }, /memory.min is "512m", which is less than a byte; write "512Mi"/],
    [SHOP, { ...LIMITS, memory: { max: '512' } }, /use at least 6Mi, written like "128Mi"/],
    [SHOP, { ...LIMITS, memory: { max: Size.gibibytes(1) } }, /max is a map, but must be text/],
    [SHOP, { ...LIMITS, memory: { interval: 10 } }, /must be a Duration/],
    [SHOP, { ...LIMITS, cpu: { interval: Duration.millis(500) } }, /cpu.interval is 500 ms, which is too short/],
    [SHOP, { ...LIMITS, cpu: { intervals: 1 } }, /did you mean "interval"/],
    [SHOP, { ...LIMITS, containers: { app: RECOMMEND } }, /containers.app.mode is not a known field/],
    [SHOP, { ...LIMITS, containers: { app: {} }, excludeContainers: ['app'] }, /remove one of the two/],
    [SHOP, { ...LIMITS, excludeContainers: 'app' }, /must be a list/],
  ])('to manageSelected is refused, and grants nothing (%#)', (selection, policy, message) => {
    const sizer = new RightSizer(inChart(), 'sizer');
    expect(() => sizer.manageSelected(selection, policy)).toThrow(message);
    expect(sizer.roles).toEqual([]);
  });

  test.each<[any, RegExp]>([
    [{ resizesPerMinute: 0 }, /resizesPerMinute is 0/],
    [{ reclaim: true }, /reclaim is not a known field/],
    [{ createNamespace: true }, /"default" belongs to the cluster/],
    [{ resources: { limits: { memory: 'lots' } } }, /not a quantity/],
  ])('among the props is refused, and adds no object (%#)', (props, message) => {
    const chart = inChart();
    expect(() => new RightSizer(chart, 'sizer', props)).toThrow(message);
    expect(chart.node.findAll().filter(construct => construct instanceof ApiObject).length).toBe(0);
  });
});

describe('the right to restore', () => {
  const keptUnder = (policy: SizingPolicy) => under(policy).objects
    .filter(({ metadata }) => metadata.annotations?.['kustomize.toolkit.fluxcd.io/prune'] === 'disabled');

  test.each<SizingPolicy>([
    { ...LIMITS, memory: { min: '64Mi' } },
    { ...LIMITS, containers: { cache: { cpu: { min: '100m' } } } },
  ])('outlives a policy that lowers a limit: %j', policy => {
    const [role, binding] = keptUnder(policy);
    const annotations = { 'argocd.argoproj.io/sync-options': 'Prune=false' };
    const metadata = { namespace: 'shop', name: 'test.sizer-restore', annotations };
    expect([role, binding]).toMatchObject([{ kind: 'Role', metadata }, { metadata, subjects: [{ name: 'sizer', namespace: 'test' }] }]);
    expect(role.rules).toEqual(under({ mode: SizingMode.RESTORE }).one('Role', 'test.sizer').rules);
  });

  test.each([LIMITS, { mode: SizingMode.REQUESTS, memory: { min: '64Mi' } }])('goes with one that lowers none: %j', policy => {
    expect(keptUnder(policy)).toEqual([]);
  });
});
