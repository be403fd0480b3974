import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ApiObject } from 'cdk8s';
import { startLoop } from './doubles/loop';
import { apply, expectStableApply, remove } from './support/apply';
import { api, canI, createNode, deleteNodes, eventually, kubeconfigFor, kubernetesVersion, tryApi } from './support/cluster';
import { Version } from '../../src/kube/version';
import { NodeTuning, ProfileSwitcher, TunedNodes, TunedProfile } from '../../src/tuned';
import { AgentProcess, startAgent } from '../agents/support/agent-process';
import { synth, tempFolder } from '../support/synth';

const NAMESPACE = 'node-tuning';
const PODS = `/api/v1/namespaces/${NAMESPACE}/pods`;
const ON_DEMAND = 'cdk8s-efficiency/tuned-profile';
const LAUNCHER_DOUBLE = join(__dirname, '../agents/tune-node/launcher-double.cjs');
const describeIfSupported = Version.of(kubernetesVersion).atLeast('1.30') ? describe : describe.skip;

function build({ standing = '10', other = '1' } = {}) {
  return synth(chart => {
    new NodeTuning(chart, 'tuning', { image: 'example.com/tuned:1', createNamespace: true });
    new TunedProfile(chart, 'standing', { nodes: TunedNodes.labeled({ tuned: 'yes' }), sysctl: { 'vm.swappiness': standing } });
    new TunedProfile(chart, 'broken', { sysctl: { 'vm.no_such_thing': other } });
    const profiles = [new TunedProfile(chart, 'frugal', { sysctl: { 'vm.swappiness': '5' } })];
    const spec = { template: { spec: { restartPolicy: 'Never', containers: [{ name: 'main', image: 'benchmark:1' }] } } };
    const job = new ApiObject(chart, 'job', { apiVersion: 'batch/v1', kind: 'Job', metadata: { name: 'bench' }, spec });
    new ProfileSwitcher(chart, 'switcher').compare(job, { profiles, nodes: { matchLabels: { pool: 'bench' } }, rounds: 3 });
  }, { cluster: { agentImage: 'example.com/agents:1' }, chart: { namespace: NAMESPACE } });
}

const { objects, all, one } = build();
const listOf = (items: any[]) => JSON.stringify({ apiVersion: 'v1', kind: 'List', items });
const installation = (from: any[]) => listOf(from.filter(({ kind }) => kind !== 'Job' && kind !== 'Deployment'));
const label = (node: string, labels: object) => api('PATCH', `/api/v1/nodes/${node}`, { metadata: { labels } });

const folders = { standing: tempFolder(), bench: tempFolder() } as Record<string, string>;
const read = (node: string, file: string) => existsSync(join(folders[node], file)) ? readFileSync(join(folders[node], file), 'utf8') : '';
const swappinessOn = (node: string) => /swappiness=(\d+)/.exec(read(node, 'tuned'))?.[1];
const agents = new Map<string, AgentProcess>();

/** Each job, with the swappiness that its node had as it ran. */
const runs: Array<[string, string | undefined]> = [];

/** A test double for the kubelets. It runs the real agent over the launcher's double, and has a job's pod succeed at once. */
async function serve({ metadata: { name, labels, deletionTimestamp }, spec: { nodeName, containers }, status }: any) {
  const setStatus = (patch: object) => tryApi('PATCH', `${PODS}/${name}/status`, { status: patch });
  if (deletionTimestamp) {
    await agents.get(name)?.stop();
    agents.delete(name);
    await tryApi('DELETE', `${PODS}/${name}?gracePeriodSeconds=0`);
  } else if (labels['job-name'] && status.phase === 'Pending') {
    runs.push([labels['job-name'], swappinessOn(nodeName)]);
    const terminated = { exitCode: 0, startedAt: '2026-01-01T00:00:00Z', finishedAt: '2026-01-01T00:10:00Z' };
    const container = { name: 'main', image: 'benchmark:1', imageID: '', ready: false, restartCount: 0, state: { terminated } };
    await setStatus({ phase: 'Succeeded', startTime: new Date().toISOString(), containerStatuses: [container] });
  } else if (!labels['job-name'] && !agents.has(name)) {
    const args = containers[0].args.map((arg: string) => arg.replace('$(NODE_NAME)', nodeName).replace('$(POD_NAME)', name));
    const doubles = [`--proc=${folders[nodeName]}`, '--launcher', process.execPath, LAUNCHER_DOUBLE, folders[nodeName]];
    agents.set(name, await startAgent(await kubeconfigFor(NAMESPACE, 'tuning', name), [...args, ...doubles]));
  } else if (status.phase === 'Pending' && await agents.get(name)!.status('/readyz') === 200) {
    await setStatus({ phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] });
  }
}

const podsOn = async (node: string) =>
  (await api('GET', `${PODS}?labelSelector=cdk8s-efficiency/node-tuning&fieldSelector=spec.nodeName%3D${node}`)).items;

const expectReport = (profile: string, state: string, message: unknown = '') => eventually(async () => {
  const [{ metadata }] = await podsOn('standing');
  expect(metadata.annotations)
    .toMatchObject({ 'cdk8s-efficiency/profile': profile, 'cdk8s-efficiency/state': state, 'cdk8s-efficiency/message': message });
  return metadata.name as string;
});

describeIfSupported('NodeTuning, over a double of TuneD', () => {
  let stopKubelets: () => Promise<void>;
  let pod: string;

  beforeAll(async () => {
    await expectStableApply(installation(objects));
    await createNode('standing', { 'kubernetes.io/os': 'linux', 'tuned': 'yes' });
    await createNode('bench', { 'kubernetes.io/os': 'linux', 'pool': 'bench' });
    stopKubelets = startLoop(async () => Promise.all((await api('GET', `${PODS}?fieldSelector=spec.nodeName!%3D`)).items.map(serve)));
    pod = await expectReport('standing', 'Applied');
  });

  afterAll(async () => {
    await stopKubelets();
    await Promise.all(Array.from(agents.values(), agent => agent.stop()));
    await remove(listOf(objects));
    await deleteNodes();
  });

  test('runs only where a profile can select, and tells Prometheus', async () => {
    expect(swappinessOn('standing')).toBe('10');
    expect(await podsOn('bench')).toEqual([]);
    expect(await agents.get(pod)!.samples('efficiency_node_profile'))
      .toMatchObject([{ labels: { node: 'standing', profile: 'standing', state: 'Applied' }, value: 1 }]);
  });

  test('follows git and labels in the same pod, and does not retune for an edit to another profile', async () => {
    const calls = read('standing', 'calls');
    await apply(installation(build({ other: '2' }).objects));
    await apply(installation(build({ other: '2', standing: '11' }).objects));
    await eventually(() => expect(swappinessOn('standing')).toBe('11'));
    expect(read('standing', 'calls')).toBe(`${calls}apply\n`);

    await label('standing', { [ON_DEMAND]: 'broken' });
    await expectReport('broken', 'Degraded', 'Failed to read sysctl parameter \'vm.no_such_thing\'');
    await label('standing', { [ON_DEMAND]: null });
    expect(await expectReport('standing', 'Applied')).toBe(pod);
  });

  test('restores after TuneD is killed, says so, and tunes again', async () => {
    const since = async () => Date.parse((await podsOn('standing'))[0].metadata.annotations['cdk8s-efficiency/since']);
    const [calls, before] = [read('standing', 'calls'), await since()];
    process.kill(Number(read('standing', 'pid')), 'SIGKILL');
    await eventually(() => expect(read('standing', 'calls')).toBe(`${calls}restore\napply\n`));
    await expectReport('standing', 'Applied');
    expect(agents.get(pod)!.logs.map(({ status }) => status?.message)).toContain('TuneD was killed by SIGKILL');
    expect(await since()).toBeGreaterThan(before);
  });

  test('gives way to a TuneD of the host, and not to a pod\'s process of that name', async () => {
    const putProcess = (pid: string, ids: string) => {
      mkdirSync(join(folders.standing, pid));
      writeFileSync(join(folders.standing, pid, 'status'), `Name:\ttuned\nState:\tS (sleeping)\nUid:\t0\t0\t0\t0\nNSpid:\t${ids}\n`);
    };
    putProcess('40', '40\t1');
    putProcess('41', '41');
    await expectReport('standing', 'Degraded', expect.stringContaining('as process 41'));
    expect(swappinessOn('standing')).toBeUndefined();
    rmSync(join(folders.standing, '41'), { recursive: true });
    await expectReport('standing', 'Applied');
  });

  test('a pod can write its own report, and nothing else', async () => {
    const spec = { ...one('DaemonSet').spec.template.spec, schedulingGates: [{ name: 'example.com/never' }] };
    await api('POST', PODS, { metadata: { name: 'neighbour' }, spec });
    const [bound, unbound] = [await kubeconfigFor(NAMESPACE, 'tuning', pod), await kubeconfigFor(NAMESPACE, 'tuning')];
    const patch = async (kubeconfig: string, name: string, body: object) => {
      const { token } = JSON.parse(readFileSync(kubeconfig, 'utf8')).users[0].user;
      return (await tryApi('PATCH', `${PODS}/${name}/status`, body, token)).body.message;
    };
    const report = { metadata: { annotations: { 'cdk8s-efficiency/state': 'Forged' } } };

    expect(await patch(bound, 'neighbour', report)).toContain('only the pod whose token it uses');
    expect(await patch(unbound, pod, report)).toContain('only the pod whose token it uses');
    expect(await patch(bound, pod, { metadata: { annotations: { other: 'x' } } })).toContain('only its own annotations');
    expect(await patch(bound, pod, { metadata: { labels: { other: 'x' } } })).toContain('only annotations');
    expect(await patch(bound, pod, { status: { message: 'x' } })).toContain('nothing in a pod\'s status');
    for (const resource of ['nodes', 'pods', 'configmaps']) {
      expect(await canI(NAMESPACE, 'tuning', 'patch', resource, '-n', NAMESPACE)).toBe(false);
    }
    await api('DELETE', `${PODS}/neighbour`);
  });

  test('restores a node whose profile is removed', async () => {
    await api('DELETE', `/api/v1/namespaces/${NAMESPACE}/configmaps/tuning.standing`);
    await expectReport('', 'Untuned');
    expect(swappinessOn('standing')).toBeUndefined();
  });

  test('does not call a node untuned that kept a value', async () => {
    await apply(installation(build({ standing: '99' }).objects));
    await expectReport('standing', 'Applied');
    await api('DELETE', `/api/v1/namespaces/${NAMESPACE}/configmaps/tuning.standing`);
    await expectReport('', 'Degraded', 'cannot put \'60\' back in swappiness');
  });

  test('a comparison runs to its end, each run under its profile, and the switcher exports the runs', async () => {
    const switcher = await startAgent(await kubeconfigFor(NAMESPACE, 'switcher'), one('Deployment').spec.template.spec.containers[0].args);
    try {
      await apply(listOf(all('Job')));
      await eventually(async () => expect(await switcher.samples('efficiency_comparison_run_seconds')).toHaveLength(6), 240);
      expect(runs).toEqual([
        ['bench', undefined], ['bench-001', '5'], ['bench-002', '5'],
        ['bench-003', undefined], ['bench-004', undefined], ['bench-005', '5'],
      ]);
      expect(await switcher.samples('efficiency_comparison_run_seconds')).toContainEqual({
        name: 'efficiency_comparison_run_seconds',
        labels: { namespace: NAMESPACE, comparison: 'bench', job_name: 'bench-003', profile: '(usual)', start: '1767225600' },
        value: 600,
      });
      await eventually(async () =>
        expect(JSON.stringify((await api('GET', '/api/v1/nodes/bench')).metadata)).not.toContain('cdk8s-efficiency/'));
      expect(swappinessOn('bench')).toBeUndefined();
    } finally {
      await switcher.stop();
    }
  }, 300_000);
});
