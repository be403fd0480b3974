// The arguments of the methods of Checks, for `validateProps`.
import { Severity } from '../checks/engine/rule';

export interface SuppressArguments {
  /** @minLength 1 */
  readonly rule: string;

  /**
   * @pattern \S
   * @title reason
   * @fix say why the finding is acceptable here
   */
  readonly reason: string;
}

export interface ExternalArguments {
  /** @minLength 1 */
  readonly kind: string;

  /** @minLength 1 */
  readonly name: string;
}

export interface CustomRuleFields {
  /**
   * The slash keeps it apart from every rule that a later release may add.
   *
   * @pattern ^[\w.-]+/[\w.-]+$
   * @title rule id with a prefix
   * @fix write it like "acme/team-label"
   */
  readonly id: string;
  readonly severity: Severity;
}
