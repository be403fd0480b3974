import { LabelIndex } from '../../../src/checks/engine/label-index';
import { ManifestSet } from '../../../src/checks/engine/manifest-set';
import { accessOf } from '../../../src/checks/views/access';
import { configMapFiles, environmentOf, mountAt } from '../../../src/checks/views/containers';
import { Manifest } from '../../../src/kube/manifest';
import { describePermission, may, READ } from '../../../src/kube/permissions';
import { requirementsFor } from '../../../src/kube/selectors';
import { Version } from '../../../src/kube/version';

const setOf = (...objects: object[]) =>
  new ManifestSet(objects.map(object => new Manifest(object)), { kubernetesVersion: Version.of('1.34') });
const configMap = (name: string, namespace?: string, data?: object) =>
  ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, namespace }, data });

test.each([12, 120])('among %i objects, a selector finds those of its namespace and those without one', count => {
  const { all } = setOf(...Array.from({ length: count }, (_, index) => ({
    ...configMap(''),
    metadata: { name: `n${index}`, namespace: ['x', 'y', undefined][index % 3], labels: { all: 'yes', early: String(index < 4) } },
  })));
  const index = new LabelIndex(all, object => object.get('metadata', 'labels'));
  const names = (namespace: string | undefined, labels: Record<string, string>) =>
    index.select(namespace, requirementsFor(labels)).map(({ name }) => name);
  expect(names('x', { all: 'yes', early: 'true' })).toEqual(['n0', 'n3', 'n2']);
  expect(names(undefined, { early: 'true' })).toEqual(['n0', 'n1', 'n2', 'n3']);
  expect(names('x', { all: 'no' })).toEqual([]);
  expect(names(undefined, {})).toHaveLength(count);
});

test('an object without a namespace matches any, unless that is ambiguous', () => {
  const manifests = setOf(configMap('a', 'x'), configMap('a', 'y'), configMap('b'), configMap('c', 'x'));
  const found = (namespace: string | undefined, name: string) => manifests.find('ConfigMap', namespace, name)?.reference;
  expect([found('y', 'a'), found('z', 'a'), found(undefined, 'a'), found('z', 'b'), found(undefined, 'c')])
    .toEqual(['ConfigMap/y/a', undefined, undefined, 'ConfigMap/b', 'ConfigMap/x/c']);
});

describe('access', () => {
  const apiVersion = 'rbac.authorization.k8s.io/v1';
  const account = { kind: 'ServiceAccount', name: 'app', namespace: 'ns' };
  const readPods = { apiGroups: [''], resources: ['pods'], verbs: READ };
  const role = (rule: object) => ({ apiVersion, kind: 'ClusterRole', metadata: { name: 'r' }, rules: [rule] });
  const binding = (kind: string, subject: object) =>
    ({ apiVersion, kind, metadata: { name: 'b', namespace: 'ns' }, roleRef: { kind: 'ClusterRole', name: 'r' }, subjects: [subject] });
  const lacking = (objects: object[], namespace?: string) => accessOf(setOf(...objects), 'ns', 'app')
    .lacking([{ ...may(READ, '', 'pods')[0], namespace }]).map(describePermission);

  test.each<[string, object, object, string[]]>([
    ['an exact rule', readPods, account, []],
    ['wildcards', { apiGroups: ['*'], resources: ['*'], verbs: ['*'] }, account, []],
    ['the account\'s group', readPods, { kind: 'Group', name: 'system:serviceaccounts:ns' }, []],
    ['too few verbs', { ...readPods, verbs: ['get'] }, account, ['list, watch pods']],
    ['named objects', { ...readPods, resourceNames: ['one'] }, account, ['list, watch pods']],
    ['another group', { ...readPods, apiGroups: ['apps'] }, account, ['get, list, watch pods']],
    ['a namesake in another namespace', readPods, { ...account, namespace: 'other' }, ['get, list, watch pods']],
  ])('through %s', (_name, rule, subject, expected) => {
    expect(lacking([role(rule), binding('ClusterRoleBinding', subject)])).toEqual(expected);
  });

  test('a RoleBinding reaches its own namespace alone', () => {
    const objects = [role(readPods), binding('RoleBinding', account)];
    expect([lacking(objects, 'ns'), lacking(objects, 'other'), lacking(objects)].map(({ length }) => length)).toEqual([0, 1, 1]);
  });

  test('a bound role that is not in the manifests is named', () => {
    expect(accessOf(setOf(binding('ClusterRoleBinding', account)), 'ns', 'app').unknownRoles).toEqual([{ kind: 'ClusterRole', name: 'r' }]);
  });
});

describe('containers', () => {
  const manifests = setOf({
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name: 'p', namespace: 'ns' },
    spec: {
      containers: [{
        envFrom: [{ configMapRef: { name: 'm' }, prefix: 'P_' }, { secretRef: { name: 'elsewhere' } }],
        env: [
          { name: 'P_b', value: 'own' },
          { name: 'C', valueFrom: { configMapKeyRef: { name: 'm', key: 'a' } } },
          { name: 'D', value: '$(C)' },
        ],
        volumeMounts: [
          { name: 'root', mountPath: '/etc' },
          { name: 'conf', mountPath: '/etc/app/' },
          { name: 'conf', mountPath: '/one', subPath: 'x' },
        ],
      }],
      volumes: [{ name: 'conf', configMap: { name: 'm', items: [{ key: 'a', path: 'x' }] } }],
    },
  }, configMap('m', 'ns', { a: '1', b: '2' }));
  const [container, volumes] = [manifests.all[0].spec.get('containers', 0), manifests.all[0].spec.get('volumes')];

  test('variables come from envFrom, then env', () => {
    const { variables, unknownSources } = environmentOf(manifests, container);
    expect([...variables].map(([name, { value }]) => [name, value])).toEqual([['P_a', '1'], ['P_b', 'own'], ['C', '1'], ['D', undefined]]);
    expect(unknownSources).toEqual([{ kind: 'Secret', name: 'elsewhere' }]);
  });

  test.each([['/etc/app/x', 'conf', 'x'], ['/etc/apple', 'root', 'apple'], ['/one', 'conf', 'x'], ['/var', undefined, undefined]])(
    '%s is in the volume %p at %p', (path, name, pathInVolume) => {
      const found = mountAt(container, volumes, path);
      expect([found?.mount.get('name').text, found?.pathInVolume]).toEqual([name, pathInVolume]);
    });

  test.each(['etc/app/x', '/etc//app/x/', '/etc/./app/y/../x', '/../etc/app/x'])('%s is /etc/app/x', path => {
    expect(mountAt(container, volumes, path)?.pathInVolume).toBe('x');
  });

  test('a volume holds only the keys that it lists', () => {
    expect([...configMapFiles(manifests, volumes.get(0)).files].map(([path, { value }]) => [path, value])).toEqual([['x', '1']]);
  });
});
