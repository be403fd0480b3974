apiVersion: batch/v1
kind: Job
metadata:
  name: encode
  namespace: video
  labels:
    cdk8s-efficiency/comparison: encode
    cdk8s-efficiency/switcher: energy-profile-switcher
    cdk8s-efficiency/switcher-namespace: energy
spec:
  template:
    spec:
      containers:
        - image: registry.example.com/encode:1.0.0
          name: encode
      restartPolicy: Never
      schedulingGates:
        - name: cdk8s-efficiency/tuned-profile
    metadata:
      labels:
        cdk8s-efficiency/comparison: encode
        cdk8s-efficiency/switcher: energy-profile-switcher
        cdk8s-efficiency/switcher-namespace: energy
      annotations:
        cdk8s-efficiency/profile-request: '{"version":1,"profile":"(usual)","nodes":{"matchExpressions":[{"key":"kubernetes.io/hostname","operator":"In","values":["batch-1"]}]},"exclusive":true}'
---
apiVersion: batch/v1
kind: Job
metadata:
  name: encode-001
  namespace: video
  labels:
    cdk8s-efficiency/comparison: encode
    cdk8s-efficiency/switcher: energy-profile-switcher
    cdk8s-efficiency/switcher-namespace: energy
spec:
  template:
    metadata:
      annotations:
        cdk8s-efficiency/profile-request: '{"version":1,"profile":"fast","nodes":{"matchExpressions":[{"key":"kubernetes.io/hostname","operator":"In","values":["batch-1"]}]},"exclusive":true}'
      labels:
        cdk8s-efficiency/comparison: encode
        cdk8s-efficiency/switcher: energy-profile-switcher
        cdk8s-efficiency/switcher-namespace: energy
    spec:
      containers:
        - image: registry.example.com/encode:1.0.0
          name: encode
      restartPolicy: Never
      schedulingGates:
        - name: cdk8s-efficiency/tuned-profile
---
apiVersion: batch/v1
kind: Job
metadata:
  name: encode-002
  namespace: video
  labels:
    cdk8s-efficiency/comparison: encode
    cdk8s-efficiency/switcher: energy-profile-switcher
    cdk8s-efficiency/switcher-namespace: energy
spec:
  template:
    metadata:
      annotations:
        cdk8s-efficiency/profile-request: '{"version":1,"profile":"no-turbo","nodes":{"matchExpressions":[{"key":"kubernetes.io/hostname","operator":"In","values":["batch-1"]}]},"exclusive":true}'
      labels:
        cdk8s-efficiency/comparison: encode
        cdk8s-efficiency/switcher: energy-profile-switcher
        cdk8s-efficiency/switcher-namespace: energy
    spec:
      containers:
        - image: registry.example.com/encode:1.0.0
          name: encode
      restartPolicy: Never
      schedulingGates:
        - name: cdk8s-efficiency/tuned-profile
---
apiVersion: batch/v1
kind: Job
metadata:
  name: encode-003
  namespace: video
  labels:
    cdk8s-efficiency/comparison: encode
    cdk8s-efficiency/switcher: energy-profile-switcher
    cdk8s-efficiency/switcher-namespace: energy
spec:
  template:
    metadata:
      annotations:
        cdk8s-efficiency/profile-request: '{"version":1,"profile":"fast","nodes":{"matchExpressions":[{"key":"kubernetes.io/hostname","operator":"In","values":["batch-1"]}]},"exclusive":true}'
      labels:
        cdk8s-efficiency/comparison: encode
        cdk8s-efficiency/switcher: energy-profile-switcher
        cdk8s-efficiency/switcher-namespace: energy
    spec:
      containers:
        - image: registry.example.com/encode:1.0.0
          name: encode
      restartPolicy: Never
      schedulingGates:
        - name: cdk8s-efficiency/tuned-profile
---
apiVersion: batch/v1
kind: Job
metadata:
  name: encode-004
  namespace: video
  labels:
    cdk8s-efficiency/comparison: encode
    cdk8s-efficiency/switcher: energy-profile-switcher
    cdk8s-efficiency/switcher-namespace: energy
spec:
  template:
    metadata:
      annotations:
        cdk8s-efficiency/profile-request: '{"version":1,"profile":"no-turbo","nodes":{"matchExpressions":[{"key":"kubernetes.io/hostname","operator":"In","values":["batch-1"]}]},"exclusive":true}'
      labels:
        cdk8s-efficiency/comparison: encode
        cdk8s-efficiency/switcher: energy-profile-switcher
        cdk8s-efficiency/switcher-namespace: energy
    spec:
      containers:
        - image: registry.example.com/encode:1.0.0
          name: encode
      restartPolicy: Never
      schedulingGates:
        - name: cdk8s-efficiency/tuned-profile
---
apiVersion: batch/v1
kind: Job
metadata:
  name: encode-005
  namespace: video
  labels:
    cdk8s-efficiency/comparison: encode
    cdk8s-efficiency/switcher: energy-profile-switcher
    cdk8s-efficiency/switcher-namespace: energy
spec:
  template:
    metadata:
      annotations:
        cdk8s-efficiency/profile-request: '{"version":1,"profile":"(usual)","nodes":{"matchExpressions":[{"key":"kubernetes.io/hostname","operator":"In","values":["batch-1"]}]},"exclusive":true}'
      labels:
        cdk8s-efficiency/comparison: encode
        cdk8s-efficiency/switcher: energy-profile-switcher
        cdk8s-efficiency/switcher-namespace: energy
    spec:
      containers:
        - image: registry.example.com/encode:1.0.0
          name: encode
      restartPolicy: Never
      schedulingGates:
        - name: cdk8s-efficiency/tuned-profile
---
apiVersion: batch/v1
kind: Job
metadata:
  name: encode-006
  namespace: video
  labels:
    cdk8s-efficiency/comparison: encode
    cdk8s-efficiency/switcher: energy-profile-switcher
    cdk8s-efficiency/switcher-namespace: energy
spec:
  template:
    metadata:
      annotations:
        cdk8s-efficiency/profile-request: '{"version":1,"profile":"no-turbo","nodes":{"matchExpressions":[{"key":"kubernetes.io/hostname","operator":"In","values":["batch-1"]}]},"exclusive":true}'
      labels:
        cdk8s-efficiency/comparison: encode
        cdk8s-efficiency/switcher: energy-profile-switcher
        cdk8s-efficiency/switcher-namespace: energy
    spec:
      containers:
        - image: registry.example.com/encode:1.0.0
          name: encode
      restartPolicy: Never
      schedulingGates:
        - name: cdk8s-efficiency/tuned-profile
---
apiVersion: batch/v1
kind: Job
metadata:
  name: encode-007
  namespace: video
  labels:
    cdk8s-efficiency/comparison: encode
    cdk8s-efficiency/switcher: energy-profile-switcher
    cdk8s-efficiency/switcher-namespace: energy
spec:
  template:
    metadata:
      annotations:
        cdk8s-efficiency/profile-request: '{"version":1,"profile":"(usual)","nodes":{"matchExpressions":[{"key":"kubernetes.io/hostname","operator":"In","values":["batch-1"]}]},"exclusive":true}'
      labels:
        cdk8s-efficiency/comparison: encode
        cdk8s-efficiency/switcher: energy-profile-switcher
        cdk8s-efficiency/switcher-namespace: energy
    spec:
      containers:
        - image: registry.example.com/encode:1.0.0
          name: encode
      restartPolicy: Never
      schedulingGates:
        - name: cdk8s-efficiency/tuned-profile
---
apiVersion: batch/v1
kind: Job
metadata:
  name: encode-008
  namespace: video
  labels:
    cdk8s-efficiency/comparison: encode
    cdk8s-efficiency/switcher: energy-profile-switcher
    cdk8s-efficiency/switcher-namespace: energy
spec:
  template:
    metadata:
      annotations:
        cdk8s-efficiency/profile-request: '{"version":1,"profile":"fast","nodes":{"matchExpressions":[{"key":"kubernetes.io/hostname","operator":"In","values":["batch-1"]}]},"exclusive":true}'
      labels:
        cdk8s-efficiency/comparison: encode
        cdk8s-efficiency/switcher: energy-profile-switcher
        cdk8s-efficiency/switcher-namespace: energy
    spec:
      containers:
        - image: registry.example.com/encode:1.0.0
          name: encode
      restartPolicy: Never
      schedulingGates:
        - name: cdk8s-efficiency/tuned-profile
