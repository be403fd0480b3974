import { Rule, Severity } from '../../../src/checks/engine/rule';
import { findingsOf } from '../../support/check';

const noBad: Rule = {
  id: 'test-no-bad',
  severity: Severity.ERROR,
  why: 'For these tests.',
  *check(manifests) {
    for (const [, at] of manifests.all.flatMap(manifest => manifest.get('data').entries())) {
      const absent = at.text === 'absent' ? { kind: 'Secret', name: 'keys' } : undefined;
      if (at.text !== 'fine') yield { at, message: `is ${at.text}`, fix: 'mend it', absent, unproven: at.text === 'unproven' };
    }
  },
};

const map = (name: string, data: object, annotations: object = {}, namespace = 'ns') =>
  ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, namespace, annotations }, data });
const suppress = (text: unknown) => ({ 'cdk8s-efficiency/suppress': text });
const summary = (...objects: object[]) => findingsOf(noBad, objects).map(({ rule, object }) => `${rule} ${object}`);

test('only a proven finding is an error', () => {
  const findings = findingsOf(noBad, map('a', { x: 'bad', y: 'unproven', z: 'absent' }));
  expect(findings.map(({ field, severity }) => [field, severity]))
    .toEqual([['data.x', 'error'], ['data.y', 'warning'], ['data.z', 'warning']]);
});

test('a finding that a rule repeats is reported once', () => {
  const twice: Rule = { ...noBad, check: manifests => [...noBad.check!(manifests), ...noBad.check!(manifests)] };
  expect(findingsOf(twice, map('a', { x: 'bad' }))).toHaveLength(1);
});

test('a rule that throws gives a finding, and the others still run', () => {
  const broken: Rule = { ...noBad, id: 'test-broken', check: () => JSON.parse('{') };
  expect(findingsOf([broken, noBad], map('a', { x: 'bad' }))).toMatchObject([
    { rule: 'rule-failed', severity: 'error', message: expect.stringContaining('test-broken') },
    { rule: 'test-no-bad' },
  ]);
});

describe('the suppress annotation', () => {
  test.each([
    ['a block list', '- rule: test-no-bad\n  reason: meant\n'],
    ['JSON', '[{"rule": "test-no-bad", "reason": "meant"}]'],
    ['a single entry', '{rule: test-no-bad, reason: meant}'],
  ])('as %s holds for its own object alone', (_name, text) => {
    expect(summary(map('a', { x: 'bad' }, suppress(text)), map('b', { x: 'bad' }))).toEqual(['test-no-bad ConfigMap/ns/b']);
  });

  test('can name a sibling, in its own namespace or another', () => {
    const text = '[{rule: test-no-bad, reason: r, object: ConfigMap/a}, {rule: test-no-bad, reason: r, object: ConfigMap/far/b}]';
    const faulty = [map('a', { x: 'bad' }), map('a', { x: 'bad' }, {}, 'far'), map('b', { x: 'bad' }, {}, 'far')];
    expect(summary(map('carrier', {}, suppress(text)), ...faulty)).toEqual(['test-no-bad ConfigMap/far/a']);
  });

  test('can be limited to a field', () => {
    const object = map('a', { x: 'bad', xy: 'bad' }, suppress('[{rule: test-no-bad, reason: r, field: data.x}]'));
    expect(findingsOf(noBad, object).map(({ field }) => field)).toEqual(['data.xy']);
  });

  test('is reported when unused', () => {
    expect(findingsOf(noBad, map('a', { x: 'fine' }, suppress('[{rule: test-no-bad, reason: r}]'))))
      .toMatchObject([{ rule: 'suppression-unused', severity: 'warning', message: expect.stringContaining('test-no-bad') }]);
  });

  test('is not called unused for a rule that only synthesis can judge', () => {
    const synthesisOnly: Rule = { id: 'test-props', severity: Severity.WARNING, why: 'For these tests.' };
    expect(findingsOf(synthesisOnly, map('a', {}, suppress('[{rule: test-props, reason: r}]')))).toEqual([]);
  });

  test.each([
    ['an unknown rule', '[{rule: test-no-bda, reason: r}]', 'names the unknown rule "test-no-bda"; did you mean "test-no-bad"?'],
    ['no reason', '[{rule: test-no-bad, reason: " "}]', 'gives no reason'],
    ['no rule', '[{reason: r}]', 'without a rule'],
    ['a misspelt key', '[{rule: test-no-bad, reason: r, feild: x}]', 'did you mean "field"?'],
    ['a bare id', 'test-no-bad', 'is not a YAML list'],
    ['broken YAML', '[{', 'is not a YAML list'],
    ['a value that is not text', 7, 'is not a YAML list'],
  ])('with %s is refused and suppresses nothing', (_name, text, expected) => {
    const [invalid, ...rest] = findingsOf(noBad, map('a', { x: 'bad' }, suppress(text)));
    expect(invalid).toMatchObject({ rule: 'suppression-invalid', severity: 'error' });
    expect(`${invalid.message}; ${invalid.fix}`).toContain(expected);
    expect(rest).toMatchObject([{ rule: 'test-no-bad' }]);
  });
});

test('declaring something external silences its absence and nothing else', () => {
  const carrier = map('carrier', {}, { 'cdk8s-efficiency/external': 'ClusterRole/view, Secret/keys' });
  expect(findingsOf(noBad, [carrier, map('a', { x: 'absent', y: 'bad' })]).map(({ field }) => field)).toEqual(['data.y']);
});
