import { ApiObject, Chart, JsonPatch } from 'cdk8s';
import { parse } from 'yaml';
import { requestFor } from '../../agents/tune-node/request';
import {
  Checks, NodeTuning, ProfileSwitcher, TargetCluster, TunedDeferral, TunedNodes, TunedProfile, TunedProfileProps, TunedSection,
} from '../../src';
import { Field } from '../../src/kube/field';
import { synth, tempFile } from '../support/synth';

const image = 'example.com/tuned:1';
const cluster = { agentImage: 'example.com/agents:1' };
const sysctl = { 'vm.max_map_count': '1000000' };

function tuned(build: (chart: Chart) => unknown) {
  const result = synth(chart => [build(chart), new NodeTuning(chart, 'tuning', { image })], { cluster });
  const tuneds = result.all('ConfigMap').flatMap(({ data }) => data['tuned.yaml'] ? [parse(data['tuned.yaml'])] : []);
  return { ...result, tuneds };
}

function benchmark(chart: Chart, spec: object = {}, name = 'bench') {
  const template = { spec: { restartPolicy: 'Never', containers: [{ name: 'main', image: 'benchmark:1' }] } };
  return new ApiObject(chart, 'job', { apiVersion: 'batch/v1', kind: 'Job', metadata: { name }, spec: { ...spec, template } });
}

test('both containers keep the originals of scripts on the node', () => {
  const { spec } = tuned(() => undefined).one('DaemonSet').spec.template;
  for (const { volumeMounts } of spec.containers) expect(volumeMounts).toContainEqual({ name: 'originals', mountPath: '/run/tuned' });
});

test('a profile needs no CRD, and gets nothing of OpenShift', () => {
  const { yaml, tuneds, all, warnings } = tuned(chart => new TunedProfile(chart, 'big', { sysctl, priority: 50 }));
  expect(warnings).toEqual([]);
  expect(all('Tuned')).toEqual([]);
  expect(yaml).not.toMatch(/openshift-|reapply/);
  expect(tuneds[0].spec.profile).toEqual([{ name: 'big', data: '[main]\n\n[sysctl]\nvm.max_map_count=1000000\n' }]);
});

test('it makes no difference whether the NodeTuning comes first or last', () => {
  const parts = (chart: Chart) => {
    const profile = new TunedProfile(chart, 'big', { sysctl });
    new ProfileSwitcher(chart, 'switcher').applyDuring(benchmark(chart), { profile, nodes: { matchLabels: { pool: 'a' } } });
  };
  const first = synth(chart => [new NodeTuning(chart, 'tuning', { image }), parts(chart)], { cluster });
  expect(tuned(parts).objects).toEqual(expect.arrayContaining(first.objects));
  expect(JSON.stringify([first.all('ClusterRole'), first.all('Role')])).not.toContain('openshift');
  expect(first.one('Deployment').spec.template.spec.containers[0].args).toContain('--node-tuning=test/tuning');
});

test('the profile of another cluster stays a Tuned', () => {
  const { one, tuneds } = tuned(chart =>
    new TunedProfile(new Chart(new TargetCluster(chart.node.root, 'other', { openShift: true }), 'chart'), 'theirs', { sysctl }));
  expect(tuneds).toEqual([]);
  expect(one('Tuned').spec.profile[0].data).toContain('include=openshift-node');
});

test('patches and suppressions on a profile still count', () => {
  const { tuneds, warnings } = tuned(chart => {
    const profile = new TunedProfile(chart, 'new', { sections: [TunedSection.custom('future', {})] });
    profile.resource.addJsonPatch(JsonPatch.replace('/spec/recommend/0/priority', 1));
    Checks.of(profile).suppress('tuned-unknown-plugin', 'our image has it');
  });
  expect(warnings).toEqual([]);
  expect(tuneds[0].spec.recommend[0].priority).toBe(1);
});

test('its pods go to the nodes of the profiles, and change only with those', () => {
  const podsFor = (value: string, more: boolean) => tuned(chart => [
    new TunedProfile(chart, 'batch', { nodes: TunedNodes.labeled({ pool: 'batch' }), sysctl: { 'vm.swappiness': value } }),
    more && new TunedProfile(chart, 'on-demand', { sysctl }),
  ]).one('DaemonSet').spec.template;
  const { nodeSelectorTerms } = podsFor('1', false).spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution;
  expect(nodeSelectorTerms.map(({ matchExpressions }: any) => matchExpressions.slice(2))).toEqual([
    [{ key: 'cdk8s-efficiency/tuned-profile', operator: 'Exists' }],
    [{ key: 'pool', operator: 'In', values: ['batch'] }],
  ]);
  expect(podsFor('2', true)).toEqual(podsFor('1', false));
});

test.each<[string, TunedProfileProps]>([
  ['uses kernel arguments', { bootloader: { cmdline: [{ add: ['nosmt'] }] } }],
  ['selects a MachineConfigPool', { nodes: TunedNodes.machineConfigLabels({ role: 'rt' }) }],
  ['defers changes', { deferred: TunedDeferral.UPDATE }],
  ['uses the plugin service', { sections: [TunedSection.service({ stalld: 'start' })] }],
  ['needs the kernel arguments of "intel-sst"', { include: ['intel-sst'] }],
  ['does not apply the host\'s sysctl.d', { reapplySysctl: true }],
])('a profile fails synthesis that %s', (problem, props) => {
  expect(() => tuned(chart => new TunedProfile(chart, 'it', props))).toThrow(new RegExp(`tuned-needs-openshift[^]*${problem}`));
});

test('so does one from a file that selects by pods', () => {
  const recommend = [{ profile: 'p', priority: 1, match: [{ label: 'db', type: 'pod' }] }];
  const spec = { profile: [{ name: 'p', data: '[main]\n' }], recommend };
  const file = tempFile(JSON.stringify({ apiVersion: 'tuned.openshift.io/v1', kind: 'Tuned', metadata: { name: 'p' }, spec }));
  expect(() => tuned(chart => TunedProfile.fromFile(chart, 'it', file))).toThrow('selects by pods');
});

test('the other rules judge its profiles, and one knows the image\'s TuneD', () => {
  expect(() => tuned(chart => new TunedProfile(chart, 'it', { sysctl: { '/proc/sys/vm/swappiness': '1' } }))).toThrow('tuned-sysctl-key');
  expect(tuned(chart => new TunedProfile(chart, 'it', { vm: { dirtyRatio: 5 } })).warnings)
    .toEqual([expect.stringContaining('tuned-newer-than-image')]);
});

test.each([
  [{ openShift: true }, 'is for OpenShift'],
  [{ kubernetesVersion: '1.29' }, 'needs Kubernetes 1.30'],
  [{}, 'is the second NodeTuning'],
])('is refused with %j', (settings, message) => {
  expect(() => synth(chart => ['one', 'two'].map(id => new NodeTuning(chart, id, { image })), { cluster: settings })).toThrow(message);
});

test('a tuned.conf for a host includes only what was asked for, also from an OpenShift cluster', () => {
  const { construct } = synth(chart => new TunedProfile(chart, 'big', { summary: 'Big', sysctl }), { cluster: { openShift: true } });
  expect(construct.tunedConf).toBe('[main]\nsummary=Big\n\n[sysctl]\nvm.max_map_count=1000000\n');
});

describe('a node gets', () => {
  const rule = (profile: string, priority: number, match?: object[]) => ({ profile, priority, match });
  const tuneds = Object.entries({
    b: [
      rule('later-name', 5, [{ label: 'tie' }]),
      rule('nested', 1, [{ label: 'a', value: '1', match: [{ label: 'b' }, { label: 'c' }] }]),
    ],
    a: [rule('earlier-name', 5, [{ label: 'tie' }]), rule('empty', 2, [{ label: 'e', value: '' }])],
    c: [{ profile: 'pool', priority: 0, machineConfigLabels: { a: '1' } }, rule('pods', 0, [{ label: 'a', type: 'pod' }])],
  }).map(([name, recommend]) => Field.of({ metadata: { name }, spec: { recommend } }));

  test.each<[string | undefined, Record<string, string>]>([
    ['nested', { a: '1', c: 'any', tie: '' }],
    [undefined, { a: '1' }],
    [undefined, { a: '2', b: '' }],
    ['earlier-name', { tie: 'x', e: 'full' }],
    ['empty', { tie: 'x', e: '' }],
  ])('%s with the labels %j', (profile, labels) => expect(requestFor(tuneds, labels)?.name).toBe(profile));
});

describe('a comparison', () => {
  const compare = (chart: Chart, job: ApiObject, names = ['a', 'b']) => {
    const profiles = Object.fromEntries([...new Set(names)].map(name => [name, new TunedProfile(chart, name, { sysctl })]));
    const options = { profiles: names.map(name => profiles[name]), nodes: { matchLabels: { pool: 'bench' } }, rounds: 3 };
    new ProfileSwitcher(chart, 'switcher').compare(job, options);
  };

  test('rotates the profiles, and no run times out while it waits', () => {
    const { all, warnings } = tuned(chart => compare(chart, benchmark(chart, { activeDeadlineSeconds: 900, ttlSecondsAfterFinished: 0 })));
    const requests = all('Job').map(({ spec }) => JSON.parse(spec.template.metadata.annotations['cdk8s-efficiency/profile-request']));
    expect(warnings).toEqual([]);
    expect(requests.map(({ profile }) => profile).join(' ')).toBe('(usual) a b a b (usual) b (usual) a');
    expect(requests.every(({ exclusive }) => exclusive)).toBe(true);
    expect(all('Job').at(-1))
      .toMatchObject({ metadata: { name: 'bench-008' }, spec: { template: { spec: { activeDeadlineSeconds: 900 } } } });
    expect(all('Job').flatMap(({ spec }) => Object.keys(spec))).toEqual(Array(9).fill('template'));
  });

  test('refuses a profile twice, and a name without room', () => {
    expect(() => tuned(chart => compare(chart, benchmark(chart), ['a', 'a']))).toThrow('profiles[1] is "a" a second time');
    expect(() => tuned(chart => compare(chart, benchmark(chart, {}, 'n'.repeat(60))))).toThrow('use up to 59 characters');
  });
});
