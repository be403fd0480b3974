import { LABEL, order, START, timestamp } from './fixtures';
import { ClusterModel, failureOn } from './model';
import { comparedRuns } from '../../../agents/switch-profiles/metrics';
import { digestTuningPod } from '../../../agents/switch-profiles/node-tuning';
import { wasInterrupted } from '../../../agents/switch-profiles/tuning';

const FAST = order('fast');

/** A run of a comparison, a minute after its pod has started on `n1`. */
function underWay() {
  const model = new ClusterModel([FAST], { n1: { pool: 'a' }, n2: { pool: 'a' } });
  const { job, pod } = model.submit('bench', FAST);
  model.change(job, { spec: { template: { metadata: { labels: { 'cdk8s-efficiency/comparison': 'bench' } } } } });
  model.settle();
  const startedAt = timestamp(model.now);
  model.change(pod, { spec: { nodeName: 'n1' }, status: { startTime: startedAt } });
  model.now += 60_000;
  const finish = () => {
    model.change(pod, { status: { containerStatuses: [{ state: { terminated: { startedAt, finishedAt: timestamp(model.now) } } }] } });
    model.complete(job);
  };
  return { model, pod, finish };
}

test('a run that kept its profile counts once it has given its nodes back', () => {
  const { model, finish } = underWay();
  model.settle();
  finish();
  expect(comparedRuns(model.world())).toEqual([]);
  model.settle();
  expect(comparedRuns(model.world())).toMatchObject([[{ job_name: 'bench' }, 60]]);
});

test('a job is told that its node was tuned anew under it', () => {
  const { model, pod } = underWay();
  model.report('n1', 'fast');
  model.settle();
  expect(failureOn(pod)).toMatchObject({ reason: 'ProfileLost', node: 'n1' });
  expect(model.notices.map(({ reason }) => reason)).toContain('ProfileLost');
});

test.each(['n1', 'n2'])('a run never counts if %s was tuned anew, though the agent saw that only after its end', name => {
  const { model, finish } = underWay();
  model.report(name, 'fast');
  finish();
  for (const pause of [0, 3_600_000]) {
    model.now += pause;
    model.settle();
    expect(comparedRuns(model.world())).toEqual([]);
  }
  expect([model.lease.metadata.annotations, model.node(name).metadata.labels[LABEL]]).toEqual([{}, undefined]);
});

test.each([
  ['applied it within the second in which the job started', false, { since: START + 999 }],
  ['is only out of touch', false, { ready: 'False' }],
  ['has applied it again', true, { since: START + 5000 }],
  ['is being deleted', true, { deletionTimestamp: timestamp(START) }],
  ['runs another', true, { profile: 'other' }],
  ['has restarted on a node that is to have no profile', false, { since: START + 5000, profile: '', wanted: '' }],
])('a NodeTuning pod that %s: interrupted is %s', (_, expected, changes: any) => {
  const { since = START, ready = 'True', profile = 'fast', wanted = 'fast', deletionTimestamp } = changes;
  const report = Object.entries({ profile, state: 'Applied', since: timestamp(since) });
  const status = digestTuningPod({
    metadata: { deletionTimestamp, annotations: Object.fromEntries(report.map(([key, value]) => [`cdk8s-efficiency/${key}`, value])) },
    spec: { nodeName: 'n1' },
    status: { conditions: [{ type: 'Ready', status: ready }] },
  });
  expect(wasInterrupted({ profile: '(usual)', previousProfile: wanted } as any, status!, START)).toBe(expected);
});
