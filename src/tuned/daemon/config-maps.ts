import { ApiObject, ApiObjectMetadata, Yaml } from 'cdk8s';
import { Construct, IConstruct } from 'constructs';
import { notedBeside, Tuning } from './adoption';
import { Note } from '../../cluster/note';
import { emit, lazy, render } from '../../cluster/objects';
import { Label } from '../../kube/keys';
import { configMapName, TUNED_KEY } from '../model/node-tuning';

const STORED = new Note<ApiObject>('stored-tuned');

/** Writes a Tuned as the text of a ConfigMap, which needs no CRD. Patches on the Tuned still count. */
export function storeInConfigMap(owner: Construct, tuned: ApiObject, { identity }: Tuning): void {
  const { labels, annotations } = tuned.metadata.toJson() as ApiObjectMetadata;
  const metadata = {
    name: configMapName(identity, tuned.name),
    namespace: identity.namespace,
    labels: { ...labels, [Label.NODE_TUNING]: identity.name },
    annotations,
  };
  const text = (): string => {
    const { apiVersion, kind, spec } = render(tuned);
    return Yaml.stringify({ apiVersion, kind, metadata: { name: tuned.name }, spec });
  };
  owner.node.tryRemoveChild(tuned.node.id);
  emit(owner, tuned.node.id, 'ConfigMap', metadata, { data: { [TUNED_KEY]: lazy(text) } });
  STORED.add(owner, tuned);
}

/** The Tuned objects that the NodeTuning of a construct's cluster runs. */
export function storedTuneds(construct: IConstruct): ApiObject[] {
  return notedBeside(construct, STORED);
}
