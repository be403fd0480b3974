import { Rule, Severity } from '../checks/engine/rule';
import { refuseProp, validateProps } from '../cluster/props';

/** One place where an object breaks a rule of your own. */
export interface RuleViolation {
  /**
   * The faulty field, such as `spec.template.spec.containers[0].image` or `metadata.labels["example.com/team"]`.
   *
   * @default - the whole object
   */
  readonly field?: string;

  /** What is wrong, with the value. It follows the field's name: `is "latest", which may change`. */
  readonly message: string;

  /** What to do about it. */
  readonly fix: string;
}

/** A rule of your own. */
export interface IRule {
  /** A prefix of your own, a slash and a name, such as `acme/team-label`. */
  readonly id: string;

  /** Whether its findings fail synthesis. */
  readonly severity: Severity;

  /**
   * Judges one object.
   *
   * @param manifest A copy of the rendered object.
   * @param context Every rendered object for the same cluster.
   */
  // eslint-disable-next-line @typescript-eslint/no-explicit-any -- jsii's type for JSON
  check(manifest: any, context: any[]): RuleViolation[];
}

/** A user's rule as the engine runs it. `place` names where it came from, for errors. */
export function adaptRule(custom: IRule, place: string): Rule {
  const { id, severity } = validateProps(place, 'CustomRuleFields', { id: custom?.id, severity: custom?.severity });
  if (typeof custom.check !== 'function') refuseProp(place, 'check', 'is not a function', 'add check(manifest, context)');

  return {
    id,
    severity,
    why: `A rule from ${place}.`,
    *check(manifests) {
      // Copies, so that a careless rule cannot mislead the others.
      const context = manifests.all.map(({ value }) => structuredClone(value));
      for (const [index, manifest] of manifests.all.entries()) {
        for (const { field = '', message, fix } of custom.check(context[index], context) ?? []) {
          yield { at: manifest.get(...pathOf(field)), message, fix };
        }
      }
    },
  };
}

function pathOf(location: string): Array<string | number> {
  return Array.from(location.matchAll(/\[(\d+)\]|\["([^"]*)"\]|([^.[\]]+)/g), ([, index, quoted, plain]) =>
    index === undefined ? quoted ?? plain : Number(index));
}
