import { everyContainer, knownObjects, metadataOf, podsIn, unlessSubstituted } from './subjects';
import { Field } from '../../kube/field';
import { canonicalJson, groupBy } from '../../kube/json';
import { SYNC_OPTIONS } from '../../kube/keys';
import { Manifest } from '../../kube/manifest';
import { isDataKey, isDnsLabel, isDnsSubdomain, isLabelKey, isLabelValue, isServiceName } from '../../kube/names';
import { MIB } from '../../kube/quantity';
import { Version } from '../../kube/version';
import { Violation } from '../../kube/violation';
import { show } from '../../kube/wording';
import { Rule, Severity } from '../engine/rule';

interface Form {
  readonly noun: string;
  readonly fix: string;
  accepts(text: string): boolean;
}

const ENDS = 'with a letter or digit at each end';
const SUBDOMAIN: Form = { noun: 'name', accepts: isDnsSubdomain, fix: `use up to 253 lower-case letters, digits, "-" and ".", ${ENDS}` };
const DNS_LABEL: Form = { noun: 'name', accepts: isDnsLabel, fix: `use up to 63 lower-case letters, digits and "-", ${ENDS}` };
const SERVICE: Form = { noun: 'name', accepts: isServiceName, fix: 'use up to 63 lower-case letters, digits and "-", a letter first' };
const PATH_SEGMENT: Form = { noun: 'name', accepts: name => !/^\.\.?$|[/%]/.test(name), fix: 'leave out "/" and "%"' };
const LABEL_VALUE: Form = { noun: 'label value', accepts: isLabelValue, fix: `use up to 63 letters, digits, "-", "_" and ".", ${ENDS}` };
const DATA_KEY: Form = { noun: 'key', accepts: isDataKey, fix: 'use up to 253 letters, digits, "-", "_" and "."' };
const KEY_FIX = 'use up to 63 letters, digits, "-", "_" and ".", after an optional prefix such as "example.com/"';

const ANNOTATION_BYTES = 256 * 1024;

export const invalidName: Rule = {
  id: 'object-name',
  severity: Severity.ERROR,
  why: 'The API server refuses an object without a name, and one whose name, namespace, container name or volume name is malformed.',
  *check(manifests) {
    for (const manifest of knownObjects(manifests)) {
      const metadata = manifest.get('metadata');
      const name = metadata.get('name');
      if ((!name.exists || name.text === '') && !metadata.get('generateName').text) {
        yield { at: name, message: 'is missing', fix: `name the ${manifest.kind}` };
      }
      yield* misformed(name, nameForm(manifest, manifests.kubernetesVersion));
      if (manifest.namespace) yield* misformed(metadata.get('namespace'), DNS_LABEL);
    }
    for (const { containers, spec } of podsIn(manifests)) {
      for (const part of [...containers, ...spec.get('volumes').items()]) yield* misformed(part.get('name'), DNS_LABEL);
    }
  },
};

export const invalidLabel: Rule = {
  id: 'object-label',
  severity: Severity.ERROR,
  why: 'The API server refuses a label or annotation key, or a label value, that is too long or has other characters.',
  *check(manifests) {
    const metadata = knownObjects(manifests).flatMap(metadataOf);
    const labels = [...metadata.map(each => each.get('labels')), ...podsIn(manifests).map(({ spec }) => spec.get('nodeSelector'))];
    for (const map of labels) {
      for (const key of map.keys()) {
        const at = map.get(key);
        if (!isLabelKey(key)) yield { at, message: 'is not a valid label key', fix: KEY_FIX };
        if (!isLabelValue(at.text ?? '')) yield* misformed(at, LABEL_VALUE);
      }
    }
    for (const [key, at] of metadata.flatMap(each => each.get('annotations').entries())) {
      if (!isLabelKey(key.toLowerCase())) yield { at, message: 'is not a valid annotation key', fix: KEY_FIX };
    }
  },
};

export const invalidConfigMapKey: Rule = {
  id: 'object-config-map-key',
  severity: Severity.ERROR,
  why: 'Each key of a ConfigMap or a Secret may become a file, so the API server refuses one that is not a plain file name.',
  *check(manifests) {
    const sections = manifests.ofKind('ConfigMap', 'Secret').flatMap(map => ['data', 'binaryData', 'stringData'].map(key => map.get(key)));
    for (const [key, at] of sections.flatMap(section => section.entries())) {
      if (!isDataKey(key)) yield { at, message: 'is not a valid key', fix: DATA_KEY.fix };
    }
  },
};

export const invalidReference: Rule = {
  id: 'object-invalid-reference',
  severity: Severity.ERROR,
  why: 'No Secret or ConfigMap can have such a name or key, so the API server refuses the pod, or it never starts.',
  *check(manifests) {
    for (const pod of podsIn(manifests)) {
      const listed = (list: string): Field[] => everyContainer(pod).flatMap(container => container.get(list).items());
      const references = [
        ...listed('env').flatMap(variable => [variable.get('valueFrom', 'secretKeyRef'), variable.get('valueFrom', 'configMapKeyRef')]),
        ...listed('envFrom').flatMap(source => [source.get('secretRef'), source.get('configMapRef')]),
        ...pod.spec.get('volumes').items().flatMap(volume => [volume, ...volume.get('projected', 'sources').items()])
          .flatMap(source => [source.get('secret'), source.get('configMap')]),
        ...pod.spec.get('imagePullSecrets').items(),
      ];
      for (const reference of references.filter(({ exists }) => exists)) {
        for (const name of ['name', 'secretName']) yield* misformed(reference.get(name), SUBDOMAIN);
        for (const holder of [reference, ...reference.get('items').items()]) yield* misformed(holder.get('key'), DATA_KEY);
      }
    }
  },
};

export const tooLarge: Rule = {
  id: 'object-too-large',
  severity: Severity.ERROR,
  why: 'The API server refuses annotations above 256 KiB in all, and a ConfigMap above 1 MiB.',
  *check(manifests) {
    for (const at of knownObjects(manifests).flatMap(metadataOf).map(metadata => metadata.get('annotations'))) {
      const bytes = bytesIn(at, 'utf8') + Buffer.byteLength(at.keys().join(''));
      if (bytes <= ANNOTATION_BYTES) continue;
      yield { at, message: `hold ${bytes} bytes, above the limit of ${ANNOTATION_BYTES}`, fix: 'move the large values to a ConfigMap' };
    }
    for (const map of manifests.ofKind('ConfigMap')) {
      const bytes = bytesIn(map.get('data'), 'utf8') + bytesIn(map.get('binaryData'), 'base64');
      if (bytes <= MIB) continue;
      yield { at: map.get('data'), message: `holds ${bytes} bytes, above the limit of ${MIB}`, fix: 'split it into several ConfigMaps' };
    }
  },
};

export const tooLargeToApply: Rule = {
  id: 'object-too-large-to-apply',
  severity: Severity.WARNING,
  why: 'kubectl apply and Argo CD keep a copy of each object in an annotation, and the API server refuses annotations above 256 KiB.',
  *check(manifests) {
    for (const manifest of knownObjects(manifests)) {
      // A CRD this large comes with its own instructions.
      if (manifest.knownKind === 'CustomResourceDefinition') continue;
      if (/\b(?:ServerSideApply|Replace)=true/.test(manifest.annotation(SYNC_OPTIONS).text ?? '')) continue;
      const bytes = appliedBytes(manifest);
      if (bytes <= ANNOTATION_BYTES) continue;
      yield {
        at: manifest,
        message: `takes ${bytes} bytes, above the ${ANNOTATION_BYTES} that a client-side apply can store`,
        fix: `split it, or apply it on the server's side and annotate it with ${SYNC_OPTIONS}: ServerSideApply=true`,
      };
    }
  },
};

export const duplicateObject: Rule = {
  id: 'object-duplicate',
  severity: Severity.ERROR,
  why: 'Of two objects with one kind, namespace and name, the later overwrites the earlier, and Flux and kustomize refuse both.',
  *check(manifests) {
    const named = knownObjects(manifests).filter(({ name }) => name);
    for (const namesakes of groupBy(named, ({ reference }) => reference).values()) {
      for (let index = 1; index < namesakes.length; index++) {
        const [earlier, later] = [namesakes[index - 1], namesakes[index]];
        const place = earlier.file === undefined ? '' : ` at ${earlier.file}${earlier.line === undefined ? '' : `:${earlier.line}`}`;
        yield {
          at: later.get('metadata', 'name'),
          related: [earlier],
          // Files that are applied one by one often each declare their namespace.
          unproven: later.kind === 'Namespace' && canonicalJson(later.value) === canonicalJson(earlier.value),
          message: `is ${show(later.name)}, a duplicate of the ${earlier.kind}${place || ' of that name'}`,
          fix: later.kind === 'Namespace' ? 'remove one; our constructs take createNamespace: false' : 'rename or remove one of them',
        };
      }
    }
  },
};

function nameForm({ knownKind }: Manifest, kubernetes: Version): Form {
  switch (knownKind) {
    case 'Role':
    case 'RoleBinding':
    case 'ClusterRole':
    case 'ClusterRoleBinding':
    case 'PodDisruptionBudget':
      return PATH_SEGMENT;
    case 'Namespace':
    case 'StatefulSet':
      return DNS_LABEL;
    case 'Service':
      return kubernetes.before('1.36') ? SERVICE : DNS_LABEL;
    // Both names end up in a label, a CronJob's with a suffix.
    case 'Job':
      return shortened(SUBDOMAIN, 63);
    case 'CronJob':
      return shortened(SUBDOMAIN, 52);
    default:
      return SUBDOMAIN;
  }
}

function shortened(form: Form, longest: number): Form {
  return { ...form, accepts: name => name.length <= longest && form.accepts(name), fix: form.fix.replace('253', String(longest)) };
}

function misformed(at: Field, form: Form): Violation[] {
  if (!at.text || form.accepts(at.text)) return [];
  return [unlessSubstituted({ at, message: `is ${show(at.text)}, which is not a valid ${form.noun}`, fix: form.fix })];
}

/** Go's JSON writes each of `<`, `>` and `&` in six bytes. */
function appliedBytes({ value }: Manifest): number {
  return Buffer.byteLength(JSON.stringify(value).replace(/[<>&]/g, '\\u0000'));
}

function bytesIn(map: Field, encoding: BufferEncoding): number {
  return map.entries().reduce((sum, [, { text = '' }]) => sum + Buffer.byteLength(text, encoding), 0);
}
