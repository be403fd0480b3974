import { yaml } from './support';

export const WEB = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
        - name: proxy
          image: example.com/proxy:1
        - name: app
          image: example.com/web:1
          resources:
            requests: {memory: 256Mi}
            limits: {memory: 512Mi}
`;

/** It requests more than its limit, on line 15. */
export const GREEDY_WEB = WEB.replace('256Mi', '1Gi');

/** Its exporter is named on line 9. */
export const config = (exporter = 'debug') => `receivers:
  otlp: {protocols: {grpc: {endpoint: "0.0.0.0:4317"}}}
exporters:
  debug: {}
service:
  pipelines:
    traces:
      receivers: [otlp]
      exporters: [${exporter}]
`;

export const flux = (name: string, spec: object) => yaml({
  apiVersion: 'kustomize.toolkit.fluxcd.io/v1',
  kind: 'Kustomization',
  metadata: { name, namespace: 'flux-system' },
  spec: { sourceRef: { kind: 'GitRepository', name: 'flux-system' }, ...spec },
});

export const argo = (spec: object) => yaml({
  apiVersion: 'argoproj.io/v1alpha1', kind: 'Application', metadata: { name: 'shop', namespace: 'argocd' }, spec,
});

export const helmRelease = (spec: object, chart: object = {}) => yaml({
  apiVersion: 'helm.toolkit.fluxcd.io/v2',
  kind: 'HelmRelease',
  metadata: { name: 'otel' },
  spec: { chart: { spec: { chart: 'opentelemetry-collector', ...chart } }, ...spec },
});

export const map = (name: string, data: object, metadata: object = {}) =>
  yaml({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, ...metadata }, data });
