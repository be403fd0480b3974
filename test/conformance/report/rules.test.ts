// From scraped series through the recording rules to a report. The server evaluates the rules.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { hours } from './fleet';
import { expectWithinOnePercent, reportOf } from './support';
import { EfficiencyStack, Monitoring } from '../../../src';
import { backfilledPrometheus, PastSeries, sampled } from '../../support/backfill';
import { synth } from '../../support/synth';
import { startVictoriaMetrics } from '../../support/victoria-metrics';
import { legacyKepler, rewriteKepler } from '../monitoring/kepler-samples';

type Start = (series: PastSeries[]) => Promise<{ url: string; stop(): Promise<unknown> }>;

const [SCRAPED, RECORDED, REPORTED] = [hours(0, 1.5), hours(0.25, 1.5), hours(0.5, 1.5)];

const gauge = (name: string, labels: Record<string, string>, value: number): PastSeries =>
  ({ name, labels, points: [...sampled(...SCRAPED, 30, () => value)] });
const counter = (name: string, labels: Record<string, string>, perSecond: number): PastSeries =>
  ({ name, labels, points: [...sampled(...SCRAPED, 30, seconds => perSecond * (seconds - SCRAPED[0]))] });

/** Records the rules in their order. The server starts anew whenever a rule reads what it does not hold yet. */
async function withRecorded(start: Start, scraped: PastSeries[], rules: any[], check: (url: string) => Promise<void>) {
  const series = [...scraped];
  let [server, held] = [await start(series), series.length];
  const restart = async () => {
    await server.stop();
    [server, held] = [await start(series), series.length];
  };
  try {
    for (const { record, expr, labels } of rules) {
      if (series.slice(held).some(({ name }) => expr.includes(name))) await restart();
      const body = new URLSearchParams({ query: expr, start: `${RECORDED[0]}`, end: `${RECORDED[1]}`, step: '30' });
      const answer: any = await (await fetch(`${server.url}/api/v1/query_range`, { method: 'POST', body })).json();
      expect({ record, ...answer }).toMatchObject({ record, status: 'success' });
      for (const { metric, values } of answer.data.result) {
        delete metric.__name__;
        series.push({ name: record, labels: { ...metric, ...labels }, points: values.map((point: unknown[]) => point.map(Number)) });
      }
    }
    await restart();
    await check(server.url);
  } finally {
    await server.stop();
  }
}

test('series that the first release recorded give the same energy', async () => {
  const rules = parse(readFileSync(join(__dirname, 'first-release-rules.yaml'), 'utf8'));
  const kepler = Object.entries({ a: rewriteKepler('a'), b: legacyKepler('b', 'trained_power_model') }).flatMap(([node, samples]) =>
    samples.map(({ name, labels, ...reading }) => 'value' in reading
      ? gauge(name, { ...labels, node }, reading.value)
      : counter(name, { ...labels, node }, reading.perSecond)));
  const requests = Object.entries({ shop: 3, ml: 1 })
    .map(([namespace, cores]) => gauge('efficiency_pod_requests', { namespace, resource: 'cpu', bound: 'true' }, cores));

  await withRecorded(backfilledPrometheus, [...kepler, ...requests], rules, async url => {
    // Of 260 W, the pods of shop use 60 and that of ml 90.
    const { kwh, total, coverage } = await reportOf(url, REPORTED);
    expectWithinOnePercent(kwh, { shop: 0.06 + 0.11 * 3 / 4, ml: 0.09 + 0.11 / 4 });
    expectWithinOnePercent(total, { kwh: 0.26, idleKwh: 0.11, estimatedKwh: 0.06, cost: 0.26 * 0.21, co2eKg: 0.26 * 0.35 });
    expect(coverage).toBe(1);
  });
});

test.each([
  ['Prometheus', backfilledPrometheus],
  ['VictoriaMetrics', startVictoriaMetrics],
])('the default rules lead to a report in %s', async (_name, start) => {
  const { one } = synth(chart => new EfficiencyStack(chart, 'energy', { pricePerKwh: 0.21, currency: 'EUR' }), {
    cluster: { monitoring: Monitoring.kubePrometheusStack({ release: 'kps' }) },
  });
  const rules = one('PrometheusRule').spec.groups.flatMap((group: any) => group.rules).filter((rule: any) => rule.record);
  const kubelet = { node: 'a', instance: '10.0.0.1:10250' };
  const pod = (namespace: string, used: number, requested: number) => [
    counter('container_cpu_usage_seconds_total', { ...kubelet, namespace, pod: 'app' }, used),
    gauge('kube_pod_container_resource_requests', { node: 'a', namespace, pod: 'app', container: 'main', resource: 'cpu' }, requested),
    gauge('kube_pod_status_phase', { namespace, pod: 'app', phase: 'Running' }, 1),
  ];
  const scraped = [
    gauge('machine_cpu_cores', kubelet, 4),
    counter('node_cpu_seconds_total', { node: 'a', cpu: '0', mode: 'user' }, 2),
    ...pod('shop', 1.5, 1),
    ...pod('ml', 0.5, 3),
  ];

  await withRecorded(start, scraped, rules, async url => {
    const { rows: [first, second], total, coverage, estimated, currency } = await reportOf(url, REPORTED);
    const [shop, ml] = first.name === 'shop' ? [first, second] : [second, first];
    const used = (shop.kwh - shop.idleKwh) / (ml.kwh - ml.idleKwh);
    const ratios = { used, idle: ml.idleKwh / shop.idleKwh, price: total.cost / total.kwh };
    expectWithinOnePercent(ratios, { used: 3, idle: 3, price: 0.21 });
    expect({ coverage, estimated, currency }).toEqual({ coverage: 1, estimated: 1, currency: 'EUR' });
    // Half-loaded shares of 4 vCPUs were measured at 13.5 and 19 W.
    expect(total.kwh * 1000).toBeGreaterThan(10);
    expect(total.kwh * 1000).toBeLessThan(25);
  });
});
