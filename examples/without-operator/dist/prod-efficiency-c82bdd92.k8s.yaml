apiVersion: v1
kind: Namespace
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    app.kubernetes.io/component: collector
    app.kubernetes.io/instance: kepler
    app.kubernetes.io/name: kepler
    pod-security.kubernetes.io/audit: privileged
    pod-security.kubernetes.io/enforce: privileged
    pod-security.kubernetes.io/warn: privileged
  name: efficiency
---
apiVersion: v1
kind: ServiceAccount
metadata:
  labels:
    app.kubernetes.io/component: collector
    app.kubernetes.io/instance: kepler
    app.kubernetes.io/name: kepler
  name: kepler
  namespace: efficiency
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/component: collector
    app.kubernetes.io/instance: kepler
    app.kubernetes.io/name: kepler
  name: efficiency.kepler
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
  labels:
    app.kubernetes.io/component: collector
    app.kubernetes.io/instance: kepler
    app.kubernetes.io/name: kepler
  name: efficiency.kepler
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: efficiency.kepler
subjects:
  - kind: ServiceAccount
    name: kepler
    namespace: efficiency
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: collector
    app.kubernetes.io/instance: kepler
    app.kubernetes.io/name: kepler
    cdk8s-efficiency/instance: kepler
  name: kepler
  namespace: efficiency
spec:
  clusterIP: None
  ports:
    - name: metrics
      port: 9102
      targetPort: metrics
  selector:
    app.kubernetes.io/component: collector
    app.kubernetes.io/instance: kepler
    app.kubernetes.io/name: kepler
---
apiVersion: v1
kind: ConfigMap
metadata:
  labels:
    app.kubernetes.io/component: collector
    app.kubernetes.io/instance: kepler
    app.kubernetes.io/name: kepler
    cdk8s-efficiency/node-group: plain
  name: kepler
  namespace: efficiency
data:
  BIND_ADDRESS: 0.0.0.0:9102
  ENABLE_EBPF_CGROUPID: "true"
  EXCLUDE_SWAPPER_PROCESS: "true"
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
    app.kubernetes.io/instance: kepler
    app.kubernetes.io/name: kepler
    cdk8s-efficiency/node-group: plain
  name: kepler
  namespace: efficiency
spec:
  selector:
    matchLabels:
      app.kubernetes.io/component: collector
      app.kubernetes.io/instance: kepler
      app.kubernetes.io/name: kepler
      cdk8s-efficiency/node-group: plain
  template:
    metadata:
      annotations:
        cdk8s-efficiency/config-checksum: be04bd854a83b3ed6721c2059c94120268330fbf40a7d746c78f1c817bf3e57b
        prometheus.io/port: "9102"
        prometheus.io/scrape: "true"
      labels:
        app.kubernetes.io/component: collector
        app.kubernetes.io/instance: kepler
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
      automountServiceAccountToken: false
      containers:
        - args:
            - -v=1
            - -enable-cgroup-id=true
            - -expose-hardware-counter-metrics=true
          command:
            - /bin/sh
            - -c
            - |-
              if grep -qw hypervisor /proc/cpuinfo || {
                grep -q ^Features /proc/cpuinfo && ! grep -qs . /sys/class/hwmon/*/power1_* /sys/class/hwmon/*/device/power1_*
              }; then
                echo "No model was chosen for this virtual machine, so Kepler exports no energy."
                export EXPOSE_COMPONENT_POWER=false EXPOSE_CONTAINER_METRICS=false MODEL_CONFIG=
              fi
              exec /usr/bin/kepler "$@"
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
            - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
              name: token
              readOnly: true
            - mountPath: /etc/kepler/kepler.config
              name: config
              readOnly: true
      enableServiceLinks: false
      hostPID: true
      nodeSelector:
        kubernetes.io/os: linux
      serviceAccountName: kepler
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
        - name: token
          projected:
            sources:
              - serviceAccountToken:
                  expirationSeconds: 3600
                  path: token
              - configMap:
                  items:
                    - key: ca.crt
                      path: ca.crt
                  name: kube-root-ca.crt
        - configMap:
            name: kepler
          name: config
  updateStrategy:
    rollingUpdate:
      maxUnavailable: 10%
    type: RollingUpdate
---
apiVersion: v1
kind: ConfigMap
metadata:
  labels:
    app.kubernetes.io/component: collector
    app.kubernetes.io/instance: kepler
    app.kubernetes.io/name: kepler
    cdk8s-efficiency/node-group: estimator
  name: kepler-estimator
  namespace: efficiency
data:
  BIND_ADDRESS: 0.0.0.0:9102
  ENABLE_EBPF_CGROUPID: "true"
  EXCLUDE_SWAPPER_PROCESS: "true"
  EXPOSE_BPF_METRICS: "true"
  EXPOSE_IRQ_COUNTER_METRICS: "true"
  MODEL_CONFIG: |
    NODE_COMPONENTS_ESTIMATOR=true
    NODE_COMPONENTS_INIT_URL=https://raw.githubusercontent.com/sustainable-computing-io/kepler-model-db/3bb4d645243226603b052938f653f94f1ff50878/models/v0.7/ec2-0.7.11/rapl-sysfs/AbsPower/BPFOnly/KNeighborsRegressorTrainer_0.zip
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
    app.kubernetes.io/instance: kepler
    app.kubernetes.io/name: kepler
    cdk8s-efficiency/node-group: estimator
  name: kepler-estimator
  namespace: efficiency
spec:
  selector:
    matchLabels:
      app.kubernetes.io/component: collector
      app.kubernetes.io/instance: kepler
      app.kubernetes.io/name: kepler
      cdk8s-efficiency/node-group: estimator
  template:
    metadata:
      annotations:
        cdk8s-efficiency/config-checksum: d58f1bce47fcf10e4825a9f4ebdb31667532952b95eeec5237cd2d6f67f32047
        prometheus.io/port: "9102"
        prometheus.io/scrape: "true"
      labels:
        app.kubernetes.io/component: collector
        app.kubernetes.io/instance: kepler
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
      automountServiceAccountToken: false
      containers:
        - args:
            - -v=1
            - -enable-cgroup-id=true
            - -expose-hardware-counter-metrics=true
          command:
            - /bin/sh
            - -c
            - |-
              until [ -S /tmp/estimator.sock ]; do sleep 1; done
              if grep -qw hypervisor /proc/cpuinfo || {
                grep -q ^Features /proc/cpuinfo && ! grep -qs . /sys/class/hwmon/*/power1_* /sys/class/hwmon/*/device/power1_*
              }; then
                echo "No model was chosen for this virtual machine, so Kepler exports no energy."
                export EXPOSE_COMPONENT_POWER=false EXPOSE_CONTAINER_METRICS=false MODEL_CONFIG=
              fi
              exec /usr/bin/kepler "$@"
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
            - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
              name: token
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
            runAsGroup: 64102
            runAsNonRoot: true
            runAsUser: 64102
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
      initContainers:
        - args:
            - https://raw.githubusercontent.com/sustainable-computing-io/kepler-model-db/3bb4d645243226603b052938f653f94f1ff50878/models/v0.7/ec2-0.7.11/rapl-sysfs/AbsPower/BPFOnly/KNeighborsRegressorTrainer_0.zip
            - /mnt/download/rapl-sysfs/AbsPower
            - /host/sys/class/powercap/intel-rapl:0/energy_uj
          command:
            - python3
            - -c
            - |
              if "hypervisor" in open("/proc/cpuinfo").read().split():
                  raise SystemExit
              import io, os, sys, urllib.request, zipfile
              url, folder, *meter = sys.argv[1:]
              if not any(map(os.path.exists, [folder, *meter])):
                  archive = urllib.request.urlopen(url, timeout=60).read()
                  zipfile.ZipFile(io.BytesIO(archive)).extractall(folder + ".part")
                  os.rename(folder + ".part", folder)
          image: quay.io/sustainable_computing_io/kepler_model_server:v0.7.12
          name: download-model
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
            runAsGroup: 64102
            runAsNonRoot: true
            runAsUser: 64102
            seccompProfile:
              type: RuntimeDefault
          volumeMounts:
            - mountPath: /mnt
              name: models
            - mountPath: /host/sys
              name: sys
              readOnly: true
      nodeSelector:
        kubernetes.io/os: linux
      serviceAccountName: kepler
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
        - name: token
          projected:
            sources:
              - serviceAccountToken:
                  expirationSeconds: 3600
                  path: token
              - configMap:
                  items:
                    - key: ca.crt
                      path: ca.crt
                  name: kube-root-ca.crt
        - configMap:
            name: kepler-estimator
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
  labels:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: requests
    app.kubernetes.io/name: pod-request-metrics
  name: requests
  namespace: efficiency
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: requests
    app.kubernetes.io/name: pod-request-metrics
  name: efficiency.requests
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
    app.kubernetes.io/instance: requests
    app.kubernetes.io/name: pod-request-metrics
  name: efficiency.requests
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: efficiency.requests
subjects:
  - kind: ServiceAccount
    name: requests
    namespace: efficiency
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: requests
    app.kubernetes.io/name: pod-request-metrics
  name: requests
  namespace: efficiency
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: agent
      app.kubernetes.io/instance: requests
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
        app.kubernetes.io/instance: requests
        app.kubernetes.io/name: pod-request-metrics
    spec:
      containers:
        - args:
            - requests
            - --node-label=pool=karpenter.sh/nodepool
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
      serviceAccountName: requests
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: requests
    app.kubernetes.io/name: pod-request-metrics
    cdk8s-efficiency/instance: requests
  name: requests
  namespace: efficiency
spec:
  ports:
    - name: metrics
      port: 8080
      targetPort: metrics
  selector:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: requests
    app.kubernetes.io/name: pod-request-metrics
---
apiVersion: v1
kind: ServiceAccount
metadata:
  labels:
    app.kubernetes.io/component: collector
    app.kubernetes.io/instance: node
    app.kubernetes.io/name: opentelemetry-collector
  name: node-collector
  namespace: efficiency
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/component: collector
    app.kubernetes.io/instance: node
    app.kubernetes.io/name: opentelemetry-collector
  name: efficiency.node-collector
rules:
  - apiGroups:
      - ""
    resources:
      - nodes/stats
    verbs:
      - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  labels:
    app.kubernetes.io/component: collector
    app.kubernetes.io/instance: node
    app.kubernetes.io/name: opentelemetry-collector
  name: efficiency.node-collector
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: efficiency.node-collector
subjects:
  - kind: ServiceAccount
    name: node-collector
    namespace: efficiency
---
apiVersion: v1
kind: ConfigMap
metadata:
  annotations:
    kustomize.toolkit.fluxcd.io/substitute: disabled
  labels:
    app.kubernetes.io/component: collector
    app.kubernetes.io/instance: node
    app.kubernetes.io/name: opentelemetry-collector
  name: node-collector
  namespace: efficiency
data:
  collector.yaml: |
    exporters:
      prometheus_remote_write:
        endpoint: https://metrics.example.com/api/v1/write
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
      kubelet_stats:
        auth_type: serviceAccount
        collection_interval: "30s"
        endpoint: "https://${env:K8S_NODE_IP}:10250"
      prometheus/targets:
        config:
          scrape_configs:
            - honor_labels: true
              job_name: efficiency/kepler
              kubernetes_sd_configs:
                - namespaces:
                    names:
                      - efficiency
                  role: pod
                  selectors:
                    - field: "spec.nodeName=${env:K8S_NODE_NAME}"
                      label: "app.kubernetes.io/component=collector,app.kubernetes.io/instance=kepler,app.kubernetes.io/name=kepler"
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
                - replacement: kepler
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
              job_name: efficiency/requests
              kubernetes_sd_configs:
                - namespaces:
                    names:
                      - efficiency
                  role: pod
                  selectors:
                    - field: "spec.nodeName=${env:K8S_NODE_NAME}"
                      label: "app.kubernetes.io/component=agent,app.kubernetes.io/instance=requests,app.kubernetes.io/name=pod-request-metrics"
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
                - replacement: requests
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
            - batch
          receivers:
            - kubelet_stats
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
  labels:
    app.kubernetes.io/component: collector
    app.kubernetes.io/instance: node
    app.kubernetes.io/name: opentelemetry-collector
  name: node-collector
  namespace: efficiency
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
  labels:
    app.kubernetes.io/component: collector
    app.kubernetes.io/instance: node
    app.kubernetes.io/name: opentelemetry-collector
  name: node-collector
  namespace: efficiency
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: node-collector
subjects:
  - kind: ServiceAccount
    name: node-collector
    namespace: efficiency
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  labels:
    app.kubernetes.io/component: collector
    app.kubernetes.io/instance: node
    app.kubernetes.io/name: opentelemetry-collector
  name: node-collector
  namespace: efficiency
spec:
  selector:
    matchLabels:
      app.kubernetes.io/component: collector
      app.kubernetes.io/instance: node
      app.kubernetes.io/name: opentelemetry-collector
  template:
    metadata:
      annotations:
        cdk8s-efficiency/config-checksum: a1acd79f9f1d50b9db7df464e4b7109f2b2d45dface3ef4ed375a9cd9e6f0f62
        prometheus.io/port: "8888"
        prometheus.io/scrape: "true"
      labels:
        app.kubernetes.io/component: collector
        app.kubernetes.io/instance: node
        app.kubernetes.io/name: opentelemetry-collector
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
      containers:
        - args:
            - --config=/conf/collector.yaml
          env:
            - name: POD_NAME
              valueFrom:
                fieldRef:
                  fieldPath: metadata.name
            - name: K8S_NODE_IP
              valueFrom:
                fieldRef:
                  fieldPath: status.hostIP
            - name: K8S_NODE_NAME
              valueFrom:
                fieldRef:
                  fieldPath: spec.nodeName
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
              cpu: 50m
              memory: 128Mi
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
      serviceAccountName: node-collector
      tolerations:
        - operator: Exists
      volumes:
        - configMap:
            name: node-collector
          name: otc-internal
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: collector
    app.kubernetes.io/instance: node
    app.kubernetes.io/name: opentelemetry-collector
    cdk8s-efficiency/instance: node
  name: node-collector-monitoring
  namespace: efficiency
spec:
  ports:
    - appProtocol: http
      name: monitoring
      port: 8888
      protocol: TCP
      targetPort: 8888
  selector:
    app.kubernetes.io/component: collector
    app.kubernetes.io/instance: node
    app.kubernetes.io/name: opentelemetry-collector
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: collector
    app.kubernetes.io/instance: node
    app.kubernetes.io/name: opentelemetry-collector
  name: node-collector-extension
  namespace: efficiency
spec:
  ports:
    - name: health-check
      port: 13133
      protocol: TCP
      targetPort: 13133
  selector:
    app.kubernetes.io/component: collector
    app.kubernetes.io/instance: node
    app.kubernetes.io/name: opentelemetry-collector
