import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { App, Chart } from 'cdk8s';
import { parse, parseAllDocuments } from 'yaml';
import { OtelCollector } from '../../src/otel';
import { referencePath } from '../support/reference';
import { capturingWarnings } from '../support/synth';

// The comparison uses the YAML library and nothing of the reader that it judges.

const folder = referencePath('upstream', 'manifests', 'otel');
const PINNED = /^ghcr\.io\/open-telemetry\/opentelemetry-collector-releases\/opentelemetry-collector-contrib:\d+\.\d+\.\d+$/;

const isCollector = ({ kind }: any) => kind === 'OpenTelemetryCollector';
const objectsIn = (text: string): any[] => parseAllDocuments(text, { version: '1.1' }).map(document => document.toJS()).filter(Boolean);

/** Kubernetes drops a null field. In a collector's config, a key with no body stands for an empty map. */
function meaningOf(value: any, inConfig = false): any {
  if (Array.isArray(value)) return value.map(item => meaningOf(item, inConfig));
  if (value === null) return inConfig ? {} : undefined;
  if (typeof value !== 'object') return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, meaningOf(item, inConfig)]));
}

function expectedOf(object: any) {
  const { labels } = object.metadata;
  // Flux would otherwise blank the collector's own variables.
  const optOut = /\$[{$]/.test(JSON.stringify(object)) ? { 'kustomize.toolkit.fluxcd.io/substitute': 'disabled' } : {};
  const annotations = { ...object.metadata.annotations, ...optOut };
  const unlessEmpty = (map?: object) => map && Object.keys(map).length > 0 ? map : undefined;
  const common = {
    ...meaningOf(object),
    metadata: { ...object.metadata, labels: unlessEmpty(labels), annotations: unlessEmpty(annotations) },
  };
  if (!isCollector(object)) return common;
  const { config, image } = object.spec;
  return {
    ...common,
    apiVersion: 'opentelemetry.io/v1beta1',
    spec: {
      ...common.spec,
      config: meaningOf(typeof config === 'string' ? parse(config) : config, true),
      image: image ?? expect.stringMatching(PINNED),
    },
  };
}

const inOrder = (objects: any[]) =>
  [...objects].sort((a, b) => `${a.kind}/${a.metadata.name}`.localeCompare(`${b.kind}/${b.metadata.name}`));

const cases = readdirSync(folder).flatMap(file => {
  const objects = objectsIn(readFileSync(join(folder, file), 'utf8'));
  const names = objects.filter(isCollector).map(({ metadata }) => metadata.name);
  return names.map(name => ({ file, name, objects, options: names.length > 1 ? { name } : {} }));
});

test('there are real files to compare', () => expect(cases.length).toBeGreaterThanOrEqual(60));

function imported({ file, options }: typeof cases[number]) {
  const app = new App();
  const collector = OtelCollector.fromFile(new Chart(app, 'chart'), 'imported', join(folder, file), options);
  return { collector, written: objectsIn(capturingWarnings(() => app.synthYaml()).result) };
}

/** The operator's tests only look at the objects made from these; the collector would exit. */
const NEVER_RUN: Record<string, string> = {
  'operator-automatic-rbac-receiver-k8sevents-01-install.yaml': 'handles only logs, in a traces pipeline',
  'operator-automatic-rbac-receiver-k8sobjects-01-install.yaml': 'handles only logs, in a traces pipeline',
  'operator-openshift-tls-profile-tls-profile-09-install-user-override.yaml': 'tls sets none of cert_file and cert_pem',
};

test.each(Object.entries(NEVER_RUN))('%s is refused', (name, fault) => {
  expect(() => imported(cases.find(({ file }) => file === name)!)).toThrow(fault);
});

test.each(cases.filter(({ file }) => !NEVER_RUN[file]))('$name of $file comes out with the same meaning', each => {
  const { name, objects } = each;
  const { collector, written } = imported(each);

  expect(collector.name).toBe(name);
  expect(inOrder(written)).toEqual(inOrder(objects).map(expectedOf));
});
