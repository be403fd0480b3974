# Settings that the real collector refuses, each with one fault, by kind and id. They are model-written.
receivers/otlp/a:
  - {protocols: {grpc: {transport: tpc}}}
  - {protocols: {grpc: {max_recv_msg_size_mib: 16MiB}}}
  - {protocols: {grpc: {max_recv_msg_size_mib: -1}}}
  - {protocols: {grpc: {tls: {insecure: true}}}}
  - {protocols: {grpc: {tls: {min_version: "1.3"}}}}
  - {protocols: {grpc: {tls: {cert_file: /certs/tls.crt, key_file: /certs/tls.key}}}}
  - {protocols: {grpc: {keepalive: {max_connection_age: 1m}}}}
  - {protocols: {http: {cors: ["*"]}}}
  - {protocols: {http: true}}
  - {protocols: [grpc, http]}
  - {protocols: {http: {endpoint: "http://0.0.0.0:5318"}}}
receivers/file_log:
  - {include: [/a], fingerprint_size: 4}
  - {include: [/a], operators: [{type: filter}]}
  - {include: [/a], operators: [{type: remove}]}
  - {include: [/a], operators: [{type: csv_parser}]}
  - {include: [/a], operators: [{type: severity_parser}]}
  - {include: [/a], operators: [{type: json_parser, id: a}, {type: json_parser, id: a}]}
  - {}
  - {include: [/a/*.log], start_at: beginning, delete_after_read: true}
  - {include: [/a/*.log], max_log_size: 1Mi}
  - {include: [/a/*.log], max_concurrent_files: 0}
  - {include: [/a/*.log], multiline: {line_start_pattern: "^(?=a)"}}
  - {include: [/a/*.log], storage: file_storage}
  - {include: [/a/*.log], operators: {type: container}}
  - {include: [/a/*.log], operators: [{id: a}]}
  - {include: [/a/*.log], operators: [{type: container, format: cri-o}]}
  - {include: [/a/*.log], operators: [{type: json_parser, on_error: ignore}]}
  - {include: [/a/*.log], operators: [{type: json_parser, parse_from: message}]}
  - {include: [/a/*.log], operators: [{type: json_parser, output: nowhere}]}
  - {include: [/a/*.log], operators: [{type: json_parser, timestamp: {parse_from: attributes.time}}]}
  - {include: [/a/*.log], operators: [{type: regex_parser, pattern: "(?P<a>.*)"}]}
  - {include: [/a/*.log], operators: [{type: regex_parser, regex: "(.*)"}]}
  - {include: [/a/*.log], operators: [{type: regex_parser, regex: "(?P<a>.*"}]}
  - {include: [/a/*.log], operators: [{type: move, from: attributes.a}]}
  - {include: [/a/*.log], operators: [{type: recombine, combine_field: body}]}
receivers/host_metrics:
  - {scrapers: [cpu]}
  - {collection_interval: 0s, scrapers: {cpu: {}}}
  - {root_path: /hostfs, scrapers: {cpu: {}}}
  - {scrapers: {cpu: {metrics: {system.cpu.utilisation: {enabled: true}}}}}
  - {scrapers: {cpu: {metrics: {system.cpu.utilization: true}}}}
  - {scrapers: {disk: {exclude: {devices: [loop0], match_type: regex}}}}
  - {scrapers: {filesystem: {exclude_mount_points: {mount_points: [/dev]}}}}
receivers/host_metrics/traces:
  - {scrapers: {cpu: {}}}
receivers/prometheus:
  - {config: {scrape_configs: [{job_name: a, honor_labels: "true"}]}}
  - {config: {scrape_configs: [{job_name: a, honor_labels: "yes"}]}}
  - {config: {scrape_configs: [{job_name: a, sample_limit: "5"}]}}
  - {config: {scrape_configs: [{job_name: a, kubernetes_sd_configs: [{role: pod, namespace: a}]}]}}
  - {config: {scrape_configs: [{job_name: a, kubernetes_sd_configs: [{role: pod, namespaces: [a]}]}]}}
  - {config: {scrape_configs: [{job_name: a, relabel_configs: [{source_labels: [a], action: labeldrop}]}]}}
  - {config: {scrape_configs: [{job_name: a, relabel_configs: [{source_labels: [a], action: lowercase}]}]}}
  - {config: {scrape_configs: [{job_name: a, bearer_token_file: /secrets/token}]}}
  - {config: {scrape_configs: [{static_configs: [{targets: ["a:1"]}]}]}}
  - {config: {scrape_configs: [{job_name: a, scrape_interval: 30}]}}
  - {config: {scrape_configs: [{job_name: a, scrape_interval: 5s, scrape_timeout: 10s}]}}
  - {config: {scrape_configs: [{job_name: a, scrape_timeout: 2m}]}}
  - {config: {scrape_configs: [{job_name: a, static_config: []}]}}
  - {config: {scrape_configs: [{job_name: a, static_configs: [{targets: "a:1"}]}]}}
  - {config: {scrape_configs: [{job_name: a, kubernetes_sd_configs: [{role: pods}]}]}}
  - {config: {scrape_configs: [{job_name: a, relabel_configs: [{action: keeps}]}]}}
  - {config: {scrape_configs: [{job_name: a, relabel_configs: [{source_labels: [a]}]}]}}
  - {config: {scrape_configs: [{job_name: a, relabel_configs: [{action: keep, regex: "*a"}]}]}}
  - {config: {scrape_configs: [{job_name: a, authorization: {credentials_file: /secrets/token}}]}}
  - {config: {scrape_configs: [{job_name: a}], rule_files: [a.yaml]}}
processors/batch:
  - {timeout: -1s}
  - {timeout: "10"}
  - {metadata_keys: {a: b}}
  - 5s
processors/memory_limiter:
  - {check_interval: 1s, limit_percentage: 0.8}
  - {check_interval: 1s, limit_percentage: 80%}
  - {check_interval: 1s, limit_mib: -1}
  - {check_interval: 1s, limit_mib: 100, ballast_size_mib: 10}
processors/attributes:
  - {actions: [{key: a, action: delete}], include: {match_type: strict}}
  - {actions: [{key: a, action: delete}], include: {match_type: regexp, services: ["*"]}}
  - {}
  - {actions: [{key: a, action: insert}]}
  - {actions: [{key: a, value: b}]}
  - {actions: [{value: b, action: upsert}]}
  - {actions: [{key: a, value: b, from_attribute: c, action: upsert}]}
  - {actions: [{key: a, value: b, action: delete}]}
  - {actions: [{key: a, pattern: "(.*)", action: extract}]}
  - {actions: [{key: a, pattern: "(?P<b>.)(.*)", action: extract}]}
  - {actions: [{key: a, converted_type: integer, action: convert}]}
  - {actions: {key: a, action: delete}}
  - {actions: [{key: a, action: delete}], include: {services: [a]}}
processors/resource:
  - {attributes: []}
  - {attributes: {env: prod}}
  - {attributes: [{key: a, value: b, action: set}]}
processors/k8s_attributes:
  - {extract: {labels: [app]}}
  - {extract: {labels: [{key: a, key_regex: b}]}}
  - {extract: {labels: [{key: a, from: pods}]}}
  - {filter: {labels: [{key: a, op: in}]}}
  - {filter: {node_from_env: NODE}}
  - {filter: {node_from_env_var: NODE}}
  - {pod_association: [{from: connection}]}
processors/filter:
  - {traces: {span: ['name = "a"']}}
  - {traces: {span: ['attribute["a"] == 1']}}
  - {traces: {span: ['isMatch(name, "a")']}}
  - {traces: {span: ['IsMatch(name, "\d+")']}}
  - {traces: {span: ['kind == SERVER']}}
  - {traces: {span: ['name']}}
  - {traces: {spans: ['name == "a"']}}
  - {logs: {log_record: ['severity == "INFO"']}}
  - {logs: {log_record: ['span.name == "a"']}}
  - {trace_conditions: ['name == "a"']}
processors/filter/metrics:
  - {metrics: {exclude: {match_type: regex, metric_names: [a]}}}
  - {metrics: {exclude: {match_type: strict, metric_names: [a]}, metric: ['name == "a"']}}
processors/filter/logs:
  - {logs: {include: {severity_number: {min: WARNING}}}}
processors/transform:
  - {trace_statements: ['set("a", span.name)']}
  - {trace_statements: ['keep_keys(span.attributes, "a")']}
  - {trace_statements: ['limit(span.attributes, "10", [])']}
  - {trace_statements: ['set(span.attributes.foo, "a")']}
  - {trace_statements: ['replace_all_patterns(span.attributes, "values", "a", "b")']}
  - {trace_statements: ['sett(span.name, "a")']}
  - {trace_statements: ['set(span.nmae, "a")']}
  - {trace_statements: ['set(span.name)']}
  - {trace_statements: ['set(attributes["a"], "b")']}
  - {trace_statements: ['set(log.body, "a")']}
  - {trace_statements: ['set(span.name, "a" + "b")']}
  - {trace_statements: ['set(span.name, "a") if span.name == "b"']}
  - {trace_statements: ['set(span.name, "a") where span.status.cod == 1']}
  - {trace_statements: ['Concat(["a"], "")']}
  - {trace_statements: ['replace_pattern(span.name, "(", "")']}
  - {trace_statements: ['set(span.name, "a")', {context: span, statements: ['set(name, "a")']}]}
  - {trace_statements: [{context: spans, statements: ['set(name, "a")']}]}
  - {trace_statements: [{context: log, statements: ['set(body, "a")']}]}
  - {trace_statements: [{context: resource, statements: ['set(name, "a")']}]}
  - {traces_statements: []}
  - {flatten_data: true}
processors/tail_sampling:
  - {policies: [{type: always_sample}]}
  - {policies: [{name: a}]}
  - {policies: [{name: a, type: string_attribute, string_attribute: {key: a, values: ["*"], enabled_regex_matching: true}}]}
  - {policies: [{name: a, type: always_sample}, {name: a, type: always_sample}]}
  - {policies: [{name: a, type: latency, threshold_ms: 5}]}
  - {policies: [{name: a, type: latency, latency: {threshold_ms: 5s}}]}
  - {policies: [{name: a, type: status_code, status_code: {status_codes: [error]}}]}
  - {policies: [{name: a, type: status_code}]}
  - {policies: [{name: a, type: probabilistic, probabilistic: {sampling_percentage: 10%}}]}
  - {policies: [{name: a, type: and, and: {and_sub_policy: [{name: b, type: slow}]}}]}
  - {policies: [{name: a, type: ottl_condition, ottl_condition: {span: ['name === "a"']}}]}
exporters/debug/a:
  - {loglevel: debug}
  - {verbosity: none}
exporters/otlp_grpc:
  - {endpoint: "a:1", sending_queue: {batch: {max_size: 100}}}
  - {endpoint: "a:1", insecure: true}
  - {endpoint: "a:1", compression: lz4}
  - {endpoint: "a:1", balancer_name: roundrobin}
  - {endpoint: "a:1", headers: {x-tenant: 1}}
  - {endpoint: "a:1", headers: ["x-tenant: a"]}
  - {endpoint: "a:1", tls: {insecure: "true"}}
  - {endpoint: "a:1", tls: {min_version: 1.3}}
  - {endpoint: "a:1", tls: {min_version: TLS1.3}}
  - {endpoint: "a:1", tls: {ca_file: /certs/ca.crt}}
  - {endpoint: "a:1", tls: {cert_file: /data/tls.crt}}
  - {endpoint: "a:1", sending_queue: {queue_size: 0}}
  - {endpoint: "a:1", sending_queue: {sizer: spans}}
  - {endpoint: "a:1", sending_queue: {batch: {min_size: 10, max_size: 5}}}
  - {endpoint: "a:1", retry_on_failure: true}
  - {endpoint: "a:1", retry_on_failure: {max_elapsed_time: 10s}}
  - {endpoint: "a:1", retry_on_failure: {randomization_factor: 2}}
  - {endpoint: "https://a:1/v1/traces"}
exporters/otlp_http:
  - {endpoint: "http://a:port"}
  - {endpoint: "http://a b"}
  - {url: "https://a"}
  - {logs_endpoint: "https://a"}
  - {endpoint: "https://a", compression: brotli}
  - {endpoint: "https://a", auth: basicauth}
exporters/load_balancing:
  - {routing_attributes: [a], resolver: {static: {hostnames: ["a:1"]}}}
  - {resolver: {dns: {}}}
  - {resolver: {static: {hostnames: []}}}
  - {routing_key: trace_id, resolver: {static: {hostnames: ["a:1"]}}}
  - {routing_key: streamID, resolver: {static: {hostnames: ["a:1"]}}}
  - {routing_key: attributes, resolver: {static: {hostnames: ["a:1"]}}}
  - {protocol: {otlphttp: {}}, resolver: {static: {hostnames: ["a:1"]}}}
exporters/prometheus:
  - {endpoint: 8889}
  - {endpoint: ":8889", const_labels: [a]}
  - {endpoint: ":8889", translation_strategy: none}
exporters/prometheus_remote_write:
  - {endpoint: "http://a/write", external_labels: {a: ""}}
  - {endpoint: "http://a/write", compression: gzip}
  - {endpoint: "http://a/write", external_labels: {shard: 1}}
  - {endpoint: "http://a/write", remote_write_queue: {queue_size: 0}}
connectors/span_metrics:
  - {metrics_flush_interval: 0s}
  - {resource_metrics_cache_size: 0}
  - {dimensions: [http.method]}
  - {dimensions: [{name: a}, {name: a}]}
  - {histogram: {unit: seconds}}
  - {histogram: {explicit: {buckets: [1s]}, exponential: {max_size: 10}}}
  - {events: {enabled: true}}
  - {latency_histogram_buckets: [1s]}
extensions/health_check:
  - {port: 13133}
  - {path: health}
extensions/file_storage:
  - {}
  - {directory: /data/store}
  - {path: /data}
  - {directory: /data, compaction: {on_start: true}}
service/telemetry:
  - {metrics: {readers: []}}
  - {metrics: {readers: [{pull: {exporter: {prometheus: {host: localhost, port: "8888"}}}}]}}
  - {logs: {encoding: text}}
  - {log: {level: debug}}
  - {metrics: {level: full}}
  - {metrics: {port: 8888}}
  - {metrics: {readers: [{prometheus: {port: 8888}}]}}
  - {metrics: {readers: [{pull: {exporter: {prometheus: {port: 8888}}}}]}}
