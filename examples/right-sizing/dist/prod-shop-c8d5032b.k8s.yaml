apiVersion: v1
kind: Namespace
metadata:
  name: shop
  namespace: shop
spec: {}
---
apiVersion: v1
kind: Namespace
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: sizer
    app.kubernetes.io/name: right-sizer
    pod-security.kubernetes.io/audit: privileged
    pod-security.kubernetes.io/enforce: privileged
    pod-security.kubernetes.io/warn: privileged
  name: right-sizing
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: catalog
  namespace: shop
spec:
  minReadySeconds: 0
  progressDeadlineSeconds: 600
  replicas: 2
  revisionHistoryLimit: 10
  selector:
    matchLabels:
      cdk8s.io/metadata.addr: prod-shop-catalog-c86e1905
  strategy:
    rollingUpdate:
      maxSurge: 25%
      maxUnavailable: 25%
    type: RollingUpdate
  template:
    metadata:
      labels:
        cdk8s.io/metadata.addr: prod-shop-catalog-c86e1905
    spec:
      automountServiceAccountToken: false
      containers:
        - image: registry.example.com/catalog:1.0.0
          imagePullPolicy: Always
          name: catalog
          resources:
            limits:
              cpu: "1"
              memory: 1024Mi
            requests:
              cpu: 500m
              memory: 512Mi
          securityContext:
            allowPrivilegeEscalation: false
            privileged: false
            readOnlyRootFilesystem: true
            runAsNonRoot: true
      dnsPolicy: ClusterFirst
      hostNetwork: false
      restartPolicy: Always
      securityContext:
        fsGroupChangePolicy: Always
        runAsNonRoot: true
      setHostnameAsFQDN: false
      shareProcessNamespace: false
      terminationGracePeriodSeconds: 30
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop
spec:
  minReadySeconds: 0
  progressDeadlineSeconds: 600
  revisionHistoryLimit: 10
  selector:
    matchLabels:
      cdk8s.io/metadata.addr: prod-shop-web-c8f6aa46
  strategy:
    rollingUpdate:
      maxSurge: 25%
      maxUnavailable: 25%
    type: RollingUpdate
  template:
    metadata:
      labels:
        cdk8s.io/metadata.addr: prod-shop-web-c8f6aa46
    spec:
      automountServiceAccountToken: false
      containers:
        - image: registry.example.com/web:1.0.0
          imagePullPolicy: Always
          name: web
          resources:
            limits:
              cpu: "1"
              memory: 1024Mi
            requests:
              cpu: 500m
              memory: 512Mi
          securityContext:
            allowPrivilegeEscalation: false
            privileged: false
            readOnlyRootFilesystem: true
            runAsNonRoot: true
      dnsPolicy: ClusterFirst
      hostNetwork: false
      restartPolicy: Always
      securityContext:
        fsGroupChangePolicy: Always
        runAsNonRoot: true
      setHostnameAsFQDN: false
      shareProcessNamespace: false
      terminationGracePeriodSeconds: 30
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: web
  namespace: shop
spec:
  behavior:
    scaleDown:
      policies:
        - periodSeconds: 300
          type: Pods
          value: 1
      selectPolicy: Max
      stabilizationWindowSeconds: 300
    scaleUp:
      policies:
        - periodSeconds: 60
          type: Pods
          value: 4
        - periodSeconds: 60
          type: Percent
          value: 200
      selectPolicy: Max
      stabilizationWindowSeconds: 0
  maxReplicas: 10
  metrics:
    - resource:
        name: cpu
        target:
          averageUtilization: 70
          type: Utilization
      type: Resource
  minReplicas: 1
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: web
---
apiVersion: v1
kind: ServiceAccount
metadata:
  labels:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: sizer
    app.kubernetes.io/name: right-sizer
  name: sizer
  namespace: right-sizing
---
apiVersion: v1
kind: ResourceQuota
metadata:
  labels:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: sizer
    app.kubernetes.io/name: right-sizer
  name: sizer-agent-priority
  namespace: right-sizing
spec:
  hard:
    pods: 1G
  scopeSelector:
    matchExpressions:
      - operator: In
        scopeName: PriorityClass
        values:
          - system-node-critical
---
apiVersion: v1
kind: ConfigMap
metadata:
  labels:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: sizer
    app.kubernetes.io/name: right-sizer
  name: sizer-orders
  namespace: right-sizing
data:
  orders.json: |
    {
      "version": 1,
      "orders": [
        {
          "namespaces": [
            "shop"
          ],
          "labels": {},
          "policy": {
            "mode": "recommend"
          }
        },
        {
          "namespaces": [
            "shop"
          ],
          "workload": "Deployment/catalog",
          "policy": {
            "mode": "requests-and-limits"
          }
        },
        {
          "namespaces": [
            "shop"
          ],
          "workload": "Deployment/web",
          "policy": {
            "mode": "requests",
            "resources": [
              "memory"
            ]
          }
        }
      ]
    }
---
apiVersion: v1
kind: ConfigMap
metadata:
  labels:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: sizer
    app.kubernetes.io/name: right-sizer
  name: sizer-history.shop
  namespace: right-sizing
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  labels:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: sizer
    app.kubernetes.io/name: right-sizer
  name: sizer-history
  namespace: right-sizing
rules:
  - apiGroups:
      - ""
    resourceNames:
      - sizer-history.shop
    resources:
      - configmaps
    verbs:
      - get
      - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  labels:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: sizer
    app.kubernetes.io/name: right-sizer
  name: sizer-history
  namespace: right-sizing
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: sizer-history
subjects:
  - kind: ServiceAccount
    name: sizer
    namespace: right-sizing
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  labels:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: sizer
    app.kubernetes.io/name: right-sizer
  name: right-sizing.sizer
  namespace: shop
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
      - limitranges
    verbs:
      - list
  - apiGroups:
      - ""
    resources:
      - pods
    verbs:
      - list
      - watch
  - apiGroups:
      - ""
    resources:
      - pods/resize
    verbs:
      - patch
  - apiGroups:
      - apps
    resources:
      - controllerrevisions
      - replicasets
    verbs:
      - get
  - apiGroups:
      - autoscaling
    resources:
      - horizontalpodautoscalers
    verbs:
      - list
  - apiGroups:
      - autoscaling.k8s.io
    resources:
      - verticalpodautoscalers
    verbs:
      - list
  - apiGroups:
      - batch
    resources:
      - jobs
    verbs:
      - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  labels:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: sizer
    app.kubernetes.io/name: right-sizer
  name: right-sizing.sizer
  namespace: shop
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: right-sizing.sizer
subjects:
  - kind: ServiceAccount
    name: sizer
    namespace: right-sizing
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  labels:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: sizer
    app.kubernetes.io/name: right-sizer
  name: sizer
  namespace: right-sizing
spec:
  selector:
    matchLabels:
      app.kubernetes.io/component: agent
      app.kubernetes.io/instance: sizer
      app.kubernetes.io/name: right-sizer
  template:
    metadata:
      annotations:
        prometheus.io/port: "8080"
        prometheus.io/scrape: "true"
      labels:
        app.kubernetes.io/component: agent
        app.kubernetes.io/instance: sizer
        app.kubernetes.io/name: right-sizer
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
      containers:
        - args:
            - rightsize
            - --node=$(NODE_NAME)
            - --orders=/etc/rightsize/orders.json
            - --cgroups=/host/cgroup
            - --sizer=right-sizing/sizer
          env:
            - name: NODE_NAME
              valueFrom:
                fieldRef:
                  fieldPath: spec.nodeName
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
              memory: 200Mi
            requests:
              cpu: 50m
              memory: 100Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
                - ALL
            readOnlyRootFilesystem: true
          volumeMounts:
            - mountPath: /etc/rightsize
              name: orders
              readOnly: true
            - mountPath: /host/cgroup
              name: cgroups
              readOnly: true
      enableServiceLinks: false
      nodeSelector:
        kubernetes.io/os: linux
      priorityClassName: system-node-critical
      securityContext:
        fsGroup: 65534
        runAsGroup: 65534
        runAsNonRoot: true
        runAsUser: 65534
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: sizer
      tolerations:
        - operator: Exists
      volumes:
        - configMap:
            name: sizer-orders
          name: orders
        - hostPath:
            path: /sys/fs/cgroup
            type: Directory
          name: cgroups
  updateStrategy:
    rollingUpdate:
      maxUnavailable: 10%
    type: RollingUpdate
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: sizer
    app.kubernetes.io/name: right-sizer
    cdk8s-efficiency/instance: sizer
  name: sizer
  namespace: right-sizing
spec:
  clusterIP: None
  ports:
    - name: metrics
      port: 8080
      targetPort: metrics
  selector:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: sizer
    app.kubernetes.io/name: right-sizer
