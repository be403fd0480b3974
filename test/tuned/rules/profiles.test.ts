import { BASE, performanceProfile, rule, tuned, withData, withRule, withSections } from './fixtures';
import { absentInclude, absentRecommendation, baseMissing, includeCycle, includeSyntax } from '../../../src/tuned/rules/includes';
import { notInherited, overruledSetting, replacedSection, starvedInstance } from '../../../src/tuned/rules/inheritance';
import { conflictingProfiles, profileName, reservedName, shadowedStockProfile } from '../../../src/tuned/rules/names';
import { ignoredManagementState, invalidDeferral, operatorTooOld, wrongNamespace } from '../../../src/tuned/rules/objects';
import { describeRule } from '../../support/check';

const including = (list: string) => `[main]\ninclude=${list}\n`;
const withInclude = (list: string) => withData(including(list));
const annotated = (annotations: object) => tuned({}, [], { annotations });
const family = (parent: string, child: string) => tuned({ parent, p: including('parent') + child }, [rule()]);

describeRule(includeSyntax, {
  fails: [
    ['an empty include', withInclude(''), { fix: 'remove the line', severity: 'error' }],
    ['a trailing comma', withInclude('openshift-node,'), { fix: 'write include=openshift-node' }],
    ['spaces as separators', withInclude('openshift-node powersave'), { fix: 'write include=openshift-node,powersave', severity: 'error' }],
    ['quotes', withInclude('"openshift-node"'), { fix: 'write include=openshift-node' }],
    ['a space after a comma', withInclude('openshift-node, base'), { severity: 'warning' }],
    ['a semicolon', withInclude('openshift-node;base'), { fix: 'write include=openshift-node,base' }],
  ],
  passes: [['bare commas, optional and computed items', withInclude('a,-b,c${f:virt_check:, d:}')]],
});

describeRule(absentInclude, {
  fails: [
    ['openshift-default', withInclude('openshift-default'), { fix: /use openshift-node/, severity: 'warning' }],
    ['a slip', withInclude('througput-performance'), { fix: 'did you mean "throughput-performance"?' }],
    ['a profile that the image lacks', withInclude('server-powersave'), { fix: /image/ }],
    [
      'a wrongly derived name',
      [performanceProfile('cnf'), withInclude('openshift-node-performance-profile')],
      { fix: /use openshift-node-performance-cnf,/ },
    ],
  ],
  passes: [
    ['stock, optional and computed ones', withInclude('openshift-node,-mine,x${f:exec:hostname}')],
    ['one in another object', [withInclude('base'), tuned({ base: BASE }, [], { name: 'other' })]],
    ['derived ones', [performanceProfile('cnf'), withInclude('openshift-node-performance-cnf,openshift-node-performance-rt-cnf')]],
    ['one declared external', tuned({ p: including('base') }, [], { annotations: { 'cdk8s-efficiency/external': 'TunedProfile/base' } })],
  ],
});

describeRule(absentRecommendation, {
  fails: [
    ['a slip', tuned({ 'kafka-broker': BASE }, [rule({ profile: 'kafka_broker' })]), { fix: 'did you mean "kafka-broker"?' }],
    ['the object\'s name, among several', withRule({ profile: 'p custom' }), { message: /"custom"/ }],
  ],
  passes: [['several that exist', withRule({ profile: 'openshift-node p' })]],
});

describeRule(includeCycle, {
  fails: [
    ['a cycle, once', tuned({ a: including('b'), b: including('c'), c: including('a') }), { message: /a → b → c → a/ }],
    ['a profile that includes itself', withInclude('p'), { message: /p → p/ }],
  ],
  passes: [
    ['a diamond', tuned({ a: including('b,c'), b: including('d'), c: including('d'), d: BASE })],
    ['one\'s own name, for the stock profile', tuned({ powersave: including('powersave') })],
  ],
});

const controlPlaneBaseFor = (role: string) =>
  withData(including('openshift-control-plane'), { match: [{ label: `node-role.kubernetes.io/${role}` }] });

describeRule(baseMissing, {
  fails: [
    ['no include', withData('[sysctl]\nvm.swappiness=1\n'), { message: /"p"/ }],
    ['only a stock profile', withInclude('powersave'), { fix: /first in its "include"/ }],
    ['a stock profile recommended alone', withRule({ profile: 'powersave' }), { fix: /^recommend a profile/ }],
    ['workers on the control plane\'s base', controlPlaneBaseFor('worker'), { message: /workers lose openshift-node/ }],
  ],
  passes: [
    ['infra nodes on the control plane\'s base', controlPlaneBaseFor('infra')],
    ['a base by way of a parent', family(including('openshift-control-plane'), '')],
    ['a base in the recommendation', withData('[vm]\n', { profile: 'openshift-node p' })],
    ['an include that we cannot see', withInclude('elsewhere')],
    ['a profile that is not recommended', tuned({ p: '[vm]\n' })],
  ],
});

describeRule(replacedSection, {
  fails: [['replacing stock sysctls', withData(`${including('virtual-guest')}[sysctl]\nreplace=1\n`), { message: /"virtual-guest"/ }]],
  passes: [['drop, and replacing nothing', withSections('[sysctl]\ndrop=vm.swappiness\n[usb]\nreplace=1\n')]],
});

describeRule(notInherited, {
  fails: [
    ['devices', family('[disk]\ndevices=sdb\n', '[disk]\nelevator=none\n'), { fix: /^add devices=sdb/ }],
    ['enabled', family('[usb]\nenabled=false\n', '[usb]\nautosuspend=1\n'), { message: /becomes enabled=true/ }],
    ['type', family('[net]\ntype=sysctl\n', '[net]\n'), { fix: /^add type=sysctl/ }],
  ],
  passes: [['repeating them', family('[fast]\ntype=disk\ndevices=sdb\n', '[fast]\ntype=disk\ndevices=*\n')]],
});

const openShift = { openShift: true };
const ceiling = withSections('[cpu]\nmax_perf_pct=60\n');

describeRule(overruledSetting, {
  fails: [
    ['a ceiling below the inherited floor', ceiling, { fix: 'add drop=boost,min_perf_pct under [cpu]' }, openShift],
    ['a hint under the inherited governor',
      withSections('[cpu]\nenergy_performance_preference=power\n'), { fix: /^add governor=/ }, openShift],
    ['a floor of the user\'s own base', family('[cpu]\nmin_perf_pct=100\n', '[cpu]\nmax_perf_pct=60\n'), { fix: /drop=min_perf_pct / }],
  ],
  passes: [
    ['a shipped floor, on a target that is not declared to be OpenShift', ceiling],
    ['dropping the rivals', withSections('[cpu]\nmax_perf_pct=60\ndrop=boost,min_perf_pct\n'), openShift],
    ['replacing the section', withSections('[cpu]\nreplace=1\ngovernor=powersave\n'), openShift],
    ['full speed', withSections('[cpu]\ngovernor=performance\n'), openShift],
  ],
});

describeRule(starvedInstance, {
  fails: [
    ['an instance after one for all', withSections('[usb]\n[keys]\ntype=usb\ndevices=1-1\nautosuspend=0\n'), { fix: /priority=-1/ }],
    ['one before an inherited section', withSections('[fast]\ntype=disk\ndevices=sdb\napm=1\n[disk]\napm=2\n'), { message: /\[disk\]/ }],
  ],
  passes: [
    ['the narrow one first', withSections('[keys]\ntype=usb\ndevices=1-1\nautosuspend=0\n[usb]\nautosuspend=1\n')],
    ['a priority', withSections('[disk]\napm=2\n[fast]\ntype=disk\ndevices=sdb\npriority=-1\napm=1\n')],
  ],
});

describeRule(profileName, {
  fails: [
    ...['my profile', 'a/b', '..', '-a', 'é']
      .map((name): [string, object, object] => [name, tuned({ [name]: BASE }), { message: /cannot load/ }]),
    ['commas in a recommendation', withRule({ profile: 'a,b' }), { fix: /spaces/ }],
  ],
  passes: [['all that TuneD takes', tuned({ 'My_profile-1.2': BASE }, [rule({ profile: 'a b' })])]],
});

describeRule(conflictingProfiles, {
  fails: [
    ['two contents', [tuned({ p: BASE }), tuned({ p: `${BASE}\n` }, [], { name: 'other' })], { object: /other$/, message: /custom/ }],
    ['a derived profile', [performanceProfile('x'), tuned({ 'openshift-node-performance-x': BASE })], { message: /derives/ }],
    ['the operator\'s own profile', tuned({ openshift: BASE }), { message: /operator's own/ }],
  ],
  passes: [['the same bytes', [tuned({ p: BASE }), tuned({ p: BASE }, [], { name: 'other' })]]],
});

describeRule(shadowedStockProfile, {
  fails: [['a stock name', tuned({ 'throughput-performance': BASE }), { message: /hides/ }]],
  passes: [['extending the stock profile', tuned({ 'openshift-node': BASE })]],
});

describeRule(reservedName, {
  fails: [
    ['default', tuned({ p: BASE }, [], { name: 'default' }), { message: /overwrites/ }],
    ['rendered', tuned({}, [], { name: 'rendered' }), { message: /deletes/ }],
  ],
  passes: [
    ['default for its state', tuned({}, [], { name: 'default' }, { managementState: 'Removed' })],
    [
      'default as exported',
      tuned({ openshift: including('openshift') }, [{ profile: 'openshift-node', priority: 40 }], { name: 'default' }),
    ],
  ],
});

describeRule(wrongNamespace, {
  fails: [['another namespace', tuned({}, [], { namespace: 'databases' }), { message: /"databases"/ }]],
  passes: [['the operator\'s', tuned({})], ['one left to whoever applies it', tuned({}, [], { namespace: undefined })]],
});

describeRule(ignoredManagementState, {
  fails: [['a state on a custom object', tuned({}, [], {}, { managementState: 'Unmanaged' }), { message: /"Unmanaged"/ }]],
  passes: [['one on the default object', tuned({}, [], { name: 'default' }, { managementState: 'Unmanaged' })]],
});

describeRule(invalidDeferral, {
  fails: [
    ['true', annotated({ 'tuned.openshift.io/deferred': 'true' }), { fix: 'use "always" or "update"' }],
    ['another case', annotated({ 'tuned.openshift.io/deferred': 'Always' }), { fix: 'did you mean "always"?' }],
    ['a misspelt key', annotated({ 'tuned.openshift.io/defered': 'always' }), { message: 'does not defer changes' }],
    ['a label', tuned({}, [], { labels: { 'tuned.openshift.io/deferred': 'always' } }), { field: /labels/ }],
  ],
  passes: ['always', 'update', 'never'].map(value => [value, annotated({ 'tuned.openshift.io/deferred': value })]),
});

describeRule(operatorTooOld, {
  fails: [
    ['deferral on 1.29', annotated({ 'tuned.openshift.io/deferred': 'update' }), { message: /4.17/ }, { kubernetesVersion: '1.29' }],
    ['verbosity on 1.30', withRule({ operand: { verbosity: 2 } }), { message: /4.18/ }, { kubernetesVersion: '1.30' }],
  ],
  passes: [['verbosity on 1.31', withRule({ operand: { verbosity: 2 } }), { kubernetesVersion: '1.31' }]],
});
