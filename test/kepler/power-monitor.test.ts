import { ApiObject, Duration } from 'cdk8s';
import fc from 'fast-check';
import { ignoredIn, monitor } from './support';
import {
  KeplerDebugCollector, KeplerLogFormat, KeplerLogLevel, KeplerMetricLevel, KeplerPodInformer, KeplerPowerMonitor,
  KeplerPowerMonitorProps, KeplerRaplZone,
} from '../../src/kepler';
import { arbitraryPowerMonitorProps } from '../support/arbitrary-kepler';
import { synth } from '../support/synth';

test('names and selectors never change', () => {
  const { objects, one } = monitor();
  expect(objects.map(({ kind, metadata }) => `${kind}/${metadata.name}`)).toEqual([
    'ServiceAccount/kepler', 'ClusterRole/test.kepler', 'ClusterRoleBinding/test.kepler', 'Service/kepler',
    'ConfigMap/kepler', 'DaemonSet/kepler',
  ]);
  expect(one('DaemonSet').spec.selector.matchLabels).toEqual({
    'app.kubernetes.io/name': 'kepler', 'app.kubernetes.io/instance': 'kepler', 'app.kubernetes.io/component': 'power-monitor',
  });
});

test('by default it reads RAPL, unprivileged, and gets its node\'s name by flag', () => {
  const { config, pod, warnings } = monitor();
  expect(config).toEqual({
    host: { sysfs: '/host/sys', procfs: '/host/proc' },
    exporter: { prometheus: { enabled: true, metricsLevel: ['node', 'container', 'pod'] } },
    web: { listenAddresses: [':28282'] },
    kube: { podInformer: { mode: 'apiserver' } },
  });
  expect(pod.containers[0]).toMatchObject({
    image: 'quay.io/sustainable_computing_io/kepler:v0.11.4',
    args: ['--config.file=/etc/kepler/config.yaml', '--kube.enable', '--kube.node-name=$(NODE_NAME)'],
  });
  expect(pod.containers[0].securityContext).toEqual({
    allowPrivilegeEscalation: false,
    readOnlyRootFilesystem: true,
    capabilities: { drop: ['ALL'], add: ['SYS_PTRACE'] },
    appArmorProfile: { type: 'Unconfined' },
    seLinuxOptions: { type: 'spc_t' },
  });
  expect(warnings).toEqual([]);
});

test.each([
  ['1.29', 'unconfined', undefined],
  ['1.30', undefined, { type: 'Unconfined' }],
])('on Kubernetes %s, AppArmor lets it inspect the node\'s processes', (kubernetesVersion, annotation, field) => {
  const { one } = synth(chart => new KeplerPowerMonitor(chart, 'power'), { cluster: { kubernetesVersion } });
  const { metadata, spec: { containers: [{ name, securityContext }] } } = one('DaemonSet').spec.template;
  expect(metadata.annotations[`container.apparmor.security.beta.kubernetes.io/${name}`]).toBe(annotation);
  expect(securityContext.appArmorProfile).toEqual(field);
});

test('kept to nodes without RAPL it warns, and invents no readings', () => {
  const { warnings, config } = monitor({ nodeSelector: { 'kubernetes.io/arch': 'arm64' } });
  expect(warnings).toEqual([expect.stringContaining('RAPL')]);
  expect(config.dev).toBeUndefined();
});

test('every setting reaches its key', () => {
  const { config, construct, warnings } = monitor({
    port: 9000,
    gpu: true,
    gpuIdlePowerWatts: 17.5,
    metricLevels: [KeplerMetricLevel.POD, KeplerMetricLevel.NODE],
    raplZones: [KeplerRaplZone.DRAM, KeplerRaplZone.PACKAGE],
    redfish: { secretName: 'bmcs' },
    interval: Duration.minutes(1),
    staleness: Duration.millis(1500),
    maxTerminated: -1,
    minTerminatedEnergyJoules: 0,
    podInformer: KeplerPodInformer.KUBELET,
    podPollInterval: Duration.seconds(30),
    stdoutExporter: true,
    debugCollectors: [KeplerDebugCollector.PROCESS],
    pprof: true,
    logLevel: KeplerLogLevel.WARN,
    logFormat: KeplerLogFormat.JSON,
  });
  expect(config).toEqual({
    log: { level: 'warn', format: 'json' },
    host: { sysfs: '/host/sys', procfs: '/host/proc' },
    monitor: { interval: '60s', staleness: '1500ms', maxTerminated: -1, minTerminatedEnergyThreshold: 0 },
    rapl: { zones: ['package', 'dram'] },
    exporter: { stdout: { enabled: true }, prometheus: { enabled: true, debugCollectors: ['process'], metricsLevel: ['node', 'pod'] } },
    web: { listenAddresses: [':9000'] },
    debug: { pprof: { enabled: true } },
    kube: { podInformer: { mode: 'kubelet', pollInterval: '30s' } },
    experimental: {
      platform: { redfish: { enabled: true, configFile: '/etc/kepler-redfish/redfish.yaml', httpTimeout: '5s' } },
      gpu: { enabled: true, idlePower: 17.5 },
    },
  });
  expect(construct.metricsEndpoint.port).toBe(9000);
  expect(ignoredIn(warnings)).toEqual([]);
});

test('hwmon keeps labels as text and indexes as numbers', () => {
  const zones = ['on', 'a\ndev: {}'];
  const rule = { name: 'ina', pairings: [{ voltage: 1, current: 2 }], skipVoltages: [0] };
  const { config, text } = monitor({ hwmon: { zones, chipRules: [rule] } });
  expect(config.experimental).toEqual({ hwmon: { enabled: true, zones, chipRules: [{ ...rule, pairings: { 1: 2 } }] } });
  expect(text).toMatch(/pairings:\n +1: 2$/m);
  expect(text).toContain('"on"');
});

test('Redfish credentials stay in their Secret, and the GPU driver is mounted', () => {
  const { pod } = monitor({ redfish: { secretName: 'bmcs', secretKey: 'all.yaml' }, gpu: true, gpuDriverPath: '/opt/nvidia' });
  expect(pod.volumes).toContainEqual({
    name: 'redfish', secret: { secretName: 'bmcs', items: [{ key: 'all.yaml', path: 'redfish.yaml' }] },
  });
  expect(pod.volumes).toContainEqual({ name: 'nvidia-driver', hostPath: { path: '/opt/nvidia', type: 'DirectoryOrCreate' } });
  expect(pod.containers[0].env).toContainEqual({ name: 'LD_LIBRARY_PATH', value: expect.stringContaining('/run/nvidia/driver/usr/lib64') });
});

test.each([
  [KeplerPodInformer.API_SERVER, [['pods']]],
  [KeplerPodInformer.KUBELET, [['nodes', 'nodes/proxy']]],
  [KeplerPodInformer.NONE, []],
])('the informer %s gets only its own rights', (podInformer, resources) => {
  const { all, pod } = monitor({ podInformer });
  expect(all('ClusterRole').flatMap(({ rules }) => rules.map((rule: any) => rule.resources))).toEqual(resources);
  expect([pod.automountServiceAccountToken, pod.containers[0].args.includes('--kube.enable')]).toEqual(Array(2).fill(resources.length > 0));
});

test('takes a strategy, and is patched through its DaemonSet', () => {
  const { one, construct } = monitor({ strategy: { type: 'OnDelete' } });
  expect(one('DaemonSet').spec.updateStrategy).toEqual({ type: 'OnDelete' });
  expect(ApiObject.of(construct)).toBe(construct.daemonSet);
});

test('without the Prometheus exporter there is no endpoint', () => {
  expect(() => monitor({ prometheusExporter: false, stdoutExporter: true }).construct.metricsEndpoint).toThrow(/nothing to scrape/);
});

test.each<[KeplerPowerMonitorProps, string]>([
  [{ hwmon: {}, raplZones: [KeplerRaplZone.CORE] }, 'raplZones, because hwmon replaces RAPL'],
  [{ hwmon: {}, fakeCpuMeter: {} }, 'hwmon, because fakeCpuMeter'],
  [{ gpuIdlePowerWatts: 10 }, 'gpuIdlePowerWatts, because gpu is off'],
  [{ podPollInterval: Duration.seconds(1) }, 'podPollInterval, because only'],
])('warns of pointless props %#', (props, message) => {
  expect(ignoredIn(monitor(props).warnings)).toEqual([expect.stringContaining(message)]);
});

test.each<[KeplerPowerMonitorProps, RegExp]>([
  [{ image: 'quay.io/sustainable_computing_io/kepler:release-0.8.0' }, /an eBPF collector; deploy it with the construct Kepler/],
  [{ image: 'registry.example.com/kepler:mine' }, /does not tell its release/],
  [{ version: '0.11.3' }, /use 0\.11\.4 or a later/],
  [{ port: 80 }, /port is 80/],
  [{ metricLevels: [] }, /metricLevels is empty/],
  [{ metricLevels: ['pods' as any] }, /did you mean "pod"/],
  [{ interval: 5 as any }, /must be a Duration/],
  [{ staleness: Duration.millis(0.5) }, /whole number of milliseconds/],
  [{ prometheusExporter: false }, /nothing would be exported/],
  [{ redfish: { secretName: 'a', secretKey: '../b' } }, /not a key of a Secret/],
  [{ hwmon: { chipRules: [{ name: 'a', pairings: [{ voltage: 1, current: 1 }, { voltage: 1, current: 2 }] }] } }, /paired already/],
])('refuses bad props %#', (props, message) => {
  expect(() => monitor(props)).toThrow(message);
});

test('any valid props synthesize, with the fake meter only on request', () => {
  fc.assert(fc.property(arbitraryPowerMonitorProps, props => {
    expect(monitor(props).text.includes('fake-cpu-meter')).toBe(props.fakeCpuMeter !== undefined);
  }), { seed: 3, numRuns: 40 });
});
