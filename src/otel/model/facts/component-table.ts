// Facts from the otelcol, otelcol-k8s and otelcol-contrib manifests of open-telemetry/opentelemetry-collector-releases
// (v0.70.0 to v0.158.0), and from the metadata of the components that they list.
import { words } from '../../../kube/words';

/** The sections of a config that define components. */
export const COMPONENT_KINDS = ['receivers', 'processors', 'exporters', 'connectors', 'extensions'] as const;
export type ComponentKind = typeof COMPONENT_KINDS[number];

/** The official builds of the collector. */
export type Distribution = 'core' | 'k8s' | 'contrib';

type ByKind<T> = Readonly<Record<ComponentKind, T>>;

/** The release that `SHIPPED` describes. */
export const TABLE_VERSION = '0.158.0';

/** The types in each distribution, by their present names. */
export const SHIPPED: Readonly<Record<Distribution, ByKind<ReadonlySet<string>>>> = {
  core: {
    receivers: words('host_metrics jaeger kafka nop otlp prometheus zipkin'),
    processors: words('attributes batch filter memory_limiter probabilistic_sampler resource span'),
    exporters: words('debug file kafka nop otlp_grpc otlp_http prometheus prometheus_remote_write zipkin'),
    connectors: words('forward'),
    extensions: words('health_check pprof zpages'),
  },
  k8s: {
    receivers: words(`
      file_log fluent_forward host_metrics http_check jaeger journald k8s_cluster k8s_events k8s_objects kubelet_stats otelarrow
      otlp prometheus receiver_creator zipkin
    `),
    processors: words(`
      attributes batch cumulative_to_delta delta_to_cumulative delta_to_rate drain filter groupbyattrs groupbytrace interval
      k8s_attributes log_dedup memory_limiter metrics_transform metricsgeneration probabilistic_sampler redaction remotetap
      resource resource_detection tail_sampling transform
    `),
    exporters: words('debug file load_balancing nop otelarrow otlp_grpc otlp_http'),
    connectors: words('count exceptions failover forward otlp_json round_robin routing service_graph span_metrics'),
    extensions: words(`
      ack basicauth bearertokenauth cgroup_runtime file_storage headers_setter health_check host_observer http_forwarder
      k8s_leader_elector k8s_observer oauth2client oidc opamp pprof zpages
    `),
  },
  contrib: {
    receivers: words(`
      active_directory_ds aerospike apache apache_spark aws_cloudwatch aws_lambda awscontainerinsightreceiver
      awsecscontainermetrics awsfirehose awss3 awsxray azure_blob azure_event_hub azure_monitor carbon chrony cisco_os
      cloud_foundry cloudflare collectd couchdb datadog docker_stats elasticsearch envoy_als expvar faro file_log file_stats
      flink_metrics fluent_forward github gitlab google_cloud_spanner googlecloudmonitoring googlecloudpubsub haproxy
      host_metrics http_check icmpcheckreceiver iis influxdb jaeger journald k8s_cluster k8s_events k8s_objects kafka
      kafka_metrics kubelet_stats libhoney loki macos_unified_logging memcached mongodb mongodb_atlas mysql named_pipe netflow
      nginx nop nsxt ntp obi oracledb otelarrow otlp otlp_json_file podman_stats postgresql pprof prometheus
      prometheus_remote_write prometheus_simple pulsar purefa purefb rabbitmq receiver_creator redis riak saphana skywalking
      snmp snowflake solace splunk_enterprise splunk_hec sqlquery sqlserver ssh_check statsd stef syslog systemd tcp_check
      tcp_log tls_check udp_log vcenter wavefront webhook_event windows_event_log windows_service windowsperfcounters yang_grpc
      zipkin zookeeper
    `),
    processors: words(`
      attributes batch cardinality_guardian coralogix cumulative_to_delta delta_to_cumulative delta_to_rate drain filter
      gen_ai_normalizer geoip groupbyattrs groupbytrace interval isolationforest k8s_attributes log_dedup memory_limiter
      metric_start_time metrics_transform metricsgeneration probabilistic_sampler redaction remotetap resource
      resource_detection schema span sumologic tail_sampling transform unroll
    `),
    exporters: words(`
      alibabacloud_logservice awscloudwatchlogs awsemf awskinesis awss3 awsxray azure_blob azuredataexplorer azuremonitor
      bmc_helix cassandra clickhouse coralogix datadog dataset debug doris elasticsearch faro file google_cloud_storage
      googlecloud googlecloudpubsub googlemanagedprometheus honeycomb_marker influxdb kafka load_balancing logicmonitor logzio
      mezmo nop opensearch otelarrow otlp_grpc otlp_http prometheus prometheus_remote_write pulsar rabbitmq sentry signalfx
      splunk_hec stef sumologic syslog tencentcloud_logservice tinybird zipkin
    `),
    connectors: words(`
      count datadog exceptions failover forward grafanacloud otlp_json round_robin routing service_graph signal_to_metrics
      span_metrics sum
    `),
    extensions: words(`
      ack asapclient aws_logs_encoding awscloudwatchmetricstreams_encoding awsproxy azure_auth azure_encoding basicauth
      bearertokenauth cgroup_runtime datadog db_storage docker_observer ecs_observer file_storage google_cloud_logentry_encoding
      googleclientauth headers_setter health_check host_observer http_forwarder jaeger_encoding jaegerremotesampling
      json_log_encoding k8s_leader_elector k8s_observer kafkatopics_observer oauth2client oidc opamp otlp_encoding
      pebble_tail_storage pprof redis_storage sigv4auth skywalking_encoding sumologic text_encoding zipkin_encoding zpages
    `),
  },
};

/** Each former name, which still works, with the present one and the first release to know that. */
export const RENAMED: ByKind<Readonly<Record<string, readonly [name: string, since: string]>>> = {
  receivers: {
    apachespark: ['apache_spark', '0.154.0'],
    awscloudwatch: ['aws_cloudwatch', '0.156.0'],
    azureblob: ['azure_blob', '0.148.0'],
    azureeventhub: ['azure_event_hub', '0.145.0'],
    azuremonitor: ['azure_monitor', '0.148.0'],
    ciscoos: ['cisco_os', '0.148.0'],
    cloudfoundry: ['cloud_foundry', '0.152.0'],
    envoyals: ['envoy_als', '0.154.0'],
    filelog: ['file_log', '0.149.0'],
    filestats: ['file_stats', '0.151.0'],
    flinkmetrics: ['flink_metrics', '0.155.0'],
    fluentforward: ['fluent_forward', '0.151.0'],
    googlecloudspanner: ['google_cloud_spanner', '0.152.0'],
    hostmetrics: ['host_metrics', '0.151.0'],
    httpcheck: ['http_check', '0.150.0'],
    k8sobjects: ['k8s_objects', '0.151.0'],
    kafkametrics: ['kafka_metrics', '0.152.0'],
    kubeletstats: ['kubelet_stats', '0.152.0'],
    macosunifiedlogging: ['macos_unified_logging', '0.148.0'],
    mongodbatlas: ['mongodb_atlas', '0.145.0'],
    namedpipe: ['named_pipe', '0.150.0'],
    otlpjsonfile: ['otlp_json_file', '0.154.0'],
    prometheusremotewrite: ['prometheus_remote_write', '0.148.0'],
    splunkenterprise: ['splunk_enterprise', '0.155.0'],
    sshcheck: ['ssh_check', '0.151.0'],
    tcpcheck: ['tcp_check', '0.152.0'],
    tcplog: ['tcp_log', '0.150.0'],
    tlscheck: ['tls_check', '0.150.0'],
    udplog: ['udp_log', '0.150.0'],
    webhookevent: ['webhook_event', '0.154.0'],
    windowseventlog: ['windows_event_log', '0.150.0'],
    windowsservice: ['windows_service', '0.155.0'],
    yanggrpc: ['yang_grpc', '0.148.0'],
  },
  processors: {
    cumulativetodelta: ['cumulative_to_delta', '0.157.0'],
    deltatocumulative: ['delta_to_cumulative', '0.158.0'],
    deltatorate: ['delta_to_rate', '0.158.0'],
    k8sattributes: ['k8s_attributes', '0.146.1'],
    logdedup: ['log_dedup', '0.151.0'],
    metricstarttime: ['metric_start_time', '0.148.0'],
    metricstransform: ['metrics_transform', '0.152.0'],
    resourcedetection: ['resource_detection', '0.153.0'],
  },
  exporters: {
    azureblob: ['azure_blob', '0.148.0'],
    bmchelix: ['bmc_helix', '0.152.0'],
    googlecloudstorage: ['google_cloud_storage', '0.148.0'],
    honeycombmarker: ['honeycomb_marker', '0.151.0'],
    loadbalancing: ['load_balancing', '0.153.0'],
    otlp: ['otlp_grpc', '0.144.0'],
    otlphttp: ['otlp_http', '0.144.0'],
    prometheusremotewrite: ['prometheus_remote_write', '0.154.0'],
  },
  connectors: {
    otlpjson: ['otlp_json', '0.152.0'],
    roundrobin: ['round_robin', '0.152.0'],
    servicegraph: ['service_graph', '0.151.0'],
    signaltometrics: ['signal_to_metrics', '0.146.1'],
    spanmetrics: ['span_metrics', '0.151.0'],
  },
  extensions: {
    awslogs_encoding: ['aws_logs_encoding', '0.148.0'],
    azureauth: ['azure_auth', '0.148.0'],
    cgroupruntime: ['cgroup_runtime', '0.148.0'],
    googlecloudlogentry_encoding: ['google_cloud_logentry_encoding', '0.148.0'],
  },
};

/** The first release of contrib without each type. Not exhaustive. */
export const REMOVED: ByKind<Readonly<Record<string, string>>> = {
  receivers: {
    bigip: '0.146.0',
    dotnetdiagnostics: '0.75.0',
    file: '0.95.0',
    jmx: '0.154.0',
    opencensus: '0.132.0',
    sapm: '0.133.0',
    signalfx: '0.157.0',
  },
  processors: {
    datadog: '0.94.0',
    routing: '0.120.0',
    servicegraph: '0.94.0',
    spanmetrics: '0.96.0',
  },
  exporters: {
    carbon: '0.141.0',
    dynatrace: '0.99.0',
    f5cloud: '0.96.0',
    humio: '0.71.0',
    instana: '0.110.0',
    jaeger: '0.85.0',
    jaeger_thrift: '0.85.0',
    logging: '0.111.0',
    loki: '0.131.0',
    opencensus: '0.132.0',
    parquet: '0.87.0',
    sapm: '0.147.0',
    skywalking: '0.105.0',
    tanzuobservability: '0.92.0',
  },
  connectors: {},
  extensions: {
    ecs_task_observer: '0.139.0',
    memory_ballast: '0.108.0',
  },
};
