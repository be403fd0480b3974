import {
  BASE, FAILURE, LABEL, node, oneTunedAndOneFailedJob, order, PREVIOUS, REQUEST, timestamp, tuned, TURN,
} from './fixtures';
import { ClusterModel, failureOn, isGated } from './model';
import { narrowed, termFor } from '../../../agents/switch-profiles/affinity';
import { failedJobs, tunedJobs } from '../../../agents/switch-profiles/metrics';
import { digestNode, digestPod } from '../../../agents/switch-profiles/world';
import { writeRequest } from '../../../src/tuned/model/orders';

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
    expect([model.pass(), model.pass()]).toEqual([['fail bench-0'], ['remember', 'restore n1']]);
    expect(pod.metadata.annotations).toEqual({ 'cdk8s-efficiency/profile-failure': failure });
    expect(model.lease.metadata.annotations).toEqual({ 'cdk8s-efficiency/failed-job-uid-bench': failure });
    expect(model.node('n1').metadata.annotations).toEqual({ [TURN]: turn('', ',"restoredAt":"2030-01-01T00:00:01.000Z"') });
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
    const { pod } = model.submit('bench', FAST);
    expect(model.pass()).toEqual([]);
    model.now += 10_000;
    expect(model.pass()).toEqual(['fail bench-0']);
    expect(failureOn(pod).reason).toBe(reason);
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
    model.pass();
    expect(failureOn(pod).message).toBe(`Node n1 did not apply the profile "fast" within 60 s. It ${said}`);
  });

  test('a node whose own profile is deferred is not touched, since it could not go back', () => {
    const model = cluster({ n1: { pool: 'a' }, n2: { pool: 'a', [LABEL]: 'fast' } });
    model.tuneds = [tuned('frugal'), deferred];
    const { pod } = model.submit('bench', FRUGAL);
    model.now += 10_000;
    expect(model.pass()).toEqual(['fail bench-0']);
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
    expect(model.pass()).toEqual(['fail bench-0']);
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
    ['False', ['fail bench-0']],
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
    expect(digestPod(pod).nodeTerms).toEqual([]);
  });
});
