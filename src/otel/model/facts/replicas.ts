import { Component } from './components';
import { isOwnHost, scrapeJobsOf, scrapesOwnTargets } from './prometheus';
import { Field } from '../../../kube/field';
import { words } from '../../../kube/words';

/** What a component must see all of to give right results. */
export type Affinity = 'trace' | 'service' | 'stream';

/** The routing keys of a `load_balancing` exporter that keep each whole. The first is the one to recommend. */
export const ROUTING_KEYS: Readonly<Record<Affinity, readonly string[]>> = {
  trace: ['traceID'],
  service: ['service', 'resource', 'attributes'],
  stream: ['streamID', 'metric', 'resource', 'service', 'attributes'],
};

const AFFINITIES = new Map(Object.entries<Affinity>({
  'processors/groupbytrace': 'trace',
  'processors/tail_sampling': 'trace',
  'connectors/service_graph': 'trace',
  'connectors/span_metrics': 'service',
  'receivers/statsd': 'stream',
  'processors/cumulative_to_delta': 'stream',
  'processors/delta_to_cumulative': 'stream',
  'processors/delta_to_rate': 'stream',
  'processors/interval': 'stream',
  'exporters/prometheus': 'stream',
}));

/** Receivers that read the whole cluster from the API server. */
export const CLUSTER_RECEIVERS: readonly string[] = ['k8s_cluster', 'k8s_events', 'k8s_objects'];

/** Receivers that read the node that they run on. */
export const NODE_RECEIVERS: readonly string[] = ['file_log', 'host_metrics', 'journald', 'kubelet_stats'];

/** Receivers that poll the servers that their settings name. */
const POLLERS = words(`aerospike apache apache_spark couchdb elasticsearch expvar flink_metrics haproxy http_check jmx kafka_metrics
  memcached mongodb mysql nginx nsxt oracledb postgresql prometheus_simple rabbitmq redis riak saphana snmp sqlquery sqlserver
  ssh_check tcp_check tls_check vcenter zookeeper`);

/** Receivers that poll a provider's API, wherever they run. */
const API_POLLERS = words('aws_cloudwatch azure_monitor google_cloud_spanner googlecloudmonitoring mongodb_atlas snowflake');

/** What a component keeps state about, if it does. */
export function affinityOf({ kind, canonical }: Component): Affinity | undefined {
  return AFFINITIES.get(`${kind}/${canonical}`);
}

/** The setting that makes every replica of a receiver collect the same data, if one does. */
export function sharedSourceOf({ kind, canonical, body }: Component): Field | undefined {
  if (kind !== 'receivers' || body.get('k8s_leader_elector').exists) return undefined;
  if (CLUSTER_RECEIVERS.includes(canonical) || API_POLLERS.has(canonical)) return body;
  if (canonical === 'prometheus') return scrapeJobsOf(body).find(job => !scrapesOwnTargets(job));
  if (!POLLERS.has(canonical)) return undefined;
  const named = ['endpoint', 'endpoints', 'brokers', 'datasource', 'server', 'host'].flatMap(key => body.get(key).leaves());
  const listed = [...body.get('targets').items(), ...body.get('hosts').items()].map(target => target.get('endpoint'));
  return [...named, ...listed].find(({ text }) => text && !isOwnAddress(text));
}

function isOwnAddress(address: string): boolean {
  return address.startsWith('/') || address.split(/[/@\s=]|:(?=\d|$)/).some(part => part !== '' && isOwnHost(part));
}
