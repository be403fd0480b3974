import { BUILT_IN_SHAPES, EMBEDDED_SHAPES, METADATA_SHAPE } from './shapes';
import { metadataOf, unlessSubstituted } from './subjects';
import { OUR_SCHEMAS, qualifiedKind, schemaProblems, Schemas } from '../../document/schema';
import { SchemaProblem, UNKNOWN_FIELD } from '../../document/schema-wording';
import { anything, shapeProblems } from '../../document/shape';
import { apiVersionOf } from '../../kube/kinds';
import { Manifest } from '../../kube/manifest';
import { Violation } from '../../kube/violation';
import { ManifestSet } from '../engine/manifest-set';
import { Rule, Severity } from '../engine/rule';

/** A later release may have fields that our shapes lack. */
const FIRST_UNKNOWN_RELEASE = '1.36';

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
    const bySchema = schemaProblems(manifest, schemas);
    yield* bySchema.filter(problem => !isLeftToHpaRules(manifest, problem)).map(unlessSubstituted);

    const reported = new Set(bySchema.map(({ at }) => at.location));
    for (const problem of coreTypeProblems(manifest).filter(({ at }) => !reported.has(at.location))) {
      const mayBeNew = mayHaveNewFields && problem.message === UNKNOWN_FIELD;
      yield mayBeNew ? { ...problem, unproven: true } : unlessSubstituted(problem);
    }
  }
}

/** The rules on autoscalers have more to say about a value that is missing or not allowed. */
function isLeftToHpaRules({ knownKind }: Manifest, { keyword, at }: SchemaProblem): boolean {
  if (knownKind !== 'HorizontalPodAutoscaler') return false;
  return ['required', 'minLength', 'enum', 'pattern'].includes(keyword) || (keyword === 'type' && !at.exists);
}

function coreTypeProblems(manifest: Manifest): Violation[] {
  const { knownKind, apiVersion, spec } = manifest;
  const inMetadata = metadataOf(manifest).flatMap(metadata => shapeProblems(metadata, METADATA_SHAPE));
  if (knownKind === 'OpenTelemetryCollector') {
    const embedded = [spec, spec.get('targetAllocator')].flatMap(holder => holder.entries());
    return [...inMetadata, ...embedded.flatMap(([name, field]) => shapeProblems(field, EMBEDDED_SHAPES.get(name) ?? anything))];
  }
  // Another version has other fields, and a rule of its own.
  const shape = knownKind && apiVersion === apiVersionOf(knownKind) ? BUILT_IN_SHAPES[knownKind] : undefined;
  return [...inMetadata, ...shapeProblems(manifest, shape ?? anything)];
}
