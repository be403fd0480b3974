import { ApiObject, App, Chart, IResolver, JsonPatch, Testing } from 'cdk8s';
import {
  CollectorExporter, CollectorPreset, Kepler, OtelCollector, PodRequestMetrics, RightSizer, SizingMode, TargetCluster,
} from '../../src';
import { capturingWarnings, synth, tempFolder } from '../support/synth';

const WAVE = 'argocd.argoproj.io/sync-wave';
const exporters = [CollectorExporter.debug()];
const kindsOf = (objects: any[]) => objects.map(({ kind }) => kind);

const usersObject = (chart: Chart, kind: string, name: string) =>
  new ApiObject(chart, `${kind}-${name}`, { apiVersion: 'v1', kind, metadata: { name } });
const plainKepler = (chart: Chart, props = {}) => new Kepler(chart, 'kepler', { estimator: { enabled: false }, ...props });

const renaming: IResolver = {
  resolve(context) {
    if (context.value === 'energy') context.replaceValue('power');
  },
};

/** Its rights come after its workload, as the preset is added. */
function collectorWithLateRights(chart: Chart, props = {}) {
  const collector = new OtelCollector(chart, 'shipper', { pipelines: { logs: { exporters } }, ...props });
  collector.addPreset(CollectorPreset.kubernetesEvents());
  return collector;
}

describe('in one file', () => {
  test('a Namespace comes first, even if it was made last', () => {
    const { objects } = synth(chart => {
      new PodRequestMetrics(chart, 'requests');
      plainKepler(chart, { createNamespace: true });
    }, { cluster: { agentImage: 'registry.example.com/agents:1' } });
    expect(objects[0].kind).toBe('Namespace');
  });

  test('so does a user\'s Namespace that holds one of our objects, and their other objects keep their places', () => {
    const { objects } = synth(chart => {
      usersObject(chart, 'ConfigMap', 'first');
      plainKepler(chart);
      usersObject(chart, 'Namespace', 'unrelated');
      usersObject(chart, 'ServiceAccount', 'last');
      usersObject(chart, 'Namespace', 'test');
    });
    const names = objects.map(({ metadata }) => metadata.name);
    expect([names.slice(0, 2), names.slice(-2)]).toEqual([['test', 'first'], ['unrelated', 'last']]);
  });

  test.each([[true, 'OpenTelemetryCollector'], [false, 'Deployment']])('late rights come early (operator: %s)', (operator, kind) => {
    const kinds = kindsOf(synth(chart => collectorWithLateRights(chart, { operator })).objects);
    expect(kinds.slice(0, kinds.indexOf(kind))).toEqual(expect.arrayContaining(['ServiceAccount', 'ClusterRole', 'ClusterRoleBinding']));
  });

  test('constraints precede the DaemonSets of every group', () => {
    const kinds = kindsOf(synth(chart => new Kepler(chart, 'kepler'), { cluster: { openShift: true } }).objects);
    expect(kinds.slice(0, kinds.indexOf('DaemonSet'))).toContain('SecurityContextConstraints');
  });

  test('a user\'s dependency is kept', () => {
    const { objects } = synth(chart => {
      const { namespace } = plainKepler(chart, { createNamespace: true });
      namespace!.addDependency(new ApiObject(chart, 'quota', { apiVersion: 'example.com/v1', kind: 'Tenant' }));
    });
    expect(kindsOf(objects).slice(0, 2)).toEqual(['Tenant', 'Namespace']);
  });

  test('a dependency on another chart holds nothing back', () => {
    const app = new App();
    const [base, chart] = ['base', 'chart'].map(id => new Chart(app, id, { namespace: 'test' }));
    usersObject(base, 'ConfigMap', 'base');
    plainKepler(chart);
    usersObject(chart, 'Namespace', 'test');
    chart.addDependency(base);
    expect(capturingWarnings(() => Testing.synth(chart)).result[0].kind).toBe('Namespace');
  });

  test('an object that a patch renamed is still written', () => {
    const { one } = synth(chart => plainKepler(chart).service.addJsonPatch(JsonPatch.replace('/metadata/name', 'other')));
    expect(one('Service').metadata.name).toBe('other');
  });

  test('objects that a resolver renamed keep their order', () => {
    const chart = new Chart(new App({ resolvers: [renaming] }), 'chart', { namespace: 'energy' });
    collectorWithLateRights(chart);
    usersObject(chart, 'Namespace', 'energy');
    const objects = Testing.synth(chart);
    expect(objects[0]).toMatchObject({ kind: 'Namespace', metadata: { name: 'power' } });
    expect(kindsOf(objects).indexOf('ClusterRole')).toBeLessThan(kindsOf(objects).indexOf('OpenTelemetryCollector'));
  });
});

describe('a Namespace that another chart makes', () => {
  function warningsOf(ids: string[], makerId: string, link: (ours: Chart, maker: Chart) => void = () => {}) {
    const app = new App({ outdir: tempFolder() });
    const cluster = new TargetCluster(app, 'prod', { agentImage: 'registry.example.com/agents:1' });
    const charts = ids.map(id => new Chart(cluster, id, { namespace: 'test' }));
    const [maker, ours] = [charts.find(({ node }) => node.id === makerId)!, charts.find(({ node }) => node.id !== makerId)!];
    usersObject(maker, 'Namespace', 'shop');
    new RightSizer(ours, 'sizer').manageSelected({ namespaces: ['shop'], labels: { tier: 'web' } }, { mode: SizingMode.RECOMMEND });
    link(ours, maker);
    return capturingWarnings(() => app.synth()).warnings.filter(warning => warning.includes('app-namespace-made-later'));
  }

  test.each([[['energy', 'shop']], [['shop', 'energy']]])('is reported once if its file comes later (made as %s)', ids => {
    expect(warningsOf(ids, 'shop')).toEqual([
      expect.stringMatching(/Role\/shop\/[^]*the chart prod\/shop makes only later[^]*addDependency\(\) of the chart prod\/energy/),
    ]);
  });

  test('is reported if its chart depends on ours', () => {
    expect(warningsOf(['base', 'energy'], 'base', (ours, maker) => maker.addDependency(ours))).toHaveLength(1);
  });

  test('is fine if its file comes first, or ours depends on anything in it', () => {
    expect(warningsOf(['energy', 'base'], 'base')).toEqual([]);
    expect(warningsOf(['energy', 'shop'], 'shop', (ours, maker) => ours.addDependency(maker))).toEqual([]);
    const linkContents = (ours: Chart, maker: Chart) => ours.node.children[0].node.addDependency(maker.node.children[0]);
    expect(warningsOf(['energy', 'shop'], 'shop', linkContents)).toEqual([]);
  });
});

describe('sync waves', () => {
  const wavesOf = (objects: any[]) => Object.fromEntries(objects.map(({ kind, metadata }) => [kind, metadata.annotations?.[WAVE]]));

  test('are off by default', () => {
    expect(synth(chart => plainKepler(chart, { createNamespace: true }), { cluster: {} }).yaml).not.toContain('sync-wave');
  });

  test('put namespaces before what pods need, and leave workloads at 0', () => {
    const { objects } = synth(chart => {
      plainKepler(chart, { createNamespace: true });
      collectorWithLateRights(chart);
      usersObject(chart, 'Secret', 'theirs');
    }, { cluster: { argoCdSyncWaves: true, openShift: true } });
    expect(wavesOf(objects)).toStrictEqual({
      Namespace: '-2',
      ServiceAccount: '-1',
      ClusterRole: '-1',
      ClusterRoleBinding: '-1',
      ConfigMap: '-1',
      SecurityContextConstraints: '-1',
      Service: undefined,
      DaemonSet: undefined,
      OpenTelemetryCollector: undefined,
      Secret: undefined,
    });
  });

  test('give way to a user\'s own, and stay inside their cluster', () => {
    const app = new App();
    const chart = new Chart(app, 'chart', { namespace: 'test' });
    new Kepler(new TargetCluster(chart, 'waves', { argoCdSyncWaves: true }), 'own', { metadata: { annotations: { [WAVE]: '5' } } });
    new Kepler(new TargetCluster(chart, 'none'), 'plain');
    const waves = capturingWarnings(() => Testing.synth(chart)).result
      .map(({ metadata }) => `${metadata.labels['app.kubernetes.io/instance']} ${metadata.annotations?.[WAVE]}`);
    expect([...new Set(waves)]).toEqual(['own 5', 'plain undefined']);
  });
});
