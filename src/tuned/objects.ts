// From a TunedProfile's props or file to its objects.
import { ApiObjectMetadata, ApiObjectProps, Chart } from 'cdk8s';
import { Construct } from 'constructs';
import { isConf, propsOfManifest, readConf, readManifests } from './file';
import { Catalog, Chain, settingsIn } from './model/catalog';
import { Definition, definitionsIn } from './model/definition';
import { effectiveText } from './model/inheritance';
import { DEFERRED_ANNOTATION, NODE_PROFILE, OPERATOR_NAMESPACE } from './model/operator';
import { STOCK_PROFILES } from './model/stock';
import { isSetByOpenShift } from './model/sysctls';
import { profileText } from './profile-text';
import { TunedFileOptions, TunedProfileProps, TunedSelectionOptions } from './props';
import { RECOMMENDATION_PROPS, RecommendItem, recommendItem } from './recommendation';
import { Identity } from '../cluster/identity';
import { Note } from '../cluster/note';
import { lazy } from '../cluster/objects';
import { propsOf, refuseProp } from '../cluster/props';
import { clusterScopeOf } from '../cluster/settings';
import { readText } from '../document/text';
import { Field } from '../kube/field';
import { apiVersionOf } from '../kube/kinds';

/** A construct's profiles as they were given, by which others know what they include. */
const DEFINITIONS = new Note<Definition>('tuned-definition');

export function tunedFromProps(owner: Construct, props: TunedProfileProps): ApiObjectProps {
  const include = props.include ?? (props.nodes?._none ? [] : [NODE_PROFILE]);
  return singleProfileTuned(owner, props, {}, name => profileText({ ...props, include }, name, propsOf(owner, props)));
}

/** The Tuned first. */
export function objectsFromFile(owner: Construct, file: string, options: TunedFileOptions): ApiObjectProps[] {
  const text = readText(file);
  if (isConf(file, text)) {
    return [singleProfileTuned(owner, options, { name: options.name }, () => readConf(file, text, options.include ?? []))];
  }
  const manifests = readManifests(file, text, options.name);
  const misplaced = (['profileName', 'include'] as const).find(key => options[key]);
  if (misplaced) refuseProp(owner, misplaced, `is for a tuned.conf, but ${file} holds a Tuned`, 'remove it, and edit the file instead');
  for (const definition of manifests.flatMap(definitionsIn)) DEFINITIONS.add(owner, definition);

  const [tuned, ...others] = manifests.map(propsOfManifest);
  const metadata = metadataOf(options, tuned.metadata ?? {});
  const identity = identityOf(owner, metadata);
  const wanted = RECOMMENDATION_PROPS.find(key => options[key] !== undefined);
  if (!wanted) return [{ ...tuned, metadata }, ...others];

  const [{ spec }] = manifests;
  const profiles = definitionsIn(manifests[0]);
  if (profiles.length !== 1 || spec.get('recommend').items().length > 0) {
    refuseProp(owner, wanted, `is for a file with one profile and no recommendation, which ${file} is not`, 'set it in the file instead');
  }
  const item = recommendItem(options, profiles[0].name, identity.nameFor(), propsOf(owner, options));
  return [{ ...tuned, metadata, spec: { ...spec.value as object, recommend: item && [item] } }, ...others];
}

function singleProfileTuned(
  owner: Construct,
  props: TunedSelectionOptions,
  base: ApiObjectMetadata,
  textFor: (profileName: string) => string,
): ApiObjectProps {
  const identity = identityOf(owner, metadataOf(props, base));
  const { profileName: name = identity.name } = props;
  const data = textFor(name);
  const definition = new Definition(Field.of({ name, data }));
  const item = recommendItem(props, name, identity.nameFor(), propsOf(owner, props));
  DEFINITIONS.add(owner, definition);

  // A profile that this one includes may be defined later.
  const spec = lazy(() => {
    const chain = chainOf(owner, definition);
    return { profile: [{ name, data: effectiveText(data, chain) }], recommend: item && [winningOverHost(item, chain)] };
  });
  return { apiVersion: apiVersionOf('Tuned'), kind: 'Tuned', metadata: identity.metadata('profile', { name: identity.name }), spec };
}

function chainOf(owner: Construct, own: Definition): Chain {
  const isSelfContained = own.includes.every(({ name }) => STOCK_PROFILES.has(name));
  const neighbours = isSelfContained ? [] : (clusterScopeOf(owner) ?? Chart.of(owner)).node.findAll();
  return new Catalog([own, ...neighbours.flatMap(construct => DEFINITIONS.on(construct))]).load(own.name);
}

/** Otherwise OpenShift's own `sysctl.d` file would undo the setting, and degrade the node. */
function winningOverHost(item: RecommendItem, chain: Chain): RecommendItem {
  if (!settingsIn(chain, 'sysctl').some(({ entry }) => isSetByOpenShift(entry))) return item;
  return { ...item, operand: { ...item.operand, tunedConfig: item.operand?.tunedConfig ?? { reapply_sysctl: false } } };
}

/** The chart's namespace never applies, since the operator watches only its own. */
function metadataOf({ metadata = {}, deferred }: TunedSelectionOptions, base: ApiObjectMetadata): ApiObjectMetadata {
  return {
    namespace: OPERATOR_NAMESPACE,
    ...base,
    ...metadata,
    labels: { ...base.labels, ...metadata.labels },
    annotations: { ...base.annotations, ...metadata.annotations, ...deferred && { [DEFERRED_ANNOTATION]: deferred } },
  };
}

function identityOf(owner: Construct, metadata: ApiObjectMetadata): Identity {
  return new Identity(owner, { application: 'tuned', metadata, anyObjectName: true });
}
