import { collector, configMap, deployment, tuned, withContainer } from './objects';
import { coreRules } from '../../../src/checks/rules';
import { invalidConfigMapKey, invalidReference, tooLargeToApply } from '../../../src/checks/rules/metadata';
import { extendedResource, resourceUnit } from '../../../src/checks/rules/resources';
import { literalCredential, pastedCharacter } from '../../../src/checks/rules/values';
import { describeRule, findingsOf } from '../../support/check';

const SERVER_SIDE = { 'argocd.argoproj.io/sync-options': 'ServerSideApply=true' };
const variable = (name: string, value: unknown) => withContainer({ env: [{ name, value }] });
const resources = (requests: object, limits?: object) => withContainer({ resources: { requests, limits } });
const fromSecret = (name: string, key: string) => ({ env: [{ name: 'A', valueFrom: { secretKeyRef: { name, key } } }] });
const profile = (data: string) => tuned({ profile: [{ name: 'quiet', data }] });

describeRule(literalCredential, {
  fails: [
    ['a password', variable('DB_PASSWORD', 'hunter'), { field: /env\[0\]\.value$/, message: /^gives DB_PASSWORD a/ }],
    ['a password in a URL', variable('DB', 'postgres://shop:hunter2@db/shop'), {}],
    ['a header', variable('OTEL_EXPORTER_OTLP_HEADERS', 'a=b,Authorization=Bearer hunter2'), {}],
    ['a flag', withContainer({ args: ['--api-key=hunter2'] }), { field: /args\[0\]$/ }],
    ['a URL in a script', withContainer({ args: ['set -e\ncurl https://shop:hunter2@example.com'] }), { field: /args\[0\]$/ }],
    ['an annotation', collector({ podAnnotations: { url: 'https://shop:hunter2@example.com' } }), { field: 'spec.podAnnotations.url' }],
    ['a collector\'s variable', collector({ env: [{ name: 'API_KEY', value: 'hunter2' }] }), { field: 'spec.env[0].value' }],
  ],
  passes: [
    ['a reference', variable('DB', 'postgres://shop:$(PASSWORD)@db/shop')],
    ['what a script computes', withContainer({ args: ['TOKEN=`oc whoami -t`', 'import os\nlogin( token=os.getenv(name))'] })],
    ['a variable that Flux replaces', variable('TOKEN', '${TOKEN}')],
    ['a Secret\'s name', withContainer({ args: ['--tls-secret=kube-system/web-tls'], env: [{ name: 'TLS_SECRET', value: 'web-tls' }] })],
    ['a path', variable('GOOGLE_APPLICATION_CREDENTIALS', '/secrets/key.json')],
    ['a count', variable('MAX_TOKENS', '4096')],
    ['a switch', variable('USE_TOKEN', 'true')],
    ['an image with a tag and a digest', variable('IMAGE', `busybox:1.36@sha256:${'a'.repeat(64)}`)],
  ],
});

describeRule(pastedCharacter, {
  fails: [
    ['curly quotes around a URL', variable('URL', '“https://a.example”'), { message: /curly quote \(U\+201C\)/ }],
    ['a zero-width space in an address', configMap({ config: 'a: 1\nendpoint: tempo\u200B:4317\n' }), { message: /tempo\\u200b:4317/ }],
    ['a pod\'s sysctl', deployment({ securityContext: { sysctls: [{ name: 'net.core.somaxconn', value: '1024\u200B' }] } }), {}],
    ['a profile\'s sysctl', profile('[sysctl]\nvm.swappiness=‘10’\n'), { field: 'spec.profile[0].data' }],
  ],
  passes: [
    ['prose', configMap({ note: 'See “https://a.example” first', title: '“Shop”' })],
    ['a profile\'s prose', profile('[main]\nsummary=The “quiet” one\n# a=“b”\n')],
  ],
});

describeRule(resourceUnit, {
  fails: [
    ['thousandths of a byte', resources({}, { memory: '512m' }), { severity: 'error', message: /0\.512 bytes/, fix: /512Mi/ }],
    ['bytes', resources({}, { memory: 512 }), { severity: 'error', message: 'is 512, which is 512 bytes' }],
    ['a request', collector({ resources: { requests: { memory: '512' } } }), { severity: 'warning' }],
    ['hundreds of cores', resources({ cpu: '500' }), { severity: 'warning', fix: /500m/ }],
    ['millions of cores', resources({ cpu: '100M' }), { fix: /100m/ }],
  ],
  passes: [['ordinary amounts', resources({ memory: 0, cpu: '100m' }, { memory: 134217728, cpu: 128 })]],
});

describeRule(extendedResource, {
  fails: [
    ['a GPU without a limit', resources({ 'nvidia.com/gpu': 1 }), { fix: /limits\["nvidia.com\/gpu"\] to 1/ }],
    ['huge pages below their limit', resources({ 'hugepages-2Mi': '2Mi' }, { 'hugepages-2Mi': '4Mi' }), { fix: 'make the two equal' }],
  ],
  passes: [
    ['a limit alone', resources({ cpu: 1 }, { 'nvidia.com/gpu': 1 })],
    ['an equal limit', resources({ 'nvidia.com/gpu': '1' }, { 'nvidia.com/gpu': 1 })],
  ],
});

describeRule(invalidReference, {
  fails: [
    ['a Secret\'s name', withContainer(fromSecret('My_Secret', 'a')), { field: /secretKeyRef\.name$/, message: /"My_Secret"/ }],
    ['a Secret\'s key', collector(fromSecret('a', 'api key')), { field: /secretKeyRef\.key$/, message: /"api key"/ }],
    ['a volume', deployment({ volumes: [{ name: 'a', secret: { secretName: 'shop/tls' } }] }), { field: /secretName$/ }],
    ['a pull secret', deployment({ imagePullSecrets: [{ name: 'Pull' }] }), { field: /imagePullSecrets/ }],
  ],
  passes: [['valid ones', withContainer(fromSecret('a.b-c', '.API_key'))]],
});

describeRule(tooLargeToApply, {
  fails: [
    ['a large ConfigMap', configMap({ a: 'x'.repeat(270_000) }), { severity: 'warning', fix: /ServerSideApply=true/ }],
    ['one that grows when it is escaped', configMap({ a: '<"'.repeat(40_000) }), {}],
  ],
  passes: [
    ['one below the limit', configMap({ a: 'x'.repeat(260_000) })],
    ['a server-side apply', configMap({ a: 'x'.repeat(270_000) }, { annotations: SERVER_SIDE })],
  ],
});

test('the keys of a Secret are checked', () => {
  const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'a' }, stringData: { 'api key': 'x' } };
  expect(findingsOf(invalidConfigMapKey, secret)).toMatchObject([{ field: 'stringData["api key"]' }]);
});

test.each([
  ['a number as a password', variable('PASSWORD', 271828)],
  ['a URL with a pasted character', variable('URL', 'https://me:271828@a.example\u200B')],
  ['a label', configMap({}, { labels: { token: '271828 271828' } })],
  ['a header in the wrong place', withContainer({ env: 'Authorization: Bearer x271828' })],
])('no finding repeats %s', (_name, manifest) => {
  const findings = JSON.stringify(findingsOf(coreRules, manifest));
  expect(findings).toContain('***');
  expect(findings).not.toContain('271828');
});

test.each([
  ['1.34', 'error', 'does not exist in Kubernetes 1.34'],
  ['1.37', 'warning', 'is dropped by Kubernetes 1.37 unless its EmptyDirVolumeMode feature gate is on'],
])('a field of 1.37 on %s', (kubernetesVersion, severity, message) => {
  const manifest = deployment({ volumes: [{ name: 'a', emptyDir: { mode: 0o700 } }] });
  expect(findingsOf(coreRules, manifest, { kubernetesVersion })).toMatchObject([{ rule: 'object-field-too-new', severity, message }]);
});

test.each([['1.37', 'error'], ['1.38', 'warning']])('an unknown field on %s is an %s', (kubernetesVersion, severity) => {
  expect(findingsOf(coreRules, deployment({ futureField: 1 }), { kubernetesVersion })).toMatchObject([{ rule: 'object-schema', severity }]);
});

test('a kind in full-width letters is not passed over', () => {
  expect(findingsOf(coreRules, { ...deployment(), kind: 'Ｄｅｐｌｏｙｍｅｎｔ' })).toMatchObject([{ rule: 'object-unknown-api', field: 'kind' }]);
});
