apiVersion: v1
kind: Namespace
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: tuning
    app.kubernetes.io/name: node-tuning
    pod-security.kubernetes.io/audit: privileged
    pod-security.kubernetes.io/enforce: privileged
    pod-security.kubernetes.io/warn: privileged
  name: tuning
---
apiVersion: v1
kind: ServiceAccount
metadata:
  labels:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: tuning
    app.kubernetes.io/name: node-tuning
  name: tuning
  namespace: tuning
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: tuning
    app.kubernetes.io/name: node-tuning
  name: tuning.tuning
rules:
  - apiGroups:
      - ""
    resources:
      - nodes
    verbs:
      - list
      - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  labels:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: tuning
    app.kubernetes.io/name: node-tuning
  name: tuning.tuning
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: tuning.tuning
subjects:
  - kind: ServiceAccount
    name: tuning
    namespace: tuning
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  labels:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: tuning
    app.kubernetes.io/name: node-tuning
  name: tuning
  namespace: tuning
rules:
  - apiGroups:
      - ""
    resources:
      - configmaps
    verbs:
      - list
      - watch
  - apiGroups:
      - ""
    resources:
      - pods/status
    verbs:
      - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  labels:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: tuning
    app.kubernetes.io/name: node-tuning
  name: tuning
  namespace: tuning
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: tuning
subjects:
  - kind: ServiceAccount
    name: tuning
    namespace: tuning
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  labels:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: tuning
    app.kubernetes.io/name: node-tuning
  name: tuning.tuning
spec:
  failurePolicy: Fail
  matchConditions:
    - expression: request.userInfo.username == "system:serviceaccount:tuning:tuning"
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
          - pods/status
        scope: "*"
  validations:
    - expression: variables.before.metadata.uid in request.userInfo.?extra[?"authentication.kubernetes.io/pod-uid"].orValue([])
      message: a NodeTuning may change only the pod whose token it uses
    - expression: variables.metadataChanges.all(k, k in ["annotations","managedFields"])
      message: a NodeTuning may change only annotations among the metadata
    - expression: variables.annotationsChanges.all(k, k in ["cdk8s-efficiency/profile","cdk8s-efficiency/state","cdk8s-efficiency/message","cdk8s-efficiency/since"])
      message: a NodeTuning may change only its own annotations
    - expression: variables.statusChanges.all(k, k in [])
      message: a NodeTuning may change nothing in a pod's status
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
    app.kubernetes.io/instance: tuning
    app.kubernetes.io/name: node-tuning
  name: tuning.tuning
spec:
  policyName: tuning.tuning
  validationActions:
    - Deny
---
apiVersion: v1
kind: ResourceQuota
metadata:
  labels:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: tuning
    app.kubernetes.io/name: node-tuning
  name: tuning-agent-priority
  namespace: tuning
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
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  labels:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: tuning
    app.kubernetes.io/name: node-tuning
    release: kps
  name: tuning
  namespace: tuning
spec:
  podMetricsEndpoints:
    - honorLabels: true
      path: /metrics
      port: metrics
      relabelings:
        - action: replace
          replacement: tuning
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
      app.kubernetes.io/instance: tuning
      app.kubernetes.io/name: node-tuning
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  labels:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: tuning
    app.kubernetes.io/name: node-tuning
  name: tuning
  namespace: tuning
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
      app.kubernetes.io/instance: tuning
      app.kubernetes.io/name: node-tuning
  policyTypes:
    - Ingress
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  labels:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: tuning
    app.kubernetes.io/name: node-tuning
  name: tuning
  namespace: tuning
spec:
  selector:
    matchLabels:
      app.kubernetes.io/component: agent
      app.kubernetes.io/instance: tuning
      app.kubernetes.io/name: node-tuning
      cdk8s-efficiency/node-tuning: tuning
  template:
    metadata:
      labels:
        app.kubernetes.io/component: agent
        app.kubernetes.io/instance: tuning
        app.kubernetes.io/name: node-tuning
        cdk8s-efficiency/node-tuning: tuning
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
                  - key: cdk8s-efficiency/tuned-profile
                    operator: Exists
              - matchExpressions:
                  - key: eks.amazonaws.com/compute-type
                    operator: NotIn
                    values:
                      - fargate
                  - key: type
                    operator: NotIn
                    values:
                      - virtual-kubelet
                  - key: example.com/pool
                    operator: In
                    values:
                      - batch
      containers:
        - args:
            - tune-node
            - --namespace=tuning
            - --name=tuning
            - --node=$(NODE_NAME)
            - --pod=$(POD_NAME)
          env:
            - name: NODE_NAME
              valueFrom:
                fieldRef:
                  fieldPath: spec.nodeName
            - name: POD_NAME
              valueFrom:
                fieldRef:
                  fieldPath: metadata.name
          image: registry.example.com/efficiency-tuned:0.1.0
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
              memory: 256Mi
            requests:
              cpu: 10m
              memory: 96Mi
          securityContext:
            privileged: true
            readOnlyRootFilesystem: true
          volumeMounts:
            - mountPath: /sys
              name: sys
            - mountPath: /run/cdk8s-efficiency/tuned
              name: originals
            - mountPath: /run/tuned
              name: originals
            - mountPath: /etc/tuned
              name: config
            - mountPath: /tmp
              name: tmp
        - command:
            - python3
            - -I
            - /agent/reversible_tuned.py
            - guard
          image: registry.example.com/efficiency-tuned:0.1.0
          name: guard
          resources:
            limits:
              memory: 128Mi
            requests:
              cpu: 1m
              memory: 16Mi
          securityContext:
            privileged: true
            readOnlyRootFilesystem: true
          volumeMounts:
            - mountPath: /sys
              name: sys
            - mountPath: /run/cdk8s-efficiency/tuned
              name: originals
            - mountPath: /run/tuned
              name: originals
            - mountPath: /etc/tuned
              name: config
            - mountPath: /tmp
              name: tmp
      enableServiceLinks: false
      hostPID: true
      nodeSelector:
        kubernetes.io/os: linux
      priorityClassName: system-node-critical
      serviceAccountName: tuning
      terminationGracePeriodSeconds: 100
      tolerations:
        - operator: Exists
      volumes:
        - hostPath:
            path: /sys
            type: Directory
          name: sys
        - hostPath:
            path: /run/cdk8s-efficiency/tuned
            type: DirectoryOrCreate
          name: originals
        - emptyDir: {}
          name: config
        - emptyDir: {}
          name: tmp
  updateStrategy:
    rollingUpdate:
      maxUnavailable: 10%
    type: RollingUpdate
---
apiVersion: v1
kind: ConfigMap
metadata:
  labels:
    app.kubernetes.io/component: profile
    app.kubernetes.io/instance: batch
    app.kubernetes.io/name: tuned
    cdk8s-efficiency/node-tuning: tuning
  name: tuning.batch
  namespace: tuning
data:
  tuned.yaml: |
    apiVersion: tuned.openshift.io/v1
    kind: Tuned
    metadata:
      name: batch
    spec:
      profile:
        - data: |
            [main]

            [sysctl]
            kernel.nmi_watchdog=0

            [cpu]
            energy_performance_preference=power
            governor=powersave
          name: batch
      recommend:
        - match:
            - label: example.com/pool
              value: batch
          priority: 10
          profile: batch
---
apiVersion: v1
kind: ConfigMap
metadata:
  labels:
    app.kubernetes.io/component: profile
    app.kubernetes.io/instance: fast
    app.kubernetes.io/name: tuned
    cdk8s-efficiency/node-tuning: tuning
  name: tuning.fast
  namespace: tuning
data:
  tuned.yaml: |
    apiVersion: tuned.openshift.io/v1
    kind: Tuned
    metadata:
      name: fast
    spec:
      profile:
        - data: |
            [main]

            [cpu]
            governor=performance
          name: fast
      recommend:
        - match:
            - label: cdk8s-efficiency/tuned-profile
              value: fast
          priority: 5
          profile: fast
---
apiVersion: v1
kind: ConfigMap
metadata:
  labels:
    app.kubernetes.io/component: profile
    app.kubernetes.io/instance: no-turbo
    app.kubernetes.io/name: tuned
    cdk8s-efficiency/node-tuning: tuning
  name: tuning.no-turbo
  namespace: tuning
data:
  tuned.yaml: |
    apiVersion: tuned.openshift.io/v1
    kind: Tuned
    metadata:
      name: no-turbo
    spec:
      profile:
        - data: |
            [main]

            [cpu]
            no_turbo=1
          name: no-turbo
      recommend:
        - match:
            - label: cdk8s-efficiency/tuned-profile
              value: no-turbo
          priority: 5
          profile: no-turbo
