// From the pod webhook of open-telemetry/opentelemetry-operator v0.158.0.
import { ManifestSet } from '../../../checks/engine/manifest-set';
import { Field } from '../../../kube/field';
import { groupBy } from '../../../kube/json';
import { Manifest } from '../../../kube/manifest';
import { containersOf, podSpecOf, podTemplateOf } from '../../../kube/pods';

const PREFIX = 'instrumentation.opentelemetry.io/';
export const SIDECAR = 'sidecar';
const LANGUAGES = ['java', 'nodejs', 'python', 'dotnet', 'go', 'apache-httpd', 'nginx', 'sdk'];

export const GO_EXECUTABLE = `${PREFIX}otel-go-auto-target-exe`;

/** Every annotation that the webhook reads. */
export const INJECTION_KEYS = [
  ...[SIDECAR, ...LANGUAGES].map(triggerOf),
  ...LANGUAGES.map(containersKeyOf),
  ...['container-names', 'otel-python-platform', 'otel-dotnet-auto-runtime'].map(name => `${PREFIX}${name}`),
  GO_EXECUTABLE,
];

/** What a workload's pods ask the operator to add to them. */
export interface Injection {
  readonly workload: Manifest;

  /** `sidecar`, or a language. */
  readonly subject: string;
  readonly kind: 'OpenTelemetryCollector' | 'Instrumentation';

  /** The annotation that decides, of the pods or of their namespace. */
  readonly at: Field;

  /** Where the operator looks, and for which name. `true` gives no name, and asks for the only one there. */
  readonly namespace?: string;
  readonly name?: string;

  /** The objects that answer to that. It works with exactly one. */
  readonly sources: readonly Manifest[];

  /** The annotation that names the containers to instrument. Without it, that is the first. */
  readonly containersAt: Field;
  readonly containers: readonly Field[];
}

export function injectionsIn(manifests: ManifestSet): readonly Injection[] {
  return manifests.view(readInjections);
}

/** The annotation in force for a workload's pods. Theirs wins, unless it only says `true` and the namespace's is more precise. */
export function annotationFor(manifests: ManifestSet, workload: Manifest, key: string): Field {
  const own = podTemplateOf(workload).get('metadata', 'annotations', key);
  const shared = manifests.find('Namespace', undefined, workload.namespace)?.annotation(key);
  return shared?.text && (!own.text || (says(own, 'true') && !says(shared, 'false'))) ? shared : own;
}

export function containersKeyOf(language: string): string {
  return `${PREFIX}${language === 'nginx' ? 'inject-' : ''}${language}-container-names`;
}

export function isSidecar({ spec }: Manifest): boolean {
  return spec.get('mode').text === SIDECAR;
}

function triggerOf(subject: string): string {
  return subject === SIDECAR ? 'sidecar.opentelemetry.io/inject' : `${PREFIX}inject-${subject}`;
}

function says({ text }: Field, word: string): boolean {
  return text?.toLowerCase() === word;
}

function readInjections(manifests: ManifestSet): Injection[] {
  const asks = (metadata: Field): boolean => metadata.get('annotations').keys().some(key => INJECTION_KEYS.includes(key));
  const namespaces = new Set(manifests.ofKind('Namespace').filter(each => asks(each.get('metadata'))).map(({ name }) => name));
  return manifests.workloads()
    .filter(workload => asks(podTemplateOf(workload).get('metadata')) || namespaces.has(workload.namespace ?? ''))
    .flatMap(workload => [SIDECAR, ...LANGUAGES].flatMap(subject => injectionOf(manifests, workload, subject) ?? []));
}

function injectionOf(manifests: ManifestSet, workload: Manifest, subject: string): Injection | undefined {
  const at = annotationFor(manifests, workload, triggerOf(subject));
  if (!at.text || says(at, 'false')) return undefined;
  const kind = subject === SIDECAR ? 'OpenTelemetryCollector' : 'Instrumentation';
  const [name, namespace = workload.namespace] = says(at, 'true') ? [] : at.text.split('/').reverse();
  const inNamespace = [...new Set([namespace ?? '*', ''])].flatMap(scope => manifests.view(candidates).get(`${kind}/${scope}`) ?? []);
  const named = manifests.find(kind, namespace, name);

  const [common, specific] = [`${PREFIX}container-names`, containersKeyOf(subject)].map(key => annotationFor(manifests, workload, key));
  const containersAt = specific.text ? specific : common;
  const pod = podSpecOf(workload);
  const containers = containersAt.text
    ? containersOf(pod).filter(container => containersAt.text?.split(',').includes(container.get('name').text ?? ''))
    : pod.get('containers').items().slice(0, 1);
  const sources = name === undefined ? [...new Set(inNamespace)] : [named ?? []].flat();
  return { workload, subject, kind, at, namespace, name, sources, containersAt, containers };
}

/** What `true` may stand for, under `kind/namespace`, and again with `*` for the namespace. */
function candidates(manifests: ManifestSet): Map<string, Manifest[]> {
  const objects = [...manifests.ofKind('OpenTelemetryCollector').filter(isSidecar), ...manifests.ofKind('Instrumentation')];
  const byNamespace = groupBy(objects, ({ kind, namespace = '' }) => `${kind}/${namespace}`);
  return new Map([...byNamespace, ...groupBy(objects, ({ kind }) => `${kind}/*`)]);
}
