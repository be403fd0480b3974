import type { ErrorObject } from 'ajv';
import { InputError } from './error';
import { violationsFrom, SchemaViolation } from './schema-wording';
import { VALIDATOR_LOADERS } from '../../imports/validators.generated';
import { groupOf } from '../kube/kinds';
import { Manifest } from '../kube/manifest';

/** What ajv compiles a schema into. */
export interface Validator {
  (value: unknown): boolean;
  errors?: ErrorObject[] | null;
}

/** The validator of each served API version, by `Kind.group`. */
export type Schemas = ReadonlyMap<string, ReadonlyMap<string, Validator>>;

export const OUR_SCHEMAS: Schemas = new Map(Object.entries(VALIDATOR_LOADERS).map(([kind, versions]) => [
  kind,
  new Map(Object.entries(versions).map(([apiVersion, load]) => [apiVersion, onFirstUse(load)])),
]));

/** Validators are slow to load or compile, and most manifests need few of them. */
export function onFirstUse(obtain: () => Validator): Validator {
  let obtained: Validator | undefined;
  const validate: Validator = value => {
    obtained ??= obtain();
    const valid = obtained(value);
    validate.errors = obtained.errors;
    return valid;
  };
  return validate;
}

/** The key of a kind in `Schemas`. */
export function qualifiedKind({ kind, apiVersion }: Manifest): string {
  return `${kind}.${groupOf(apiVersion)}`;
}

/** All that the API server's strict validation would find in an object. Nothing, for a kind or version without a schema. */
export function schemaViolations(manifest: Manifest, schemas: Schemas = OUR_SCHEMAS): SchemaViolation[] {
  const validate = schemas.get(qualifiedKind(manifest))?.get(manifest.apiVersion);
  if (!validate || validate(manifest.value)) return [];
  return violationsFrom(validate.errors ?? [], manifest);
}

/** Refuses an object that breaks its schema. */
export function validateManifest(manifest: Manifest): void {
  const [first] = schemaViolations(manifest);
  if (first) throw InputError.of(first);
}
