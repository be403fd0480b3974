import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { App, Chart, Yaml } from 'cdk8s';
import fc from 'fast-check';
import { parse } from 'yaml';
import { readWithTuned } from './tuned-loader';
import { InputError } from '../../src/document/error';
import { parseYaml } from '../../src/document/yaml';
import { TunedProfile, TunedProfileProps, TunedSection } from '../../src/tuned';
import { Ini, parseIni, tidy } from '../../src/tuned/model/ini';
import { hostileText, iniText, tunedProps } from '../support/arbitrary-tuned';
import { synth } from '../support/synth';

const sectionsOf = ({ sections }: Ini) =>
  [...sections.values()].map(({ name, entries }) => [name, [...entries.values()].map(({ key, value }) => [key, value])]);

/** The profile's text as the API server would get it, unless the props are refused. */
function textOf(props: TunedProfileProps | (() => TunedProfileProps)): string | undefined {
  try {
    // Hostile keys are no real sysctls, so the object is written without the rules.
    const { resource } = new TunedProfile(new Chart(new App(), 'chart'), 'case', typeof props === 'function' ? props() : props);
    return parseYaml(Yaml.stringify(resource.toJson()), { dialect: 'kubernetes' })[0].get('spec', 'profile', 0, 'data').text;
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

describe('our parser', () => {
  const texts = fc.sample(iniText, { seed: 1, numRuns: 4000 });
  let loaded: ReturnType<typeof readWithTuned>;
  beforeAll(() => {
    loaded = readWithTuned(texts, 'parse');
  }, 300_000);

  test('reads the same sections, keys and values in the same order', () => {
    const accepted = texts.flatMap((text, index) => loaded[index].sections ? [{ text, sections: loaded[index].sections }] : []);
    expect(accepted.length).toBeGreaterThan(1000);
    for (const { text, sections } of accepted) {
      const ini = parseIni(text);
      expect({ text, errors: ini.errors, sections: sectionsOf(ini) }).toEqual({ text, errors: [], sections });
    }
  });

  test('refuses the same texts, at the same first line', () => {
    const refused = texts.flatMap((text, index) => loaded[index].sections ? [] : [{ text, lines: loaded[index].errorLines }]);
    expect(refused.length).toBeGreaterThan(1000);
    for (const { text, lines } of refused) {
      expect({ text, line: parseIni(text).errors[0]?.line }).toEqual({ text, line: lines?.[0] ?? expect.any(Number) });
    }
  });

  test('tidies a text without changing what TuneD reads', () => {
    const accepted = texts.filter((_text, index) => loaded[index].sections);
    expect(readWithTuned(accepted.map(text => tidy(parseIni(text))), 'parse')).toEqual(loaded.filter(({ sections }) => sections));
  });
});

describe('merged with the real openshift-node, the processor settings of', () => {
  const cpuOf = (text: string) => readWithTuned([text], 'merge')[0].units!.cpu.options;
  const samples = ['docs/tuned.md', 'docs/profile-switcher.md', 'examples/openshift/main.ts'].flatMap(file =>
    Array.from(readFileSync(join(__dirname, '../..', file), 'utf8').matchAll(/\bcpu: (\{[^}]*\})/g), ([, cpu]) => cpu));
  const saving = [...new Set(samples)].filter(sample => !sample.includes('\'performance\''));

  test('a profile as it is usually written are undone', () => {
    expect(cpuOf('[main]\ninclude=openshift-node\n[cpu]\nmax_perf_pct=60\n')).toMatchObject({ max_perf_pct: '60', min_perf_pct: '100' });
    expect(saving.length).toBeGreaterThan(1);
  });

  test.each(saving)('the documented %s are all that is in force', sample => {
    const text = textOf({ cpu: parse(sample) })!;
    const own = [...parseIni(text).sections.get('cpu')!.entries.values()].filter(({ key }) => key !== 'drop');
    expect(own).toHaveLength(Object.keys(parse(sample)).length);
    expect(cpuOf(text)).toEqual(Object.fromEntries(own.map(({ key, value }) => [key, value])));
  });

  test.each<[TunedProfileProps, object]>([
    [{ cpu: { maxPerfPct: 60 } }, { max_perf_pct: '60' }],
    [{ cpu: { energyPerformancePreference: 'power' } }, { governor: 'schedutil|ondemand|powersave' }],
    [{ include: ['openshift-node', 'powersave'] }, { energy_perf_bias: 'powersave|power' }],
  ])('%j have no floor', (props, settings) => {
    const merged = cpuOf(textOf(props)!);
    expect(merged).toMatchObject(settings);
    expect(merged).not.toHaveProperty('min_perf_pct');
  });
});

describe('TuneD reads back', () => {
  test('hostile text exactly as given, or it is refused, and calls no function', () => {
    const key = fc.oneof(hostileText.map(text => `k${text}`), hostileText);
    const settings = fc.dictionary(key, hostileText, { maxKeys: 2, noNullPrototype: true });
    const given = fc.record({
      summary: hostileText,
      variable: hostileText,
      governor: hostileText,
      sysctl: settings,
      sysfs: settings,
      unameRegex: hostileText,
      drop: hostileText.map(text => [`a${text}z`, 'other']),
      argument: hostileText.map(text => `a${text}`),
    });
    const cases = fc.sample(given, { seed: 2, numRuns: 4000 }).flatMap(each => {
      const text = textOf(() => ({
        summary: each.summary,
        variables: [{ name: 'v', value: each.variable }],
        sysctl: each.sysctl,
        cpu: { governor: each.governor },
        bootloader: { cmdline: [{ name: 'z', add: [each.argument] }, { name: 'a', remove: ['quiet'] }] },
        sections: [TunedSection.sysfs(each.sysfs, { name: 'files', unameRegex: each.unameRegex, drop: each.drop })],
      }));
      return text === undefined ? [] : [{ ...each, text }];
    });
    expect(cases.length).toBeGreaterThan(500);
    expect(cases.length).toBeLessThan(3500);

    readWithTuned(cases.map(({ text }) => text), 'load').forEach(({ sections, units, calls }, index) => {
      const { text, summary, variable, governor, sysctl, sysfs, unameRegex, drop, argument } = cases[index];
      const read = Object.fromEntries(sections!.map(([name, entries]) => [name, Object.fromEntries(entries)]));
      expect({ text, read, calls }).toEqual({
        text,
        calls: [],
        read: {
          main: { summary, include: 'openshift-node' },
          variables: { v: variable },
          sysctl,
          bootloader: { cmdline_z: `+${argument}`, cmdline_a: '-quiet' },
          files: { type: 'sysfs', drop: drop.join(), uname_regex: unameRegex, ...sysfs },
          cpu: { governor, drop: expect.stringContaining('min_perf_pct') },
        },
      });
      expect(units!.files).toMatchObject({ type: 'sysfs', enabled: true, replace: false, drop, devices: '*' });
      expect(Object.keys(units!.bootloader.options)).toEqual(['cmdline_z', 'cmdline_a']);
      if (!governor.includes('${v}')) expect(units!.cpu.expanded).toEqual({ governor });
    });
  }, 300_000);

  test('the settings of valid props', () => {
    const cases = fc.sample(tunedProps, { seed: 3, numRuns: 100 }).map(props => ({ ...props, include: undefined }));
    const texts = cases.map(props => synth(chart => new TunedProfile(chart, 'case', props)).one('Tuned').spec.profile[0].data);

    readWithTuned(texts, 'load').forEach(({ units }, index) => {
      const { sysctl, sysfs, modules, cpu, vm, sections = [] } = cases[index];
      expect([units!.sysctl?.options, units!.sysfs?.options, units!.modules?.options]).toEqual([sysctl, sysfs, modules]);
      expect(units!.vm?.options).toEqual(vm && { transparent_hugepages: vm.transparentHugepages });
      expect(units!.cpu?.options).toEqual(cpu && {
        governor: cpu.governor,
        max_perf_pct: cpu.maxPerfPct?.toString(),
        no_turbo: cpu.noTurbo === undefined ? undefined : String(Number(cpu.noTurbo)),
      });
      expect(sections.map((_section, position) => units![`extra-${position}`].type)).toEqual(sections.map(({ _plugin }) => _plugin));
    });
  }, 300_000);

  test('a function only from an expression', () => {
    const text = textOf({ variables: [{ name: 'cores', expression: '${f:calc_isolated_cores:1}' }] });
    expect(readWithTuned([text!], 'load')[0].calls).toEqual(['calc_isolated_cores']);
  });
});
