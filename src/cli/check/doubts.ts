import { ruleFailed } from '../../checks/engine/engine';
import { Finding, Severity } from '../../checks/engine/rule';
import { externalName, externalsOn } from '../../checks/engine/suppressions';
import { fluxSubstitution } from '../../checks/rules/flux';
import { duplicateObject } from '../../checks/rules/metadata';
import { literalCredential } from '../../checks/rules/values';
import { groupBy } from '../../kube/json';
import { Build, Skipped, Tree } from '../gitops/build';

/** What people and tools write where a value is yet to be filled in. */
const PLACEHOLDER = /\{\{|(?<![?P])<[\w .:#/|-]+>|\b__[A-Z]\w*__\b|%s\b|^\(.*\)$|\b(?:REPLACE|CHANGE)_?(?:ME\b|_\w)/;

/** As envsubst and Flux read one. A collector's `${env:NAME}` is none. */
const VARIABLE = /\$\{\w+(?:\}|:?[-=])|\$\(?[A-Za-z_]/;

/** Collectors and Tuned have variables of their own, which these rules are about. */
const OWN_VARIABLES = /expan|variable|credential|function/;

/** Rules take a build for all that a cluster gets, as it gets it. This weighs their findings by what the tree really proves. */
export class Doubts {
  private readonly holders: ReadonlyMap<string, ReadonlyArray<{ build: Build }>>;
  private readonly externals: ReadonlySet<string>;

  /** What cannot be judged is added to `skipped`. */
  public constructor(private readonly tree: Tree, private readonly skipped: Skipped[]) {
    const all = tree.builds.flatMap(build => build.objects.map(object => ({ object, build })));
    this.holders = groupBy(all, ({ object }) => externalName(object));
    this.externals = new Set(all.flatMap(({ object }) => externalsOn(object)));
  }

  /** The finding, perhaps as a warning, or nothing. */
  public weigh(finding: Finding, build: Build): Finding | undefined {
    const { rule, at, object } = finding;
    if (this.tree.isExcluded(at.file ?? '')) return undefined;
    if (rule === fluxSubstitution.id || rule === ruleFailed.id) return finding;
    if (this.restsOnPlaceholder(finding, build)) {
      this.skipped.push({ reason: 'variable', file: at.file ?? '', line: at.line });
      return undefined;
    }
    // A chart may hold what is absent.
    if (finding.absent && build.releases.length > 0) return undefined;
    if (this.isDeployedBeside(finding)) return undefined;

    const others = finding.related?.filter(other => other !== object) ?? [];
    const isUnfinished = others.some(other => build.unfinished.has(other));
    // Two loose files with objects of one kind, which do not go together, may be alternatives.
    const hasRival = build.kind === 'files' && others.some(other => other.kind === object.kind && other.file !== object.file);
    if (rule === duplicateObject.id && (isUnfinished || hasRival || build.unfinished.has(object))) return undefined;
    // kustomize lets one object through in two versions, which is how operators list their samples.
    const isSample = build.kind === 'kustomization' && rule === duplicateObject.id && others[0]?.apiVersion !== object.apiVersion;
    if (build.unfinished.has(object) && !at.exists) return undefined;
    // A repository also holds demos and tests, and a name such as PASSWORD does not tell theirs from a real one.
    const mayBeDemo = rule === literalCredential.id && !build.isRendered && object.knownKind !== 'OpenTelemetryCollector';
    return isUnfinished || hasRival || isSample || mayBeDemo ? { ...finding, severity: Severity.WARNING } : finding;
  }

  private restsOnPlaceholder({ rule, at, message }: Finding, build: Build): boolean {
    const texts = [at.text ?? '', String(at.key ?? '')];
    if ([...build.unresolved].some(reference => [...texts, message].some(text => text.includes(reference)))) return true;
    if (build.isRendered) return false;
    const quoted = Array.from(message.matchAll(/"([^"]*)"/g), ([, text]) => text);
    // In a text of many lines, it is most likely not what the finding is about.
    return [...texts.filter(text => !text.trim().includes('\n')), ...quoted]
      .some(text => PLACEHOLDER.test(text) || (!OWN_VARIABLES.test(rule) && VARIABLE.test(text)));
  }

  /** Whether what a finding misses is in another build. One that also has the finding's object is for another cluster. */
  private isDeployedBeside({ absent, object }: Finding): boolean {
    if (!absent) return false;
    const alternatives = new Set(this.holders.get(externalName(object))?.map(({ build }) => build));
    const name = externalName(absent);
    return this.externals.has(name) || !!this.holders.get(name)?.some(({ build }) => !alternatives.has(build));
  }
}
