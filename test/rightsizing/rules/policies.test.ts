import { app, limitRange, LIMITS, managing, named, RECOMMEND, REQUESTS, RESTORE, selected, selecting, sizer, web } from './fixtures';
import { minAboveMax, outsideLimitRange } from '../../../src/rightsizing/rules/bounds';
import { cpuWithoutUnit, idleReclaim, systemNamespace, unknownContainer } from '../../../src/rightsizing/rules/policies';
import { labelsNotOnPods, rivalPolicies, rivalSizers } from '../../../src/rightsizing/rules/selection';
import { describeRule } from '../../support/check';

const POLICY = 'data["orders.json"].orders[0].policy';
const overriding = (name: string) => ({ ...LIMITS, containers: { [name]: { headroom: 0.5 } } });
const excluding = (name: string) => ({ ...RECOMMEND, excludeContainers: [name] });
const withInit = web({}, { initContainers: [app({ name: 'migrate' })] });

describeRule(unknownContainer, {
  fails: [
    ['an override', managing(overriding('ap'), web()), { severity: 'error', field: `${POLICY}.containers.ap`, fix: 'did you mean "app"?' }],
    ['an exclusion', managing(excluding('proxy'), web()), { severity: 'error', field: `${POLICY}.excludeContainers[0]` }],
    ['an override for an init container', managing(overriding('migrate'), withInit), { severity: 'error' }],
    ['a near miss in a selection', selecting(overriding('apps'), web()), { severity: 'warning' }],
  ],
  passes: [
    ['a container of the pods', managing(overriding('app'), web())],
    ['excluding an init container', managing(excluding('migrate'), withInit)],
    ['excluding a mesh\'s proxy', managing(excluding('istio-proxy'), web())],
    ['a container that other selected pods may have', selecting(overriding('worker'), web())],
    ['a workload that is deployed elsewhere', managing(overriding('ap'))],
  ],
});

describeRule(cpuWithoutUnit, {
  fails: [['a min', managing({ ...REQUESTS, cpu: { min: '80' } }), { severity: 'warning', field: `${POLICY}.cpu.min`, fix: /"80m"/ }]],
  passes: [
    ['a few cores', managing({ ...REQUESTS, cpu: { min: '2', max: '64' } })],
    ['many cores, with a unit', managing({ ...REQUESTS, cpu: { min: '80000m' } })],
  ],
});

describeRule(systemNamespace, {
  fails: [['a selection', sizer([{ ...selected(REQUESTS), namespaces: ['openshift-dns'] }]), { severity: 'warning' }]],
  passes: [
    ['recommending', sizer([{ ...selected(RECOMMEND), namespaces: ['kube-system'] }])],
    ['a named workload', sizer([{ ...named(REQUESTS), namespaces: ['kube-system'] }])],
    ['a name that only starts alike', sizer([{ ...selected(REQUESTS), namespaces: ['kubeflow'] }])],
  ],
});

describeRule(minAboveMax, {
  fails: [
    ['twice the limit', managing({ ...LIMITS, memory: { min: '2Gi' } }, web()),
      { severity: 'error', field: `${POLICY}.memory.min`, message: /default max of 1024Mi/ }],
    ['twice the request', managing({ ...REQUESTS, containers: { app: { cpu: { min: '500m' } } } }, web()),
      { field: `${POLICY}.containers.app.cpu.min`, message: /default max of 400m/ }],
    ['one workload of a selection', selecting({ ...RECOMMEND, memory: { min: '2Gi' } }, web()), { severity: 'warning' }],
  ],
  passes: [
    ['a min at the default max', managing({ ...LIMITS, memory: { min: '1Gi' } }, web())],
    ['a max of its own', managing({ ...LIMITS, memory: { min: '2Gi', max: '4Gi' } }, web())],
    ['the default min above a small container', managing(LIMITS, web({ resources: { limits: { cpu: '10m', memory: '16Mi' } } }))],
    ['restoring', managing({ ...RESTORE, memory: { min: '2Gi' } }, web())],
  ],
});

describeRule(outsideLimitRange, {
  fails: [
    ['the default min', managing(REQUESTS, web(), limitRange({ min: { cpu: '100m' } })),
      { severity: 'warning', field: `${POLICY}.cpu.min`, message: /by default 80m/, fix: 'set it to "100m"' }],
    ['the default max, once for all workloads',
      selecting(LIMITS, web(), web({}, {}, { name: 'api' }), limitRange({ max: { memory: '768Mi' } })),
      { field: `${POLICY}.memory.max` }],
    ['a given max', managing({ ...LIMITS, cpu: { max: '4' } }, web(), limitRange({ max: { cpu: 2 } })), { message: /^is "4"/ }],
    ['a ratio that a lower request would break', managing(REQUESTS, web(), limitRange({ maxLimitRequestRatio: { memory: 4 } })),
      { field: `${POLICY}.memory.min`, fix: 'set it to "128Mi"' }],
  ],
  passes: [
    ['bounds inside it',
      managing({ ...LIMITS, cpu: { min: '100m', max: '2' } }, web(), limitRange({ min: { cpu: '100m' }, max: { cpu: 2 } }))],
    ['a min that keeps the ratio',
      managing({ ...REQUESTS, memory: { min: '128Mi' } }, web(), limitRange({ maxLimitRequestRatio: { memory: 4 } }))],
    ['its max, where limits stay', managing(REQUESTS, web(), limitRange({ max: { memory: '512Mi' } }))],
    ['recommending', managing(RECOMMEND, web(), limitRange({ min: { cpu: '100m' } }))],
  ],
});

describeRule(idleReclaim, {
  fails: [
    ['the mode requests', managing({ ...REQUESTS, containers: { app: { reclaim: true } } }), { field: `${POLICY}.containers.app.reclaim` }],
    ['Kubernetes 1.33', managing({ ...LIMITS, reclaim: true }), { message: /1\.33/ }, { kubernetesVersion: '1.33' }],
  ],
  passes: [
    ['lowering limits', managing({ ...LIMITS, reclaim: true, containers: { cache: { memory: { min: '64Mi' } } } })],
    ['a policy that only recommends so far', managing({ ...RECOMMEND, reclaim: true })],
  ],
});

describeRule(rivalPolicies, {
  fails: [
    ['one workload twice', [...sizer([named(LIMITS), named(RECOMMEND)]), web()], { severity: 'error', message: /second.*Deployment\/web/ }],
    ['one selection twice, without its pods', sizer([selected(LIMITS), selected(REQUESTS)]), { message: /tier=backend in "shop"/ }],
    ['two selections that meet in a workload', [...sizer([selected(LIMITS), selected(REQUESTS, { app: 'web' })]), web()],
      { severity: 'error', message: /Deployment "web" have both/ }],
  ],
  passes: [
    ['equal policies', [...sizer([selected(LIMITS), selected(LIMITS, { app: 'web' })]), web()]],
    ['a narrower selection',
      [...sizer([selected(LIMITS), selected(REQUESTS, { app: 'web', tier: 'backend' }), selected(RECOMMEND, {})]), web()]],
    ['a workload that settles it', [...sizer([selected(LIMITS), selected(REQUESTS, { app: 'web' }), named(RECOMMEND)]), web()]],
    ['selections that no pod is known to share', sizer([selected(LIMITS), selected(REQUESTS, { app: 'web' })])],
  ],
});

const second = (order: ReturnType<typeof selected>, props = {}) => sizer([order], props, 'second');

describeRule(rivalSizers, {
  fails: [
    ['two on one workload', [...managing(LIMITS, web()), ...second(selected(REQUESTS))],
      { severity: 'error', message: /Deployment "web"/ }],
    ['one that restores what the other resizes', [...selecting(LIMITS), ...second(selected(RESTORE))], { severity: 'error' }],
    ['a selection inside the other\'s, without its pods', [...selecting(LIMITS), ...second(selected(LIMITS, {}))],
      { message: /"sizer" also/ }],
  ],
  passes: [
    ['one that only recommends', [...managing(LIMITS, web()), ...second(selected(RECOMMEND))]],
    ['other pods', [...selecting(LIMITS, web()), ...second(selected(LIMITS, { tier: 'front' }))]],
    ['other nodes',
      [...sizer([selected(LIMITS)], { nodeSelector: { pool: 'a' } }), ...second(selected(LIMITS), { nodeSelector: { pool: 'b' } }), web()]],
  ],
});

describeRule(labelsNotOnPods, {
  fails: [
    ['the labels of the Deployment alone', [...sizer([selected(RECOMMEND, { team: 'a' })]), web({}, {}, { labels: { team: 'a' } })],
      { severity: 'warning', field: 'data["orders.json"].orders[0].labels' }],
  ],
  passes: [
    ['labels that the pods have too', selecting(RECOMMEND, web({}, {}, { labels: { tier: 'backend' } }))],
    ['pods that are deployed elsewhere', [...sizer([selected(RECOMMEND, { team: 'a' })]), web()]],
  ],
});
