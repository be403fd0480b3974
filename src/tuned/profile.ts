import { ApiObject, Chart } from 'cdk8s';
import { Construct } from 'constructs';
import { bootProfileIn, bootSettingIn, Catalog } from './model/catalog';
import { fingerprintOf } from './model/comparison';
import { definitionsIn } from './model/definition';
import { readTunedFile, TunedObjects } from './file';
import { TunedNodes } from './nodes';
import { DEFERRED_ANNOTATION } from './model/operator';
import { profileText, SETTINGS_PROPS } from './profile-text';
import { ITunedProfile, TunedDeferral, TunedFileOptions, TunedNodeLabel, TunedProfileProps, TunedSettings } from './props';
import { RECOMMENDATION_PROPS } from './recommendation';
import { identityOf, metadataOf, singleProfileTuned } from './resource';
import { tunedRules } from './rules';
import { emitRaw, render } from '../cluster/objects';
import { propsOf } from '../cluster/props';
import { clusterScopeOf } from '../cluster/settings';
import { InputError, refuse } from '../document/error';
import { expectMap } from '../document/expect';
import { Field } from '../kube/field';
import { Manifest } from '../kube/manifest';
import { show } from '../kube/wording';
import { checkAtSynthesis } from '../synthesis/validation';

const AUTO_TUNED = 'auto-tuned';

/** The options that `fromFile` hands to the constructor, with the file that they are for. */
const files = new WeakMap<TunedProfileProps, string>();

/** A TuneD profile and the nodes that get it, as a `Tuned` for OpenShift's Node Tuning Operator. */
export class TunedProfile extends Construct implements ITunedProfile {
  /** Reads a `tuned.conf`, or manifests with a `Tuned` that has any number of profiles and recommendations. */
  public static fromFile(scope: Construct, id: string, path: string, options: TunedFileOptions = {}): TunedProfile {
    const props = { ...options };
    files.set(props, path);
    return new TunedProfile(scope, id, props);
  }

  /** Refers to a profile that is deployed elsewhere, by its name and the node label that selects it. It adds no object. */
  public static fromName(profileName: string, nodeLabel: TunedNodeLabel): ITunedProfile {
    return { profileName, nodeLabel };
  }

  /** The profile that IBM's CPE operator reserves: `auto-tuned`, at priority 0, for nodes labelled `profile=auto-tuned`. */
  public static autoTuned(scope: Construct, id: string, settings: TunedSettings = {}): TunedProfile {
    const fixed = { profileName: AUTO_TUNED, priority: 0, nodes: TunedNodes.labeled({ profile: AUTO_TUNED }) };
    const taken = Object.keys(fixed).find(key => Field.of(settings).get(key).exists);
    if (taken) throw new InputError({ file: `${scope.node.path}/${id}`, location: taken }, 'is fixed for autoTuned', 'remove it');
    const metadata = { ...settings.metadata, name: settings.metadata?.name ?? AUTO_TUNED };
    return new TunedProfile(scope, id, { ...settings, ...fixed, metadata });
  }

  /**
   * A sysctl's name from the parts of its path, any of which may hold dots, as the VLAN interface `eth0.10` does.
   * `['net', 'ipv4', 'conf', 'eth0.10', 'rp_filter']` gives `net.ipv4.conf.eth0/10.rp_filter`.
   */
  public static sysctlKey(segments: string[]): string {
    const given = Field.of({ segments }, { file: 'TunedProfile.sysctlKey', lineOf: () => undefined }).get('segments');
    if (given.items().length < 2) refuse(given, 'has fewer than two parts', 'list each part of the path below /proc/sys');
    for (const segment of given.items().filter(({ text }) => !text || /[\s/\\"'=]|^\.\.?$/.test(text))) {
      refuse(segment, `is ${show(segment.value)}, which is not one part of a path`, 'write the plain name, with no quotes or escapes');
    }
    return segments.map(segment => segment.replaceAll('.', '/')).join('.');
  }

  /** The `Tuned`. */
  public readonly resource: ApiObject;

  /** The other objects of the file that it was read from. */
  public readonly otherObjects: ApiObject[];

  public constructor(scope: Construct, id: string, props: TunedProfileProps = {}) {
    super(scope, id);
    try {
      const { tuned, others } = objectsOf(this, props);
      this.resource = emitRaw(this, 'Resource', tuned);
      this.otherObjects = others.map(object => emitRaw(this, this.freeId(`${object.kind}-${object.metadata?.name}`), object));
    } catch (error) {
      // Whoever catches the error must not be left with half a construct.
      scope.node.tryRemoveChild(this.node.id);
      throw error;
    }
    checkAtSynthesis(this, tunedRules);
  }

  /** The name that the selected nodes report. Of a file's several, the one recommended at the best priority, or else the first. */
  public get profileName(): string {
    const { spec } = this.rendered();
    return recommendationsIn(spec)[0]?.get('profile').text
      ?? spec.get('profile', 0, 'name').text
      ?? refuse(propsOf(this, {}), 'defines and recommends no profile', 'add one to the file');
  }

  /** A label that is enough to give a node this profile. There is none if nodes need several labels, or a pool. */
  public get nodeLabel(): TunedNodeLabel | undefined {
    const { profileName } = this;
    const [item] = recommendationsIn(this.rendered().spec)
      .filter(recommendation => recommendation.get('profile').text === profileName)
      .flatMap(recommendation => recommendation.get('match').items())
      .filter(match => match.get('match').items().length === 0 && match.get('type').text !== 'pod');
    const key = item?.get('label').text;
    return key === undefined ? undefined : { key, value: item.get('value').text ?? '' };
  }

  /** Whether switching to it takes a reboot: it or a profile that it includes has kernel arguments, or it is always deferred. */
  public get needsReboot(): boolean {
    if (this.rendered().annotation(DEFERRED_ANNOTATION).text === TunedDeferral.ALWAYS) return true;
    const chain = this.catalog().load(this.profileName);
    return bootSettingIn(chain) !== undefined || bootProfileIn(chain) !== undefined;
  }

  /**
   * Whether two profiles tune a node alike, whatever their names, summaries and nodes.
   * Order counts for includes, variables, kernel arguments, thread groups and the instances of one plugin.
   */
  public hasSameSettings(other: TunedProfile): boolean {
    return fingerprintOf(this.catalog(), this.profileName) === fingerprintOf(other.catalog(), other.profileName);
  }

  private rendered(): Manifest {
    return new Manifest(render(this.resource));
  }

  /** The profiles that this one can include. Its own come first, in case another object reuses a name. */
  private catalog(): Catalog {
    const manifests = (clusterScopeOf(this) ?? Chart.of(this)).node.findAll()
      .filter(construct => construct instanceof ApiObject)
      .filter(object => object !== this.resource && ['Tuned', 'PerformanceProfile'].includes(object.kind))
      .map(object => new Manifest(render(object)));
    const performanceProfiles = manifests.filter(({ knownKind }) => knownKind === 'PerformanceProfile').map(({ name }) => name);
    return new Catalog([this.rendered(), ...manifests].flatMap(definitionsIn), performanceProfiles);
  }

  /** A file may hold namesakes in several namespaces. */
  private freeId(wanted: string): string {
    return this.node.tryFindChild(wanted) ? `${wanted}-${this.node.children.length}` : wanted;
  }
}

function objectsOf(owner: Construct, props: TunedProfileProps): TunedObjects {
  const given = propsOf(owner, props);
  const file = files.get(props);
  if (file !== undefined) return readTunedFile(owner, file, given);
  expectMap(given, ['metadata', 'deferred', 'profileName', ...RECOMMENDATION_PROPS, ...SETTINGS_PROPS]);
  return { tuned: singleProfileTuned(identityOf(owner, metadataOf(given)), given, name => profileText(given, name)), others: [] };
}

/** Best first. */
function recommendationsIn(spec: Field): Field[] {
  const priorityOf = (recommendation: Field): number => recommendation.get('priority').number ?? 0;
  return spec.get('recommend').items().sort((left, right) => priorityOf(left) - priorityOf(right));
}
