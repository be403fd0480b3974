import { ManifestSet } from '../../checks/engine/manifest-set';
import { Field } from '../../kube/field';
import { groupOf } from '../../kube/kinds';
import { Manifest } from '../../kube/manifest';
import { ScaleTarget } from '../autoscaling';

/** What a CustomResourceDefinition in the manifests says about scaling its kind. */
export interface CustomScale {
  readonly definition: Manifest;

  /** The `scale` subresource of a served version. Unset when none has it. */
  readonly scale?: Field;
}

export function customScaleOf(manifests: ManifestSet, { apiVersion, kind }: ScaleTarget): CustomScale | undefined {
  return manifests.view(customScales).get(`${groupOf(apiVersion)}/${kind}`);
}

/** The field that scaling an object writes. */
export function replicasOf(manifests: ManifestSet, target: Manifest): Field {
  const path = customScaleOf(manifests, target)?.scale?.get('specReplicasPath').text ?? '.spec.replicas';
  return target.get(...path.split('.').slice(1));
}

function customScales(manifests: ManifestSet): Map<string, CustomScale> {
  return new Map(manifests.ofKind('CustomResourceDefinition').map(definition => {
    const { spec } = definition;
    const served = spec.get('versions').items().filter(version => version.get('served').boolean !== false);
    const scale = [...served, spec].map(holder => holder.get('subresources', 'scale')).find(({ exists }) => exists);
    return [`${spec.get('group').text}/${spec.get('names', 'kind').text}`, { definition, scale }];
  }));
}
