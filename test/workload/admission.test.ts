import { podSecurityLevel } from '../../src/workload/admission';
import { describeRule } from '../support/check';

const namespace = (labels: object = {}) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'power', labels } });
const level = (mode: string, value: string) => namespace({ [`pod-security.kubernetes.io/${mode}`]: value });
const OURS = { 'cdk8s-efficiency/config-checksum': 'a' };

const daemonSet = (pod: object, { annotations = OURS as object, metadata = {} } = {}) => ({
  apiVersion: 'apps/v1',
  kind: 'DaemonSet',
  metadata: { name: 'meter', namespace: 'power', ...metadata },
  spec: { template: { metadata: { annotations }, spec: { serviceAccountName: 'meter', containers: [{ name: 'main' }], ...pod } } },
});
const volumes = [{ name: 'logs', hostPath: { path: '/var/log' } }];
const collector = {
  apiVersion: 'opentelemetry.io/v1beta1', kind: 'OpenTelemetryCollector', metadata: { name: 'logs', namespace: 'power' }, spec: { volumes },
};
const constraints = {
  apiVersion: 'security.openshift.io/v1',
  kind: 'SecurityContextConstraints',
  metadata: { name: 'a' },
  users: ['system:serviceaccount:power:meter'],
};

describeRule(podSecurityLevel, {
  fails: [
    ['hostPID under baseline', [level('enforce', 'baseline'), daemonSet({ hostPID: true }, { annotations: {} })],
      { severity: 'error', object: 'Namespace/power', message: /"meter".*hostPID/ }],
    ['a collector that reads the node\'s logs', [level('enforce', 'restricted'), collector], { severity: 'error', message: /hostPath/ }],
    ['a host port', [level('enforce', 'baseline'), daemonSet({ containers: [{ ports: [{ hostPort: 80 }] }] })], { message: /hostPort/ }],
    ['an absent namespace, once', [daemonSet({ volumes }), daemonSet({ volumes }, { metadata: { name: 'second' } })],
      { severity: 'warning', fix: /createNamespace.*kubectl label namespace power pod-security.kubernetes.io\/enforce=privileged/ }],
    ['a namespace that states no level', [level('warn', 'restricted'), daemonSet({ volumes })], { severity: 'warning', fix: /the label/ }],
  ],
  passes: [
    ['the privileged level', [level('enforce', 'privileged'), daemonSet({ hostPID: true })]],
    ['pods that keep to themselves', [level('enforce', 'baseline'), daemonSet({})]],
    ['an external namespace', daemonSet({ volumes }, { metadata: { annotations: { 'cdk8s-efficiency/external': 'Namespace/power' } } })],
    ['kube-system', daemonSet({ volumes }, { metadata: { namespace: 'kube-system' } })],
    ['OpenShift\'s constraints', [constraints, daemonSet({ volumes })]],
    ['others\' workloads without their namespace', daemonSet({ volumes }, { annotations: {} })],
  ],
});
