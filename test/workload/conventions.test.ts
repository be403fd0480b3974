import { ApiObjectMetadata, Chart, JsonPatch } from 'cdk8s';
import { Construct } from 'constructs';
import { Identity } from '../../src/cluster/identity';
import { chooseImage } from '../../src/cluster/images';
import { emit } from '../../src/cluster/objects';
import { validateProps } from '../../src/cluster/props';
import { may, READ } from '../../src/kube/permissions';
import { checkAtSynthesis } from '../../src/synthesis/validation';
import { withOptions } from '../../src/workload/containers';
import { Env } from '../../src/workload/env';
import { WorkloadOptions } from '../../src/workload/options';
import { LINUX } from '../../src/workload/placement';
import { podTemplate, restrictedPod } from '../../src/workload/pods';
import { Rbac } from '../../src/workload/rbac';
import { synth, SynthOptions } from '../support/synth';

type SampleProps = WorkloadOptions & { metadata?: ApiObjectMetadata; image?: string; version?: string };

const STOCK = { repository: 'quay.io/acme/app', tagPrefix: 'release-', version: '0.8.0' };
const NOT_FARGATE = { key: 'compute', operator: 'NotIn', values: ['fargate'] };

/** The smallest construct that uses every convention. */
function sample(scope: Construct, id: string, props: SampleProps = {}) {
  const construct = new Construct(scope, id);
  const { metadata, image: chosen, version, ...options } = props;
  // A schema exists for each construct's props, and these add nothing that is used here.
  const given = validateProps(construct, 'PodRequestMetricsProps', options);
  const identity = new Identity(construct, { application: 'sample', metadata });
  const { image, annotations } = chooseImage(construct, { image: chosen, version }, STOCK);
  const selector = identity.selector('agent');
  const configMap = emit(construct, 'Config', 'ConfigMap', identity.metadata('agent'), { data: { a: 'b' } });
  const container = { name: 'main', image, env: [{ name: 'OURS', value: '1' }], resources: { requests: { cpu: '10m' } } };
  const template = podTemplate(construct, given, {
    selector,
    configMaps: [configMap],
    needs: { nodeSelector: LINUX, nodeTerms: [{ matchExpressions: [NOT_FARGATE] }], defaultTolerations: [{ operator: 'Exists' }] },
    spec: { securityContext: restrictedPod(construct), containers: [withOptions(container, given)] },
  });
  const workload = emit(construct, 'Workload', 'DaemonSet', identity.metadata('agent', { annotations }), {
    spec: { selector: { matchLabels: selector }, template },
  });
  new Rbac(construct, { identity, component: 'agent', serviceAccountName: identity.name })
    .grant([...may(READ, '', 'pods'), { ...may(['get'], '', 'services')[0], namespace: 'other' }]);
  checkAtSynthesis(construct, []);
  return { identity, configMap, workload };
}

const daemonSet = (props?: SampleProps, options?: SynthOptions) => synth(chart => sample(chart, 'Agent', props), options).one('DaemonSet');
const podOf = (props?: SampleProps, options?: SynthOptions) => daemonSet(props, options).spec.template.spec;

describe('names', () => {
  test('come from the id, and cluster-scoped ones include the namespace', () => {
    const { objects } = synth(chart => sample(chart, 'NodeAgent'));
    expect(objects.map(({ kind, metadata }) => [kind, metadata.namespace, metadata.name])).toEqual([
      ['ConfigMap', 'test', 'node-agent'],
      ['ClusterRole', undefined, 'test.node-agent'],
      ['ClusterRoleBinding', undefined, 'test.node-agent'],
      ['Role', 'other', 'test.node-agent'],
      ['RoleBinding', 'other', 'test.node-agent'],
      ['DaemonSet', 'test', 'node-agent'],
    ]);
  });

  test('cannot be given in place of the metadata', () => {
    expect(() => synth(chart => sample(chart, 'x', { metadata: 'agent' as any }))).toThrow('chart/x: metadata is "agent"');
  });

  test('do not change when the construct moves', () => {
    expect(synth(chart => sample(new Construct(chart, 'Group'), 'Agent')).yaml).toBe(synth(chart => sample(chart, 'Agent')).yaml);
  });

  test('stay distinct and valid when cut to length', () => {
    const { identity } = synth(chart => sample(chart, 'x', { metadata: { name: 'a'.repeat(63) } })).construct;
    const names = ['one', 'two'].map(suffix => identity.nameFor(suffix));
    expect(names).toEqual([expect.stringMatching(/^a{54}-[0-9a-f]{8}$/), expect.stringMatching(/^a{54}-[0-9a-f]{8}$/)]);
    expect(names[0]).not.toBe(names[1]);
  });

  test.each([
    [{}, undefined, 'default'],
    [{ namespace: 'chart' }, 'own', 'own'],
  ])('one namespace serves objects and subjects', (chart, own, used) => {
    const { one } = synth(scope => sample(scope, 'a', { metadata: { namespace: own } }), { chart });
    expect([one('DaemonSet').metadata.namespace, one('ClusterRoleBinding').subjects[0].namespace]).toEqual([used, used]);
  });
});

describe('pods', () => {
  test('users\' labels never reach the selector', () => {
    const { metadata, spec } = daemonSet({ metadata: { labels: { team: 'a' } }, podLabels: { tier: 'b' } });
    const selector = { 'app.kubernetes.io/name': 'sample', 'app.kubernetes.io/instance': 'agent', 'app.kubernetes.io/component': 'agent' };
    expect(spec.selector.matchLabels).toEqual(selector);
    expect(metadata.labels).toEqual({ ...selector, team: 'a' });
    expect(spec.template.metadata.labels).toEqual({ ...selector, tier: 'b' });
  });

  test('required affinity narrows the program\'s own, term by term', () => {
    const [a, b] = ['a', 'b'].map(key => ({ key, operator: 'Exists' }));
    const nodeSelectorTerms = [{ matchExpressions: [a] }, { matchExpressions: [b] }];
    const { affinity } = podOf({ affinity: { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } } } });
    expect(affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms)
      .toEqual([{ matchExpressions: [NOT_FARGATE, a] }, { matchExpressions: [NOT_FARGATE, b] }]);
  });

  test('empty options remove the defaults', () => {
    const pod = podOf({ resources: {}, tolerations: [] });
    expect([pod.tolerations, pod.containers[0].resources]).toEqual([undefined, undefined]);
  });

  test('variables replace ours, keep text as text, and expand last', () => {
    const env = { A: Env.expand('$(Z):4317'), Z: Env.fromField('status.hostIP'), OURS: Env.text('$(Z)'), KEY: Env.fromSecret('s', 'k') };
    expect(podOf({ env }).containers[0].env).toEqual([
      { name: 'KEY', valueFrom: { secretKeyRef: { name: 's', key: 'k' } } },
      { name: 'OURS', value: '$$(Z)' },
      { name: 'Z', valueFrom: { fieldRef: { fieldPath: 'status.hostIP' } } },
      { name: 'A', value: '$(Z):4317' },
    ]);
  });

  test('a patch to the configuration changes the checksum', () => {
    const checksum = (change: (chart: Chart) => void) =>
      synth(change).one('DaemonSet').spec.template.metadata.annotations['cdk8s-efficiency/config-checksum'];
    const before = checksum(chart => sample(chart, 'a'));
    expect(checksum(chart => sample(chart, 'a').configMap.addJsonPatch(JsonPatch.add('/data/c', 'd')))).not.toBe(before);
    expect(checksum(chart => sample(chart, 'a').configMap.metadata.addLabel('c', 'd'))).toBe(before);
  });

  test('a patch may add a field that the generated types lack', () => {
    const patch = JsonPatch.add('/spec/template/spec/resources', { limits: { cpu: '1' } });
    expect(synth(chart => sample(chart, 'a').workload.addJsonPatch(patch)).one('DaemonSet').spec.template.spec.resources)
      .toEqual({ limits: { cpu: '1' } });
  });

  test('the cluster gives the mirror, the pull secrets and the user ids', () => {
    const pod = podOf({}, { cluster: { registryMirror: 'm.example.com/c/', imagePullSecrets: ['pull'], openShift: true } });
    expect(pod.containers[0].image).toBe('m.example.com/c/acme/app:release-0.8.0');
    expect(pod.imagePullSecrets).toEqual([{ name: 'pull' }]);
    expect([pod.securityContext.runAsUser, podOf().securityContext.runAsUser]).toEqual([undefined, 65534]);
  });

  test.each([
    [{ version: '0.7.12' }, 'quay.io/acme/app:release-0.7.12', undefined],
    [{ image: 'a.io/k:v0.9.0', version: '0.9.0' }, 'a.io/k:v0.9.0', undefined],
    [{ image: 'a.io/k:custom', version: '0.9.0' }, 'a.io/k:custom', '0.9.0'],
  ])('a version is annotated only where the tag does not tell: %j', (props, image, annotation) => {
    const { metadata, spec } = daemonSet(props);
    expect([spec.template.spec.containers[0].image, metadata.annotations?.['cdk8s-efficiency/image-version']]).toEqual([image, annotation]);
  });
});

describe('text', () => {
  test.each(['0o17', '<<'])('the key %p cannot be quoted, and is refused', key => {
    expect(() => synth(chart => emit(chart, 'a', 'Tuned', { name: 'a' }, { spec: { [key]: 'x' } }).toJson()))
      .toThrow('would misread; rename it');
  });

  test.each(['0o17', '0X1F', '\tfirst\nsecond', ' \n', '\u00A0a'])('%p is written in quotes', text => {
    const { yaml, one } = synth(chart => sample(chart, 'a', { podAnnotations: { note: text } }));
    expect(yaml).toContain('note: "');
    expect(one('DaemonSet').spec.template.metadata.annotations.note).toBe(text);
  });

  test.each([['a\u2028b: c', /annotations\.note .*U\+2028; remove that character/], ['a\r\n \nb', /line of one space/]])(
    '%p cannot be written, and is refused', (text, message) => {
      expect(() => daemonSet({ podAnnotations: { note: text } })).toThrow(message);
    });
});

test.each<[SampleProps, string]>([
  [{ metadata: { name: 'My_App' } }, 'metadata.name is "My_App", which Kubernetes refuses here; use up to 63'],
  [{ metadata: { namespace: 'a.b' } }, 'metadata.namespace is "a.b", which is not a namespace'],
  [{ image: 'a b' }, 'image is "a b", which is not an image reference'],
  [{ image: 'quay.io/sustainable_computing_io/kepler:v0.9.0', version: '0.8.0' }, 'version is "0.8.0", but the image "quay.io'],
  [{ version: '0.8' }, 'version is "0.8", which is not a release'],
  [{ resources: { limits: { memory: '1GB' } } }, 'resources.limits.memory is "1GB", which is not a quantity'],
  [{ resources: { limits: { memroy: '1G' } } }, 'resources.limits.memroy is not a resource; did you mean "memory"?'],
  [{ env: { A: 'text' as any } }, 'env.A is "text", but must be an Env or an EnvValue; wrap it in Env.text()'],
  [{ nodeSelector: { 'kubernetes.io/os': 'windows' } }, 'nodeSelector["kubernetes.io/os"] is "windows", but this runs only on linux'],
  [{ nodeSelector: { pool: 'a b' } }, 'nodeSelector.pool is "a b", which is not a label value'],
  [{ podLabels: { 'app.kubernetes.io/name': 'x' } }, 'podLabels["app.kubernetes.io/name"] is "x", but the pods\' selector needs "sample"'],
  [{ tolerations: [{ key: 'a', effect: 'NoShedule' }] }, 'tolerations[0].effect is "NoShedule", which is not one of'],
  [{ tolerations: [{ effect: 'NoSchedule' }] }, 'tolerations[0].key is missing'],
  [{ priorityClassName: 'High' }, 'priorityClassName is "High", which is not an object\'s name'],
])('%j is refused with its place, value and fix', (props, message) => {
  expect(() => daemonSet(props)).toThrow(`chart/Agent: ${message}`);
});

test('an id that gives no name asks for one', () => {
  expect(() => synth(chart => sample(chart, '1st'))).toThrow('chart/1st: metadata.name is missing, and the id "1st" gives no valid name');
});
