import { Ajv, Options } from 'ajv';

/** The part of JSON Schema that CRDs and our interfaces need, and our own keywords. */
export interface JsonSchema {
  $ref?: string;
  type?: string[];
  enum?: unknown[];
  minimum?: number;
  maximum?: number;
  pattern?: string;
  required?: string[];
  properties?: Record<string, JsonSchema>;
  additionalProperties?: JsonSchema | false;
  items?: JsonSchema;
  then?: JsonSchema;

  /** What a value with a `pattern` is: `duration`. */
  title?: string;

  /** Replaces the general advice about a wrong value. */
  fix?: string;

  /** The format of the value, or of a map's keys, by its name in `FORMATS`. */
  form?: string;
  keyForm?: string;

  /** What the value may be an instance of. */
  instanceOf?: Instance[];

  /** A newer release may have more fields, so only one that looks misspelt is wrong. */
  extensible?: boolean;
  [keyword: string]: unknown;
}

/** A class or a behavioural interface. The bounds are those of a `Duration`, in milliseconds. */
export interface Instance {
  readonly class?: string;
  readonly interface?: string;
  readonly members: readonly string[];
  readonly minimum?: number;
  readonly maximum?: number;
}

/** Every error, each with the schema that it broke. We word the messages ourselves. */
export const AJV_OPTIONS: Options = {
  allErrors: true, verbose: true, messages: false, strict: false, strictNumbers: true, ownProperties: true, logger: false,
};

/** For schemas that are compiled at run time, where compiling takes longer than validating. */
export function newAjv(options: Options = {}): Ajv {
  return new Ajv({ ...AJV_OPTIONS, meta: false, validateSchema: false, inlineRefs: false, code: { optimize: false }, ...options });
}
