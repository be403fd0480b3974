import { ensureNamespace, kubectl } from './cluster';
import { manifestsIn } from '../../../src/document/manifests';
import { parseYaml } from '../../../src/document/yaml';

const MANAGER = 'gitops';

/** Server-side apply with strict validation, in namespaces that it creates as needed. Returns the stored objects. */
export async function apply(yaml: string): Promise<any[]> {
  const namespaces = new Set(manifestsIn(parseYaml(yaml, { dialect: 'kubernetes' })).flatMap(({ namespace }) => namespace ?? []));
  await Promise.all([...namespaces].map(namespace => ensureNamespace(namespace)));

  const flags = ['--server-side', '--validate=strict', `--field-manager=${MANAGER}`, '--show-managed-fields', '-o', 'json'];
  const stored = JSON.parse(await kubectl(['apply', ...flags, '-f', '-'], yaml));
  return stored.kind === 'List' ? stored.items : [stored];
}

/** Applies twice, and expects the second time to change nothing. */
export async function expectStableApply(yaml: string) {
  const first = await apply(yaml);
  const second = await apply(yaml);
  expect(first.length).toBeGreaterThan(0);
  expect(second.map(appliedPart)).toEqual(first.map(appliedPart));
  return second;
}

/** Deletes the objects but for Namespaces, without waiting for pods, which no kubelet would ever stop. */
export async function remove(yaml: string) {
  const items = manifestsIn(parseYaml(yaml, { dialect: 'kubernetes' })).filter(({ kind }) => kind !== 'Namespace');
  const list = JSON.stringify({ apiVersion: 'v1', kind: 'List', items: items.map(({ value }) => value) });
  await kubectl(['delete', '--wait=false', '--ignore-not-found', '-f', '-'], list);
}

/** An object without what controllers write meanwhile. Our manager's entry has a time, which any change would move. */
function appliedPart(object: any) {
  const { uid, labels, managedFields } = object.metadata;
  // A Deployment's generation also counts the annotation that its controller adds.
  const generation = object.kind === 'Deployment' ? undefined : object.metadata.generation;
  const applied = managedFields.find(({ manager }: any) => manager === MANAGER);
  return { ...object, status: undefined, metadata: { uid, labels, generation, applied } };
}
