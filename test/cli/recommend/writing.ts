import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { globSync } from 'fast-glob';
import { writeSizes } from '../../../src/cli/recommend/write/write';
import { ContainerSize, Recommendation } from '../../../src/rightsizing/model/recommendation';
import { folderWith } from '../support';

export const MI = 2 ** 20;
export const LARGE = { cpuCores: 2, memoryBytes: 1024 * MI };

/** By default for the container `app`, whose CPU request falls from 2 to 250m. */
export function advised(name: string, change: ContainerSize = { cpuCores: 0.25 }, more: Partial<Recommendation> = {}): Recommendation {
  const current = more.current ?? LARGE;
  const usual = { namespace: 'shop', kind: 'Deployment', container: 'app', replicas: 1, heldBack: false, reasons: [] } as const;
  return { ...usual, name, current, recommended: { ...current, ...change }, ...more };
}

export const RESOURCES = '{requests: {cpu: 2, memory: 1Gi}}';

export const deployment = (name: string, { namespace = 'shop', resources = RESOURCES, more = '' } = {}) => `apiVersion: apps/v1
kind: Deployment
metadata: {name: ${name}${namespace && `, namespace: ${namespace}`}}
spec:
  selector: {matchLabels: {app: ${name}}}
  template:
    metadata: {labels: {app: ${name}}}
    spec:
      containers:
        - name: app # the shop
          image: example.org/app:1
          resources: ${resources}
${more}`;

export function contentsOf(folder: string) {
  return Object.fromEntries(globSync('**', { cwd: folder, dot: true }).map(name => [name, readFileSync(join(folder, name), 'utf8')]));
}

/** For `toEqual`: no file changed, and each of so many containers is listed with this reason. */
export const refused = (reason: RegExp, count = 1) =>
  expect.objectContaining({ changed: {}, unplaced: Array(count).fill(expect.stringMatching(reason)) });

/** Writes into a new repository, expects a second run to change nothing, and returns the files that changed. */
export async function writtenTo(files: Record<string, string>, recommendations: Recommendation[], path = '.') {
  const folder = folderWith({ '.git/HEAD': '', ...files });
  const before = contentsOf(folder);
  const { unplaced, notes } = await writeSizes(recommendations, join(folder, path));
  const after = contentsOf(folder);
  expect((await writeSizes(recommendations, join(folder, path))).written).toEqual([]);
  expect(contentsOf(folder)).toEqual(after);
  return {
    folder,
    notes,
    changed: Object.fromEntries(Object.entries(after).filter(([name, text]) => text !== before[name])),
    unplaced: unplaced.map(({ recommendation, reason }) =>
      `${recommendation.name} ${reason?.replaceAll(`${folder}/`, '') ?? 'is undeclared'}`),
  };
}
