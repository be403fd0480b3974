import { apply, remove } from './support/apply';
import { canI, ensureNamespace, eventually, kubectl } from './support/cluster';
import { CollectorExporter, EfficiencyDashboard, EfficiencyStack, EfficiencyStackProps, Monitoring } from '../../src';
import { synth } from '../support/synth';

const ENFORCE = 'pod-security.kubernetes.io/enforce';

const stackIn = (namespace: string, props: EfficiencyStackProps = {}) => synth(
  chart => new EfficiencyStack(chart, 'energy', { pricePerKwh: 0.21, currency: 'EUR', gramsCo2ePerKwh: 350, ...props }),
  { cluster: { monitoring: Monitoring.kubePrometheusStack({ release: 'kps' }) }, chart: { namespace } });

const get = async (...args: string[]) => JSON.parse(await kubectl(['get', ...args, '-o', 'json']));

test('applying and deleting the stack leaves its namespace, and what others keep there, as they were', async () => {
  await ensureNamespace('theirs');
  await kubectl(['label', 'namespace', 'theirs', `${ENFORCE}=restricted`]);
  await kubectl(['create', 'secret', 'generic', 'theirs', '-n', 'theirs', '--from-literal=key=value']);
  const theirs = () => Promise.all([get('namespace', 'theirs'), get('secret', 'theirs', '-n', 'theirs')]);
  const before = await theirs();
  const { yaml } = stackIn('theirs');

  await kubectl(['apply', '-f', '-'], yaml);
  expect((await get('prometheusrules', '-n', 'theirs')).items).toHaveLength(1);
  expect(await theirs()).toEqual(before);
  await kubectl(['delete', '-f', '-'], yaml);
  expect((await get('prometheusrules', '-n', 'theirs')).items).toEqual([]);
  expect(await theirs()).toEqual(before);
  expect(before[0].metadata.labels[ENFORCE]).toBe('restricted');
});

test.each([['released', false], ['pruned', true]])('a Namespace that the stack no longer emits can be %s', async (namespace, isDeleted) => {
  const metadata = { labels: { pruning: namespace } };
  const applyPruning = (props: EfficiencyStackProps) => kubectl(
    ['apply', '--prune', '-l', `pruning=${namespace}`, '--prune-allowlist=core/v1/Namespace', '--wait=false', '-f', '-'],
    stackIn(namespace, { metadata, ...props }).yaml);
  await applyPruning({ createNamespace: true });
  // The upgrade step.
  if (!isDeleted) await kubectl(['annotate', 'namespace', namespace, 'kubectl.kubernetes.io/last-applied-configuration-']);
  await applyPruning({});

  const { items } = await get('namespaces', '-l', `pruning=${namespace}`);
  expect(items.filter((item: any) => !item.metadata.deletionTimestamp)).toHaveLength(isDeleted ? 0 : 1);
});

test('its collector may read the kubelets\' metrics, and nothing else of theirs', async () => {
  const { yaml } = stackIn('shipping', { exporters: [CollectorExporter.debug()] });
  await apply(yaml);
  const may = (verb: string, ...args: string[]) => canI('shipping', 'energy-collector', verb, 'nodes', ...args);
  await eventually(async () => expect([await may('watch'), await may('get', '--subresource=metrics')]).toEqual([true, true]));
  expect(await may('get', '--subresource=proxy')).toBe(false);
  await remove(yaml);
});

test('a GrafanaDashboard takes other instance labels once it has been deleted', async () => {
  const dashboard = (dashboards: string) =>
    synth(chart => new EfficiencyDashboard(chart, 'moved', { grafanaInstanceLabels: { dashboards } })).yaml;
  // The operator's own CRD has this rule, which ours leaves out.
  const path = '/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/instanceSelector/x-kubernetes-validations';
  const immutable = [{ op: 'add', path, value: [{ rule: 'self == oldSelf', message: 'is immutable' }] }];
  await kubectl(['patch', 'crd', 'grafanadashboards.grafana.integreatly.org', '--type=json', '-p', JSON.stringify(immutable)]);
  await apply(dashboard('old'));
  const attempt = ['apply', '--server-side', '--force-conflicts', '--dry-run=server', '-f', '-'];
  await eventually(() => expect(kubectl(attempt, dashboard('new'))).rejects.toThrow(/immutable/));
  await kubectl(['delete', 'grafanadashboard', 'moved', '-n', 'test']);
  expect(await apply(dashboard('new'))).toMatchObject([{ spec: { instanceSelector: { matchLabels: { dashboards: 'new' } } } }]);
  await remove(dashboard('new'));
});
