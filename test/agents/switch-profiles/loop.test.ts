import { LABEL, order } from './fixtures';
import { ClusterModel, failureOn } from './model';
import { ApiError, ApiWrite } from '../../../agents/runtime/api-client';
import { Loop } from '../../../agents/switch-profiles/loop';

const FAST = order('fast', { timeoutSeconds: 0.2 });

/** Runs the loop on the model until `isDone`, with test doubles for the rest. The API server refuses each patch to the node `locked`. */
async function runLoop(model: ClusterModel, isDone: (reads: number[]) => boolean) {
  const stop = new AbortController();
  const reads: number[] = [];
  const events: any[] = [];
  const observer = {
    isCurrent: true,
    get changes() {
      if (isDone(reads)) stop.abort();
      return performance.now();
    },
    cached: () => model.world(),
    async fresh() {
      reads.push(performance.now());
      return model.world();
    },
  };
  async function write({ verb, path, body }: ApiWrite) {
    if (path.endsWith('/nodes/locked')) throw new ApiError(403, 'a webhook denied it');
    const target = [...model.nodes, ...model.pods, ...model.jobs]
      .find(({ metadata }) => path.replace(/\/status$/, '').endsWith(`/${metadata.name}`));
    if (verb === 'create') events.push(body);
    else model.change(target ?? model.lease, body);
  }
  const context = { api: { write }, log: () => undefined, signal: stop.signal };
  const parts = { switcher: { namespace: 'system', name: 'switcher' }, observer, leadership: { term: 'a' }, countFailure: () => undefined };
  await new Loop(context as any, parts as any).run();
  return { reads, events };
}

test('a refused patch is reported once, and fails the job when its time is up', async () => {
  const model = new ClusterModel([FAST], { locked: { pool: 'a' }, open: { pool: 'a' } });
  const { pod } = model.submit('bench', FAST);
  const { events } = await runLoop(model, () => failureOn(pod) && !(LABEL in model.node('open').metadata.labels));

  expect(events.map(({ involvedObject, reason }) => `${involvedObject.name} ${reason}`))
    .toEqual(['locked ProfilePatchRefused', 'bench ProfileTimeout']);
  for (const { message } of events) expect(message).toMatch(/403: a webhook denied it$/);
}, 60_000);

test('the larger the cluster, the longer it is left in peace after a read', async () => {
  const others = Array.from({ length: 200 }, (_, index) => [`other${index}`, {}]);
  const model = new ClusterModel([FAST], { ...Object.fromEntries(others), n1: { pool: 'a', [LABEL]: 'fast' } });
  model.submit('bench', FAST);
  const { reads: [first, second] } = await runLoop(model, reads => reads.length === 2);
  expect(second - first).toBeGreaterThan(model.nodes.length + model.profiles.length);
}, 60_000);
