apiVersion: v1
kind: Namespace
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    app.kubernetes.io/component: namespace
    app.kubernetes.io/instance: energy
    app.kubernetes.io/name: efficiency-stack
    pod-security.kubernetes.io/audit: privileged
    pod-security.kubernetes.io/enforce: privileged
    pod-security.kubernetes.io/warn: privileged
  name: energy
---
apiVersion: v1
kind: ServiceAccount
metadata:
  labels:
    app.kubernetes.io/component: power-monitor
    app.kubernetes.io/instance: energy-power-monitor
    app.kubernetes.io/name: kepler
  name: energy-power-monitor
  namespace: energy
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/component: power-monitor
    app.kubernetes.io/instance: energy-power-monitor
    app.kubernetes.io/name: kepler
  name: energy.energy-power-monitor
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
kind: ClusterRoleBinding
metadata:
  labels:
    app.kubernetes.io/component: power-monitor
    app.kubernetes.io/instance: energy-power-monitor
    app.kubernetes.io/name: kepler
  name: energy.energy-power-monitor
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: energy.energy-power-monitor
subjects:
  - kind: ServiceAccount
    name: energy-power-monitor
    namespace: energy
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: power-monitor
    app.kubernetes.io/instance: energy-power-monitor
    app.kubernetes.io/name: kepler
    cdk8s-efficiency/instance: energy-power-monitor
  name: energy-power-monitor
  namespace: energy
spec:
  clusterIP: None
  ports:
    - name: metrics
      port: 28282
      targetPort: metrics
  selector:
    app.kubernetes.io/component: power-monitor
    app.kubernetes.io/instance: energy-power-monitor
    app.kubernetes.io/name: kepler
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  labels:
    app.kubernetes.io/component: power-monitor
    app.kubernetes.io/instance: energy-power-monitor
    app.kubernetes.io/name: kepler
  name: energy-power-monitor
  namespace: energy
spec:
  ingress:
    - from:
        - namespaceSelector: {}
          podSelector:
            matchExpressions:
              - key: app.kubernetes.io/name
                operator: In
                values:
                  - prometheus
                  - prometheus-agent
      ports:
        - port: 28282
          protocol: TCP
  podSelector:
    matchLabels:
      app.kubernetes.io/component: power-monitor
      app.kubernetes.io/instance: energy-power-monitor
      app.kubernetes.io/name: kepler
  policyTypes:
    - Ingress
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  labels:
    app.kubernetes.io/component: power-monitor
    app.kubernetes.io/instance: energy-power-monitor
    app.kubernetes.io/name: kepler
    release: kps
  name: energy-power-monitor
  namespace: energy
spec:
  endpoints:
    - honorLabels: true
      path: /metrics
      port: metrics
      relabelings:
        - action: replace
          replacement: energy-power-monitor
          targetLabel: job
        - action: replace
          sourceLabels:
            - __meta_kubernetes_pod_node_name
          targetLabel: node
        - action: replace
          sourceLabels:
            - __meta_kubernetes_pod_label_app_kubernetes_io_name
          targetLabel: app_kubernetes_io_name
        - action: replace
          sourceLabels:
            - __meta_kubernetes_pod_label_app_kubernetes_io_instance
          targetLabel: app_kubernetes_io_instance
        - action: replace
          sourceLabels:
            - __meta_kubernetes_pod_label_cdk8s_efficiency_chosen_model
          targetLabel: cdk8s_efficiency_chosen_model
  selector:
    matchLabels:
      app.kubernetes.io/component: power-monitor
      app.kubernetes.io/name: kepler
      cdk8s-efficiency/instance: energy-power-monitor
---
apiVersion: v1
kind: ConfigMap
metadata:
  labels:
    app.kubernetes.io/component: power-monitor
    app.kubernetes.io/instance: energy-power-monitor
    app.kubernetes.io/name: kepler
  name: energy-power-monitor
  namespace: energy
data:
  config.yaml: |
    host:
      sysfs: /host/sys
      procfs: /host/proc
    exporter:
      prometheus:
        enabled: true
        metricsLevel:
          - node
          - container
          - pod
    web:
      listenAddresses:
        - :28282
    kube:
      podInformer:
        mode: apiserver
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  labels:
    app.kubernetes.io/component: power-monitor
    app.kubernetes.io/instance: energy-power-monitor
    app.kubernetes.io/name: kepler
  name: energy-power-monitor
  namespace: energy
spec:
  selector:
    matchLabels:
      app.kubernetes.io/component: power-monitor
      app.kubernetes.io/instance: energy-power-monitor
      app.kubernetes.io/name: kepler
  template:
    metadata:
      annotations:
        cdk8s-efficiency/config-checksum: 87e25c0cbc57048b126952ac1245b2afbbf2574c567faa8a5036089234057098
      labels:
        app.kubernetes.io/component: power-monitor
        app.kubernetes.io/instance: energy-power-monitor
        app.kubernetes.io/name: kepler
    spec:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions:
                  - key: eks.amazonaws.com/compute-type
                    operator: NotIn
                    values:
                      - fargate
                  - key: type
                    operator: NotIn
                    values:
                      - virtual-kubelet
      automountServiceAccountToken: true
      containers:
        - args:
            - --config.file=/etc/kepler/config.yaml
            - --kube.enable
            - --kube.node-name=$(NODE_NAME)
          command:
            - /bin/sh
            - -c
            - |
              for zone in /host/sys/class/powercap/*:*; do
                if [ -d "$zone" ]; then exec /usr/bin/kepler "$@"; fi
              done
              echo "This node has no RAPL, so Kepler stands by."
              empty=/dev/shm/standby; zone=$empty/class/powercap/intel-rapl:0
              mkdir -p $zone; ln -sf /proc/stat /proc/cpuinfo $empty
              echo package-0 > $zone/name; echo 0 > $zone/energy_uj; echo 1 > $zone/max_energy_range_uj
              exec /usr/bin/kepler "$1" --kube.node-name="$NODE_NAME" --host.sysfs=$empty --host.procfs=$empty --metrics=vm
            - kepler
          env:
            - name: NODE_NAME
              valueFrom:
                fieldRef:
                  fieldPath: spec.nodeName
          image: quay.io/sustainable_computing_io/kepler:v0.11.4
          livenessProbe:
            httpGet:
              path: /
              port: metrics
              scheme: HTTP
            periodSeconds: 60
            timeoutSeconds: 5
          name: kepler
          ports:
            - containerPort: 28282
              name: metrics
          readinessProbe:
            httpGet:
              path: /
              port: metrics
              scheme: HTTP
            periodSeconds: 30
            timeoutSeconds: 5
          resources:
            limits:
              memory: 512Mi
            requests:
              cpu: 50m
              memory: 64Mi
          securityContext:
            allowPrivilegeEscalation: false
            appArmorProfile:
              type: Unconfined
            capabilities:
              add:
                - SYS_PTRACE
              drop:
                - ALL
            readOnlyRootFilesystem: true
            seLinuxOptions:
              type: spc_t
          startupProbe:
            failureThreshold: 60
            httpGet:
              path: /
              port: metrics
              scheme: HTTP
            periodSeconds: 5
            timeoutSeconds: 5
          volumeMounts:
            - mountPath: /host/sys
              name: sys
              readOnly: true
            - mountPath: /host/proc
              name: proc
              readOnly: true
            - mountPath: /etc/kepler
              name: config
              readOnly: true
      enableServiceLinks: false
      hostPID: true
      nodeSelector:
        kubernetes.io/os: linux
      securityContext:
        runAsUser: 0
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: energy-power-monitor
      tolerations:
        - operator: Exists
      volumes:
        - hostPath:
            path: /sys
          name: sys
        - hostPath:
            path: /proc
          name: proc
        - configMap:
            name: energy-power-monitor
          name: config
  updateStrategy:
    rollingUpdate:
      maxUnavailable: 10%
    type: RollingUpdate
---
apiVersion: v1
kind: ServiceAccount
metadata:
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
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  labels:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: energy-requests
    app.kubernetes.io/name: pod-request-metrics
    release: kps
  name: energy-requests
  namespace: energy
spec:
  endpoints:
    - honorLabels: true
      path: /metrics
      port: metrics
      relabelings:
        - action: replace
          replacement: energy-requests
          targetLabel: job
        - action: replace
          sourceLabels:
            - __meta_kubernetes_pod_node_name
          targetLabel: node
        - action: replace
          sourceLabels:
            - __meta_kubernetes_pod_label_app_kubernetes_io_name
          targetLabel: app_kubernetes_io_name
        - action: replace
          sourceLabels:
            - __meta_kubernetes_pod_label_app_kubernetes_io_instance
          targetLabel: app_kubernetes_io_instance
        - action: replace
          sourceLabels:
            - __meta_kubernetes_pod_label_cdk8s_efficiency_chosen_model
          targetLabel: cdk8s_efficiency_chosen_model
  selector:
    matchLabels:
      app.kubernetes.io/component: agent
      app.kubernetes.io/name: pod-request-metrics
      cdk8s-efficiency/instance: energy-requests
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  labels:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: energy-requests
    app.kubernetes.io/name: pod-request-metrics
  name: energy-requests
  namespace: energy
spec:
  ingress:
    - from:
        - namespaceSelector: {}
          podSelector:
            matchExpressions:
              - key: app.kubernetes.io/name
                operator: In
                values:
                  - prometheus
                  - prometheus-agent
      ports:
        - port: 8080
          protocol: TCP
  podSelector:
    matchLabels:
      app.kubernetes.io/component: agent
      app.kubernetes.io/instance: energy-requests
      app.kubernetes.io/name: pod-request-metrics
  policyTypes:
    - Ingress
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
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  labels:
    app.kubernetes.io/component: rules
    app.kubernetes.io/instance: energy-rules
    app.kubernetes.io/name: efficiency-rules
    release: kps
  name: energy-rules
  namespace: energy
spec:
  groups:
    - name: efficiency.rules
      rules:
        - expr: max by (cluster, node, source, part) (sum without (package, mode, instance, pod, controller_revision_hash, pod_template_generation) (label_replace(label_join(label_replace(rate(kepler_node_package_joules_total{mode!="", source!="trained_power_model"}[5m]) or rate(kepler_node_package_joules_total{mode!="", cdk8s_efficiency_chosen_model="components"}[5m]), "part", "cpu", "", "") or label_replace(rate(kepler_node_dram_joules_total{mode!="", source!="trained_power_model"}[5m]) or rate(kepler_node_dram_joules_total{mode!="", cdk8s_efficiency_chosen_model="components"}[5m]), "part", "dram", "", "") or label_replace(rate(kepler_node_gpu_joules_total{mode!=""}[5m]), "part", "gpu", "", ""), "node", ";", "exported_node", "node", "node_name", "exported_instance", "instance"), "node", "$1", "node", ";*([^;]*).*")))
          labels:
            generation: legacy
          record: node_part:efficiency_kepler_watts:rate5m
        - expr: max by (cluster, node, part) (sum without (gpu, gpu_uuid, gpu_name, vendor, instance, pod, controller_revision_hash, pod_template_generation) (label_replace(label_join(label_replace(rate(kepler_node_cpu_active_joules_total{zone!~"dram|psys"}[5m]) + rate(kepler_node_cpu_idle_joules_total{zone!~"dram|psys"}[5m]), "part", "cpu", "", "") or label_replace(rate(kepler_node_cpu_active_joules_total{zone="dram"}[5m]) + rate(kepler_node_cpu_idle_joules_total{zone="dram"}[5m]), "part", "dram", "", "") or label_replace(rate(kepler_node_gpu_joules_total{mode=""}[5m]), "part", "gpu", "", ""), "node", ";", "exported_node", "node", "node_name", "exported_instance", "instance"), "node", "$1", "node", ";*([^;]*).*")))
          labels:
            generation: rewrite
          record: node_part:efficiency_kepler_watts:rate5m
        - expr: max by (cluster, node, pod_namespace, pod_name, source, part) (sum without (container_id, container_name, mode, instance, pod, controller_revision_hash, pod_template_generation) (label_replace(label_join(label_replace(label_replace(rate(kepler_container_package_joules_total{mode="dynamic", pod_name!~"system_processes|kernel_processes", source!="trained_power_model"}[5m]) or rate(kepler_container_package_joules_total{mode="dynamic", pod_name!~"system_processes|kernel_processes", cdk8s_efficiency_chosen_model="components"}[5m]), "part", "cpu", "", "") or label_replace(rate(kepler_container_dram_joules_total{mode="dynamic", pod_name!~"system_processes|kernel_processes", source!="trained_power_model"}[5m]) or rate(kepler_container_dram_joules_total{mode="dynamic", pod_name!~"system_processes|kernel_processes", cdk8s_efficiency_chosen_model="components"}[5m]), "part", "dram", "", "") or label_replace(rate(kepler_container_gpu_joules_total{mode="dynamic", pod_name!~"system_processes|kernel_processes"}[5m]), "part", "gpu", "", ""), "pod_namespace", "$1", "container_namespace", "(.+)"), "node", ";", "exported_node", "node", "node_name", "exported_instance", "instance"), "node", "$1", "node", ";*([^;]*).*")))
          labels:
            generation: legacy
          record: pod_part:efficiency_kepler_watts:rate5m
        - expr: max by (cluster, node, pod_namespace, pod_name, part) (sum without (pod_id, state, instance, pod, controller_revision_hash, pod_template_generation) (label_replace(label_join(label_replace(rate(kepler_pod_cpu_joules_total{zone!~"dram|psys", state="running"}[5m]), "part", "cpu", "", "") or label_replace(rate(kepler_pod_cpu_joules_total{zone="dram", state="running"}[5m]), "part", "dram", "", "") or label_replace(sum_over_time(kepler_pod_gpu_watts{state="running"}[4m59s999ms:15s]) / 20, "part", "gpu", "", ""), "node", ";", "exported_node", "node", "node_name", "exported_instance", "instance"), "node", "$1", "node", ";*([^;]*).*")))
          labels:
            generation: rewrite
          record: pod_part:efficiency_kepler_watts:rate5m
        - expr: max by (cluster, node) (label_replace(label_join(sum without (chassis_id, source_id, source_name, source_type) (avg_over_time(kepler_platform_watts[5m])), "node", ";", "exported_node", "node", "node_name", "exported_instance", "instance"), "node", "$1", "node", ";*([^;]*).*")) > 0 or max by (cluster, node) (label_replace(label_join(sum without (package, mode) (rate(kepler_node_platform_joules_total{mode!="", source!="trained_power_model"}[5m]) or rate(kepler_node_platform_joules_total{mode!="", cdk8s_efficiency_chosen_model="platform"}[5m])), "node", ";", "exported_node", "node", "node_name", "exported_instance", "instance"), "node", "$1", "node", ";*([^;]*).*")) > 0
          record: node:efficiency_platform_watts:rate5m
        - expr: max by (cluster, node) (label_replace(label_join(machine_cpu_cores{node!=""} or machine_cpu_cores{instance!~".*:.*"} or on (cluster) machine_cpu_cores, "node", ";", "node", "instance"), "node", "$1", "node", ";*([^;]*).*")) or (max by (cluster, node) (count without (cpu, mode) (node_cpu_seconds_total{mode="idle", node!=""}) or count without (cpu, mode) (node_cpu_seconds_total{mode="idle", node=""}) * on (cluster, namespace, pod) group_left (node) topk by (cluster, namespace, pod) (1, label_replace(label_replace(label_replace(kube_pod_info{node!=""}, "node", "$1", "exported_node", "(.+)"), "namespace", "$1", "exported_namespace", "(.+)"), "pod", "$1", "exported_pod", "(.+)"))) and on (cluster, node) label_replace(kube_node_info, "node", "$1", "exported_node", "(.+)"))
          record: node:efficiency_cpus:count
        - expr: (max by (cluster, node, namespace, pod) (sum by (cluster, node, namespace, pod, level) (label_replace(max by (cluster, node, namespace, pod, container) (label_replace(label_join((last_over_time(container_cpu_usage_seconds_total{pod!=""}[5m]) unless on (cluster, id, namespace, pod, container) last_over_time(container_cpu_usage_seconds_total{pod!=""}[5m] offset 5m) and on (cluster, instance) last_over_time(container_cpu_usage_seconds_total{pod!=""}[3m] offset 6m)) / 300 or rate(container_cpu_usage_seconds_total{pod!=""}[5m]), "node", ";", "node", "instance"), "node", "$1", "node", ";*([^;]*).*")), "level", "container", "container", ".+")))) and on (cluster, node) node:efficiency_cpus:count
          record: pod:efficiency_cpu_seconds:rate5m
        - expr: (max by (cluster, node) (sum without (cpu, mode) (rate(node_cpu_seconds_total{mode!~"idle|iowait|steal", node!=""}[5m])) or sum without (cpu, mode) (rate(node_cpu_seconds_total{mode!~"idle|iowait|steal", node=""}[5m])) * on (cluster, namespace, pod) group_left (node) topk by (cluster, namespace, pod) (1, label_replace(label_replace(label_replace(kube_pod_info{node!=""}, "node", "$1", "exported_node", "(.+)"), "namespace", "$1", "exported_namespace", "(.+)"), "pod", "$1", "exported_pod", "(.+)"))) or max by (cluster, node) (label_replace(label_join(rate(container_cpu_usage_seconds_total{id="/"}[5m]), "node", ";", "node", "instance"), "node", "$1", "node", ";*([^;]*).*")) or sum by (cluster, node) (pod:efficiency_cpu_seconds:rate5m)) and on (cluster, node) node:efficiency_cpus:count
          record: node:efficiency_cpu_seconds:rate5m
        - expr: label_replace(group by (cluster, node) (label_replace(kube_node_labels{label_kubernetes_io_arch="arm64"}, "node", "$1", "exported_node", "(.+)") or label_replace(label_join(machine_cpu_cores{kubernetes_io_arch="arm64"}, "node", ";", "node", "instance"), "node", "$1", "node", ";*([^;]*).*") or label_replace(kube_node_labels{label_node_kubernetes_io_instance_type=~"([a-z]+[0-9]+g[a-z]*|a1)[.].+|[a-z][0-9]a-.+|Standard_[A-Z]+[0-9-]+p[a-z]*_v[0-9]+"}, "node", "$1", "exported_node", "(.+)") or label_replace(label_join(machine_cpu_cores{node_kubernetes_io_instance_type=~"([a-z]+[0-9]+g[a-z]*|a1)[.].+|[a-z][0-9]a-.+|Standard_[A-Z]+[0-9-]+p[a-z]*_v[0-9]+"}, "node", ";", "node", "instance"), "node", "$1", "node", ";*([^;]*).*") or max by (cluster, node) (node_uname_info{machine="aarch64", node!=""} or node_uname_info{machine="aarch64", node=""} * on (cluster, namespace, pod) group_left (node) topk by (cluster, namespace, pod) (1, label_replace(label_replace(label_replace(kube_pod_info{node!=""}, "node", "$1", "exported_node", "(.+)"), "namespace", "$1", "exported_namespace", "(.+)"), "pod", "$1", "exported_pod", "(.+)")))), "coefficients", "arm", "", "") or on (cluster, node) label_replace(group by (cluster, node) (label_replace(kube_node_labels{label_node_kubernetes_io_instance_type=~"[a-z]+[0-9]+a[a-z]*[.].+|[a-z][0-9]d-.+|Standard_[A-Z]+[0-9-]+a[a-z]*_v[0-9]+"}, "node", "$1", "exported_node", "(.+)") or label_replace(label_join(machine_cpu_cores{node_kubernetes_io_instance_type=~"[a-z]+[0-9]+a[a-z]*[.].+|[a-z][0-9]d-.+|Standard_[A-Z]+[0-9-]+a[a-z]*_v[0-9]+"}, "node", ";", "node", "instance"), "node", "$1", "node", ";*([^;]*).*") or max by (cluster, node) (node_dmi_info{product_name=~"[a-z]+[0-9]+a[a-z]*[.].+|[a-z][0-9]d-.+|Standard_[A-Z]+[0-9-]+a[a-z]*_v[0-9]+", node!=""} or node_dmi_info{product_name=~"[a-z]+[0-9]+a[a-z]*[.].+|[a-z][0-9]d-.+|Standard_[A-Z]+[0-9-]+a[a-z]*_v[0-9]+", node=""} * on (cluster, namespace, pod) group_left (node) topk by (cluster, namespace, pod) (1, label_replace(label_replace(label_replace(kube_pod_info{node!=""}, "node", "$1", "exported_node", "(.+)"), "namespace", "$1", "exported_namespace", "(.+)"), "pod", "$1", "exported_pod", "(.+)")))), "coefficients", "amd", "", "") or on (cluster, node) label_replace(group by (cluster, node) (node:efficiency_cpus:count), "coefficients", "default", "", "")
          record: node:efficiency_coefficients:info
        - expr: label_replace(node:efficiency_cpus:count * (sum without (coefficients) (node:efficiency_coefficients:info{coefficients="arm"} * 1.5 or node:efficiency_coefficients:info{coefficients="amd"} * 1.76 or node:efficiency_coefficients:info{coefficients="default"} * 2.12) + sum without (coefficients) (node:efficiency_coefficients:info{coefficients="arm"} * 1.72 or node:efficiency_coefficients:info{coefficients="amd"} * 2 or node:efficiency_coefficients:info{coefficients="default"} * 5.4) * clamp_max(node:efficiency_cpu_seconds:rate5m / node:efficiency_cpus:count, 1)) unless on (cluster, node) node_part:efficiency_kepler_watts:rate5m{part="cpu"} > 0, "part", "estimate", "", "") or (max by (cluster, node, part) (node_part:efficiency_kepler_watts:rate5m{generation="rewrite"} > 0 or on (cluster, node, part) node_part:efficiency_kepler_watts:rate5m{source!="trained_power_model"} > 0 or on (cluster, node, part) node_part:efficiency_kepler_watts:rate5m{source="trained_power_model"} > 0) unless on (cluster, node, part) (node_part:efficiency_kepler_watts:rate5m{part="dram"} unless on (cluster, node) node_part:efficiency_kepler_watts:rate5m{part="cpu"} > 0))
          record: node_part:efficiency_watts:rate5m
        - expr: sum by (cluster, node) (node_part:efficiency_watts:rate5m{part=~"cpu|dram"}) / node:efficiency_cpus:count or (sum without (coefficients) (node:efficiency_coefficients:info{coefficients="arm"} * 1.72 or node:efficiency_coefficients:info{coefficients="amd"} * 2 or node:efficiency_coefficients:info{coefficients="default"} * 5.4) and on (cluster, node) node_part:efficiency_watts:rate5m{part="estimate"})
          record: node:efficiency_watts_per_busy_cpu:ratio
        - expr: sum by (cluster, node) (node_part:efficiency_watts:rate5m)
          record: node:efficiency_watts:rate5m
        - expr: 0 * group by (cluster, node) (node_part:efficiency_kepler_watts:rate5m{part="cpu", source!="trained_power_model"} > 0) or group by (cluster, node) (node:efficiency_watts:rate5m)
          record: node:efficiency_estimated:bool
        - expr: sum by (cluster, node, namespace, pod) ((pod:efficiency_cpu_seconds:rate5m * on (cluster, node) group_left () (node:efficiency_watts_per_busy_cpu:ratio * clamp_max((node:efficiency_cpu_seconds:rate5m < node:efficiency_cpus:count or node:efficiency_cpus:count) / clamp_min(sum by (cluster, node) (pod:efficiency_cpu_seconds:rate5m), 1e-9), 1)) or on (cluster, node) label_replace(label_replace(max by (cluster, node, pod_namespace, pod_name, part) (pod_part:efficiency_kepler_watts:rate5m{part!="gpu", generation="rewrite"} or on (cluster, node, part) pod_part:efficiency_kepler_watts:rate5m{part!="gpu", source!="trained_power_model"} or on (cluster, node, part) pod_part:efficiency_kepler_watts:rate5m{part!="gpu", source="trained_power_model"}), "namespace", "$1", "pod_namespace", "(.+)"), "pod", "$1", "pod_name", "(.+)")) or label_replace(label_replace(max by (cluster, node, pod_namespace, pod_name, part) (pod_part:efficiency_kepler_watts:rate5m{part="gpu", generation="rewrite"} or on (cluster, node, part) pod_part:efficiency_kepler_watts:rate5m{part="gpu", source!="trained_power_model"} or on (cluster, node, part) pod_part:efficiency_kepler_watts:rate5m{part="gpu", source="trained_power_model"}), "namespace", "$1", "pod_namespace", "(.+)"), "pod", "$1", "pod_name", "(.+)"))
          record: pod:efficiency_watts:rate5m
        - expr: sum by (cluster, namespace) (pod:efficiency_watts:rate5m)
          record: namespace:efficiency_watts:rate5m
        - expr: sum by (cluster, team) (pod:efficiency_watts:rate5m * on (cluster, namespace, pod) group_left (team) topk by (cluster, namespace, pod) (1, max by (cluster, namespace, pod, team) (label_replace(label_replace(label_replace(last_over_time(kube_pod_labels{label_team!=""}[10m]), "namespace", "$1", "exported_namespace", "(.+)"), "pod", "$1", "exported_pod", "(.+)"), "team", "$1", "label_team", "(.+)"))) or on (cluster, node, namespace, pod) pod:efficiency_watts:rate5m * on (cluster, namespace) group_left (team) topk by (cluster, namespace) (1, max by (cluster, namespace, team) (label_replace(label_replace(last_over_time(kube_namespace_labels{label_team!=""}[10m]), "namespace", "$1", "exported_namespace", "(.+)"), "team", "$1", "label_team", "(.+)"))) or on (cluster, node, namespace, pod) label_replace(pod:efficiency_watts:rate5m, "team", "(none)", "", ""))
          record: team:efficiency_watts:rate5m
        - expr: clamp_min(node:efficiency_watts:rate5m - sum by (cluster, node) (pod:efficiency_watts:rate5m), 0) or (node:efficiency_watts:rate5m unless on (cluster) (pod:efficiency_watts:rate5m unless on (cluster, node) node:efficiency_watts:rate5m))
          record: node:efficiency_unattributed_watts:rate5m
        - expr: sum_over_time(node:efficiency_watts:rate5m[59m59s999ms:1m]) / 60 / 1000
          record: node:efficiency_kwh:increase1h
        - expr: sum_over_time(namespace:efficiency_watts:rate5m[59m59s999ms:1m]) / 60 / 1000
          record: namespace:efficiency_kwh:increase1h
        - expr: sum_over_time(pod:efficiency_watts:rate5m[59m59s999ms:1m]) / 60 / 1000
          record: pod:efficiency_kwh:increase1h
        - expr: sum by (cluster, node, namespace, pod, resource) (max by (cluster, node, namespace, pod, container, resource) (label_replace(label_replace(label_replace(label_replace(kube_pod_container_resource_requests{resource=~"cpu|memory"}, "node", "$1", "exported_node", "(.+)"), "namespace", "$1", "exported_namespace", "(.+)"), "pod", "$1", "exported_pod", "(.+)"), "container", "$1", "exported_container", "(.+)"))) unless on (cluster, namespace, pod) label_replace(label_replace(kube_pod_status_phase{phase=~"Succeeded|Failed"} == 1, "namespace", "$1", "exported_namespace", "(.+)"), "pod", "$1", "exported_pod", "(.+)")
          record: pod:efficiency_requests:sum
        - expr: max by (cluster, node, resource) (label_replace(efficiency_node_allocatable{resource!="pods"}, "node", "$1", "exported_node", "(.+)")) or on (cluster) max by (cluster, node, resource) (label_replace(kube_node_status_allocatable{resource=~"cpu|memory"}, "node", "$1", "exported_node", "(.+)"))
          record: node:efficiency_allocatable:max
        - expr: sum by (cluster, node, resource) (max by (cluster, node, resource, daemonset) (label_replace(efficiency_node_requests, "node", "$1", "exported_node", "(.+)"))) or on (cluster) sum by (cluster, node, resource) (pod:efficiency_requests:sum{node!=""})
          record: node:efficiency_requests:sum
        - expr: sum by (cluster, node, resource) (max by (cluster, node, resource, daemonset) (label_replace(efficiency_node_requests{daemonset="true"}, "node", "$1", "exported_node", "(.+)"))) or on (cluster) sum by (cluster, node, resource) (pod:efficiency_requests:sum{node!=""} and on (cluster, namespace, pod) label_replace(label_replace(kube_pod_info{created_by_kind="DaemonSet"}, "namespace", "$1", "exported_namespace", "(.+)"), "pod", "$1", "exported_pod", "(.+)"))
          record: node:efficiency_daemonset_requests:sum
        - expr: sum by (cluster, namespace, resource) (max by (cluster, namespace, resource, owner_api_version, owner_kind) (label_replace(efficiency_pod_requests{bound="true"}, "namespace", "$1", "exported_namespace", "(.+)"))) or on (cluster) sum by (cluster, namespace, resource) (pod:efficiency_requests:sum{node!=""})
          record: namespace:efficiency_requests:sum
        - expr: sum by (cluster, namespace, resource) (max by (cluster, namespace, resource, owner_api_version, owner_kind) (label_replace(efficiency_pod_requests{bound="false"}, "namespace", "$1", "exported_namespace", "(.+)"))) or on (cluster) sum by (cluster, namespace, resource) (pod:efficiency_requests:sum{node=""})
          record: namespace:efficiency_unscheduled_requests:sum
        - expr: node:efficiency_requests:sum / node:efficiency_allocatable:max or 0 * node:efficiency_allocatable:max
          record: node:efficiency_requests_per_allocatable:ratio
        - expr: sum by (cluster, resource) (node:efficiency_requests:sum and node:efficiency_allocatable:max) / sum by (cluster, resource) (node:efficiency_allocatable:max) or 0 * sum by (cluster, resource) (node:efficiency_allocatable:max)
          record: cluster:efficiency_requests_per_allocatable:ratio
        - expr: sum by (cluster, resource) (node:efficiency_daemonset_requests:sum and node:efficiency_allocatable:max) / sum by (cluster, resource) (node:efficiency_allocatable:max) or 0 * sum by (cluster, resource) (node:efficiency_allocatable:max)
          record: cluster:efficiency_daemonset_requests_per_allocatable:ratio
        - expr: sum by (cluster, resource) (namespace:efficiency_unscheduled_requests:sum) / sum by (cluster, resource) (node:efficiency_allocatable:max) or 0 * sum by (cluster, resource) (node:efficiency_allocatable:max)
          record: cluster:efficiency_unscheduled_requests_per_allocatable:ratio
        - expr: node:efficiency_watts:rate5m / on (cluster, node) node:efficiency_requests:sum{resource="cpu"}
          record: node:efficiency_watts_per_requested_core:ratio
        - expr: namespace:efficiency_watts:rate5m / on (cluster, namespace) namespace:efficiency_requests:sum{resource="cpu"}
          record: namespace:efficiency_watts_per_requested_core:ratio
        - expr: sum by (cluster) (node:efficiency_watts:rate5m and on (cluster, node) node:efficiency_requests:sum{resource="cpu"}) / sum by (cluster) (node:efficiency_requests:sum{resource="cpu"} and on (cluster, node) node:efficiency_watts:rate5m)
          record: cluster:efficiency_watts_per_requested_core:ratio
        - expr: sum by (cluster, namespace, workload_kind, workload, resource) (max by (cluster, namespace, workload_kind, workload, pod, container, resource) (label_replace(label_replace(label_replace(efficiency_rightsize_declared{setting="request"}, "namespace", "$1", "exported_namespace", "(.+)"), "pod", "$1", "exported_pod", "(.+)"), "container", "$1", "exported_container", "(.+)")) - max by (cluster, namespace, workload_kind, workload, pod, container, resource) (label_replace(label_replace(label_replace(efficiency_rightsize_current{setting="request"}, "namespace", "$1", "exported_namespace", "(.+)"), "pod", "$1", "exported_pod", "(.+)"), "container", "$1", "exported_container", "(.+)")))
          record: workload:efficiency_freed_requests:sum
        - expr: sum by (cluster, namespace, workload_kind, workload, resource) (clamp_min(max by (cluster, namespace, workload_kind, workload, pod, container, resource) (label_replace(label_replace(label_replace(efficiency_rightsize_current{setting="request"}, "namespace", "$1", "exported_namespace", "(.+)"), "pod", "$1", "exported_pod", "(.+)"), "container", "$1", "exported_container", "(.+)")) - max by (cluster, namespace, workload_kind, workload, pod, container, resource) (label_replace(label_replace(label_replace(efficiency_rightsize_recommended{setting="request"}, "namespace", "$1", "exported_namespace", "(.+)"), "pod", "$1", "exported_pod", "(.+)"), "container", "$1", "exported_container", "(.+)")), 0))
          record: workload:efficiency_idle_requests:sum
    - name: efficiency.alerts
      rules:
        - alert: NodePowerMissing
          annotations:
            description: No energy is being recorded. See whether Prometheus scrapes the kubelets' /metrics/cadvisor.
            summary: No node has a figure for its power.
          expr: absent(node:efficiency_watts:rate5m)
          for: 15m
          labels:
            severity: warning
        - alert: KeplerSilent
          annotations:
            description: Kepler on {{ $labels.node }} is down or reads zero, so that node is estimated at best. Read the log of its pod.
            summary: Kepler reports no power.
          expr: group by (cluster, node) (up{app_kubernetes_io_name="kepler", node!=""} == 0 or node_part:efficiency_kepler_watts:rate5m{part="cpu"}) unless on (cluster, node) node_part:efficiency_kepler_watts:rate5m{part="cpu"} > 0
          for: 15m
          labels:
            severity: warning
        - alert: OtelCollectorAtMaximum
          annotations:
            description: The autoscaler {{ $labels.namespace }}/{{ $labels.horizontalpodautoscaler }} is at its maximum of {{ $value }} replicas. Raise maxReplicas, unless a slow backend is the cause.
            summary: A collector cannot scale out any further.
          expr: max by (cluster, namespace, horizontalpodautoscaler) (label_replace(kube_horizontalpodautoscaler_status_current_replicas, "namespace", "$1", "exported_namespace", "(.+)")) >= max by (cluster, namespace, horizontalpodautoscaler) (label_replace(kube_horizontalpodautoscaler_spec_max_replicas, "namespace", "$1", "exported_namespace", "(.+)")) > max by (cluster, namespace, horizontalpodautoscaler) (label_replace(kube_horizontalpodautoscaler_spec_min_replicas, "namespace", "$1", "exported_namespace", "(.+)")) and on (cluster, namespace, horizontalpodautoscaler) (label_replace(kube_horizontalpodautoscaler_info{scaletargetref_kind="OpenTelemetryCollector"}, "namespace", "$1", "exported_namespace", "(.+)") or label_replace(kube_horizontalpodautoscaler_info, "namespace", "$1", "exported_namespace", "(.+)") and on (cluster, namespace, scaletargetref_name) label_replace(up{app_kubernetes_io_name="opentelemetry-collector"}, "scaletargetref_name", "$1-collector", "app_kubernetes_io_instance", "(.+)"))
          for: 15m
          labels:
            severity: warning
        - alert: OtelCollectorRefusingData
          annotations:
            description: The receiver {{ $labels.receiver }} of {{ $labels.namespace }}/{{ $labels.pod }} refuses {{ $value | humanize }} items of {{ $labels.signal }} a second. It is short of memory, or an exporter's queue is full.
            summary: A collector refuses data.
          expr: max by (cluster, namespace, pod, receiver, signal) (sum without (transport) (label_replace(rate({__name__=~"otelcol_receiver_refused_spans(_total)?"}[5m]), "signal", "traces", "", "") or label_replace(rate({__name__=~"otelcol_receiver_refused_metric_points(_total)?"}[5m]), "signal", "metrics", "", "") or label_replace(rate({__name__=~"otelcol_receiver_refused_log_records(_total)?"}[5m]), "signal", "logs", "", ""))) > 0
          for: 10m
          labels:
            severity: warning
        - alert: PodResizeStuck
          annotations:
            description: The resize of {{ $labels.namespace }}/{{ $labels.pod }} has been pending for {{ $value | humanizeDuration }} ({{ $labels.reason }}). The pod's conditions say why.
            summary: A pod's resize has not been applied.
          expr: max by (cluster, namespace, workload_kind, workload, pod, reason) (label_replace(label_replace(efficiency_rightsize_pending_seconds, "namespace", "$1", "exported_namespace", "(.+)"), "pod", "$1", "exported_pod", "(.+)")) > 600
          labels:
            severity: warning
        - alert: RightSizerNamespaceProblem
          annotations:
            description: The right-sizer reports {{ $labels.reason }} for {{ $labels.namespace }}. Apply its manifests again, or take that namespace out of its policies.
            summary: The right-sizer cannot work in a namespace.
          expr: max by (cluster, namespace, reason) (label_replace(efficiency_rightsize_namespace_problem, "namespace", "$1", "exported_namespace", "(.+)")) > 0
          for: 15m
          labels:
            severity: warning
        - alert: ProfileSwitchFailed
          annotations:
            description: The job {{ $labels.namespace }}/{{ $labels.job_name }} did not get the profile {{ $labels.profile }} ({{ $labels.reason }}). Read the Events of its pod.
            summary: A job did not get its Tuned profile.
          expr: max by (cluster, namespace, job_name, profile, node, reason) (label_replace(label_replace(max_over_time(efficiency_profile_switch_failed[15m]), "namespace", "$1", "exported_namespace", "(.+)"), "node", "$1", "exported_node", "(.+)")) > 0
          labels:
            severity: warning
---
apiVersion: v1
kind: ConfigMap
metadata:
  labels:
    app.kubernetes.io/component: dashboard
    app.kubernetes.io/instance: energy-dashboard
    app.kubernetes.io/name: efficiency-dashboard
    grafana_dashboard: "1"
    release: kps
  name: energy-dashboard
  namespace: energy
data:
  energy.energy-dashboard.json: |
    {
      "uid": "efficiency-34a9e4df",
      "title": "Energy and reserved capacity",
      "tags": ["cdk8s-efficiency"],
      "schemaVersion": 39,
      "time": {"from":"now-24h","to":"now"},
      "templating": {"list":[
        {"name":"datasource","label":"Data source","type":"datasource","query":"prometheus"},
        {"name":"cluster","label":"Cluster","type":"query","datasource":{"type":"prometheus","uid":"$datasource"},"query":"label_values({__name__=~\"node:efficiency_watts:rate5m|node:efficiency_allocatable:max\"}, cluster)","refresh":2,"sort":1,"multi":true,"includeAll":true,"allValue":".*","current":{"text":"All","value":"$__all"}},
        {"name":"namespace","label":"Namespace","type":"query","datasource":{"type":"prometheus","uid":"$datasource"},"query":"label_values({cluster=~\"$cluster\", __name__=~\"namespace:efficiency_watts:rate5m|namespace:efficiency_requests:sum\"}, namespace)","refresh":2,"sort":1,"multi":true,"includeAll":true,"allValue":".*","current":{"text":"All","value":"$__all"}}
      ]},
      "panels": [
        {"id":1,"type":"row","title":"Where does the energy go?","gridPos":{"x":0,"y":0,"w":24,"h":1}},
        {"id":2,"type":"stat","title":"Power","description":"CPU packages, DRAM and metered GPUs, times the PUE if one is set.","targets":[{"refId":"A","expr":"sum(node:efficiency_watts:rate5m{cluster=~\"$cluster\"})","instant":true}],"fieldConfig":{"defaults":{"unit":"watt"}},"options":{"colorMode":"none","graphMode":"none","reduceOptions":{"calcs":["lastNotNull"]}},"gridPos":{"x":0,"y":1,"w":5,"h":4},"datasource":{"type":"prometheus","uid":"$datasource"}},
        {"id":3,"type":"stat","title":"Energy","description":"Of the nodes that report, over the chosen time range.","targets":[{"refId":"A","expr":"sum(sum_over_time(node:efficiency_watts:rate5m{cluster=~\"$cluster\"}[$__range:5m]) / 12 / 1000)","instant":true}],"fieldConfig":{"defaults":{"unit":"kwatth"}},"options":{"colorMode":"none","graphMode":"none","reduceOptions":{"calcs":["lastNotNull"]}},"gridPos":{"x":5,"y":1,"w":5,"h":4},"datasource":{"type":"prometheus","uid":"$datasource"}},
        {"id":4,"type":"stat","title":"Nodes","description":"All nodes of the cluster.","targets":[{"refId":"A","expr":"count(node:efficiency_allocatable:max{cluster=~\"$cluster\", resource=\"cpu\"})","instant":true}],"fieldConfig":{"defaults":{}},"options":{"colorMode":"none","graphMode":"none","reduceOptions":{"calcs":["lastNotNull"]}},"gridPos":{"x":10,"y":1,"w":4,"h":4},"datasource":{"type":"prometheus","uid":"$datasource"}},
        {"id":5,"type":"stat","title":"Nodes reporting","description":"The totals lack every other node.","targets":[{"refId":"A","expr":"count(node:efficiency_watts:rate5m{cluster=~\"$cluster\"}) or vector(0)","instant":true}],"fieldConfig":{"defaults":{}},"options":{"colorMode":"none","graphMode":"none","reduceOptions":{"calcs":["lastNotNull"]}},"gridPos":{"x":14,"y":1,"w":5,"h":4},"datasource":{"type":"prometheus","uid":"$datasource"}},
        {"id":6,"type":"stat","title":"Nodes estimated","description":"Those whose power is not read from a meter.","targets":[{"refId":"A","expr":"sum(node:efficiency_estimated:bool{cluster=~\"$cluster\"})","instant":true}],"fieldConfig":{"defaults":{}},"options":{"colorMode":"none","graphMode":"none","reduceOptions":{"calcs":["lastNotNull"]}},"gridPos":{"x":19,"y":1,"w":5,"h":4},"datasource":{"type":"prometheus","uid":"$datasource"}},
        {"id":7,"type":"timeseries","title":"Power by team","description":"Without idle power. A team is a label of the pod or its namespace, which kube-state-metrics exports only if told to.","targets":[{"refId":"A","expr":"sum by (team) (team:efficiency_watts:rate5m{cluster=~\"$cluster\"})","legendFormat":"{{team}}"}],"fieldConfig":{"defaults":{"unit":"watt","min":0,"custom":{"fillOpacity":60,"stacking":{"mode":"normal"}}}},"options":{"legend":{"displayMode":"list","placement":"bottom","showLegend":true},"tooltip":{"mode":"multi","sort":"desc"}},"gridPos":{"x":0,"y":5,"w":12,"h":9},"datasource":{"type":"prometheus","uid":"$datasource"}},
        {"id":8,"type":"table","title":"Teams","description":"Without idle power. A team is a label of the pod or its namespace, which kube-state-metrics exports only if told to.","targets":[{"refId":"A","expr":"sum by (team) (team:efficiency_watts:rate5m{cluster=~\"$cluster\"})","instant":true,"format":"table"},{"refId":"B","expr":"sum by (team) (sum_over_time(team:efficiency_watts:rate5m{cluster=~\"$cluster\"}[$__range:5m]) / 12 / 1000)","instant":true,"format":"table"}],"transformations":[{"id":"merge","options":{}},{"id":"organize","options":{"excludeByName":{"Time":true}}}],"fieldConfig":{"defaults":{},"overrides":[{"matcher":{"id":"byName","options":"Value #A"},"properties":[{"id":"displayName","value":"Power"},{"id":"unit","value":"watt"}]},{"matcher":{"id":"byName","options":"Value #B"},"properties":[{"id":"displayName","value":"Energy"},{"id":"unit","value":"kwatth"}]}]},"options":{"sortBy":[{"displayName":"Power","desc":true}]},"gridPos":{"x":12,"y":5,"w":12,"h":9},"datasource":{"type":"prometheus","uid":"$datasource"}},
        {"id":9,"type":"timeseries","title":"Power by namespace","description":"\"No pod\" is idle power, and processes outside pods.","targets":[{"refId":"A","expr":"sum by (namespace) (namespace:efficiency_watts:rate5m{cluster=~\"$cluster\", namespace=~\"$namespace\"})","legendFormat":"{{namespace}}"},{"refId":"B","expr":"sum(node:efficiency_unattributed_watts:rate5m{cluster=~\"$cluster\"})","legendFormat":"no pod"}],"fieldConfig":{"defaults":{"unit":"watt","min":0,"custom":{"fillOpacity":60,"stacking":{"mode":"normal"}}}},"options":{"legend":{"displayMode":"list","placement":"bottom","showLegend":true},"tooltip":{"mode":"multi","sort":"desc"}},"gridPos":{"x":0,"y":14,"w":12,"h":9},"datasource":{"type":"prometheus","uid":"$datasource"}},
        {"id":10,"type":"table","title":"Pods that draw most","description":"The top twenty, over the last five minutes.","targets":[{"refId":"A","expr":"topk(20, sum by (cluster, namespace, pod, node) (pod:efficiency_watts:rate5m{cluster=~\"$cluster\", namespace=~\"$namespace\"}))","instant":true,"format":"table"}],"transformations":[{"id":"merge","options":{}},{"id":"organize","options":{"excludeByName":{"Time":true}}}],"fieldConfig":{"defaults":{},"overrides":[{"matcher":{"id":"byName","options":"Value"},"properties":[{"id":"displayName","value":"Power"},{"id":"unit","value":"watt"}]}]},"options":{"sortBy":[{"displayName":"Power","desc":true}]},"gridPos":{"x":12,"y":14,"w":12,"h":9},"datasource":{"type":"prometheus","uid":"$datasource"}},
        {"id":11,"type":"table","title":"Namespaces","description":"Power is that of the last five minutes; the rest covers the chosen time range.","targets":[{"refId":"A","expr":"sum by (cluster, namespace) (namespace:efficiency_watts:rate5m{cluster=~\"$cluster\", namespace=~\"$namespace\"})","instant":true,"format":"table"},{"refId":"B","expr":"sum by (cluster, namespace) (sum_over_time(namespace:efficiency_watts:rate5m{cluster=~\"$cluster\", namespace=~\"$namespace\"}[$__range:5m]) / 12 / 1000)","instant":true,"format":"table"}],"transformations":[{"id":"merge","options":{}},{"id":"organize","options":{"excludeByName":{"Time":true}}}],"fieldConfig":{"defaults":{},"overrides":[{"matcher":{"id":"byName","options":"Value #A"},"properties":[{"id":"displayName","value":"Power"},{"id":"unit","value":"watt"}]},{"matcher":{"id":"byName","options":"Value #B"},"properties":[{"id":"displayName","value":"Energy"},{"id":"unit","value":"kwatth"}]}]},"options":{"sortBy":[{"displayName":"Power","desc":true}]},"gridPos":{"x":0,"y":23,"w":12,"h":9},"datasource":{"type":"prometheus","uid":"$datasource"}},
        {"id":12,"type":"table","title":"Nodes","description":"Power is that of CPU packages, DRAM and metered GPUs, times the PUE if one is set.","targets":[{"refId":"A","expr":"sum by (cluster, node) (node:efficiency_watts:rate5m{cluster=~\"$cluster\"})","instant":true,"format":"table"},{"refId":"B","expr":"sum by (cluster, node) (node:efficiency_estimated:bool{cluster=~\"$cluster\"})","instant":true,"format":"table"},{"refId":"C","expr":"sum by (cluster, node) (node:efficiency_platform_watts:rate5m{cluster=~\"$cluster\"})","instant":true,"format":"table"},{"refId":"D","expr":"sum by (cluster, node) (node:efficiency_requests_per_allocatable:ratio{cluster=~\"$cluster\", resource=\"cpu\"})","instant":true,"format":"table"},{"refId":"E","expr":"sum by (cluster, node) (node:efficiency_watts_per_requested_core:ratio{cluster=~\"$cluster\"})","instant":true,"format":"table"}],"transformations":[{"id":"merge","options":{}},{"id":"organize","options":{"excludeByName":{"Time":true}}}],"fieldConfig":{"defaults":{},"overrides":[{"matcher":{"id":"byName","options":"Value #A"},"properties":[{"id":"displayName","value":"Power"},{"id":"unit","value":"watt"}]},{"matcher":{"id":"byName","options":"Value #B"},"properties":[{"id":"displayName","value":"Reading"},{"id":"mappings","value":[{"type":"value","options":{"0":{"text":"measured"},"1":{"text":"estimated"}}}]}]},{"matcher":{"id":"byName","options":"Value #C"},"properties":[{"id":"displayName","value":"Whole machine"},{"id":"unit","value":"watt"}]},{"matcher":{"id":"byName","options":"Value #D"},"properties":[{"id":"displayName","value":"CPU requested"},{"id":"unit","value":"percentunit"}]},{"matcher":{"id":"byName","options":"Value #E"},"properties":[{"id":"displayName","value":"Per requested core"},{"id":"unit","value":"watt"}]}]},"options":{"sortBy":[{"displayName":"Power","desc":true}]},"gridPos":{"x":12,"y":23,"w":12,"h":9},"datasource":{"type":"prometheus","uid":"$datasource"}},
        {"id":13,"type":"row","title":"What is reserved?","gridPos":{"x":0,"y":32,"w":24,"h":1}},
        {"id":14,"type":"timeseries","title":"CPU requested and allocatable","description":"Unscheduled pods wait for a node, and are not part of what is requested.","targets":[{"refId":"A","expr":"sum(node:efficiency_allocatable:max{cluster=~\"$cluster\", resource=\"cpu\"})","legendFormat":"allocatable"},{"refId":"B","expr":"sum(node:efficiency_requests:sum{cluster=~\"$cluster\", resource=\"cpu\"}) or 0 * sum(node:efficiency_allocatable:max{cluster=~\"$cluster\", resource=\"cpu\"})","legendFormat":"requested"},{"refId":"C","expr":"sum(node:efficiency_daemonset_requests:sum{cluster=~\"$cluster\", resource=\"cpu\"}) or 0 * sum(node:efficiency_allocatable:max{cluster=~\"$cluster\", resource=\"cpu\"})","legendFormat":"of that, by DaemonSets"},{"refId":"D","expr":"sum(namespace:efficiency_unscheduled_requests:sum{cluster=~\"$cluster\", resource=\"cpu\"}) or 0 * sum(node:efficiency_allocatable:max{cluster=~\"$cluster\", resource=\"cpu\"})","legendFormat":"unscheduled"}],"fieldConfig":{"defaults":{"unit":"suffix: cores","min":0,"custom":{}}},"options":{"legend":{"displayMode":"list","placement":"bottom","showLegend":true},"tooltip":{"mode":"multi","sort":"desc"}},"gridPos":{"x":0,"y":33,"w":12,"h":8},"datasource":{"type":"prometheus","uid":"$datasource"}},
        {"id":15,"type":"timeseries","title":"Memory requested and allocatable","description":"Unscheduled pods wait for a node, and are not part of what is requested.","targets":[{"refId":"A","expr":"sum(node:efficiency_allocatable:max{cluster=~\"$cluster\", resource=\"memory\"})","legendFormat":"allocatable"},{"refId":"B","expr":"sum(node:efficiency_requests:sum{cluster=~\"$cluster\", resource=\"memory\"}) or 0 * sum(node:efficiency_allocatable:max{cluster=~\"$cluster\", resource=\"memory\"})","legendFormat":"requested"},{"refId":"C","expr":"sum(node:efficiency_daemonset_requests:sum{cluster=~\"$cluster\", resource=\"memory\"}) or 0 * sum(node:efficiency_allocatable:max{cluster=~\"$cluster\", resource=\"memory\"})","legendFormat":"of that, by DaemonSets"},{"refId":"D","expr":"sum(namespace:efficiency_unscheduled_requests:sum{cluster=~\"$cluster\", resource=\"memory\"}) or 0 * sum(node:efficiency_allocatable:max{cluster=~\"$cluster\", resource=\"memory\"})","legendFormat":"unscheduled"}],"fieldConfig":{"defaults":{"unit":"bytes","min":0,"custom":{}}},"options":{"legend":{"displayMode":"list","placement":"bottom","showLegend":true},"tooltip":{"mode":"multi","sort":"desc"}},"gridPos":{"x":12,"y":33,"w":12,"h":8},"datasource":{"type":"prometheus","uid":"$datasource"}},
        {"id":16,"type":"table","title":"Reservations by namespace","description":"Use is that of the last five minutes. Size requests by the peaks of weeks, not by it.","targets":[{"refId":"A","expr":"sum by (cluster, namespace) (namespace:efficiency_requests:sum{cluster=~\"$cluster\", namespace=~\"$namespace\", resource=\"cpu\"})","instant":true,"format":"table"},{"refId":"B","expr":"sum by (cluster, namespace) (pod:efficiency_cpu_seconds:rate5m{cluster=~\"$cluster\", namespace=~\"$namespace\"})","instant":true,"format":"table"},{"refId":"C","expr":"sum by (cluster, namespace) (namespace:efficiency_watts_per_requested_core:ratio{cluster=~\"$cluster\", namespace=~\"$namespace\"})","instant":true,"format":"table"},{"refId":"D","expr":"sum by (cluster, namespace) (namespace:efficiency_requests:sum{cluster=~\"$cluster\", namespace=~\"$namespace\", resource=\"memory\"})","instant":true,"format":"table"}],"transformations":[{"id":"merge","options":{}},{"id":"organize","options":{"excludeByName":{"Time":true}}}],"fieldConfig":{"defaults":{},"overrides":[{"matcher":{"id":"byName","options":"Value #A"},"properties":[{"id":"displayName","value":"CPU requested"},{"id":"unit","value":"suffix: cores"}]},{"matcher":{"id":"byName","options":"Value #B"},"properties":[{"id":"displayName","value":"CPU used"},{"id":"unit","value":"suffix: cores"}]},{"matcher":{"id":"byName","options":"Value #C"},"properties":[{"id":"displayName","value":"Per requested core"},{"id":"unit","value":"watt"}]},{"matcher":{"id":"byName","options":"Value #D"},"properties":[{"id":"displayName","value":"Memory requested"},{"id":"unit","value":"bytes"}]}]},"options":{"sortBy":[{"displayName":"CPU requested","desc":true}]},"gridPos":{"x":0,"y":41,"w":24,"h":9},"datasource":{"type":"prometheus","uid":"$datasource"}}
      ]
    }
---
apiVersion: v1
kind: ServiceAccount
metadata:
  labels:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: energy-profile-switcher
    app.kubernetes.io/name: profile-switcher
  name: energy-profile-switcher
  namespace: energy
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: energy-profile-switcher
    app.kubernetes.io/name: profile-switcher
  name: energy.energy-profile-switcher
rules:
  - apiGroups:
      - ""
    resources:
      - events
    verbs:
      - create
  - apiGroups:
      - ""
    resources:
      - nodes
    verbs:
      - list
      - patch
      - watch
  - apiGroups:
      - ""
    resources:
      - pods
    verbs:
      - list
      - watch
  - apiGroups:
      - batch
    resources:
      - jobs
    verbs:
      - list
      - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  labels:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: energy-profile-switcher
    app.kubernetes.io/name: profile-switcher
  name: energy.energy-profile-switcher
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: energy.energy-profile-switcher
subjects:
  - kind: ServiceAccount
    name: energy-profile-switcher
    namespace: energy
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  labels:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: energy-profile-switcher
    app.kubernetes.io/name: profile-switcher
  name: energy-profile-switcher-own-objects
  namespace: energy
rules:
  - apiGroups:
      - ""
    resourceNames:
      - energy-profile-switcher
    resources:
      - configmaps
    verbs:
      - list
      - watch
  - apiGroups:
      - coordination.k8s.io
    resourceNames:
      - energy-profile-switcher
    resources:
      - leases
    verbs:
      - get
      - list
      - patch
      - watch
  - apiGroups:
      - coordination.k8s.io
    resources:
      - leases
    verbs:
      - create
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  labels:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: energy-profile-switcher
    app.kubernetes.io/name: profile-switcher
  name: energy-profile-switcher-own-objects
  namespace: energy
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: energy-profile-switcher-own-objects
subjects:
  - kind: ServiceAccount
    name: energy-profile-switcher
    namespace: energy
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  labels:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: energy-profile-switcher
    app.kubernetes.io/name: profile-switcher
  name: energy.energy-profile-switcher
spec:
  failurePolicy: Fail
  matchConditions:
    - expression: request.userInfo.username == "system:serviceaccount:energy:energy-profile-switcher"
      name: is-the-agent
  matchConstraints:
    matchPolicy: Equivalent
    namespaceSelector: {}
    objectSelector: {}
    resourceRules:
      - apiGroups:
          - ""
        apiVersions:
          - v1
        operations:
          - UPDATE
        resources:
          - nodes
          - pods
        scope: "*"
      - apiGroups:
          - batch
        apiVersions:
          - v1
        operations:
          - UPDATE
        resources:
          - jobs/status
        scope: "*"
  validations:
    - expression: variables.metadataChanges.all(k, k in ["labels","annotations","managedFields","generation"])
      message: the profile switcher may change only labels and annotations among the metadata
    - expression: request.kind.kind != "Node" || (variables.specChanges.all(k, k in []))
      message: the profile switcher may change nothing in a node's spec
    - expression: request.kind.kind != "Node" || (variables.annotationsChanges.all(k, k in ["cdk8s-efficiency/previous-label","cdk8s-efficiency/profile-turn"]))
      message: the profile switcher may change only its own annotations on a node
    - expression: 'request.kind.kind != "Node" || (variables.labelsChanges.all(k, (k in variables.labelsAfter ? k + "=" + variables.labelsAfter[k] : k + "-") in ["cdk8s-efficiency/tuned-profile=fast","cdk8s-efficiency/tuned-profile=no-turbo","cdk8s-efficiency/usual-profile=true"] || (k in variables.labelsAfter ? k + "=" + variables.labelsAfter[k] : k + "-") == variables.annotationsBefore[?"cdk8s-efficiency/previous-label"].orValue("")))'
      message: the profile switcher may only set a declared profile's label on a node, or restore the previous one
    - expression: 'request.kind.kind != "Node" || (!("cdk8s-efficiency/previous-label" in variables.annotationsChanges && "cdk8s-efficiency/previous-label" in variables.annotationsAfter) || ["cdk8s-efficiency/tuned-profile","cdk8s-efficiency/usual-profile"].exists(k, variables.annotationsAfter["cdk8s-efficiency/previous-label"] == (k in variables.labelsBefore ? k + "=" + variables.labelsBefore[k] : k + "-")))'
      message: the profile switcher may record only what a declared profile's label really was
    - expression: request.kind.kind != "Pod" || (variables.labelsBefore[?"cdk8s-efficiency/switcher"].orValue("") == "energy-profile-switcher" && variables.labelsBefore[?"cdk8s-efficiency/switcher-namespace"].orValue("") == "energy")
      message: the profile switcher may change only the pods of its own jobs
    - expression: request.kind.kind != "Pod" || (variables.labelsChanges.all(k, k in []))
      message: the profile switcher may change no label on a pod
    - expression: request.kind.kind != "Pod" || (variables.annotationsChanges.all(k, k in ["cdk8s-efficiency/profile-failure"]))
      message: the profile switcher may change only its own annotation on a pod
    - expression: request.kind.kind != "Pod" || (variables.specChanges.all(k, k in ["affinity","schedulingGates"]))
      message: the profile switcher may change only the gates and the affinity in a pod's spec
    - expression: request.kind.kind != "Pod" || (variables.affinityChanges.all(k, k in ["requiredDuringSchedulingIgnoredDuringExecution"]))
      message: the profile switcher may change only a pod's required node affinity
    - expression: request.kind.kind != "Pod" || (variables.specBefore.?schedulingGates.orValue([]).map(gate, gate.name).filter(name, name != "cdk8s-efficiency/tuned-profile") == variables.specAfter.?schedulingGates.orValue([]).map(gate, gate.name).filter(name, name != "cdk8s-efficiency/tuned-profile"))
      message: the profile switcher may lift only its own gate
    - expression: request.kind.kind != "Job" || (variables.labelsBefore[?"cdk8s-efficiency/switcher"].orValue("") == "energy-profile-switcher" && variables.labelsBefore[?"cdk8s-efficiency/switcher-namespace"].orValue("") == "energy")
      message: the profile switcher may change only its own jobs
    - expression: request.kind.kind != "Job" || (variables.labelsChanges.all(k, k in []))
      message: the profile switcher may change no label on a job
    - expression: request.kind.kind != "Job" || (variables.annotationsChanges.all(k, k in []))
      message: the profile switcher may change no annotation on a job
    - expression: request.kind.kind != "Job" || (variables.statusChanges.all(k, k in ["conditions"]))
      message: the profile switcher may change only the conditions in a job's status
    - expression: request.kind.kind != "Job" || (variables.statusBefore.?conditions.orValue([]).filter(each, each.type != "FailureTarget") == variables.statusAfter.?conditions.orValue([]).filter(each, each.type != "FailureTarget"))
      message: the profile switcher may only fail a job
  variables:
    - expression: dyn(object)
      name: after
    - expression: dyn(oldObject)
      name: before
    - expression: dyn(variables.before.metadata.?labels.orValue({}))
      name: labelsBefore
    - expression: dyn(variables.after.metadata.?labels.orValue({}))
      name: labelsAfter
    - expression: variables.labelsBefore.filter(k, !(k in variables.labelsAfter)) + variables.labelsAfter.filter(k, !(k in variables.labelsBefore) || variables.labelsBefore[k] != variables.labelsAfter[k])
      name: labelsChanges
    - expression: dyn(variables.before.metadata.?annotations.orValue({}))
      name: annotationsBefore
    - expression: dyn(variables.after.metadata.?annotations.orValue({}))
      name: annotationsAfter
    - expression: variables.annotationsBefore.filter(k, !(k in variables.annotationsAfter)) + variables.annotationsAfter.filter(k, !(k in variables.annotationsBefore) || variables.annotationsBefore[k] != variables.annotationsAfter[k])
      name: annotationsChanges
    - expression: dyn(variables.before.?metadata.orValue({}))
      name: metadataBefore
    - expression: dyn(variables.after.?metadata.orValue({}))
      name: metadataAfter
    - expression: variables.metadataBefore.filter(k, !(k in variables.metadataAfter)) + variables.metadataAfter.filter(k, !(k in variables.metadataBefore) || variables.metadataBefore[k] != variables.metadataAfter[k])
      name: metadataChanges
    - expression: dyn(variables.before.?spec.orValue({}))
      name: specBefore
    - expression: dyn(variables.after.?spec.orValue({}))
      name: specAfter
    - expression: variables.specBefore.filter(k, !(k in variables.specAfter)) + variables.specAfter.filter(k, !(k in variables.specBefore) || variables.specBefore[k] != variables.specAfter[k])
      name: specChanges
    - expression: dyn(variables.before.?status.orValue({}))
      name: statusBefore
    - expression: dyn(variables.after.?status.orValue({}))
      name: statusAfter
    - expression: variables.statusBefore.filter(k, !(k in variables.statusAfter)) + variables.statusAfter.filter(k, !(k in variables.statusBefore) || variables.statusBefore[k] != variables.statusAfter[k])
      name: statusChanges
    - expression: dyn(variables.before.?spec.?affinity.?nodeAffinity.orValue({}))
      name: affinityBefore
    - expression: dyn(variables.after.?spec.?affinity.?nodeAffinity.orValue({}))
      name: affinityAfter
    - expression: variables.affinityBefore.filter(k, !(k in variables.affinityAfter)) + variables.affinityAfter.filter(k, !(k in variables.affinityBefore) || variables.affinityBefore[k] != variables.affinityAfter[k])
      name: affinityChanges
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  labels:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: energy-profile-switcher
    app.kubernetes.io/name: profile-switcher
  name: energy.energy-profile-switcher
spec:
  policyName: energy.energy-profile-switcher
  validationActions:
    - Deny
---
apiVersion: v1
kind: ConfigMap
metadata:
  labels:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: energy-profile-switcher
    app.kubernetes.io/name: profile-switcher
  name: energy-profile-switcher
  namespace: energy
data:
  profile-orders.json: |
    {
      "version": 1,
      "orders": [
        {
          "namespace": "video",
          "profile": "(usual)",
          "nodes": {
            "matchExpressions": [
              {
                "key": "kubernetes.io/hostname",
                "operator": "In",
                "values": [
                  "batch-1"
                ]
              }
            ]
          },
          "exclusive": true,
          "label": {
            "key": "cdk8s-efficiency/usual-profile",
            "value": "true"
          },
          "timeoutSeconds": 300
        },
        {
          "namespace": "video",
          "profile": "fast",
          "nodes": {
            "matchExpressions": [
              {
                "key": "kubernetes.io/hostname",
                "operator": "In",
                "values": [
                  "batch-1"
                ]
              }
            ]
          },
          "exclusive": true,
          "label": {
            "key": "cdk8s-efficiency/tuned-profile",
            "value": "fast"
          },
          "timeoutSeconds": 300
        },
        {
          "namespace": "video",
          "profile": "no-turbo",
          "nodes": {
            "matchExpressions": [
              {
                "key": "kubernetes.io/hostname",
                "operator": "In",
                "values": [
                  "batch-1"
                ]
              }
            ]
          },
          "exclusive": true,
          "label": {
            "key": "cdk8s-efficiency/tuned-profile",
            "value": "no-turbo"
          },
          "timeoutSeconds": 300
        }
      ]
    }
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  labels:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: energy-profile-switcher
    app.kubernetes.io/name: profile-switcher
    release: kps
  name: energy-profile-switcher
  namespace: energy
spec:
  endpoints:
    - honorLabels: true
      path: /metrics
      port: metrics
      relabelings:
        - action: replace
          replacement: energy-profile-switcher
          targetLabel: job
        - action: replace
          sourceLabels:
            - __meta_kubernetes_pod_node_name
          targetLabel: node
        - action: replace
          sourceLabels:
            - __meta_kubernetes_pod_label_app_kubernetes_io_name
          targetLabel: app_kubernetes_io_name
        - action: replace
          sourceLabels:
            - __meta_kubernetes_pod_label_app_kubernetes_io_instance
          targetLabel: app_kubernetes_io_instance
        - action: replace
          sourceLabels:
            - __meta_kubernetes_pod_label_cdk8s_efficiency_chosen_model
          targetLabel: cdk8s_efficiency_chosen_model
  selector:
    matchLabels:
      app.kubernetes.io/component: agent
      app.kubernetes.io/name: profile-switcher
      cdk8s-efficiency/instance: energy-profile-switcher
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  labels:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: energy-profile-switcher
    app.kubernetes.io/name: profile-switcher
  name: energy-profile-switcher
  namespace: energy
spec:
  ingress:
    - from:
        - namespaceSelector: {}
          podSelector:
            matchExpressions:
              - key: app.kubernetes.io/name
                operator: In
                values:
                  - prometheus
                  - prometheus-agent
      ports:
        - port: 8080
          protocol: TCP
  podSelector:
    matchLabels:
      app.kubernetes.io/component: agent
      app.kubernetes.io/instance: energy-profile-switcher
      app.kubernetes.io/name: profile-switcher
  policyTypes:
    - Ingress
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  labels:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: energy-profile-switcher
    app.kubernetes.io/name: profile-switcher
  name: energy.energy-profile-switcher
  namespace: tuning
rules:
  - apiGroups:
      - ""
    resources:
      - configmaps
    verbs:
      - list
      - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  labels:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: energy-profile-switcher
    app.kubernetes.io/name: profile-switcher
  name: energy.energy-profile-switcher
  namespace: tuning
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: energy.energy-profile-switcher
subjects:
  - kind: ServiceAccount
    name: energy-profile-switcher
    namespace: energy
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  labels:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: energy-profile-switcher
    app.kubernetes.io/name: profile-switcher
  name: energy.energy-profile-switcher
  namespace: video
rules:
  - apiGroups:
      - ""
    resources:
      - pods
    verbs:
      - patch
  - apiGroups:
      - batch
    resources:
      - jobs/status
    verbs:
      - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  labels:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: energy-profile-switcher
    app.kubernetes.io/name: profile-switcher
  name: energy.energy-profile-switcher
  namespace: video
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: energy.energy-profile-switcher
subjects:
  - kind: ServiceAccount
    name: energy-profile-switcher
    namespace: energy
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: energy-profile-switcher
    app.kubernetes.io/name: profile-switcher
  name: energy-profile-switcher
  namespace: energy
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: agent
      app.kubernetes.io/instance: energy-profile-switcher
      app.kubernetes.io/name: profile-switcher
  template:
    metadata:
      labels:
        app.kubernetes.io/component: agent
        app.kubernetes.io/instance: energy-profile-switcher
        app.kubernetes.io/name: profile-switcher
    spec:
      containers:
        - args:
            - switch-profiles
            - --namespace=energy
            - --name=energy-profile-switcher
            - --node-tuning=tuning/tuning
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
              cpu: 10m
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
      serviceAccountName: energy-profile-switcher
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: energy-profile-switcher
    app.kubernetes.io/name: profile-switcher
    cdk8s-efficiency/instance: energy-profile-switcher
  name: energy-profile-switcher
  namespace: energy
spec:
  ports:
    - name: metrics
      port: 8080
      targetPort: metrics
  selector:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: energy-profile-switcher
    app.kubernetes.io/name: profile-switcher
