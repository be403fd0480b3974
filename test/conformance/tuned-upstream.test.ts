import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { TunedProfile } from '../../src/tuned';
import { FUNCTIONS } from '../../src/tuned/model/expansions';
import { performanceProfileNames } from '../../src/tuned/model/operator';
import { MAIN_OPTIONS, PLUGINS, UNIT_OPTIONS } from '../../src/tuned/model/plugins';
import { COMPAT_PROFILES, STOCK_PROFILES } from '../../src/tuned/model/stock';
import { tunedRules } from '../../src/tuned/rules';
import { findingsOf } from '../support/check';
import { referencePath } from '../support/reference';
import { synth } from '../support/synth';

const folder = referencePath('upstream', 'manifests', 'tuned');

/** Every finding on the operator's own manifests. Each is true. */
const WARNINGS: Record<string, string[]> = {
  'nto-example-cpu-partitioning.yaml': ['tuned-bootloader-without-pool'],
  'nto-example-elasticsearch.yaml': ['tuned-pod-match'],
  'nto-example-ingress.yaml': ['tuned-pod-match'],
  'nto-example-realtime.yaml': ['tuned-bootloader-without-pool'],
};

const FLUX_OPT_OUT = 'kustomize.toolkit.fluxcd.io/substitute';

/** The API server drops nulls, and a map that held only nulls means the same as none. */
function meaningOf(value: any): any {
  if (Array.isArray(value)) return value.map(meaningOf);
  if (typeof value !== 'object' || value === null) return value ?? undefined;
  const entries = Object.entries(value).map(([key, item]) => [key, meaningOf(item)])
    .filter(([key, item]) => item !== undefined && key !== FLUX_OPT_OUT);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

describe.each(readdirSync(folder))('%s', file => {
  const text = readFileSync(join(folder, file), 'utf8');

  test('comes out of fromFile with the same meaning', () => {
    const { objects, warnings } = synth(chart => TunedProfile.fromFile(chart, 'tuned', join(folder, file)));
    expect(objects.map(meaningOf)).toEqual([meaningOf(parse(text))]);
    expect(warnings).toHaveLength(WARNINGS[file]?.length ?? 0);
  });

  test('gets only true findings', () => {
    expect(findingsOf(tunedRules, text).map(({ severity, rule }) => [severity, rule]))
      .toEqual((WARNINGS[file] ?? []).map(id => ['warning', id]));
  });
});

test('our tables agree with the reference list of plugins, functions and profiles', () => {
  const reference = JSON.parse(readFileSync(referencePath('notes', 'tuned-plugins.json'), 'utf8'));
  const plugins = [...PLUGINS];

  expect(Object.fromEntries(plugins.map(([name, { anyKey, options }]) => [name, anyKey ? 'any' : options]))).toEqual(reference.plugins);
  expect(Object.fromEntries(plugins.map(([name, { prefixes }]) => [name, prefixes]))).toEqual(reference.optionPrefixes);
  expect([MAIN_OPTIONS, UNIT_OPTIONS, [...FUNCTIONS.keys()]]).toEqual([reference.mainOptions, reference.unitOptions, reference.functions]);
  expect([...STOCK_PROFILES.keys()].sort()).toEqual([...reference.profiles.stock, ...reference.profiles.openshift].sort());
  expect(COMPAT_PROFILES).toEqual(reference.profiles.compatNotInOperatorImage);
  expect(performanceProfileNames('')).toEqual(reference.profiles.performanceProfilePrefixes);
});
