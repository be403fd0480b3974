import { Duration } from 'cdk8s';
import { refuseProp, validateProps } from '../../src/cluster/props';
import { FORMATS } from '../../src/document/formats';
import { instanceViolation } from '../../src/document/instances';
import { validateDocument } from '../../src/document/validate';
import { parseYaml } from '../../src/document/yaml';

const validate = (props: any) => validateProps('Chart/a', 'ValidationPluginProps', props);

test('null reads as absent, and the props are copied', () => {
  const crds = ['a'];
  const props = validate({ strict: null, crds });
  expect([props, validate(null), validate(undefined)]).toStrictEqual([{ crds }, {}, {}]);
  expect(props.crds).not.toBe(crds);
});

test.each([
  [{ strict: 'no' }, 'Chart/a: strict is "no", but must be true or false; write true or false, without quotes'],
  [{ Strict: true }, 'Chart/a: Strict is not a known field; did you mean "strict"?'],
  [{ crds: ['a', null] }, 'Chart/a: crds[1] is empty; set it to text'],
  [{ kubernetesVersion: '1.2' }, 'kubernetesVersion is "1.2", which is not a supported Kubernetes version; use "1.27"'],
  [new Map(), 'is a Map; pass a plain object'],
  [{ strict: 'https://me:hunter2@a.example/?api_key=hunter2&b=c' }, 'is "https://me:***@a.example/?api_key=***&b=c"'],
])('refuses %j', (props, message) => {
  expect(() => validate(props)).toThrow(message);
});

test('a fault in a file has its line', () => {
  const [document] = parseYaml('strict: true\ncrds:\n  - 7\n', { file: 'a.yaml', dialect: 'kubernetes' });
  expect(() => validateDocument(document, 'ValidationPluginProps')).toThrow('a.yaml:3: crds[0] is 7, but must be text');
});

test('a prop that is named as a credential is not repeated', () => {
  expect(() => refuseProp('Chart/a', 'headers.Authorization', 'is "hunter2", which is literal', 'replace "hunter2"'))
    .toThrow('Chart/a: headers.Authorization is "***", which is literal; replace "***"');
});

test.each([
  ['“https://a.example”', /U\+201C/],
  ['https://a.example\u200B', /U\+200B/],
  ['a.example:4318', /not a URL/],
])('%p is no URL', (text, message) => {
  expect(FORMATS.url(text)?.message).toMatch(message);
});

test.each([
  [Duration.minutes(1), undefined],
  [Duration.millis(500), 'is 500 ms, which is too short'],
  [60, 'is 60, but must be a Duration'],
])('%p as a duration of at least a second', (value, message) => {
  expect(instanceViolation(value, [{ class: 'Duration', members: [], minimum: 1000 }])?.message).toBe(message);
});
