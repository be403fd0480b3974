apiVersion: v1
kind: Namespace
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    argocd.argoproj.io/sync-wave: "-2"
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    app.kubernetes.io/component: namespace
    app.kubernetes.io/instance: energy
    app.kubernetes.io/name: efficiency-stack
  name: energy
---
apiVersion: v1
kind: ServiceAccount
metadata:
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: energy-requests
    app.kubernetes.io/name: pod-request-metrics
  name: energy-requests
  namespace: energy
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: energy-requests
    app.kubernetes.io/name: pod-request-metrics
  name: energy.energy-requests
rules:
  - apiGroups:
      - ""
    resources:
      - nodes
      - pods
    verbs:
      - list
      - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: energy-requests
    app.kubernetes.io/name: pod-request-metrics
  name: energy.energy-requests
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: energy.energy-requests
subjects:
  - kind: ServiceAccount
    name: energy-requests
    namespace: energy
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/component: collector
    app.kubernetes.io/instance: energy
    app.kubernetes.io/name: efficiency-stack
  name: energy.energy-kubelets
rules:
  - apiGroups:
      - ""
    resources:
      - nodes/metrics
    verbs:
      - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/component: collector
    app.kubernetes.io/instance: energy
    app.kubernetes.io/name: efficiency-stack
  name: energy.energy-kubelets
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: energy.energy-kubelets
subjects:
  - kind: ServiceAccount
    name: energy-collector
    namespace: energy
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: energy-requests
    app.kubernetes.io/name: pod-request-metrics
  name: energy-requests
  namespace: energy
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: agent
      app.kubernetes.io/instance: energy-requests
      app.kubernetes.io/name: pod-request-metrics
  strategy:
    type: Recreate
  template:
    metadata:
      annotations:
        prometheus.io/port: "8080"
        prometheus.io/scrape: "true"
      labels:
        app.kubernetes.io/component: agent
        app.kubernetes.io/instance: energy-requests
        app.kubernetes.io/name: pod-request-metrics
    spec:
      containers:
        - args:
            - requests
          image: registry.example.com/efficiency-agents:0.1.0
          livenessProbe:
            failureThreshold: 6
            httpGet:
              path: /healthz
              port: metrics
            periodSeconds: 20
            timeoutSeconds: 5
          name: agent
          ports:
            - containerPort: 8080
              name: metrics
          readinessProbe:
            httpGet:
              path: /readyz
              port: metrics
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            limits:
              memory: 384Mi
            requests:
              cpu: 20m
              memory: 128Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
                - ALL
            readOnlyRootFilesystem: true
      enableServiceLinks: false
      nodeSelector:
        kubernetes.io/os: linux
      securityContext:
        fsGroup: 65534
        runAsGroup: 65534
        runAsNonRoot: true
        runAsUser: 65534
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: energy-requests
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: energy-requests
    app.kubernetes.io/name: pod-request-metrics
    cdk8s-efficiency/instance: energy-requests
  name: energy-requests
  namespace: energy
spec:
  ports:
    - name: metrics
      port: 8080
      targetPort: metrics
  selector:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: energy-requests
    app.kubernetes.io/name: pod-request-metrics
---
apiVersion: v1
kind: ServiceAccount
metadata:
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/component: collector
    app.kubernetes.io/instance: energy
    app.kubernetes.io/name: opentelemetry-collector
  name: energy-collector
  namespace: energy
---
apiVersion: v1
kind: ConfigMap
metadata:
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
    kustomize.toolkit.fluxcd.io/substitute: disabled
  labels:
    app.kubernetes.io/component: collector
    app.kubernetes.io/instance: energy
    app.kubernetes.io/name: opentelemetry-collector
  name: energy-collector
  namespace: energy
data:
  collector.yaml: |
    exporters:
      prometheus_remote_write:
        endpoint: https://metrics.example.com/api/v1/push
        headers:
          X-Scope-OrgID: warsaw
          authorization: "Bearer ${env:EXPORTER_PROMETHEUS_REMOTE_WRITE_AUTHORIZATION}"
        resource_to_telemetry_conversion:
          enabled: true
    extensions:
      health_check:
        endpoint: "0.0.0.0:13133"
    processors:
      attributes/cluster:
        actions:
          - action: insert
            key: cluster
            value: warsaw
      batch: {}
      memory_limiter:
        check_interval: "1s"
        limit_percentage: 80
        spike_limit_percentage: 20
    receivers:
      prometheus/cluster:
        config:
          scrape_configs:
            - authorization:
                credentials_file: /var/run/secrets/kubernetes.io/serviceaccount/token
              job_name: kubelet-cadvisor
              kubernetes_sd_configs:
                - role: node
              metric_relabel_configs:
                - action: keep
                  regex: "(machine_cpu_cores|container_cpu_usage_seconds_total);"
                  source_labels:
                    - __name__
                    - container
              metrics_path: /metrics/cadvisor
              relabel_configs:
                - source_labels:
                    - __meta_kubernetes_node_name
                  target_label: node
                - source_labels:
                    - __meta_kubernetes_node_label_kubernetes_io_arch
                  target_label: kubernetes_io_arch
                - source_labels:
                    - __meta_kubernetes_node_label_node_kubernetes_io_instance_type
                  target_label: node_kubernetes_io_instance_type
              scheme: https
              scrape_interval: "30s"
              tls_config:
                ca_file: /var/run/secrets/kubernetes.io/serviceaccount/ca.crt
            - job_name: kube-state-metrics
              kubernetes_sd_configs:
                - namespaces:
                    names:
                      - energy
                  role: pod
                  selectors:
                    - label: "app.kubernetes.io/name=kube-state-metrics"
                      role: pod
              metric_relabel_configs:
                - action: keep
                  regex: "kube_(node_(info|labels|status_allocatable)|namespace_labels|pod_(info|labels|owner|status_phase|container_resource_requests)|(replicaset|replicationcontroller|job)_owner|horizontalpodautoscaler_(info|.+_replicas))"
                  source_labels:
                    - __name__
              relabel_configs:
                - action: keep
                  regex: "http(-metrics)?;Running"
                  source_labels:
                    - __meta_kubernetes_pod_container_port_name
                    - __meta_kubernetes_pod_phase
              scrape_interval: "30s"
      prometheus/targets:
        config:
          scrape_configs:
            - honor_labels: true
              job_name: energy/energy-collector
              kubernetes_sd_configs:
                - namespaces:
                    names:
                      - energy
                  role: pod
                  selectors:
                    - label: "app.kubernetes.io/component=collector,app.kubernetes.io/instance=energy,app.kubernetes.io/name=opentelemetry-collector"
                      role: pod
              metrics_path: /metrics
              relabel_configs:
                - action: keep
                  regex: "metrics;8888"
                  source_labels:
                    - __meta_kubernetes_pod_container_port_name
                    - __meta_kubernetes_pod_container_port_number
                - action: keep
                  regex: Running
                  source_labels:
                    - __meta_kubernetes_pod_phase
                - replacement: energy-collector
                  target_label: job
                - source_labels:
                    - __meta_kubernetes_namespace
                  target_label: namespace
                - source_labels:
                    - __meta_kubernetes_pod_name
                  target_label: pod
                - source_labels:
                    - __meta_kubernetes_pod_node_name
                  target_label: node
                - source_labels:
                    - __meta_kubernetes_pod_label_app_kubernetes_io_name
                  target_label: app_kubernetes_io_name
                - source_labels:
                    - __meta_kubernetes_pod_label_app_kubernetes_io_instance
                  target_label: app_kubernetes_io_instance
                - source_labels:
                    - __meta_kubernetes_pod_label_cdk8s_efficiency_chosen_model
                  target_label: cdk8s_efficiency_chosen_model
              scrape_interval: "30s"
            - honor_labels: true
              job_name: energy/energy-requests
              kubernetes_sd_configs:
                - namespaces:
                    names:
                      - energy
                  role: pod
                  selectors:
                    - label: "app.kubernetes.io/component=agent,app.kubernetes.io/instance=energy-requests,app.kubernetes.io/name=pod-request-metrics"
                      role: pod
              metrics_path: /metrics
              relabel_configs:
                - action: keep
                  regex: "metrics;8080"
                  source_labels:
                    - __meta_kubernetes_pod_container_port_name
                    - __meta_kubernetes_pod_container_port_number
                - action: keep
                  regex: Running
                  source_labels:
                    - __meta_kubernetes_pod_phase
                - replacement: energy-requests
                  target_label: job
                - source_labels:
                    - __meta_kubernetes_namespace
                  target_label: namespace
                - source_labels:
                    - __meta_kubernetes_pod_name
                  target_label: pod
                - source_labels:
                    - __meta_kubernetes_pod_node_name
                  target_label: node
                - source_labels:
                    - __meta_kubernetes_pod_label_app_kubernetes_io_name
                  target_label: app_kubernetes_io_name
                - source_labels:
                    - __meta_kubernetes_pod_label_app_kubernetes_io_instance
                  target_label: app_kubernetes_io_instance
                - source_labels:
                    - __meta_kubernetes_pod_label_cdk8s_efficiency_chosen_model
                  target_label: cdk8s_efficiency_chosen_model
              scrape_interval: "30s"
    service:
      extensions:
        - health_check
      pipelines:
        metrics:
          exporters:
            - prometheus_remote_write
          processors:
            - memory_limiter
            - attributes/cluster
            - batch
          receivers:
            - prometheus/cluster
            - prometheus/targets
      telemetry:
        metrics:
          readers:
            - pull:
                exporter:
                  prometheus:
                    host: "0.0.0.0"
                    port: 8888
                    without_type_suffix: true
                    without_units: true
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/component: collector
    app.kubernetes.io/instance: energy
    app.kubernetes.io/name: opentelemetry-collector
  name: energy.energy-collector
rules:
  - apiGroups:
      - ""
    resources:
      - nodes
    verbs:
      - get
      - list
      - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/component: collector
    app.kubernetes.io/instance: energy
    app.kubernetes.io/name: opentelemetry-collector
  name: energy.energy-collector
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: energy.energy-collector
subjects:
  - kind: ServiceAccount
    name: energy-collector
    namespace: energy
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/component: collector
    app.kubernetes.io/instance: energy
    app.kubernetes.io/name: opentelemetry-collector
  name: energy-collector
  namespace: energy
rules:
  - apiGroups:
      - ""
    resources:
      - pods
    verbs:
      - get
      - list
      - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/component: collector
    app.kubernetes.io/instance: energy
    app.kubernetes.io/name: opentelemetry-collector
  name: energy-collector
  namespace: energy
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: energy-collector
subjects:
  - kind: ServiceAccount
    name: energy-collector
    namespace: energy
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/component: collector
    app.kubernetes.io/instance: energy
    app.kubernetes.io/name: opentelemetry-collector
  name: energy-collector
  namespace: energy
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: collector
      app.kubernetes.io/instance: energy
      app.kubernetes.io/name: opentelemetry-collector
  template:
    metadata:
      annotations:
        cdk8s-efficiency/config-checksum: 1cacc11aaff8850db82845b598e8a39232ce29e257d14dbc5aee22e22bccedf9
        prometheus.io/port: "8888"
        prometheus.io/scrape: "true"
      labels:
        app.kubernetes.io/component: collector
        app.kubernetes.io/instance: energy
        app.kubernetes.io/name: opentelemetry-collector
    spec:
      containers:
        - args:
            - --config=/conf/collector.yaml
          env:
            - name: POD_NAME
              valueFrom:
                fieldRef:
                  fieldPath: metadata.name
            - name: EXPORTER_PROMETHEUS_REMOTE_WRITE_AUTHORIZATION
              valueFrom:
                secretKeyRef:
                  key: token
                  name: metrics
            - name: GOMEMLIMIT
              value: 409MiB
          image: ghcr.io/open-telemetry/opentelemetry-collector-releases/opentelemetry-collector-contrib:0.158.0
          livenessProbe:
            httpGet:
              path: /
              port: 13133
          name: otc-container
          ports:
            - containerPort: 13133
              name: health-check
              protocol: TCP
            - containerPort: 8888
              name: metrics
              protocol: TCP
          readinessProbe:
            httpGet:
              path: /
              port: 13133
          resources:
            limits:
              memory: 512Mi
            requests:
              cpu: 100m
              memory: 256Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
                - ALL
            readOnlyRootFilesystem: true
          volumeMounts:
            - mountPath: /conf
              name: otc-internal
              readOnly: true
      enableServiceLinks: false
      nodeSelector:
        kubernetes.io/os: linux
      securityContext:
        fsGroup: 10001
        runAsGroup: 10001
        runAsNonRoot: true
        runAsUser: 10001
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: energy-collector
      volumes:
        - configMap:
            name: energy-collector
          name: otc-internal
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  labels:
    app.kubernetes.io/component: collector
    app.kubernetes.io/instance: energy
    app.kubernetes.io/name: opentelemetry-collector
  name: energy-collector
  namespace: energy
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: collector
      app.kubernetes.io/instance: energy
      app.kubernetes.io/name: opentelemetry-collector
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: collector
    app.kubernetes.io/instance: energy
    app.kubernetes.io/name: opentelemetry-collector
    cdk8s-efficiency/instance: energy
  name: energy-collector-monitoring
  namespace: energy
spec:
  ports:
    - appProtocol: http
      name: monitoring
      port: 8888
      protocol: TCP
      targetPort: 8888
  selector:
    app.kubernetes.io/component: collector
    app.kubernetes.io/instance: energy
    app.kubernetes.io/name: opentelemetry-collector
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: collector
    app.kubernetes.io/instance: energy
    app.kubernetes.io/name: opentelemetry-collector
  name: energy-collector-extension
  namespace: energy
spec:
  ports:
    - name: health-check
      port: 13133
      protocol: TCP
      targetPort: 13133
  selector:
    app.kubernetes.io/component: collector
    app.kubernetes.io/instance: energy
    app.kubernetes.io/name: opentelemetry-collector
---
apiVersion: v1
kind: ConfigMap
metadata:
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/component: rules
    app.kubernetes.io/instance: energy-rules
    app.kubernetes.io/name: efficiency-rules
  name: energy-rules
  namespace: energy
data:
  efficiency.rules.yaml: |
    groups:
      - name: efficiency.rules
        rules:
          - expr: "max by (cluster, node, source, part) (sum without (package, mode, instance, pod, controller_revision_hash, pod_template_generation) (label_replace(label_join(label_replace(rate(kepler_node_package_joules_total{mode!=\"\", source!=\"trained_power_model\"}[5m]) or rate(kepler_node_package_joules_total{mode!=\"\", cdk8s_efficiency_chosen_model=\"components\"}[5m]), \"part\", \"cpu\", \"\", \"\") or label_replace(rate(kepler_node_dram_joules_total{mode!=\"\", source!=\"trained_power_model\"}[5m]) or rate(kepler_node_dram_joules_total{mode!=\"\", cdk8s_efficiency_chosen_model=\"components\"}[5m]), \"part\", \"dram\", \"\", \"\") or label_replace(rate(kepler_node_gpu_joules_total{mode!=\"\"}[5m]), \"part\", \"gpu\", \"\", \"\"), \"node\", \";\", \"exported_node\", \"node\", \"node_name\", \"exported_instance\", \"instance\"), \"node\", \"$1\", \"node\", \";*([^;]*).*\")))"
            labels:
              generation: legacy
            record: node_part:efficiency_kepler_watts:rate5m
          - expr: "max by (cluster, node, part) (sum without (gpu, gpu_uuid, gpu_name, vendor, instance, pod, controller_revision_hash, pod_template_generation) (label_replace(label_join(label_replace(rate(kepler_node_cpu_active_joules_total{zone!~\"dram|psys\"}[5m]) + rate(kepler_node_cpu_idle_joules_total{zone!~\"dram|psys\"}[5m]), \"part\", \"cpu\", \"\", \"\") or label_replace(rate(kepler_node_cpu_active_joules_total{zone=\"dram\"}[5m]) + rate(kepler_node_cpu_idle_joules_total{zone=\"dram\"}[5m]), \"part\", \"dram\", \"\", \"\") or label_replace(rate(kepler_node_gpu_joules_total{mode=\"\"}[5m]), \"part\", \"gpu\", \"\", \"\"), \"node\", \";\", \"exported_node\", \"node\", \"node_name\", \"exported_instance\", \"instance\"), \"node\", \"$1\", \"node\", \";*([^;]*).*\")))"
            labels:
              generation: rewrite
            record: node_part:efficiency_kepler_watts:rate5m
          - expr: "max by (cluster, node, pod_namespace, pod_name, source, part) (sum without (container_id, container_name, mode, instance, pod, controller_revision_hash, pod_template_generation) (label_replace(label_join(label_replace(label_replace(rate(kepler_container_package_joules_total{mode=\"dynamic\", pod_name!~\"system_processes|kernel_processes\", source!=\"trained_power_model\"}[5m]) or rate(kepler_container_package_joules_total{mode=\"dynamic\", pod_name!~\"system_processes|kernel_processes\", cdk8s_efficiency_chosen_model=\"components\"}[5m]), \"part\", \"cpu\", \"\", \"\") or label_replace(rate(kepler_container_dram_joules_total{mode=\"dynamic\", pod_name!~\"system_processes|kernel_processes\", source!=\"trained_power_model\"}[5m]) or rate(kepler_container_dram_joules_total{mode=\"dynamic\", pod_name!~\"system_processes|kernel_processes\", cdk8s_efficiency_chosen_model=\"components\"}[5m]), \"part\", \"dram\", \"\", \"\") or label_replace(rate(kepler_container_gpu_joules_total{mode=\"dynamic\", pod_name!~\"system_processes|kernel_processes\"}[5m]), \"part\", \"gpu\", \"\", \"\"), \"pod_namespace\", \"$1\", \"container_namespace\", \"(.+)\"), \"node\", \";\", \"exported_node\", \"node\", \"node_name\", \"exported_instance\", \"instance\"), \"node\", \"$1\", \"node\", \";*([^;]*).*\")))"
            labels:
              generation: legacy
            record: pod_part:efficiency_kepler_watts:rate5m
          - expr: "max by (cluster, node, pod_namespace, pod_name, part) (sum without (pod_id, state, instance, pod, controller_revision_hash, pod_template_generation) (label_replace(label_join(label_replace(rate(kepler_pod_cpu_joules_total{zone!~\"dram|psys\", state=\"running\"}[5m]), \"part\", \"cpu\", \"\", \"\") or label_replace(rate(kepler_pod_cpu_joules_total{zone=\"dram\", state=\"running\"}[5m]), \"part\", \"dram\", \"\", \"\") or label_replace(sum_over_time(kepler_pod_gpu_watts{state=\"running\"}[4m59s999ms:15s]) / 20, \"part\", \"gpu\", \"\", \"\"), \"node\", \";\", \"exported_node\", \"node\", \"node_name\", \"exported_instance\", \"instance\"), \"node\", \"$1\", \"node\", \";*([^;]*).*\")))"
            labels:
              generation: rewrite
            record: pod_part:efficiency_kepler_watts:rate5m
          - expr: "max by (cluster, node) (label_replace(label_join(sum without (chassis_id, source_id, source_name, source_type) (avg_over_time(kepler_platform_watts[5m])), \"node\", \";\", \"exported_node\", \"node\", \"node_name\", \"exported_instance\", \"instance\"), \"node\", \"$1\", \"node\", \";*([^;]*).*\")) > 0 or max by (cluster, node) (label_replace(label_join(sum without (package, mode) (rate(kepler_node_platform_joules_total{mode!=\"\", source!=\"trained_power_model\"}[5m]) or rate(kepler_node_platform_joules_total{mode!=\"\", cdk8s_efficiency_chosen_model=\"platform\"}[5m])), \"node\", \";\", \"exported_node\", \"node\", \"node_name\", \"exported_instance\", \"instance\"), \"node\", \"$1\", \"node\", \";*([^;]*).*\")) > 0"
            record: node:efficiency_platform_watts:rate5m
          - expr: "max by (cluster, node) (label_replace(label_join(machine_cpu_cores{node!=\"\"} or machine_cpu_cores{instance!~\".*:.*\"} or on (cluster) machine_cpu_cores, \"node\", \";\", \"node\", \"instance\"), \"node\", \"$1\", \"node\", \";*([^;]*).*\")) or (max by (cluster, node) (count without (cpu, mode) (node_cpu_seconds_total{mode=\"idle\", node!=\"\"}) or count without (cpu, mode) (node_cpu_seconds_total{mode=\"idle\", node=\"\"}) * on (cluster, namespace, pod) group_left (node) topk by (cluster, namespace, pod) (1, label_replace(label_replace(label_replace(kube_pod_info{node!=\"\"}, \"node\", \"$1\", \"exported_node\", \"(.+)\"), \"namespace\", \"$1\", \"exported_namespace\", \"(.+)\"), \"pod\", \"$1\", \"exported_pod\", \"(.+)\"))) and on (cluster, node) label_replace(kube_node_info, \"node\", \"$1\", \"exported_node\", \"(.+)\"))"
            record: node:efficiency_cpus:count
          - expr: "(max by (cluster, node, namespace, pod) (sum by (cluster, node, namespace, pod, level) (label_replace(max by (cluster, node, namespace, pod, container) (label_replace(label_join((last_over_time(container_cpu_usage_seconds_total{pod!=\"\"}[5m]) unless on (cluster, id, namespace, pod, container) last_over_time(container_cpu_usage_seconds_total{pod!=\"\"}[5m] offset 5m) and on (cluster, instance) last_over_time(container_cpu_usage_seconds_total{pod!=\"\"}[3m] offset 6m)) / 300 or rate(container_cpu_usage_seconds_total{pod!=\"\"}[5m]), \"node\", \";\", \"node\", \"instance\"), \"node\", \"$1\", \"node\", \";*([^;]*).*\")), \"level\", \"container\", \"container\", \".+\")))) and on (cluster, node) node:efficiency_cpus:count"
            record: pod:efficiency_cpu_seconds:rate5m
          - expr: "(max by (cluster, node) (sum without (cpu, mode) (rate(node_cpu_seconds_total{mode!~\"idle|iowait|steal\", node!=\"\"}[5m])) or sum without (cpu, mode) (rate(node_cpu_seconds_total{mode!~\"idle|iowait|steal\", node=\"\"}[5m])) * on (cluster, namespace, pod) group_left (node) topk by (cluster, namespace, pod) (1, label_replace(label_replace(label_replace(kube_pod_info{node!=\"\"}, \"node\", \"$1\", \"exported_node\", \"(.+)\"), \"namespace\", \"$1\", \"exported_namespace\", \"(.+)\"), \"pod\", \"$1\", \"exported_pod\", \"(.+)\"))) or max by (cluster, node) (label_replace(label_join(rate(container_cpu_usage_seconds_total{id=\"/\"}[5m]), \"node\", \";\", \"node\", \"instance\"), \"node\", \"$1\", \"node\", \";*([^;]*).*\")) or sum by (cluster, node) (pod:efficiency_cpu_seconds:rate5m)) and on (cluster, node) node:efficiency_cpus:count"
            record: node:efficiency_cpu_seconds:rate5m
          - expr: "label_replace(group by (cluster, node) (label_replace(kube_node_labels{label_kubernetes_io_arch=\"arm64\"}, \"node\", \"$1\", \"exported_node\", \"(.+)\") or label_replace(label_join(machine_cpu_cores{kubernetes_io_arch=\"arm64\"}, \"node\", \";\", \"node\", \"instance\"), \"node\", \"$1\", \"node\", \";*([^;]*).*\") or label_replace(kube_node_labels{label_node_kubernetes_io_instance_type=~\"([a-z]+[0-9]+g[a-z]*|a1)[.].+|[a-z][0-9]a-.+|Standard_[A-Z]+[0-9-]+p[a-z]*_v[0-9]+\"}, \"node\", \"$1\", \"exported_node\", \"(.+)\") or label_replace(label_join(machine_cpu_cores{node_kubernetes_io_instance_type=~\"([a-z]+[0-9]+g[a-z]*|a1)[.].+|[a-z][0-9]a-.+|Standard_[A-Z]+[0-9-]+p[a-z]*_v[0-9]+\"}, \"node\", \";\", \"node\", \"instance\"), \"node\", \"$1\", \"node\", \";*([^;]*).*\") or max by (cluster, node) (node_uname_info{machine=\"aarch64\", node!=\"\"} or node_uname_info{machine=\"aarch64\", node=\"\"} * on (cluster, namespace, pod) group_left (node) topk by (cluster, namespace, pod) (1, label_replace(label_replace(label_replace(kube_pod_info{node!=\"\"}, \"node\", \"$1\", \"exported_node\", \"(.+)\"), \"namespace\", \"$1\", \"exported_namespace\", \"(.+)\"), \"pod\", \"$1\", \"exported_pod\", \"(.+)\")))), \"coefficients\", \"arm\", \"\", \"\") or on (cluster, node) label_replace(group by (cluster, node) (label_replace(kube_node_labels{label_node_kubernetes_io_instance_type=~\"[a-z]+[0-9]+a[a-z]*[.].+|[a-z][0-9]d-.+|Standard_[A-Z]+[0-9-]+a[a-z]*_v[0-9]+\"}, \"node\", \"$1\", \"exported_node\", \"(.+)\") or label_replace(label_join(machine_cpu_cores{node_kubernetes_io_instance_type=~\"[a-z]+[0-9]+a[a-z]*[.].+|[a-z][0-9]d-.+|Standard_[A-Z]+[0-9-]+a[a-z]*_v[0-9]+\"}, \"node\", \";\", \"node\", \"instance\"), \"node\", \"$1\", \"node\", \";*([^;]*).*\") or max by (cluster, node) (node_dmi_info{product_name=~\"[a-z]+[0-9]+a[a-z]*[.].+|[a-z][0-9]d-.+|Standard_[A-Z]+[0-9-]+a[a-z]*_v[0-9]+\", node!=\"\"} or node_dmi_info{product_name=~\"[a-z]+[0-9]+a[a-z]*[.].+|[a-z][0-9]d-.+|Standard_[A-Z]+[0-9-]+a[a-z]*_v[0-9]+\", node=\"\"} * on (cluster, namespace, pod) group_left (node) topk by (cluster, namespace, pod) (1, label_replace(label_replace(label_replace(kube_pod_info{node!=\"\"}, \"node\", \"$1\", \"exported_node\", \"(.+)\"), \"namespace\", \"$1\", \"exported_namespace\", \"(.+)\"), \"pod\", \"$1\", \"exported_pod\", \"(.+)\")))), \"coefficients\", \"amd\", \"\", \"\") or on (cluster, node) label_replace(group by (cluster, node) (node:efficiency_cpus:count), \"coefficients\", \"default\", \"\", \"\")"
            record: node:efficiency_coefficients:info
          - expr: "label_replace(node:efficiency_cpus:count * (sum without (coefficients) (node:efficiency_coefficients:info{coefficients=\"arm\"} * 1.5 or node:efficiency_coefficients:info{coefficients=\"amd\"} * 1.76 or node:efficiency_coefficients:info{coefficients=\"default\"} * 2.12) + sum without (coefficients) (node:efficiency_coefficients:info{coefficients=\"arm\"} * 1.72 or node:efficiency_coefficients:info{coefficients=\"amd\"} * 2 or node:efficiency_coefficients:info{coefficients=\"default\"} * 5.4) * clamp_max(node:efficiency_cpu_seconds:rate5m / node:efficiency_cpus:count, 1)) unless on (cluster, node) node_part:efficiency_kepler_watts:rate5m{part=\"cpu\"} > 0, \"part\", \"estimate\", \"\", \"\") or (max by (cluster, node, part) (node_part:efficiency_kepler_watts:rate5m{generation=\"rewrite\"} > 0 or on (cluster, node, part) node_part:efficiency_kepler_watts:rate5m{source!=\"trained_power_model\"} > 0 or on (cluster, node, part) node_part:efficiency_kepler_watts:rate5m{source=\"trained_power_model\"} > 0) unless on (cluster, node, part) (node_part:efficiency_kepler_watts:rate5m{part=\"dram\"} unless on (cluster, node) node_part:efficiency_kepler_watts:rate5m{part=\"cpu\"} > 0))"
            record: node_part:efficiency_watts:rate5m
          - expr: "sum by (cluster, node) (node_part:efficiency_watts:rate5m{part=~\"cpu|dram\"}) / node:efficiency_cpus:count or (sum without (coefficients) (node:efficiency_coefficients:info{coefficients=\"arm\"} * 1.72 or node:efficiency_coefficients:info{coefficients=\"amd\"} * 2 or node:efficiency_coefficients:info{coefficients=\"default\"} * 5.4) and on (cluster, node) node_part:efficiency_watts:rate5m{part=\"estimate\"})"
            record: node:efficiency_watts_per_busy_cpu:ratio
          - expr: "sum by (cluster, node) (node_part:efficiency_watts:rate5m)"
            record: node:efficiency_watts:rate5m
          - expr: "0 * group by (cluster, node) (node_part:efficiency_kepler_watts:rate5m{part=\"cpu\", source!=\"trained_power_model\"} > 0) or group by (cluster, node) (node:efficiency_watts:rate5m)"
            record: node:efficiency_estimated:bool
          - expr: "sum by (cluster, node, namespace, pod) ((pod:efficiency_cpu_seconds:rate5m * on (cluster, node) group_left () (node:efficiency_watts_per_busy_cpu:ratio * clamp_max((node:efficiency_cpu_seconds:rate5m < node:efficiency_cpus:count or node:efficiency_cpus:count) / clamp_min(sum by (cluster, node) (pod:efficiency_cpu_seconds:rate5m), 1e-9), 1)) or on (cluster, node) label_replace(label_replace(max by (cluster, node, pod_namespace, pod_name, part) (pod_part:efficiency_kepler_watts:rate5m{part!=\"gpu\", generation=\"rewrite\"} or on (cluster, node, part) pod_part:efficiency_kepler_watts:rate5m{part!=\"gpu\", source!=\"trained_power_model\"} or on (cluster, node, part) pod_part:efficiency_kepler_watts:rate5m{part!=\"gpu\", source=\"trained_power_model\"}), \"namespace\", \"$1\", \"pod_namespace\", \"(.+)\"), \"pod\", \"$1\", \"pod_name\", \"(.+)\")) or label_replace(label_replace(max by (cluster, node, pod_namespace, pod_name, part) (pod_part:efficiency_kepler_watts:rate5m{part=\"gpu\", generation=\"rewrite\"} or on (cluster, node, part) pod_part:efficiency_kepler_watts:rate5m{part=\"gpu\", source!=\"trained_power_model\"} or on (cluster, node, part) pod_part:efficiency_kepler_watts:rate5m{part=\"gpu\", source=\"trained_power_model\"}), \"namespace\", \"$1\", \"pod_namespace\", \"(.+)\"), \"pod\", \"$1\", \"pod_name\", \"(.+)\"))"
            record: pod:efficiency_watts:rate5m
          - expr: "sum by (cluster, namespace) (pod:efficiency_watts:rate5m)"
            record: namespace:efficiency_watts:rate5m
          - expr: "sum by (cluster, team) (pod:efficiency_watts:rate5m * on (cluster, namespace, pod) group_left (team) topk by (cluster, namespace, pod) (1, max by (cluster, namespace, pod, team) (label_replace(label_replace(label_replace(last_over_time(kube_pod_labels{label_team!=\"\"}[10m]), \"namespace\", \"$1\", \"exported_namespace\", \"(.+)\"), \"pod\", \"$1\", \"exported_pod\", \"(.+)\"), \"team\", \"$1\", \"label_team\", \"(.+)\"))) or on (cluster, node, namespace, pod) pod:efficiency_watts:rate5m * on (cluster, namespace) group_left (team) topk by (cluster, namespace) (1, max by (cluster, namespace, team) (label_replace(label_replace(last_over_time(kube_namespace_labels{label_team!=\"\"}[10m]), \"namespace\", \"$1\", \"exported_namespace\", \"(.+)\"), \"team\", \"$1\", \"label_team\", \"(.+)\"))) or on (cluster, node, namespace, pod) label_replace(pod:efficiency_watts:rate5m, \"team\", \"(none)\", \"\", \"\"))"
            record: team:efficiency_watts:rate5m
          - expr: "clamp_min(node:efficiency_watts:rate5m - sum by (cluster, node) (pod:efficiency_watts:rate5m), 0) or (node:efficiency_watts:rate5m unless on (cluster) (pod:efficiency_watts:rate5m unless on (cluster, node) node:efficiency_watts:rate5m))"
            record: node:efficiency_unattributed_watts:rate5m
          - expr: "sum_over_time(node:efficiency_watts:rate5m[59m59s999ms:1m]) / 60 / 1000"
            record: node:efficiency_kwh:increase1h
          - expr: "sum_over_time(namespace:efficiency_watts:rate5m[59m59s999ms:1m]) / 60 / 1000"
            record: namespace:efficiency_kwh:increase1h
          - expr: "sum_over_time(pod:efficiency_watts:rate5m[59m59s999ms:1m]) / 60 / 1000"
            record: pod:efficiency_kwh:increase1h
          - expr: "node:efficiency_kwh:increase1h * 600"
            record: node:efficiency_co2e_grams:increase1h
          - expr: "namespace:efficiency_kwh:increase1h * 600"
            record: namespace:efficiency_co2e_grams:increase1h
          - expr: "sum by (cluster, node, namespace, pod, resource) (max by (cluster, node, namespace, pod, container, resource) (label_replace(label_replace(label_replace(label_replace(kube_pod_container_resource_requests{resource=~\"cpu|memory\"}, \"node\", \"$1\", \"exported_node\", \"(.+)\"), \"namespace\", \"$1\", \"exported_namespace\", \"(.+)\"), \"pod\", \"$1\", \"exported_pod\", \"(.+)\"), \"container\", \"$1\", \"exported_container\", \"(.+)\"))) unless on (cluster, namespace, pod) label_replace(label_replace(kube_pod_status_phase{phase=~\"Succeeded|Failed\"} == 1, \"namespace\", \"$1\", \"exported_namespace\", \"(.+)\"), \"pod\", \"$1\", \"exported_pod\", \"(.+)\")"
            record: pod:efficiency_requests:sum
          - expr: "max by (cluster, node, resource) (label_replace(efficiency_node_allocatable{resource!=\"pods\"}, \"node\", \"$1\", \"exported_node\", \"(.+)\")) or on (cluster) max by (cluster, node, resource) (label_replace(kube_node_status_allocatable{resource=~\"cpu|memory\"}, \"node\", \"$1\", \"exported_node\", \"(.+)\"))"
            record: node:efficiency_allocatable:max
          - expr: "sum by (cluster, node, resource) (max by (cluster, node, resource, daemonset) (label_replace(efficiency_node_requests, \"node\", \"$1\", \"exported_node\", \"(.+)\"))) or on (cluster) sum by (cluster, node, resource) (pod:efficiency_requests:sum{node!=\"\"})"
            record: node:efficiency_requests:sum
          - expr: "sum by (cluster, node, resource) (max by (cluster, node, resource, daemonset) (label_replace(efficiency_node_requests{daemonset=\"true\"}, \"node\", \"$1\", \"exported_node\", \"(.+)\"))) or on (cluster) sum by (cluster, node, resource) (pod:efficiency_requests:sum{node!=\"\"} and on (cluster, namespace, pod) label_replace(label_replace(kube_pod_info{created_by_kind=\"DaemonSet\"}, \"namespace\", \"$1\", \"exported_namespace\", \"(.+)\"), \"pod\", \"$1\", \"exported_pod\", \"(.+)\"))"
            record: node:efficiency_daemonset_requests:sum
          - expr: "sum by (cluster, namespace, resource) (max by (cluster, namespace, resource, owner_api_version, owner_kind) (label_replace(efficiency_pod_requests{bound=\"true\"}, \"namespace\", \"$1\", \"exported_namespace\", \"(.+)\"))) or on (cluster) sum by (cluster, namespace, resource) (pod:efficiency_requests:sum{node!=\"\"})"
            record: namespace:efficiency_requests:sum
          - expr: "sum by (cluster, namespace, resource) (max by (cluster, namespace, resource, owner_api_version, owner_kind) (label_replace(efficiency_pod_requests{bound=\"false\"}, \"namespace\", \"$1\", \"exported_namespace\", \"(.+)\"))) or on (cluster) sum by (cluster, namespace, resource) (pod:efficiency_requests:sum{node=\"\"})"
            record: namespace:efficiency_unscheduled_requests:sum
          - expr: "node:efficiency_requests:sum / node:efficiency_allocatable:max or 0 * node:efficiency_allocatable:max"
            record: node:efficiency_requests_per_allocatable:ratio
          - expr: "sum by (cluster, resource) (node:efficiency_requests:sum and node:efficiency_allocatable:max) / sum by (cluster, resource) (node:efficiency_allocatable:max) or 0 * sum by (cluster, resource) (node:efficiency_allocatable:max)"
            record: cluster:efficiency_requests_per_allocatable:ratio
          - expr: "sum by (cluster, resource) (node:efficiency_daemonset_requests:sum and node:efficiency_allocatable:max) / sum by (cluster, resource) (node:efficiency_allocatable:max) or 0 * sum by (cluster, resource) (node:efficiency_allocatable:max)"
            record: cluster:efficiency_daemonset_requests_per_allocatable:ratio
          - expr: "sum by (cluster, resource) (namespace:efficiency_unscheduled_requests:sum) / sum by (cluster, resource) (node:efficiency_allocatable:max) or 0 * sum by (cluster, resource) (node:efficiency_allocatable:max)"
            record: cluster:efficiency_unscheduled_requests_per_allocatable:ratio
          - expr: "node:efficiency_watts:rate5m / on (cluster, node) node:efficiency_requests:sum{resource=\"cpu\"}"
            record: node:efficiency_watts_per_requested_core:ratio
          - expr: "namespace:efficiency_watts:rate5m / on (cluster, namespace) namespace:efficiency_requests:sum{resource=\"cpu\"}"
            record: namespace:efficiency_watts_per_requested_core:ratio
          - expr: "sum by (cluster) (node:efficiency_watts:rate5m and on (cluster, node) node:efficiency_requests:sum{resource=\"cpu\"}) / sum by (cluster) (node:efficiency_requests:sum{resource=\"cpu\"} and on (cluster, node) node:efficiency_watts:rate5m)"
            record: cluster:efficiency_watts_per_requested_core:ratio
          - expr: "sum by (cluster, namespace, workload_kind, workload, resource) (max by (cluster, namespace, workload_kind, workload, pod, container, resource) (label_replace(label_replace(label_replace(efficiency_rightsize_declared{setting=\"request\"}, \"namespace\", \"$1\", \"exported_namespace\", \"(.+)\"), \"pod\", \"$1\", \"exported_pod\", \"(.+)\"), \"container\", \"$1\", \"exported_container\", \"(.+)\")) - max by (cluster, namespace, workload_kind, workload, pod, container, resource) (label_replace(label_replace(label_replace(efficiency_rightsize_current{setting=\"request\"}, \"namespace\", \"$1\", \"exported_namespace\", \"(.+)\"), \"pod\", \"$1\", \"exported_pod\", \"(.+)\"), \"container\", \"$1\", \"exported_container\", \"(.+)\")))"
            record: workload:efficiency_freed_requests:sum
          - expr: "sum by (cluster, namespace, workload_kind, workload, resource) (clamp_min(max by (cluster, namespace, workload_kind, workload, pod, container, resource) (label_replace(label_replace(label_replace(efficiency_rightsize_current{setting=\"request\"}, \"namespace\", \"$1\", \"exported_namespace\", \"(.+)\"), \"pod\", \"$1\", \"exported_pod\", \"(.+)\"), \"container\", \"$1\", \"exported_container\", \"(.+)\")) - max by (cluster, namespace, workload_kind, workload, pod, container, resource) (label_replace(label_replace(label_replace(efficiency_rightsize_recommended{setting=\"request\"}, \"namespace\", \"$1\", \"exported_namespace\", \"(.+)\"), \"pod\", \"$1\", \"exported_pod\", \"(.+)\"), \"container\", \"$1\", \"exported_container\", \"(.+)\")), 0))"
            record: workload:efficiency_idle_requests:sum
      - name: efficiency.alerts
        rules:
          - alert: NodePowerMissing
            annotations:
              description: "No energy is being recorded. See whether Prometheus scrapes the kubelets' /metrics/cadvisor."
              summary: "No node has a figure for its power."
            expr: "absent(node:efficiency_watts:rate5m)"
            for: "15m"
            labels:
              severity: warning
          - alert: KeplerSilent
            annotations:
              description: "Kepler on {{ $labels.node }} is down or reads zero, so that node is estimated at best. Read the log of its pod."
              summary: "Kepler reports no power."
            expr: "group by (cluster, node) (up{app_kubernetes_io_name=\"kepler\", node!=\"\"} == 0 or node_part:efficiency_kepler_watts:rate5m{part=\"cpu\"}) unless on (cluster, node) node_part:efficiency_kepler_watts:rate5m{part=\"cpu\"} > 0"
            for: "15m"
            labels:
              severity: warning
          - alert: OtelCollectorAtMaximum
            annotations:
              description: "The autoscaler {{ $labels.namespace }}/{{ $labels.horizontalpodautoscaler }} is at its maximum of {{ $value }} replicas. Raise maxReplicas, unless a slow backend is the cause."
              summary: "A collector cannot scale out any further."
            expr: "max by (cluster, namespace, horizontalpodautoscaler) (label_replace(kube_horizontalpodautoscaler_status_current_replicas, \"namespace\", \"$1\", \"exported_namespace\", \"(.+)\")) >= max by (cluster, namespace, horizontalpodautoscaler) (label_replace(kube_horizontalpodautoscaler_spec_max_replicas, \"namespace\", \"$1\", \"exported_namespace\", \"(.+)\")) > max by (cluster, namespace, horizontalpodautoscaler) (label_replace(kube_horizontalpodautoscaler_spec_min_replicas, \"namespace\", \"$1\", \"exported_namespace\", \"(.+)\")) and on (cluster, namespace, horizontalpodautoscaler) (label_replace(kube_horizontalpodautoscaler_info{scaletargetref_kind=\"OpenTelemetryCollector\"}, \"namespace\", \"$1\", \"exported_namespace\", \"(.+)\") or label_replace(kube_horizontalpodautoscaler_info, \"namespace\", \"$1\", \"exported_namespace\", \"(.+)\") and on (cluster, namespace, scaletargetref_name) label_replace(up{app_kubernetes_io_name=\"opentelemetry-collector\"}, \"scaletargetref_name\", \"$1-collector\", \"app_kubernetes_io_instance\", \"(.+)\"))"
            for: "15m"
            labels:
              severity: warning
          - alert: OtelCollectorRefusingData
            annotations:
              description: "The receiver {{ $labels.receiver }} of {{ $labels.namespace }}/{{ $labels.pod }} refuses {{ $value | humanize }} items of {{ $labels.signal }} a second. It is short of memory, or an exporter's queue is full."
              summary: "A collector refuses data."
            expr: "max by (cluster, namespace, pod, receiver, signal) (sum without (transport) (label_replace(rate({__name__=~\"otelcol_receiver_refused_spans(_total)?\"}[5m]), \"signal\", \"traces\", \"\", \"\") or label_replace(rate({__name__=~\"otelcol_receiver_refused_metric_points(_total)?\"}[5m]), \"signal\", \"metrics\", \"\", \"\") or label_replace(rate({__name__=~\"otelcol_receiver_refused_log_records(_total)?\"}[5m]), \"signal\", \"logs\", \"\", \"\"))) > 0"
            for: "10m"
            labels:
              severity: warning
          - alert: PodResizeStuck
            annotations:
              description: "The resize of {{ $labels.namespace }}/{{ $labels.pod }} has been pending for {{ $value | humanizeDuration }} ({{ $labels.reason }}). The pod's conditions say why."
              summary: "A pod's resize has not been applied."
            expr: "max by (cluster, namespace, workload_kind, workload, pod, reason) (label_replace(label_replace(efficiency_rightsize_pending_seconds, \"namespace\", \"$1\", \"exported_namespace\", \"(.+)\"), \"pod\", \"$1\", \"exported_pod\", \"(.+)\")) > 600"
            labels:
              severity: warning
          - alert: RightSizerNamespaceProblem
            annotations:
              description: "The right-sizer reports {{ $labels.reason }} for {{ $labels.namespace }}. Apply its manifests again, or take that namespace out of its policies."
              summary: "The right-sizer cannot work in a namespace."
            expr: "max by (cluster, namespace, reason) (label_replace(efficiency_rightsize_namespace_problem, \"namespace\", \"$1\", \"exported_namespace\", \"(.+)\")) > 0"
            for: "15m"
            labels:
              severity: warning
          - alert: ProfileSwitchFailed
            annotations:
              description: "The job {{ $labels.namespace }}/{{ $labels.job_name }} did not get the profile {{ $labels.profile }} ({{ $labels.reason }}). Read the Events of its pod."
              summary: "A job did not get its Tuned profile."
            expr: "max by (cluster, namespace, job_name, profile, node, reason) (label_replace(label_replace(max_over_time(efficiency_profile_switch_failed[15m]), \"namespace\", \"$1\", \"exported_namespace\", \"(.+)\"), \"node\", \"$1\", \"exported_node\", \"(.+)\")) > 0"
            labels:
              severity: warning
