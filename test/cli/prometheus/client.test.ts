import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { failure, Reply, serverDouble, success } from './server-double';
import { Prometheus } from '../../../src/cli/prometheus/client';
import { ConnectionFlags, connectionOf } from '../../../src/cli/prometheus/connection';
import { equals, oneOf } from '../../../src/cli/prometheus/promql';
import { slicesOf, windowsOf } from '../../../src/cli/prometheus/slices';
import { parseMonth, parseTime } from '../../../src/cli/time';
import { stateLabel } from '../../../src/monitoring/model/promql';
import { tempFile, tempFolder } from '../../support/synth';

const SECRET = 's3cr3t/+value';
const ONE = success([{ metric: { node: 'a' }, value: [60, '1.5'] }]);
const stops: Array<() => unknown> = [];

afterEach(() => Promise.all(stops.splice(0).map(stop => stop())));

async function connected(reply: Parameters<typeof serverDouble>[0], flags?: (url: string) => object, tls?: object) {
  const server = await serverDouble(reply, tls);
  const prometheus = new Prometheus(connectionOf({ prometheus: server.url, ...flags?.(server.url) }), 1);
  stops.push(() => prometheus.close(), server.stop);
  return { ...server, prometheus };
}

describe('connecting', () => {
  test('sends the token and the headers, and keeps the URL\'s path and parameters', async () => {
    const { prometheus, asked } = await connected(() => ONE, url => ({
      prometheus: `${url}/prometheus/api/v1/?namespace=shop`, tokenFile: tempFile(`\uFEFF${SECRET}\r\n`), header: ['X-Scope-OrgID: a|b'],
    }));
    expect(await prometheus.instant('up', 60)).toEqual([{ labels: { node: 'a' }, points: [[60, 1.5]] }]);
    expect(asked).toMatchObject([{
      path: '/prometheus/api/v1/query',
      parameters: { namespace: 'shop', query: 'up', time: '60' },
      headers: { 'authorization': `Bearer ${SECRET}`, 'x-scope-orgid': 'a|b' },
    }]);
  });

  test('sends the URL\'s user as basic authentication', async () => {
    const { prometheus, asked } = await connected(() => ONE, url => ({ prometheus: url.replace('//', '//me:p%40ss@') }));
    await prometheus.instant('up', 60);
    expect(asked[0].headers.authorization).toBe(`Basic ${btoa('me:p@ss')}`);
  });

  test('trusts a private authority only when it is given', async () => {
    const [key, cert] = ['key.pem', 'cert.pem'].map(name => join(tempFolder(), name));
    execFileSync('openssl', ['req', '-x509', '-newkey', 'ed25519', '-nodes', '-subj', '/CN=test', '-addext', 'subjectAltName=IP:127.0.0.1',
      '-keyout', key, '-out', cert], { stdio: 'pipe' });
    const tls = { key: readFileSync(key), cert: readFileSync(cert) };
    const [trusting, wary] = [await connected(() => ONE, () => ({ caFile: cert }), tls), await connected(() => ONE, undefined, tls)];
    expect(await trusting.prometheus.instant('up', 60)).toHaveLength(1);
    await expect(wary.prometheus.instant('up', 60)).rejects.toThrow(/not trusted.*--ca-file/);
  });

  test.each<[Partial<ConnectionFlags>, RegExp]>([
    [{ prometheus: 'localhost:9090' }, /not an http or https URL/],
    [{ prometheus: `http://me:${SECRET}@localhost` }, /percent-encode/],
    [{ prometheus: 'http://me:s3cr3t@localhost', token: SECRET }, /give only one/],
    [{ token: `${SECRET} more` }, /does not hold one token/],
    [{ tokenFile: tempFile('') }, /does not hold one token/],
    [{ header: [`Authorization Bearer ${SECRET}`] }, /--header number 1 is not a name and a value/],
    [{ caFile: tempFile(SECRET) }, /holds no certificate/],
  ])('refuses %j without showing it', (flags, message) => {
    const connect = () => connectionOf({ prometheus: 'http://localhost', ...flags });
    expect(connect).toThrow(message);
    expect(connect).not.toThrow(/s3cr3t/);
  });
});

describe('asking', () => {
  test.each<[string, Reply, RegExp, number]>([
    ['a refusal', { status: 403, body: SECRET }, /refuses access.*--token-file/, 1],
    ['a redirect', { status: 302, headers: { location: '/login' } }, /redirects/, 1],
    ['a web page', { body: `<html>${SECRET}` }, /is not Prometheus's API/, 1],
    ['an error that repeats the token', failure(400, `bad ${SECRET} or ${encodeURIComponent(SECRET)}`), /bad \*\*\* or \*\*\*/, 1],
    ['a lasting overload', { status: 503 }, /HTTP 503/, 4],
  ])('explains %s', async (_name, reply, message, attempts) => {
    const { prometheus, asked } = await connected(() => reply, () => ({ token: SECRET }));
    const error = await prometheus.instant('up', 60).catch(String);
    expect(error).toMatch(message);
    expect(error).not.toContain('s3cr3t');
    expect(asked).toHaveLength(attempts);
  });

  test('tries again after a passing fault or a partial answer', async () => {
    const replies = [{ status: 429 }, success([], { warnings: ['store away'] }), ONE];
    const { prometheus } = await connected((_, count) => replies[count - 1]);
    expect(await prometheus.instant('up', 60)).toHaveLength(1);
    expect(prometheus.warnings).toEqual([]);
  });

  test.each([
    [{ warnings: ['store away', 'PromQL info: not a counter'] }, ['store away']],
    [{ isPartial: true }, ['some storage nodes did not answer']],
  ])('keeps the lasting warnings of %j', async (more, warnings) => {
    const { prometheus } = await connected(() => success([], more));
    await prometheus.instant('up', 60);
    expect(prometheus.warnings).toEqual(warnings);
  });

  test('halves a slice that is past a limit, and joins the parts', async () => {
    const { prometheus } = await connected(({ parameters: { time } }) => time
      ? success([{ metric: { node: 'a' }, value: [Number(time), time === '120' ? 'NaN' : '1'] }])
      : failure(422, 'query processing would load too many samples into memory'));
    expect(await prometheus.range('up', { from: 0, to: 180, window: 60 }))
      .toEqual([{ labels: { node: 'a' }, points: [[60, 1], [180, 1]] }]);
  });

  test('has few queries under way at once', async () => {
    let [open, most] = [0, 0];
    const { prometheus } = await connected(async () => {
      most = Math.max(most, ++open);
      await sleep(5);
      open--;
      return ONE;
    });
    await Promise.all(Array.from({ length: 12 }, () => prometheus.instant('up', 60)));
    expect(most).toBeLessThanOrEqual(3);
  });
});

test('slices cover a period once, in bounded and aligned windows', () => {
  fc.assert(fc.property(fc.nat(1e5), fc.integer({ min: 1, max: 3e5 }), (from, length) => {
    const slices = slicesOf({ from, to: from + length }, 3600, 12);
    const windows = slices.flatMap(windowsOf);
    expect([...windows.map(window => window.from), from + length]).toEqual([from, ...windows.map(window => window.to)]);
    expect(windows.filter(window => Math.floor(window.from / 3600) !== Math.ceil(window.to / 3600) - 1)).toEqual([]);
    expect(Math.max(...slices.map(slice => windowsOf(slice).length))).toBeLessThanOrEqual(12);
  }), { seed: 1 });
});

test('users\' text stays text in PromQL', () => {
  expect(equals('cluster', 'a"} or up{b="\\')).toBe(String.raw`cluster="a\"} or up{b=\"\\"`);
  expect(oneOf('pod', ['a.b', 'c|d'])).toBe(String.raw`pod=~"a\\.b|c\\|d"`);
  expect(stateLabel('example.com/costCenter')).toBe('label_example_com_cost_center');
});

test('times are dates in UTC or RFC 3339', () => {
  expect(['2026-03-01', '2026-03-01T01:00:00+01:00', '2026-03-01t00:00:00.5z'].map(text => parseTime('--at', text)))
    .toEqual(Array(3).fill(Date.UTC(2026, 2) / 1000));
  for (const text of ['2026-02-30', '2026-13-01', '2026-03-01T08:00', '01/03/2026', '']) {
    expect(() => parseTime('--at', text)).toThrow(/^--at is .*not a time/);
  }
  expect(parseMonth('--month', '2026-12')).toEqual({ from: Date.UTC(2026, 11) / 1000, to: Date.UTC(2027, 0) / 1000 });
});
