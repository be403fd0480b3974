import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { quote } from 'shell-quote';
import { stringify } from 'yaml';
import { listMemory } from './check-list';
import { Benchmark } from './measure';
import { compileLibrary, medianCpuMsOf } from './processes';
import { manifestsIn } from '../src/document/manifests';
import { parseYaml } from '../src/document/yaml';
import { Manifest } from '../src/kube/manifest';
import { cases } from '../test/support/cases';

/** One file in this many is a case's faulty twin. */
const FAULTY_EVERY = 10;

/** The operator reads Tuned objects in this namespace alone, so their copies differ by name. */
const TUNED_NAMESPACE = 'openshift-cluster-node-tuning-operator';

/** The `check` command, from start to its JSON report: how its time grows, and its memory on one large file. */
export const checking: Benchmark = async () => {
  const command = [join(compileLibrary(), 'lib/src/cli/bin.js'), 'check', '--format', 'json'];
  const scratch = mkdtempSync(join(tmpdir(), 'cdk8s-efficiency-bench-'));
  try {
    const [value, baseline] = medianCpuMsOf(scratch, [10_000, 1_000].map(objects =>
      `${quote([process.execPath, ...command, writeCopies(scratch, objects)])} >report.json || [ $? = 1 ]`));
    const rules = rulesIn(readFileSync(join(scratch, 'report.json'), 'utf8'));
    if (rules.length === 0 || rules.includes('rule-failed')) throw new Error('the check did not do its work');
    return [{ name: 'Checking 10,000 objects, against 1,000', unit: 'CPU ms', value, baseline, target: 12 }, ...listMemory(scratch)];
  } finally {
    rmSync(scratch, { recursive: true });
  }
};

function rulesIn(report: string): string[] {
  return (JSON.parse(report) as { findings: Array<{ rule: string }> }).findings.map(({ rule }) => rule);
}

/** A new folder with one file for each copy of a case, until there are that many objects. */
function writeCopies(scratch: string, objects: number): string {
  const folder = mkdtempSync(join(scratch, 'manifests-'));
  for (let copy = 0, written = 0; written < objects; copy++) {
    const { good, bad } = cases[copy % cases.length];
    // Shifting by the round gives every case its turn at being faulty.
    const isFaulty = (copy + Math.floor(copy / cases.length)) % FAULTY_EVERY === 0;
    const documents = renamed(isFaulty ? bad : good, copy).slice(0, objects - written);
    writeFileSync(join(folder, `${copy}.yaml`), documents.join('---\n'));
    written += documents.length;
  }
  return folder;
}

/** The documents, with a suffix on every name that would otherwise clash with another copy. */
function renamed(yaml: string, copy: number): string[] {
  const manifests = manifestsOf(yaml);
  const names = new Set(manifests.flatMap(({ kind, name, namespace, spec }) => {
    if (kind === 'Tuned') return [name, ...spec.get('profile').items().flatMap(profile => profile.get('name').text ?? [])];
    return [namespace ?? name];
  }));
  names.delete(TUNED_NAMESPACE);
  const suffixed = (key: unknown, value: unknown) => {
    const isName = ['name', 'namespace', 'profile'].includes(String(key)) && typeof value === 'string' && names.has(value);
    return isName ? `${value}-${copy}` : value;
  };
  return manifests.map(({ value }) => stringify(value, suffixed, { version: '1.1', aliasDuplicateObjects: false }));
}

function manifestsOf(yaml: string): Manifest[] {
  return manifestsIn(parseYaml(yaml, { dialect: 'kubernetes' }));
}
