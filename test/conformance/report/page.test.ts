// SCREENSHOT=docs/report.png writes the README's picture.
import { Browser, chromium } from 'playwright-core';
import { hours } from './fleet';
import { reportOf, runReport } from './support';
import { daily, HOUR, seriesOf, WorldCluster, WorldPod } from './world';
import { backfilledPrometheus } from '../../support/backfill';
import { Prometheus } from '../../support/prometheus';

const MARCH = hours(0, 31 * 24);
const MARKUP = '<img src=x>"</title>&amp;';

const onWorkdays = (mean: number) => (seconds: number) => daily(new Date(seconds * 1000).getUTCDay() % 6 === 0 ? mean / 3 : mean)(seconds);
const pod = (namespace: string, cores: number, watts: WorldPod['watts'], life?: WorldPod['life']): WorldPod =>
  ({ namespace, name: `${namespace}-${cores}`, cores, watts, life });

const SAMPLE: WorldCluster = {
  name: 'sample data',
  span: MARCH,
  interval: 1200,
  outage: hours(17 * 24 + 6, 17 * 24 + 16),
  teams: { shop: 'storefront', search: 'search', ml: 'machine-learning', ci: 'platform' },
  price: 0.21,
  currency: 'EUR',
  grams: 350,
  nodes: [
    { name: 'a', idleWatts: 240, metered: true, pods: [pod('shop', 40, daily(420)), pod('search', 24, onWorkdays(330))] },
    { name: 'b', idleWatts: 240, metered: true, pods: [pod('ml', 32, daily(110)), pod('ml', 8, daily(520), hours(9 * 24, 14.5 * 24))] },
    { name: 'c', idleWatts: 180, pods: [pod('ci', 20, onWorkdays(240)), pod('kube-system', 8, () => 30)] },
  ],
};

const CROWDED: WorldCluster = {
  name: MARKUP,
  span: hours(-6, -1),
  interval: 300,
  currency: MARKUP,
  price: 1,
  nodes: [{ name: 'a', idleWatts: 9, pods: Array.from({ length: 40 }, (_, index) => pod(`${MARKUP}${index}`, 1, () => index)) }],
};

let server: Prometheus;
let browser: Browser;

beforeAll(async () => {
  server = await backfilledPrometheus([...seriesOf(SAMPLE), ...seriesOf(CROWDED)]);
  browser = await chromium.launch({ executablePath: '/usr/bin/chromium', args: ['--host-resolver-rules=MAP * ~NOTFOUND'] });
});
afterAll(() => Promise.all([server.stop(), browser.close()]));

async function open({ span }: WorldCluster, width: number, ...flags: string[]) {
  const page = await browser.newPage({ viewport: { width, height: 600 }, offline: true });
  const troubles: string[] = [];
  page.on('request', request => troubles.push(request.url())).on('console', message => troubles.push(message.text()));
  await page.setContent((await runReport(server.url, span, '--format', 'html', ...flags)).stdout);
  expect(troubles).toEqual([]);
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(width);
  return page;
}

test('the page shows the report\'s figures, draws them to scale, and marks the gap', async () => {
  const page = await open(SAMPLE, 1056, '--by', 'label:team');
  if (process.env.SCREENSHOT) await page.screenshot({ path: process.env.SCREENSHOT, fullPage: true });
  const { rows, total } = await reportOf(server.url, MARCH, '--by', 'label:team');

  expect(await page.title()).toBe('Energy by team, March 2026');
  expect(await page.locator('dd b').allTextContents())
    .toEqual([Math.round(total.kwh).toLocaleString('en'), total.cost.toFixed(2), total.co2eKg.toFixed(0), '98.7%']);
  expect(await page.locator('tbody th').allTextContents()).toEqual(rows.map(({ name }: any) => name));
  expect(await page.locator('.notes').textContent()).toMatch(/covers 98.7%/);
  expect(await page.locator('rect[fill="url(#gap)"] title').allTextContents()).toEqual([expect.stringMatching(/^2026-03-18/)]);

  const drawn = (name: string) => page.locator('svg rect', { hasText: `: ${name},` })
    .evaluateAll(boxes => boxes.reduce((sum, box) => sum + box.getBoundingClientRect().height, 0));
  expect(await drawn(rows[0].name) / await drawn(rows[3].name)).toBeCloseTo(rows[0].kwh / rows[3].kwh, 1);
});

test('on a phone, many rows fold away, and names stay text', async () => {
  const page = await open({ ...CROWDED, span: [CROWDED.span[0] + HOUR, CROWDED.span[1]] }, 390);
  expect(await page.locator('img, script').count()).toBe(0);
  expect(await page.locator('tbody th').first().textContent()).toBe(`${MARKUP}39`);
  expect(await page.locator('tbody tr:visible').count()).toBe(25);
  await page.locator('summary').click();
  expect(await page.locator('tbody tr:visible').count()).toBe(40);
});
