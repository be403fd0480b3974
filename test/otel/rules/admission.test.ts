import { alpha, collector, hpa, operator, using, workload } from './fixtures';
import { operatorSelector } from '../../../src/kube/otel-operator';
import { fieldForMode, ingressHostname, probeSettings, targetAllocator } from '../../../src/otel/rules/admission';
import { collectorName, nameCollision, operatorLabels } from '../../../src/otel/rules/names';
import { describeRule } from '../../support/check';

const withSpec = (spec: object) => collector({}, spec);
const named = (name: string, namespace = 'obs') => ({ ...collector(), metadata: { name, namespace } });
const jobs = { config: { scrape_configs: [{ job_name: 'a' }] } };
const allocated = (allocator: object, mode = 'statefulset', receiver = using('receivers', 'prometheus', jobs)) =>
  collector(receiver, { mode, targetAllocator: { enabled: true, ...allocator } });
const rolling = { type: 'RollingUpdate' };

describeRule(fieldForMode, {
  fails: [
    ['claims on a deployment', withSpec({ volumeClaimTemplates: [{}] }), { fix: /mode statefulset/ }],
    ['a retention policy', withSpec({ mode: 'daemonset', persistentVolumeClaimRetentionPolicy: {} }), { message: /daemonset/ }],
    ['affinity on a sidecar', withSpec({ mode: 'sidecar', affinity: {} }), { field: 'spec.affinity' }],
    ['replicas of a daemonset', withSpec({ mode: 'daemonset', replicas: 3 }), { severity: 'warning', field: 'spec.replicas' }],
    ['nodes for a sidecar', withSpec({ mode: 'sidecar', nodeSelector: { a: 'b' } }), { severity: 'warning', field: 'spec.nodeSelector' }],
    ['a user for a sidecar', withSpec({ mode: 'sidecar', podSecurityContext: { runAsUser: 0 } }), { severity: 'warning' }],
    ['a budget for a daemonset', withSpec({ mode: 'daemonset', podDisruptionBudget: { minAvailable: 1 } }), { message: /daemonset/ }],
    ['a host without an ingress type', withSpec({ ingress: { hostname: 'a.example.com' } }), { message: /spec.ingress.type is not set/ }],
    ['a selector that is not enabled', allocated({ prometheusCR: { podMonitorSelector: {} } }), { fix: /enabled to true/ }],
    ['monitors without an allocator', withSpec({ targetAllocator: { prometheusCR: { enabled: true } } }), { fix: 'set it to true' }],
    ['a second config', withSpec({ args: { config: '/etc/more.yaml' } }), { field: 'spec.args.config' }],
    ['a priority on a sidecar', withSpec({ mode: 'sidecar', priorityClassName: 'high' }), { field: 'spec.priorityClassName' }],
    ['an ingress on a sidecar', withSpec({ mode: 'sidecar', ingress: { type: 'ingress' } }), { field: 'spec.ingress.type' }],
    ['a daemonset\'s strategy', withSpec({ daemonSetUpdateStrategy: rolling }), { severity: 'error' }],
    ['the same in v1alpha1', alpha({}, { updateStrategy: rolling }), { field: 'spec.updateStrategy.type' }],
    ['one that the webhook skips', withSpec({ daemonSetUpdateStrategy: rolling, autoscaler: { maxReplicas: 2 } }), { severity: 'warning' }],
  ],
  passes: [
    ['an empty list', withSpec({ mode: 'sidecar', tolerations: [] })],
    ['what the operator fills in',
      withSpec({ mode: 'sidecar', podDisruptionBudget: { maxUnavailable: 1 }, podDnsConfig: {}, ingress: { route: {} } })],
    ['the settings of a part that is off', allocated({ prometheusCR: { enabled: false, podMonitorSelector: {} } })],
    ['the default replicas', withSpec({ mode: 'sidecar', replicas: 1 })],
    ['a strategy that fits', withSpec({ deploymentUpdateStrategy: rolling })],
    ['an unknown mode', withSpec({ mode: 'StatefulSet', volumeClaimTemplates: [{}] })],
  ],
});

describeRule(ingressHostname, {
  fails: [
    ['none', withSpec({ ingress: { ruleType: 'subdomain' } }), { field: 'spec.ingress.hostname' }],
    ['a wildcard', withSpec({ ingress: { ruleType: 'subdomain', hostname: '*' } }), { message: /"\*"/ }],
  ],
  passes: [['a domain', withSpec({ ingress: { ruleType: 'subdomain', hostname: 'example.com' } })]],
});

describeRule(probeSettings, {
  fails: [
    ['two successes', withSpec({ livenessProbe: { successThreshold: 2 } }), { field: /successThreshold/ }],
    ['no period in v1alpha1', alpha({}, { livenessProbe: { periodSeconds: 0 } }), { field: /periodSeconds/ }],
  ],
  passes: [['no delay', alpha({}, { livenessProbe: { initialDelaySeconds: 0 } })]],
});

const ownCertificates = (tls: object) => allocated({ mtls: { enabled: true, useCertManager: false, tls } });
const leaves = { serverCertificate: {}, clientCertificate: {} };

describeRule(targetAllocator, {
  fails: [
    ['a deployment', allocated({}, 'deployment'), { fix: 'set spec.mode to statefulset' }],
    ['a daemonset with hashing', allocated({}, 'daemonset'), { fix: 'set it to per-node' }],
    ['a statefulset per node', allocated({ allocationStrategy: 'per-node' }), { field: /allocationStrategy/ }],
    ['a named receiver', allocated({}, 'statefulset', using('receivers', 'prometheus/a', jobs)), { fix: /"prometheus\/a"/ }],
    ['no jobs', allocated({}, 'statefulset', using('receivers', 'prometheus', { config: {} })), { field: /scrape_configs$/ }],
    ['no authority', ownCertificates(leaves), { message: /certificateAuthorityCertificate/ }],
    [
      'two authorities',
      ownCertificates({ ...leaves, certificateAuthorityCertificate: { secret: {}, configMap: {} } }),
      { message: /one of/ },
    ],
  ],
  passes: [
    ['a statefulset', allocated({ mtls: { enabled: true } })],
    ['no config block', allocated({ allocationStrategy: 'per-node' }, 'daemonset', using('receivers', 'prometheus'))],
    ['monitors', allocated({ prometheusCR: { enabled: true } }, 'statefulset', using('receivers', 'prometheus', { config: {} }))],
  ],
});

describeRule(collectorName, {
  fails: [
    ['a digit first', named('3scale'), { severity: 'error', message: /"3scale-collector"/ }],
    ['43 characters', named('a'.repeat(43)), { severity: 'warning', fix: /39/ }],
    ['a long namespace', named('a'.repeat(30), 'n'.repeat(33)), { message: /instance/, fix: /29/ }],
    ['a dot', named('a.b'), { message: /"a-b-collector"/ }],
  ],
  passes: [['42 characters', named('a'.repeat(42))], ['a digit first from 1.36', named('3scale'), { kubernetesVersion: '1.36' }]],
});

describeRule(nameCollision, {
  fails: [['names that differ too late', [named(`${'a'.repeat(55)}-1`), named(`${'a'.repeat(55)}-2`)], { field: 'metadata.name' }]],
  passes: [['two namespaces', [named('a.b'), named('a-b', 'other')]]],
});

const labels = operatorSelector('obs', 'gw');
const labelled = (given: object, more: object = {}) =>
  ({ ...hpa(), metadata: { name: 'scaler', namespace: 'obs', labels: given, ...more } });
const impostor = { ...workload(), spec: { template: { metadata: { labels } } } };

describeRule(operatorLabels, {
  fails: [
    ['an autoscaler', [collector(), labelled(labels), operator('0.115.0')], { object: 'HorizontalPodAutoscaler/obs/scaler' }],
    ['pods, under any operator', [collector(), impostor, operator('0.158.0')], { field: 'spec.template.metadata.labels' }],
  ],
  passes: [
    ['three of the four', [collector(), labelled({ ...labels, 'app.kubernetes.io/managed-by': 'cdk8s' }), operator('0.115.0')]],
    ['what the operator made',
      [collector(), labelled(labels, { ownerReferences: [{ kind: 'OpenTelemetryCollector' }] }), operator('0.115.0')]],
    ['no operator in sight', [collector(), labelled(labels)]],
    ['an operator that prunes by owner', [collector(), labelled(labels), operator('0.116.0')]],
  ],
});
