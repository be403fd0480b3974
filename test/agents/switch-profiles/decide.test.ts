import {
  BASE, FAILURE, LABEL, node, oneTunedAndOneFailedJob, order, PREVIOUS, REQUEST, timestamp, tuned, TURN,
} from './fixtures';
import { ClusterModel, failureOn, isGated } from './model';
import { narrowed, termFor } from '../../../agents/switch-profiles/affinity';
import { failedJobs, tunedJobs } from '../../../agents/switch-profiles/metrics';
import { digestNode, digestPod } from '../../../agents/switch-profiles/world';
import { readOrders, writeRequest } from '../../../src/tuned/model/orders';

const [FAST, FRUGAL, ALONE] = [order('fast'), order('frugal'), order('fast', { exclusive: true })];

const cluster = (nodes: Record<string, Record<string, string>> = { n1: { pool: 'a' }, n2: { pool: 'a' } }) =>
  new ClusterModel([FAST, FRUGAL, ALONE], nodes);

/** A cluster in which the job `bench` runs on `n1`. */
function underWay(request = FAST) {
  const model = cluster();
  const { job, pod } = model.submit('bench', request);
  model.settle();
  model.change(pod, { spec: { nodeName: 'n1' } });
  return { model, job, pod };
}

const labelsOf = (model: ClusterModel) => model.nodes.map(({ metadata }) => metadata.labels[LABEL]);

describe('the stored formats', () => {
  test('are written as every later release will read them', () => {
    const model = cluster({ n1: { pool: 'a', [LABEL]: '' } });
    const { pod } = model.submit('bench', FAST);
    const turn = (jobs: string, rest = '') => '{"version":1,"switcher":"system/switcher","leader":"first","profile":"fast",'
      + `"label":{"key":"cdk8s-efficiency/tuned-profile","value":"fast"},"exclusive":false,"timeoutSeconds":60,"jobs":[${jobs}],`
      + `"previousProfile":"openshift-node","wasDegraded":false${rest}}`;
    const failure = '{"version":1,"reason":"ProfileDegraded","node":"n1","message":"Node n1 is degraded under the profile \\"fast\\""}';

    expect(model.pass()).toEqual(['label n1']);
    expect(model.node('n1').metadata.annotations).toEqual({
      'cdk8s-efficiency/profile-turn': turn('{"namespace":"bench","name":"bench","uid":"uid-bench","since":"2030-01-01T00:00:01.000Z"}'),
      'cdk8s-efficiency/previous-label': 'cdk8s-efficiency/tuned-profile=',
    });
    for (const degraded of ['False', 'True']) model.operate(model.profile('n1'), degraded);
    expect([model.pass(), model.pass()]).toEqual([['fail'], ['mark bench-0', 'end bench']]);
    expect(model.pass()).toEqual(['restore n1']);
    expect(pod.metadata.annotations).toEqual({ 'cdk8s-efficiency/profile-failure': failure });
    expect(model.lease.metadata.annotations).toEqual({ 'cdk8s-efficiency/failed-job-uid-bench': failure });
    expect(model.node('n1').metadata.annotations).toEqual({ [TURN]: turn('', ',"restoredAt":"2030-01-01T00:00:01.000Z"') });
  });

  test('of the first release\'s orders still serve a job', () => {
    const orders = readOrders(`{"version":1,"orders":[{"namespace":"bench","profile":"fast","exclusive":false,"timeoutSeconds":60,
      "nodes":{"matchExpressions":[{"key":"pool","operator":"In","values":["a"]}]},"label":{"key":"${LABEL}","value":"fast"}}]}`);
    const model = new ClusterModel([...(orders as Map<string, any>).values()], { n1: { pool: 'a' } });
    const { pod } = model.submit('bench', FAST);
    model.settle();
    expect(isGated(pod)).toBe(false);
  });

  test.each([
    ['a later format', { [TURN]: '{"version":2}', [PREVIOUS]: `${LABEL}-` }],
    ['a damaged record', { [TURN]: '{' }],
    ['half a record', { [PREVIOUS]: `${LABEL}-` }],
    ['another switcher\'s turn', (oneTunedAndOneFailedJob().nodes[0] as any).metadata.annotations],
  ])('a node with %s is left alone', (_name, annotations) => {
    const model = cluster();
    model.change(model.node('n2'), { metadata: { annotations } });
    model.submit('bench', FAST);
    expect(model.pass()).toEqual([]);
    expect(model.notices).toMatchObject([{ reason: 'ProfileQueued', message: expect.stringContaining('node n2') }]);
  });
});

describe('before a start', () => {
  const deferred = { ...tuned('fast'), metadata: { annotations: { 'tuned.openshift.io/deferred': 'always' } } };

  test.each([
    ['ProfileMissing', { tuneds: [{ ...tuned(), spec: { recommend: [{ profile: 'fast' }] } }] }],
    ['ProfileDeferred', { tuneds: [deferred] }],
    ['ProfileNodesMissing', { nodes: [], profiles: [] }],
  ])('%s fails a job once its objects have had time to arrive', (reason, state) => {
    const model = Object.assign(cluster(), state);
    const { job } = model.submit('bench', FAST);
    expect(model.pass()).toEqual([]);
    model.now += 10_000;
    expect([model.pass(), model.pass()]).toEqual([['fail'], ['mark bench-0', 'end bench']]);
    expect(job.status.conditions).toMatchObject([{ type: 'FailureTarget', status: 'True', reason }]);
  });

  test.each([
    ['the old profile', BASE, {}, `reports "${BASE}" with Applied=True and Degraded=False`],
    ['Applied=False', 'fast', { applied: 'False' }, 'reports "fast" with Applied=False and Degraded=False'],
    ['Degraded=Unknown', 'fast', { degraded: 'Unknown' }, 'reports "fast" with Applied=True and Degraded=Unknown'],
  ])('a status with %s keeps the gate until the timeout', (_name, active, conditions, said) => {
    const model = cluster({ n1: { pool: 'a' } });
    const { pod } = model.submit('bench', FAST);
    model.pass();
    model.operate(model.profile('n1'));
    model.report('n1', active, conditions);
    model.now += 59_000;
    expect(model.pass()).toEqual([]);
    model.now += 1000;
    model.settle({ operator: false });
    expect(failureOn(pod).message).toBe(`Node n1 did not apply the profile "fast" within 60 s. It ${said}`);
  });

  test('a node whose own profile is deferred is not touched, since it could not go back', () => {
    const model = cluster({ n1: { pool: 'a' }, n2: { pool: 'a', [LABEL]: 'fast' } });
    model.tuneds = [tuned('frugal'), deferred];
    const { pod } = model.submit('bench', FRUGAL);
    model.now += 10_000;
    expect(model.pass()).toEqual(['fail']);
    model.pass();
    expect(failureOn(pod)).toMatchObject({ reason: 'ProfileDeferred', node: 'n2', message: expect.stringContaining('recommends "fast"') });
  });

  test.each([[['n2']], [['n1', 'n2']]])('a label that is refused on %j fails the job in time, and leaves no node tuned', refusing => {
    const model = cluster();
    const { pod } = model.submit('bench', FAST);
    for (const name of refusing) model.refusals.set(`uid-${name}`, { since: model.now, answer: '403: denied' });
    model.pass();
    model.now += 59_000;
    expect(model.pass()).toEqual(refusing.map(name => `label ${name}`));
    model.now += 1000;
    expect(model.pass()).toEqual(['fail']);
    model.settle();
    const message = `Node ${refusing[0]} could not be labelled for the profile "fast" within 60 s: 403: denied`;
    expect(failureOn(pod)).toMatchObject({ reason: 'ProfileTimeout', node: refusing[0], message });
    expect(labelsOf(model)).toEqual([undefined, undefined]);
  });

  test('a status that is left from an earlier turn proves nothing', () => {
    const model = cluster({ n1: { pool: 'a' } });
    model.report('n1', 'fast');
    model.submit('bench', FAST);
    model.pass();
    model.operate(model.profile('n1'));
    expect(model.pass()).toEqual([]);
    model.report('n1', 'fast');
    expect(model.pass()).toEqual(['release bench-0']);
  });

  test.each([
    ['False', ['fail']],
    ['True', []],
  ])('Degraded under the old name counts unless it was so before (%s)', (degraded, done) => {
    const model = cluster({ n1: { pool: 'a' } });
    model.report('n1', BASE, { degraded });
    model.submit('bench', FAST);
    model.pass();
    model.operate(model.profile('n1'));
    model.report('n1', BASE, { degraded: 'True' });
    expect(model.pass()).toEqual(done);
  });

  test('a selector reads the labels as they would be without any turn', () => {
    const unlabelled = order('frugal', { nodes: [{ key: LABEL, operator: 'DoesNotExist' }] });
    const model = new ClusterModel([unlabelled], { n1: {} });
    const { pod } = model.submit('bench', unlabelled);
    model.settle();
    expect(model.nodesFor(pod)).toEqual([model.node('n1')]);
  });
});

describe('nodes that are passed over', () => {
  const PERFORMANCE = 'openshift-node-performance-cnf';
  const NOT_READY = { status: { conditions: [{ type: 'Ready', status: 'Unknown' }] } };

  test.each([['cordoned', { spec: { unschedulable: true } }], ['not ready', NOT_READY]])('one that is %s', (state, patch) => {
    const model = cluster();
    model.change(model.node('n2'), patch);
    const { job, pod } = model.submit('bench', FAST);
    model.settle();
    expect([labelsOf(model), model.nodesFor(pod)]).toEqual([['fast', undefined], [model.node('n1')]]);

    model.complete(job);
    model.settle();
    model.change(model.node('n1'), patch);
    const next = model.submit('next', FAST).job;
    model.now += 60_000;
    expect(model.pass()).toEqual([]);
    model.now += 10_000;
    model.pass();
    expect(model.failureOf(next)).toMatchObject({ reason: 'ProfileNodesMissing', message: expect.stringContaining(`n1 is ${state}`) });
  });

  test('one that goes down once it is labelled', () => {
    const model = cluster();
    const { pod } = model.submit('bench', FAST);
    model.pass();
    model.change(model.node('n2'), NOT_READY);
    while (model.operate(model.profile('n1')));
    model.pass();
    expect([isGated(pod), model.nodesFor(pod)]).toEqual([false, [model.node('n1')]]);
  });

  test.each([
    [PERFORMANCE, BASE, ['label n1']],
    ['patched', BASE, ['label n1']],
    ['openshift-control-plane', BASE, ['label n1']],
    ['openshift-control-plane', `openshift-control-plane,${BASE}`, ['label n1', 'label n2']],
    [PERFORMANCE, PERFORMANCE, ['label n2']],
    ['patched', 'patched', ['label n2']],
  ])('one under %s, for a profile that includes %s', (own, include, labelled) => {
    const model = cluster();
    const profile = [{ name: 'fast', data: `[main]\ninclude=${include}` }, { name: 'patched', data: `[main]\ninclude=${PERFORMANCE}` }];
    model.tuneds = [{ spec: { profile } }];
    model.change(model.profile('n2'), { spec: { config: { tunedProfile: own } } });
    model.submit('bench', FAST);
    expect(model.pass()).toEqual(labelled);
  });
});

describe('a failure', () => {
  test.each([
    ['None of the scaling governors is supported: ondemand', 'fail'],
    ['your CPU does not support MSR_IA32_ENERGY_PERF_BIAS', 'release bench-0'],
  ])('TuneD\'s warning "%s" leads to %s', (warning, done) => {
    const model = cluster({ n1: { pool: 'a' } });
    model.submit('bench', FAST);
    model.pass();
    while (model.operate(model.profile('n1')));
    const [applied, degraded] = model.profile('n1').status.conditions;
    const conditions = [applied, { ...degraded, reason: 'TunedWarning', message: `TuneD stderr: WARNING tuned.plugins: ${warning}` }];
    model.change(model.profile('n1'), { status: { conditions } });
    expect(model.pass()).toEqual([done]);
  });

  test.each(['bench', 'stranger'])('cannot be forged by a pod in the namespace %s', namespace => {
    const model = cluster();
    const { pod } = model.submit('bench', order('fast', { namespace }));
    model.change(pod, { metadata: { annotations: { [FAILURE]: '{"version":1,"reason":"ProfileDegraded","node":"n1"}' } } });
    model.settle();
    expect([failedJobs(model.world()), model.lease.metadata.annotations]).toEqual([[], {}]);
  });

  test('stays in the gauge for a while after its job has ended', () => {
    const model = cluster({});
    model.submit('bench', FAST);
    model.now += 10_000;
    model.settle();
    expect(failedJobs(model.world())).toMatchObject([{ job_name: 'bench', profile: 'fast' }]);
    model.now += 15 * 60_000;
    expect([model.pass(), failedJobs(model.world())]).toEqual([['forget'], []]);
  });

  test('ends a job whose pod is too large to keep', () => {
    const model = cluster();
    const { job, pod } = model.submit('bench', FAST);
    const gates = Array.from({ length: 5000 }, (_, index) => ({ name: `gate-${index}` }));
    model.change(pod, { spec: { schedulingGates: [...pod.spec.schedulingGates, ...gates] } });
    expect(JSON.stringify(digestPod(pod)).length).toBeLessThan(1000);
    model.now += 10_000;
    expect([model.pass(), model.failureOf(job)?.reason]).toEqual([['fail'], 'ProfilePodTooLarge']);
  });
});

test.each([['stranger', 0], ['bench', 10]])('100 undeclared jobs in the namespace %s give %d Events', (namespace, count) => {
  const model = cluster();
  for (let index = 0; index < 100; index++) model.submit(`stray${index}`, order('other', { namespace }));
  expect([model.pass(), model.notices.length]).toEqual([[], count]);
});

describe('turns', () => {
  test.each([
    ['the same profile share', FAST, FAST, false],
    ['different profiles do not share', FAST, FRUGAL, true],
    ['an exclusive first one do not share', ALONE, FAST, true],
    ['an exclusive second one do not share', FAST, ALONE, true],
    ['two exclusive ones do not share', ALONE, ALONE, true],
  ])('jobs with %s', (_name, first, second, waits) => {
    const { model } = underWay(first);
    const { pod } = model.submit('next', second);
    model.settle();
    expect(isGated(pod)).toBe(waits);
  });

  test('waiting for a turn does not count towards the timeout', () => {
    const { model, job } = underWay();
    const { pod } = model.submit('next', FRUGAL);
    model.now += 3_600_000;
    model.complete(job);
    model.settle();
    expect([isGated(pod), failureOn(pod)]).toEqual([false, null]);
  });

  test('a job keeps its place for a moment while its first pod is made', () => {
    const model = cluster();
    model.deletePod(model.submit('first', FAST).pod);
    model.submit('second', FRUGAL);
    expect(model.pass()).toEqual([]);
    model.now += 10_000;
    expect(model.pass()).toEqual(['label n1', 'label n2']);
  });

  test('the next turn waits for the rollback, but not for ever', () => {
    const { model, job } = underWay();
    model.submit('next', FRUGAL);
    model.complete(job);
    expect([model.pass(), model.pass()]).toEqual([['restore n1', 'restore n2'], []]);
    while (model.operate(model.profile('n1')));
    expect([model.pass(), model.pass()]).toEqual([['free n1'], []]);
    model.now += 60_000;
    expect([model.pass(), model.pass()]).toEqual([['free n2'], ['label n1', 'label n2']]);
    expect(model.notices.filter(({ type }) => type === 'Warning'))
      .toMatchObject([{ reason: 'ProfileRollbackTimeout', about: { name: 'n2' } }]);
  });

  test('a node that had the profile already keeps it, and has nothing to roll back', () => {
    const model = cluster({ n1: { pool: 'a', [LABEL]: 'fast' } });
    const { job } = model.submit('bench', FAST);
    model.settle();
    model.complete(job);
    expect([model.pass(), model.pass(), labelsOf(model)]).toEqual([['restore n1'], ['free n1'], ['fast']]);
  });
});

describe('under a running job', () => {
  test('a pod that never stops terminating keeps its nodes only for its grace period', () => {
    const { model, pod } = underWay();
    model.jobs = [];
    model.deletePod(pod);
    model.now += 30_000;
    expect(model.pass()).toEqual([]);
    model.now += 2000;
    expect(model.pass()).toEqual(['restore n1', 'restore n2']);
  });

  test('withdrawn orders leave it its nodes, start no retry, and still restore them', () => {
    const { model, job, pod } = underWay();
    model.orders = [];
    expect(model.pass()).toEqual([]);
    model.change(pod, { status: { phase: 'Failed' } });
    const retry = model.addPod(job);
    model.settle();
    expect([isGated(retry), labelsOf(model)]).toEqual([true, [undefined, undefined]]);
  });

  test.each([['n1', 'ProfileLabelChanged'], ['n2', undefined]])('relabelling %s fails it only if its pod is there', (name, reason) => {
    const { model, pod } = underWay();
    model.change(model.node(name), { metadata: { labels: { [LABEL]: 'theirs' } } });
    model.settle();
    expect(failureOn(pod)?.reason).toBe(reason);
    expect(model.jobs[0].status).toEqual({});
    expect(labelsOf(model).sort()).toEqual(['fast', 'theirs']);
  });

  test('a retry gets neither a node that has joined nor one that has left the selector', () => {
    const { model, job, pod } = underWay();
    model.addNode('n3', { pool: 'a' });
    model.change(model.node('n1'), { metadata: { labels: { pool: 'b' } } });
    model.change(pod, { status: { phase: 'Failed' } });
    const retry = model.addPod(job);
    model.settle();
    expect(model.nodesFor(retry)).toEqual([model.node('n2')]);
  });

  test('the gauges name it with its nodes, and then with its failure', () => {
    const { model } = underWay();
    const labels = { namespace: 'bench', job_name: 'bench', profile: 'fast' };
    model.submit('next', FRUGAL);
    expect([tunedJobs(model.world()), failedJobs(model.world())]).toEqual([[{ ...labels, node: 'n1' }, { ...labels, node: 'n2' }], []]);
    model.report('n1', 'fast', { degraded: 'True' });
    model.settle();
    expect(tunedJobs(model.world())).toEqual([{ ...labels, node: 'n2' }]);
    expect(failedJobs(model.world())).toEqual([{ ...labels, node: 'n1', reason: 'ProfileDegraded' }]);
  });
});

describe('a pod that only claims to be a job\'s', () => {
  test('gets what the job asks for, whatever it asks itself', () => {
    const { model, job } = underWay();
    const forged = model.addPod(job);
    model.change(forged, { metadata: { annotations: { [REQUEST]: writeRequest(FRUGAL) } } });
    model.settle();
    expect(labelsOf(model)).toEqual(['fast', 'fast']);
  });

  test('neither starts, nor fails the job, nor keeps its nodes from another namespace', () => {
    const { model, job } = underWay();
    const [gated, failing] = [model.addPod(job), model.addPod(job)];
    model.change(gated, { metadata: { namespace: 'stranger' } });
    const annotations = { [FAILURE]: '{"version":1,"reason":"ProfileTimeout"}' };
    model.change(failing, { metadata: { namespace: 'stranger', annotations }, spec: { schedulingGates: null } });
    expect(model.pass()).toEqual([]);
    model.change(model.pods[0], { status: { phase: 'Succeeded' } });
    model.end(job);
    expect(model.pass()).toEqual(['restore n1', 'restore n2']);
  });

  test('keeps the nodes only briefly once the job has ended', () => {
    const { model, job } = underWay();
    model.change(job, { metadata: { deletionTimestamp: timestamp(model.now) } });
    expect(model.pass()).toEqual([]);
    model.now += 10_000;
    expect(model.pass()).toEqual(['restore n1', 'restore n2']);
  });
});

describe('narrowing a pod\'s own terms', () => {
  const zone = { key: 'zone', operator: 'In', values: ['a'] };
  const labelled = { key: LABEL, operator: 'In', values: ['fast'] };
  const named = (operator: string, name: string) => ({ key: 'metadata.name', operator, values: [name] });
  const hosts = (...hostnames: Array<string | undefined>) =>
    hostnames.map((hostname, index) => digestNode(node(`n${index}`, hostname ? { 'kubernetes.io/hostname': hostname } : {})));
  const onHosts = { key: 'kubernetes.io/hostname', operator: 'In', values: ['h0', 'h1'] };

  test.each([
    ['one node by its name', hosts('h0', 'h1'), 1, { matchExpressions: [zone, labelled], matchFields: [named('In', 'n0')] }],
    ['several by their host names', hosts('h0', 'h1', 'h2'), 2, { matchExpressions: [zone, labelled, onHosts] }],
    ['no namesake', hosts('h0', 'h1', 'h1'), 2, { matchExpressions: [zone, labelled, onHosts], matchFields: [named('NotIn', 'n2')] }],
    ['unnamed hosts', hosts('h0', undefined, 'h2'), 2, { matchExpressions: [zone, labelled], matchFields: [named('NotIn', 'n2')] }],
  ])('selects %s, and leaves an empty term empty', (_name, all, verified, term) => {
    expect(narrowed([{ matchExpressions: [zone] }, {}], termFor(FAST.label, all.slice(0, verified), all))).toEqual([term, {}]);
  });

  test('adds only a name to a pod for each further node, and the agent does not keep those', () => {
    const names = Array.from({ length: 100 }, (_, index) => `n${index + 100}`);
    const model = cluster(Object.fromEntries(names.map(name => [name, { pool: 'a' }])));
    const { pod } = model.submit('bench', FAST);
    model.settle();
    expect(pod.spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms)
      .toEqual([{ matchExpressions: [labelled, { ...onHosts, values: names }] }]);
    expect(digestPod(pod).placement).toBeUndefined();
  });
});
