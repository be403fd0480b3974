import { Chart } from 'cdk8s';
import { parseYaml } from '../../src/document/yaml';
import { CollectorExporter, CollectorReceiver, OtelCollector, OtelCollectorProps } from '../../src/otel';
import { synth, SynthOptions } from '../support/synth';

export const IMAGES = 'ghcr.io/open-telemetry/opentelemetry-collector-releases';

export const otlp = CollectorReceiver.otlp();
export const debug = CollectorExporter.debug();
export const traces = { traces: { receivers: [otlp], exporters: [debug] } };

/** A user's own config, with keys that have no body. */
export const rawConfig = () => ({
  receivers: { otlp: { protocols: { grpc: null, http: null } } },
  exporters: { debug: null },
  service: { pipelines: { traces: { receivers: ['otlp'], exporters: ['debug'] } } },
});

export function parseConfig(text: string): any {
  return parseYaml(text, { dialect: 'collector' })[0].value;
}

/** Synthesizes a collector named `gateway`, which must give no warning. */
export function collector(props: OtelCollectorProps, more?: (collector: OtelCollector, chart: Chart) => void, options?: SynthOptions) {
  const result = synth(chart => {
    const construct = new OtelCollector(chart, 'gateway', props);
    more?.(construct, chart);
    return construct;
  }, options);
  expect(result.warnings).toEqual([]);

  const { spec } = result.one(result.construct.resource.kind, result.construct.resource.name);
  const config = props.operator === false ? result.one('ConfigMap', 'gateway-collector').data['collector.yaml'] : spec.config;
  return { ...result, spec, config: typeof config === 'string' ? parseConfig(config) : config };
}

/** Each right as `verbs group/resource`, with `in namespace` for that of a Role. */
export function rightsOf(objects: any[], account = 'gateway-collector') {
  const bindings = objects.filter(({ kind, subjects }) => kind.endsWith('Binding') && subjects[0].name === account);
  return bindings.flatMap(({ roleRef, metadata: { namespace } }) => {
    const role = objects.find(
      ({ kind, metadata }) => kind === roleRef.kind && metadata.name === roleRef.name && metadata.namespace === namespace,
    );
    return role.rules.flatMap(({ apiGroups: [group], resources, verbs }: any) =>
      resources.map((resource: string) => `${verbs.join()} ${group ? `${group}/` : ''}${resource}${namespace ? ` in ${namespace}` : ''}`));
  }).sort();
}
