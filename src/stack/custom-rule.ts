import { Rule, Severity } from '../checks/engine/rule';
import { refuse } from '../document/error';
import { expectOneOf, expectText, required } from '../document/expect';
import { Field } from '../kube/field';
import { show } from '../kube/wording';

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
  const given = Field.of({ id: custom?.id, severity: custom?.severity }, { file: place, lineOf: () => undefined });
  const id = required(given.get('id'), expectText, 'give the rule an id such as "acme/team-label"');
  // The slash keeps it apart from every rule that a later release may add.
  if (!/^[\w.-]+\/[\w.-]+$/.test(id)) refuse(given.get('id'), `is ${show(id)}, without a prefix`, 'write it like "acme/team-label"');
  const severity = required(given.get('severity'), field => expectOneOf(field, Object.values(Severity)), 'use "error" or "warning"');
  if (typeof custom.check !== 'function') refuse(given.get('check'), 'is not a function', 'add check(manifest, context)');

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
