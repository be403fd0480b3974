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
    pod-security.kubernetes.io/audit: privileged
    pod-security.kubernetes.io/enforce: privileged
    pod-security.kubernetes.io/warn: privileged
  name: energy
---
apiVersion: v1
kind: ServiceAccount
metadata:
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/component: collector
    app.kubernetes.io/instance: energy-kepler
    app.kubernetes.io/name: kepler
  name: energy-kepler
  namespace: energy
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/component: collector
    app.kubernetes.io/instance: energy-kepler
    app.kubernetes.io/name: kepler
  name: energy.energy-kepler
rules:
  - apiGroups:
      - ""
    resources:
      - nodes/proxy
    verbs:
      - get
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
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/component: collector
    app.kubernetes.io/instance: energy-kepler
    app.kubernetes.io/name: kepler
  name: energy.energy-kepler
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: energy.energy-kepler
subjects:
  - kind: ServiceAccount
    name: energy-kepler
    namespace: energy
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: collector
    app.kubernetes.io/instance: energy-kepler
    app.kubernetes.io/name: kepler
  name: energy-kepler
  namespace: energy
spec:
  clusterIP: None
  ports:
    - name: metrics
      port: 9102
      targetPort: metrics
  selector:
    app.kubernetes.io/component: collector
    app.kubernetes.io/instance: energy-kepler
    app.kubernetes.io/name: kepler
---
apiVersion: v1
kind: ConfigMap
metadata:
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/component: collector
    app.kubernetes.io/instance: energy-kepler
    app.kubernetes.io/name: kepler
    cdk8s-efficiency/node-group: plain
  name: energy-kepler
  namespace: energy
data:
  BIND_ADDRESS: 0.0.0.0:9102
  ENABLE_EBPF_CGROUPID: "true"
  EXPOSE_BPF_METRICS: "true"
  EXPOSE_IRQ_COUNTER_METRICS: "true"
  MODEL_SERVER_ENABLE: "false"
  PROC_DIR: /host/proc
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  labels:
    app.kubernetes.io/component: collector
    app.kubernetes.io/instance: energy-kepler
    app.kubernetes.io/name: kepler
    cdk8s-efficiency/node-group: plain
  name: energy-kepler
  namespace: energy
spec:
  selector:
    matchLabels:
      app.kubernetes.io/component: collector
      app.kubernetes.io/instance: energy-kepler
      app.kubernetes.io/name: kepler
      cdk8s-efficiency/node-group: plain
  template:
    metadata:
      annotations:
        cdk8s-efficiency/config-checksum: bda8c7330035f00c3a89651a072a6de4750f2b84b912d4de1fbefea505fc9831
        prometheus.io/port: "9102"
        prometheus.io/scrape: "true"
      labels:
        app.kubernetes.io/component: collector
        app.kubernetes.io/instance: energy-kepler
        app.kubernetes.io/name: kepler
        cdk8s-efficiency/node-group: plain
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
                  - key: kubernetes.io/arch
                    operator: NotIn
                    values:
                      - amd64
                  - key: type
                    operator: NotIn
                    values:
                      - virtual-kubelet
      containers:
        - args:
            - -v=1
            - -enable-cgroup-id=true
            - -expose-hardware-counter-metrics=true
          command:
            - /usr/bin/kepler
          env:
            - name: NODE_NAME
              valueFrom:
                fieldRef:
                  fieldPath: spec.nodeName
            - name: NODE_IP
              valueFrom:
                fieldRef:
                  fieldPath: status.hostIP
          image: quay.io/sustainable_computing_io/kepler:release-0.8.0
          livenessProbe:
            httpGet:
              path: /healthz
              port: metrics
              scheme: HTTP
            periodSeconds: 60
            timeoutSeconds: 5
          name: collector
          ports:
            - containerPort: 9102
              name: metrics
          readinessProbe:
            httpGet:
              path: /healthz
              port: metrics
              scheme: HTTP
            periodSeconds: 30
            timeoutSeconds: 5
          resources:
            limits:
              memory: 1Gi
            requests:
              cpu: 50m
              memory: 200Mi
          securityContext:
            privileged: true
          startupProbe:
            failureThreshold: 60
            httpGet:
              path: /healthz
              port: metrics
              scheme: HTTP
            periodSeconds: 5
            timeoutSeconds: 5
          volumeMounts:
            - mountPath: /sys
              name: sys
              readOnly: true
            - mountPath: /host/proc
              name: proc
              readOnly: true
            - mountPath: /lib/modules
              name: modules
              readOnly: true
            - mountPath: /etc/kepler/kepler.config
              name: config
              readOnly: true
      enableServiceLinks: false
      hostPID: true
      nodeSelector:
        kubernetes.io/os: linux
      serviceAccountName: energy-kepler
      tolerations:
        - operator: Exists
      volumes:
        - hostPath:
            path: /sys
          name: sys
        - hostPath:
            path: /proc
          name: proc
        - hostPath:
            path: /lib/modules
          name: modules
        - configMap:
            name: energy-kepler
          name: config
  updateStrategy:
    rollingUpdate:
      maxUnavailable: 10%
    type: RollingUpdate
---
apiVersion: v1
kind: ConfigMap
metadata:
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/component: collector
    app.kubernetes.io/instance: energy-kepler
    app.kubernetes.io/name: kepler
    cdk8s-efficiency/node-group: estimator
  name: energy-kepler-estimator
  namespace: energy
data:
  BIND_ADDRESS: 0.0.0.0:9102
  ENABLE_EBPF_CGROUPID: "true"
  EXPOSE_BPF_METRICS: "true"
  EXPOSE_IRQ_COUNTER_METRICS: "true"
  MODEL_CONFIG: |
    NODE_COMPONENTS_ESTIMATOR=true
    NODE_COMPONENTS_INIT_URL=https://raw.githubusercontent.com/sustainable-computing-io/kepler-model-db/main/models/v0.7/ec2-0.7.11/rapl-sysfs/AbsPower/BPFOnly/KNeighborsRegressorTrainer_0.zip
  MODEL_SERVER_ENABLE: "false"
  PROC_DIR: /host/proc
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  annotations:
    cdk8s-efficiency/power-model: KNeighborsRegressorTrainer_0
    cdk8s-efficiency/power-model-mae: "33.82"
  labels:
    app.kubernetes.io/component: collector
    app.kubernetes.io/instance: energy-kepler
    app.kubernetes.io/name: kepler
    cdk8s-efficiency/node-group: estimator
  name: energy-kepler-estimator
  namespace: energy
spec:
  selector:
    matchLabels:
      app.kubernetes.io/component: collector
      app.kubernetes.io/instance: energy-kepler
      app.kubernetes.io/name: kepler
      cdk8s-efficiency/node-group: estimator
  template:
    metadata:
      annotations:
        cdk8s-efficiency/config-checksum: 77f9f8ca049dffd07dc1f231088a01b3b0fff338749c55fdddac0d0b7a2a110f
        prometheus.io/port: "9102"
        prometheus.io/scrape: "true"
      labels:
        app.kubernetes.io/component: collector
        app.kubernetes.io/instance: energy-kepler
        app.kubernetes.io/name: kepler
        cdk8s-efficiency/node-group: estimator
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
                  - key: kubernetes.io/arch
                    operator: In
                    values:
                      - amd64
                  - key: type
                    operator: NotIn
                    values:
                      - virtual-kubelet
      containers:
        - args:
            - -v=1
            - -enable-cgroup-id=true
            - -expose-hardware-counter-metrics=true
          command:
            - /bin/sh
            - -c
            - until [ -S /tmp/estimator.sock ]; do sleep 1; done; exec /usr/bin/kepler "$@"
            - kepler
          env:
            - name: NODE_NAME
              valueFrom:
                fieldRef:
                  fieldPath: spec.nodeName
            - name: NODE_IP
              valueFrom:
                fieldRef:
                  fieldPath: status.hostIP
          image: quay.io/sustainable_computing_io/kepler:release-0.8.0
          livenessProbe:
            httpGet:
              path: /healthz
              port: metrics
              scheme: HTTP
            periodSeconds: 60
            timeoutSeconds: 5
          name: collector
          ports:
            - containerPort: 9102
              name: metrics
          readinessProbe:
            httpGet:
              path: /healthz
              port: metrics
              scheme: HTTP
            periodSeconds: 30
            timeoutSeconds: 5
          resources:
            limits:
              memory: 1Gi
            requests:
              cpu: 50m
              memory: 200Mi
          securityContext:
            privileged: true
          startupProbe:
            failureThreshold: 60
            httpGet:
              path: /healthz
              port: metrics
              scheme: HTTP
            periodSeconds: 5
            timeoutSeconds: 5
          volumeMounts:
            - mountPath: /sys
              name: sys
              readOnly: true
            - mountPath: /host/proc
              name: proc
              readOnly: true
            - mountPath: /lib/modules
              name: modules
              readOnly: true
            - mountPath: /etc/kepler/kepler.config
              name: config
              readOnly: true
            - mountPath: /tmp
              name: socket
        - args:
            - --log-level=info
          command:
            - estimator
          image: quay.io/sustainable_computing_io/kepler_model_server:v0.7.12
          name: estimator
          resources:
            limits:
              memory: 1Gi
            requests:
              cpu: 50m
              memory: 256Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
                - ALL
            readOnlyRootFilesystem: true
            runAsGroup: 65534
            runAsNonRoot: true
            runAsUser: 65534
            seccompProfile:
              type: RuntimeDefault
          startupProbe:
            exec:
              command:
                - test
                - -S
                - /tmp/estimator.sock
            failureThreshold: 150
            periodSeconds: 2
            timeoutSeconds: 5
          volumeMounts:
            - mountPath: /etc/kepler/kepler.config
              name: config
              readOnly: true
            - mountPath: /tmp
              name: socket
            - mountPath: /mnt
              name: models
      enableServiceLinks: false
      hostPID: true
      nodeSelector:
        kubernetes.io/os: linux
      serviceAccountName: energy-kepler
      tolerations:
        - operator: Exists
      volumes:
        - hostPath:
            path: /sys
          name: sys
        - hostPath:
            path: /proc
          name: proc
        - hostPath:
            path: /lib/modules
          name: modules
        - configMap:
            name: energy-kepler-estimator
          name: config
        - emptyDir:
            medium: Memory
            sizeLimit: 64Mi
          name: socket
        - emptyDir: {}
          name: models
  updateStrategy:
    rollingUpdate:
      maxUnavailable: 10%
    type: RollingUpdate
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
      batch: {}
      memory_limiter:
        check_interval: "1s"
        limit_percentage: 80
        spike_limit_percentage: 20
    receivers:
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
              scrape_interval: "30s"
            - honor_labels: true
              job_name: energy/energy-kepler
              kubernetes_sd_configs:
                - namespaces:
                    names:
                      - energy
                  role: pod
                  selectors:
                    - label: "app.kubernetes.io/component=collector,app.kubernetes.io/instance=energy-kepler,app.kubernetes.io/name=kepler"
                      role: pod
              metrics_path: /metrics
              relabel_configs:
                - action: keep
                  regex: "metrics;9102"
                  source_labels:
                    - __meta_kubernetes_pod_container_port_name
                    - __meta_kubernetes_pod_container_port_number
                - action: keep
                  regex: Running
                  source_labels:
                    - __meta_kubernetes_pod_phase
                - replacement: energy-kepler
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
            - batch
          receivers:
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
        cdk8s-efficiency/config-checksum: 3a3cd697e1ca42db0d37541248086d42f8f1f16da295013889a1eb62767ed8c6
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
          - expr: "max by (cluster, node, source, part) (label_replace(label_join(sum without (package, mode) (label_replace(rate(kepler_node_package_joules_total{mode!=\"\"}[5m]), \"part\", \"cpu\", \"\", \"\") or label_replace(rate(kepler_node_dram_joules_total{mode!=\"\"}[5m]), \"part\", \"dram\", \"\", \"\") or label_replace(rate(kepler_node_gpu_joules_total{mode!=\"\"}[5m]), \"part\", \"gpu\", \"\", \"\")), \"node\", \";\", \"exported_node\", \"node\", \"node_name\", \"exported_instance\", \"instance\"), \"node\", \"$1\", \"node\", \";*([^;]*).*\"))"
            labels:
              generation: legacy
            record: node_part:efficiency_kepler_watts:rate5m
          - expr: "max by (cluster, node, part) (label_replace(label_join(sum without (gpu, gpu_uuid, gpu_name, vendor) (label_replace(rate(kepler_node_cpu_active_joules_total{zone!~\"dram|psys\"}[5m]) + rate(kepler_node_cpu_idle_joules_total{zone!~\"dram|psys\"}[5m]), \"part\", \"cpu\", \"\", \"\") or label_replace(rate(kepler_node_cpu_active_joules_total{zone=\"dram\"}[5m]) + rate(kepler_node_cpu_idle_joules_total{zone=\"dram\"}[5m]), \"part\", \"dram\", \"\", \"\") or label_replace(rate(kepler_node_gpu_joules_total{mode=\"\"}[5m]), \"part\", \"gpu\", \"\", \"\")), \"node\", \";\", \"exported_node\", \"node\", \"node_name\", \"exported_instance\", \"instance\"), \"node\", \"$1\", \"node\", \";*([^;]*).*\"))"
            labels:
              generation: rewrite
            record: node_part:efficiency_kepler_watts:rate5m
          - expr: "max by (cluster, node, pod_namespace, pod_name, source, part) (label_replace(label_join(label_replace(sum without (container_id, container_name, mode) (label_replace(rate(kepler_container_package_joules_total{mode=\"dynamic\", pod_name!~\"system_processes|kernel_processes\"}[5m]), \"part\", \"cpu\", \"\", \"\") or label_replace(rate(kepler_container_dram_joules_total{mode=\"dynamic\", pod_name!~\"system_processes|kernel_processes\"}[5m]), \"part\", \"dram\", \"\", \"\") or label_replace(rate(kepler_container_gpu_joules_total{mode=\"dynamic\", pod_name!~\"system_processes|kernel_processes\"}[5m]), \"part\", \"gpu\", \"\", \"\")), \"pod_namespace\", \"$1\", \"container_namespace\", \"(.+)\"), \"node\", \";\", \"exported_node\", \"node\", \"node_name\", \"exported_instance\", \"instance\"), \"node\", \"$1\", \"node\", \";*([^;]*).*\"))"
            labels:
              generation: legacy
            record: pod_part:efficiency_kepler_watts:rate5m
          - expr: "max by (cluster, node, pod_namespace, pod_name, part) (label_replace(label_join(sum without (pod_id, state) (label_replace(rate(kepler_pod_cpu_joules_total{zone!~\"dram|psys\", state=\"running\"}[5m]), \"part\", \"cpu\", \"\", \"\") or label_replace(rate(kepler_pod_cpu_joules_total{zone=\"dram\", state=\"running\"}[5m]), \"part\", \"dram\", \"\", \"\") or label_replace(sum_over_time(kepler_pod_gpu_watts{state=\"running\"}[4m59s999ms:15s]) / 20, \"part\", \"gpu\", \"\", \"\")), \"node\", \";\", \"exported_node\", \"node\", \"node_name\", \"exported_instance\", \"instance\"), \"node\", \"$1\", \"node\", \";*([^;]*).*\"))"
            labels:
              generation: rewrite
            record: pod_part:efficiency_kepler_watts:rate5m
          - expr: "sum by (cluster, node) (max by (cluster, node, part) (node_part:efficiency_kepler_watts:rate5m{generation=\"rewrite\"} or on (cluster, node, part) node_part:efficiency_kepler_watts:rate5m{source!=\"trained_power_model\"} or on (cluster, node, part) node_part:efficiency_kepler_watts:rate5m))"
            record: node:efficiency_watts:rate5m
          - expr: "sum by (cluster, node, namespace, pod) (label_replace(label_replace(max by (cluster, node, pod_namespace, pod_name, part) (pod_part:efficiency_kepler_watts:rate5m{generation=\"rewrite\"} or on (cluster, node, part) pod_part:efficiency_kepler_watts:rate5m{source!=\"trained_power_model\"} or on (cluster, node, part) pod_part:efficiency_kepler_watts:rate5m), \"namespace\", \"$1\", \"pod_namespace\", \"(.+)\"), \"pod\", \"$1\", \"pod_name\", \"(.+)\"))"
            record: pod:efficiency_watts:rate5m
          - expr: "sum by (cluster, namespace) (pod:efficiency_watts:rate5m)"
            record: namespace:efficiency_watts:rate5m
          - expr: "clamp_min(node:efficiency_watts:rate5m - sum by (cluster, node) (pod:efficiency_watts:rate5m), 0) or (node:efficiency_watts:rate5m unless on (cluster) (pod:efficiency_watts:rate5m unless on (cluster, node) node:efficiency_watts:rate5m))"
            record: node:efficiency_unattributed_watts:rate5m
          - expr: "0 * group by (cluster, node) (node_part:efficiency_kepler_watts:rate5m{part=\"cpu\", source!=\"trained_power_model\"}) or group by (cluster, node) (node_part:efficiency_kepler_watts:rate5m{part=\"cpu\"})"
            record: node:efficiency_estimated:bool
          - expr: "max by (cluster, node) (label_replace(label_join(sum without (chassis_id, source_id, source_name, source_type) (avg_over_time(kepler_platform_watts[5m])), \"node\", \";\", \"exported_node\", \"node\", \"node_name\", \"exported_instance\", \"instance\"), \"node\", \"$1\", \"node\", \";*([^;]*).*\")) > 0 or max by (cluster, node) (label_replace(label_join(sum without (package, mode) (rate(kepler_node_platform_joules_total[5m])), \"node\", \";\", \"exported_node\", \"node\", \"node_name\", \"exported_instance\", \"instance\"), \"node\", \"$1\", \"node\", \";*([^;]*).*\")) > 0"
            record: node:efficiency_platform_watts:rate5m
          - expr: "sum_over_time(node:efficiency_watts:rate5m[59m59s999ms:1m]) / 60 / 1000"
            record: node:efficiency_kwh:increase1h
          - expr: "sum_over_time(namespace:efficiency_watts:rate5m[59m59s999ms:1m]) / 60 / 1000"
            record: namespace:efficiency_kwh:increase1h
          - expr: "sum_over_time(pod:efficiency_watts:rate5m[59m59s999ms:1m]) / 60 / 1000"
            record: pod:efficiency_kwh:increase1h
          - expr: "max by (cluster, node, resource) (label_replace(efficiency_node_allocatable{resource!=\"pods\"}, \"node\", \"$1\", \"exported_node\", \"(.+)\"))"
            record: node:efficiency_allocatable:max
          - expr: "sum by (cluster, node, resource) (max by (cluster, node, resource, daemonset) (label_replace(efficiency_node_requests, \"node\", \"$1\", \"exported_node\", \"(.+)\")))"
            record: node:efficiency_requests:sum
          - expr: "sum by (cluster, node, resource) (max by (cluster, node, resource, daemonset) (label_replace(efficiency_node_requests{daemonset=\"true\"}, \"node\", \"$1\", \"exported_node\", \"(.+)\")))"
            record: node:efficiency_daemonset_requests:sum
          - expr: "sum by (cluster, namespace, resource) (max by (cluster, namespace, resource, owner_api_version, owner_kind) (label_replace(efficiency_pod_requests{bound=\"true\"}, \"namespace\", \"$1\", \"exported_namespace\", \"(.+)\")))"
            record: namespace:efficiency_requests:sum
          - expr: "sum by (cluster, namespace, resource) (max by (cluster, namespace, resource, owner_api_version, owner_kind) (label_replace(efficiency_pod_requests{bound=\"false\"}, \"namespace\", \"$1\", \"exported_namespace\", \"(.+)\")))"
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
          - expr: "node:efficiency_kwh:increase1h * 600"
            record: node:efficiency_co2e_grams:increase1h
          - expr: "namespace:efficiency_kwh:increase1h * 600"
            record: namespace:efficiency_co2e_grams:increase1h
      - name: efficiency.alerts
        rules:
          - alert: KeplerSilent
            annotations:
              description: "{{ if $labels.node }}Kepler on {{ $labels.node }} is down or reports no power, so every total lacks that node. Read the log of its pod.{{ else }}No Kepler reports any power. See whether Prometheus has it as a target.{{ end }}"
              summary: "Kepler reports no power."
            expr: "(group by (cluster, node) (up{app_kubernetes_io_name=\"kepler\", node!=\"\"}) unless node:efficiency_watts:rate5m > 0) or on () absent(node:efficiency_watts:rate5m > 0)"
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
          - alert: ProfileSwitchFailed
            annotations:
              description: "The job {{ $labels.namespace }}/{{ $labels.job_name }} did not get the profile {{ $labels.profile }} ({{ $labels.reason }}). Read the Events of its pod."
              summary: "A job did not get its Tuned profile."
            expr: "max by (cluster, namespace, job_name, profile, node, reason) (label_replace(label_replace(max_over_time(efficiency_profile_switch_failed[15m]), \"namespace\", \"$1\", \"exported_namespace\", \"(.+)\"), \"node\", \"$1\", \"exported_node\", \"(.+)\")) > 0"
            labels:
              severity: warning
