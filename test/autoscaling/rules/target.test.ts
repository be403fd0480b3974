import { collector, definition, deployment, hpa, pool, poolTarget, scaledObject, target, utilization, withMetric } from './fixtures';
import {
  blockedDrain, replicasSet, replicasZero, severalScalers, sharedPods, verticalAutoscalerConflict,
} from '../../../src/autoscaling/rules/conflicts';
import { absentTarget, invalidTargetReference, targetApiVersion, unscalableTarget } from '../../../src/autoscaling/rules/target';
import { describeRule } from '../../support/check';

const aimedAt = (fields: object) => hpa({ scaleTargetRef: { ...target, ...fields } });
const collectorTarget = { apiVersion: 'opentelemetry.io/v1beta1', kind: 'OpenTelemetryCollector' };
const scale = { specReplicasPath: '.spec.size', labelSelectorPath: '.status.selector' };

describeRule(invalidTargetReference, {
  fails: [
    ['no reference', hpa({ scaleTargetRef: undefined }), { field: 'spec.scaleTargetRef' }],
    ['no kind', aimedAt({ kind: undefined }), { field: 'spec.scaleTargetRef.kind' }],
    ['a namespace in the name', aimedAt({ name: 'shop/web' }), { message: /shop\/web/ }],
  ],
  passes: [['a full reference', hpa()], ['KEDA\'s default kind', scaledObject()]],
});

describeRule(targetApiVersion, {
  fails: [
    ['none', aimedAt({ apiVersion: undefined }), { message: 'is missing', fix: 'set it to apps/v1' }],
    ['no group', aimedAt({ apiVersion: 'v1' }), { fix: 'set it to apps/v1' }],
    ['a removed group', aimedAt({ apiVersion: 'extensions/v1beta1' }), { fix: 'set it to apps/v1' }],
    ['a collector in apps', aimedAt({ kind: 'OpenTelemetryCollector' }), { fix: 'set it to opentelemetry.io/v1beta1' }],
    ['a custom resource without a group', aimedAt({ kind: 'Pool', apiVersion: 'v1' }), { fix: /group\/version/ }],
  ],
  passes: [
    ['another version of the group', aimedAt({ ...collectorTarget, apiVersion: 'opentelemetry.io/v1alpha1' })],
    ['a ReplicationController', aimedAt({ apiVersion: 'v1', kind: 'ReplicationController' })],
    ['an operator\'s namesake', aimedAt({ apiVersion: 'apps.kruise.io/v1beta1', kind: 'StatefulSet' })],
  ],
});

describeRule(unscalableTarget, {
  fails: [
    ['a DaemonSet', aimedAt({ kind: 'DaemonSet' }), { message: 'is "DaemonSet", which has no scale subresource' }],
    ['a Job', aimedAt({ apiVersion: 'batch/v1', kind: 'Job' }), { field: 'spec.scaleTargetRef.kind' }],
    ['a misspelt kind', aimedAt({ kind: 'Statefulset' }), { fix: 'did you mean "StatefulSet"?' }],
    ['a definition without the subresource', [aimedAt(poolTarget), definition({ status: {} })], { message: /no scale subresource/ }],
    ['a definition without a selector', [aimedAt(poolTarget), definition({ scale: {} })], { message: /labelSelectorPath/ }],
  ],
  passes: [
    ['a Deployment', hpa()],
    ['a definition with the subresource', [aimedAt(poolTarget), definition({ scale })]],
    ['a kind without a definition', aimedAt(poolTarget)],
  ],
});

describeRule(absentTarget, {
  fails: [
    ['a misspelt name', [aimedAt({ name: 'wbe' }), deployment()], { severity: 'warning', fix: 'did you mean "web"?' }],
    ['another namespace', [hpa(), deployment({ metadata: { namespace: 'store' } })], { fix: /namespace "store"/ }],
    ['another kind', [hpa(), collector('web')], { fix: /kind to OpenTelemetryCollector/ }],
    ['the workload\'s name for a collector', [aimedAt({ ...collectorTarget, name: 'gw-collector' }), collector('gw')], { fix: /"gw"/ }],
    ['KEDA\'s target', scaledObject(), { message: /no Deployment/ }],
  ],
  passes: [
    ['a Deployment', [hpa(), deployment()]],
    ['a target without a namespace', [hpa(), deployment({ metadata: { namespace: undefined } })]],
    ['a custom resource', [aimedAt(poolTarget), pool()]],
    ['the workload of a collector', [aimedAt({ name: 'gw-collector' }), collector('gw')]],
    ['a target that is declared external', hpa({}, { annotations: { 'cdk8s-efficiency/external': 'Deployment/web' } })],
    ['a reference that another rule reports', aimedAt({ kind: 'DaemonSet' })],
  ],
});

describeRule(severalScalers, {
  fails: [
    ['two autoscalers', [hpa(), hpa({}, { name: 'memory' }), deployment()], { object: /memory$/, message: /Autoscaler "web" also/ }],
    ['KEDA beside an autoscaler, on an absent target', [hpa(), scaledObject()], { object: 'ScaledObject/shop/queue' }],
  ],
  passes: [
    ['namesakes in two namespaces', [hpa(), hpa({}, { namespace: 'store' })]],
    ['KEDA\'s own autoscaler', [scaledObject(), hpa({}, { name: 'keda-hpa-queue', ownerReferences: [{ name: 'queue' }] })]],
  ],
});

describeRule(replicasSet, {
  fails: [
    ['a Deployment', [hpa(), deployment({ spec: { replicas: 2 } })], { object: 'Deployment/shop/web', field: 'spec.replicas' }],
    ['a collector', [aimedAt(collectorTarget), collector('web', { replicas: 1 })], { severity: 'warning' }],
    ['zero under KEDA', [scaledObject(), deployment({ spec: { replicas: 0 } })], { fix: /minReplicaCount/ }],
    ['a definition\'s own path', [aimedAt(poolTarget), definition({ scale }), pool({ size: 3 })], { field: 'spec.size' }],
  ],
  passes: [['no count', [hpa(), deployment()]], ['no scaler', deployment({ spec: { replicas: 2 } })]],
});

describeRule(replicasZero, {
  fails: [['zero', [hpa(), deployment({ spec: { replicas: 0 } })], { message: 'is 0, which switches HorizontalPodAutoscaler "web" off' }]],
  passes: [['KEDA, which starts from zero', [scaledObject(), deployment({ spec: { replicas: 0 } })]]],
});

const vertical = (spec: object = {}) => ({
  apiVersion: 'autoscaling.k8s.io/v1',
  kind: 'VerticalPodAutoscaler',
  metadata: { name: 'sizer', namespace: 'shop' },
  spec: { targetRef: target, ...spec },
});
const withPolicy = (policy: object) => vertical({ resourcePolicy: { containerPolicies: [{ containerName: '*', ...policy }] } });

describeRule(verticalAutoscalerConflict, {
  fails: [
    ['both on CPU by default', [hpa(), vertical()], { object: /sizer$/, message: /cpu utilization/ }],
    ['a container that no policy names',
      [hpa(), deployment(), withPolicy({ containerName: 'proxy', mode: 'Off' })], { message: /cpu utilization/ }],
    ['a collector\'s own autoscaler',
      [collector('web', { autoscaler: { maxReplicas: 3 } }), vertical({ targetRef: { kind: 'OpenTelemetryCollector', name: 'web' } })],
      { message: /OpenTelemetryCollector "web" scales on/ }],
    ['both on memory', [withMetric(utilization('memory', 70)), withPolicy({ controlledResources: ['memory'] })], { fix: /memory/ }],
  ],
  passes: [
    ['recommendations only', [hpa(), vertical({ updatePolicy: { updateMode: 'Off' } })]],
    ['different resources', [hpa(), withPolicy({ controlledResources: ['memory'] })]],
    ['an exempt container', [withMetric(utilization('cpu', 70, 'app')), withPolicy({ containerName: 'app', mode: 'Off' })]],
  ],
});

const labelled = (name: string, labels: object, metadata: object = {}) =>
  deployment({ metadata: { name, ...metadata }, spec: { selector: { matchLabels: labels }, template: { metadata: { labels } } } });
const stable = labelled('web', { app: 'web' });
const canary = (metadata: object = {}) => labelled('canary', { app: 'web', track: 'canary' }, metadata);

describeRule(sharedPods, {
  fails: [
    ['a canary', [hpa(), stable, canary()], { severity: 'warning', field: 'spec.selector', message: /Deployment "canary"/ }],
    ['a canary with an autoscaler',
      [hpa(), stable, canary(), hpa({ scaleTargetRef: { ...target, name: 'canary' } }, { name: 'canary' })], { severity: 'error' }],
  ],
  passes: [
    ['distinct selectors', [hpa(), labelled('web', { app: 'web', track: 'stable' }), canary()]],
    ['another namespace', [hpa(), stable, canary({ namespace: 'test' })]],
    ['no autoscaler', [stable, canary()]],
    ['what a controller made', [hpa(), stable, canary({ ownerReferences: [{ kind: 'Deployment', name: 'web' }] })]],
  ],
});

const budget = (spec: object) =>
  ({ ...deployment(), apiVersion: 'policy/v1', kind: 'PodDisruptionBudget', spec: { selector: { matchLabels: { app: 'web' } }, ...spec } });

describeRule(blockedDrain, {
  fails: [['a budget at the minimum', [hpa({ minReplicas: 2 }), stable, budget({ minAvailable: 2 })], { message: /down to 2/ }]],
  passes: [
    ['one to spare', [hpa({ minReplicas: 2 }), stable, budget({ minAvailable: '50%' })]],
    ['other pods', [hpa(), labelled('web', { app: 'shop' }), budget({ minAvailable: 2 })]],
  ],
});
