import { configsIn, configsOutside, Configs } from './configs';
import { schemasFrom } from './crds';
import { Doubts } from './doubts';
import { loadRules } from './own-rules';
import { Judged, onceEach, Report } from './report';
import { Settings } from './settings';
import { check } from '../../checks/engine/engine';
import { ManifestSet, Target } from '../../checks/engine/manifest-set';
import { Rule, Severity } from '../../checks/engine/rule';
import { unknownApiWith } from '../../checks/rules/api-versions';
import { fluxSubstitution } from '../../checks/rules/flux';
import { schemaViolationWith } from '../../checks/rules/schema';
import { OUR_SCHEMAS, qualifiedKind, Schemas } from '../../document/schema';
import { canonicalJson, groupBy } from '../../kube/json';
import { DEFAULT_KUBERNETES_VERSION, Version } from '../../kube/version';
import { ALL_RULES, withLoneConfigs } from '../../stack/rules';
import { Build, buildOf, Skipped, Tree } from '../gitops/build';

/** Checks manifests on disk, for the command line and for the plugin. */
export class Checker {
  /** Throws an `InputError` if the CRDs or rules cannot be read. */
  public static async with(settings: Settings): Promise<Checker> {
    const schemas = settings.crds ? schemasFrom(settings.crds) : OUR_SCHEMAS;
    const withSchemas = [schemaViolationWith(schemas), unknownApiWith(schemas)];
    const ours = ALL_RULES.map(rule => withSchemas.find(({ id }) => id === rule.id) ?? rule);
    return new Checker(settings, schemas, [...ours, ...await loadRules(settings.rules ?? [])]);
  }

  private readonly target: Target;

  private constructor(private readonly settings: Settings, private readonly schemas: Schemas, private readonly rules: readonly Rule[]) {
    const kubernetesVersion = Version.of(settings.kubernetesVersion ?? DEFAULT_KUBERNETES_VERSION);
    this.target = { kubernetesVersion, openShift: settings.openshift };
  }

  /** Checks each build of each tree on its own. */
  public check(trees: readonly Tree[]): Report {
    const skipped = trees.flatMap(tree => tree.skipped);
    const judged = trees.flatMap(tree => this.judge(tree, skipped));
    const findings = onceEach(judged);
    const objects = judged.flatMap(({ build }) => build.objects);
    // An object that only stands for something unseen, such as a chart, has not been judged.
    const unseen = skipped.filter(({ reason }) => ['chart', 'plugin', 'remote'].includes(reason));
    const places = new Set(unseen.map(({ file, line }) => `${file}:${line}`));
    const configs = judged.reduce((sum, each) => sum + each.configs, 0);
    return {
      findings,
      failed: findings.some(({ severity }) => this.settings.strict === true || severity === Severity.ERROR),
      builds: judged.map(({ build }) => build).filter(build => build.objects.length > 0),
      objects: objects.length,
      withoutRules: objects.filter(object => !object.knownKind && !this.schemas.has(qualifiedKind(object))).length,
      configs,
      isEmpty: findings.length + configs === 0 && objects.every(object => !object.knownKind && places.has(`${object.file}:${object.line}`)),
      skipped: Array.from(groupBy(skipped, canonicalJson).values(), ([first]) => first),
      unreadable: Array.from(groupBy(trees.flatMap(tree => tree.unreadable), ({ message }) => message).values(), ([first]) => first),
    };
  }

  private judge(tree: Tree, skipped: Skipped[]): Judged[] {
    const doubts = new Doubts(tree, skipped);
    const judge = (build: Build, find: (manifests: ManifestSet) => Configs): Judged => {
      const manifests = new ManifestSet(build.objects, this.target);
      const { configs, unseen } = find(manifests);
      skipped.push(...unseen);
      const rules = this.rules
        .map(rule => rule === fluxSubstitution ? { ...rule, check: () => build.faults } : withLoneConfigs(rule, configs));
      return { build, configs: configs.length, findings: check(manifests, rules).flatMap(finding => doubts.weigh(finding, build) ?? []) };
    };
    return [
      ...tree.builds.map(build => judge(build, manifests => configsIn(build, manifests))),
      judge(buildOf({ name: '', kind: 'files', objects: [] }), manifests => configsOutside(tree.documents, manifests)),
    ];
  }
}
