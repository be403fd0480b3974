import {
  BASE, inPool, machineConfig, performanceProfile, ROLE, rule, tuned, withData, withMatch, withRule, withSections,
} from './fixtures';
import {
  emptyValue, invalidNestedMatch, matchBesidePool, matchesEveryNode, matchesNoNode, podMatch, widenedMatch,
} from '../../../src/tuned/rules/match';
import { bootWithoutPool, missingOnRealTimeKernel, noSuchPool, overriddenByHost, severalPools } from '../../../src/tuned/rules/pools';
import { shadowedPriority, tiedPriority } from '../../../src/tuned/rules/priorities';
import { describeRule } from '../../support/check';

const role = (name: string) => ({ label: `node-role.kubernetes.io/${name}` });
const nested = (item: unknown) => withMatch({ label: 'a', value: 'x', match: [item] });
const pair = (first: object, second: object) => tuned({ p: BASE, q: BASE }, [rule(first), rule({ profile: 'q', ...second })]);
const node = (labels: object) => ({ apiVersion: 'v1', kind: 'Node', metadata: { name: 'n', labels } });

describeRule(invalidNestedMatch, {
  fails: [
    ['no label', nested({ key: 'gpu' }), { message: /key: "gpu" but no label/ }],
    ['a string', nested('gpu'), { message: /"gpu" but no label/ }],
    ['an unknown field, deep down', nested({ label: 'b', match: [{ label: 'c', values: ['x'] }] }), { fix: 'did you mean "value"?' }],
    ['a value that is no text', nested({ label: 'b', value: true }), { message: /must be text/ }],
    ['an unknown type', nested({ label: 'b', type: 'Pod' }), { message: /"Pod"/ }],
    ['a map for a list', nested({ label: 'b', match: { label: 'c' } }), { message: /must be a list/ }],
  ],
  passes: [['a whole item', nested({ label: 'b', value: '', type: 'node', match: [] })]],
});

describeRule(matchesEveryNode, {
  fails: [
    ['no selector', withRule({ match: undefined }), { message: /missing.*control plane/ }],
    ['an empty list beside a pool', withRule({ ...inPool('rt'), match: [] }), { fix: /^remove match/ }],
  ],
  passes: [['a pool', withRule(inPool('rt'))], ['all nodes, said outright', withMatch({ label: 'kubernetes.io/os' })]],
});

describeRule(widenedMatch, {
  fails: [['all workers beside a label', withMatch(role('worker'), { label: 'gpu' }), { message: /with or without "gpu"/ }]],
  passes: [
    ['nesting', withMatch({ ...role('worker'), match: [{ label: 'gpu' }] })],
    ['two roles', withMatch(role('worker'), role('master'))],
  ],
});

describeRule(matchBesidePool, {
  fails: [['both selectors', withRule({ machineConfigLabels: { [ROLE]: 'rt' } }), { message: /does not narrow/ }]],
  passes: [['a pool alone', withRule(inPool('rt'))]],
});

describeRule(matchesNoNode, {
  fails: [
    ['a value in the label', withMatch({ label: 'tier=db' }), { fix: /only the key/ }],
    ['negation', withMatch({ label: '!gpu' }), { fix: /no negation/ }],
    ['a wildcard', withMatch({ label: 'gpu', value: '*' }), { fix: /leave the value out/ }],
    ['two values at once', nested({ label: 'a', value: 'y' }), { fix: /siblings/ }],
    ['a role with a value', withMatch({ ...role('worker'), value: 'true' }), { severity: 'warning' }],
    ['an empty zone', withMatch({ label: 'topology.kubernetes.io/zone', value: '' }), { message: /never empty/ }],
  ],
  passes: [['an empty role', withMatch({ ...role('worker'), value: '' })], ['a label tested twice', nested({ label: 'a' })]],
});

describeRule(emptyValue, {
  fails: [
    ['a label that nodes have a value for', [withMatch({ label: 'gpu', value: '' }), node({ gpu: 'a100' })], { message: /gpu=a100/ }],
  ],
  passes: [['an empty label', [withMatch({ label: 'gpu', value: '' }), node({ gpu: '' })]]],
});

describeRule(podMatch, {
  fails: [['a nested pod label', nested({ label: 'app', type: 'pod' }), { message: /"app"/ }]],
  passes: [['a node label', withMatch({ label: 'app', type: 'node' })]],
});

describeRule(shadowedPriority, {
  fails: [
    ['a rule behind the catch-all', withRule({ priority: 41 }), { severity: 'error', fix: /below 40/ }],
    ['a tie that the name loses', tuned({ p: BASE }, [rule({ priority: 40 })], { name: 'zoo' }), { message: /openshift-node/ }],
    ['infra nodes behind 30', withRule({ priority: 35, match: [role('infra')] }), { severity: 'error', fix: /below 30/ }],
    ['the master pool behind 30', withRule({ priority: 35, ...inPool('master') }), { severity: 'warning' }],
    ['some nodes behind 30', withRule({ priority: 35, match: [role('control-plane'), role('db')] }), { message: /some of its/ }],
    [
      'a narrow rule behind a wide one',
      pair({}, { priority: 11, match: [{ label: 'example.com/a', value: 'x' }] }),
      { message: /"q" is 11/ },
    ],
    ['the same rule twice in one list', pair({}, {}), { field: 'spec.recommend[1].priority' }],
    ['a PerformanceProfile\'s pool', [performanceProfile('cnf'), withRule({ priority: 25, ...inPool('worker-cnf') })], { fix: /below 20/ }],
    [
      'a patch behind its PerformanceProfile',
      withData('[main]\ninclude=openshift-node-performance-x\n', { priority: 21 }),
      { fix: /below 20/ },
    ],
  ],
  passes: [
    ['other nodes behind 30', withRule({ priority: 39 })],
    ['a narrow rule before a wide one', pair({ match: [{ label: 'example.com/a', value: 'x' }] }, { priority: 11 })],
    ['a rule that keeps some nodes', pair({}, { priority: 11, match: [{ label: 'example.com/a' }, { label: 'b' }] })],
    [
      'a patch at 19',
      [performanceProfile('x'), withData('[main]\ninclude=openshift-node-performance-x\n', { priority: 19, ...inPool('worker-cnf') })],
    ],
  ],
});

describeRule(tiedPriority, {
  fails: [
    ['the control plane at 30', withRule({ priority: 30, match: [role('control-plane')] }), { message: /openshift-control-plane/ }],
    ['any rule at 40', withRule({ priority: 40 }), { message: /openshift-node/ }],
    ['a PerformanceProfile at 20', [performanceProfile('cnf'), withRule({ priority: 20, ...inPool('worker-cnf') })], { message: /-cnf/ }],
    ['a label and all workers', pair({}, { match: [role('worker')] }), { message: /"p" is 10, which ties with "q"/ }],
    ['a label and a zone', pair({}, { match: [{ label: 'topology.kubernetes.io/zone', value: 'a' }] }), { message: /ties/ }],
    ['a narrow rule and a wide one', pair({ match: [{ label: 'example.com/a', value: 'x' }] }, {}), { message: /ties/ }],
  ],
  passes: [
    ['different values', pair({ match: [{ label: 'a', value: 'x' }] }, { match: [{ label: 'a', value: 'y' }] })],
    ['different pools', pair(inPool('a'), inPool('b'))],
    ['workers and the control plane', pair({ match: [role('worker')] }, { match: [role('master')] })],
    ['the same profile', pair({}, { profile: 'p' })],
  ],
});

const BOOT = '[bootloader]\ncmdline_a=+nosmt\n';

describeRule(bootWithoutPool, {
  fails: [
    ['kernel arguments by label', withSections(BOOT), { severity: 'error', message: /cmdline_a=\+nosmt/ }],
    ['inherited ones', tuned({ base: BOOT, p: '[main]\ninclude=base\n' }, [rule()]), { severity: 'error' }],
    ['a label beside the pool', withSections(BOOT, { machineConfigLabels: { [ROLE]: 'rt' } }), { severity: 'warning' }],
    ['a stock profile that needs them', withData('[main]\ninclude=realtime\n'), { severity: 'warning', message: /"realtime"/ }],
  ],
  passes: [
    ['a pool', withSections(BOOT, inPool('rt'))],
    ['dropped ones', tuned({ base: BOOT, p: '[main]\ninclude=base\n[bootloader]\ndrop=cmdline_a\n' }, [rule()])],
    ['a section that is turned off', withData('[main]\ninclude=realtime\n[bootloader]\nenabled=false\n')],
  ],
});

const pool = {
  apiVersion: 'machineconfiguration.openshift.io/v1',
  kind: 'MachineConfigPool',
  metadata: { name: 'rt' },
  spec: { machineConfigSelector: { matchExpressions: [{ key: ROLE, operator: 'In', values: ['worker', 'rt'] }] } },
};
const poolLabels = (machineConfigLabels: object) => withRule({ match: undefined, machineConfigLabels });

describeRule(noSuchPool, {
  fails: [
    ['no labels', poolLabels({}), { severity: 'error' }],
    ['invalid labels', poolLabels({ [ROLE]: 'a,b' }), { severity: 'error' }],
    ['a node label', poolLabels({ 'node-role.kubernetes.io/rt': '' }), { severity: 'warning' }],
    ['labels that no pool accepts', [pool, withRule(inPool('realtime'))], { severity: 'warning', message: /realtime/ }],
  ],
  passes: [['an accepting pool', [pool, withRule(inPool('rt'))]], ['a built-in pool', [pool, withRule(inPool('master'))]]],
});

const edgePool = { ...pool, metadata: { name: 'rt-edge' } };
const booting = (name: string) => withSections('[bootloader]\ncmdline_a=+nosmt\n', inPool(name));

describeRule(severalPools, {
  fails: [
    ['two custom pools', [pool, edgePool, booting('rt')], { severity: 'error', message: /"rt" and "rt-edge" accept/ }],
    ['a pool that inherits from the built-in one', [pool, booting('worker')], { message: /"worker" and "rt" accept/ }],
  ],
  passes: [
    ['one pool', [pool, booting('rt')]],
    ['one pool twice', [pool, pool, booting('rt')]],
    ['no kernel arguments', [pool, edgePool, withRule(inPool('rt'))]],
  ],
});

const realTime = machineConfig('rt', { kernelType: 'realtime' });
const LATENCY = '[main]\ninclude=network-latency\n';

describeRule(missingOnRealTimeKernel, {
  fails: [
    ['a real-time pool', [realTime, withSections('[sysctl]\nnet.core.busy_read=50\n', inPool('rt'))], { field: /busy_read/ }],
    ['the realtime profile', withData('[main]\ninclude=realtime\n[sysctl]\nkernel.numa_balancing=0\n'), { field: /numa_balancing/ }],
    [
      'a real-time PerformanceProfile',
      [
        performanceProfile('x', { realTimeKernel: { enabled: true } }),
        withData('[main]\ninclude=openshift-node-performance-x\n[sysctl]\nnet.core.busy_poll=50\n'),
      ],
      { field: /busy_poll/ },
    ],
    ['inherited ones', [realTime, withData(LATENCY, inPool('rt'))], { fix: /^add drop=kernel.numa_balancing,/ }],
  ],
  passes: [
    ['another kernel', withSections('[sysctl]\nnet.core.busy_read=50\n')],
    ['a condition', [realTime, withSections('[sysctl]\nuname_regex=^(?!.*rt)\nnet.core.busy_read=50\n', inPool('rt'))]],
    [
      'dropping them',
      [realTime, withData(`${LATENCY}[sysctl]\ndrop=kernel.numa_balancing,net.core.busy_read,net.core.busy_poll`, inPool('rt'))],
    ],
  ],
});

const hostFile = (source: string) =>
  machineConfig('db', { config: { storage: { files: [{ path: '/etc/sysctl.d/a.conf', contents: { source } }] } } });
const swappiness = (recommendation: object) => withSections('[sysctl]\nvm.swappiness=10\n', recommendation);
const mapCount = withSections('[sysctl]\nvm.max_map_count=524288\n');

describeRule(overriddenByHost, {
  fails: [
    ['a file of the pool', [hostFile('data:,vm.swappiness%20%3D%2060%0A'), swappiness(inPool('db'))], { message: /"60"/ }],
    ['one of OpenShift', mapCount, { severity: 'error', message: /OpenShift sets it/ }, { openShift: true }],
    ['one in base64', [hostFile(`data:;base64,${btoa('vm.swappiness=1')}`), swappiness({ match: [role('db')] })], { message: /"1"/ }],
  ],
  passes: [
    ['one of OpenShift, on a target that is not declared to be that', mapCount],
    ['another pool', [hostFile('data:,vm.swappiness=60'), swappiness(inPool('web'))]],
    ['the same value', [hostFile('data:,vm.swappiness=10'), swappiness(inPool('db'))]],
    [
      'no reapplying',
      [hostFile('data:,vm.swappiness=60'), swappiness({ ...inPool('db'), operand: { tunedConfig: { reapply_sysctl: false } } })],
    ],
  ],
});
