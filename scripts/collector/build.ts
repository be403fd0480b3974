// Builds the real collector from its Go modules into the tool cache, once. Run on its own, it prints the program's path.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { shortHash } from '../../src/kube/names';
import { ComponentKind, TABLE_VERSION } from '../../src/otel/model/facts/component-table';
import { installFromConda } from '../../test/support/conda';
import { TOOL_CACHE } from '../../test/support/reference';

export const CORE = 'go.opentelemetry.io/collector';
export const CONTRIB = 'github.com/open-telemetry/opentelemetry-collector-contrib';

/** The components that are built, and so the ones whose settings are checked. */
export const MODULES: Readonly<Record<ComponentKind, readonly string[]>> = {
  receivers: [`${CORE}/receiver/otlpreceiver`, ...contrib('receiver', 'filelog', 'hostmetrics', 'prometheus')],
  processors: [
    `${CORE}/processor/batchprocessor`, `${CORE}/processor/memorylimiterprocessor`,
    ...contrib('processor', 'attributes', 'filter', 'k8sattributes', 'resource', 'tailsampling', 'transform'),
  ],
  exporters: [
    `${CORE}/exporter/debugexporter`, `${CORE}/exporter/otlpexporter`, `${CORE}/exporter/otlphttpexporter`,
    ...contrib('exporter', 'loadbalancing', 'prometheus', 'prometheusremotewrite'),
  ],
  connectors: contrib('connector', 'spanmetrics'),
  extensions: [...contrib('extension', 'healthcheck'), `${CONTRIB}/extension/storage/filestorage`],
};

/** The version that the stable modules have in the release `TABLE_VERSION`. */
const STABLE_VERSION = '1.64.0';

/** Most of the time would go to the clouds' service discovery, and to optimizing. */
const FLAGS = ['-trimpath', '-tags=remove_all_sd,enable_kubernetes_sd', '-gcflags=all=-N -l'];

const SOURCES = { 'go.mod': goModule(), 'components.go': goComponents(), 'main.go': readFileSync(join(__dirname, 'main.go'), 'utf8') };
const FOLDER = join(TOOL_CACHE, `otelcol-${TABLE_VERSION}-${shortHash(JSON.stringify([SOURCES, FLAGS]))}`);

/** The path of the program. */
export function buildCollector(): string {
  const program = join(FOLDER, 'otelcol');
  const marker = join(FOLDER, 'built');
  if (!existsSync(marker)) {
    go('build', ...FLAGS, '-o', program, '.');
    writeFileSync(marker, '');
  }
  return program;
}

/** The folder of each Go package in the program. */
export function packageFolders(): Map<string, string> {
  const lines = go('list', ...FLAGS, '-deps', '-f', '{{.ImportPath}}\t{{.Dir}}', '.').trim().split('\n');
  return new Map(lines.map(line => line.split('\t') as [string, string]));
}

function go(...args: string[]): string {
  const program = spawnSync('go', ['version']).error ? join(installFromConda('go', ['go-nocgo']), 'go') : 'go';
  // Test files run side by side, and all but the first wait here.
  const run = (...words: string[]): string => execFileSync('flock', [FOLDER, program, ...words], {
    cwd: FOLDER,
    encoding: 'utf8',
    env: { ...process.env, CGO_ENABLED: '0', GOPROXY: proxiesOf(program) },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  if (!existsSync(join(FOLDER, 'go.sum'))) {
    mkdirSync(FOLDER, { recursive: true });
    for (const [name, text] of Object.entries(SOURCES)) if (!existsSync(join(FOLDER, name))) writeFileSync(join(FOLDER, name), text);
    run('mod', 'tidy');
  }
  return run(...args);
}

/** Without "direct", which clones a whole repository for each module that a proxy lacks. */
function proxiesOf(program: string): string {
  return execFileSync(program, ['env', 'GOPROXY'], { encoding: 'utf8' }).trim().replace(/[,|]direct$/, '');
}

function contrib(kind: string, ...names: string[]): string[] {
  return names.map(name => `${CONTRIB}/${kind}/${name}${kind}`);
}

function goModule(): string {
  const required = [
    ...[`${CORE}/otelcol`, ...Object.values(MODULES).flat()].map(path => `${path} v${TABLE_VERSION}`),
    ...['env', 'file'].map(scheme => `${CORE}/confmap/provider/${scheme}provider v${STABLE_VERSION}`),
  ];
  return `module otelcol\n\ngo 1.25\n\nrequire (\n${required.join('\n')}\n)\n`;
}

function goComponents(): string {
  const own = ['otelcol', 'service/telemetry/otelconftelemetry', ...Object.keys(MODULES).map(kind => kind.slice(0, -1))];
  const packages = [...own.map(path => `${CORE}/${path}`), ...Object.values(MODULES).flat()];
  const fields = Object.entries(MODULES).map(([kind, paths]) => {
    const factories = paths.map(path => `${path.split('/').at(-1)}.NewFactory()`);
    return `${kind[0].toUpperCase()}${kind.slice(1)}: must(otelcol.MakeFactoryMap[${kind.slice(0, -1)}.Factory](${factories.join(', ')})),`;
  });
  return `package main
import (${packages.map(path => JSON.stringify(path)).join('; ')})
const version = "${TABLE_VERSION}"
func factories() (otelcol.Factories, error) {
  return otelcol.Factories{Telemetry: otelconftelemetry.NewFactory(), ${fields.join('\n')}}, nil
}
`;
}

if (require.main === module) console.log(buildCollector());
