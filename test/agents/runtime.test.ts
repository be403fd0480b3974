import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { AgentProcess, runToEnd, startAgent } from './support/agent-process';
import { ApiServerDouble } from './support/api-server-double';
import { backoffMs } from '../../agents/runtime/backoff';
import { eventually } from '../support/eventually';
import { tempFolder } from '../support/synth';

jest.setTimeout(120_000);

const pod = (uid: string, resourceVersion = '1') => ({
  metadata: { name: 'same-name', namespace: 'shop', uid, resourceVersion },
  spec: { containers: [{ name: 'app', resources: { requests: { cpu: '100m' } } }] },
});

describe('the command line', () => {
  test.each([[['--help'], 'requests'], [['requests', '--help'], '--node-label <name=key>']])('%j explains itself', (args, text) => {
    expect(runToEnd(args)).toMatchObject({ status: 0, stdout: expect.stringContaining(text) });
  });

  test('loads nothing that this or a later Node warns of', () => {
    expect(runToEnd(['--help'], { NODE_PENDING_DEPRECATION: '1' })).toMatchObject({ status: 0, stderr: '' });
  });

  test.each<[string[], string, Record<string, string>?]>([
    [['request'], 'Did you mean requests?'],
    [['requests', '--prot', '1'], 'Did you mean --port?'],
    [['requests', '--port'], 'argument missing'],
    [['requests', '--port=70000'], '\'70000\' is invalid. Use a whole number from 0 to 65535'],
    [['requests', 'extra'], 'too many arguments'],
    [['requests', '--node-label=pool'], '\'pool\' is invalid. Write a name and a node label'],
    [['requests', '--node-label=node=a'], '\'node=a\' is invalid. Its name is taken'],
    [['requests', '--node-label=a=b', '--node-label=a=c'], '\'a=c\' is invalid. Its name is given twice'],
    [['requests'], 'no cluster is known; set KUBECONFIG, or run this in a pod'],
    [['requests'], 'KUBECONFIG (no-such-file) cannot be read', { KUBECONFIG: 'no-such-file' }],
  ])('%j is refused', (args, message, env = {}) => {
    expect(runToEnd(args, env)).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
  });
});

test('retries wait longer each time, up to a limit, and never in step', () => {
  expect([1, 2, 3, 20, 2000].map(failures => backoffMs(failures, 30_000, 1))).toEqual([250, 500, 1000, 30_000, 30_000]);
  expect(backoffMs(20, 30_000, 0)).toBe(15_000);
});

describe('beside a double of the API server', () => {
  let server: ApiServerDouble;
  let folder: string;
  let kubeconfig: string;
  let agent: AgentProcess;

  const podCount = async () => (await agent.samples('efficiency_pods'))[0]?.value;
  const expectPods = (count: number | undefined) => eventually(async () => expect(await podCount()).toBe(count));
  const podRequests = (watch: boolean) =>
    server.requests.filter(({ resource, query }) => resource === 'pods' && watch === 'watch' in query);
  const watching = () => eventually(() => expect(server.watchesOf('pods')).toHaveLength(1));
  const start = async (...flags: string[]) => {
    agent = await startAgent(kubeconfig, ['requests', ...flags]);
  };

  beforeEach(async () => {
    server = new ApiServerDouble();
    server.objects.pods = [JSON.stringify(pod('a'))];
    kubeconfig = await server.start(folder = tempFolder());
  });

  afterEach(async () => {
    const status = await agent.stop();
    server.stop();
    expect([status, agent.logs.at(-1).message]).toEqual([0, 'stopped']);
  });

  test('it is healthy, but not ready and without totals, until the last page of the first list', async () => {
    server.objects.pods = Array.from({ length: 1200 }, (_, index) => JSON.stringify(pod(`p${index}`)));
    server.intercept = (_resource, query, response) => query.continue === '1000' && response.writeHead(503).end('<html>busy');
    await start();
    await eventually(() => expect(agent.logs).toContainEqual(expect.objectContaining({ level: 'warn', error: '503: <html>busy' })));
    expect([await agent.status('/healthz'), await agent.status('/readyz'), await agent.samples()]).toEqual([200, 503, []]);

    server.intercept = undefined;
    await expectPods(1200);
    expect([await agent.status('/readyz'), await agent.status('/other')]).toEqual([200, 404]);
    expect(podRequests(false).map(({ query }) => query.continue).filter(token => token !== '1000')).toEqual([undefined, '500']);
  });

  test('it reads the pages of a list over connections that it keeps', async () => {
    server.objects.pods = Array.from({ length: 1200 }, (_, index) => JSON.stringify(pod(`p${index}`)));
    const sockets: unknown[] = [];
    server.intercept = (resource, query, { socket }) => void (resource === 'pods' && !query.watch && sockets.push(socket));
    await start();
    await expectPods(1200);
    expect(new Set(sockets).size).toBeLessThan(sockets.length);
  });

  test('it reads an event that arrives in pieces, and resumes from a bookmark without listing again', async () => {
    await start();
    await watching();
    const [watch] = server.watchesOf('pods');
    const event = Buffer.from(`${JSON.stringify({ type: 'ADDED', object: { ...pod('b', '7'), note: 'é' } })}\n`);
    watch.write(event.subarray(0, -5));
    expect(await podCount()).toBe(1);
    watch.write(event.subarray(-5));
    server.send('pods', 'BOOKMARK', { metadata: { resourceVersion: '9' } });
    watch.end();

    await expectPods(2);
    await eventually(() => expect(podRequests(true).at(-1)!.query.resourceVersion).toBe('9'));
    expect(podRequests(false)).toHaveLength(1);
  });

  test.each<[string, (double: ApiServerDouble) => void]>([
    ['an event', double => double.send('pods', 'ERROR', { code: 410, message: 'too old' })],
    ['a status', double => {
      double.intercept = (resource, query, response) => {
        if (!query.watch || resource !== 'pods') return false;
        double.intercept = undefined;
        return response.writeHead(410).end('{"message": "too old"}');
      };
      double.watchesOf('pods')[0].end();
    }],
  ])('it lists again when %s says that the watch has expired, and forgets what has gone', async (_name, expire) => {
    await start();
    await watching();
    server.objects.pods = ['b', 'c'].map(uid => JSON.stringify(pod(uid)));
    expire(server);
    await expectPods(2);
  });

  test('it reads huge pods a few at a time, and small ones in full pages again', async () => {
    const huge = (index: number) => JSON.stringify({ ...pod(`h${index}`), padding: 'x'.repeat(index === 7 ? 5e6 : 2e5) });
    const small = (index: number) => JSON.stringify(pod(`s${index}`));
    const pods = server.objects.pods = Array.from({ length: 1500 }, (_, index) => index < 100 ? huge(index) : small(index));
    await start();
    await expectPods(1500);

    // The last request from each position is the one that was read to its end.
    const pages = new Map(podRequests(false).map(({ query }) => [Number(query.continue ?? 0), Number(query.limit)]));
    const lengths = [...pages].filter(([, limit]) => limit > 1).map(([first, limit]) => pods.slice(first, first + limit).join().length);
    expect(Math.max(...lengths)).toBeLessThan(4 * 2 ** 20);
    expect([...pages.values()].at(-1)).toBe(500);
  });

  test('it counts by the formula of the API server\'s release, also after an upgrade', async () => {
    // A core is moving from one container to the other. Before 1.37 both hold it.
    const sized = (...cpus: string[]) => cpus.map((cpu, index) => ({ name: `c${index}`, resources: { requests: { cpu } } }));
    const moving = { ...pod('a'), spec: { containers: sized('1', '2') }, status: { containerStatuses: sized('2', '1') } };
    server.objects.pods = [JSON.stringify(moving)];
    const expectCores = (value: number) =>
      eventually(async () => expect(await agent.samples('efficiency_pod_requests')).toMatchObject([{ value }]));
    await start();
    await watching();
    await expectCores(4);
    server.version = 'v1.37.0';
    server.send('pods', 'ERROR', { code: 410, message: 'too old' });
    await expectCores(3);
  });

  test('it sends a rotated token', async () => {
    await start();
    await watching();
    writeFileSync(join(folder, 'token'), 'second\n');
    server.watchesOf('pods')[0].destroy();
    await eventually(() => expect(podRequests(true).map(({ authorization }) => authorization)).toEqual(['Bearer first', 'Bearer second']));
  });

  test('it stops serving totals when watches are accepted but stay silent, and comes back with it', async () => {
    await start('--stale-after-seconds=3');
    await expectPods(1);
    server.intercept = (_resource, query, response) => {
      if (query.watch) response.writeHead(200).flushHeaders();
      else response.destroy();
      return true;
    };
    await expectPods(undefined);
    expect([await agent.status('/healthz'), await agent.samples('efficiency_agent_ready')]).toMatchObject([200, [{ value: 0 }]]);
    await eventually(() => expect(agent.logs.map(({ error }) => error)).toContainEqual(expect.stringContaining('timed out')));

    server.objects.pods.push(JSON.stringify(pod('b')));
    server.intercept = undefined;
    await expectPods(2);
  });

  test('one odd pod affects no other', async () => {
    server.objects.pods.unshift(JSON.stringify({ metadata: { name: 'odd', uid: 'odd' } }));
    await start();
    await expectPods(1);
    expect(agent.logs).toContainEqual(expect.objectContaining({ level: 'warn', message: 'skipped an object', name: 'odd' }));
  });

  test('a second agent on its port says so', async () => {
    await start();
    expect(runToEnd(['requests', `--port=${agent.port}`], { KUBECONFIG: kubeconfig }))
      .toMatchObject({ status: 2, stderr: expect.stringContaining(`cannot listen on port ${agent.port}`) });
  });
});
