import {
  affinity, ASKING, collector, CONFIG_DIR, estimating, monitor, MONITOR_ARGS, mount, object, scripted, server, trainer, variables,
} from './fixtures';
import { overriddenSetting, unreadKey } from '../../../src/kepler/rules/keys';
import { fakeMeter, invalidConfig, unknownConfigKey } from '../../../src/kepler/rules/monitor-config';
import { noPowerSource } from '../../../src/kepler/rules/power-source';
import { invalidRedfish } from '../../../src/kepler/rules/redfish';
import { misplacedConfiguration } from '../../../src/kepler/rules/storage';
import { invalidValue } from '../../../src/kepler/rules/values';
import { describeRule } from '../../support/check';

const withData = (data: object, tag?: string) => collector({ data, tag });
const serverWith = (env: object) => server({ env: variables(env) });

describeRule(unreadKey, {
  fails: [
    ['upstream\'s endpoint', withData({ MODEL_SERVER_ENDPOINT: 'http://models' }), { field: 'data.MODEL_SERVER_ENDPOINT', fix: /_URL/ }],
    ['a misspelt variable', collector({ env: { BIND_ADRESS: ':1' } }), { message: /BIND_ADRESS/, fix: 'did you mean BIND_ADDRESS?' }],
    ['a log level that nothing uses', withData({ KEPLER_LOG_LEVEL: '5' }), { fix: /-v=N/ }],
    ['a key of a later release', withData({ SYS_DIR: '/sys' }, 'release-0.7.12'), { fix: /0.8.0/ }],
    ['the trainer\'s interval', withData({ SAMPLING_INTERVAL: '5' }), { fix: /SAMPLE_PERIOD_SEC/ }],
    ['a line of MODEL_CONFIG', collector({ env: { NODE_TOTAL_ESTIMATOR: 'true' } }), { fix: /MODEL_CONFIG/ }],
    ['an old key on the power monitor', monitor('', { env: { ENABLE_GPU: 'true' } }), { message: /Kepler 0.11.4/ }],
  ],
  passes: [
    ['variables for others', collector({ env: { GOMAXPROCS: '1', HTTPS_PROXY: 'http://proxy', POD_NAME: 'x' } })],
    ['a variable that the command uses', scripted('kepler -v=$(KEPLER_LOG_LEVEL)', { env: { KEPLER_LOG_LEVEL: '1' } })],
    ['a ConfigMap that two programs share', estimating({}, { data: { MODEL_TOPURL: 'http://mirror' } })],
    ['a key in the release that reads it', withData({ EXPOSE_CGROUP_METRICS: 'true' }, 'release-0.7.10')],
  ],
});

describeRule(unreadKey, {
  fails: [
    ['a usage metric', withData({ CORE_USAGE_METRIC: 'cpu_cycles' }), { fix: /0.7.10/ }],
    ['the same in 0.7.11', withData({ DRAM_USAGE_METRIC: 'cache_miss' }, 'release-0.7.11'), { message: /0.7.11/ }],
    ['one that no release honours', withData({ UNCORE_USAGE_METRIC: 'cpu_cycles' }, 'release-0.7.10'), { fix: 'remove it' }],
  ],
  passes: [['the release that honours it', withData({ CORE_USAGE_METRIC: 'cpu_cycles' }, 'release-0.7.10')]],
});

describeRule(overriddenSetting, {
  fails: [
    ['a key without its flag', collector({ env: { ENABLE_GPU: 'true' } }), { severity: 'error', fix: /-enable-gpu=true/ }],
    ['a key against a default of true', withData({ EXPOSE_HW_COUNTER_METRICS: 'false' }), { fix: /counter-metrics=false/ }],
    ['a kubeconfig in 0.7.12', withData({ KUBE_CONFIG: '/kube' }, 'release-0.7.12'), { fix: /-kubeconfig=\/kube/ }],
    ['a flag against its key', collector({ args: ['-address=:9200'] }), { message: /BIND_ADDRESS/ }],
    ['half of the cgroup switch', collector({ args: ['-enable-cgroup-id'], data: { ENABLE_EBPF_CGROUPID: 'false' } }), { field: /args/ }],
    ['a variable against a file',
      estimating({ env: variables({ MODEL_SERVER_ENABLE: 'false' }) }, { data: ASKING }), { message: /prefers/ }],
  ],
  passes: [
    ['a key that agrees with its flag', collector({ args: ['-enable-gpu'], data: { ENABLE_GPU: 'true', ENABLE_MSR: 'false' } })],
    ['a key before 0.8.0', withData({ ENABLE_GPU: 'true' }, 'release-0.7.12')],
    ['cgroup ids switched off by key', withData({ ENABLE_EBPF_CGROUPID: 'false' })],
  ],
});

describeRule(invalidValue, {
  fails: [
    ['a capital for Python', estimating({}, { data: { ...ASKING, MODEL_SERVER_ENABLE: 'True' } }), { message: /lower-case/ }],
    ['a digit for a switch', withData({ ENABLE_PROCESS_METRICS: '1' }), { field: 'data.ENABLE_PROCESS_METRICS' }],
    ['a unit on seconds', withData({ SAMPLE_PERIOD_SEC: '5s' }), { message: /whole number/ }],
    ['a bare port', withData({ BIND_ADDRESS: '9102' }), { message: /host:port/ }],
    ['a URL without a scheme', withData({ MODEL_SERVER_URL: 'models:8100' }), { fix: /http:/ }],
    ['a URL with the request path', withData({ MODEL_SERVER_URL: 'http://models:8100/model' }), { fix: 'remove "/model"' }],
    ['a local pipeline', serverWith({ INITIAL_PIPELINE_URL: 'https://a/b.zip,file:///mnt/c.zip' }), { message: /INITIAL_PIPELINE_URL/ }],
    ['an error that no model records', serverWith({ ERROR_KEY: 'mse' }), { message: /"mse"/ }],
    ['a unit on the trainer\'s step', server({}, {}, [{ ...trainer, env: variables({ PROM_QUERY_STEP: '3s' }) }]), { message: /"3s"/ }],
    ['an unknown usage metric', withData({ CORE_USAGE_METRIC: 'cpu_instruction' }, 'release-0.7.10'), { fix: /cpu_instructions/ }],
  ],
  passes: [
    ['a capital for Go', withData({ ENABLE_PROCESS_METRICS: 'True' })],
    ['pipelines', serverWith({ INITIAL_PIPELINE_URL: 'https://a/b.zip, http://a/c.zip', ERROR_KEY: 'package_mape' })],
  ],
});

const mountedAt = (path: string, more?: object) => ({ volumeMounts: [mount('settings', path, more)] });

describeRule(misplacedConfiguration, {
  fails: [
    ['the parent directory', collector({ container: mountedAt('/etc/kepler') }), { message: /BIND_ADDRESS/ }],
    ['one file', collector({ data: { all: 'A=1' }, container: mountedAt(CONFIG_DIR, { subPath: 'all' }) }), { message: /a file/ }],
  ],
  passes: [
    ['another directory that a flag names', collector({ container: { ...mountedAt('/conf'), args: ['-config-dir=/conf/'] } })],
    ['one key on its own', collector({ container: mountedAt(`${CONFIG_DIR}/PROC_DIR`, { subPath: 'PROC_DIR' }) })],
  ],
});

describeRule(unknownConfigKey, {
  fails: [
    ['a flag\'s spelling', monitor('monitor: {max-terminated: 5}'), { fix: 'did you mean "maxTerminated"?' }],
    ['a section at the wrong depth', monitor('hwmon: {enabled: true}'), { fix: /experimental.hwmon/ }],
    ['a dotted key', monitor('log.level: debug'), { fix: /nest/ }],
    ['a key of a later release', monitor('kube: {podInformer: {mode: kubelet}}', { tag: 'v0.11.3' }), { fix: /0.11.4/ }],
    ['a key in a chip rule', monitor('experimental: {hwmon: {chipRules: [{nmae: a}]}}'), { field: /chipRules\[0\].nmae$/ }],
    ['a file that no flag names', monitor('', { args: ['--kube.enable'] }), { fix: 'pass --config.file=/etc/kepler/config.yaml' }],
  ],
  passes: [['known keys', monitor('rapl: {zones: []}\nexperimental: {hwmon: {chipRules: [{name: a, pairings: {1: 2}}]}}')]],
});

describeRule(invalidConfig, {
  fails: [
    ['broken YAML', monitor('log: [level'), { message: /not valid YAML/ }],
    ['a log level', monitor('log: {level: warning}'), { field: 'data["config.yaml"].log.level', message: /"warning"/ }],
    ['a number for a duration', monitor('monitor: {interval: 5}'), { fix: 'add a unit, as in 5s' }],
    ['a negative duration', monitor('monitor: {staleness: -1s}'), { message: /negative/ }],
    ['a quoted switch', monitor('debug: {pprof: {enabled: "true"}}'), { fix: /without quotes/ }],
    ['a switch for a section', monitor('exporter: {stdout: true}'), { message: /must be a map/ }],
    ['a text for a list', monitor('web: {listenAddresses: ":28282"}'), { message: /must be a list/ }],
    ['no address', monitor('web: {listenAddresses: []}'), { message: /empty/ }],
    ['a metric level', monitor('exporter: {prometheus: {metricsLevel: [node, pods]}}'), { fix: 'did you mean "pod"?' }],
    ['an informer mode', monitor('kube: {podInformer: {mode: api-server}}'), { fix: 'did you mean "apiserver"?' }],
  ],
  passes: [
    ['what go-yaml takes',
      monitor('exporter: {stdout: {enabled: yes}, prometheus: {metricsLevel: Node}}\nrapl:\nmonitor: {interval: 1m30s}')],
  ],
});

describeRule(fakeMeter, {
  fails: [
    ['the power monitor\'s', monitor('dev: {fake-cpu-meter: {enabled: true}}'), { field: /fake-cpu-meter.enabled$/ }],
    ['the collector\'s', withData({ MOCK_ACPI_POWER_PATH: '/mock' }), { message: /invented/ }],
  ],
  passes: [['one that is off', monitor('dev: {fake-cpu-meter: {enabled: false}}')]],
});

const secret = (file: string, text: string) => object('v1', 'Secret', 'bmc', { data: { [file]: Buffer.from(text).toString('base64') } });
const withSecret = { mounts: [mount('bmc', '/bmc')], volumes: [{ name: 'bmc', secret: { secretName: 'bmc' } }] };
const redfish = (fields: string) => monitor(`experimental: {platform: {redfish: {enabled: true, ${fields}}}}`, withSecret);
const withBmcs = (text: string) => [...redfish('configFile: /bmc/all.yaml, httpTimeout: 5s'), secret('all.yaml', text)];

describeRule(invalidRedfish, {
  fails: [
    ['no file in the file', redfish('httpTimeout: 5s'), { message: /configFile/ }],
    ['no file among the flags',
      monitor('', { args: [...MONITOR_ARGS, '--experimental.platform.redfish.enabled'] }), { fix: /config-file/ }],
    ['no timeout', redfish('configFile: /bmc/all.yaml'), { severity: 'warning', field: /httpTimeout$/ }],
    ['an unknown BMC', withBmcs('nodes: {a: bmc-2}\nbmcs: {bmc-1: {endpoint: x}}'), { fix: 'did you mean "bmc-1"?' }],
    ['half a login', withBmcs('nodes: {a: b}\nbmcs: {b: {endpoint: x, password: p}}'), { message: 'gives the BMC "b" no username' }],
    ['broken YAML, without quoting it', withBmcs('password: "hunter2'), { message: 'is not a valid YAML file of BMCs' }],
    ['a short row', [...collector({ ...withSecret, args: ['-redfish-cred-file-path=/bmc/a.csv'] }), secret('a.csv', 'n,u,p,h\nn,u,p')], {
      message: /row 2/,
    }],
  ],
  passes: [['a full file', withBmcs('nodes: {a: b}\nbmcs: {b: {endpoint: x, username: u, password: p}}')]],
});

const onNodes = (nodeSelector: object, config = '') => monitor(config, { pod: { nodeSelector } });
const offFargate = affinity([{ key: 'eks.amazonaws.com/compute-type', operator: 'NotIn', values: ['fargate'] }]);

describeRule(noPowerSource, {
  fails: [
    ['only the operating system', onNodes({ 'kubernetes.io/os': 'linux' }), { severity: 'warning', message: /no particular nodes/ }],
    ['only the exclusion of Fargate', monitor('', { pod: { nodeSelector: undefined, affinity: offFargate } }), { severity: 'warning' }],
    ['a hypervisor', onNodes({ 'feature.node.kubernetes.io/cpu-model.hypervisor': 'kvm' }), { severity: 'error' }],
    ['a cloud\'s virtual machine', onNodes({ 'node.kubernetes.io/instance-type': 'm5.large' }), { message: /m5.large/ }],
    ['a label of the user\'s', onNodes({ 'example.com/hardware': 'virtual-machine' }), { severity: 'warning' }],
    ['ARM', onNodes({ 'kubernetes.io/arch': 'arm64', 'pool': 'metal' }), { message: /arm64/ }],
  ],
  passes: [
    ['a cloud\'s bare metal', onNodes({ 'node.kubernetes.io/instance-type': 'm5.metal' })],
    ['the hosts of virtual machines', onNodes({ role: 'vm-host', virtual: 'false' })],
    ['hwmon', onNodes({}, 'experimental: {hwmon: {enabled: true}}')],
  ],
});
