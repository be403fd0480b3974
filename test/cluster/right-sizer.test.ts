import { expectStableApply, remove } from './support/apply';
import { api, canI, createNode, deleteNodes, eventually, kubernetesVersion } from './support/cluster';
import { Version } from '../../src/kube/version';
import { RightSizer, SizingMode } from '../../src/rightsizing';
import { synth } from '../support/synth';

const build = (reclaim: boolean, mode = SizingMode.REQUESTS_AND_LIMITS) => synth(chart => {
  const sizer = new RightSizer(chart, 'sizer', { createNamespace: true });
  sizer.manageSelected({ namespaces: ['sized'], labels: { tier: 'backend' } }, { mode, memory: { min: '64Mi' }, reclaim });
  sizer.manageSelected({ namespaces: ['watched'] }, { mode: SizingMode.RECOMMEND });
}, { cluster: { agentImage: 'registry.example.com/agents:1' }, chart: { namespace: 'sizing' } }).yaml;

(Version.of(kubernetesVersion).atLeast('1.33') ? describe : describe.skip)('a RightSizer', () => {
  beforeAll(() => expectStableApply(build(false)));
  afterAll(async () => {
    await remove(build(false));
    await deleteNodes();
  });

  test('may resize only in the namespaces named, and do nothing else to a pod', async () => {
    const expected = {
      'patch pods --subresource=resize -n sized': true,
      'watch pods -n watched': true,
      'patch pods --subresource=resize -n watched': false,
      'patch pods --subresource=resize -n sizing': false,
      'list pods -A': false,
      'patch pods -n sized': false,
      'update pods -n sized': false,
      'delete pods -n sized': false,
      'create pods --subresource=exec -n sized': false,
      'create pods --subresource=eviction -n sized': false,
      'patch deployments.apps -n sized': false,
      'get secrets -n sized': false,
      'patch configmaps/sizer-history.sized -n sizing': true,
      'patch configmaps/sizer-orders -n sizing': false,
      'create configmaps -n sizing': false,
    };
    const ask = async (question: string) => [question, await canI('sizing', 'sizer', ...question.split(' '))];
    expect(Object.fromEntries(await Promise.all(Object.keys(expected).map(ask)))).toEqual(expected);
  });

  test('gets a pod on each Linux node, tainted or not, and can be given reclaim later', async () => {
    await createNode('tainted', { 'kubernetes.io/os': 'linux' }, [{ key: 'dedicated', effect: 'NoSchedule' }]);
    await createNode('windows', { 'kubernetes.io/os': 'windows' });
    await eventually(async () => {
      const { items } = await api('GET', '/api/v1/namespaces/sizing/pods');
      expect(items.map(({ spec }: any) => [spec.nodeName, spec.securityContext.runAsUser])).toEqual([['tainted', 65534]]);
    });
    const stored = await expectStableApply(build(true));
    expect(stored.find(({ kind }) => kind === 'DaemonSet').spec.template.spec.securityContext.runAsUser).toBe(0);
  });

  test('may still restore lowered limits once their policy only recommends, until that right is deleted', async () => {
    const mayResize = () => canI('sizing', 'sizer', 'patch', 'pods', '--subresource=resize', '-n', 'sized');
    await expectStableApply(build(false, SizingMode.RECOMMEND));
    expect(await mayResize()).toBe(true);
    await api('DELETE', '/apis/rbac.authorization.k8s.io/v1/namespaces/sized/rolebindings/sizing.sizer-restore');
    await eventually(async () => expect(await mayResize()).toBe(false));
  });
});
