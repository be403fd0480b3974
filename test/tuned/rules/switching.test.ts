import { BASE, rule, tuned } from './fixtures';
import { Order, writeOrders, writeRequest } from '../../../src/tuned/model/orders';
import {
  switchElsewhere, switchWithNodeName, undeclaredSwitch, unreadableOrders,
} from '../../../src/tuned/rules/switched-jobs';
import { switchNeedsReboot, switchWithoutEffect, switchWithoutReturn } from '../../../src/tuned/rules/switched-profiles';
import { describeRule } from '../../support/check';

const ORDER: Order = {
  namespace: 'bench',
  profile: 'p',
  nodes: [{ key: 'pool', operator: 'In', values: ['a'] }],
  exclusive: false,
  label: { key: 'example.com/a', value: 'on' },
  timeoutSeconds: 60,
};
const OURS = { 'cdk8s-efficiency/switcher': 'switcher', 'cdk8s-efficiency/switcher-namespace': 'system' };

const configMap = (text: string) =>
  ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'switcher', namespace: 'system' }, data: { 'profile-orders.json': text } });
const orders = configMap(writeOrders([ORDER]));

/** Its profile's label replaces the one that selects the nodes. */
const relabelling = configMap(writeOrders([{ ...ORDER, label: { key: 'pool', value: 'fast' } }]));

function job({ pod = {}, podMetadata = {}, spec = {}, metadata = {} } = {}) {
  const template = {
    metadata: { labels: OURS, annotations: { 'cdk8s-efficiency/profile-request': writeRequest(ORDER) }, ...podMetadata },
    spec: { schedulingGates: [{ name: 'cdk8s-efficiency/tuned-profile' }], ...pod },
  };
  return {
    apiVersion: 'batch/v1',
    kind: 'Job',
    metadata: { name: 'bench', namespace: 'bench', labels: OURS, ...metadata },
    spec: { activeDeadlineSeconds: 60, template, ...spec },
  };
}

const cronJob = ({ metadata, spec }: ReturnType<typeof job>) =>
  ({ apiVersion: 'batch/v1', kind: 'CronJob', metadata, spec: { jobTemplate: { metadata: { labels: metadata.labels }, spec } } });

describeRule(switchWithNodeName, {
  fails: [
    ['a Job', job({ pod: { nodeName: 'n1' } }), { severity: 'error', field: 'spec.template.spec.nodeName', message: /"n1"/ }],
    ['a CronJob', cronJob(job({ pod: { nodeName: 'n1' } })), { field: 'spec.jobTemplate.spec.template.spec.nodeName' }],
  ],
  passes: [['a job without a node', job()], ['a job without the gate', job({ pod: { nodeName: 'n1', schedulingGates: [] } })]],
});

describeRule(undeclaredSwitch, {
  fails: [
    ['another namespace', [orders, job({ metadata: { namespace: 'lab' } })], { severity: 'error', message: /"pool=a".*namespace "lab"/ }],
    ['no namespace', [orders, job({ metadata: { namespace: undefined } })], { severity: 'warning' }],
    ['other nodes', [configMap(writeOrders([{ ...ORDER, nodes: [{ key: 'pool', operator: 'Exists' }] }])), job()], { severity: 'error' }],
    ['a gate without a request', job({ podMetadata: { annotations: {} } }), { field: /profile-request/, message: 'is missing' }],
    ['pods without the labels', job({ podMetadata: { labels: {} } }), { field: 'spec.template.metadata.labels.cdk8s-efficiency/switcher' }],
    ['a job without the labels', cronJob(job({ metadata: { labels: { a: 'b' } } })), { field: /^spec.jobTemplate.metadata.labels/ }],
    ['a Deployment', { ...job(), apiVersion: 'apps/v1', kind: 'Deployment' }, { message: /this is a Deployment/ }],
  ],
  passes: [
    ['a declared request', [orders, job(), cronJob(job())]],
    ['a switcher that is deployed elsewhere', job()],
    ['a job that inherits its pods\' labels', [orders, job({ metadata: { labels: undefined } })]],
    ['a job\'s exported pod', { ...job().spec.template, apiVersion: 'v1', kind: 'Pod', metadata: { name: 'p', ownerReferences: [] } }],
  ],
});

describeRule(unreadableOrders, {
  fails: [
    ['text that is not JSON', configMap('{'), { severity: 'error', message: /not a JSON list of orders/ }],
    ['a later format', configMap('{"version":2,"orders":[]}'), { message: /in format 1/ }],
    ['an empty selector', configMap(writeOrders([{ ...ORDER, nodes: [] }])), { message: /orders\[0], for the profile "p"/ }],
  ],
  passes: [['orders', orders], ['none', configMap(writeOrders([]))]],
});

const inPools = (...pools: string[]) => {
  const nodeSelectorTerms = pools.map(pool => ({ matchExpressions: [{ key: 'pool', operator: 'In', values: [pool] }] }));
  return job({ pod: { affinity: { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } } } } });
};

describeRule(switchElsewhere, {
  fails: [
    ['a nodeSelector', job({ pod: { nodeSelector: { pool: 'b' } } }), { severity: 'error', field: /nodeSelector$/, message: /"pool=a"/ }],
    ['node affinity', inPools('b', 'c'), { field: /nodeSelectorTerms$/ }],
    ['another profile\'s label', [orders, job({ pod: { nodeSelector: { 'example.com/a': 'off' } } })], { message: /example.com\/a=on/ }],
    ['a label that the switch replaces', [relabelling, inPools('a')], { message: /"pool=fast"/ }],
  ],
  passes: [
    ['one term that fits', inPools('b', 'a')],
    ['an unrelated label', job({ pod: { nodeSelector: { zone: 'b' } } })],
    ['the label that the switch sets', [relabelling, inPools('fast')]],
  ],
});

const deferring = (when: string) => tuned({ p: BASE }, [rule()], { annotations: { 'tuned.openshift.io/deferred': when } });
const byRole = configMap(writeOrders([{ ...ORDER, label: { key: 'node-role.kubernetes.io/worker-cnf', value: '' } }]));
const CMDLINE = '[bootloader]\ncmdline_smt=nosmt\n';

describeRule(switchNeedsReboot, {
  fails: [
    ['kernel arguments', [orders, tuned({ p: BASE + CMDLINE })], { severity: 'error', message: /cmdline_smt in "p"/ }],
    ['included ones', [orders, tuned({ p: '[main]\ninclude=boot\n', boot: CMDLINE })], { message: /cmdline_smt in "boot"/ }],
    ['a stock profile\'s', [orders, tuned({ p: '[main]\ninclude=cpu-partitioning\n' })], { message: /of "cpu-partitioning"/ }],
    ['deferral of every change', [orders, deferring('always')], { message: /defers every change/ }],
    ['a role as the label', byRole, { severity: 'warning', message: /worker-cnf.*MachineConfigPool/ }],
  ],
  passes: [
    ['deferral of updates', [orders, deferring('update')]],
    ['a profile that is deployed elsewhere', orders],
    ['another profile\'s kernel arguments', [orders, tuned({ p: BASE, other: CMDLINE })]],
  ],
});

const recommending = (...recommend: object[]) => [orders, tuned({ p: BASE, standing: BASE }, recommend)];
const onValue = (value: string) => rule({ match: [{ label: 'example.com/a', value }] });
const standing = (priority: number, value = 'a') => ({ profile: 'standing', priority, match: [{ label: 'pool', value }] });

describeRule(switchWithoutEffect, {
  fails: [
    ['another value', recommending(onValue('yes')), { severity: 'warning', message: /not recommended/ }],
    ['a standing profile that wins', recommending(rule(), standing(5)), { severity: 'error', message: /"standing" \(priority 5\)/ }],
    ['one that no priority beats', recommending(rule(), standing(0)), { fix: /^choose nodes/ }],
  ],
  passes: [
    ['a standing profile that loses', recommending(onValue('on'), standing(15))],
    ['one for other nodes', recommending(rule(), standing(5, 'b'))],
    ['a label beside another', recommending(rule({ match: [{ label: 'example.com/a', value: 'on', match: [{ label: 'metal' }] }] }))],
    ['a profile that is deployed elsewhere', orders],
  ],
});

const deferringOwn = (when: string, pool = 'a') => [
  orders,
  tuned({ p: BASE }, [rule()]),
  tuned({ standing: BASE }, [standing(15, pool)], { name: 'own', annotations: { 'tuned.openshift.io/deferred': when } }),
];

describeRule(switchWithoutReturn, {
  fails: [['nodes whose own profile is always deferred', deferringOwn('always'), { message: /"pool=a" away from "standing"/ }]],
  passes: [['deferral of updates', deferringOwn('update')], ['other nodes', deferringOwn('always', 'b')], ['the stock profile', orders]],
});
