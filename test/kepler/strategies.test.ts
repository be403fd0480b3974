import { App, Chart } from 'cdk8s';
import fc from 'fast-check';
import { containerOf, everyLabelling, ignoredIn, kepler, matches, podOf, runsOn } from './support';
import { render } from '../../src/cluster/objects';
import { Kepler, KeplerProps, KeplerStrategy, ModelCatalog, ModelFilter } from '../../src/kepler';
import { NODE_LABELS, NODE_NAMES, strategySelector } from '../support/arbitrary-kepler';

const build = (props: KeplerProps) => new Kepler(new Chart(new App(), 'chart'), 'kepler', props);
const groupsOf = (...strategies: KeplerStrategy[]) => build({ estimator: { strategies } }).nodeGroups;
const modelOf = (strategy: KeplerStrategy) => groupsOf(strategy)[1].model!;
const pool = (name: string) => ({ nodeSelector: { pool: name } });
const where = (key: string, operator: string, ...values: string[]) => ({ matchExpressions: [{ key, operator, values }] });
const requiring = (...nodeSelectorTerms: any[]) =>
  ({ nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } } });

describe('node groups', () => {
  const choices = Object.entries(NODE_LABELS).map(([key, values]) => [key, [undefined, ...values, 'x']]);
  const labellings = everyLabelling(Object.fromEntries(choices));
  const machines: Array<Record<string, string>> = [
    { 'kubernetes.io/os': 'linux', 'kubernetes.io/arch': 'amd64' },
    { 'kubernetes.io/os': 'linux', 'kubernetes.io/arch': 'arm64' },
    { 'kubernetes.io/os': 'linux' },
    { 'kubernetes.io/os': 'windows', 'kubernetes.io/arch': 'amd64' },
    { 'kubernetes.io/os': 'linux', 'kubernetes.io/arch': 'amd64', 'eks.amazonaws.com/compute-type': 'fargate' },
  ];
  const nodes = labellings.flatMap(labels => machines.flatMap(machine =>
    [...NODE_NAMES, 'another'].map(name => ({ name, labels: { ...labels, ...machine } }))));

  test('every eligible node runs exactly one collector, that of the first strategy that selects it', () => {
    const narrowing = fc.constantFrom({}, {}, { nodeSelector: { zone: 'a' } }, { affinity: requiring(where('pool', 'NotIn', 'edge')) });
    fc.assert(fc.property(fc.array(strategySelector, { minLength: 1, maxLength: 5 }), narrowing, (strategies, collector: any) => {
      const groups = build({ collector, estimator: { strategies } }).nodeGroups
        .map(({ name, daemonSet }) => ({ name, ...render(daemonSet) }));
      // A group's name depends on its selector alone, which is how it is recognized here.
      const names = strategies.map(strategy => groupsOf(strategy)[1]?.name);
      const required = collector.affinity?.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms;

      const wrong = nodes.filter(node => {
        const { labels } = node;
        const eligible = labels['kubernetes.io/os'] === 'linux' && !labels['eks.amazonaws.com/compute-type']
          && matches(node, collector.nodeSelector, required);
        const first = strategies.findIndex(({ nodeSelector, nodeSelectorTerms: terms }) =>
          matches(node, nodeSelector, terms?.length ? terms : undefined));
        const expected = first >= 0 && labels['kubernetes.io/arch'] === 'amd64' ? names[first] : 'plain';
        return groups.filter(group => runsOn(node, group)).map(({ name }) => name).join() !== (eligible ? expected : '');
      });
      expect(wrong.slice(0, 1)).toEqual([]);
    }), { seed: 4, numRuns: 100 });
  });

  test('adding an unrelated group changes no other group of a strategy, and renames none', () => {
    const before = kepler({ estimator: { strategies: [pool('general'), pool('batch')] } }).all('DaemonSet');
    const after = kepler({ estimator: { strategies: [pool('edge'), pool('general'), pool('batch')] } }).all('DaemonSet');
    expect(after.slice(2)).toEqual(before.slice(1));
    expect([after[0].metadata, after[0].spec.selector]).toEqual([before[0].metadata, before[0].spec.selector]);
  });

  test('the strategy for all nodes is the default', () => {
    expect(kepler({ estimator: { strategies: [{}] } }).yaml).toBe(kepler().yaml);
  });

  test('a name depends on neither the model, the order of values nor the way of writing', () => {
    const nameOf = (strategy: KeplerStrategy) => groupsOf(strategy)[1].name;
    expect(nameOf({ ...pool('general'), nodeType: 3 })).toBe('general-5d42100b');
    expect(nameOf({ nodeSelectorTerms: [where('pool', 'In', 'general')] })).toBe('general-5d42100b');
    expect(nameOf({ nodeSelectorTerms: [where('pool', 'In', 'general', 'batch')] })).toBe('batch-general-a627cdf8');
    expect(nameOf({ nodeSelectorTerms: [where('pool', 'In', 'batch', 'general')] })).toBe('batch-general-a627cdf8');
    expect(nameOf({ nodeSelector: { tier: 'general' } })).not.toBe('general-5d42100b');
    expect(nameOf({ ...pool('general'), name: 'web-pool' })).toBe('web-pool');
  });

  test('each DaemonSet selects its own pods only, and the Service selects them all', () => {
    const { all, one, construct } = kepler({ estimator: { strategies: [pool('a'), pool('b'), {}] }, modelServer: {} });
    const selected = (selector: Record<string, string>) => [...all('DaemonSet'), one('Deployment')]
      .filter(({ spec }) => matches({ name: '', labels: spec.template.metadata.labels }, selector));
    for (const daemonSet of all('DaemonSet')) expect(selected(daemonSet.spec.selector.matchLabels)).toEqual([daemonSet]);
    expect(selected(one('Service', 'kepler').spec.selector)).toEqual(all('DaemonSet'));
    expect(selected(construct.metricsEndpoint.podLabels)).toHaveLength(4);
  });

  test('a pinned group never asks the model server', () => {
    const { one } = kepler({ estimator: { strategies: [{ ...pool('a'), name: 'a' }] }, modelServer: {} });
    expect(one('ConfigMap', 'kepler-a').data.MODEL_SERVER_ENABLE).toBe('false');
    expect(one('ConfigMap', 'kepler-a').data.MODEL_SERVER_URL).toBeUndefined();
    expect(containerOf(one('DaemonSet', 'kepler-a'), 'wait-for-model-server')).toBeUndefined();
    expect(one('ConfigMap', 'kepler').data.MODEL_SERVER_ENABLE).toBe('true');
  });

  test('ninety pools in zones stay within the limit', () => {
    const strategies = Array.from({ length: 90 }, (_, index) => ({ nodeSelector: { pool: `p${index}`, zone: `z${index % 7}` } }));
    expect(groupsOf(...strategies)).toHaveLength(91);
  });

  test('a bound works where the collector is kept to nodes with a number', () => {
    const { all } = kepler({
      collector: { affinity: requiring(where('cores', 'Gt', '0')) },
      estimator: { strategies: [{ name: 'large', nodeSelectorTerms: [where('cores', 'Gt', '16')] }] },
    });
    const runningOn = (cores: string) => all('DaemonSet')
      .filter(each => runsOn({ name: 'n', labels: { ...machines[0], cores } }, each)).map(({ metadata }) => metadata.name);
    expect(['16', '17', 'many'].map(runningOn)).toEqual([['kepler'], ['kepler-large'], []]);
  });

  test('an image for more architectures takes those nodes too', () => {
    const { all } = kepler({ estimator: { image: 'registry.example.com/estimator:1', architectures: ['amd64', 'arm64'] } });
    expect(all('DaemonSet').filter(each => runsOn({ name: 'n', labels: machines[1] }, each)).map(podOf))
      .toMatchObject([{ initContainers: Array(2).fill({ image: 'registry.example.com/estimator:1' }) }]);
  });

  test.each<[string, KeplerProps['estimator'], RegExp]>([
    ['is shadowed', { strategies: [{}, pool('a')] }, /strategies\[1\], because earlier strategies take all/],
    ['contradicts itself', { strategies: [{ ...pool('a'), nodeSelectorTerms: [where('pool', 'In', 'b')] }] }, /no node that runs/],
    ['has no estimator', { enabled: false, strategies: [pool('a')] }, /because the estimator is off/],
    ['misspells a value', { strategies: [{ filters: [ModelFilter.excluding('trainer', ['XGBoostFitTrainer'])] }] }, /"XgboostFitTrainer"/],
  ])('warns of a strategy that %s', (_name, estimator, message) => {
    expect(ignoredIn(kepler({ estimator }).warnings)).toEqual([expect.stringMatching(message)]);
  });

  const unrelated = Array.from({ length: 9 }, (_, index) => ({ nodeSelector: { [`a${index}`]: 'x', [`b${index}`]: 'x' } }));
  test.each<[string, KeplerStrategy[], RegExp]>([
    ['a bound on any label', [{ nodeSelectorTerms: [where('cores', 'Gt', '16')] }], /strategies\[0\] uses Gt on "cores".*with In/],
    ['selectors that multiply', unrelated, /strategies\[6\] needs more than the limit of 100/],
    ['too many groups', Array.from({ length: 101 }, (_, index) => pool(`p${index}`)), /101 different selectors, above the limit of 100/],
    ['arm64 with the stock image', [{ nodeSelector: { 'kubernetes.io/arch': 'arm64' } }], /cannot run the estimator's image/],
    ['another field', [{ nodeSelectorTerms: [{ matchFields: where('spec.x', 'In', 'a').matchExpressions }] }], /metadata\.name/],
    ['one name twice', [{ ...pool('a'), name: 'x' }, { ...pool('b'), name: 'x' }], /strategies\[1\]\.name is "x", like/],
    ['a name of ours', [{ name: 'model-server' }], /uses itself/],
    ['two node types for one selector', [{ nodeType: 1 }, { nodeType: 2 }], /strategies\[1\]\.nodeType differs from/],
  ])('refuses %s', (_name, strategies, message) => {
    expect(() => groupsOf(...strategies)).toThrow(message);
  });
});

describe('the choice of a model', () => {
  test.each<[string, KeplerStrategy, string]>([
    ['the lowest error of node type 0', {}, 'KNeighborsRegressorTrainer_0'],
    ['the lowest error of the node type', { nodeType: 2 }, 'GradientBoostingRegressorTrainer_2'],
    ['inclusive bounds', { filters: [ModelFilter.between('mae', { min: 39.6, max: 39.6 })] }, 'GradientBoostingRegressorTrainer_0'],
    ['another figure', { filters: [ModelFilter.between('mape', { max: 4 })] }, 'GradientBoostingRegressorTrainer_0'],
    ['a list of values', { filters: [ModelFilter.among('model_class', ['curvefit'])] }, 'LogarithmicRegressionTrainer_0'],
    ['an exclusion', { filters: [ModelFilter.excluding('model_class', ['scikit'])] }, 'XgboostFitTrainer_0'],
    ['any node type by model_name', { filters: [ModelFilter.equalTo('model_name', 'SGDRegressorTrainer_4')] }, 'SGDRegressorTrainer_4'],
    ['any node type by node_type', { filters: [ModelFilter.among('node_type', ['3', '5'])] }, 'GradientBoostingRegressorTrainer_3'],
  ])('takes %s', (_name, strategy, name) => {
    expect(modelOf(strategy).name).toBe(name);
  });

  test('entries with the same selector combine', () => {
    const groups = groupsOf(
      { ...pool('a'), filters: [ModelFilter.between('mae', { min: 35 })] },
      pool('b'),
      { nodeSelectorTerms: [where('pool', 'In', 'a')], filters: [ModelFilter.equalTo('model_class', 'scikit')] },
    );
    expect(groups.map(({ model }) => model?.name))
      .toEqual([undefined, 'GradientBoostingRegressorTrainer_0', 'KNeighborsRegressorTrainer_0']);
  });

  test('the model is pinned, readable and annotated', () => {
    const catalog = ModelCatalog.builtIn('https://mirror.example.com/ec2/');
    const { one, construct } = kepler({ estimator: { catalog, strategies: [{ nodeType: 1 }] } });
    const url = 'https://mirror.example.com/ec2/rapl-sysfs/AbsPower/BPFOnly/KNeighborsRegressorTrainer_1.zip';
    expect(construct.nodeGroups[1].model).toMatchObject({ name: 'KNeighborsRegressorTrainer_1', mae: 2.58, mape: 4.72, url });
    expect(one('ConfigMap', 'kepler-estimator').data.MODEL_CONFIG)
      .toBe(`NODE_COMPONENTS_ESTIMATOR=true\nNODE_COMPONENTS_INIT_URL=${url}\n`);
    expect(one('DaemonSet', 'kepler-estimator').metadata.annotations)
      .toEqual({ 'cdk8s-efficiency/power-model': 'KNeighborsRegressorTrainer_1', 'cdk8s-efficiency/power-model-mae': '2.58' });
  });

  test.each<[string, ModelFilter, RegExp]>([
    ['no candidate', ModelFilter.between('mae', { min: 46, max: 56 }),
      /no model of node type 0; the nearest are \S+Polynomial\S+ \(mae 45.32 is below 46\), \S+Linear\S+ \(mae 57.2 is above 56/],
    ['a misspelt model', ModelFilter.equalTo('model_name', 'SGDRegresorTrainer_0'), /the nearest are BPFOnly\/SGDRegressorTrainer_0 /],
    ['too few features', ModelFilter.among('features', ['bpf_cpu_time_ms']), /features has bpf_page_cache_hit, which is not listed/],
    ['an unknown column', ModelFilter.between('mse', { max: 1 }), /filters\[0\]\.column is "mse".*columns are model_name, .*mape.*"mae"\?/],
    ['bounds on text', ModelFilter.between('trainer', {}), /does not hold numbers/],
    ['crossed bounds', ModelFilter.between('mae', { min: 2, max: 1 }), /min is 2, above the maximum \(1\)/],
    ['equality on a list', ModelFilter.equalTo('features', 'x'), /holds lists/],
    ['a plain object', { column: 'mae' } as any, /must be a ModelFilter/],
  ])('refuses %s', (_name, filter, message) => {
    expect(() => modelOf({ filters: [filter] })).toThrow(message);
  });

  test('refuses a node type that the catalogue lacks', () => {
    expect(() => modelOf({ nodeType: 9 })).toThrow(/node type 9.*from 0 to 5/);
  });
});
