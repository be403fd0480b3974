import { ApiObject, App } from 'cdk8s';
import { IConstruct } from 'constructs';
import { byBoundary } from './boundaries';
import { Notice } from './report';
import { emptyTargetCluster, outputFileCollision, overwrittenFiles } from './rules';
import { Waiver } from './suppressions';
import { engineRules, inReadingOrder, runRules, runRulesOnEach } from '../checks/engine/engine';
import { ManifestSet } from '../checks/engine/manifest-set';
import { Finding, findingOf, Rule } from '../checks/engine/rule';
import { applySuppressions, invalidSuppression, RuleIds, unusedSuppression } from '../checks/engine/suppressions';
import { isOurs, render } from '../cluster/objects';
import { clusterOf, ClusterSettings } from '../cluster/settings';
import { isAmended } from '../cluster/users-workloads';
import { groupBy } from '../kube/json';
import { Manifest } from '../kube/manifest';
import { Violation } from '../kube/violation';
import { show, suggest } from '../kube/wording';

/** What the constructs of an app have asked for. */
export interface InspectionPlan {
  /** Rules that judge our objects. */
  readonly rules: Set<Rule>;

  /** Whether `rules` is complete, or holds only those of the features in use. */
  knowsEveryRule: boolean;

  /** Users' rules, which judge every object in their scope. */
  readonly scopedRules: Array<{ scope: IConstruct; rule: Rule }>;
  readonly reported: Array<{ object: ApiObject; rule: Rule; violation: (manifest: Manifest) => Violation }>;
  readonly waivers: Waiver[];
  readonly clusters: IConstruct[];
}

/** The rendered objects of one boundary. */
interface Subject {
  readonly cluster: ClusterSettings;
  readonly manifests: ManifestSet;
  readonly sources: ReadonlyMap<Manifest, ApiObject>;
  readonly usersRules: ReadonlyMap<ApiObject, Rule[]>;
}

/** How many boundaries the rules take at a time. More are no faster, and hold more memory. */
const BATCH = 8;

/** One pass of the rules over an app: each cluster, or each chart outside any, on its own. */
export class Inspection {
  private readonly usedWaivers = new Set<Waiver>();
  private readonly objects: ApiObject[];
  private readonly reported: Map<ApiObject, InspectionPlan['reported']>;
  private readonly waivers: Map<IConstruct, Waiver[]>;
  private readonly scopedRules: Map<IConstruct, InspectionPlan['scopedRules']>;
  private readonly ids: RuleIds;

  public constructor(app: App, private readonly plan: InspectionPlan) {
    this.objects = app.node.findAll().filter(construct => construct instanceof ApiObject);
    const collisions = overwrittenFiles(app, this.objects).map(collision => ({ ...collision, rule: outputFileCollision }));
    this.reported = groupBy([...plan.reported, ...collisions], ({ object }) => object);
    this.waivers = groupBy(plan.waivers, ({ scope }) => scope);
    this.scopedRules = groupBy(plan.scopedRules, ({ scope }) => scope);
    this.ids = ruleIds(plan);
  }

  public notices(): Notice[] {
    const boundaries = [...byBoundary(this.objects)];
    const batches = Array.from({ length: Math.ceil(boundaries.length / BATCH) }, (_, at) => boundaries.slice(at * BATCH, (at + 1) * BATCH));
    return [
      ...batches.flatMap(batch => this.inspect(batch.flatMap(([boundary, objects]) => this.subjectOf(boundary, objects) ?? []))),
      ...this.plan.waivers.flatMap(waiver => this.idleWaiver(waiver)),
      ...this.plan.clusters.filter(cluster => cluster.node.children.length === 0).map(cluster => noticeAt(
        cluster, emptyTargetCluster, 'it holds no construct, so its settings apply to nothing',
        'pass it as the scope of your charts or constructs',
      )),
    ];
  }

  /** Unset where there is nothing to judge. */
  private subjectOf(boundary: IConstruct, objects: readonly ApiObject[]): Subject | undefined {
    const cluster = clusterOf(boundary);
    const usersRules = new Map(objects.map(object => [object, inherited(this.scopedRules, object).map(({ rule }) => rule)]));
    if (!objects.some(object => isJudged(object, cluster) || this.reported.has(object) || usersRules.get(object)?.length)) return undefined;
    const sources = new Map(objects.map(object => [new Manifest(render(object)), object]));
    return { cluster, manifests: new ManifestSet([...sources.keys()], cluster), sources, usersRules };
  }

  private inspect(subjects: readonly Subject[]): Notice[] {
    const findings = runRulesOnEach(subjects.map(({ manifests }) => manifests), [...this.plan.rules]);
    return subjects.flatMap((subject, index) => this.noticesOn(subject, findings[index]));
  }

  private noticesOn({ cluster, manifests, sources, usersRules }: Subject, all: readonly Finding[]): Notice[] {
    const sourceOf = (manifest: Manifest): ApiObject => sources.get(manifest) as ApiObject;
    const concernsUs = ({ object, related = [] }: Finding): boolean => [object, ...related].some(each => isJudged(sourceOf(each), cluster));
    const distinctUsersRules = new Set([...usersRules.values()].flat());
    const asked = [
      ...[...distinctUsersRules].flatMap(rule =>
        runRules(manifests, [rule]).filter(({ object, related }) => related ?? usersRules.get(sourceOf(object))?.includes(rule))),
      ...manifests.all.flatMap(manifest =>
        this.reported.get(sourceOf(manifest))?.map(({ rule, violation }) => findingOf(rule, violation(manifest))) ?? []),
    ];
    const waived = new Set([...all.filter(concernsUs), ...asked].filter(finding => this.waive(finding, sourceOf)));
    const open = applySuppressions(manifests, [...all, ...asked], this.ids)
      .filter(finding => !waived.has(finding) && (concernsUs(finding) || asked.includes(finding)));

    return inReadingOrder(open, manifests.all).map(({ rule, severity, object, at, message, fix, absent }) => ({
      rule,
      severity,
      path: sourceOf(object).node.path,
      object: object.reference,
      problem: `${at.location || 'it'} ${message}`,
      fix,
      absent,
      strict: cluster.failOnWarnings,
    }));
  }

  private waive(finding: Finding, sourceOf: (manifest: Manifest) => ApiObject): boolean {
    const scopes = [finding.object, ...finding.related ?? []].map(sourceOf);
    const waivers = new Set(scopes.flatMap(object => inherited(this.waivers, object)).filter(waiver => waiver.matches(finding)));
    for (const waiver of waivers) {
      waiver.record(sourceOf(finding.object));
      this.usedWaivers.add(waiver);
    }
    return waivers.size > 0;
  }

  private idleWaiver(waiver: Waiver): Notice[] {
    const { scope, rule } = waiver;
    if (rule === undefined || this.usedWaivers.has(waiver)) return [];
    return this.ids.known.has(rule)
      ? [noticeAt(scope, unusedSuppression, `it suppresses ${rule}, which finds nothing there`, 'remove the call to suppress()')]
      : [noticeAt(scope, invalidSuppression, `it suppresses the unknown rule ${show(rule)}`, suggest(rule, this.ids.known))];
  }
}

function isJudged(object: ApiObject, cluster: ClusterSettings): boolean {
  return cluster.checkAllObjects || isOurs(object) || isAmended(object);
}

function noticeAt(construct: IConstruct, { id, severity }: Rule, problem: string, fix: string): Notice {
  return { rule: id, severity, path: construct.node.path, problem, fix, strict: clusterOf(construct).failOnWarnings };
}

function inherited<T>(byScope: ReadonlyMap<IConstruct, T[]>, construct: IConstruct): T[] {
  return byScope.size === 0 ? [] : construct.node.scopes.flatMap(scope => byScope.get(scope) ?? []);
}

function ruleIds({ rules, scopedRules, knowsEveryRule }: InspectionPlan): RuleIds {
  const ran = new Set([...rules, ...scopedRules.map(({ rule }) => rule)].map(({ id }) => id));
  const ids = new Set([...ran, ...engineRules.map(({ id }) => id)]);
  // An id from a feature that this app does not use cannot be told from a misspelt one.
  const featureOf = (id: string): string => id.split('-')[0];
  const features = new Set([...ids].map(featureOf));
  const has = (id: string): boolean => ids.has(id) || (!knowsEveryRule && !features.has(featureOf(id)));
  return { ran, known: { has, [Symbol.iterator]: () => ids.values() } };
}
