import { Document, Scalar, visit } from 'yaml';
import { resolveScalar } from './scalars';

/** Text that no YAML parser takes for anything else, unless it is one of the words for null, true and false. */
const PLAIN_TEXT = /^(?![eE][-\d])[a-zA-Z_/][\w./:-]*(?<!:)$/;

/** JSON leaves these as they are, and a YAML parser refuses them or breaks the line. */
const UNPRINTABLE = /[\u007F-\u009F\u2028\u2029\uFEFF\uFFFE\uFFFF]/g;

/** JSON data as YAML that every parser reads alike: in a fixed order, without anchors, and with all doubtful text in quotes. */
export function embeddedText(data: unknown): string {
  const document = new Document(data, { sortMapEntries: true, aliasDuplicateObjects: false });
  visit(document, {
    Scalar(_key, scalar) {
      const { value } = scalar;
      if (typeof value !== 'string') return;
      if (!PLAIN_TEXT.test(value) || resolveScalar(value, 'kubernetes') !== value) scalar.type = Scalar.QUOTE_DOUBLE;
    },
  });
  return document.toString({ lineWidth: 0, doubleQuotedAsJSON: true })
    .replace(UNPRINTABLE, character => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
