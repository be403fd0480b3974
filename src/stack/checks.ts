import { IConstruct } from 'constructs';
import { adaptRule, IRule } from './custom-rule';
import { ALL_RULES } from './rules';
import { Note } from '../cluster/note';
import { validateProps } from '../cluster/props';
import { CUSTOM_RULES } from '../synthesis/inspection';
import { EXTERNALS, SUPPRESSIONS } from '../synthesis/suppressions';
import { Validation } from '../synthesis/validation';

/** Narrows a suppression. */
export interface SuppressOptions {
  /**
   * Only findings at or below this field, written as findings write it.
   *
   * @default - all of the rule's findings in the scope
   */
  readonly field?: string;
}

/** Adjusts the checks for the objects in a scope. Calls take effect at synthesis, so their order does not matter. */
export class Checks {
  /** The checks of a construct and of everything below it. */
  public static of(scope: IConstruct): Checks {
    return new Checks(scope);
  }

  private constructor(private readonly scope: IConstruct) {
    Validation.of(scope).useEveryRule(ALL_RULES);
  }

  /**
   * Accepts a rule's findings. The reason is written into an annotation, so it also holds for the committed YAML.
   *
   * @param rule The id that the finding shows.
   * @param reason Why it is fine here.
   */
  public suppress(rule: string, reason: string, options: SuppressOptions = {}): void {
    const { field } = validateProps(this.scope, 'SuppressOptions', options);
    this.note(SUPPRESSIONS, { ...validateProps(this.scope, 'SuppressArguments', { rule, reason }), field });
  }

  /**
   * Says that something these manifests refer to is deployed elsewhere, which silences warnings about its absence.
   *
   * @param kind A Kubernetes kind such as `ClusterRole`, or `TunedProfile` for a profile.
   * @param name Its name.
   */
  public declareExternal(kind: string, name: string): void {
    this.note(EXTERNALS, validateProps(this.scope, 'ExternalArguments', { kind, name }));
  }

  /** Adds a rule of your own. It judges every object in the scope, whoever made it. */
  public addRule(rule: IRule): void {
    this.note(CUSTOM_RULES, adaptRule(rule, this.scope.node.path || 'the app'));
  }

  private note<T>(note: Note<T>, value: T): void {
    note.add(this.scope, value);
    Validation.of(this.scope).reset();
  }
}
