import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { App, Chart, ChartProps } from 'cdk8s';
import { parseYaml } from '../../src/document/yaml';
import { TargetCluster, TargetClusterProps } from '../../src/stack/target-cluster';

export interface SynthOptions {
  readonly cluster?: TargetClusterProps;
  readonly chart?: ChartProps;
}

/** Runs a function, and returns what it printed as warnings instead of printing it. */
export function capturingWarnings<T>(run: () => T) {
  const warnings: string[] = [];
  const spy = jest.spyOn(console, 'warn').mockImplementation(text => warnings.push(text));
  try {
    return { result: run(), warnings };
  } finally {
    spy.mockRestore();
  }
}

/** Synthesizes a chart in the namespace `test` with the checks on, and reads the YAML back as kubectl would. */
export function synth<T>(build: (chart: Chart) => T, options: SynthOptions = {}) {
  const app = new App();
  const scope = options.cluster ? new TargetCluster(app, 'cluster', options.cluster) : app;
  const construct = build(new Chart(scope, 'chart', options.chart ?? { namespace: 'test' }));
  const { result: yaml, warnings: printed } = capturingWarnings(() => app.synthYaml());
  // The chart makes no Namespace, so every construct that needs the host asks about its Pod Security level.
  const admissionWarnings = printed.filter(warning => warning.startsWith('warning pod-security-level '));
  const warnings = printed.filter(warning => !admissionWarnings.includes(warning));
  const objects: any[] = parseYaml(yaml, { dialect: 'kubernetes' }).map(({ value }) => value);
  const all = (kind: string) => objects.filter(object => object.kind === kind);

  /** The one object of a kind, or the one of that name. */
  const one = (kind: string, name?: string) => {
    const matching = all(kind).filter(object => name === undefined || object.metadata.name === name);
    if (matching.length !== 1) throw new Error(`expected one ${kind} ${name ?? ''}, found ${matching.length}`);
    return matching[0];
  };
  return { construct, yaml, objects, warnings, admissionWarnings, all, one };
}

let scratch: string | undefined;
afterAll(() => scratch && rmSync(scratch, { recursive: true }));

/** A new folder that is removed after the test file. */
export function tempFolder() {
  scratch ??= mkdtempSync(join(tmpdir(), 'cdk8s-efficiency-'));
  return mkdtempSync(join(scratch, 'case-'));
}

export function tempFile(content: string | Buffer, name = 'input.yaml') {
  const path = join(tempFolder(), name);
  writeFileSync(path, content);
  return path;
}
