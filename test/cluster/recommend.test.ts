// The whole loop, with a real Prometheus, kustomize and API server. The series are synthetic.
import { join } from 'node:path';
import { App, Chart, Size } from 'cdk8s';
import { Cpu, Deployment } from 'cdk8s-plus-27';
import { apply, remove } from './support/apply';
import { kubectl } from './support/cluster';
import { WorkloadSizes } from '../../src';
import { rfc3339 } from '../../src/cli/time';
import { parseQuantity } from '../../src/kube/quantity';
import { contentsOf, deployment } from '../cli/recommend/writing';
import { checkAsJson, folderWith, run } from '../cli/support';
import { DAY, END, HOUR, MI, PodsPast, seriesOf } from '../conformance/recommend/world';
import { backfilledPrometheus } from '../support/backfill';

const NAMESPACE = 'sized';
const overlay = (name: string) => `namespace: ${NAMESPACE}\nnamePrefix: ${name}-\nresources:\n  - ../base # shared\n`;

const folder = folderWith({
  '.git/HEAD': '',
  'base/kustomization.yaml': 'resources: [web.yaml]\n',
  'base/web.yaml': deployment('web', { namespace: '' }),
  'prod/kustomization.yaml': overlay('prod'),
  'staging/kustomization.yaml': overlay('staging'),
  'app/cdk8s.yaml': 'language: typescript\n',
});

function synthesize({ withSizes }: { withSizes: boolean }) {
  const app = new App({ outdir: join(folder, 'app/dist') });
  if (withSizes) WorkloadSizes.fromFile(app, 'sizes', join(folder, 'app/sizes.yaml'));
  const resources = { cpu: { request: Cpu.units(2) }, memory: { request: Size.gibibytes(1), limit: Size.gibibytes(1) } };
  new Deployment(new Chart(app, 'cart', { namespace: NAMESPACE, disableResourceNameHashes: true }), 'cart', {
    metadata: { name: 'cart' },
    replicas: 1,
    containers: [{ name: 'app', image: 'example.org/cart:1', resources }],
  });
  app.synth();
}

const rendered = async () => `${await kubectl(['kustomize', join(folder, 'prod')])}---\n${contentsOf(folder)['app/dist/cart.k8s.yaml']}`;

/** Applies both, and returns each workload's resources as the API server stored them. */
async function deploy() {
  const stored = await apply(await rendered());
  return Object.fromEntries(stored.map(({ metadata, spec }) => [metadata.name, spec.template.spec.containers[0].resources]));
}

/** Four days in which each container uses 100m and 200Mi, with the sizes of some rollouts. */
function historyOf(...rollouts: Array<{ from: number; sizes: Record<string, any> }>) {
  const amounts = (list = {}) =>
    Object.fromEntries(Object.entries(list).map(([resource, quantity]) => [resource, parseQuantity(quantity)]));
  return backfilledPrometheus(Object.keys(rollouts[0].sizes).flatMap(name => {
    const pods = rollouts.map(({ from, sizes: { [name]: { requests, limits } } }, index): PodsPast =>
      ({ from, to: rollouts[index + 1]?.from, containers: [{ requests: amounts(requests), limits: amounts(limits) }] }));
    return [...seriesOf({ name, namespace: NAMESPACE, pods })];
  }));
}

const write = (url: string, format: string) =>
  run('recommend', '--prometheus', url, '--at', rfc3339(END), '--days', '4', '--format', format, '--write', folder);

async function expectNothingToWrite(url: string) {
  const files = contentsOf(folder);
  const { stdout, exitCode } = await write(url, 'json');
  expect([exitCode, JSON.parse(stdout)]).toMatchObject([0, { recommendations: [{}, {}], written: [], unplaced: [] }]);
  expect(contentsOf(folder)).toEqual(files);
}

test('history goes through git to the cluster, and a second run changes nothing', async () => {
  synthesize({ withSizes: false });
  const first = { from: END - 4 * DAY, sizes: await deploy() };
  const files = contentsOf(folder);

  const before = await historyOf(first);
  try {
    const { stdout, stderr, exitCode } = await write(before.url, 'markdown');
    expect([exitCode, stderr]).toEqual([0, expect.stringContaining('Containers written: 2. Not placed: 0.')]);
    expect(stdout).toMatch(/^\| sized\/Deployment\/prod-web \| app \| 1 \| 2 → \d+m \| 1Gi → \d+Mi/m);
    const changed = Object.entries(contentsOf(folder)).filter(([name, text]) => text !== files[name]);
    expect(changed.map(([name]) => name).sort()).toEqual(['app/sizes.yaml', 'prod/kustomization.yaml']);
    await expectNothingToWrite(before.url);

    synthesize({ withSizes: true });
    expect(await checkAsJson(folder)).toMatchObject({ findings: [], exitCode: 0 });
    await expectNothingToWrite(before.url);
  } finally {
    await before.stop();
  }

  const sizes = await deploy();
  const headrooms = [sizes.cart, sizes['prod-web']]
    .flatMap(({ requests }) => [parseQuantity(requests.cpu)! / 0.1, parseQuantity(requests.memory)! / (200 * MI)]);
  expect(headrooms.filter(headroom => headroom > 1 && headroom < 1.5)).toHaveLength(4);
  expect(sizes.cart.limits).toEqual({ memory: '1Gi' });

  const after = await historyOf(first, { from: END - 2 * HOUR, sizes });
  try {
    await expectNothingToWrite(after.url);
  } finally {
    await after.stop();
    await remove(await rendered());
  }
});
