import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { stringify } from 'yaml';
import { Comparison } from './measure';

const LIST_BYTES = 26e6;
const ALLOWED_MIB = 512;

/** Makes a process print its peak resident memory, in KiB. */
const REPORT_PEAK = 'process.on("exit", () => console.error(process.resourceUsage().maxRSS));';

/** The memory of the command on what `kubectl get deployments -A` prints for a large cluster, with one fault near the end. */
export function listMemory(scratch: string): Comparison[] {
  const command = join(__dirname, '../node_modules/.cache/bench/bin.js');
  const entryPoints = [join(__dirname, '../src/cli/bin.ts')];
  buildSync({ entryPoints, outfile: command, bundle: true, packages: 'external', platform: 'node', footer: { js: REPORT_PEAK } });

  const formats = {
    YAML: (list: object) => stringify(list, { indentSeq: false, aliasDuplicateObjects: false }),
    JSON: (list: object) => JSON.stringify(list, undefined, 4),
  };
  return Object.entries(formats).map(([format, write]) => {
    const count = Math.ceil(LIST_BYTES / (write(listOf(100)).length / 100));
    const file = join(scratch, `list.${format.toLowerCase()}`);
    writeFileSync(file, write(listOf(count)));
    const { stdout, stderr } = spawnSync(process.execPath, [command, 'check', '--format', 'json', file], { encoding: 'utf8' });
    if (!stdout || JSON.parse(stdout).findings.length !== 1) throw new Error(`the check did not do its work: ${stderr}`);
    const name = `Checking a List of 26 MB in ${format} (${count} Deployments), against ${ALLOWED_MIB} MiB`;
    return { name, unit: 'peak MiB', value: Number(stderr) / 1024, baseline: ALLOWED_MIB, target: 1 };
  });
}

function listOf(count: number): object {
  return { apiVersion: 'v1', items: Array.from({ length: count }, (_, index) => deployment(index, index === count - 5)), kind: 'List' };
}

function deployment(index: number, faulty: boolean): object {
  const labels = { 'app.kubernetes.io/name': `app-${index}`, 'app.kubernetes.io/part-of': 'shop' };
  const container = {
    name: 'app',
    image: `registry.example.com/shop/app-${index}:1.2.3`,
    env: ['LOG_LEVEL', 'REGION', 'UPSTREAM', 'TIMEOUT'].map(name => ({ name, value: `${name.toLowerCase()}-${index}` })),
    ports: [{ name: 'http', containerPort: 8080, protocol: 'TCP' }],
    readinessProbe: { httpGet: { path: '/ready', port: 'http', scheme: 'HTTP' }, periodSeconds: 10, timeoutSeconds: 1 },
    resources: { requests: { cpu: '100m', memory: faulty ? '1Gi' : '128Mi' }, limits: { memory: '256Mi' } },
  };
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name: `app-${index}`, namespace: `team-${index % 200}`, labels, creationTimestamp: '2026-01-01T00:00:00Z' },
    spec: { replicas: 2, selector: { matchLabels: labels }, template: { metadata: { labels }, spec: { containers: [container] } } },
    status: { availableReplicas: 2, readyReplicas: 2, replicas: 2 },
  };
}
