import { execFile } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { App, Chart } from 'cdk8s';
import { CAMEL_FILE, containerOf, kepler, monitor, podOf } from './support';
import { Kepler, KeplerPodInformer, KeplerPowerMonitor, KeplerProps, KeplerStrategy, ModelCatalog, ModelFilter } from '../../src/kepler';
import { capturingWarnings, tempFile, tempFolder } from '../support/synth';

const run = promisify(execFile);

describe('a model', () => {
  const CHOSEN = 'cdk8s-efficiency/chosen-model';
  const labelsOf = (result: ReturnType<typeof kepler>) => result.all('DaemonSet').map(({ spec }) => spec.template.metadata.labels[CHOSEN]);
  const platform = ModelCatalog.fromCsv(
    tempFile('model_name,features,mae,node_type,feature_group\nA_0,bpf_cpu_time_ms,1,0,BPFOnly\n', 'acpi_AbsPower.csv'), 'https://example.com');

  test.each([{}, { modelServer: {} }, { estimator: { strategies: [{ nodeSelector: { a: 'b' } }] } }])('is not chosen by %j', props => {
    expect(labelsOf(kepler(props))).toEqual([undefined, undefined]);
  });

  test.each<[KeplerStrategy, string]>([
    [{ nodeType: 0 }, 'components'],
    [{ filters: [ModelFilter.between('mae', { max: 50 })] }, 'components'],
    [{ catalog: platform }, 'platform'],
  ])('is chosen by strategy %#, for its nodes alone', (strategy, part) => {
    const result = kepler({ estimator: { strategies: [{ nodeSelector: { a: 'b' }, ...strategy }, {}] } });
    expect(labelsOf(result)).toEqual([undefined, part, undefined]);
    expect(JSON.stringify(result.all('DaemonSet').map(({ spec }) => spec.selector))).not.toContain(CHOSEN);
  });

  test('comes from a pinned commit', () => {
    const revisions = [kepler(), kepler({ modelServer: {} })].flatMap(({ yaml }) => yaml.match(/(?<=kepler-model-db\/)\w+/g));
    expect(new Set(revisions)).toEqual(new Set(['3bb4d645243226603b052938f653f94f1ff50878']));
  });

  test.each(['1.28', '1.34'])('is loaded without a token on %s, by a user that no other pod of ours has', kubernetesVersion => {
    const pod = podOf(kepler({}, { cluster: { kubernetesVersion } }).one('DaemonSet', 'kepler-estimator'));
    const { name } = pod.volumes.find(({ projected }: any) => projected?.sources[0].serviceAccountToken);
    const containers = [...pod.initContainers, ...pod.containers];
    expect(pod.automountServiceAccountToken).toBe(false);
    expect(containers.filter(({ volumeMounts }) => volumeMounts.some((mount: any) => mount.name === name)))
      .toMatchObject([{ name: 'collector' }]);
    expect([0, 65534, undefined]).not.toContain(containers.find(each => each.name === 'estimator').securityContext.runAsUser);
  });

  test('is not fed the idle task', () => {
    expect(kepler().all('ConfigMap').map(({ data }) => data.EXCLUDE_SWAPPER_PROCESS)).toEqual(['true', 'true']);
  });
});

describe('the collector exports energy', () => {
  const X86 = 'flags : fpu sse2';
  const VM = `${X86} hypervisor avx`;
  const ARM = 'Features : fp asimd';

  /** Runs each group's command in a real shell, over a made-up /proc and /sys. Test double: env stands for Kepler. */
  const exportsOn = (cpuinfo: string, props?: KeplerProps, sensor?: string) => {
    const root = tempFolder();
    mkdirSync(join(root, 'hwmon0'));
    writeFileSync(join(root, 'cpuinfo'), `${cpuinfo}\n`);
    if (sensor) writeFileSync(join(root, 'hwmon0', sensor), '1\n');
    return Promise.all(kepler(props).all('DaemonSet').map(async daemonSet => {
      const [program, ...args] = containerOf(daemonSet, 'collector').command
        .map((part: string) => part.replace('/usr/bin/kepler', 'env').replace(/\/proc|\/sys\/class\/hwmon/g, root));
      const { stdout } = await run(program, args, { env: { PATH: process.env.PATH } });
      const off = ['EXPOSE_COMPONENT_POWER=false', 'EXPOSE_CONTAINER_METRICS=false', 'MODEL_CONFIG='];
      return !off.every(line => stdout.split('\n').includes(line));
    }));
  };

  test('by default on bare metal, and on no virtual machine', async () => {
    expect(await Promise.all([exportsOn(X86), exportsOn(ARM, {}, 'power1_input'), exportsOn(VM), exportsOn(ARM)]))
      .toEqual([[true, true], [true, true], [false, false], [false, false]]);
  });

  test('on the virtual machines whose model was chosen', async () => {
    const strategies = [{ nodeSelector: { a: 'b' }, nodeType: 0 }, {}];
    expect(await exportsOn(VM, { estimator: { strategies } })).toEqual([false, true, false]);
  });
});

describe('the power monitor', () => {
  /** Runs the container's command in a real shell. Test double: echo stands for Kepler. */
  const start = async (root: string) => {
    const { command, args } = containerOf(monitor({ nodeSelector: undefined }).one('DaemonSet'), 'kepler');
    const [shell, ...rest] = [...command, ...args].map((part: string) =>
      part.replaceAll('/usr/bin/kepler', 'echo').replace(/\/host\/sys|\/dev\/shm/g, path => root + path));
    return (await run(shell, rest, { env: { PATH: process.env.PATH, NODE_NAME: 'a' } })).stdout;
  };

  test('measures on a node with RAPL', async () => {
    const root = tempFolder();
    mkdirSync(join(root, 'host/sys/class/powercap/intel-rapl:0'), { recursive: true });
    expect(await start(root)).toBe('--config.file=/etc/kepler/config.yaml --kube.enable --kube.node-name=$(NODE_NAME)\n');
  });

  test('stands by on any other, again after a restart, with no level that would hold a figure', async () => {
    const root = tempFolder();
    await start(root);
    const output = await start(root);
    expect(output).toMatch(/no RAPL[^]*--host\.sysfs=\S+ --host\.procfs=\S+ --metrics=vm/);
    expect(output).not.toContain('--kube.enable');
    expect(monitor({ nodeSelector: undefined }).warnings).toEqual([]);
  });

  test('exports nothing about single processes, and no profiler', () => {
    const { config } = monitor();
    expect([config.exporter.prometheus.metricsLevel, config.debug]).toEqual([['node', 'container', 'pod'], undefined]);
  });

  test('is kept off the port that its informer takes', () => {
    expect(() => monitor({ port: 8080 })).toThrow(/8080.*pod informer[^]*another port/);
    expect(monitor({ port: 8080, podInformer: KeplerPodInformer.KUBELET }).warnings).toEqual([]);
  });
});

describe.each([
  ['Kepler', (chart: Chart, props: object, pods = {}) => new Kepler(chart, 'kepler', { ...props, collector: pods })],
  ['KeplerPowerMonitor', (chart: Chart, props: object, pods = {}) => new KeplerPowerMonitor(chart, 'kepler', { ...props, ...pods })],
])('the admission of %s', (_name, build) => {
  const synthesize = (props: object, pods?: object, namespace = 'power') => {
    const app = new App();
    const chart = new Chart(app, 'chart', { namespace });
    build(chart, props, pods);
    const { warnings } = capturingWarnings(() => app.synthYaml());
    return { warnings, quotas: chart.toJson().filter(({ kind }) => kind === 'ResourceQuota') };
  };

  test('is explained once, unless we make the namespace', () => {
    expect(synthesize({}).warnings).toEqual([expect.stringMatching(/createNamespace.*kubectl label namespace power/)]);
    expect(synthesize({ createNamespace: true }).warnings).toEqual([]);
  });

  test('with a system priority class comes with GKE\'s quota', () => {
    const critical = { priorityClassName: 'system-node-critical' };
    expect(synthesize({}, critical).quotas).toMatchObject([{
      metadata: { namespace: 'power' },
      spec: { scopeSelector: { matchExpressions: [{ scopeName: 'PriorityClass', operator: 'In', values: ['system-node-critical'] }] } },
    }]);
    expect([synthesize({}, critical, 'kube-system').quotas, synthesize({}, { priorityClassName: 'high' }).quotas]).toEqual([[], []]);
  });
});

describe('a credential reaches neither the output nor a message', () => {
  const camel = readFileSync(CAMEL_FILE, 'utf8');
  const fromText = (text: string) => () => Kepler.fromFile(new Chart(new App(), 'chart'), 'kepler', tempFile(text));

  test.each<[string, () => unknown]>([
    ['in a Secret beside the resource', fromText(`${camel}---\napiVersion: v1\nkind: Secret\nstringData: {password: hunter2}\n`)],
    ['in a field of the file', fromText('collector: {redfish: {password: hunter2}}')],
    ['in a signed URL', () => ModelCatalog.builtIn('https://example.com/m?token=hunter2')],
    ['in a URL', () => ModelCatalog.builtIn('https://me:hunter2@example.com/m')],
    ['in a URL that cannot be read', () => ModelCatalog.builtIn('https://me:hunter2@example.com/my models')],
    ['in a pipeline\'s URL', () => kepler({ modelServer: { pipelines: ['https://example.com/a.zip?sig=hunter2'] } })],
    ['in the trainer\'s URL', () => kepler({ modelServer: { onlineTrainer: { prometheusUrl: 'https://example.com/?token=hunter2' } } })],
    ['among the props of Redfish', () => monitor({ redfish: { secretName: 'a', password: 'hunter2' } as any })],
  ])('%s', (_name, attempt) => {
    expect(attempt).toThrow(/^(?![^]*hunter2)/);
  });
});
