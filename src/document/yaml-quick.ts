import { FAILSAFE_SCHEMA, load, Schema, Type } from 'js-yaml';
import { InputError } from './error';
import { DEEPEST_NESTING } from './limits';
import { exactDocumentsIn } from './yaml-exact';
import { Passage } from './yaml-values';
import { Field, Source } from '../kube/field';
import { Dialect, resolveScalar } from '../kube/scalars';
import { dataBehind } from '../kube/yaml-writer';

/** What js-yaml reads in its own way, or without limits. A match inside some text costs only time. */
const UNUSUAL = new RegExp([
  /(?:^|[\s[{,:])[&!?]/, // anchors, tags and explicit keys
  /<<|^%|^\.\.\.|^---\S/, // merge keys, directives, and markers other than the start of a document
  /^[ -]*[[{].*[\]}] *:(?: |$)|\{\s*[[{]|[[{,]\s*:/, // a key that is a list, a map or empty, as in a template
  /\t|\r|[|>]-?[+\d]/, // tabs, and blocks with their own rule for indentation or blank lines
].map(({ source }) => source).join('|'), 'm');

/** An unquoted scalar that is not text. As a key it must stay as it was written, so it holds both forms for now. */
class Typed {
  public readonly [Symbol.toStringTag] = 'Typed';

  public constructor(private readonly written: string, public readonly value: unknown) {}

  public toString(): string {
    return this.written;
  }
}

const schemas: Partial<Record<Dialect, Schema>> = {};

/**
 * Reads one everyday document with js-yaml, which is several times as fast as the exact reader but knows no lines.
 * It is read again, exactly, only when a line is asked for. Anything unusual or faulty gives `undefined`.
 */
export function quickDocumentIn(passage: Passage): Field | undefined {
  if (UNUSUAL.test(passage.text)) return undefined;
  try {
    const document = Field.of(settled(valueIn(passage), 1), lazySource(passage));
    return document.isMap || document.isList ? document : undefined;
  } catch {
    return undefined;
  }
}

function valueIn({ text, dialect }: Passage): unknown {
  const known = dialect === 'text' ? undefined : dataBehind(text);
  return known ?? load(text, { schema: schemas[dialect] ??= schemaFor(dialect) });
}

function schemaFor(dialect: Dialect): Schema {
  const typed = new Type('typed', {
    kind: 'scalar',
    resolve: (text: string) => resolveScalar(text, dialect) !== text,
    construct: (text: string) => new Typed(text, resolveScalar(text, dialect)),
  });
  return FAILSAFE_SCHEMA.extend({ implicit: [typed] });
}

/** Replaces each `Typed` by its value, in place. */
function settled(value: unknown, depth: number): unknown {
  if (value instanceof Typed) return value.value;
  if (typeof value !== 'object' || value === null) return value;
  if (depth > DEEPEST_NESTING) throw new RangeError('too deep');
  const children = value as Record<string, unknown>;
  for (const key of Object.keys(children)) children[key] = settled(children[key], depth + 1);
  return value;
}

function lazySource(passage: Passage): Source {
  let exact: Field | InputError | undefined;
  return {
    file: passage.file,
    lineOf(path, lineInText) {
      exact ??= [...exactDocumentsIn(passage)].at(0);
      // Like kubectl, js-yaml forgives too little indentation inside brackets and quotes. The exact reader does not.
      return exact instanceof Field ? exact.lineOf(path, lineInText) : passage.linesAbove + 1;
    },
  };
}
