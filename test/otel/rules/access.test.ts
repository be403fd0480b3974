import { binding, collector, contrib, granted, plain, using } from './fixtures';
import { allocatorPermissions, missingPermissions, missingToken } from '../../../src/otel/rules/access';
import { nodeReceiverMode, nodeReceiverMount } from '../../../src/otel/rules/node';
import { describeRule } from '../../support/check';

const attributes = (body: object = {}, spec: object = {}) => collector(using('processors', 'k8s_attributes', body), spec);
const balancer = (service: string, version?: string) =>
  collector(using('exporters', 'loadbalancing', { resolver: { k8s: { service } } }), { image: contrib(version) });
const discovery = using('receivers', 'prometheus', { config: { scrape_configs: [{ kubernetes_sd_configs: [{ role: 'pod' }] }] } });
const kubelet = collector(using('receivers', 'kubelet_stats', { extra_metadata_labels: ['container.id'] }));
const slices = granted(['discovery.k8s.io:endpointslices'], { kind: 'Role' });

describeRule(missingPermissions, {
  fails: [
    [
      'a role without ReplicaSets',
      [attributes({}, { image: contrib('0.152.0') }), ...granted(['pods', 'namespaces'])],
      { severity: 'error', message: /"k8s_attributes" list and watch apps\/replicasets.*"gw-collector".*ClusterRole "reader"/ },
    ],
    [
      'the same for a release that may do without them',
      [attributes(), ...granted(['pods', 'namespaces'])],
      { severity: 'warning', message: /^may make .* apps\/replicasets/ },
    ],
    [
      'the same where it is told to look names up',
      [attributes({ extract: { deployment_name_from_replicaset: false } }), ...granted(['pods', 'namespaces'])],
      { severity: 'error' },
    ],
    ['a Role for the whole cluster', [attributes(), ...granted(['pods', 'apps:replicasets'], { kind: 'Role' })], { fix: /ClusterRole/ }],
    ['no role', attributes(), { severity: 'warning', message: /bound to no role/ }],
    ['a role that is elsewhere', [attributes(), ...granted(['pods']), binding('more')], { severity: 'warning' }],
    [
      'a right that upstream advises',
      [attributes(), ...granted(['pods', 'apps:replicasets'])],
      { severity: 'warning', message: /namespaces/ },
    ],
    ['a Role in another namespace', [balancer('backend.other'), ...slices], { severity: 'error', message: /in "other"/ }],
    ['EndpointSlices for an old release', [balancer('backend', '0.137.0'), ...slices], { message: /watch endpoints in/ }],
    ['discovery by a plain workload', [...plain(discovery), ...granted(['nodes'], { account: 'default' })], { message: /watch pods/ }],
    ['nodes under the view role', [kubelet, binding('view')], { message: /nodes\/stats/ }],
  ],
  passes: [
    ['list and watch alone', [attributes(), ...granted(['pods', 'namespaces', 'apps:replicasets'], { verbs: ['list', 'watch'] })]],
    [
      'a Role for one namespace',
      [attributes({ filter: { namespace: 'obs' } }), ...granted(['pods', 'apps:replicasets'], { kind: 'Role' })],
    ],
    [
      'a Role for a namespace from a variable',
      [attributes({ filter: { namespace: '${env:NAMESPACE}' } }), ...granted(['pods', 'apps:replicasets'], { kind: 'Role' })],
    ],
    ['a Role for the resolver', [balancer('backend'), ...slices]],
    ['the view role', [attributes(), binding('view')]],
    ['the narrow right to a kubelet\'s pods', [kubelet, ...granted(['nodes/stats', 'nodes/pods'])]],
    ['a sidecar', attributes({}, { mode: 'sidecar' })],
    ['discovery by a target allocator', collector(discovery, { targetAllocator: { enabled: true } })],
  ],
});

const account = { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'default' }, automountServiceAccountToken: false };

describeRule(missingToken, {
  fails: [
    ['a pod without it', plain(discovery, {}, { automountServiceAccountToken: false }), { message: /"prometheus"/ }],
    ['an account without it', [...plain(discovery), account], { object: 'ServiceAccount/default' }],
  ],
  passes: [
    ['a pod that overrides its account', [...plain(discovery, {}, { automountServiceAccountToken: true }), account]],
    ['no need for it', [...plain(), account]],
  ],
});

const allocated = collector({}, { targetAllocator: { enabled: true, prometheusCR: { enabled: true } } });
const monitors = ['monitoring.coreos.com:podmonitors', 'monitoring.coreos.com:servicemonitors'];

describeRule(allocatorPermissions, {
  fails: [['the collector\'s rights', [allocated, ...granted(monitors)], { message: /"gw-targetallocator"/ }]],
  passes: [['its own rights', [allocated, ...granted(monitors, { account: 'gw-targetallocator' })]]],
});

const logs = (path: string) => using('receivers', 'file_log', { include: [path] }, 'logs');
const host = (body: object) => using('receivers', 'hostmetrics', body, 'metrics');
const mounted = (mountPath: string, volume: object = { hostPath: { path: mountPath } }) =>
  ({ volumes: [{ name: 'data', ...volume }], volumeMounts: [{ name: 'data', mountPath }] });

describeRule(nodeReceiverMode, {
  fails: [
    ['pod logs in a deployment', collector(logs('/var/log/pods/*/*/*.log')), { message: /"file_log".*deployment/ }],
    ['host metrics in a Deployment', plain(host({})), { fix: /DaemonSet/ }],
  ],
  passes: [
    ['a daemonset', collector(host({}), { mode: 'daemonset' })],
    ['files of its own', collector(logs('/data/*.log'), mounted('/data', { emptyDir: {} }))],
  ],
});

describeRule(nodeReceiverMount, {
  fails: [
    ['logs', collector(logs('/var/log/pods/*/*/*.log'), mounted('/var/lib')), { message: /read \/var\/log\/pods,/ }],
    ['the journal', collector(using('receivers', 'journald')), { message: /journal/ }],
    ['file systems without a root path', collector(host({ scrapers: { filesystem: {} } }), { mode: 'daemonset' }), { fix: /hostfs/ }],
  ],
  passes: [
    ['a mount above', collector(logs('/var/log/pods/*/*/*.log'), mounted('/var/log'))],
    ['a mount below a wildcard', collector(logs('/var/log/**/*.log'), mounted('/var/log/pods'))],
    ['what a container sees of its node', collector(host({ scrapers: { cpu: {} } }), { mode: 'daemonset' })],
  ],
});
