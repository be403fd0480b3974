// With a double of the advice, so that no server is asked.
import { advised, contentsOf, deployment } from './writing';
import { buildAdvice } from '../../../src/cli/recommend/advice';
import { totalOf } from '../../../src/cli/recommend/total';
import { Recommendation } from '../../../src/rightsizing/model/recommendation';
import { folderWith, run } from '../support';

jest.mock('../../../src/cli/recommend/advice');

const FILES = { 'web.yaml': deployment('web'), 'cart.yaml': deployment('cart'), 'copy/cart.yaml': deployment('cart') };
const THREE = ['web', 'cart', 'dns'].map(name => advised(name));

async function write(recommendations: Recommendation[], format: string, partial = false) {
  jest.mocked(buildAdvice).mockResolvedValue({ from: 0, to: 1, recommendations, total: totalOf(recommendations), partial, notes: [] });
  const folder = folderWith(FILES);
  const result = await run('recommend', '--prometheus', 'http://prometheus.invalid', '--format', format, '--write', folder);
  return { ...result, files: contentsOf(folder) };
}

test.each([
  ['a partial answer', THREE, true, 'the server left data out'],
  ['two clusters', ['eu', 'us'].map(cluster => advised('web', undefined, { cluster })), false, 'add --cluster'],
])('--write changes nothing on %s', async (_name, recommendations, partial, message) => {
  expect(await write(recommendations, 'table', partial))
    .toEqual({ exitCode: 2, stdout: '', stderr: expect.stringContaining(message), files: FILES });
});

test('the JSON says what was written and what was not', async () => {
  const { stdout, exitCode } = await write(THREE, 'json');
  expect([exitCode, JSON.parse(stdout)]).toMatchObject([0, {
    written: [{ name: 'web', settings: [{ side: 'requests', resource: 'cpu', quantity: '250m' }] }],
    unplaced: [{ name: 'cart', reason: expect.stringContaining('more than once') }, { name: 'dns' }],
  }]);
});

test('a pull request counts only what it changes', async () => {
  const { stdout } = await write(THREE, 'markdown');
  expect(stdout.match(/^\| shop\S+/gm)).toEqual(['| shop/Deployment/web']);
  expect(stdout).toMatch(/CPU: 2 cores → 0.25 cores.*Not placed: app of shop\/Deployment\/cart/s);
});
