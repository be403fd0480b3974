import { Registry } from 'prom-client';
import { oneTunedAndOneFailedJob } from './fixtures';
import { Observer } from '../../../agents/switch-profiles/observer';

/** The selectors by which a fresh read lists pods, from a double of the API client. */
async function podSelectors(jobs: (all: any[]) => any[]) {
  const objects = oneTunedAndOneFailedJob();
  objects.jobs = jobs(objects.jobs);
  const selectors: string[] = [];
  async function textWithin(_: number, { path, query }: any) {
    if (path.endsWith('/pods')) selectors.push(query.labelSelector);
    return JSON.stringify({ metadata: {}, items: objects[path.split('/').at(-1)] });
  }
  const context = { api: { textWithin }, registry: new Registry(), signal: new AbortController().signal };
  await new Observer(context as any, { namespace: 'default', name: 'profile-switcher' }).fresh();
  return selectors;
}

test('lists only the pods of jobs under way', async () => {
  expect(await podSelectors(all => all)).toEqual([expect.stringContaining('controller-uid in (uid-running,uid-failed)')]);
});

test.each([
  ['has a selector of its own', (all: any[]) => all.map(job => ({ ...job, spec: { ...job.spec, manualSelector: true } }))],
  ['holds a node and is gone', (all: any[]) => all.slice(1)],
])('lists them all if a job %s', async (_, jobs) => {
  expect(await podSelectors(jobs)).toEqual([expect.not.stringContaining('controller-uid')]);
});
