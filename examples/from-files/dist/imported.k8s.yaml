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
  name: imported
---
apiVersion: v1
kind: ServiceAccount
metadata:
  labels:
    app.kubernetes.io/component: collector
    app.kubernetes.io/instance: kepler
    app.kubernetes.io/name: kepler
  name: kepler
  namespace: imported
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/component: collector
    app.kubernetes.io/instance: kepler
    app.kubernetes.io/name: kepler
  name: imported.kepler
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
  name: imported.kepler
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: imported.kepler
subjects:
  - kind: ServiceAccount
    name: kepler
    namespace: imported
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
  namespace: imported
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
kind: ServiceAccount
metadata:
  labels:
    app.kubernetes.io/component: model-server
    app.kubernetes.io/instance: kepler
    app.kubernetes.io/name: kepler
  name: kepler-model-server
  namespace: imported
automountServiceAccountToken: false
---
apiVersion: v1
kind: ConfigMap
metadata:
  labels:
    app.kubernetes.io/component: model-server
    app.kubernetes.io/instance: kepler
    app.kubernetes.io/name: kepler
  name: kepler-model-server
  namespace: imported
data:
  INITIAL_PIPELINE_URL: https://raw.githubusercontent.com/sustainable-computing-io/kepler-model-db/3bb4d645243226603b052938f653f94f1ff50878/models/v0.7/ec2-0.7.11.zip
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: model-server
    app.kubernetes.io/instance: kepler
    app.kubernetes.io/name: kepler
  name: kepler-model-server
  namespace: imported
spec:
  ports:
    - name: http
      port: 8100
      targetPort: http
  selector:
    app.kubernetes.io/component: model-server
    app.kubernetes.io/instance: kepler
    app.kubernetes.io/name: kepler
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/component: model-server
    app.kubernetes.io/instance: kepler
    app.kubernetes.io/name: kepler
  name: kepler-model-server
  namespace: imported
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: model-server
      app.kubernetes.io/instance: kepler
      app.kubernetes.io/name: kepler
  strategy:
    type: RollingUpdate
  template:
    metadata:
      annotations:
        cdk8s-efficiency/config-checksum: 288ff4264212ce3c81b3c67a71612f1cdceb3e69b75a92f1e2c8f808514cfa1c
      labels:
        app.kubernetes.io/component: model-server
        app.kubernetes.io/instance: kepler
        app.kubernetes.io/name: kepler
    spec:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions:
                  - key: kubernetes.io/arch
                    operator: In
                    values:
                      - amd64
      automountServiceAccountToken: false
      containers:
        - args:
            - --log-level=info
          command:
            - model-server
          image: quay.io/sustainable_computing_io/kepler_model_server:v0.7.12
          name: model-server
          ports:
            - containerPort: 8100
              name: http
          readinessProbe:
            tcpSocket:
              port: http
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
          startupProbe:
            failureThreshold: 90
            httpGet:
              path: /best-models?energy-source=rapl-sysfs
              port: http
            periodSeconds: 10
            timeoutSeconds: 30
          volumeMounts:
            - mountPath: /etc/kepler/kepler.config
              name: config
              readOnly: true
            - mountPath: /mnt
              name: models
            - mountPath: /tmp
              name: tmp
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
      serviceAccountName: kepler-model-server
      volumes:
        - configMap:
            name: kepler-model-server
          name: config
        - emptyDir: {}
          name: models
        - emptyDir: {}
          name: tmp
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
  namespace: imported
data:
  BIND_ADDRESS: 0.0.0.0:9102
  ENABLE_EBPF_CGROUPID: "true"
  EXCLUDE_SWAPPER_PROCESS: "true"
  EXPOSE_BPF_METRICS: "true"
  EXPOSE_IRQ_COUNTER_METRICS: "true"
  MODEL_SERVER_ENABLE: "true"
  MODEL_SERVER_URL: http://kepler-model-server.imported.svc:8100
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
  namespace: imported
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
        cdk8s-efficiency/config-checksum: 9de647318ae7a528b2f17b828481df71cbd3031784c20e9479cad841158bde09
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
            - -expose-hardware-counter-metrics=false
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
            - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
              name: token
              readOnly: true
            - mountPath: /etc/kepler/kepler.config
              name: config
              readOnly: true
      enableServiceLinks: false
      hostPID: true
      initContainers:
        - args:
            - --silent
            - --show-error
            - --head
            - --max-time
            - "5"
            - --retry
            - "200"
            - --retry-delay
            - "3"
            - --retry-all-errors
            - http://kepler-model-server.imported.svc:8100
          command:
            - curl
          image: quay.io/sustainable_computing_io/kepler:release-0.8.0
          name: wait-for-model-server
          resources:
            limits:
              memory: 64Mi
            requests:
              cpu: 10m
              memory: 16Mi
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
  namespace: imported
data:
  BIND_ADDRESS: 0.0.0.0:9102
  ENABLE_EBPF_CGROUPID: "true"
  EXCLUDE_SWAPPER_PROCESS: "true"
  EXPOSE_BPF_METRICS: "true"
  EXPOSE_IRQ_COUNTER_METRICS: "true"
  MODEL_CONFIG: |
    NODE_COMPONENTS_ESTIMATOR=true
  MODEL_SERVER_ENABLE: "true"
  MODEL_SERVER_URL: http://kepler-model-server.imported.svc:8100
  PROC_DIR: /host/proc
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  labels:
    app.kubernetes.io/component: collector
    app.kubernetes.io/instance: kepler
    app.kubernetes.io/name: kepler
    cdk8s-efficiency/node-group: estimator
  name: kepler-estimator
  namespace: imported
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
        cdk8s-efficiency/config-checksum: 985e305f24e6fd8b5879fdbc05c7defe797bd9276aef7341789ce6eed35731f5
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
            - -expose-hardware-counter-metrics=false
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
            - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
              name: token
              readOnly: true
            - mountPath: /etc/kepler/kepler.config
              name: config
              readOnly: true
            - mountPath: /tmp
              name: socket
      enableServiceLinks: false
      hostPID: true
      initContainers:
        - args:
            - --silent
            - --show-error
            - --head
            - --max-time
            - "5"
            - --retry
            - "200"
            - --retry-delay
            - "3"
            - --retry-all-errors
            - http://kepler-model-server.imported.svc:8100
          command:
            - curl
          image: quay.io/sustainable_computing_io/kepler:release-0.8.0
          name: wait-for-model-server
          resources:
            limits:
              memory: 64Mi
            requests:
              cpu: 10m
              memory: 16Mi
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
          restartPolicy: Always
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
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: logs
  namespace: imported
spec:
  maxReplicas: 6
  metrics:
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
    name: logs
---
apiVersion: opentelemetry.io/v1beta1
kind: OpenTelemetryCollector
metadata:
  name: logs
  namespace: imported
spec:
  config:
    exporters:
      otlp_http:
        endpoint: https://logs.example.com
    processors:
      memory_limiter:
        check_interval: 1s
        limit_percentage: 80
    receivers:
      otlp:
        protocols:
          grpc: {}
    service:
      pipelines:
        logs:
          exporters:
            - otlp_http
          processors:
            - memory_limiter
          receivers:
            - otlp
  image: ghcr.io/open-telemetry/opentelemetry-collector-releases/opentelemetry-collector-contrib:0.158.0
  resources:
    limits:
      memory: 512Mi
    requests:
      cpu: 250m
      memory: 256Mi
---
apiVersion: tuned.openshift.io/v1
kind: Tuned
metadata:
  labels:
    app.kubernetes.io/component: profile
    app.kubernetes.io/instance: ingress
    app.kubernetes.io/name: tuned
  name: ingress
  namespace: openshift-cluster-node-tuning-operator
spec:
  profile:
    - data: |
        [main]
        summary=Accept bursts of connections
        include=openshift-node

        [sysctl]
        net.core.somaxconn=8192
        net.ipv4.tcp_tw_reuse=1
      name: ingress
  recommend:
    - match:
        - label: example.com/ingress
          value: "true"
      priority: 10
      profile: ingress
