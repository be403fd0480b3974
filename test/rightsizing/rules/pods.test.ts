import {
  app, BURSTABLE, collector, GUARANTEED, limitRange, LIMITS, managing, named, RECOMMEND, REQUESTS, RESTORE, selected, selecting, sizer, web,
} from './fixtures';
import { fixedHeap } from '../../../src/rightsizing/rules/fixed-heap';
import { bestEffort, modeCannotAct, noAgent, restartOnResize, unresizablePods } from '../../../src/rightsizing/rules/pods';
import { describeRule } from '../../support/check';

const unsized = (metadata = {}) => web({ resources: undefined }, {}, metadata);
const CONTAINER = 'spec.template.spec.containers[0]';

describeRule(bestEffort, {
  fails: [
    ['a managed workload', managing(REQUESTS, unsized()),
      { severity: 'error', object: 'Deployment/shop/web', field: `${CONTAINER}.resources` }],
    ['a selected one', selecting(LIMITS, unsized()), { severity: 'error', message: /RightSizer "sizer" \(for tier=backend\)/ }],
    ['one that would get no recommendation', managing(RECOMMEND, unsized()), { severity: 'error' }],
    ['zero requests', managing(LIMITS, web({ resources: { requests: { 'cpu': '0', 'ephemeral-storage': '1Gi' } } })),
      { severity: 'error' }],
    ['one that may be applied to the namespace', selecting(LIMITS, unsized({ namespace: undefined })), { severity: 'warning' }],
    ['a collector, by the labels that the operator gives',
      [...sizer([selected(LIMITS, { 'app.kubernetes.io/name': 'gateway-collector' })]), collector({ resources: {} })],
      { field: 'spec.resources' }],
  ],
  passes: [
    ['a Burstable pod', managing(LIMITS, web())],
    ['defaults from a LimitRange', managing(LIMITS, unsized(), limitRange({ default: { memory: '1Gi' } }))],
    ['a selection that only recommends', selecting(RECOMMEND, unsized())],
    ['a workload that is kept out of a selection', [...sizer([selected(LIMITS), named(RESTORE)]), unsized()]],
    ['another namespace', selecting(LIMITS, unsized({ namespace: 'other' }))],
    ['other labels', [...sizer([selected(LIMITS, { tier: 'front' })]), unsized()]],
    ['a namesake of another kind', managing(LIMITS, { ...unsized(), kind: 'StatefulSet' })],
    ['a workload without a namespace beside a whole namespace', [...sizer([selected(LIMITS, {})]), unsized({ namespace: undefined })]],
    ['a Helm hook with the selected labels', selecting(LIMITS, unsized({ annotations: { 'helm.sh/hook': 'test' } }))],
    ['a size that Flux fills in', managing(LIMITS, web({ resources: { requests: { memory: '${MEMORY}' } } }))],
    ['what a controller made', selecting(LIMITS, unsized({ ownerReferences: [{ kind: 'Rollout', name: 'web', controller: true }] }))],
  ],
});

const restarting = { resizePolicy: [{ resourceName: 'memory', restartPolicy: 'RestartContainer' }] };

describeRule(restartOnResize, {
  fails: [
    ['a container', managing(LIMITS, web(restarting)), { severity: 'error', field: `${CONTAINER}.resizePolicy[0].restartPolicy` }],
    ['a native sidecar', selecting(REQUESTS, web({}, { initContainers: [app({ name: 'log', restartPolicy: 'Always', ...restarting })] })),
      { message: /the memory of "log"/ }],
  ],
  passes: [
    ['NotRequired', managing(LIMITS, web({ resizePolicy: [{ resourceName: 'memory', restartPolicy: 'NotRequired' }] }))],
    ['a resource that is not resized', managing({ ...LIMITS, containers: { app: { resources: ['cpu'] } } }, web(restarting))],
    ['an excluded container', managing({ ...LIMITS, excludeContainers: ['app'] }, web(restarting))],
    ['recommending', managing(RECOMMEND, web(restarting))],
    ['restoring', managing(RESTORE, web(restarting))],
  ],
});

const bare = { ...web({}, {}, { labels: { tier: 'backend' } }), apiVersion: 'v1', kind: 'Pod', spec: { containers: [app()] } };

describeRule(unresizablePods, {
  fails: [
    ['a managed bare pod', [...sizer([named(LIMITS, 'Pod/web')]), bare], { severity: 'error', message: /without an owner/ }],
    ['a selected one', selecting(LIMITS, bare), { severity: 'warning' }],
    ['pod-level resources', managing(REQUESTS, web({}, { resources: BURSTABLE })),
      { severity: 'error', field: 'spec.template.spec.resources' }],
  ],
  passes: [
    ['recommending for a bare pod', [...sizer([named(RECOMMEND, 'Pod/web')]), bare]],
    ['an empty map of pod-level resources', managing(LIMITS, web({}, { resources: {} }))],
  ],
});

const inPool = (pool: string) => ({ nodeSelector: { pool } });
const requiring = (operator: string) => ({
  affinity: {
    nodeAffinity: {
      requiredDuringSchedulingIgnoredDuringExecution: {
        nodeSelectorTerms: [{ matchExpressions: [{ key: 'pool', operator, values: ['a'] }] }],
      },
    },
  },
});

describeRule(noAgent, {
  fails: [
    ['Windows nodes', managing(LIMITS, web({}, { nodeSelector: { 'kubernetes.io/os': 'windows' } })),
      { field: 'spec.template.spec.nodeSelector' }],
    ['Windows pods', managing(RECOMMEND, web({}, { os: { name: 'windows' } })), { field: 'spec.template.spec.os' }],
    ['a pool without the agent', [...sizer([named(LIMITS)], inPool('a')), web({}, requiring('NotIn'))], { severity: 'error' }],
  ],
  passes: [
    ['pods that may run anywhere', [...sizer([named(LIMITS)], inPool('a')), web()]],
    ['a second sizer that reaches them',
      [...sizer([named(LIMITS)], inPool('a')), ...sizer([named(LIMITS)], inPool('b'), 'b'), web({}, inPool('b'))]],
    ['a selection', selecting(LIMITS, web({}, { os: { name: 'windows' } }))],
    ['an operator that Kubernetes would refuse', [...sizer([named(LIMITS)], inPool('a')), web({}, requiring('Near'))]],
  ],
});

const requestsOnly = web({ resources: { requests: BURSTABLE.requests } });

describeRule(modeCannotAct, {
  fails: [
    ['a Guaranteed pod without a min', managing(LIMITS, web({ resources: GUARANTEED })), { severity: 'warning', fix: /set cpu.min/ }],
    ['requests on a Guaranteed pod', managing(REQUESTS, web({ resources: GUARANTEED })), { severity: 'error', fix: /REQUESTS_AND_LIMITS/ }],
    ['the same in a selection', selecting(REQUESTS, web({ resources: GUARANTEED })), { severity: 'warning' }],
    ['a pod that a LimitRange makes Guaranteed', managing(REQUESTS, unsized(), limitRange({ default: GUARANTEED.limits })),
      { severity: 'error' }],
    ['a resource that is not declared', managing({ ...LIMITS, resources: ['cpu'] }, web({ resources: { limits: { memory: '1Gi' } } })),
      { severity: 'error', message: /has no cpu request or limit/ }],
    ['no limit at all', managing(LIMITS, requestsOnly), { severity: 'warning', message: /only the requests/ }],
  ],
  passes: [
    ['requests on a Burstable pod', managing(REQUESTS, requestsOnly)],
    ['limits with a min on a Guaranteed pod', managing({ ...LIMITS, cpu: { min: '80m' } }, web({ resources: GUARANTEED }))],
    ['a pod that an init container makes Burstable',
      managing(REQUESTS, web({ resources: GUARANTEED }, { initContainers: [{ name: 'init' }] }))],
    ['a memory limit alone', managing(LIMITS, web({ resources: { requests: BURSTABLE.requests, limits: { memory: '1Gi' } } }))],
    ['a selected workload without limits', selecting(LIMITS, requestsOnly)],
  ],
});

const withVariable = (name: string, value: string) => web({ env: [{ name, value }] });
const above = (min: string) => ({ ...LIMITS, memory: { min } });

describeRule(fixedHeap, {
  fails: [
    ['-Xmx in a variable', managing(above('50M'), withVariable('OPTS', '-server -Xmx400m')),
      { severity: 'warning', field: `${CONTAINER}.env[0].value`, message: /^has -Xmx400m.*ignores memory.min/ }],
    ['a min below the heap', managing(above('300Mi'), withVariable('OPTS', '-Xmx400m')), { fix: /above that heap/ }],
    ['a share of the first limit', managing(above('400Mi'), web({ args: ['-XX:MaxRAMPercentage=75.0'] })),
      { fix: /to its declared limit/ }],
    ['Node.js', selecting(above('50M'), withVariable('NODE_OPTIONS', '--max-old-space-size=384')), { message: /size=384/ }],
    ['GOMEMLIMIT from the limit',
      managing(above('50M'), web({ env: [{ name: 'GOMEMLIMIT', valueFrom: { resourceFieldRef: { resource: 'limits.memory' } } }] })),
      { message: /^sets GOMEMLIMIT,/ }],
    ['.NET', managing(above('50M'), withVariable('DOTNET_GCHeapHardLimit', '0x10000000')), { message: /DOTNET/ }],
    ['a JVM\'s options', managing(above('50M'), withVariable('ES_JAVA_OPTS', '-Dx=y')), { message: /for a JVM/ }],
    ['the java command', managing(above('50M'), web({ command: ['/usr/bin/java', '-jar'] })), { field: `${CONTAINER}.command[0]` }],
    ['a JVM\'s image', managing(above('50M'), web({ image: 'gcr.io/distroless/java21-debian12' })), { field: `${CONTAINER}.image` }],
    ['a collector',
      [...sizer([named(above('50M'), 'Deployment/gateway-collector')]), collector({ env: [{ name: 'GOMEMLIMIT', value: '400MiB' }] })],
      { message: /"otc-container"/ }],
  ],
  passes: [
    ['no min, since the limit then stays', managing(LIMITS, web({ image: 'eclipse-temurin:21' }))],
    ['an unknown image', managing(above('50M'), web())],
    ['an image that only sounds like one', managing(above('50M'), web({ image: 'danielqsj/kafka-exporter:v1.8.0' }))],
    ['a min above the heap', managing(above('450Mi'), withVariable('GOMEMLIMIT', '400MiB'))],
    ['a min at the limit', managing(above('512Mi'), web({ image: 'eclipse-temurin:21' }))],
    ['sizing only CPU', managing({ ...above('50M'), resources: ['cpu'] }, web({ image: 'eclipse-temurin:21' }))],
    ['sizing only requests', managing(REQUESTS, web({ image: 'eclipse-temurin:21' }))],
    ['no memory limit', managing(above('50M'), web({ image: 'eclipse-temurin:21', resources: { requests: BURSTABLE.requests } }))],
  ],
});
