import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { ApiObject, Duration, JsonPatch, Size } from 'cdk8s';
import { Construct } from 'constructs';
import fc from 'fast-check';
import { containerOf, ignoredIn, kepler, podOf, synth } from './support';
import { Kepler, KeplerModelStorage, KeplerProps, KeplerTls, KeplerUsageMetric, ModelCatalog } from '../../src/kepler';
import { Env } from '../../src/workload/env';
import { arbitraryKeplerProps } from '../support/arbitrary-kepler';
import { tempFolder } from '../support/synth';

const IMAGE = 'quay.io/sustainable_computing_io/kepler';
const DIGEST = `${IMAGE}@sha256:${'a'.repeat(64)}`;
const MODELS = 'https://raw.githubusercontent.com/sustainable-computing-io/kepler-model-db/3bb4d645243226603b052938f653f94f1ff50878/models/v0.7';

describe('defaults', () => {
  test('names and selectors never change', () => {
    const { objects, all, one } = kepler({ modelServer: {} });
    expect(objects.map(({ kind, metadata }) => `${kind}/${metadata.name}`)).toEqual([
      'ServiceAccount/kepler', 'ClusterRole/test.kepler', 'ClusterRoleBinding/test.kepler', 'Service/kepler',
      'ServiceAccount/kepler-model-server', 'ConfigMap/kepler-model-server',
      'Service/kepler-model-server', 'Deployment/kepler-model-server',
      'ConfigMap/kepler', 'DaemonSet/kepler', 'ConfigMap/kepler-estimator', 'DaemonSet/kepler-estimator',
    ]);
    const ours = { 'app.kubernetes.io/name': 'kepler', 'app.kubernetes.io/instance': 'kepler' };
    expect([...all('DaemonSet'), one('Deployment')].map(({ spec }) => spec.selector.matchLabels)).toEqual([
      { ...ours, 'app.kubernetes.io/component': 'collector', 'cdk8s-efficiency/node-group': 'plain' },
      { ...ours, 'app.kubernetes.io/component': 'collector', 'cdk8s-efficiency/node-group': 'estimator' },
      { ...ours, 'app.kubernetes.io/component': 'model-server' },
    ]);
  });

  test.each(['1.27', '1.28', '1.29', '1.34'])('give no warning on Kubernetes %s', kubernetesVersion => {
    expect(kepler({}, { cluster: { kubernetesVersion } }).warnings).toEqual([]);
    expect(kepler({ modelServer: {} }, { cluster: { kubernetesVersion, openShift: true } }).warnings).toEqual([]);
  });

  test.each(['0.7.10', '0.7.12', '0.8.0', '0.9.0'])('give no warning with release %s', version => {
    expect(kepler({ collector: { version } }).warnings).toEqual([]);
  });

  test('moving the construct changes nothing', () => {
    expect(synth(chart => new Kepler(new Construct(chart, 'nested'), 'kepler')).yaml).toBe(kepler().yaml);
  });

  test('one endpoint covers the collectors', () => {
    const { construct, one } = kepler();
    expect(construct.metricsEndpoint).toEqual({
      jobName: 'kepler', namespace: 'test', podLabels: one('Service').spec.selector,
      portName: 'metrics', port: 9102, path: '/metrics', tls: false,
    });
  });
});

test('any valid props synthesize, to the same bytes each time', () => {
  fc.assert(fc.property(arbitraryKeplerProps, fc.constantFrom('1.27', '1.34'), fc.boolean(), (props, kubernetesVersion, openShift) => {
    const cluster = { kubernetesVersion, openShift };
    expect(kepler(props, { cluster }).yaml).toBe(kepler(props, { cluster }).yaml);
  }), { seed: 2, numRuns: 25 });
});

describe('the collector', () => {
  const off = { cgroupv2: false, bpf: false, counters: false };

  test.each([
    ['0.7.10', { EXPOSE_CGROUP_METRICS: 'false' }],
    ['0.7.12', { EXPOSE_BPF_METRICS: 'false' }],
    ['0.8.0', { EXPOSE_BPF_METRICS: 'false', PROC_DIR: '/host/proc', EXCLUDE_SWAPPER_PROCESS: 'true' }],
  ])('of %s gets the keys that it reads', (version, own) => {
    const { one } = kepler({ gpu: true, collector: { version, sources: off, exposeEstimatedIdlePower: true, verbosity: 3 } });
    expect(one('ConfigMap', 'kepler').data).toEqual({
      BIND_ADDRESS: '0.0.0.0:9102', ENABLE_EBPF_CGROUPID: 'false', EXPOSE_IRQ_COUNTER_METRICS: 'false', MODEL_SERVER_ENABLE: 'false',
      ...own,
    });
    const collector = containerOf(one('DaemonSet', 'kepler'), 'collector');
    expect(collector.image).toBe(`${IMAGE}:release-${version}`);
    expect(collector.args).toEqual([
      '-v=3', '-enable-cgroup-id=false', '-expose-hardware-counter-metrics=false', '-enable-gpu=true', '-expose-estimated-idle-power=true',
    ]);
    expect(collector.volumeMounts.map(({ mountPath }: any) => mountPath).filter((path: string) => path.endsWith('proc')))
      .toEqual('PROC_DIR' in own ? ['/host/proc'] : []);
  });

  const ratioMetrics = { core: KeplerUsageMetric.CPU_CYCLES, dram: KeplerUsageMetric.BPF_PAGE_CACHE_HIT };
  test('of 0.7.10 runs alone, and gets the core and dram ratios', () => {
    const { one, warnings } = kepler({ collector: { version: '0.7.10', ratioMetrics } });
    expect(one('ConfigMap').data).toMatchObject({ CORE_USAGE_METRIC: 'cpu_cycles', DRAM_USAGE_METRIC: 'bpf_page_cache_hit' });
    expect(podOf(one('DaemonSet')).initContainers).toBeUndefined();
    expect(warnings).toEqual([]);
  });

  test.each<[KeplerProps['collector'], RegExp]>([
    [{ ratioMetrics: { core: ratioMetrics.core } }, /ratioMetrics\.core, because Kepler 0\.8\.0 ignores it.*0\.7\.10 was the last/],
    [{ version: '0.7.10', ratioMetrics: { uncore: ratioMetrics.core } }, /ratioMetrics\.uncore.*no known release/],
    [{ version: '0.7.10', ratioMetrics: { dram: ratioMetrics.dram }, sources: { counters: false } }, /without hardware counters/],
    [{ version: '0.7.10', ratioMetrics: { dram: KeplerUsageMetric.BPF_BLOCK_IRQ }, sources: { bpf: false } }, /is not counted/],
    [{ version: '0.7.10', disablePowerMeter: true }, /disablePowerMeter, because Kepler 0\.7\.10 lacks it/],
    [{ sources: { kubelet: false } }, /sources\.kubelet.*0\.6\.1 was the last/],
  ])('leaves out and warns of %j', (collector, message) => {
    const { yaml, warnings } = kepler({ collector });
    expect(warnings).toEqual([expect.stringMatching(message)]);
    expect(yaml).not.toMatch(/USAGE_METRIC|KUBELET|apiserver|power-meter/);
  });

  test('by digest states its release', () => {
    const { one, construct } = kepler({ collector: { image: DIGEST, version: '0.7.12' } });
    expect(construct.version).toBe('0.7.12');
    expect(one('DaemonSet', 'kepler').metadata.annotations).toEqual({ 'cdk8s-efficiency/image-version': '0.7.12' });
  });

  test('takes the workload options in every group', () => {
    const preferred = [{ weight: 1, preference: { matchExpressions: [{ key: 'a', operator: 'Exists' }] } }];
    const { all } = kepler({
      collector: {
        nodeSelector: { team: 'a' },
        affinity: { nodeAffinity: { preferredDuringSchedulingIgnoredDuringExecution: preferred } },
        tolerations: [],
        priorityClassName: 'high',
        podLabels: { cost: 'low' },
        resources: {},
        env: { ENABLE_PROCESS_METRICS: Env.text('true') },
        mountKernelModules: false,
      },
    });
    expect(all('DaemonSet')).toHaveLength(2);
    for (const daemonSet of all('DaemonSet')) {
      expect(podOf(daemonSet)).toMatchObject({
        nodeSelector: { team: 'a' },
        priorityClassName: 'high',
        affinity: { nodeAffinity: { preferredDuringSchedulingIgnoredDuringExecution: preferred } },
      });
      expect(daemonSet.spec.template.metadata.labels.cost).toBe('low');
      expect([podOf(daemonSet).tolerations, containerOf(daemonSet, 'collector').resources]).toEqual([undefined, undefined]);
      expect(containerOf(daemonSet, 'collector').env).toContainEqual({ name: 'ENABLE_PROCESS_METRICS', value: 'true' });
      expect(JSON.stringify(daemonSet)).not.toContain('/lib/modules');
    }
  });

  test.each([['amd64', 'kepler-estimator'], ['arm64', 'kepler']])('kept to %s needs one DaemonSet', (architecture, name) => {
    expect(kepler({ collector: { nodeSelector: { 'kubernetes.io/arch': architecture } } }).one('DaemonSet').metadata.name).toBe(name);
  });

  test('a patch to one group\'s settings rolls that group alone', () => {
    const checksums = (result: ReturnType<typeof kepler>) => result.all('DaemonSet').map(({ spec }) => spec.template.metadata.annotations);
    const patched = synth(chart => {
      const construct = new Kepler(chart, 'kepler');
      construct.nodeGroups[1].configMap.addJsonPatch(JsonPatch.add('/data/SAMPLE_PERIOD_SEC', '10'));
      return construct;
    });
    expect(checksums(patched)[0]).toEqual(checksums(kepler())[0]);
    expect(checksums(patched)[1]).not.toEqual(checksums(kepler())[1]);
  });
});

describe('the estimator', () => {
  test('starts first as a native sidecar from Kubernetes 1.29', () => {
    const daemonSet = kepler({}, { cluster: { kubernetesVersion: '1.29' } }).one('DaemonSet', 'kepler-estimator');
    expect(podOf(daemonSet).initContainers).toMatchObject([{ name: 'download-model' }, {
      command: ['estimator'], restartPolicy: 'Always', startupProbe: { exec: { command: ['test', '-S', '/tmp/estimator.sock'] } },
    }]);
    expect(containerOf(daemonSet, 'collector').command.join(' ')).not.toContain('estimator.sock');
    for (const name of ['collector', 'estimator']) {
      expect(containerOf(daemonSet, name).volumeMounts).toContainEqual({ name: 'socket', mountPath: '/tmp' });
    }
    expect(podOf(daemonSet).volumes).toContainEqual({ name: 'socket', emptyDir: { medium: 'Memory', sizeLimit: '64Mi' } });
  });

  test('before that, a real shell holds the collector until the socket exists, and passes arguments as they are', async () => {
    const pod = podOf(kepler({}, { cluster: { kubernetesVersion: '1.28' } }).one('DaemonSet', 'kepler-estimator'));
    expect(pod.containers.map(({ name }: any) => name)).toEqual(['collector', 'estimator']);

    // Test doubles: echo stands for Kepler, and `sleep` reports each wait instead of taking a second.
    const socket = join(tempFolder(), 's');
    const [shell, ...command] = pod.containers[0].command.map((part: string) =>
      part.replace('/tmp/estimator.sock', socket).replace('/usr/bin/kepler', 'echo')
        .replaceAll('/proc/cpuinfo', '/dev/null').replace('sleep 1', 'echo waiting; read go'));
    const child = spawn(shell, [...command, 'a;$(b) `c`']);
    expect(String(await once(child.stdout, 'data'))).toBe('waiting\n');
    const server = createServer().listen(socket);
    await once(server, 'listening');
    child.stdin.end('\n');
    const output = String(await once(child.stdout, 'data'));
    server.close();
    expect(output).toBe('a;$(b) `c`\n');
  });

  test('can be turned off, which leaves the plain collector its name', () => {
    const { one } = kepler({ estimator: { enabled: false } });
    expect(one('DaemonSet').metadata.name).toBe('kepler');
    expect(JSON.stringify(one('DaemonSet'))).not.toContain('amd64');
    expect(one('ConfigMap').data.MODEL_CONFIG).toBeUndefined();
  });
});

describe('the model server', () => {
  test('serves collectors and estimators, which wait for it', () => {
    const { one, construct } = kepler({ modelServer: {} });
    const url = 'http://kepler-model-server.test.svc:8100';
    expect(construct.modelServer?.url).toBe(url);
    for (const name of ['kepler', 'kepler-estimator']) {
      expect(one('ConfigMap', name).data).toMatchObject({ MODEL_SERVER_ENABLE: 'true', MODEL_SERVER_URL: url });
      expect(podOf(one('DaemonSet', name)).initContainers[0]).toMatchObject({ command: ['curl'], args: expect.arrayContaining([url]) });
    }
    expect(one('ConfigMap', 'kepler-estimator').data.MODEL_CONFIG).toBe('NODE_COMPONENTS_ESTIMATOR=true\nNODE_TOTAL_ESTIMATOR=true\n');
    expect(construct.nodeGroups[1].model).toBeUndefined();
    expect(podOf(one('Deployment')).containers.map(({ command }: any) => command)).toEqual([['model-server']]);
  });

  test.each<[KeplerProps['modelServer'], string, string | undefined]>([
    [{ pipelines: ['*', 'ec2-0.7.11'] }, `${MODELS}/ec2-0.7.11.zip,${MODELS}/specpower-0.7.11.zip`,
      '/best-models?energy-source=rapl-sysfs'],
    [{ pipelines: ['specpower-0.7.11'] }, `${MODELS}/specpower-0.7.11.zip`, '/best-models?energy-source=acpi'],
    [{ pipelines: ['own'], pipelinesBaseUrl: 'http://mirror.example.com/' }, 'http://mirror.example.com/own.zip', undefined],
    [{ pipelines: ['https://example.com/a.zip'] }, 'https://example.com/a.zip', undefined],
  ])('downloads and is probed for %j', (modelServer, urls, probe) => {
    const { one } = kepler({ modelServer });
    expect(one('ConfigMap', 'kepler-model-server').data).toEqual({ INITIAL_PIPELINE_URL: urls });
    expect(containerOf(one('Deployment'), 'model-server').startupProbe.httpGet?.path).toBe(probe);
  });

  test.each([
    [KeplerModelStorage.ephemeral(), { emptyDir: {} }, 'RollingUpdate', 65534],
    [KeplerModelStorage.hostPath('/data'), { hostPath: { path: '/data', type: 'DirectoryOrCreate' } }, 'Recreate', 0],
    [KeplerModelStorage.existingClaim('mine'), { persistentVolumeClaim: { claimName: 'mine' } }, 'Recreate', 65534],
    [KeplerModelStorage.newClaim(Size.gibibytes(5)), { persistentVolumeClaim: { claimName: 'kepler-model-server' } }, 'Recreate', 65534],
  ])('can write to storage %#', (storage, volume, type, user) => {
    const deployment = kepler({ modelServer: { storage } }).one('Deployment');
    expect(podOf(deployment).volumes).toContainEqual({ name: 'models', ...volume });
    expect([deployment.spec.strategy.type, podOf(deployment).securityContext.runAsUser]).toEqual([type, user]);
  });

  test('gets its claim', () => {
    const storage = KeplerModelStorage.newClaim(Size.mebibytes(2048), 'fast');
    expect(kepler({ modelServer: { storage } }).one('PersistentVolumeClaim').spec)
      .toEqual({ accessModes: ['ReadWriteOnce'], storageClassName: 'fast', resources: { requests: { storage: '2Gi' } } });
  });

  test('shares its models and settings with the trainer', () => {
    const onlineTrainer = {
      prometheusUrl: 'https://prometheus:9090', queryStep: Duration.seconds(15), samplingInterval: Duration.hours(1),
    };
    const { one } = kepler({ modelServer: { onlineTrainer } });
    expect(one('ConfigMap', 'kepler-model-server').data).toMatchObject({
      PROM_SERVER: 'https://prometheus:9090', PROM_SSL_DISABLE: 'false', PROM_QUERY_STEP: '15', SAMPLING_INTERVAL: '3600',
    });
    const [server, trainer] = podOf(one('Deployment')).containers;
    expect(trainer).toMatchObject({ command: ['online-trainer'], volumeMounts: server.volumeMounts });
  });

  test('makes a catalogue without strategies pointless', () => {
    expect(ignoredIn(kepler({ modelServer: {}, estimator: { catalog: ModelCatalog.builtIn() } }).warnings))
      .toEqual([expect.stringContaining('the model server chooses')]);
  });
});

test('the cluster\'s mirror and pull secrets reach every pod', () => {
  const { all, one } = kepler({ modelServer: {} }, { cluster: { registryMirror: 'mirror.example.com', imagePullSecrets: ['pull'] } });
  for (const pod of [...all('DaemonSet'), one('Deployment')].map(podOf)) {
    expect(pod.imagePullSecrets).toEqual([{ name: 'pull' }]);
    for (const { image } of [...pod.initContainers ?? [], ...pod.containers]) expect(image).toMatch(/^mirror\.example\.com\/sustainable/);
  }
});

test.each<[KeplerProps, RegExp]>([
  [{ collector: { image: DIGEST } }, /collector\.image is .*does not tell its release.*collector\.version/],
  [{ collector: { image: `${IMAGE}:latest` } }, /does not tell its release/],
  [{ collector: { image: `${IMAGE}:v0.10.0` } }, /power monitor.*KeplerPowerMonitor/],
  [{ collector: { version: '0.7.11' } }, /collector\.version is "0\.7\.11", which is not a supported release/],
  [{ collector: { version: '0.7.10' }, estimator: { enabled: true } }, /estimator is on, but release 0\.7\.10/],
  [{ collector: { version: '0.7.10' }, modelServer: {} }, /modelServer is on, but release 0\.7\.10/],
  [{ collector: { version: '0.7.12' }, tls: KeplerTls.fromSecret('a') }, /cannot serve TLS/],
  [{ collector: { nodeSelector: { 'eks.amazonaws.com/compute-type': 'fargate' } } }, /no real Linux node/],
  [{ collector: { source: {} } as any }, /collector\.source is not a known field; did you mean "sources"/],
  [{ estimator: { image: `${IMAGE}_model_server:v0.7.7` } }, /start differently/],
  [{ estimator: { architectures: [] } }, /architectures is empty/],
  [{ modelServer: { pipelines: ['ec2-0.7.1'] } }, /pipelines\[0\] is "ec2-0\.7\.1".*did you mean "ec2-0\.7\.11"/],
  [{ modelServer: { pipelines: [] } }, /pipelines is empty/],
  [{ modelServer: { pipelines: ['https://example.com/a,b.zip'] } }, /cannot carry its ","/],
  [{ modelServer: { pipelines: ['https://example.com/a.tar'] } }, /ends in "<name>\.zip"/],
  [{ modelServer: { storage: KeplerModelStorage.newClaim(Size.gibibytes(0)) } }, /size is zero/],
  [{ modelServer: { onlineTrainer: {} as any } }, /prometheusUrl is missing/],
  [{ modelServer: { onlineTrainer: { prometheusUrl: 'http://p', queryStep: Duration.millis(1500) } } }, /whole seconds/],
])('refuses bad props %#', (props, message) => {
  expect(() => kepler(props)).toThrow(message);
});

test('refuses bad storage where it is made', () => {
  expect(() => KeplerModelStorage.hostPath('/')).toThrow(/hostPath is "\/"/);
  expect(() => KeplerModelStorage.hostPath('models')).toThrow(/absolute path/);
  expect(() => KeplerModelStorage.existingClaim(undefined as any)).toThrow(/claimName is ""/);
});

test('the pod options reach every workload, and no hook reaches an init container that may have none', () => {
  const lifecycle = { preStop: { exec: { command: ['true'] } } };
  const envFrom = [{ secretRef: { name: 'proxy' } }];
  const terminationGracePeriod = Duration.seconds(7);
  const { all, one, construct } = kepler({
    collector: { terminationGracePeriod, strategy: { type: 'OnDelete' } },
    estimator: { lifecycle, envFrom, strategies: [{}] },
    modelServer: { terminationGracePeriod, strategy: { type: 'Recreate' } },
  });
  expect(all('DaemonSet').map(({ spec }) => spec.updateStrategy)).toEqual(Array(2).fill({ type: 'OnDelete' }));
  expect(one('Deployment').spec.strategy).toEqual({ type: 'Recreate' });
  expect([...all('DaemonSet'), one('Deployment')].map(each => podOf(each).terminationGracePeriodSeconds)).toEqual([7, 7, 7]);
  expect(podOf(one('DaemonSet', 'kepler-estimator')).initContainers.map((each: any) => [each.envFrom, each.lifecycle]))
    .toEqual([[envFrom, undefined], [envFrom, lifecycle]]);
  expect(ApiObject.of(construct)).toBe(construct.nodeGroups[0].daemonSet);
});

describe('on ARM nodes alone', () => {
  const nodeSelector = { 'kubernetes.io/arch': 'arm64' };

  test('an estimator that was asked for is reported as left out', () => {
    expect(kepler({ collector: { nodeSelector } }).warnings).toEqual([]);
    expect(kepler({ collector: { nodeSelector }, estimator: { enabled: true } }).warnings)
      .toEqual([expect.stringContaining('without estimator.enabled, because its image is built for amd64')]);
  });

  test('the stock model server is refused', () => {
    expect(() => kepler({ modelServer: { nodeSelector } })).toThrow(/names arm64, but no architecture meets/);
  });

  test('the kernel\'s name for them is refused', () => {
    expect(() => kepler({ estimator: { architectures: ['aarch64'] } })).toThrow(/architectures\[0\] is "aarch64".*arm64/);
  });
});
