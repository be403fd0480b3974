import { ApiObject, App } from 'cdk8s';
import { IConstruct } from 'constructs';
import { Inspection, InspectionPlan } from './inspection';
import { describeNotice, summarize } from './report';
import { synthesisRules } from './rules';
import { Rule, Severity } from '../checks/engine/rule';
import { coreRules } from '../checks/rules';
import { currentRun, trackRuns } from '../cluster/run';
import { Manifest } from '../kube/manifest';
import { Violation } from '../kube/violation';

/** The checks of one app. Constructs add to its plan; cdk8s runs it as a validation. */
export class Synthesis {
  private static readonly byApp = new WeakMap<IConstruct, Synthesis>();

  public static of(construct: IConstruct): Synthesis {
    const app = construct.node.root as App;
    const synthesis = Synthesis.byApp.get(app) ?? new Synthesis(app);
    Synthesis.byApp.set(app, synthesis);
    return synthesis;
  }

  public readonly plan: InspectionPlan = {
    rules: new Set([...coreRules, ...synthesisRules]),
    knowsEveryRule: false,
    scopedRules: [],
    reported: [],
    waivers: [],
    clusters: [],
  };

  private readonly printed = new Set<string>();

  private constructor(private readonly app: App) {
    app.node.addValidation({ validate: () => this.validate() });
    trackRuns(app);
  }

  private validate(): string[] {
    // cdk8s validates the whole app again for each chart, and once is enough.
    const run = currentRun()?.app === this.app ? currentRun() : undefined;
    if (run?.checked) return [];
    const notices = new Inspection(this.app, this.plan).notices();
    const failures = notices.filter(notice => notice.severity === Severity.ERROR || notice.strict);

    for (const warning of notices.filter(notice => !failures.includes(notice)).map(describeNotice)) {
      if (!this.printed.has(warning)) console.warn(warning);
      this.printed.add(warning);
    }
    if (failures.length > 0) return [summarize(failures)];
    if (run) run.checked = true;
    return [];
  }
}

/** Has these rules judge our objects at synthesis. Every construct calls it with its feature's rules. */
export function checkAtSynthesis(construct: IConstruct, rules: readonly Rule[]): void {
  const { plan } = Synthesis.of(construct);
  for (const rule of rules) plan.rules.add(rule);
}

/** Reports what only a construct can know, such as a prop that it had to leave out, against one of its objects. */
export function reportAtSynthesis(object: ApiObject, rule: Rule, violation: (manifest: Manifest) => Violation): void {
  checkAtSynthesis(object, [rule]);
  Synthesis.of(object).plan.reported.push({ object, rule, violation });
}
