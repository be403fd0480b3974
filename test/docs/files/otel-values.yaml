mode: deployment
image:
  repository: otel/opentelemetry-collector-k8s
replicaCount: 2
resources:
  requests: { cpu: 250m, memory: 512Mi }
  limits: { memory: 1Gi }
config:
  exporters:
    otlp_grpc:
      endpoint: tempo.example.com:4317
  service:
    pipelines:
      traces:
        exporters: [otlp_grpc]
