import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import {
  COLLECTOR_RELEASES, ESTIMATOR, MODEL_CONFIG_KEYS, MODEL_SERVER, ONLINE_TRAINER, POWER_MONITOR,
} from '../../src/kepler/model/releases';
import { containerOf, kepler, monitor, podOf } from '../kepler/support';
import { arbitraryKeplerProps, arbitraryPowerMonitorProps } from '../support/arbitrary-kepler';
import { referencePath } from '../support/reference';

const lists = JSON.parse(readFileSync(referencePath('notes', 'kepler-keys.json'), 'utf8'));
const python = (program: string) => lists[`${program}@v0.7.12`];
const flagsOf = (container: any): string[] => (container.args ?? []).map((argument: string) => argument.replace(/^-+|=.*/g, ''));
const outside = (names: Iterable<string>, known: string[]) => [...names].filter(name => !known.includes(name));

test.each([...COLLECTOR_RELEASES, POWER_MONITOR])('our table of Kepler $version agrees with the list', release => {
  const { configKeys, flags, keysOverwrittenByFlag = {}, keysParsedWithoutEffect } = lists[`kepler@v${release.version}`];
  expect([release.keys, release.flags]).toEqual([new Set(configKeys), new Set(flags)]);
  expect(Object.fromEntries(release.overwrittenByFlag)).toEqual(keysOverwrittenByFlag);
  // The list of 0.7.10 does not say which keys have no effect.
  if (release.version !== '0.7.10') expect(release.withoutEffect).toEqual(new Set(keysParsedWithoutEffect));
});

test('our tables of the Python programs agree with the lists', () => {
  const dialects = { 'estimator': ESTIMATOR, 'model-server': MODEL_SERVER, 'online-trainer': ONLINE_TRAINER };
  for (const [program, dialect] of Object.entries(dialects)) {
    expect(dialect).toEqual({ keys: new Set(python(program).configKeys), flags: new Set(python(program).flags) });
  }
  expect(MODEL_CONFIG_KEYS).toEqual(new Set(lists['kepler@v0.8.0'].modelConfigKeys));
});

test('Kepler emits only keys and flags that its release reads and honours', () => {
  const versions = new Set<string>();
  for (const props of fc.sample(arbitraryKeplerProps, { seed: 5, numRuns: 80 })) {
    const { construct, all, one } = kepler(props);
    const release = lists[`kepler@v${construct.version}`];
    const dead = [...release.keysParsedWithoutEffect ?? [], ...Object.keys(release.keysOverwrittenByFlag ?? {})];
    versions.add(construct.version);

    for (const daemonSet of all('DaemonSet')) {
      const { data } = one('ConfigMap', daemonSet.metadata.name);
      const modelKeys = data.MODEL_CONFIG?.trim().split(/\s+/).map((line: string) => /^(\w+)=[^=#]+$/.exec(line)?.[1] ?? line) ?? [];
      expect(outside(Object.keys(data), outside(release.configKeys, dead))).toEqual([]);
      expect(outside(modelKeys, release.modelConfigKeys)).toEqual([]);
      expect(outside(flagsOf(containerOf(daemonSet, 'collector')), release.flags)).toEqual([]);
      expect(outside(flagsOf(containerOf(daemonSet, 'estimator') ?? {}), python('estimator').flags)).toEqual([]);
    }
    for (const deployment of all('Deployment')) {
      const { containers } = podOf(deployment);
      const read = containers.flatMap(({ command }: any) => python(command[0]).configKeys);
      expect(outside(Object.keys(one('ConfigMap', deployment.metadata.name).data), read)).toEqual([]);
      for (const container of containers) expect(outside(flagsOf(container), python(container.command[0]).flags)).toEqual([]);
    }
  }
  expect(versions.size).toBe(4);
});

test('KeplerPowerMonitor emits only keys that 0.11.4 reads, with their types, and can set all but those of the pod itself', () => {
  const { configKeyTypes, flags } = lists['kepler@v0.11.4'];
  const isText = (value: unknown) => typeof value === 'string';
  const isOfType: Record<string, (value: any) => boolean> = {
    'bool': value => typeof value === 'boolean',
    'int': Number.isInteger,
    'number': Number.isFinite,
    'string': isText,
    'duration': value => /^\d+m?s$/.test(value),
    'string[]': value => value.every(isText),
    'string|string[]': value => value.every(isText),
    'int[]': value => value.every(Number.isInteger),
    'map<int,int>': value => Object.values(value).every(Number.isInteger),
  };
  const settingsIn = (value: any, path: string): Array<[string, unknown]> => {
    if (path in configKeyTypes || typeof value !== 'object') return [[path, value]];
    if (Array.isArray(value)) return value.flatMap(item => settingsIn(item, `${path}[]`));
    return Object.entries(value).flatMap(([key, item]) => settingsIn(item, path ? `${path}.${key}` : key));
  };

  const seen = new Set<string>();
  for (const props of fc.sample(arbitraryPowerMonitorProps, { seed: 6, numRuns: 150 })) {
    const { config, pod } = monitor(props);
    const settings = settingsIn(config, '');
    expect(settings.filter(([key, value]) => !isOfType[configKeyTypes[key]]?.(value))).toEqual([]);
    expect(outside(flagsOf(pod.containers[0]), flags)).toEqual([]);
    for (const [key] of settings) seen.add(key);
  }
  expect(outside(Object.keys(configKeyTypes), [...seen]))
    .toEqual(['experimental.platform.redfish.nodeName', 'kube.config', 'kube.enabled', 'kube.nodeName']);
});
