import fc from 'fast-check';
import { alpha, both, collector, granted, hpa, piped, plain, service, using, utilization } from './fixtures';
import { check } from '../../../src/checks/engine/engine';
import { ManifestSet } from '../../../src/checks/engine/manifest-set';
import { Field } from '../../../src/kube/field';
import { Manifest } from '../../../src/kube/manifest';
import { Version } from '../../../src/kube/version';
import { otelRules } from '../../../src/otel/rules';
import { findingsOf } from '../../support/check';

const rich = both(piped({ traces: [['otlp'], ['count']], metrics: [['count'], ['debug']] }, { count: {} }), {
  processors: {
    memory_limiter: { check_interval: '1s', limit_percentage: 80 },
    k8s_attributes: { extract: { metadata: ['k8s.pod.name'] } },
  },
  extensions: { health_check: { endpoint: '0.0.0.0:13133' } },
  service: { extensions: ['health_check'], pipelines: { traces: { processors: ['memory_limiter', 'k8s_attributes'] } } },
});
const rights = (account: string) => granted(['pods', 'namespaces'], { account });
const SOUND: Record<string, object[]> = {
  'v1beta1': [collector(rich), hpa({ metrics: [utilization('memory', 70)] }), ...rights('gw-collector')],
  'v1alpha1': [alpha(using('processors', 'batch'), { autoscaler: { maxReplicas: 3 } })],
  'a plain workload': [...plain(rich, { livenessProbe: { httpGet: { port: 13133 } } }), service({ port: 4317 }), ...rights('default')],
};

test.each(Object.entries(SOUND))('no rule finds anything in %s', (_name, objects) => {
  expect(findingsOf(otelRules, objects)).toEqual([]);
});

test.each(Object.entries(SOUND))('no rule fails on a mutation of %s', (_name, objects) => {
  const pathOf = ({ parent, key }: Field): Array<string | number> => parent && key !== undefined ? [...pathOf(parent), key] : [];
  const paths = [...Field.of(objects).leaves()].map(pathOf).flatMap(path => path.slice(1).map((_key, index) => path.slice(0, index + 2)));
  const values = fc.oneof(fc.constantFrom(null, '', '${', '${env:A}', '/', -1, 0, [], {}, [null], [[]]), fc.jsonValue({ maxDepth: 2 }));

  fc.assert(fc.property(fc.constantFrom(...paths), values, (path, value) => {
    const mutated = structuredClone(objects);
    path.slice(0, -1).reduce((inner: any, key) => inner[key], mutated)[path[path.length - 1]] = value;
    const manifests = new ManifestSet(mutated.map(object => new Manifest(object)), { kubernetesVersion: Version.of('1.34') });
    const findings = check(manifests, otelRules);
    expect(findings.filter(({ rule, message }) => rule === 'rule-failed' || /\bundefined\b|NaN/.test(message))).toEqual([]);
  }), { seed: 3, numRuns: 150 });
});
