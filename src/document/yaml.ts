import { InputError } from './error';
import { ALIAS_EXPANSION_CHARACTERS } from './limits';
import { readText } from './text';
import { PassageParser } from './yaml-syntax';
import { Field } from '../kube/field';
import { Dialect } from '../kube/scalars';
import { Violation } from '../kube/violation';

export interface YamlOptions {
  readonly file?: string;
  readonly dialect: Dialect;
}

const DOCUMENT_START = /(?<=\n)(?=---(?:[ \t\n]|$))/;

/** The documents of a YAML or JSON file, without the empty ones. */
export function readYaml(file: string, dialect: Dialect): Field[] {
  return parseYaml(readText(file), { file, dialect });
}

/** The documents of a YAML or JSON text, without the empty ones. Throws on the first that cannot be read. */
export function parseYaml(text: string, options: YamlOptions): Field[] {
  return Array.from(documentsIn(text, options), document => {
    if (document instanceof InputError) throw document;
    return document;
  });
}

/** Each document of a text, or why it cannot be read. Throws once the text as a whole passes a limit. */
export function* documentsIn(text: string, options: YamlOptions): Generator<Field | InputError> {
  const aliases = { limit: Math.max(ALIAS_EXPANSION_CHARACTERS, text.length), used: 0 };
  let linesAbove = 0;
  // Apart, an open quote or bracket spoils one document. A directive belongs to the document after it, so a text with one stays whole.
  for (const part of /^%/m.test(text) ? [text] : text.split(DOCUMENT_START)) {
    const parser = new PassageParser({ ...options, text: part, linesAbove, aliases });
    yield* parser.documents();
    linesAbove += parser.lineBreaks;
  }
}

/** The document that a field's text holds, or why it cannot be read. */
export function embeddedYaml(host: Field, dialect: Dialect): Field | Violation {
  try {
    const [document] = parseYaml(host.text ?? '', { dialect });
    return host.embed(document?.value, document);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const { line, location } = error.place;
    const message = location ? `holds YAML in which ${location} ${error.problem}` : error.problem;
    return { at: host.embed(undefined, { lineOf: () => line }), message, fix: error.fix };
  }
}
