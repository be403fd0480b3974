import { schemasFrom } from './crds';
import { loadRules } from './own-rules';
import { Settings } from './settings';
import { Boundary, readBoundary, STANDARD_INPUT } from './sources';
import { check } from '../../checks/engine/engine';
import { ManifestSet } from '../../checks/engine/manifest-set';
import { Finding, Rule, Severity } from '../../checks/engine/rule';
import { unknownApiWith } from '../../checks/rules/api-versions';
import { schemaViolationWith } from '../../checks/rules/schema';
import { InputError } from '../../document/error';
import { DEFAULT_KUBERNETES_VERSION, Version } from '../../kube/version';
import { ALL_RULES } from '../../stack/rules';

export interface Report {
  readonly findings: readonly Finding[];

  /** Whether there is an error or, when strict, any finding. */
  readonly failed: boolean;

  /** Input that could not be checked. */
  readonly unreadable: readonly InputError[];
  readonly objects: number;

  /** Helm templates, kustomize patches and encrypted objects, which mean nothing until they are rendered. */
  readonly unrendered: number;
}

/** Checks manifests on disk, for the command line and for the plugin. */
export class Checker {
  /** Throws an `InputError` if the CRDs or rules cannot be read. */
  public static async with(settings: Settings): Promise<Checker> {
    const schemas = schemasFrom(settings.crds ?? []);
    const withSchemas = [schemaViolationWith(schemas), unknownApiWith(schemas)];
    const ours = ALL_RULES.map(rule => withSchemas.find(({ id }) => id === rule.id) ?? rule);
    return new Checker(settings, [...ours, ...await loadRules(settings.rules ?? [])]);
  }

  private constructor(private readonly settings: Settings, private readonly rules: readonly Rule[]) {}

  /** Checks each path on its own, as the objects of one cluster. `piped` is standard input, if that has been read. */
  public check(paths: readonly string[], piped?: Boundary): Report {
    const kubernetesVersion = Version.of(this.settings.kubernetesVersion ?? DEFAULT_KUBERNETES_VERSION);
    const target = { kubernetesVersion, openShift: this.settings.openshift };
    const results = [...new Set(paths)].map(path => {
      const { manifests, kustomizations, unreadable, unrendered } = path === STANDARD_INPUT && piped ? piped : readBoundary(path);
      const findings = check(new ManifestSet(manifests, target), this.rules);
      return { findings: findings.filter(finding => !kustomizations.explains(finding)), unreadable, unrendered, objects: manifests.length };
    });
    const findings = results.flatMap(result => result.findings);
    return {
      findings,
      failed: findings.some(({ severity }) => this.settings.strict === true || severity === Severity.ERROR),
      unreadable: results.flatMap(result => result.unreadable),
      objects: results.reduce((sum, { objects }) => sum + objects, 0),
      unrendered: results.reduce((sum, { unrendered }) => sum + unrendered, 0),
    };
  }
}
