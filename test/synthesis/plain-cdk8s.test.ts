import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ApiObject, App, Chart, JsonPatch, Testing, YamlOutputType } from 'cdk8s';
import * as cdk8s from 'cdk8s';
import * as constructs from 'constructs';
import {
  Checks, CollectorExporter, CollectorReceiver, OtelCollector, PodRequestMetrics, RightSizer, Severity, SizingMode, TargetCluster,
} from '../../src';
import { AGENT_IMAGE } from '../support/every-construct';
import { synth, tempFolder } from '../support/synth';

const cluster = { agentImage: AGENT_IMAGE };
const pipeline = { receivers: [CollectorReceiver.otlp()], exporters: [CollectorExporter.debug()] };
const policy = { mode: SizingMode.RECOMMEND };
const collectorIn = (chart: Chart) => new OtelCollector(chart, 'gateway', { pipelines: { logs: pipeline } });
const chartIn = (app: App, id = 'chart') => new Chart(new TargetCluster(app, id, cluster), id, { namespace: 'test' });

/** A user's validation, which runs after ours. cdk8s calls it many times, and it acts at the first. */
function whenValidated(chart: Chart, change: () => void) {
  const pending = [change];
  chart.node.addValidation({
    validate() {
      pending.pop()?.();
      return [];
    },
  });
}

describe('what a user\'s validation changes', () => {
  test('a pipeline is written', () => {
    const add = (collector: OtelCollector) => collector.addPipeline('traces', pipeline);
    const late = synth(chart => {
      const collector = collectorIn(chart);
      whenValidated(chart, () => add(collector));
    });
    expect(late.yaml).toBe(synth(chart => add(collectorIn(chart))).yaml);
  });

  test('a policy is written, with its rights ahead of the agent', () => {
    const { objects, yaml } = synth(chart => {
      const sizer = new RightSizer(chart, 'sizer');
      sizer.manageSelected({ namespaces: ['early'], labels: { tier: 'web' } }, policy);
      whenValidated(chart, () => sizer.manageSelected({ namespaces: ['late'], labels: { tier: 'added-late' } }, policy));
    }, { cluster });
    expect(yaml).toContain('added-late');
    const before = objects.slice(0, objects.findIndex(({ kind }) => kind === 'DaemonSet'));
    expect(before.filter(({ metadata }) => metadata.namespace === 'late').map(({ kind }) => kind)).toEqual(['Role', 'RoleBinding']);
  });

  test.each(Object.values(YamlOutputType).filter(type => typeof type === 'number'))('a bad patch fails output type %s', yamlOutputType => {
    const app = new App({ outdir: tempFolder(), yamlOutputType });
    new PodRequestMetrics(chartIn(app, 'before'), 'earlier', { metadata: { namespace: 'before' } });
    const chart = chartIn(app);
    const { deployment } = new PodRequestMetrics(chart, 'requests');
    whenValidated(chart, () => deployment.addJsonPatch(JsonPatch.add('/metadata/labels/team', 'not a label')));
    expect(() => app.synth()).toThrow('not a label');
    expect(readdirSync(app.outdir, { recursive: true }).filter(file => `${file}`.endsWith('.yaml'))).toEqual([]);
  });
});

test('a change between two syntheses is checked', () => {
  const app = new App();
  const { deployment } = new PodRequestMetrics(chartIn(app), 'requests');
  app.synthYaml();
  deployment.metadata.addLabel('team', 'not a label');
  expect(() => app.synthYaml()).toThrow('not a label');
  expect(() => app.synthYaml()).toThrow('not a label');
});

test('each cluster of a fleet is judged once, though cdk8s validates the app for every chart', () => {
  const app = new App();
  const objects = ['a', 'b', 'c'].flatMap(id => new PodRequestMetrics(chartIn(app, id), 'requests').node.findAll());
  const check = jest.fn(() => []);
  Checks.of(app).addRule({ id: 'acme/count', severity: Severity.ERROR, check });
  app.synthYaml();
  expect(check).toHaveBeenCalledTimes(objects.filter(ApiObject.isApiObject).length);
});

test('the app and its charts keep cdk8s\'s own methods', () => {
  const app = new App();
  const chart = chartIn(app);
  collectorIn(chart);
  app.synthYaml();
  expect([app.synth, app.synthYaml, chart.toJson]).toEqual([App.prototype.synth, App.prototype.synthYaml, Chart.prototype.toJson]);
});

test('a kustomization that is written after super.synth() lists the files that stay', () => {
  class Kustomized extends App {
    listed: string[] = [];

    synth() {
      super.synth();
      this.listed = readdirSync(this.outdir);
      writeFileSync(join(this.outdir, 'kustomization.yaml'), JSON.stringify({ resources: this.listed }));
    }
  }
  const app = new Kustomized({ outdir: tempFolder(), yamlOutputType: YamlOutputType.FILE_PER_RESOURCE });
  new PodRequestMetrics(chartIn(app), 'requests');
  app.synth();
  expect(app.listed).toContain('ServiceAccount.requests.k8s.yaml');
  expect(readdirSync(app.outdir)).toEqual([...app.listed, 'kustomization.yaml']);
});

test('a user\'s validation sees the dependencies between charts that cdk8s infers', () => {
  const app = new App({ outdir: tempFolder() });
  const [base, chart] = ['base', 'chart'].map(id => chartIn(app, id));
  collectorIn(chart).node.addDependency(collectorIn(base));
  chart.node.addValidation({ validate: () => chart.node.dependencies.includes(base) ? ['must stand alone'] : [] });
  expect(() => app.synth()).toThrow('must stand alone');
});

test('a second copy of the library sees the TargetCluster and its suppressions', () => {
  let copy!: typeof import('../../src');
  jest.isolateModules(() => {
    jest.doMock('cdk8s', () => cdk8s);
    jest.doMock('constructs', () => constructs);
    copy = jest.requireActual('../../src');
  });
  expect(copy.PodRequestMetrics).not.toBe(PodRequestMetrics);
  const { one, warnings } = synth(chart => {
    const { deployment } = new copy.PodRequestMetrics(chart, 'requests');
    deployment.metadata.addLabel('team', 'not a label');
    Checks.of(chart).suppress('object-label', 'a webhook rewrites it');
  }, { cluster: { ...cluster, registryMirror: 'mirror.example.com' } });
  expect(one('Deployment').spec.template.spec.containers[0].image).toMatch(/^mirror\.example\.com/);
  expect(warnings).toEqual([]);
});

test('a construct that depends on a Secret still has its rights ahead of its pods', () => {
  const { objects } = synth(chart => {
    const sizer = new RightSizer(chart, 'sizer');
    sizer.manageSelected({ namespaces: ['shop'], labels: { tier: 'web' } }, policy);
    sizer.node.addDependency(new ApiObject(chart, 'secret', { apiVersion: 'v1', kind: 'Secret' }));
  }, { cluster });
  const kinds = objects.map(({ kind }) => kind);
  expect(kinds[0]).toBe('Secret');
  expect(kinds.slice(kinds.indexOf('DaemonSet')).filter(kind => /Role|ServiceAccount|ConfigMap/.test(kind))).toEqual([]);
});

test('Testing.synth gives text where the YAML needs quotes', () => {
  const chart = chartIn(new App());
  new PodRequestMetrics(chart, 'requests', { podAnnotations: { mode: '0o644' } });
  expect(Testing.synth(chart).find(({ kind }) => kind === 'Deployment').spec.template.metadata.annotations.mode).toBe('0o644');
  expect(App.of(chart).synthYaml()).toContain('mode: "0o644"');
});
