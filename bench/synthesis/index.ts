import { deepStrictEqual } from 'node:assert';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { quote } from 'shell-quote';
import { parseAllDocuments } from 'yaml';
import { writeChart } from './helm';
import { canonicalJson } from '../../src/kube/json';
import { installFromConda } from '../../test/support/conda';
import { Benchmark } from '../measure';
import { compileLibrary, cpuMsOf, medianCpuMsOf } from '../processes';

const FLEET = 200;

/** Whole processes with the checks on, taking turns: how synthesis grows, and how a fleet compares with `helm template`. */
export const synthesis: Benchmark = async () => {
  const library = compileLibrary();
  const helm = quote([join(installFromConda('helm', ['kubernetes-helm']), 'helm')]);
  const folder = mkdtempSync(join(tmpdir(), 'cdk8s-efficiency-bench-'));
  const ours = (script: string, size: number) => quote([process.execPath, join(__dirname, `${script}.cjs`), library, script, `${size}`]);
  const helmFor = (sites: number) =>
    `for n in ${[...Array(sites).keys()].join(' ')}; do ${helm} template chart --set site=site-$n >helm-$n; done`;
  const objectsIn = (...path: string[]) => parseAllDocuments(readFileSync(join(folder, ...path), 'utf8'), { version: '1.1' })
    .map(document => document.toJS() as object);

  try {
    cpuMsOf(folder, ours('fleet', 1));
    const objects = objectsIn('fleet', readdirSync(join(folder, 'fleet'))[0]);
    writeChart(join(folder, 'chart'), objects, 'site-0');
    // A baseline that wrote something else would prove nothing.
    cpuMsOf(folder, helmFor(1));
    deepStrictEqual(objectsIn('helm-0').map(canonicalJson).sort(), objects.map(canonicalJson).sort());

    const pairs = [
      { name: '300 clusters, against 30', commands: [ours('fleet', 300), ours('fleet', 30)], target: 10 },
      { name: '300 pipelines, against 30', commands: [ours('pipelines', 300), ours('pipelines', 30)], target: 10 },
      { name: `${FLEET} clusters, against helm template for each`, commands: [ours('fleet', FLEET), helmFor(FLEET)], target: 1 },
      { name: `One cluster of ${objects.length} objects, against helm template`, commands: [ours('fleet', 1), helmFor(1)] },
    ];
    return pairs.map(({ commands, ...comparison }) => {
      const [value, baseline] = medianCpuMsOf(folder, commands);
      return { ...comparison, unit: 'CPU ms', value, baseline };
    });
  } finally {
    rmSync(folder, { recursive: true });
  }
};
