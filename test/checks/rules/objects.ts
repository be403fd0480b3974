/** Valid objects, each with a way to add a fault. */

export const container = (fields: object = {}) => ({ name: 'app', image: 'example.com/app:1', ...fields });

export const deployment = (podSpec: object = {}, spec: object = {}, metadata: object = {}) => ({
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: { name: 'web', namespace: 'shop', ...metadata },
  spec: {
    selector: { matchLabels: { app: 'web' } },
    template: { metadata: { labels: { app: 'web' } }, spec: { containers: [container()], ...podSpec } },
    ...spec,
  },
});

export const withContainer = (fields: object, podSpec: object = {}) => deployment({ containers: [container(fields)], ...podSpec });

export const configMap = (data: object = {}, metadata: object = {}) =>
  ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'settings', namespace: 'shop', ...metadata }, data });

export const service = (port: object = {}, name = 'web') =>
  ({ apiVersion: 'v1', kind: 'Service', metadata: { name, namespace: 'shop' }, spec: { ports: [{ port: 80, ...port }] } });

export const collector = (spec: object = {}) => ({
  apiVersion: 'opentelemetry.io/v1beta1',
  kind: 'OpenTelemetryCollector',
  metadata: { name: 'gateway', namespace: 'shop' },
  spec: {
    config: {
      receivers: { otlp: { protocols: { grpc: {} } } },
      exporters: { debug: {} },
      service: { pipelines: { traces: { receivers: ['otlp'], exporters: ['debug'] } } },
    },
    ...spec,
  },
});

export const autoscaler = (spec: object = {}) => ({
  apiVersion: 'autoscaling/v2',
  kind: 'HorizontalPodAutoscaler',
  metadata: { name: 'web', namespace: 'shop' },
  spec: { scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' }, maxReplicas: 3, ...spec },
});

export const tuned = (spec: object = {}) => ({
  apiVersion: 'tuned.openshift.io/v1',
  kind: 'Tuned',
  metadata: { name: 'quiet', namespace: 'shop' },
  spec: { profile: [{ name: 'quiet', data: '[main]\n' }], recommend: [{ profile: 'quiet', priority: 20 }], ...spec },
});
