# Settings that the real collector starts with, by kind and id. They are model-written.
receivers/otlp/full:
  protocols:
    grpc:
      endpoint: 0.0.0.0:5317
      transport: tcp
      max_recv_msg_size_mib: 16
      max_concurrent_streams: 100
      read_buffer_size: 524288
      include_metadata: true
      keepalive: {server_parameters: {max_connection_age: 1m, time: 2h}, enforcement_policy: {min_time: 10s, permit_without_stream: true}}
    http:
      endpoint: 0.0.0.0:5318
      cors: {allowed_origins: ["https://*.example.com"], allowed_headers: X-A, max_age: 60}
      traces_url_path: spans
      response_headers: {x-served-by: collector}
      compression_algorithms: ["", gzip]
      read_timeout: 30s
      tls: {enabled: false, min_version: "0.9"}
receivers/file_log:
  include: [/var/log/app/*.log]
  exclude: [/var/log/app/debug.log]
  start_at: beginning
  poll_interval: 1s
  max_log_size: 1MiB
  fingerprint_size: 1000
  max_concurrent_files: 64
  include_file_path: true
  attributes: {source: file}
  multiline: {line_start_pattern: '^\d{4}-[[:digit:]]{2}[](]'}
  retry_on_failure: {enabled: true, max_elapsed_time: 1s}
  operators:
    - {type: router, routes: [{output: json, expr: 'body matches "^{"'}], default: plain}
    - {id: json, type: json_parser, parse_to: attributes, on_error: send_quiet, severity: {parse_from: attributes.level, mapping: {warn: [w, 4]}}}
    - id: plain
      type: regex_parser
      regex: '(?i)^(?P<time>\S+) (?<rest>.*)$'
      timestamp: {parse_from: attributes.time, layout_type: gotime, layout: "2006-01-02"}
    - {type: move, from: attributes.rest, to: body}
    - {type: copy, from: 'attributes["log.file.path"]', to: resource.path}
    - {type: add, field: attributes.tier, value: 1}
    - {type: remove, field: attributes.time}
    - {type: recombine, combine_field: body, is_first_entry: 'body matches "^\\S"', force_flush_period: 2s}
    - {type: filter, expr: 'body == ""', drop_ratio: 0.5}
    - {type: container, format: containerd, add_metadata_from_filepath: false}
receivers/host_metrics:
  collection_interval: 30s
  initial_delay: 1s
  scrapers:
    cpu: {metrics: {system.cpu.utilization: {enabled: true}}}
    load: {cpu_average: true}
    memory:
    disk: {exclude: {devices: ["loop.*"], match_type: regexp}}
    filesystem: {include_virtual_filesystems: false, exclude_fs_types: {fs_types: [overlay], match_type: strict}}
    network: {include: {interfaces: [eth0], match_type: strict}}
    process: {mute_process_all_errors: true, resource_attributes: {process.command_line: {enabled: false}}}
receivers/prometheus:
  trim_metric_suffixes: true
  config:
    global: {scrape_interval: 1m, scrape_timeout: 10s, external_labels: {shard: 1}}
    scrape_configs:
      - job_name: static
        scrape_interval: 1d
        scrape_timeout: 20s
        metrics_path: /stats
        scheme: https
        honor_labels: true
        sample_limit: 1000
        params: {format: [prometheus]}
        tls_config: {insecure_skip_verify: true}
        static_configs: [{targets: ["localhost:9100"], labels: {rack: 7}}]
        metric_relabel_configs: [{source_labels: [__name__], regex: "go_.*", action: Drop}]
      - job_name: pods
        kubernetes_sd_configs: [{role: pod, api_server: "http://localhost:1", namespaces: {names: [a]}, selectors: [{role: pod, label: a=b}]}]
        relabel_configs:
          - {source_labels: [__meta_kubernetes_pod_annotation_scrape], regex: true, action: keep}
          - {source_labels: [__address__], regex: "(.+):.*", target_label: host, replacement: "$$1", action: replace}
          - {source_labels: [host], target_label: shard, modulus: 4, action: hashmod}
processors/batch: {timeout: 1.5s, send_batch_size: 100, send_batch_max_size: 200, metadata_keys: [tenant], metadata_cardinality_limit: 10}
processors/memory_limiter: {check_interval: 1s, limit_mib: 800, spike_limit_mib: 100, min_gc_interval_when_soft_limited: 20s}
processors/attributes:
  include: {match_type: strict, services: [cart]}
  actions:
    - {key: env, value: prod, action: INSERT}
    - {key: empty, value: "", action: upsert}
    - {key: user, from_attribute: login, action: update}
    - {pattern: "^secret.*", action: delete}
    - {key: email, action: hash}
    - {key: url, pattern: "^(?P<scheme>[a-z]+):", action: extract}
    - {key: code, converted_type: int, action: convert}
processors/resource:
  attributes: [{key: cluster, value: 1, action: upsert}, {key: tenant, from_context: metadata.tenant, action: insert}]
processors/k8s_attributes:
  auth_type: serviceAccount
  passthrough: false
  filter: {namespace: shop, labels: [{key: app, op: exists}], fields: [{key: spec.nodeName, value: a, op: not-equals}]}
  exclude: {pods: [{name: jaeger}]}
  extract:
    metadata: [k8s.pod.name, k8s.deployment.name, k8s.node.name, container.image.name, service.name]
    labels: [{tag_name: app, key: app, from: pod}, {key_regex: "team.*", from: namespace}]
  pod_association: [{sources: [{from: resource_attribute, name: k8s.pod.ip}]}, {sources: [{from: connection}]}]
processors/filter:
  error_mode: Ignore
  traces:
    span: ['attributes["path"] == "/health"', 'kind == SPAN_KIND_INTERNAL and not IsRootSpan()', 'resource.attributes["a"] != nil']
    spanevent: ['name == "debug" or (span.status.code != STATUS_CODE_ERROR and event_index > 3)']
  metrics:
    metric: ['type == METRIC_DATA_TYPE_SUMMARY', 'HasAttrKeyOnDatapoint("bad")']
    datapoint: ['metric.name == "a" and value_int * 2 > -1']
  logs:
    log_record: ['severity_number < SEVERITY_NUMBER_WARN', 'IsMatch(body, "^\\s*$$")']
processors/filter/inferred:
  trace_conditions: ['span.end_time - span.start_time < Duration("1ms")']
  log_conditions: [{context: log, conditions: ['body == "a"']}, {conditions: ['resource.attributes["a"] == 1.5e3']}]
  metrics: {exclude: {match_type: regexp, metric_names: ["go_.*"]}}
processors/transform:
  error_mode: silent
  trace_statements:
    - set(span.attributes["a"], Concat([span.name, resource.attributes["b"]], "-")) where span.parent_span_id == SpanID(0x0000000000000000)
    - replace_pattern(span.name, "\\d+", "$$1", Hex)
    - 'set(span.cache["m"], {"a": [1, true, nil], "b": Split(span.name, "/")[0]})'
    - keep_keys(target = span.attributes, keys = ["a"]) where instrumentation_scope.name != ""
  metric_statements:
    - context: datapoint
      conditions: ['metric.name == "a"']
      statements: ['set(value_double, (value_double + 1) / 2)', 'delete_key(attributes, "pod")']
    - statements: ['convert_sum_to_gauge() where metric.unit == "s"']
  log_statements:
    - context: log
      error_mode: propagate
      statements: ['merge_maps(attributes, ParseJSON(body), "upsert") where IsString(log.body)', 'truncate_all(resource.attributes, 100)']
processors/tail_sampling:
  decision_wait: 5s
  num_traces: 100
  decision_cache: {sampled_cache_size: 10}
  policies:
    - {name: slow, type: latency, latency: {threshold_ms: 500}}
    - {name: errors, type: status_code, status_code: {status_codes: [ERROR]}}
    - {name: some, type: probabilistic, probabilistic: {sampling_percentage: 2.5}}
    - {name: flagged, type: trace_flags}
    - name: both
      type: and
      and:
        and_sub_policy:
          - {name: path, type: string_attribute, string_attribute: {key: path, values: [/cart], invert_match: false}}
          - {name: ottl, type: ottl_condition, ottl_condition: {error_mode: ignore, span: ['attributes["a"] == 1']}}
    - name: shares
      type: composite
      composite:
        max_total_spans_per_second: 100
        policy_order: [rest]
        composite_sub_policy: [{name: rest, type: always_sample}]
        rate_allocation: [{policy: rest, percent: 50}]
exporters/debug/full: {verbosity: Detailed, sampling_initial: 5, use_internal_logger: false, output_paths: [stdout]}
exporters/otlp_grpc:
  endpoint: backend:4317
  compression: zstd
  balancer_name: round_robin
  timeout: 10s
  headers: {x-tenant: shop}
  tls: {insecure: false, insecure_skip_verify: true, min_version: "1.2", server_name_override: backend}
  keepalive: {time: 30s, permit_without_stream: true}
  retry_on_failure: {enabled: true, initial_interval: 1s, max_interval: 10s, max_elapsed_time: 20s, multiplier: 2, randomization_factor: 0.5}
  sending_queue: {enabled: true, num_consumers: 2, queue_size: 5000, sizer: items, batch: {flush_timeout: 1s, min_size: 10, max_size: 20}}
exporters/otlp_http:
  endpoint: https://backend/otlp
  logs_endpoint: https://backend/loki/v1/logs
  encoding: json
  compression: lz4
  headers: [{name: x-tenant, value: shop}]
  max_idle_conns: 10
  cookies: {enabled: true}
  retry_on_failure: {enabled: false}
  sending_queue: {enabled: false, queue_size: 0}
exporters/load_balancing:
  routing_key: service
  retry_on_failure: {max_elapsed_time: 1s}
  protocol: {otlp: {timeout: 1s, tls: {insecure: true}}}
  resolver: {static: {hostnames: ["backend:4317"]}}
exporters/load_balancing/dns:
  routing_key: attributes
  routing_attributes: [tenant]
  protocol: {otlp: }
  resolver: {dns: {hostname: 127.0.0.1, port: "4317", interval: 30s}}
exporters/prometheus:
  endpoint: 0.0.0.0:8889
  namespace: shop
  const_labels: {a: b}
  metric_expiration: 10m
  send_timestamps: true
  translation_strategy: NoTranslation
  resource_to_telemetry_conversion: {enabled: true}
exporters/prometheus_remote_write:
  endpoint: http://backend:9090/api/v1/write
  compression: snappy
  timeout: 10s
  external_labels: {cluster: a}
  max_batch_size_bytes: 100000
  target_info: {enabled: false}
  remote_write_queue: {enabled: true, queue_size: 100, num_consumers: 1}
connectors/span_metrics:
  namespace: spans
  aggregation_temporality: AGGREGATION_TEMPORALITY_DELTA
  metrics_flush_interval: 30s
  dimensions: [{name: http.method, default: GET}, {glob: "db.*"}]
  exclude_dimensions: [span.kind]
  exemplars: {enabled: true}
  events: {enabled: true, dimensions: [{name: exception.type}]}
  histogram: {unit: s, explicit: {buckets: [10ms, 1s]}}
extensions/health_check:
  endpoint: 0.0.0.0:13133
  path: /health
  response_body: {healthy: ok}
  check_collector_pipeline: {enabled: false, interval: 5m}
extensions/file_storage:
  directory: /data/store
  create_directory: true
  timeout: 2s
  fsync: true
  compaction: {on_start: true, directory: /data, max_transaction_size: 1024}
service/telemetry:
  resource: {service.name: gateway}
  logs: {level: INFO, encoding: json, sampling: {enabled: true, tick: 10s}, initial_fields: {team: a}}
  metrics: {level: detailed, readers: [{pull: {exporter: {prometheus: {host: 0.0.0.0, port: 8888}}}}]}
