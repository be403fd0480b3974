import { stringify } from 'yaml';
import { check } from '../../src/checks/engine/engine';
import { ManifestSet } from '../../src/checks/engine/manifest-set';
import { Rule } from '../../src/checks/engine/rule';
import { manifestsIn } from '../../src/document/manifests';
import { parseYaml } from '../../src/document/yaml';
import { Version } from '../../src/kube/version';

/** YAML text, or objects. */
export type Manifests = string | object | object[];

export interface CheckOptions {
  readonly kubernetesVersion?: string;
  readonly openShift?: boolean;
}

/** What some rules find in manifests, as plain data. */
export function findingsOf(rules: Rule | readonly Rule[], input: Manifests, options: CheckOptions = {}) {
  const text = typeof input === 'string' ? input : stringify(input, { version: '1.1', aliasDuplicateObjects: false });
  const objects = manifestsIn(parseYaml(text, { file: 'input.yaml', dialect: 'kubernetes' }));
  const manifests = new ManifestSet(objects, { ...options, kubernetesVersion: Version.of(options.kubernetesVersion ?? '1.34') });
  return check(manifests, [rules].flat()).map(({ rule, severity, object, at, message, fix, absent }) =>
    ({ rule, severity, object: object.reference, field: at.location, line: at.line, message, fix, absent }));
}

type ExpectedFinding = Partial<Record<'severity' | 'object' | 'field' | 'message' | 'fix', string | RegExp>>;

export interface RuleCases {
  /** Each case: its name, the manifests, and what the one finding must match. */
  readonly fails: Array<[string, Manifests, ExpectedFinding, CheckOptions?]>;
  readonly passes: Array<[string, Manifests, CheckOptions?]>;
}

/** Tests a rule. A gate requires one such call, with cases of both sorts, for every rule that reads manifests. */
export function describeRule(rule: Rule, { fails, passes }: RuleCases) {
  if (fails.length === 0 || passes.length === 0) throw new Error(`${rule.id} needs a failing and a passing case`);
  describe(rule.id, () => {
    for (const [name, input, expected, options] of fails) {
      test(`reports ${name}`, () => {
        const matchers = Object.entries(expected)
          .map(([key, value]) => [key, value instanceof RegExp ? expect.stringMatching(value) : value]);
        expect(findingsOf(rule, input, options)).toEqual([
          expect.objectContaining({ rule: rule.id, fix: expect.stringMatching(/\w/), ...Object.fromEntries(matchers) }),
        ]);
      });
    }
    for (const [name, input, options] of passes) {
      test(`accepts ${name}`, () => expect(findingsOf(rule, input, options)).toEqual([]));
    }
  });
}
