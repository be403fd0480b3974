// Facts from the chart opentelemetry-collector of open-telemetry/opentelemetry-helm-charts.
import { isRecord } from '../../../kube/json';
import { Settings } from '../settings';

/** What a template calls `.Chart`. */
export const CHART = { Name: 'opentelemetry-collector', Version: '0.170.0', AppVersion: '0.158.0' };

/** The variables that each pod has, and the field of the pod that each holds. */
export const POD_VARIABLES = {
  MY_POD_IP: 'status.podIP',
  OTEL_K8S_NODE_NAME: 'spec.nodeName',
  OTEL_K8S_NODE_IP: 'status.hostIP',
  OTEL_K8S_NAMESPACE: 'metadata.namespace',
  OTEL_K8S_POD_NAME: 'metadata.name',
  OTEL_K8S_POD_IP: 'status.podIP',
};

const POD_IP = '${env:MY_POD_IP}';

const listening = (port: number): Settings => ({ endpoint: `${POD_IP}:${port}` });
const served = (port: number, protocol: string = 'TCP'): Settings =>
  ({ enabled: true, containerPort: port, servicePort: port, hostPort: port, protocol });
const pipeline = (...receivers: string[]): Settings => ({ receivers, processors: ['memory_limiter', 'batch'], exporters: ['debug'] });

const OWN_METRICS_JOB = { job_name: CHART.Name, scrape_interval: '10s', static_configs: [{ targets: [`${POD_IP}:8888`] }] };

/** The defaults that a null removes. The others stand where they are used. */
export const DEFAULT_VALUES: Settings = {
  config: {
    receivers: {
      otlp: { protocols: { grpc: listening(4317), http: listening(4318) } },
      jaeger: { protocols: { grpc: listening(14250), thrift_compact: listening(6831), thrift_http: listening(14268) } },
      zipkin: listening(9411),
      prometheus: { config: { scrape_configs: [OWN_METRICS_JOB] } },
    },
    processors: { memory_limiter: { check_interval: '5s', limit_percentage: 80, spike_limit_percentage: 25 }, batch: {} },
    exporters: { debug: {} },
    extensions: { health_check: listening(13133) },
    service: {
      extensions: ['health_check'],
      pipelines: { traces: pipeline('otlp', 'jaeger', 'zipkin'), metrics: pipeline('otlp', 'prometheus'), logs: pipeline('otlp') },
      telemetry: {
        metrics: { readers: [{ pull: { exporter: { prometheus: { host: POD_IP, port: 8888 } } } }] },
        resource: {
          'host.name': '${env:OTEL_K8S_NODE_NAME}',
          'k8s.namespace.name': '${env:OTEL_K8S_NAMESPACE}',
          'k8s.node.ip': '${env:OTEL_K8S_NODE_IP}',
          'k8s.node.name': '${env:OTEL_K8S_NODE_NAME}',
          'k8s.pod.ip': '${env:OTEL_K8S_POD_IP}',
          'k8s.pod.name': '${env:OTEL_K8S_POD_NAME}',
        },
      },
    },
  },
  ports: {
    'jaeger-compact': served(6831, 'UDP'),
    'jaeger-grpc': served(14250),
    'jaeger-thrift': served(14268),
    'metrics': { enabled: false, containerPort: 8888, servicePort: 8888, protocol: 'TCP' },
    'otlp': { ...served(4317), appProtocol: 'grpc' },
    'otlp-http': served(4318),
    'zipkin': served(9411),
  },
  replicaCount: 1,
  autoscaling: { targetCPUUtilizationPercentage: 80 },
};

/** Values over defaults, as Helm puts them: maps merge, a list replaces, and a null removes a default but otherwise stays. */
export function coalesced(defaults: Settings, values: Settings): Settings {
  return Object.fromEntries(Object.entries({ ...defaults, ...values }).flatMap(([key, value]) => {
    if (!Object.hasOwn(defaults, key) || !Object.hasOwn(values, key)) return [[key, value]];
    const below = defaults[key];
    return value === null ? [] : [[key, isRecord(below) && isRecord(value) ? coalesced(below, value) : value]];
  }));
}
