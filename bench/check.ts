import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { parseAllDocuments, stringify } from 'yaml';
import { listMemory } from './check-list';
import { Comparison, medianCpuMs } from './measure';
import { manifestsIn } from '../src/document/manifests';
import { parseYaml } from '../src/document/yaml';
import { Manifest } from '../src/kube/manifest';
import { cases } from '../test/support/cases';

/** One application in this many is a case's faulty twin. */
const FAULTY_EVERY = 10;

/** The operator reads Tuned objects in this namespace alone, so their copies differ by name. */
const TUNED_NAMESPACE = 'openshift-cluster-node-tuning-operator';

type Application = { good: string; bad: string };

/** Checking a folder, from reading its files to the JSON report, against only parsing the same files. */
export async function checking(): Promise<Comparison[]> {
  const { Checker, format } = compiled();
  const checker = await Checker.with({ strict: false, crds: [], rules: [] });
  const scratch = mkdtempSync(join(tmpdir(), 'cdk8s-efficiency-bench-'));

  const tasksFor = (applications: readonly Application[], objects: number) => {
    const folder = mkdtempSync(join(scratch, 'manifests-'));
    const files = writeCopies(folder, applications, objects);
    const check = () => {
      const report = checker.check([folder]);
      const broken = report.unreadable.length > 0 || report.findings.some(({ rule }) => rule === 'rule-failed');
      if (broken || report.objects !== objects || report.findings.length === 0) throw new Error('the check did not do its work');
      return format(report, 'json', false);
    };
    const parseOnly = () => files.map(file => parseAllDocuments(readFileSync(file, 'utf8')).map(document => document.toJS()));
    return { check, parseOnly };
  };

  try {
    const large = tasksFor(cases, 10_000);
    const embedded = tasksFor(cases.filter(({ good }) => good.includes('kind: OpenTelemetryCollector')).map(asPlainWorkloads), 10_000);
    const ms = medianCpuMs({
      small: tasksFor(cases, 1_000).check,
      large: large.check,
      largeParsed: large.parseOnly,
      embedded: embedded.check,
      embeddedParsed: embedded.parseOnly,
    });
    const times = [
      { name: 'Checking 10,000 objects, against parsing with yaml', value: ms.large, baseline: ms.largeParsed },
      { name: 'Checking 10,000 objects, against 1,000', value: ms.large, baseline: ms.small, target: 12 },
      // The baseline reads each config as one string, while the check has to parse it.
      { name: 'Collectors in ConfigMaps, against parsing with yaml', value: ms.embedded, baseline: ms.embeddedParsed },
    ].map(comparison => ({ ...comparison, unit: 'CPU ms' }));
    return [...times, ...listMemory(scratch)];
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

/** The checker as plain JavaScript. tsx adds work to every closure, which users do not pay for and the baseline would not either. */
function compiled(): typeof import('../src/cli/check/checker') & typeof import('../src/cli/check/formats') {
  const outfile = join(__dirname, '../node_modules/.cache/bench/checker.js');
  const stdin = { contents: 'export * from "./checker"; export * from "./formats";', resolveDir: join(__dirname, '../src/cli/check') };
  buildSync({ stdin, outfile, bundle: true, packages: 'external', platform: 'node' });
  return createRequire(__filename)(outfile);
}

/** One file for each copy of an application, until there are that many objects. */
function writeCopies(folder: string, applications: readonly Application[], objects: number): string[] {
  const files: string[] = [];
  for (let copy = 0, written = 0; written < objects; copy++) {
    const { good, bad } = applications[copy % applications.length];
    // Shifting by the round gives every application its turn at being faulty.
    const isFaulty = (copy + Math.floor(copy / applications.length)) % FAULTY_EVERY === 0;
    const documents = renamed(isFaulty ? bad : good, copy).slice(0, objects - written);
    files.push(join(folder, `${copy}.yaml`));
    writeFileSync(files[copy], documents.join('---\n'));
    written += documents.length;
  }
  return files;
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

/** An application with each collector as Helm renders one: a Deployment and a ConfigMap. */
function asPlainWorkloads({ good, bad }: Application): Application {
  const convert = (yaml: string) => JSON.stringify(manifestsOf(yaml).flatMap(manifest =>
    manifest.kind === 'OpenTelemetryCollector' ? plainCollector(manifest) : [manifest.value]));
  return { good: convert(good), bad: convert(bad) };
}

function plainCollector({ name, namespace, spec }: Manifest): unknown[] {
  const metadata = { name, namespace };
  const config = spec.get('config');
  const container = {
    name: 'collector',
    args: ['--config=/conf/relay.yaml'],
    volumeMounts: [{ name: 'config', mountPath: '/conf' }],
    ...Object.fromEntries(['image', 'env', 'resources'].map(key => [key, spec.get(key).value])),
  };
  const template = {
    metadata: { labels: { app: name } },
    spec: {
      serviceAccountName: spec.get('serviceAccount').value,
      containers: [container],
      volumes: [{ name: 'config', configMap: { name } }],
    },
  };
  return [
    { apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { 'relay.yaml': config.text ?? stringify(config.value) } },
    { apiVersion: 'apps/v1', kind: 'Deployment', metadata, spec: { selector: { matchLabels: { app: name } }, template } },
  ];
}

function manifestsOf(yaml: string): Manifest[] {
  return manifestsIn(parseYaml(yaml, { dialect: 'kubernetes' }));
}
