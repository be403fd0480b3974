// The figures are tested against real servers, in test/conformance/report.
import { main } from '../../../src/cli/main';
import { serverDouble, success } from '../prometheus/server-double';
import { run } from '../support';

const DAY = ['--from', '2026-03-01', '--to', '2026-03-02'];

let server: Awaited<ReturnType<typeof serverDouble>>;
afterEach(() => server.stop());

test.each([
  [['--month', '2026-3'], /--month is "2026-3", which is not a month; write it like 2026-03/],
  [['--month', '2026-03', '--from', '2026-03-01'], /--month.* cannot be used with .*--from/],
  [['--to', '2026-03-01'], /--to has no start; give --from too/],
  [['--from', '2026-03-01', '--to', '2026-03-01'], /not before its end/],
  [['--month', '2999-01'], /yet to come/],
  [['--from', '1970-01-01'], /the limit is 400/],
  [[...DAY, '--by', 'namespaces'], /did you mean "namespace"\?/],
  [[...DAY, '--by', 'team'], /"label:team"/],
  [[...DAY, '--by', 'label:a"}'], /--by is/],
  [[...DAY, '--price-per-kwh', '0,21'], /decimal point/],
  [[...DAY, '--price-per-kwh=-1'], /decimal point/],
  [[...DAY, '--currency', 'USD'], /cannot convert the recorded prices/],
])('refuses %j before it asks the server', async (flags, message) => {
  server = await serverDouble(() => success());
  expect(await run('report', '--prometheus', server.url, ...flags))
    .toEqual({ stdout: '', stderr: expect.stringMatching(message), exitCode: 2 });
  expect(server.asked).toEqual([]);
});

test('a report from partial answers says so, and exits with 1', async () => {
  server = await serverDouble(({ parameters: { query, time } }) =>
    success(query.includes('node:efficiency_watts') ? [{ metric: { node: 'a' }, value: [Number(time), '60'] }] : [], { isPartial: true }));
  const hour = ['--from', '2026-03-01', '--to', '2026-03-01T01:00:00Z'];
  const { stdout, stderr, exitCode } = await run('report', '--prometheus', server.url, ...hour, '--format', 'json');
  expect(JSON.parse(stdout)).toMatchObject({ partial: true, total: { kwh: 0.001 } });
  expect(stderr).toMatch(/answers were partial, so the figures may be too low/);
  expect(exitCode).toBe(1);
});

test.each([
  [true, /^\r.* 0%\r.* 50%\r.\[Kcdk8s-efficiency: /],
  [false, /^cdk8s-efficiency: /],
])('progress on a terminal: %s', async (isTTY, start) => {
  server = await serverDouble(() => success());
  let written = '';
  const stderr = { isTTY, write: (text: string) => written += text };
  await main(['report', '--prometheus', server.url, ...DAY], { interactive: true, colour: false, stdout: stderr, stderr, exitCode: 0 });
  expect(written).toMatch(start);
});
