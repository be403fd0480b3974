import { schemasOf } from '../../document/crd-schema';
import { InputError, refuse } from '../../document/error';
import { newAjv } from '../../document/json-schema';
import { manifestsIn } from '../../document/manifests';
import { onFirstUse, OUR_SCHEMAS, Schemas } from '../../document/schema';
import { readText } from '../../document/text';
import { parseYaml } from '../../document/yaml';
import { apiVersionOf } from '../../kube/kinds';
import { Manifest } from '../../kube/manifest';
import { show } from '../../kube/wording';
import { LARGEST_INPUT_BYTES } from '../gitops/files';
import { filesBelow, isFolder } from '../gitops/walk';

const EXPORT_THEM = 'export the cluster\'s with "kubectl get crds -o yaml"';

/** Our schemas, with the CRDs in these files and folders replacing those of the same kinds. */
export function schemasFrom(paths: readonly string[]): Schemas {
  const schemas = new Map(OUR_SCHEMAS);
  for (const crd of paths.flatMap(crdsIn)) {
    if (crd.apiVersion !== apiVersionOf('CustomResourceDefinition')) {
      refuse(crd.get('apiVersion'), `is ${show(crd.apiVersion)}, which Kubernetes no longer serves`, EXPORT_THEM);
    }
    const [kind, group] = [crd.spec.get('names', 'kind'), crd.spec.get('group')]
      .map(field => field.text ?? refuse(field, 'is missing', EXPORT_THEM));
    const versions = [...schemasOf(crd)];
    if (versions.length === 0) refuse(crd.spec.get('versions'), 'has no version that is served', EXPORT_THEM);
    const validators = versions.map(([apiVersion, schema]) => [apiVersion, onFirstUse(() => newAjv().compile(schema))] as const);
    schemas.set(`${kind}.${group}`, new Map(validators));
  }
  return schemas;
}

function crdsIn(path: string): Manifest[] {
  const crds = (isFolder(path) ? [...filesBelow(path)] : [path]).flatMap(file => {
    if (file instanceof InputError) throw file;
    const text = readText(file, LARGEST_INPUT_BYTES);
    if (!text.includes('CustomResourceDefinition')) return [];
    const manifests = manifestsIn(parseYaml(text, { file, dialect: 'kubernetes' }));
    return manifests.filter(({ knownKind }) => knownKind === 'CustomResourceDefinition');
  });
  if (crds.length === 0) throw new InputError({ file: path }, 'holds no CustomResourceDefinition', EXPORT_THEM);
  return crds;
}
