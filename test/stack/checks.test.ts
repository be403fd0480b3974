import { ApiObject, App, Chart, JsonPatch, Testing, YamlOutputType } from 'cdk8s';
import { Construct } from 'constructs';
import { Rule, Severity } from '../../src/checks/engine/rule';
import { emit, emitRaw } from '../../src/cluster/objects';
import { Kepler } from '../../src/kepler';
import { Checks } from '../../src/stack/checks';
import { IRule } from '../../src/stack/custom-rule';
import { TargetCluster, TargetClusterProps } from '../../src/stack/target-cluster';
import { checkAtSynthesis } from '../../src/synthesis/validation';
import { findingsOf } from '../support/check';
import { capturingWarnings, synth, tempFolder } from '../support/synth';

/** Reports `state: error`, `state: warning` and `state: absent` in any object's labels. */
const stateRule: Rule = {
  id: 'test-state',
  severity: Severity.ERROR,
  why: 'For these tests.',
  *check(manifests) {
    for (const at of manifests.all.map(manifest => manifest.get('metadata', 'labels', 'state')).filter(({ exists }) => exists)) {
      const absent = at.text === 'absent' ? { kind: 'Secret', name: 'keys' } : undefined;
      yield { at, message: `is ${at.text}`, fix: 'remove it', unproven: at.text === 'warning', absent };
    }
  },
};

function ours(scope: Construct, name: string, state?: string) {
  checkAtSynthesis(scope, [stateRule]);
  return emit(scope, name, 'ConfigMap', { name, labels: state ? { state } : {} }, {});
}

function theirs(scope: Construct, name: string, state?: string) {
  return new ApiObject(scope, `their-${name}`, { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, labels: state ? { state } : {} } });
}

describe('at synthesis', () => {
  test('all errors are reported together, with the path, the fix and the way to suppress', () => {
    expect(() => synth(chart => [ours(chart, 'a', 'error'), ours(chart, 'b', 'error')])).toThrow([
      'cdk8s-efficiency found 2 problems:',
      '',
      'error test-state at chart/a (ConfigMap/test/a)',
      '  metadata.labels.state is error',
      '  fix: remove it',
      '  or, if it is meant: Checks.of(construct).suppress(\'test-state\', \'<reason>\')',
      '',
      'error test-state at chart/b (ConfigMap/test/b)',
    ].join('\n'));
  });

  test('rules run once and warn once, however many charts there are', () => {
    const app = new App({ outdir: tempFolder() });
    const check = jest.fn(() => []);
    checkAtSynthesis(app, [{ ...stateRule, id: 'test-counted', check }]);
    const cluster = new TargetCluster(app, 'cluster');
    for (const id of ['a', 'b', 'c']) ours(new Chart(cluster, id), id, id === 'a' ? 'warning' : undefined);

    expect(capturingWarnings(() => app.synth()).warnings).toEqual([expect.stringMatching(/^warning test-state at cluster\/a\/a /)]);
    expect(check).toHaveBeenCalledTimes(1);
  });

  test('a patch after one synthesis is judged by the next', () => {
    const chart = Testing.chart();
    const object = ours(chart, 'a');
    expect(Testing.synth(chart)).toHaveLength(1);
    object.addJsonPatch(JsonPatch.add('/metadata/labels', { state: 'error' }));
    expect(() => Testing.synth(chart)).toThrow('test-state');
  });

  test('other constructs\' objects are judged only on request', () => {
    const build = (chart: Chart) => [ours(chart, 'a'), theirs(chart, 'b', 'error')];
    expect(synth(build).objects).toHaveLength(2);
    expect(() => synth(build, { cluster: { checkAllObjects: true } })).toThrow('at cluster/chart/their-b');
  });

  test('warnings fail on request', () => {
    expect(() => synth(chart => ours(chart, 'a', 'warning'), { cluster: { failOnWarnings: true } }))
      .toThrow('1 problem (failOnWarnings is set)');
  });

  test.each([
    [YamlOutputType.FILE_PER_CHART, false],
    [YamlOutputType.FOLDER_PER_CHART_FILE_PER_RESOURCE, false],
    [YamlOutputType.FILE_PER_RESOURCE, true],
  ])('two clusters may reuse a name, unless one file would overwrite the other (output type %p)', (yamlOutputType, fails) => {
    const app = new App({ outdir: tempFolder(), yamlOutputType });
    for (const id of ['east', 'west']) ours(new Chart(new TargetCluster(app, id), 'chart'), 'a');
    if (fails) expect(() => app.synth()).toThrow(/app-output-file-collision at west\/chart\/a .*\n.*\.a\.k8s\.yaml, which east\/chart/);
    else expect(() => app.synth()).not.toThrow();
  });

  test('a cluster is the boundary for the charts in it', () => {
    const app = new App();
    const cluster = new TargetCluster(app, 'cluster');
    for (const id of ['one', 'two']) ours(new Chart(cluster, id), 'a');
    expect(() => app.synthYaml()).toThrow(/object-duplicate[^]*a duplicate of the \w+ at [\w/]+(?![\w/:])/);
  });
});

describe('suppress', () => {
  test('may come before the object, and holds for the committed YAML', () => {
    const { yaml, one } = synth(chart => {
      Checks.of(chart).suppress('test-state', 'meant: #1');
      return [ours(chart, 'a', 'error'), ours(chart, 'b')];
    });
    expect(one('ConfigMap', 'a').metadata.annotations)
      .toEqual({ 'cdk8s-efficiency/suppress': '- rule: test-state\n  reason: "meant: #1"\n' });
    expect(one('ConfigMap', 'b').metadata.annotations).toBeUndefined();
    expect(findingsOf(stateRule, yaml)).toEqual([]);
  });

  test('gives the same output when synthesized again', () => {
    const app = new App();
    Checks.of(ours(new Chart(app, 'chart'), 'a', 'error')).suppress('test-state', 'meant');
    const { result: [first, second], warnings } = capturingWarnings(() => [app.synthYaml(), app.synthYaml()]);
    expect([second, warnings]).toEqual([first, []]);
  });

  test('does not reach outside its scope or its field', () => {
    expect(() => synth(chart => {
      Checks.of(ours(chart, 'a', 'error')).suppress('test-state', 'meant');
      Checks.of(ours(chart, 'b', 'error')).suppress('test-state', 'meant', { field: 'data' });
    })).toThrow(/1 problem:\n\nerror test-state at chart\/b/);
  });

  test('leaves a collector, whose pods would restart, and annotates a sibling', () => {
    const pipelines = { logs: { receivers: ['nop'], exporters: ['nop'] } };
    const config = { receivers: { nop: {} }, exporters: { nop: {} }, service: { pipelines } };
    const { yaml, one } = synth(chart => {
      const metadata = { name: 'c', labels: { state: 'error' } };
      emitRaw(chart, 'c', { apiVersion: 'opentelemetry.io/v1beta1', kind: 'OpenTelemetryCollector', metadata, spec: { config } });
      ours(chart, 'sibling');
      Checks.of(chart).suppress('test-state', 'meant');
    });
    expect(one('OpenTelemetryCollector').metadata.annotations).toBeUndefined();
    expect(one('ConfigMap').metadata.annotations['cdk8s-efficiency/suppress']).toContain('object: OpenTelemetryCollector/c');
    expect(findingsOf(stateRule, yaml)).toEqual([]);
  });

  test('is reported when unused', () => {
    expect(synth(chart => Checks.of(ours(chart, 'a')).suppress('test-state', 'meant')).warnings)
      .toEqual([expect.stringMatching(/^warning suppression-unused at chart\/a\n {2}it suppresses test-state/)]);
  });

  test('is refused for an unknown rule, or without a reason', () => {
    expect(() => synth(chart => Checks.of(ours(chart, 'a')).suppress('tset-state', 'meant'))).toThrow('did you mean "test-state"?');
    expect(() => synth(chart => Checks.of(chart).suppress('test-state', ' '))).toThrow('chart: reason is " ", which is not a reason');
  });

  test.each<[any, string]>([
    [{ feild: 'spec' }, 'chart: feild is not a known field; did you mean "field"?'],
    [{ field: ['spec'] }, 'chart: field is a list, but must be text'],
    ['spec', 'chart: is "spec", but must be a map'],
  ])('is refused, rather than widened, with the options %j', (options, message) => {
    expect(() => synth(chart => Checks.of(chart).suppress('test-state', 'meant', options))).toThrow(message);
  });
});

test('declareExternal needs a kind and a name', () => {
  expect(() => synth(chart => Checks.of(chart).declareExternal('Secret/keys', undefined as any))).toThrow('chart: name is missing');
});

test('declareExternal silences an absence, also in the committed YAML', () => {
  expect(synth(chart => ours(chart, 'a', 'absent')).warnings).toEqual([expect.stringContaining('declareExternal(\'Secret\', \'keys\')')]);

  const { yaml, warnings, one } = synth(chart => Checks.of(ours(chart, 'a', 'absent')).declareExternal('Secret', 'keys'));
  expect(one('ConfigMap').metadata.annotations).toEqual({ 'cdk8s-efficiency/external': 'Secret/keys' });
  expect([warnings, findingsOf(stateRule, yaml)]).toEqual([[], []]);
});

describe('a rule of the user\'s own', () => {
  const teamLabel: IRule = {
    id: 'acme/team-label',
    severity: Severity.WARNING,
    check: (manifest, context) => manifest.metadata.labels?.['acme.io/team']
      ? []
      : [{ field: 'metadata.labels["acme.io/team"]', message: `is missing among ${context.length} objects`, fix: 'add it' }],
  };

  test('judges every object in its scope, with the others as context', () => {
    const { warnings } = synth(chart => {
      const group = new Construct(chart, 'group');
      Checks.of(group).addRule(teamLabel);
      return [theirs(group, 'a'), theirs(chart, 'b')];
    });
    expect(warnings)
      .toEqual([expect.stringMatching(/at chart\/group\/their-a .*\n {2}metadata.labels\["acme.io\/team"\] is missing among 2 objects/)]);
  });

  test('can be suppressed', () => {
    const { warnings, one } = synth(chart => {
      Checks.of(theirs(chart, 'a')).suppress('acme/team-label', 'shared');
      Checks.of(chart).addRule(teamLabel);
    });
    expect([warnings, one('ConfigMap').metadata.annotations])
      .toEqual([[], { 'cdk8s-efficiency/suppress': expect.stringContaining('acme/') }]);
  });

  test('fails synthesis when it throws', () => {
    const broken = { ...teamLabel, check: (manifest: any) => manifest.spec.missing };
    expect(() => synth(chart => Checks.of(theirs(chart, 'a')).addRule(broken)))
      .toThrow(/rule-failed.*\n.*stopped the rule acme\/team-label/);
  });

  test('may return nothing, as plain JavaScript will', () => {
    expect(synth(chart => Checks.of(theirs(chart, 'a')).addRule({ ...teamLabel, check: () => undefined as any })).warnings).toEqual([]);
  });

  test('needs a prefix', () => {
    expect(() => synth(chart => Checks.of(chart).addRule({ ...teamLabel, id: 'team' })))
      .toThrow('id is "team", which is not a rule id with a prefix');
  });
});

describe('TargetCluster', () => {
  test('may stand inside a chart', () => {
    expect(() => synth(chart => ours(new TargetCluster(chart, 'inner', { failOnWarnings: true }), 'a', 'warning')))
      .toThrow('chart/inner/a');
  });

  test('warns when nothing is below it', () => {
    expect(synth(chart => [new TargetCluster(chart, 'beside'), ours(chart, 'a')]).warnings)
      .toEqual([expect.stringMatching(/^warning app-empty-target-cluster at chart\/beside/)]);
  });

  test('does not nest', () => {
    expect(() => synth(chart => new TargetCluster(chart, 'inner'), { cluster: {} })).toThrow('is inside the TargetCluster cluster');
  });

  test.each<[TargetClusterProps, string]>([
    [{ kubernetesVersion: '1.26' }, 'kubernetesVersion is "1.26", which is not a supported Kubernetes version'],
    [{ kubernetesVersion: 1.3 as any }, 'kubernetesVersion is 1.3, but must be text'],
    [{ registryMirror: 'https://m.example.com' }, 'registryMirror is "https://m.example.com", which is not a registry'],
    [{ imagePullSecrets: ['A B'] }, 'imagePullSecrets[0] is "A B"'],
    [{ failOnWarning: true } as any, 'failOnWarning is not a known field; did you mean "failOnWarnings"?'],
    [{ agentImage: 'a b' }, 'agentImage is "a b"'],
  ])('refuses %j', (props, message) => {
    expect(() => new TargetCluster(new App(), 'prod', props)).toThrow(`prod: ${message}`);
  });
});

test.each(['tuned-switch-deadline', 'kepler-nodes-without-rapl'])('a stored suppression of the retired %s fails nothing', rule => {
  const annotations = { 'cdk8s-efficiency/suppress': `[{rule: ${rule}, reason: it was needed}]` };
  const { warnings } = synth(chart => {
    const kepler = new Kepler(chart, 'kepler', { createNamespace: true, metadata: { annotations } });
    Checks.of(kepler).suppress(rule, 'it was needed');
  }, { cluster: { failOnWarnings: true } });
  expect(warnings).toEqual([]);
});
