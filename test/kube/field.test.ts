import { embeddedYaml, parseYaml } from '../../src/document/yaml';
import { Field } from '../../src/kube/field';
import { Manifest } from '../../src/kube/manifest';

describe('Field', () => {
  const document = Field.of({ spec: { items: [{ name: 'a' }, 'b', null], labels: { 'example.com/a': 1, 'b': {} }, grpc: null } });

  test('reads what is missing or of another type as nothing', () => {
    const wrong = document.get('spec', 'items', 1);
    expect([wrong.get('x', 0).value, wrong.number, wrong.boolean]).toEqual([undefined, undefined, undefined]);
    expect([wrong.items(), wrong.keys(), wrong.texts()]).toEqual([[], [], []]);
    expect(document.get('constructor').declared).toBe(false);
    expect(document.get('spec', 'items', 'length').declared).toBe(false);
  });

  test('tells a key with no body from a missing one', () => {
    expect(document.get('spec', 'grpc')).toMatchObject({ declared: true, exists: false });
    expect(document.get('spec', 'http')).toMatchObject({ declared: false, exists: false });
  });

  test('writes its place as people do', () => {
    expect(document.get('spec', 'items').named('a')?.get('image').location).toBe('spec.items[0].image');
    expect(document.get('spec', 'labels', 'example.com/a').location).toBe('spec.labels["example.com/a"]');
  });

  test('keeps only scalars in a map of text', () => {
    expect(document.get('spec', 'labels').textMap()).toEqual({ 'example.com/a': '1' });
  });

  test.each([
    ['a literal block', 'config: |\n  # note\n  a:\n    b: 1\n', 5],
    ['quoted text, whose lines are not the file\'s', 'config: "# note\\na:\\n  b: 1"\n', 2],
  ])('finds the line of a field embedded in %s', (_name, yaml, line) => {
    const [outer] = parseYaml(`kind: x\n${yaml}`, { file: 'f.yaml', dialect: 'kubernetes' });
    const inner = (embeddedYaml(outer.get('config'), 'collector') as Field).get('a', 'b');
    expect(inner).toMatchObject({ value: 1, file: 'f.yaml', line, location: 'config.a.b' });
  });
});

describe('Manifest', () => {
  test('does not take a namesake from another group for a known kind', () => {
    expect(new Manifest({ apiVersion: 'serving.knative.dev/v1', kind: 'Service' }).knownKind).toBeUndefined();
    expect(new Manifest({ apiVersion: 'extensions/v1beta1', kind: 'Deployment' }).knownKind).toBe('Deployment');
  });

  test('ignores the namespace of a cluster-scoped object', () => {
    const metadata = { name: 'a', namespace: 'b' };
    expect(new Manifest({ apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'ClusterRole', metadata }).reference).toBe('ClusterRole/a');
    expect(new Manifest({ apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'Role', metadata }).reference).toBe('Role/b/a');
  });
});
