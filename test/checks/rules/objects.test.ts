import { autoscaler, collector, configMap, container, deployment, service, tuned, withContainer } from './objects';
import { removedApi, unknownApi } from '../../../src/checks/rules/api-versions';
import { duplicateObject, invalidConfigMapKey, invalidLabel, invalidName, tooLarge } from '../../../src/checks/rules/metadata';
import { fieldTooNew } from '../../../src/checks/rules/new-fields';
import { schemaViolation } from '../../../src/checks/rules/schema';
import { describeRule } from '../../support/check';

const POD = 'spec.template.spec';
const bare = (apiVersion: string, kind: string, name = 'thing') => ({ apiVersion, kind, metadata: { name } });

describeRule(schemaViolation, {
  fails: [
    ['a misspelt field', collector({ replica: 2 }), { severity: 'error', field: 'spec.replica', fix: 'did you mean "replicas"?' }],
    ['a field that belongs elsewhere', collector({ imagePullSecrets: [] }), { fix: /ServiceAccount/ }],
    ['a fault in a type that our CRD leaves open', collector({ tolerations: [{ efect: 'NoSchedule' }] }), { fix: /"effect"/ }],
    ['once what both the CRD and the core type refuse', collector({ volumes: [{ emptyDir: {} }] }), { field: 'spec.volumes[0].name' }],
    ['a misspelt field of an autoscaler', autoscaler({ behaviour: {} }), { fix: 'did you mean "behavior"?' }],
    ['text for a list', deployment({ containers: 'foo' }), { field: `${POD}.containers`, message: 'is "foo", but must be a list' }],
    ['an empty item', withContainer({ env: [null] }), { field: `${POD}.containers[0].env[0]`, message: 'is empty' }],
    ['no containers', deployment({ containers: [] }), { message: 'is empty' }],
    ['a misspelt required field once', deployment({ containers: [{ name: 'a', imag: 'b' }] }), { fix: 'did you mean "image"?' }],
    ['a number in a variable', withContainer({ env: [{ name: 'A', value: 80 }] }), { fix: 'put it in quotes, as "80"' }],
    ['a number in a ConfigMap', configMap({ port: 80 }), { field: 'data.port' }],
    ['an unquoted yes in an annotation', 'apiVersion: v1\nkind: Namespace\nmetadata: {name: a, annotations: {b: yes}}', { fix: /quotes/ }],
    ['a list of labels', configMap({}, { labels: ['a'] }), { message: 'is a list, but must be a map' }],
    ['misspelt metadata', { ...tuned(), metadata: { name: 'a', lables: {} } }, { fix: 'did you mean "labels"?' }],
    ['a choice in the wrong case', withContainer({ imagePullPolicy: 'always' }), { fix: 'did you mean "Always"?' }],
    ['a variable that Flux may replace', deployment({}, { replicas: '${COUNT}' }), { severity: 'warning' }],
    ['a field that a later release may have', deployment({ novelty: 1 }), { severity: 'warning' }, { kubernetesVersion: '1.40' }],
  ],
  passes: [
    ['valid objects', [deployment(), configMap(), service(), collector(), autoscaler(), tuned()]],
    ['what the rules on autoscalers report', autoscaler({ maxReplicas: undefined, metrics: [{ type: 'resource' }] })],
    ['empty values', deployment({ volumes: null, nodeSelector: { a: null } }, {}, { creationTimestamp: null })],
    ['unrelated kinds', [{ ...bare('example.com/v1', 'Thing'), metadata: 3 }, { ...bare('serving.knative.dev/v1', 'Service'), spec: 3 }]],
  ],
});

describeRule(unknownApi, {
  fails: [
    ['an unknown version', { ...collector(), apiVersion: 'opentelemetry.io/v1' }, { fix: /v1beta1" or .*v1alpha1/ }],
    ['a misspelt group', { ...tuned(), apiVersion: 'tuned.openshift.com/v1' }, { fix: 'use "tuned.openshift.io/v1"' }],
    ['a missing group', { ...deployment(), apiVersion: 'v1' }, { message: 'is "v1", which has no Deployment', fix: 'use "apps/v1"' }],
    ['the vertical autoscaler\'s group', { ...autoscaler(), apiVersion: 'autoscaling.k8s.io/v1' }, { field: 'apiVersion' }],
    ['a misspelt kind', { ...collector(), kind: 'OpentelemetryCollector' }, { fix: 'did you mean "OpenTelemetryCollector"?' }],
  ],
  passes: [
    ['an older collector', { ...collector(), apiVersion: 'opentelemetry.io/v1alpha1' }],
    ['an older autoscaler', { ...autoscaler(), apiVersion: 'autoscaling/v1' }],
    ['namesakes', [bare('serving.knative.dev/v1', 'Service'), bare('crd.projectcalico.org/v1', 'NetworkPolicy')]],
    ['other kinds of the same groups', [bare('v1', 'Node'), bare('opentelemetry.io/v1alpha1', 'Instrumentation')]],
    ['a removed version, which has a rule of its own', bare('batch/v1beta1', 'CronJob')],
  ],
});

describeRule(removedApi, {
  fails: [
    ['an old autoscaler', bare('autoscaling/v2beta2', 'HorizontalPodAutoscaler'), { message: /1\.26/, fix: 'move it to autoscaling/v2' }],
    ['a kind that changed its group', bare('extensions/v1beta1', 'DaemonSet'), { fix: 'move it to apps/v1' }],
    ['a kind without a successor', bare('policy/v1beta1', 'PodSecurityPolicy'), { fix: /Pod Security/ }],
    ['a recent removal', bare('flowcontrol.apiserver.k8s.io/v1beta3', 'FlowSchema'), { message: /1\.32/ }],
  ],
  passes: [
    ['a version that the target still serves', bare('flowcontrol.apiserver.k8s.io/v1beta3', 'FlowSchema'), { kubernetesVersion: '1.31' }],
  ],
});

const sidecar = { initContainers: [container({ name: 'proxy', restartPolicy: 'Always' })] };
const tolerance = { behavior: { scaleUp: { tolerance: '50m' } } };
const on = (kubernetesVersion: string) => ({ kubernetesVersion });

describeRule(fieldTooNew, {
  fails: [
    ['a native sidecar', deployment(sidecar), { severity: 'error', field: `${POD}.initContainers[0].restartPolicy` }, on('1.27')],
    ['a field behind a gate', deployment(sidecar), { severity: 'warning', message: /SidecarContainers/, fix: /1\.29/ }, on('1.28')],
    ['a native sidecar in a collector', collector(sidecar), { field: 'spec.initContainers[0].restartPolicy' }, on('1.27')],
    ['tolerance', autoscaler(tolerance), { severity: 'error', field: 'spec.behavior.scaleUp.tolerance' }, on('1.32')],
    ['tolerance in a collector', collector({ autoscaler: tolerance }), { severity: 'warning' }],
    ['pod-level resources', deployment({ resources: { limits: { cpu: 1 } } }), { severity: 'error' }, on('1.31')],
    ['a resize policy', withContainer({ resizePolicy: [] }), { severity: 'warning' }, on('1.32')],
    ['a collector\'s sleep hook', collector({ lifecycle: { preStop: { sleep: { seconds: 5 } } } }), { severity: 'error' }, on('1.28')],
  ],
  passes: [
    ['a native sidecar', deployment(sidecar), on('1.29')],
    ['tolerance', autoscaler(tolerance), on('1.35')],
    ['a collector\'s resources, which are its container\'s', collector({ resources: { limits: { cpu: 1 } } }), on('1.27')],
  ],
});

describeRule(invalidName, {
  fails: [
    ['no metadata', { apiVersion: 'v1', kind: 'ConfigMap' }, { field: 'metadata.name', message: 'is missing' }],
    ['capitals', configMap({}, { name: 'Settings' }), { severity: 'error', message: /"Settings"/ }],
    ['a dot in a namespace', configMap({}, { namespace: 'a.b' }), { field: 'metadata.namespace' }],
    ['a Service that starts with a digit', service({}, '1st'), { fix: /a letter first/ }],
    ['a long CronJob name', bare('batch/v1', 'CronJob', 'a'.repeat(53)), { fix: /52/ }],
    ['a container name', withContainer({ name: 'my_app' }), { field: `${POD}.containers[0].name` }],
    ['a volume name', collector({ volumes: [{ name: 'tls.crt' }] }), { field: 'spec.volumes[0].name' }],
  ],
  passes: [
    ['a generated name', configMap({}, { name: undefined, generateName: 'settings-' })],
    ['a colon in a role', bare('rbac.authorization.k8s.io/v1', 'ClusterRole', 'system:Reader')],
    ['an unrelated kind without a name', { apiVersion: 'kind.x-k8s.io/v1alpha4', kind: 'Cluster' }],
  ],
});

describeRule(invalidLabel, {
  fails: [
    ['a key', configMap({}, { labels: { 'a/b/c': 'd' } }), { message: 'is not a valid label key' }],
    ['a value', configMap({}, { labels: { version: '1.0+build' } }), { field: 'metadata.labels.version' }],
    ['a node selector', collector({ nodeSelector: { zone: 'a b' } }), { field: 'spec.nodeSelector.zone' }],
    ['an annotation key', configMap({}, { annotations: { 'a b': 'c' } }), { message: 'is not a valid annotation key' }],
  ],
  passes: [['empty values and capitals', configMap({}, { labels: { a: '' }, annotations: { 'Example.com/A': 'any text' } })]],
});

describeRule(invalidConfigMapKey, {
  fails: [['a path', configMap({ 'conf/a.yaml': '' }), { field: 'data["conf/a.yaml"]' }], ['a dot', configMap({ '..a': '' }), {}]],
  passes: [['file names', configMap({ '.env': '', 'A_b-c.yaml': '' })]],
});

describeRule(tooLarge, {
  fails: [
    ['annotations, in bytes', configMap({}, { annotations: { a: 'é'.repeat(2 ** 17) } }), { message: /262145 bytes/ }],
    ['a ConfigMap', configMap({ a: 'x'.repeat(2 ** 20), b: 'x' }), { field: 'data' }],
  ],
  passes: [['each at its limit', configMap({ a: 'x'.repeat(2 ** 20) }, { annotations: { a: 'x'.repeat(2 ** 18 - 1) } })]],
});

describeRule(duplicateObject, {
  fails: [
    ['two of a name', [configMap(), configMap({ a: 'b' })], { severity: 'error', message: /input\.yaml:\d+/ }],
    ['two versions of a kind', [collector(), { ...collector(), apiVersion: 'opentelemetry.io/v1alpha1' }], { severity: 'error' }],
    ['a namespace declared twice', [bare('v1', 'Namespace'), bare('v1', 'Namespace')], { severity: 'warning' }],
  ],
  passes: [
    ['other namespaces and kinds', [configMap(), configMap({}, { namespace: 'other' }), service({}, 'settings')]],
    ['a namesake from another group', [service(), { ...service(), apiVersion: 'serving.knative.dev/v1' }]],
  ],
});
