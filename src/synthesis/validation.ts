import { ApiObject, App } from 'cdk8s';
import { IConstruct } from 'constructs';
import { orderForApply } from './apply-order';
import { byBoundary } from './boundaries';
import { CUSTOM_RULES, Inspection, isInspected, Reported } from './inspection';
import { describeFinding, summarize } from './report';
import { aheadOfNamespace, emptyClusters, overwrittenFiles, synthesisRules } from './rules';
import { CodeSuppressions } from './suppressions';
import { Watch } from './watch';
import { engineRules } from '../checks/engine/engine';
import { Finding, Rule, rulesById, Severity } from '../checks/engine/rule';
import { coreRules } from '../checks/rules';
import { Note } from '../cluster/note';
import { objectsIn, render } from '../cluster/objects';
import { clusterOf } from '../cluster/settings';
import { isAmended } from '../cluster/users-workloads';
import { groupBy } from '../kube/json';

const VALIDATION = new Note<Validation>('validation');
const REPORTED = new Note<Reported>('reported');

/** What a construct does at synthesis, once the app is whole. */
export interface SynthesisStep {
  /** Runs before each validation, and may amend objects. */
  prepare(): void;

  /** What is wrong with the construct itself. */
  findings(): Iterable<Finding>;
}

/** Has these rules judge our objects at synthesis. Every construct calls it with its feature's rules. */
export function checkAtSynthesis(construct: IConstruct, rules: readonly Rule[]): void {
  Validation.of(construct).use(rules);
}

/** Reports what only a construct can know, such as a prop that it had to leave out, against one of its objects. */
export function reportAtSynthesis(object: ApiObject, rule: Rule, violation: Reported['violation']): void {
  checkAtSynthesis(object, [rule]);
  REPORTED.add(object, { object, rule, violation });
  Validation.of(object).reset();
}

/** The one validation of an app. It puts each chart in order and runs the rules, on a boundary that has passed only once it changes. */
export class Validation {
  public static of(construct: IConstruct): Validation {
    const app = App.of(construct);
    return VALIDATION.on(app)[0] ?? new Validation(app);
  }

  private readonly rules = new Map<string, Rule>();
  private hasEveryRule = false;
  private readonly suppressions = new CodeSuppressions();
  private readonly steps = new Map<IConstruct, SynthesisStep>();
  private readonly printed = new Set<string>();
  private readonly passed = new Set<ApiObject>();
  private readonly watch = new Watch((object, changed) => this.onRender(object, changed));
  private isSweepDue = false;

  private constructor(private readonly app: App) {
    VALIDATION.add(app, this);
    app.node.addValidation(this);
    this.use([...coreRules, ...synthesisRules]);
  }

  public use(rules: readonly Rule[]): void {
    for (const rule of rules.filter(({ id }) => !this.rules.has(id))) {
      this.rules.set(rule.id, rule);
      this.reset();
    }
  }

  /** With these, an id that is not among the rules is a mistake, and not that of an unused feature. */
  public useEveryRule(rules: readonly Rule[]): void {
    this.use(rules);
    this.hasEveryRule = true;
  }

  public addStep(construct: IConstruct, step: SynthesisStep): void {
    this.steps.set(construct, step);
    this.reset();
  }

  /** Has the next validation look at everything. */
  public reset(): void {
    this.passed.clear();
  }

  public validate(): string[] {
    for (const step of this.steps.values()) this.watch.pausing(() => step.prepare());
    const objects = objectsIn(this.app);
    const stillThere = objects.filter(object => this.hasPassed(object)).length;
    if (stillThere < this.passed.size) this.reset();
    else if (stillThere > 0 && stillThere === objects.length) return this.sweep();

    this.isSweepDue ||= this.passed.size === 0;
    const failures = this.watch.pausing(() => this.inspect(objects));
    if (failures.length === 0) return [];
    this.reset();
    return [summarize(failures)];
  }

  /** An object that is not watched may have been amended since. */
  private hasPassed(object: ApiObject): boolean {
    return this.passed.has(object) && (this.watch.has(object) || !isAmended(object));
  }

  private onRender(object: ApiObject, changed: boolean): void {
    // For an object that has not passed, a validation is due anyway.
    const [failure] = changed && this.passed.delete(object) ? this.validate() : [];
    if (failure !== undefined) throw new Error(failure);
    this.sweep();
  }

  /** Renders every object once more before the first is written, so that a fault from a user's validation leaves no file behind. */
  private sweep(): [] {
    if (!this.isSweepDue) return [];
    this.isSweepDue = false;
    for (const object of [...this.passed].filter(each => this.watch.has(each))) render(object);
    return [];
  }

  /** Prints the warnings, and returns what fails. */
  private inspect(objects: readonly ApiObject[]): Finding[] {
    const changed = new Set(objects.filter(object => !this.passed.has(object)));
    for (const chart of new Set(Array.from(changed, object => object.chart))) orderForApply(chart);

    const overwritten = groupBy(overwrittenFiles(this.app, objects), ({ object }) => object);
    const failures = [...byBoundary(objects)]
      .filter(([, members]) => members.some(object => changed.has(object)))
      .flatMap(([boundary, members]) => {
        const reported = members.flatMap(object => [...REPORTED.on(object), ...overwritten.get(object) ?? []]);
        return this.failing(this.findingsIn(boundary, members, [...reported, ...aheadOfNamespace(members)]), boundary);
      });
    for (const object of changed) this.passed.add(object);

    const constructs = this.app.node.findAll();
    const known = this.knownRules(constructs);
    return [...failures, ...constructs.flatMap(construct => this.failing([
      ...this.suppressions.unusedOn(construct, known),
      ...emptyClusters(construct),
      ...this.steps.get(construct)?.findings() ?? [],
    ], construct))];
  }

  private findingsIn(boundary: IConstruct, objects: readonly ApiObject[], reported: readonly Reported[]): Finding[] {
    if (reported.length === 0 && !objects.some(isInspected)) return [];
    const inspection = new Inspection(objects, clusterOf(boundary));
    const known = this.knownRules([]);
    const findings = inspection.findings([...this.rules.values()], reported, !this.hasEveryRule);
    const open = findings.filter(finding => !this.suppressions.accept(finding, inspection.objectsOf(finding), known));
    const annotated = open.length < findings.length;
    for (const [object, { value }] of inspection.manifests) this.watch.remember(object, annotated ? render(object) : value);
    return open;
  }

  private knownRules(scopes: readonly IConstruct[]): Map<string, Rule> {
    return rulesById([...engineRules, ...this.rules.values(), ...scopes.flatMap(scope => CUSTOM_RULES.on(scope))]);
  }

  private failing(findings: readonly Finding[], scope: IConstruct): Finding[] {
    const fails = ({ severity }: Finding): boolean => severity === Severity.ERROR || clusterOf(scope).failOnWarnings;
    for (const warning of findings.filter(finding => !fails(finding)).map(describeFinding)) {
      if (!this.printed.has(warning)) console.warn(warning);
      this.printed.add(warning);
    }
    return findings.filter(fails);
  }
}
