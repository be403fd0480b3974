import { coreRules } from '../../../src/checks/rules';
import { cappedVerticalPolicy, ignoredVerticalPolicy, invalidVerticalPolicy } from '../../../src/rightsizing/rules/vertical-policies';
import {
  severalVerticals, verticalNeverUpdates, verticalNotInPlace, verticalTarget,
} from '../../../src/rightsizing/rules/vertical-targets';
import { autoscaler, collector, container, deployment, withContainer } from '../../checks/rules/objects';
import { describeRule, findingsOf } from '../../support/check';

const object = (apiVersion: string, kind: string, spec: object, name = 'web') =>
  ({ apiVersion, kind, metadata: { name, namespace: 'shop' }, spec });
const targetRef = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' };
const vertical = (spec: object = {}, name = 'web') =>
  object('autoscaling.k8s.io/v1', 'VerticalPodAutoscaler', { targetRef, ...spec }, name);
const policies = (...list: object[]) => ({ resourcePolicy: { containerPolicies: list.map(each => ({ containerName: '*', ...each })) } });
const withPolicy = (...list: object[]) => vertical(policies(...list));
const updating = (updateMode: unknown, rest: object = {}) => vertical({ updatePolicy: { updateMode, ...rest } });
const naming = (kind: string, name: string, apiVersion = 'apps/v1') => vertical({ targetRef: { apiVersion, kind, name } });
const sized = (requests: object, limits?: object) => withContainer({ resources: { requests, limits } });

test.each<[string, object, RegExp]>([
  ['an unquoted Off', updating(false), /updateMode/],
  ['a mode in lower case', updating('recreate'), /"Recreate"/],
  ['policies one level too high', vertical({ containerPolicies: [] }), /containerPolicies/],
  ['a policy without a container', withPolicy({ containerName: undefined }), /containerName is missing/],
  ['a resource that cannot be sized', withPolicy({ controlledResources: ['CPU'] }), /"cpu"/],
  ['thousandths of a byte', withPolicy({ minAllowed: { memory: '512m' } }), /512Mi/],
  ['a bound that is no quantity', withPolicy({ maxAllowed: { memory: '2GB' } }), /maxAllowed.memory/],
])('the rules for every object refuse a VerticalPodAutoscaler with %s', (_name, input, text) => {
  expect(findingsOf(coreRules, input).map(({ severity, field, message, fix }) => [severity, `${field} ${message} ${fix}`]))
    .toEqual([['error', expect.stringMatching(text)]]);
});

describeRule(invalidVerticalPolicy, {
  fails: [
    ['crossed bounds', withPolicy({ minAllowed: { memory: '1Gi' }, maxAllowed: { memory: '900Mi' } }), { message: /above maxAllowed/ }],
    ['no mode', updating(undefined, { minReplicas: 1 }), { field: 'spec.updatePolicy.updateMode' }],
    ['no replicas', updating('Recreate', { minReplicas: 0 }), { field: 'spec.updatePolicy.minReplicas' }],
    ['two recommenders', vertical({ recommenders: [{ name: 'a' }, { name: 'b' }] }), { field: 'spec.recommenders' }],
    ['limits for a container that is off', withPolicy({ mode: 'Off', controlledValues: 'RequestsAndLimits' }), { fix: 'remove it' }],
  ],
  passes: [['equal bounds', withPolicy({ minAllowed: { cpu: '1000m' }, maxAllowed: { cpu: 1 } })], ['no policy', vertical()]],
});

describeRule(ignoredVerticalPolicy, {
  fails: [
    ['the workload\'s name', [deployment(), withPolicy({ containerName: 'web' })], { message: /run only "app"/ }],
    ['a pattern', withPolicy({ containerName: 'app-*' }), { message: /patterns/ }],
    ['one container twice', withPolicy({}, {}), { field: /\[1\]/ }],
    ['no resources', withPolicy({ controlledResources: [] }), { field: /controlledResources$/ }],
  ],
  passes: [
    ['its container, and all others', [deployment(), withPolicy({ containerName: 'app' }, {})]],
    ['an injected container', [deployment(), withPolicy({ containerName: 'istio-proxy', mode: 'Off' })]],
    ['a target elsewhere', withPolicy({ containerName: 'web' })],
  ],
});

const floor = { minAllowed: { memory: '1Gi' } };
const small = sized({}, { memory: '512Mi' });

describeRule(cappedVerticalPolicy, {
  fails: [
    ['a fixed limit', [small, withPolicy({ ...floor, controlledValues: 'RequestsOnly' })], { message: /limit of "app".*512Mi/ }],
    ['a LimitRange',
      [small, withPolicy(floor), object('v1', 'LimitRange', { limits: [{ type: 'Container', max: { memory: '768Mi' } }] })],
      { fix: /768Mi/ }],
  ],
  passes: [['a limit that follows', [small, withPolicy(floor)]]],
});

describeRule(verticalTarget, {
  fails: [
    ['a pod', naming('Pod', 'web', 'v1'), { severity: 'error', fix: /workload/ }],
    ['a kind in lower case', naming('deployment', 'web'), { fix: 'did you mean "Deployment"?' }],
    ['the operator\'s workload', [collector(), naming('Deployment', 'gateway-collector')], { severity: 'error', fix: /"gateway"/ }],
    ['another kind', [{ ...deployment(), kind: 'DaemonSet' }, vertical()], { severity: 'warning', fix: /set kind to DaemonSet/ }],
    ['another namespace', [deployment({}, {}, { namespace: 'test' }), vertical()], { fix: /"test"/ }],
  ],
  passes: [
    ['its workload', [deployment(), vertical()]],
    ['a workload that a chart makes', vertical()],
    ['a custom resource', naming('Rollout', 'web', 'argoproj.io/v1alpha1')],
  ],
});

describeRule(severalVerticals, {
  fails: [['two', [vertical(), vertical({}, 'memory')], { object: /memory$/, message: /"web" also sizes/ }]],
  passes: [['one that only recommends', [updating('Off'), vertical({}, 'memory')]]],
});

const replicas = (count: unknown) => deployment({}, { replicas: count });
const budget = (spec: object) => object('policy/v1', 'PodDisruptionBudget', { selector: { matchLabels: { app: 'web' } }, ...spec });
const updater = (...args: string[]) =>
  deployment({ containers: [container({ image: 'registry.k8s.io/autoscaling/vpa-updater:1.7.0', args })] }, {}, { name: 'updater' });

describeRule(verticalNeverUpdates, {
  fails: [
    ['one replica by default', [deployment(), vertical()], { message: /2 by default.*one replica/ }],
    ['a minimum above the replicas', [replicas(2), updating('InPlaceOrRecreate', { minReplicas: 3 })], { fix: /^set it to 2/ }],
    ['a collector', [collector(), naming('OpenTelemetryCollector', 'gateway', 'opentelemetry.io/v1beta1')], { message: /"gateway"/ }],
    ['a budget that needs all', [replicas(2), vertical(), budget({ minAvailable: '75%' })], { field: 'spec.minAvailable' }],
    ['a budget of none', [replicas(2), vertical(), budget({ maxUnavailable: 0 })], { field: 'spec.maxUnavailable' }],
  ],
  passes: [
    ['two replicas', [replicas(2), vertical(), budget({ minAvailable: 1 })]],
    ['a minimum of one', [deployment(), updating('Recreate', { minReplicas: 1 })]],
    ['new pods only', [deployment(), updating('Initial')]],
    ['an autoscaler', [deployment(), vertical(), autoscaler()]],
    ['a number that is filled in later', [replicas('${REPLICAS}'), vertical()]],
    ['an updater that was told', [deployment(), vertical(), updater('--min-replicas=1')]],
    ['an updater that waives it', [deployment(), updating('InPlaceOrRecreate'), updater('--in-place-skip-disruption-budget')]],
  ],
});

const inPlace = vertical({ updatePolicy: { updateMode: 'InPlaceOrRecreate' }, ...policies({ controlledValues: 'RequestsOnly' }) });

describeRule(verticalNotInPlace, {
  fails: [
    ['an old cluster', inPlace, { message: /1\.32/ }, { kubernetesVersion: '1.32' }],
    ['a memory limit on 1.33', [small, updating('InPlaceOrRecreate')], { fix: /RestartContainer/ }, { kubernetesVersion: '1.33' }],
    ['BestEffort pods', [deployment(), inPlace], { message: /BestEffort/ }],
    ['Guaranteed pods whose limits stay', [sized({}, { cpu: 1, memory: '1Gi' }), inPlace], { message: /Guaranteed/ }],
  ],
  passes: [['Burstable pods', [sized({ cpu: 1 }), inPlace]], ['eviction', [deployment(), updating('Recreate')]]],
});
