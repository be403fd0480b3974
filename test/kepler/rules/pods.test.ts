import {
  boundRole, collector, CONFIG_DIR, estimating, grant, hostPath, metricsService, monitor, MONITOR_ARGS, mount, prometheus, server,
  service, serviceMonitor, trainer, variables,
} from './fixtures';
import { missingDiscoveryRights, unselectedObject } from '../../../src/checks/rules/prometheus';
import { fragileMount, hostDirectories } from '../../../src/kepler/rules/host';
import { missingNodePower } from '../../../src/kepler/rules/levels';
import { contestedHostPort, failingProbe, wrongPort } from '../../../src/kepler/rules/ports';
import { missingPermissions, missingPrivileges } from '../../../src/kepler/rules/privileges';
import { monitorMissesKepler } from '../../../src/kepler/rules/scraping';
import { missingFile, modelStorage, unwritableDirectory } from '../../../src/kepler/rules/storage';
import { describeRule } from '../../support/check';

const settings = mount('settings', CONFIG_DIR);
const mounting = (...volumeMounts: object[]) => ({ container: { volumeMounts } });
const readOnly = { securityContext: { privileged: true, readOnlyRootFilesystem: true } };

describeRule(hostDirectories, {
  fails: [
    ['a path that is not mounted', collector({ data: { PROC_DIR: '/hostfs/proc' } }), { severity: 'error', fix: 'set it to /host/proc' }],
    ['a flag with the wrong directory',
      monitor('', { args: [...MONITOR_ARGS, '--host.sysfs=/host/proc'] }), { fix: 'set it to /host/sys' }],
    ['a mount that is not read', monitor('', { data: { 'config.yaml': 'host: {procfs: /host/proc}' } }), { fix: /host.sysfs/ }],
    ['no /sys', collector(mounting(settings, mount('proc', '/host/proc'))), { severity: 'warning', message: /\/sys/ }],
  ],
  passes: [
    ['the node\'s root',
      monitor('', { volumes: [hostPath('root', '/')], ...mounting(mount('root', '/host'), mount('settings', '/etc/kepler')) })],
    ['a release that cannot move /proc', collector({ tag: 'release-0.7.12' })],
  ],
});

describeRule(fragileMount, {
  fails: [
    ['kernel sources', collector({ volumes: [hostPath('src', '/usr/src', 'Directory')] }), { message: /\/usr\/src/ }],
    ['modules that must exist', collector({ volumes: [hostPath('lib', '/lib/modules', 'Directory')] }), { message: /\/lib\/modules/ }],
    ['/proc over /proc', collector({ mounts: [mount('proc', '/proc')] }), { fix: /PROC_DIR/ }],
  ],
  passes: [['unchecked modules', collector({ volumes: [hostPath('lib', '/lib/modules'), hostPath('run', '/var/run', 'Directory')] })]],
});

describeRule(unwritableDirectory, {
  fails: [
    ['no configuration directory', collector({ container: { ...readOnly, volumeMounts: [] } }), { field: /readOnlyRootFilesystem$/ }],
    ['a ConfigMap above it', collector(mounting(mount('settings', '/etc/kepler'))), { message: /"settings" read-only/ }],
    ['the server without /tmp', server(readOnly), { severity: 'error', fix: /\/tmp/ }],
    ['the estimator without /mnt',
      estimating({ ...readOnly, volumeMounts: [mount('tmp', '/tmp')] }), { severity: 'warning', fix: /\/mnt/ }],
    ['read-only storage', server({ volumeMounts: [mount('models', '/mnt', { readOnly: true })] }), { severity: 'warning' }],
  ],
  passes: [
    ['read-only roots with mounts', estimating(readOnly, { container: readOnly })],
    ['a release that creates nothing', collector({ tag: 'release-0.7.12', container: { ...readOnly, volumeMounts: [] } })],
  ],
});

describeRule(modelStorage, {
  fails: [
    ['a claim elsewhere', server({ volumeMounts: [mount('models', '/data')] }), { fix: 'mount the claim at /mnt' }],
    ['MODEL_PATH', server({ env: variables({ MODEL_PATH: '/mnt/models' }) }), { message: /MODEL_PATH/ }],
    ['a trainer with storage of its own', server({}, {}, [{ ...trainer, volumeMounts: [] }]), { message: /"trainer"/ }],
  ],
  passes: [
    ['shared storage', server({}, {}, [trainer])],
    ['MNT_PATH', server({ env: variables({ MNT_PATH: '/data' }), volumeMounts: [mount('models', '/data')] })],
  ],
});

const elsewhere = { mounts: [mount('web', '/web')], volumes: [{ name: 'web', secret: { secretName: 'web' } }] };

describeRule(missingFile, {
  fails: [
    ['another extension', monitor('', { args: ['--config.file=/etc/kepler/config.yml'] }), { fix: /\/etc\/kepler\/config.yaml/ }],
    ['a key of the file', monitor('web: {configFile: /web/web.yaml}'), { severity: 'error', message: /\/web\/web.yaml/ }],
    ['Redfish credentials', collector({ args: ['-redfish-cred-file-path=/etc/redfish/a.csv'] }), { message: /redfish/ }],
    ['a local model', estimating({}, { data: { MODEL_CONFIG: 'NODE_TOTAL_INIT_URL=file:///opt/a.zip' } }), { message: /\/opt\/a.zip/ }],
  ],
  passes: [
    ['a file of a ConfigMap', monitor()],
    ['a Secret that is deployed elsewhere', monitor('web: {configFile: /web/web.yaml}', elsewhere)],
  ],
});

const secured = (securityContext: object) => ({ container: { securityContext } });

describeRule(missingPrivileges, {
  fails: [
    ['no hostPID', monitor('', { pod: { hostPID: undefined } }), { severity: 'error', field: /hostPID$/ }],
    ['an unprivileged collector', collector(secured({ privileged: false })), { severity: 'error', field: /privileged$/ }],
    ['capabilities instead', collector(secured({ capabilities: { add: ['BPF', 'PERFMON'] } })), { severity: 'warning' }],
    ['the power monitor without its capability', monitor('', secured({ capabilities: { drop: ['ALL'] } })), { fix: 'add SYS_PTRACE' }],
    ['another user', monitor('', { pod: { securityContext: { runAsUser: 1000 } } }), { field: /runAsUser$/ }],
  ],
  passes: [
    ['a monitor as its operator runs it', monitor('', secured({ runAsUser: 0, capabilities: { drop: ['ALL'], add: ['SYS_PTRACE'] } }))],
  ],
});

const podsOnly = [grant(['list', 'watch'], 'pods')];
const kubeletOnly = [grant(['get'], 'nodes', 'nodes/proxy')];

describeRule(missingPermissions, {
  fails: [
    ['a role without pods', collector({ rules: kubeletOnly }), { severity: 'error', message: /list, watch pods.*ClusterRole "meter"/ }],
    ['a collector without the kubelet', collector({ rules: podsOnly }), { severity: 'warning', message: /nodes\/proxy/ }],
    ['the kubelet informer', monitor('', { rules: podsOnly }), { severity: 'error', message: /get nodes and get nodes\/proxy/ }],
    ['the API server informer', monitor('kube: {podInformer: {mode: apiserver}}', { rules: kubeletOnly }), { message: /pods/ }],
    ['a release with that informer only', monitor('', { tag: 'v0.11.2', rules: kubeletOnly }), { message: /pods/ }],
    ['an account without bindings', collector({ pod: { serviceAccountName: undefined } }), { severity: 'warning', message: /"default"/ }],
    ['no token', collector({ pod: { automountServiceAccountToken: false } }), { field: /automountServiceAccountToken$/ }],
  ],
  passes: [
    ['just enough for the kubelet', monitor('', { rules: kubeletOnly })],
    ['no use of Kubernetes', monitor('', { args: [MONITOR_ARGS[0]], rules: [] })],
  ],
});

const probing = (httpGet: object) => ({ livenessProbe: { httpGet: { port: 'metrics', ...httpGet } } });
const proxied = { containers: ['exporter', { name: 'proxy', image: 'example.com/proxy:1', ports: [{ containerPort: 8443 }] }] };

describeRule(wrongPort, {
  fails: [
    ['the built-in default', collector({ data: { BIND_ADDRESS: undefined } }), { message: /8888, since BIND_ADDRESS is not set/ }],
    ['the old port on a monitor', monitor('', { container: probing({ port: 9102 }) }), { field: /httpGet.port$/, message: /28282/ }],
    ['loopback', collector({ data: { BIND_ADDRESS: '127.0.0.1:9102' } }), { field: 'data.BIND_ADDRESS' }],
    ['a Service\'s number', [server(), service('models', 'models', { port: 80 })], { object: /^Service/, message: /8100/ }],
    ['a Service\'s name', [...collector(), service('meter', 'meter', { port: 80, targetPort: 'http' })], { message: /"http"/ }],
  ],
  passes: [
    ['a flag', [...collector({ data: { BIND_ADDRESS: undefined }, args: ['-address=:9102'] }), metricsService]],
    ['loopback behind a proxy',
      [...collector({ data: { BIND_ADDRESS: 'localhost:9102' }, pod: proxied }), service('a', 'meter', { port: 8443 })]],
    ['settings that are deployed elsewhere',
      collector({ data: { BIND_ADDRESS: undefined }, container: { envFrom: [{ secretRef: { name: 'x' } }] } })],
  ],
});

const withTls = (httpGet: object) =>
  monitor('web: {configFile: /etc/kepler/web.yaml}', { data: { 'web.yaml': 'tls_server_config: {}' }, container: probing(httpGet) });
const acpiOnly = variables({ INITIAL_PIPELINE_URL: 'https://example.com/specpower-0.7.11.zip' });

describeRule(failingProbe, {
  fails: [
    ['a health endpoint on the power monitor', monitor('', { container: probing({ path: '/healthz' }) }), { fix: 'use / or /metrics' }],
    ['one on the server', server(probing({ port: 8100, path: '/healthz' })), { fix: 'use /best-models' }],
    ['a server without RAPL models',
      server({ env: acpiOnly, ...probing({ port: 8100, path: '/best-models' }) }), { fix: /energy-source=acpi/ }],
    ['HTTP against TLS', withTls({}), { fix: 'use HTTPS' }],
    ['HTTPS without TLS', collector({ container: probing({ scheme: 'HTTPS' }) }), { fix: 'use HTTP' }],
  ],
  passes: [
    ['the collector\'s', collector({ container: probing({ path: '/healthz' }) })],
    ['HTTPS against TLS', withTls({ scheme: 'HTTPS' })],
  ],
});

describeRule(contestedHostPort, {
  fails: [
    ['a host port', collector({ container: { ports: [{ containerPort: 9102, hostPort: 9103 }] } }), { field: /hostPort$/ }],
    ['the host\'s network', collector({ pod: { hostNetwork: true } }), { message: /9102/ }],
  ],
  passes: [['another port', monitor('', { pod: { hostNetwork: true } })]],
});

const scraped = (...more: object[]) => [...collector(), metricsService, ...more];
const endpoint = (fields: object) => scraped(serviceMonitor({ endpoints: [{ port: 'metrics', ...fields }] }));
const podMonitor = { ...serviceMonitor({ podMetricsEndpoints: [{ port: 'http' }] }), kind: 'PodMonitor' };

describeRule(monitorMissesKepler, {
  fails: [
    ['other labels', scraped(serviceMonitor({ selector: { matchLabels: { app: 'kepler' } } })), { message: /app=kepler.*app=meter/ }],
    ['another namespace', scraped(serviceMonitor({}, { namespace: 'monitoring' })), { fix: 'add power to matchNames' }],
    ['another port', endpoint({ port: 'http' }), { severity: 'error', fix: 'use "metrics"' }],
    ['another path', endpoint({ path: '/stats' }), { fix: 'set it to /metrics' }],
    ['another scheme', endpoint({ scheme: 'https' }), { fix: 'use HTTP' }],
    ['a PodMonitor\'s port', scraped(podMonitor), { field: 'spec.podMetricsEndpoints[0].port' }],
    ['metrics that are off',
      [...monitor('exporter: {prometheus: {enabled: false}}'), metricsService, serviceMonitor()], { field: /enabled$/ }],
  ],
  passes: [
    ['a monitor across namespaces', scraped(serviceMonitor({ namespaceSelector: { any: true } }, { namespace: 'monitoring' }))],
    ['the monitor of something else', scraped(serviceMonitor({ selector: { matchLabels: { app: 'shop' } } }, { name: 'shop' }))],
  ],
});

const unlabelled = serviceMonitor({}, { labels: undefined });

const reporting = (...levels: string[]) => monitor('', { args: [...MONITOR_ARGS, ...levels.map(level => `--metrics=${level}`)] });
const rulesOf = (application: string) =>
  ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'rules', labels: { 'app.kubernetes.io/name': application } } });

describeRule(missingNodePower, {
  fails: [['only pods', [...reporting('pod', 'container'), rulesOf('efficiency-rules')], { fix: 'add the level node' }]],
  passes: [
    ['nodes too', [...reporting('pod', 'Node'), rulesOf('efficiency-rules')]],
    ['every level', [...reporting(), rulesOf('efficiency-rules')]],
    ['an eBPF collector beside it', [...reporting('pod'), ...collector(), rulesOf('efficiency-rules')]],
    ['the rules of others', [...reporting('pod'), rulesOf('shop')]],
  ],
});

describeRule(unselectedObject, {
  fails: [
    ['no labels', scraped(unlabelled), { field: 'metadata.labels' }],
    ['labels that Prometheus does not select',
      scraped(serviceMonitor({}, { labels: { team: 'a' } }), prometheus()), { fix: 'add release: kps' }],
    ['a namespace where it does not look', scraped(serviceMonitor(), prometheus({ serviceMonitorNamespaceSelector: undefined })), {
      fix: /serviceMonitorNamespaceSelector/,
    }],
  ],
  passes: [
    ['labels', scraped(serviceMonitor())],
    ['an agent beside a Prometheus',
      scraped(unlabelled, prometheus(), { ...prometheus({ serviceMonitorSelector: {} }), kind: 'PrometheusAgent' })],
    ['a Prometheus that selects all', scraped(unlabelled, prometheus({ serviceMonitorSelector: {} }))],
  ],
});

const scraperMay = (...resources: string[]) =>
  scraped(serviceMonitor(), prometheus(), ...boundRole('scraper', 'monitoring', [grant(['list', 'watch'], ...resources)]));

describeRule(missingDiscoveryRights, {
  fails: [['no right to endpoints', scraperMay('pods', 'services'), { message: /"scraper".*endpoints.*"power"/ }]],
  passes: [['all three', scraperMay('pods', 'services', 'endpoints')], ['no Prometheus in sight', scraped(serviceMonitor())]],
});
