// From a TunedProfile's props or file to its objects.
import { ApiObjectMetadata, ApiObjectProps } from 'cdk8s';
import { Construct } from 'constructs';
import { boundaryOf, tuningOf } from './daemon/adoption';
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
import { readText } from '../document/text';
import { Field } from '../kube/field';
import { apiVersionOf } from '../kube/kinds';

/** A profile as it was given. Under OpenShift's operator it may include more. */
interface Given {
  readonly plain: Definition;
  readonly operated: Definition;
}

/** A construct's profiles, by which others know what they include. */
const DEFINITIONS = new Note<Given>('tuned-definition');

export function tunedFromProps(owner: Construct, props: TunedProfileProps): ApiObjectProps {
  return singleProfileTuned(owner, props, {}, (name, base) => {
    const include = props.include ?? (props.nodes?._none ? [] : base);
    return profileText({ ...props, include }, name, propsOf(owner, props));
  });
}

/** The text of one of a construct's profiles, for a host that is not OpenShift's. */
export function tunedConfOf(owner: Construct, name: string): string | undefined {
  const own = DEFINITIONS.on(owner).find(({ plain }) => plain.name === name)?.plain;
  return own && effectiveText(own.data.text ?? '', chainOf(owner, own, 'plain'));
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
  for (const definition of manifests.flatMap(definitionsIn)) DEFINITIONS.add(owner, { plain: definition, operated: definition });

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
  textFor: (profileName: string, defaultIncludes: string[]) => string,
): ApiObjectProps {
  const identity = identityOf(owner, metadataOf(props, base));
  const { profileName: name = identity.name } = props;
  const [plain, operated] = [[], [NODE_PROFILE]].map(includes => new Definition(Field.of({ name, data: textFor(name, includes) })));
  const given = { plain, operated };
  const item = recommendItem(props, name, identity.nameFor(), propsOf(owner, props));
  DEFINITIONS.add(owner, given);

  // A NodeTuning, or a profile that this one includes, may be defined later.
  const spec = lazy(() => {
    const form = tuningOf(owner) ? 'plain' : 'operated';
    const chain = chainOf(owner, given[form], form);
    const data = effectiveText(given[form].data.text ?? '', chain);
    return { profile: [{ name, data }], recommend: item && [form === 'plain' ? item : winningOverHost(item, chain)] };
  });
  return { apiVersion: apiVersionOf('Tuned'), kind: 'Tuned', metadata: identity.metadata('profile', { name: identity.name }), spec };
}

function chainOf(owner: Construct, own: Definition, form: keyof Given): Chain {
  const isSelfContained = own.includes.every(({ name }) => STOCK_PROFILES.has(name));
  const neighbours = isSelfContained ? [] : boundaryOf(owner).node.findAll();
  return new Catalog([own, ...neighbours.flatMap(construct => DEFINITIONS.on(construct)).map(given => given[form])]).load(own.name);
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
