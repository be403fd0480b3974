import { BUILT_IN_SCHEMAS, COLLECTOR_POD_SCHEMA, METADATA_SCHEMA, SHARED_SCHEMAS } from './built-in-schemas';
import { metadataOf, unlessSubstituted } from './subjects';
import { JsonSchema, newAjv } from '../../document/json-schema';
import { OUR_SCHEMAS, qualifiedKind, schemaViolations, Schemas } from '../../document/schema';
import { violationsFrom, SchemaViolation, UNKNOWN_FIELD } from '../../document/schema-wording';
import { Field } from '../../kube/field';
import { apiVersionOf } from '../../kube/kinds';
import { Manifest } from '../../kube/manifest';
import { Violation } from '../../kube/violation';
import { ManifestSet } from '../engine/manifest-set';
import { Rule, Severity } from '../engine/rule';

/** A later release may have fields that our schemas lack. */
const FIRST_UNKNOWN_RELEASE = '1.38';

const ajv = newAjv({ schemas: SHARED_SCHEMAS });

export const schemaViolation: Rule = {
  id: 'object-schema',
  severity: Severity.ERROR,
  why: 'The API server refuses a value of the wrong type and a missing required field. '
    + 'An unknown field is refused too, or, by a lenient client, dropped without a word.',
  check: manifests => violations(manifests, OUR_SCHEMAS),
};

/** The rule for a cluster with these CRDs. */
export function schemaViolationWith(schemas: Schemas): Rule {
  return { ...schemaViolation, check: manifests => violations(manifests, schemas) };
}

function* violations(manifests: ManifestSet, schemas: Schemas): Generator<Violation> {
  const mayHaveNewFields = manifests.kubernetesVersion.atLeast(FIRST_UNKNOWN_RELEASE);
  for (const manifest of manifests.all) {
    if (!manifest.knownKind && !schemas.has(qualifiedKind(manifest))) continue;
    const bySchema = schemaViolations(manifest, schemas);
    yield* bySchema.filter(violation => !isLeftToHpaRules(manifest, violation) && !isDefaulted(manifest, violation)).map(unlessSubstituted);

    const reported = new Set(bySchema.map(({ at }) => at.location));
    for (const violation of builtInViolations(manifest).filter(({ at }) => !reported.has(at.location))) {
      const mayBeNew = mayHaveNewFields && violation.message === UNKNOWN_FIELD;
      yield mayBeNew ? { ...violation, unproven: true } : unlessSubstituted(violation);
    }
  }
}

/** The rules on autoscalers have more to say about a value that is missing or not allowed. */
function isLeftToHpaRules({ knownKind }: Manifest, { keyword, at }: SchemaViolation): boolean {
  if (knownKind !== 'HorizontalPodAutoscaler') return false;
  return ['required', 'minLength', 'enum', 'pattern'].includes(keyword) || (keyword === 'type' && !at.exists);
}

/** OpenShift fills in a constraint's fields before it validates them, which its CRD does not show. */
function isDefaulted(manifest: Manifest, { keyword, at }: SchemaViolation): boolean {
  return manifest.knownKind === 'SecurityContextConstraints' && keyword === 'required' && at.parent === manifest;
}

function builtInViolations(manifest: Manifest): Violation[] {
  const { knownKind, apiVersion, spec } = manifest;
  const inMetadata = metadataOf(manifest).flatMap(metadata => violationsIn(metadata, METADATA_SCHEMA));
  if (knownKind === 'OpenTelemetryCollector') {
    return [...inMetadata, ...[spec, spec.get('targetAllocator')].flatMap(holder => violationsIn(holder, COLLECTOR_POD_SCHEMA))];
  }
  // Another version has other fields, and a rule of its own.
  const schema = knownKind && apiVersion === apiVersionOf(knownKind) ? BUILT_IN_SCHEMAS[knownKind] : undefined;
  return [...inMetadata, ...schema ? violationsIn(manifest, schema) : []];
}

function violationsIn(field: Field, schema: JsonSchema): Violation[] {
  return !field.exists || ajv.validate(schema, field.value) ? [] : violationsFrom(ajv.errors ?? [], field, SHARED_SCHEMAS);
}
