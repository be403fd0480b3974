import { ApiObject, App, Chart, JsonPatch } from 'cdk8s';
import fc from 'fast-check';
import { render } from '../../src/cluster/objects';
import { Field } from '../../src/kube/field';
import { selects } from '../../src/kube/selectors';
import { Checks } from '../../src/stack/checks';
import {
  TunedDeferral, TunedHugePages, TunedNodes, TunedProfile, TunedProfileProps, TunedSchedulingPolicy, TunedSection,
} from '../../src/tuned';
import { PLUGINS } from '../../src/tuned/model/plugins';
import { tunedProps, tunedSelector } from '../support/arbitrary-tuned';
import { synth } from '../support/synth';

const POOL = TunedNodes.machineConfigLabels({ 'machineconfiguration.openshift.io/role': 'worker-rt' });
const newChart = () => new Chart(new App(), 'chart');
const build = (props: TunedProfileProps) => new TunedProfile(newChart(), 'frugal', props);
const specOf = (props: TunedProfileProps): any => render(build(props).resource).spec;
const textOf = (props: TunedProfileProps): string => specOf(props).profile[0].data;

describe('the object', () => {
  test('has these names by default, whatever the chart\'s namespace', () => {
    const { objects, warnings, construct } = synth(chart => new TunedProfile(chart, 'NightBatch'));

    expect(warnings).toEqual([]);
    expect(ApiObject.of(construct)).toBe(construct.resource);
    expect(objects).toEqual([{
      apiVersion: 'tuned.openshift.io/v1',
      kind: 'Tuned',
      metadata: {
        name: 'night-batch',
        namespace: 'openshift-cluster-node-tuning-operator',
        labels: {
          'app.kubernetes.io/component': 'profile',
          'app.kubernetes.io/instance': 'night-batch',
          'app.kubernetes.io/name': 'tuned',
        },
      },
      spec: {
        profile: [{ name: 'night-batch', data: '[main]\ninclude=openshift-node\n' }],
        recommend: [{ profile: 'night-batch', priority: 5, match: [{ label: 'cdk8s-efficiency/tuned-profile', value: 'night-batch' }] }],
      },
    }]);
  });

  test('takes metadata, deferral and operand options', () => {
    const { metadata, spec } = build({
      metadata: { name: 'a.b', namespace: 'nto', annotations: { team: 'x' } },
      profileName: 'My_Profile',
      deferred: TunedDeferral.UPDATE,
      debug: true,
      verbosity: 0,
      reapplySysctl: false,
    }).resource.toJson();

    expect(metadata)
      .toMatchObject({ name: 'a.b', namespace: 'nto', annotations: { 'team': 'x', 'tuned.openshift.io/deferred': 'update' } });
    expect(spec.recommend)
      .toMatchObject([{ profile: 'My_Profile', operand: { debug: true, verbosity: 0, tunedConfig: { reapply_sysctl: false } } }]);
  });

  test('can be the CPE operator\'s reserved profile', () => {
    const { one, warnings } = synth(chart => TunedProfile.autoTuned(chart, 'trial', { sysctl: { 'vm.swappiness': '1' } }));

    expect(warnings).toEqual([]);
    expect(one('Tuned', 'auto-tuned').spec).toEqual({
      profile: [{ name: 'auto-tuned', data: '[main]\ninclude=openshift-node\n\n[sysctl]\nvm.swappiness=1\n' }],
      recommend: [{ profile: 'auto-tuned', priority: 0, match: [{ label: 'profile', value: 'auto-tuned' }] }],
    });
    expect(() => TunedProfile.autoTuned(newChart(), 'trial', { priority: 3 } as object)).toThrow('priority is not a known field');
  });

  test('synthesizes without a warning for random valid props', () => {
    for (const props of fc.sample(tunedProps, { seed: 7, numRuns: 30 })) {
      expect(synth(chart => new TunedProfile(chart, 'random', props)).warnings).toEqual([]);
    }
  });

  test('needs no priorities for a standing profile, a base and two on demand', () => {
    const { warnings, one } = synth(chart => {
      const base = new TunedProfile(chart, 'base', { nodes: TunedNodes.none(), sysctl: { 'vm.swappiness': '1' } });
      new TunedProfile(chart, 'workers', { nodes: TunedNodes.labeled({ 'node-role.kubernetes.io/worker': '' }) });
      new TunedProfile(chart, 'fast', { include: ['openshift-node', base.profileName] });
      new TunedProfile(chart, 'slow');
    });
    expect(warnings).toEqual([]);
    expect(one('Tuned', 'base').spec).toEqual({ profile: [{ name: 'base', data: '[main]\n\n[sysctl]\nvm.swappiness=1\n' }] });
  });

  test('gets a finding for a cluster that is not OpenShift', () => {
    const warningsOn = (openShift: boolean) => synth(chart => new TunedProfile(chart, 'p'), { cluster: { openShift } }).warnings;
    expect([warningsOn(false), warningsOn(true)]).toEqual([[expect.stringContaining('tuned-without-operator')], []]);
  });

  test.each([
    { 'vm.swappiness': '\u201C10\u201D' }, { 'vm.swappiness': '1\u200B0' }, { 'vm.\u200Bswappiness': '10' },
  ])('refuses %j', sysctl => {
    expect(() => synth(chart => new TunedProfile(chart, 'p', { sysctl }))).toThrow(/object-pasted-character[^]*U\+20(1C|0B)/);
  });

  test('is judged by the rules, patches included', () => {
    const patched = () =>
      synth(chart => new TunedProfile(chart, 'p').resource.addJsonPatch(JsonPatch.replace('/spec/recommend/0/priority', 50)));
    expect(patched).toThrow('tuned-priority-shadowed');
  });

  test('can include a profile that is declared external', () => {
    const warningsOf = (external: string) => synth(chart => {
      Checks.of(new TunedProfile(chart, 'p', { include: ['site'] })).declareExternal('TunedProfile', external);
    }).warnings;
    expect(warningsOf('other')).toEqual([expect.stringContaining("declareExternal('TunedProfile', 'site')")]);
    expect(warningsOf('site')).toEqual([]);
  });
});

describe('the text', () => {
  test('keeps the order that matters, and sorts the rest', () => {
    expect(textOf({
      summary: 'Low latency',
      include: ['openshift-node', '-site'],
      variables: [{ name: 'z', value: '2-7' }, { name: 'a', expression: '${f:cpulist_invert:${z}}' }],
      sysctl: { 'vm.swappiness': '10', 'kernel.pid_max': '>4096' },
      modules: { md4: '' },
      vm: { transparentHugepages: TunedHugePages.NEVER, transparentHugepageDefrag: 'never' },
      cpu: { noTurbo: true, governor: 'performance', options: { min_perf_pct: '${z}' } },
      scheduler: {
        cgroups: { b: '1' },
        groups: [{ name: 'z', regex: '^rcu', policy: TunedSchedulingPolicy.FIFO, priority: 11 }, { name: 'a', regex: 'x:y' }],
      },
      bootloader: { cmdline: [{ add: ['nosmt', 'isolcpus=${z}', 'a="b c"'] }, { name: 'a', remove: ['quiet'] }, { name: 'off', add: [] }] },
      sections: [
        TunedSection.cpu({ name: 'slow', devices: ['cpu0', 'cpu1'], priority: -1, boost: false }),
        TunedSection.sysctl({}, { name: 'rt', enabled: false, replace: true, drop: ['a.b', 'c.d'], unameRegex: 'rt' }),
        TunedSection.service({ stalld: 'start,enable' }),
        TunedSection.custom('future', { knob: '1' }),
      ],
    }).split('\n\n')).toEqual([
      '[main]\nsummary=Low latency\ninclude=openshift-node,-site',
      '[variables]\nz=2-7\na=${f:cpulist_invert:${z}}',
      '[modules]\nmd4=',
      '[sysctl]\nkernel.pid_max=>4096\nvm.swappiness=10',
      '[vm]\ntransparent_hugepage.defrag=never\ntransparent_hugepages=never',
      '[scheduler]\ncgroup.b=1\ngroup.z=0:f:11:*:^rcu\ngroup.a=0:*:*:*:x:y',
      '[bootloader]\ncmdline_frugal_1=+nosmt isolcpus=${z} a="b c"\ncmdline_a=-quiet\ncmdline_off=',
      '[slow]\ntype=cpu\npriority=-1\ndevices=cpu0,cpu1\nboost=0',
      '[rt]\ntype=sysctl\nenabled=false\nreplace=true\ndrop=a.b,c.d\nuname_regex=rt',
      '[service]\nservice.stalld=start,enable',
      '[future]\nknob=1',
      '[cpu]\ngovernor=performance\nno_turbo=1\nmin_perf_pct=${z}\ndrop=boost,energy_performance_preference\n',
    ]);
  });

  test.each([...PLUGINS.keys()])('has a typed section for %s', plugin => {
    const factory = plugin.replace(/_(\w)/, (_match, letter) => letter.toUpperCase());
    expect(textOf({ sections: [(TunedSection as any)[factory]({})] })).toMatch(new RegExp(`\n\\[${plugin}\\]\n$`));
  });

  test('writes a dot in a sysctl\'s part as a slash', () => {
    expect(TunedProfile.sysctlKey(['net', 'ipv4', 'conf', 'ext.10', 'rp_filter'])).toBe('net.ipv4.conf.ext/10.rp_filter');
    expect(() => TunedProfile.sysctlKey(['net', 'ext\\.10'])).toThrow('segments[1]');
    expect(() => TunedProfile.sysctlKey(['vm.swappiness'])).toThrow('fewer than two');
  });

  test.each<[string, any, RegExp]>([
    ['a line break', { sysctl: { 'vm.a': '1\n[script]' } }, /frugal: sysctl\["vm.a"\] is .*U\+000A/],
    ['a Unicode line break', { summary: 'a\u2028b' }, /U\+2028/],
    ['outer white space as Python sees it', { cpu: { governor: 'a\u3000' } }, /cpu.governor .*outer white space/],
    ['a comment', { sysfs: { '/sys/a': '"a\u00A0#b"' } }, /would start a comment/],
    ['a function', { sysctl: { 'vm.a': '${f:exec:reboot}' } }, /could run as a function/],
    ['an escaped function', { variables: [{ name: 'a', value: '\\${f:exec:reboot}' }] }, /could run as a function/],
    ['the end of a function after a variable', { sysctl: { 'vm.a': '${dollar}{f:exec:reboot}' } }, /could run as a function/],
    ['the end of a function in a variable', { variables: [{ name: 'a', value: '{f:exec:reboot}' }] }, /could start a function/],
    ['a function in a key', { modules: { '${f:exec:reboot}': '' } }, /only values/],
    ['an equals sign in a key', { sysctl: { 'a=b': '1' } }, /split at "="/],
    ['a key that is a header', { sysctl: { '[script]': '1' } }, /start a section/],
    ['a key that changes the plugin', { sysctl: { type: 'script' } }, /option of the section/],
    ['a reserved section', { sections: [TunedSection.vm({ name: 'DEFAULT' })] }, /reserves/],
    ['a bracket in a name', { vm: { name: 'a]' } }, /vm.name/],
    ['a section twice', { cpu: {}, sections: [TunedSection.cpu({})] }, /section \[cpu\] a second time/],
    ['a key twice', { cpu: { governor: 'a', options: { governor: 'b' } } }, /"governor" of \[cpu\] a second time/],
    ['a misspelt option', { cpu: { governer: 'a' } }, /did you mean "governor"/],
    ['a misspelt prop', { sysctls: {} }, /did you mean "sysctl"/],
    ['two includes in one', { include: ['a,b'] }, /include\[0\]/],
    ['two devices in one', { disk: { devices: ['sda sdb'] } }, /one device/],
    ['no devices', { disk: { devices: [] } }, /devices/],
    ['two kernel arguments in one', { bootloader: { cmdline: [{ add: ['a b'] }] } }, /one kernel argument/],
    ['adding and removing at once', { bootloader: { cmdline: [{ add: ['a'], remove: ['b'] }] } }, /either/],
    ['a variable that reads a file', { variables: [{ name: 'include', value: '/etc/shadow' }] }, /reserves/],
    ['a variable without a value', { variables: [{ name: 'a' }] }, /either/],
    ['a number without plain digits', { net: { mtu: 1e21 } }, /plain digits/],
    ['an invalid profile name', { profileName: 'a b' }, /profile's name/],
  ])('refuses %s', (_name, props, message) => {
    const chart = newChart();
    expect(() => new TunedProfile(chart, 'frugal', props)).toThrow(message);
  });
});

describe('what it includes', () => {
  const ALL = 'drop=boost,energy_perf_bias,energy_performance_preference,min_perf_pct';
  const afterMain = (text: string) => text.split('\n\n').slice(1).join('').trim().split('\n');

  test.each<[TunedProfileProps, string[]]>([
    [{ cpu: { maxPerfPct: 60 } }, ['[cpu]', 'max_perf_pct=60', 'drop=boost,min_perf_pct']],
    [{ cpu: { governor: 'powersave' } }, ['[cpu]', 'governor=powersave', ALL]],
    [{ cpu: { governor: 'performance', maxPerfPct: 100 } }, ['[cpu]', 'governor=performance', 'max_perf_pct=100']],
    [{ cpu: { maxPerfPct: 60, minPerfPct: 100, drop: ['a'] } }, ['[cpu]', 'max_perf_pct=60', 'min_perf_pct=100', 'drop=a,boost']],
    [
      { cpu: { energyPerformancePreference: 'power' } },
      ['[cpu]', 'energy_performance_preference=power', 'governor=schedutil|ondemand|powersave', 'drop=min_perf_pct'],
    ],
    [{ include: ['openshift-node', 'powersave'] }, ['[cpu]', 'drop=min_perf_pct']],
    [{ include: ['powersave'], cpu: { governor: 'powersave' } }, ['[cpu]', 'governor=powersave']],
    [{ vm: { dirtyRatio: 10 } }, ['[vm]', 'dirty_ratio=10', 'drop=dirty_bytes']],
    [{ disk: { name: 'nvme', devices: ['nvme*'] } }, ['[nvme]', 'type=disk', 'devices=nvme*', 'priority=-1']],
  ])('does not undo %j', (props, lines) => expect(afterMain(textOf(props))).toEqual(lines));

  test('may be a construct that comes later, whose settings are kept', () => {
    const { one, warnings } = synth(chart => {
      new TunedProfile(chart, 'child', { include: ['openshift-node', 'base'], cpu: { governor: 'powersave' } });
      new TunedProfile(chart, 'base', { nodes: TunedNodes.none(), cpu: { minPerfPct: 20 }, sysctl: { 'vm.max_map_count': '524288' } });
    });
    const { profile, recommend } = one('Tuned', 'child').spec;
    expect(afterMain(profile[0].data))
      .toEqual(['[cpu]', 'governor=powersave', 'drop=boost,energy_perf_bias,energy_performance_preference']);
    expect([recommend[0].operand, warnings]).toEqual([{ tunedConfig: { reapply_sysctl: false } }, []]);
  });

  test('a sysctl that OpenShift sets too wins, or is refused', () => {
    const operandOf = (value: string, reapplySysctl?: boolean) =>
      synth(chart => new TunedProfile(chart, 'p', { sysctl: { 'fs.inotify.max_user_watches': value }, reapplySysctl }), {
        cluster: { openShift: true },
      }).one('Tuned').spec.recommend[0].operand;
    expect([operandOf('65536'), operandOf('524288')]).toEqual([undefined, { tunedConfig: { reapply_sysctl: false } }]);
    expect(() => operandOf('524288', true)).toThrow(/OpenShift sets it to "65536"/);
  });
});

describe('node selection', () => {
  const matches = (match: any[] | undefined, labels: Record<string, string>): boolean => !match?.length
    || match.some(item => item.label in labels && (item.value ?? labels[item.label]) === labels[item.label] && matches(item.match, labels));
  const expressions = (...matchExpressions: any[]) => TunedNodes.matching({ matchExpressions });
  const numbered = (length: number) => Array.from({ length }, (_item, index) => `n${index}`);

  test('nests what must hold together, with alternatives innermost', () => {
    const nodes = TunedNodes.matching({
      matchLabels: { tier: 'db' },
      matchExpressions: [{ key: 'arch', operator: 'In', values: ['b', 'a'] }, { key: 'ssd', operator: 'Exists' }],
    });
    const alternatives = [{ label: 'arch', value: 'a' }, { label: 'arch', value: 'b' }];
    expect(specOf({ nodes }).recommend).toEqual([
      { profile: 'frugal', priority: 10, match: [{ label: 'ssd', match: [{ label: 'tier', value: 'db', match: alternatives }] }] },
    ]);
  });

  test('selects the nodes that the selector does', () => {
    const cases = fc.sample(fc.tuple(tunedSelector, fc.array(fc.nat(5), { minLength: 4 })), { seed: 8, numRuns: 200 });
    const verdicts = cases.map(([selector, picks]) => {
      const labels = Object.fromEntries(selector.matchExpressions.flatMap((each: any, index) =>
        picks[index] === 5 ? [] : [[each.key, [...each.values ?? [], 'other'].at(picks[index] % 2) ?? 'other']]));
      const selected = matches(specOf({ nodes: TunedNodes.matching(selector) }).recommend[0].match, labels);
      expect(selected).toBe(selects(Field.of(selector), labels));
      return selected;
    });
    expect(new Set(verdicts).size).toBe(2);
  });

  test('leaves match out for a pool', () => {
    expect(specOf({ nodes: POOL }).recommend).toEqual([
      { profile: 'frugal', priority: 10, machineConfigLabels: { 'machineconfiguration.openshift.io/role': 'worker-rt' } },
    ]);
  });

  test.each<[string, TunedProfileProps, RegExp]>([
    ['NotIn', { nodes: expressions({ key: 'a', operator: 'NotIn', values: ['x'] }) }, /nodes.matchExpressions\[0\].operator is NotIn/],
    ['DoesNotExist', { nodes: expressions({ key: 'a', operator: 'DoesNotExist' }) }, /use In or Exists/],
    ['no labels', { nodes: TunedNodes.labeled({}) }, /every node/],
    ['no pool labels', { nodes: TunedNodes.machineConfigLabels({}) }, /no pool/],
    ['a contradiction', { nodes: expressions(...['x', 'y'].map(value => ({ key: 'a', operator: 'In', values: [value] }))) }, /no value/],
    [
      'too many combinations',
      { nodes: expressions(...numbered(3).map(key => ({ key, operator: 'In', values: numbered(7) }))) },
      /343.*256/,
    ],
    ['too many labels', { nodes: expressions(...numbered(33).map(key => ({ key, operator: 'Exists' }))) }, /limit of 32/],
    ['a priority for no nodes', { nodes: TunedNodes.none(), priority: 1 }, /no effect/],
    ['a negative priority', { priority: -1 }, /below the minimum/],
  ])('refuses %s', (_name, props, message) => expect(() => build(props)).toThrow(message));
});

describe('what a switcher needs', () => {
  test.each<[string, TunedProfileProps, object | undefined]>([
    ['the default', {}, { key: 'cdk8s-efficiency/tuned-profile', value: 'frugal' }],
    ['one label', { nodes: TunedNodes.labeled({ a: 'b' }) }, { key: 'a', value: 'b' }],
    ['two labels', { nodes: TunedNodes.labeled({ a: 'b', c: 'd' }) }, undefined],
    ['a pool', { nodes: POOL }, undefined],
  ])('the node label of %s', (_name, props, label) => expect(build(props).nodeLabel).toEqual(label));

  test.each<[string, TunedProfileProps, boolean]>([
    ['sysctls', { sysctl: { 'vm.swappiness': '1' }, deferred: TunedDeferral.UPDATE }, false],
    ['kernel arguments', { bootloader: { cmdline: [{ add: ['nosmt'] }] } }, true],
    ['a stock profile with kernel arguments', { include: ['realtime'] }, true],
    ['deferral of every change', { deferred: TunedDeferral.ALWAYS }, true],
  ])('whether a reboot is needed for %s', (_name, props, needed) => expect(build(props).needsReboot).toBe(needed));

  test('a reboot for the kernel arguments of another construct', () => {
    const chart = newChart();
    const child = new TunedProfile(chart, 'child', { include: ['base'] });
    new TunedProfile(chart, 'base', { nodes: TunedNodes.none(), bootloader: { cmdline: [{ add: ['nosmt'] }] } });
    expect(child.needsReboot).toBe(true);
  });
});

describe('hasSameSettings', () => {
  const [a, b] = [{ name: 'a', value: '1' }, { name: 'b', value: '2' }];
  const [add, remove] = [{ add: ['x'] }, { remove: ['x'] }];
  const [usb, audio, keys] = [TunedSection.usb({}), TunedSection.audio({}), TunedSection.usb({ name: 'keys' })];

  test.each<[string, boolean, TunedProfileProps, TunedProfileProps]>([
    ['names, summaries and nodes', true, { summary: 'a', nodes: POOL }, { priority: 1 }],
    ['the order of keys', true, { cpu: { governor: 'a', boost: true } }, { cpu: { governor: 'a', options: { boost: '1' } } }],
    ['the order of plugins', true, { sections: [usb, audio] }, { sections: [audio, usb] }],
    ['spelt-out defaults', true, { disk: { enabled: true, devices: ['*'], replace: false } }, { disk: {} }],
    ['the default keys of kernel arguments', true, { bootloader: { cmdline: [add] } }, { bootloader: { cmdline: [add] } }],
    ['a value', false, { sysctl: { 'vm.a': '1' } }, { sysctl: { 'vm.a': '2' } }],
    ['the order of includes', false, { include: ['powersave', 'aws'] }, { include: ['aws', 'powersave'] }],
    ['the order of variables', false, { variables: [a, b] }, { variables: [b, a] }],
    ['the order of kernel arguments', false, { bootloader: { cmdline: [add, remove] } }, { bootloader: { cmdline: [remove, add] } }],
    [
      'the keys of kernel arguments',
      false,
      { bootloader: { cmdline: [add] } },
      { bootloader: { cmdline: [{ ...add, name: 'cpu_part' }] } },
    ],
    ['the order of instances', false, { sections: [usb, keys] }, { sections: [keys, usb] }],
  ])('with a difference in %s is %s', (_name, same, left, right) => {
    expect(build(left).hasSameSettings(new TunedProfile(newChart(), 'other', right))).toBe(same);
  });
});
