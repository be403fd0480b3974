import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { quote } from 'shell-quote';
import { stringify } from 'yaml';
import { Benchmark } from './measure';
import { compileLibrary, medianCpuMsOf } from './processes';
import { installFromConda } from '../test/support/conda';

const APPS = 75;
const OVERLAYS = ['dev', 'staging', 'prod'];

/** The `check` command on a repository of 300 kustomizations, against kustomize building its overlays. Each app has one fault. */
export const gitOps: Benchmark = async () => {
  const path = quote([`PATH=${installFromConda('kustomize', ['kustomize'])}`]);
  const check = quote([process.execPath, join(compileLibrary(), 'lib/src/cli/bin.js'), 'check', '--format', 'json', 'apps']);
  const scratch = mkdtempSync(join(tmpdir(), 'cdk8s-efficiency-bench-'));
  try {
    for (let app = 0; app < APPS; app++) writeApp(join(scratch, 'apps'), `app-${app}`);
    const [value, baseline] = medianCpuMsOf(scratch, [
      `export ${path}; ${check} >report.json || [ $? = 1 ]`,
      `export ${path}; for overlay in apps/*/overlays/*; do kustomize build $overlay >/dev/null; done`,
    ]);
    const { findings } = JSON.parse(readFileSync(join(scratch, 'report.json'), 'utf8')) as { findings: Array<{ file: string }> };
    if (findings.filter(({ file }) => file.endsWith('prod/patch.yaml')).length !== APPS) throw new Error('the check did not do its work');
    return [{ name: 'Checking 300 kustomizations, against kustomize alone', unit: 'CPU ms', value, baseline, target: 2 }];
  } finally {
    rmSync(scratch, { recursive: true });
  }
};

function writeApp(apps: string, name: string): void {
  const write = (file: string, value: object): void => {
    mkdirSync(dirname(join(apps, name, file)), { recursive: true });
    writeFileSync(join(apps, name, file), stringify(value, { aliasDuplicateObjects: false }));
  };
  const object = (apiVersion: string, kind: string, spec?: object): object => ({ apiVersion, kind, metadata: { name }, spec });
  const labels = { app: name };
  const container = {
    name: 'app',
    image: 'example.com/app:1.0',
    envFrom: [{ configMapRef: { name } }],
    ports: [{ name: 'http', containerPort: 8080 }],
    readinessProbe: { httpGet: { path: '/ready', port: 'http' } },
    resources: { requests: { cpu: '100m', memory: '128Mi' }, limits: { memory: '256Mi' } },
  };
  const autoscaler = (spec: object): object => object('autoscaling/v2', 'HorizontalPodAutoscaler', spec);
  const base = {
    'account.yaml': object('v1', 'ServiceAccount'),
    'deployment.yaml': object('apps/v1', 'Deployment', {
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: { serviceAccountName: name, containers: [container] } },
    }),
    'service.yaml': object('v1', 'Service', { selector: labels, ports: [{ port: 80, targetPort: 'http' }] }),
    'autoscaler.yaml': autoscaler({ scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name }, maxReplicas: 8 }),
  };
  for (const [file, value] of Object.entries(base)) write(`base/${file}`, value);
  write('base/kustomization.yaml', { resources: Object.keys(base), configMapGenerator: [{ name, literals: ['LOG_LEVEL=info'] }] });
  for (const overlay of OVERLAYS) {
    write(`overlays/${overlay}/kustomization.yaml`, { resources: ['../../base'], namespace: overlay, patches: [{ path: 'patch.yaml' }] });
    write(`overlays/${overlay}/patch.yaml`, autoscaler({ minReplicas: overlay === 'prod' ? 10 : 2 }));
  }
}
