import { changing, LIMITS, managing, named, RECOMMEND, sizer, web } from './fixtures';
import { cgroupAccess, missingPermissions, oldCluster, unreadableOrders } from '../../../src/rightsizing/rules/agent';
import { podSecurityLevel } from '../../../src/workload/admission';
import { describeRule } from '../../support/check';

const without = (objects: any[], ...kinds: string[]) => objects.filter(({ kind }) => !kinds.includes(kind));
const changingPod = (policy: object, change: (pod: any) => unknown) =>
  changing(managing(policy), 'DaemonSet', ({ spec }) => change(spec.template.spec));

describeRule(oldCluster, {
  fails: [['1.32', managing(RECOMMEND), { severity: 'error', message: /runs 1\.32/ }, { kubernetesVersion: '1.32' }]],
  passes: [
    ['1.33', managing(LIMITS), { kubernetesVersion: '1.33' }],
    ['another DaemonSet', { ...web({ args: ['rightsize'] }), kind: 'DaemonSet' }, { kubernetesVersion: '1.29' }],
  ],
});

describeRule(unreadableOrders, {
  fails: [
    ['a newer version', sizer('{"version": 2}'), { severity: 'warning', field: 'data["orders.json"].version' }],
    ['no version', sizer('{"orders": []}'), { severity: 'error' }],
    ['text that is not JSON', sizer('version: 1'), { severity: 'error', object: 'ConfigMap/efficiency/sizer-orders' }],
    ['min above max', sizer([named({ ...LIMITS, memory: { min: '2Gi', max: '1Gi' } })]),
      { severity: 'error', field: 'data["orders.json"].orders[0].policy.memory.min' }],
    ['a renamed key', changing(managing(LIMITS), 'ConfigMap', map => map.data = { other: '' }),
      { severity: 'error', message: /no ConfigMap/ }],
    ['an absent ConfigMap', without(managing(LIMITS), 'ConfigMap'), { severity: 'warning', message: /"sizer-orders"/ }],
  ],
  passes: [
    ['sound orders', managing(LIMITS)],
    ['none', sizer([])],
    ['a volume that the manifests cannot see into', changingPod(LIMITS, pod => pod.volumes[0] = { name: 'orders', emptyDir: {} })],
  ],
});

const withoutResize = (policy: object) =>
  changing(managing(policy), 'Role', role => role.rules = role.rules.filter(({ resources }: any) => !resources.includes('pods/resize')));

describeRule(missingPermissions, {
  fails: [
    ['a mode that was edited in the YAML', withoutResize(LIMITS),
      { severity: 'error', message: /may not patch pods\/resize in the namespace "shop"/ }],
    ['a namespace without a binding', without(managing(LIMITS), 'RoleBinding'), { severity: 'warning', message: /has no rights/ }],
    ['a Role that is deployed elsewhere', without(managing(LIMITS), 'Role'), { severity: 'warning' }],
  ],
  passes: [
    ['the construct\'s own', managing(LIMITS)],
    ['recommending without the right to resize', withoutResize(RECOMMEND)],
  ],
});

const RECLAIM = { ...LIMITS, reclaim: true, memory: { min: '64Mi' } };
const asRoot = (pod: any) => pod.securityContext.runAsUser = 0;
const writable = (pod: any) => pod.containers[0].volumeMounts[1].readOnly = false;

describeRule(cgroupAccess, {
  fails: [
    ['no mount', changingPod(LIMITS, pod => pod.containers[0].volumeMounts.pop()), { severity: 'error', message: /"\/host\/cgroup"/ }],
    ['reclaim on a read-only mount', changingPod(RECLAIM, asRoot), { field: /volumeMounts\[1\].readOnly$/ }],
    ['reclaim without root', changingPod(RECLAIM, writable), { field: 'spec.template.spec.securityContext.runAsUser' }],
  ],
  passes: [
    ['reading only', managing(LIMITS)],
    ['reclaim as root on a writable mount', changingPod(RECLAIM, pod => [asRoot(pod), writable(pod)])],
  ],
});

const namespace = (name: string, level: string) =>
  ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels: { 'pod-security.kubernetes.io/enforce': level } } });

describeRule(podSecurityLevel, {
  fails: [['baseline', managing(LIMITS, namespace('efficiency', 'baseline')), { severity: 'error', object: 'Namespace/efficiency' }]],
  passes: [
    ['privileged', managing(LIMITS, namespace('efficiency', 'privileged'))],
    ['restricted pods to size', managing(LIMITS, namespace('shop', 'restricted'))],
  ],
});
