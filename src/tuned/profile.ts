import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { boundaryOf, whenTuned } from './daemon/adoption';
import { storedTuneds, storeInConfigMap } from './daemon/config-maps';
import { Catalog, rebootCauseIn } from './model/catalog';
import { fingerprintOf } from './model/comparison';
import { definitionsIn } from './model/definition';
import { DEFERRED_ANNOTATION } from './model/operator';
import { TunedNodes } from './nodes';
import { objectsFromFile, tunedConfOf, tunedFromProps } from './objects';
import { ITunedProfile, TunedDeferral, TunedFileOptions, TunedNodeLabel, TunedProfileProps, TunedSettings } from './props';
import { tunedRules } from './rules';
import { noOperator } from './rules/objects';
import { emitRaw, objectsIn, render } from '../cluster/objects';
import { refuseProp, validateProps } from '../cluster/props';
import { clusterOf, clusterScopeOf } from '../cluster/settings';
import { Field } from '../kube/field';
import { Manifest } from '../kube/manifest';
import { show } from '../kube/wording';
import { checkAtSynthesis, reportAtSynthesis } from '../synthesis/validation';

const AUTO_TUNED = 'auto-tuned';

/** What `fromFile` hands to the constructor. */
class FileProps {
  public constructor(public readonly path: string, public readonly options: TunedFileOptions) {}
}

/** A TuneD profile and the nodes that get it. OpenShift's Node Tuning Operator runs it, or else a `NodeTuning`. */
export class TunedProfile extends Construct implements ITunedProfile {
  /** Reads a `tuned.conf`, or manifests with a `Tuned` that has any number of profiles and recommendations. */
  public static fromFile(scope: Construct, id: string, path: string, options: TunedFileOptions = {}): TunedProfile {
    return new TunedProfile(scope, id, new FileProps(path, options) as TunedProfileProps);
  }

  /** Refers to a profile that is deployed elsewhere, by its name and the node label that selects it. It adds no object. */
  public static fromName(profileName: string, nodeLabel: TunedNodeLabel): ITunedProfile {
    validateProps('TunedProfile.fromName', 'TunedProfileReference', { profileName });
    return { profileName, nodeLabel: validateProps('TunedProfile.fromName', 'TunedNodeLabel', nodeLabel) };
  }

  /** The profile that IBM's CPE operator reserves: `auto-tuned`, at priority 0, for nodes labelled `profile=auto-tuned`. */
  public static autoTuned(scope: Construct, id: string, settings: TunedSettings = {}): TunedProfile {
    const fixed = { profileName: AUTO_TUNED, priority: 0, nodes: TunedNodes.labeled({ profile: AUTO_TUNED }) };
    validateProps(`${scope.node.path}/${id}`, 'TunedSettings', settings);
    const metadata = { ...settings.metadata, name: settings.metadata?.name ?? AUTO_TUNED };
    return new TunedProfile(scope, id, { ...settings, ...fixed, metadata });
  }

  /**
   * A sysctl's name from the parts of its path, any of which may hold dots, as the VLAN interface `eth0.10` does.
   * `['net', 'ipv4', 'conf', 'eth0.10', 'rp_filter']` gives `net.ipv4.conf.eth0/10.rp_filter`.
   */
  public static sysctlKey(segments: string[]): string {
    const method = 'TunedProfile.sysctlKey';
    if (segments.length < 2) refuseProp(method, 'segments', 'has fewer than two parts', 'list each part of the path below /proc/sys');
    const odd = segments.findIndex(segment => /[\s/\\"'=]|^\.{0,2}$/.test(segment));
    if (odd >= 0) refuseProp(method, `segments[${odd}]`, `is ${show(segments[odd])}, not one part of a path`, 'write the plain name');
    return segments.map(segment => segment.replaceAll('.', '/')).join('.');
  }

  /** The `Tuned`. With a `NodeTuning` it is written as the text of a ConfigMap, patches included. */
  public readonly resource: ApiObject;

  /** The other objects of the file that it was read from. */
  public readonly otherObjects: ApiObject[];

  public constructor(scope: Construct, id: string, props: TunedProfileProps = {}) {
    super(scope, id);
    const [tuned, ...others] = props instanceof FileProps
      ? objectsFromFile(this, props.path, validateProps(this, 'TunedFileOptions', props.options))
      : [tunedFromProps(this, validateProps(this, 'TunedProfileProps', props))];
    this.resource = emitRaw(this, 'Resource', tuned);
    this.otherObjects = others.map(object => emitRaw(this, this.freeId(`${object.kind}-${object.metadata?.name}`), object));
    checkAtSynthesis(this, tunedRules);
    if (clusterScopeOf(this) && !clusterOf(this).openShift) {
      const fix = 'add a NodeTuning to run it, or set openShift: true on the TargetCluster if it is';
      reportAtSynthesis(this.resource, noOperator, at => ({ at, message: 'is for a cluster that is not OpenShift', fix }));
    }
    this.node.defaultChild = this.resource;
    whenTuned(this, tuning => {
      const tuneds = [this.resource, ...this.otherObjects].filter(({ kind }) => kind === 'Tuned');
      for (const object of tuneds) storeInConfigMap(this, object, tuning);
    });
  }

  /** Its `tuned.conf`, for a host that Ansible or the like sets up. It includes only what you asked for, and follows no patch. */
  public get tunedConf(): string {
    return tunedConfOf(this, this.profileName) ?? refuseProp(this, 'spec', 'recommends a profile that it does not define', 'define it');
  }

  /** The name that the selected nodes report. Of a file's several, the one recommended at the best priority, or else the first. */
  public get profileName(): string {
    const { spec } = this.rendered();
    return recommendationsIn(spec)[0]?.get('profile').text
      ?? spec.get('profile', 0, 'name').text
      ?? refuseProp(this, 'spec', 'defines and recommends no profile', 'add one to the file');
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
    return rebootCauseIn(this.catalog().load(this.profileName)) !== undefined;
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
    const manifests = [...objectsIn(boundaryOf(this)), ...storedTuneds(this)]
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

/** Best first. */
function recommendationsIn(spec: Field): Field[] {
  const priorityOf = (recommendation: Field): number => recommendation.get('priority').number ?? 0;
  return spec.get('recommend').items().sort((left, right) => priorityOf(left) - priorityOf(right));
}
