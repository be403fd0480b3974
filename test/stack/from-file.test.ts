import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Kepler, OtelCollector, TunedProfile } from '../../src';
import { synth, tempFile } from '../support/synth';

const SECRET = '---\napiVersion: v1\nkind: Secret\nmetadata: {name: tokens}\nstringData: {token: hunter2}\n';

test.each([
  ['Kepler', Kepler, '../docs/files/kepler.yaml'],
  ['OtelCollector', OtelCollector, '../cases/hpa/memory-target-above-limiter/good.yaml'],
  ['TunedProfile', TunedProfile, '../cases/tuned/base-profile-not-included/good.yaml'],
])('%s.fromFile puts a plain Secret neither into the output nor into a message', (_name, type, path) => {
  const text = readFileSync(join(__dirname, path), 'utf8');
  const synthesize = (content: string) => synth(chart => type.fromFile(chart, 'it', tempFile(content)), { cluster: { openShift: true } });
  expect(synthesize(text).objects).not.toEqual([]);

  let outcome: string;
  try {
    const { yaml, warnings } = synthesize(text + SECRET);
    outcome = [yaml, ...warnings].join();
  } catch (error) {
    outcome = String(error);
    expect(outcome).toContain('Secret');
  }
  expect(outcome).not.toContain('hunter2');
});
