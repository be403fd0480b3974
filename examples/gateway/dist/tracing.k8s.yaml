apiVersion: v1
kind: ServiceAccount
metadata:
  labels:
    app.kubernetes.io/component: collector
    app.kubernetes.io/instance: sampler
    app.kubernetes.io/name: opentelemetry-collector
  name: sampler-collector
  namespace: tracing
---
apiVersion: opentelemetry.io/v1beta1
kind: OpenTelemetryCollector
metadata:
  annotations:
    kustomize.toolkit.fluxcd.io/substitute: disabled
  name: sampler
  namespace: tracing
spec:
  config:
    exporters:
      otlp_grpc:
        endpoint: traces.example.com:4317
        headers:
          authorization: Bearer ${env:EXPORTER_OTLP_GRPC_AUTHORIZATION}
    extensions:
      health_check:
        endpoint: 0.0.0.0:13133
    processors:
      batch: {}
      memory_limiter:
        check_interval: 1s
        limit_percentage: 80
        spike_limit_percentage: 20
      tail_sampling:
        policies:
          - latency:
              threshold_ms: 500
            name: slow
            type: latency
    receivers:
      otlp:
        protocols:
          grpc:
            endpoint: 0.0.0.0:4317
            keepalive:
              server_parameters:
                max_connection_age: 60s
                max_connection_age_grace: 30s
          http:
            endpoint: 0.0.0.0:4318
    service:
      extensions:
        - health_check
      pipelines:
        traces:
          exporters:
            - otlp_grpc
          processors:
            - memory_limiter
            - tail_sampling
            - batch
          receivers:
            - otlp
      telemetry:
        metrics:
          readers:
            - pull:
                exporter:
                  prometheus:
                    host: 0.0.0.0
                    port: 8888
                    without_type_suffix: true
                    without_units: true
  env:
    - name: EXPORTER_OTLP_GRPC_AUTHORIZATION
      valueFrom:
        secretKeyRef:
          key: token
          name: traces
    - name: GOMEMLIMIT
      value: 409MiB
  image: ghcr.io/open-telemetry/opentelemetry-collector-releases/opentelemetry-collector-contrib:0.158.0
  mode: deployment
  nodeSelector:
    kubernetes.io/os: linux
  podSecurityContext:
    fsGroup: 10001
    runAsGroup: 10001
    runAsNonRoot: true
    runAsUser: 10001
    seccompProfile:
      type: RuntimeDefault
  resources:
    limits:
      memory: 512Mi
    requests:
      cpu: 250m
      memory: 256Mi
  securityContext:
    allowPrivilegeEscalation: false
    capabilities:
      drop:
        - ALL
    readOnlyRootFilesystem: true
  serviceAccount: sampler-collector
  upgradeStrategy: none
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  labels:
    app.kubernetes.io/component: collector
    app.kubernetes.io/instance: sampler
    app.kubernetes.io/name: opentelemetry-collector
  name: sampler-autoscaler
  namespace: tracing
spec:
  behavior:
    scaleDown:
      policies:
        - periodSeconds: 300
          type: Pods
          value: 1
  maxReplicas: 10
  metrics:
    - resource:
        name: memory
        target:
          averageUtilization: 70
          type: Utilization
      type: Resource
    - resource:
        name: cpu
        target:
          averageUtilization: 70
          type: Utilization
      type: Resource
  minReplicas: 2
  scaleTargetRef:
    apiVersion: opentelemetry.io/v1beta1
    kind: OpenTelemetryCollector
    name: sampler
---
apiVersion: v1
kind: ServiceAccount
metadata:
  labels:
    app.kubernetes.io/component: collector
    app.kubernetes.io/instance: gateway
    app.kubernetes.io/name: opentelemetry-collector
  name: gateway-collector
  namespace: tracing
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/component: collector
    app.kubernetes.io/instance: gateway
    app.kubernetes.io/name: opentelemetry-collector
  name: tracing.gateway-collector
rules:
  - apiGroups:
      - ""
    resources:
      - namespaces
      - pods
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - apps
    resources:
      - replicasets
    verbs:
      - get
      - list
      - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  labels:
    app.kubernetes.io/component: collector
    app.kubernetes.io/instance: gateway
    app.kubernetes.io/name: opentelemetry-collector
  name: tracing.gateway-collector
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: tracing.gateway-collector
subjects:
  - kind: ServiceAccount
    name: gateway-collector
    namespace: tracing
---
apiVersion: opentelemetry.io/v1beta1
kind: OpenTelemetryCollector
metadata:
  name: gateway
  namespace: tracing
spec:
  config:
    exporters:
      load_balancing/sampler:
        protocol:
          otlp:
            tls:
              insecure: true
        resolver:
          dns:
            hostname: sampler-collector-headless.tracing.svc
            port: "4317"
    extensions:
      health_check:
        endpoint: 0.0.0.0:13133
    processors:
      k8s_attributes:
        extract:
          metadata:
            - k8s.namespace.name
            - k8s.node.name
            - k8s.pod.name
            - k8s.pod.start_time
            - k8s.pod.uid
            - k8s.cronjob.name
            - k8s.daemonset.name
            - k8s.deployment.name
            - k8s.job.name
            - k8s.statefulset.name
        pod_association:
          - sources:
              - from: resource_attribute
                name: k8s.pod.uid
          - sources:
              - from: resource_attribute
                name: k8s.pod.ip
          - sources:
              - from: connection
      memory_limiter:
        check_interval: 1s
        limit_percentage: 80
        spike_limit_percentage: 20
    receivers:
      otlp:
        protocols:
          grpc:
            endpoint: 0.0.0.0:4317
            keepalive:
              server_parameters:
                max_connection_age: 60s
                max_connection_age_grace: 30s
          http:
            endpoint: 0.0.0.0:4318
    service:
      extensions:
        - health_check
      pipelines:
        traces:
          exporters:
            - load_balancing/sampler
          processors:
            - memory_limiter
            - k8s_attributes
          receivers:
            - otlp
      telemetry:
        metrics:
          readers:
            - pull:
                exporter:
                  prometheus:
                    host: 0.0.0.0
                    port: 8888
                    without_type_suffix: true
                    without_units: true
  env:
    - name: GOMEMLIMIT
      value: 409MiB
  image: ghcr.io/open-telemetry/opentelemetry-collector-releases/opentelemetry-collector-contrib:0.158.0
  mode: deployment
  nodeSelector:
    kubernetes.io/os: linux
  podSecurityContext:
    fsGroup: 10001
    runAsGroup: 10001
    runAsNonRoot: true
    runAsUser: 10001
    seccompProfile:
      type: RuntimeDefault
  resources:
    limits:
      memory: 512Mi
    requests:
      cpu: 250m
      memory: 256Mi
  securityContext:
    allowPrivilegeEscalation: false
    capabilities:
      drop:
        - ALL
    readOnlyRootFilesystem: true
  serviceAccount: gateway-collector
  upgradeStrategy: none
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  labels:
    app.kubernetes.io/component: collector
    app.kubernetes.io/instance: gateway
    app.kubernetes.io/name: opentelemetry-collector
  name: gateway-autoscaler
  namespace: tracing
spec:
  maxReplicas: 5
  metrics:
    - resource:
        name: cpu
        target:
          averageUtilization: 80
          type: Utilization
      type: Resource
  minReplicas: 1
  scaleTargetRef:
    apiVersion: opentelemetry.io/v1beta1
    kind: OpenTelemetryCollector
    name: gateway
