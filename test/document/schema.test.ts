import { manifestsIn } from '../../src/document/manifests';
import { validateManifest, schemaViolations } from '../../src/document/schema';
import { parseYaml } from '../../src/document/yaml';
import { Manifest } from '../../src/kube/manifest';
import { autoscaler, collector, configMap, tuned } from '../checks/rules/objects';

const problemsOf = (object: object) =>
  schemaViolations(new Manifest(object)).map(({ at, message, fix }) => `${at.location} ${message}; ${fix}`);
const cpu = (amount: unknown) => collector({ resources: { limits: { cpu: amount } } });

test.each([
  [collector({ mode: 'Deployment' }), /^spec.mode is "Deployment", which is not one of .*; did you mean "deployment"\?$/],
  [collector({ mode: 3 }), /^spec.mode is 3, which is not one of/],
  [collector({ replicas: '2' }), /^spec.replicas is "2", but must be a whole number; .*without quotes/],
  [collector({ replicas: -1 }), /^spec.replicas is -1, below the minimum of 0/],
  [collector({ replicas: 2 ** 31 }), /above the maximum of 2147483647/],
  [collector({ replicas: Infinity }), /^spec.replicas is Infinity/],
  [collector({ autoscaler: { minReplicas: 0 } }), /is 0, below the minimum of 1; raise it to at least 1$/],
  [collector({ command: [] }), /^spec.command is empty/],
  [collector({ args: { 'a/b~c': 1 } }), /^spec.args\["a\/b~c"\] is 1, but must be text; put it in quotes, as "1"$/],
  [collector({ podDisruptionBudget: { minAvailable: true } }), /is true, but must be a whole number or text/],
  [collector({ config: null }), /^spec.config is empty; set it to a map with receivers, exporters and service$/],
  [collector({ config: 'receivers:' }), /^spec.config is "receivers:", but must be a map; .*v1alpha1/],
  [collector({ ipFamilies: [null] }), /^spec.ipFamilies\[0\] is empty/],
  [collector({ nonsense: null }), /^spec.nonsense is not a known field/],
  [collector({ constructor: 1 }), /^spec.constructor is not a known field/],
  [collector({ targetAllocator: { prometheusCR: { scrapeInterval: '30' } } }), /is "30", which is not a duration/],
  [cpu('1 core'), /is "1 core", which is not a quantity; write it like 250m/],
  [cpu(0.5), /is 0.5, but a custom resource takes a fraction only as text; put it in quotes, as "0.5"$/],
  [tuned({ managementState: 'managed' }), /did you mean "Managed"\?$/],
  [tuned({ recommend: [{ profile: 'a' }] }), /^spec.recommend\[0\].priority is missing; set it to a whole number$/],
  [tuned({ recommend: [{ profile: 'a', priorty: 1 }] }), /did you mean "priority"\?$/],
])('words a fault %#', (object, expected) => {
  expect(problemsOf(object)).toEqual([expect.stringMatching(expected)]);
});

test.each([
  ['optional fields without a value', collector({ mode: null, replicas: null, nodeSelector: { a: null } })],
  ['a required field that has a default', { ...collector({ config: 'receivers:' }), apiVersion: 'opentelemetry.io/v1alpha1' }],
  ['any status', { ...tuned(), status: { a: 1 } }],
  ['a fraction in a built-in kind', autoscaler({ behavior: { scaleUp: { tolerance: 0.05 } } })],
  ['a kind without a schema', configMap({ a: 1 })],
])('accepts %s', (_name, object) => {
  expect(problemsOf(object)).toEqual([]);
});

test('gives every problem', () => {
  expect(problemsOf(collector({ mode: 'x', replicas: 'x', x: 1 }))).toHaveLength(3);
});

test('refuses with the file and the line', () => {
  const yaml = 'apiVersion: tuned.openshift.io/v1\nkind: Tuned\nspec:\n  profiles: []\n';
  const [manifest] = manifestsIn(parseYaml(yaml, { file: 'a.yaml', dialect: 'kubernetes' }));
  expect(() => validateManifest(manifest)).toThrow('a.yaml:4: spec.profiles is not a known field; did you mean "profile"?');
});
