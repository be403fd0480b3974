/** One `key=value`, with the deeper-indented lines that continue it. Lines count from 1. */
export interface IniEntry {
  readonly key: string;
  readonly value: string;
  readonly line: number;
  readonly lines: readonly IniLine[];
}

/** A line without its indentation, split where a comment starts. */
export interface IniLine {
  readonly line: number;
  readonly text: string;
  readonly comment?: string;
}

/** One header and the entries under it. A name may head several blocks. */
export interface IniBlock {
  readonly name: string;
  readonly line: number;

  /** What follows the closing bracket, and is ignored. */
  readonly trailing: string;
  readonly entries: readonly IniEntry[];
}

/** The blocks of one name as TuneD sees them: merged, and with the keys of `[DEFAULT]`. */
export interface IniSection {
  readonly name: string;
  readonly line: number;
  readonly entries: ReadonlyMap<string, IniEntry>;
}

export interface IniError extends IniLine {
  readonly kind: 'no-section' | 'no-equals' | 'no-key';
}

export interface Ini {
  readonly blocks: readonly IniBlock[];
  readonly sections: ReadonlyMap<string, IniSection>;

  /** The entries of `[DEFAULT]`. */
  readonly leaked: ReadonlySet<IniEntry>;

  /** With any of these, TuneD loads nothing. */
  readonly errors: readonly IniError[];
}

export const DEFAULT_SECTION = 'DEFAULT';

/** Each default is copied into each section, so past this many the rest is left out. */
const MOST_DEFAULTS = 32;

/** What Python counts as white space. JavaScript lacks U+001C to U+001F and U+0085, and adds U+FEFF. */
// eslint-disable-next-line no-control-regex
const SPACE = /[\t-\r\x1c-\x20\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]/;
const COMMENT = new RegExp(`(?<=^|${SPACE.source})#`);

/** Python's `strip()`. */
export function strip(text: string): string {
  let end = text.length;
  while (end > 0 && SPACE.test(text[end - 1])) end--;
  return text.slice(indentOf(text), end);
}

/** Whether TuneD would cut a line short inside this text. */
export function holdsComment(text: string): boolean {
  return COMMENT.test(`=${text}`);
}

/** Reads a profile as TuneD does: with Python's ConfigParser, `=` as the only delimiter, and duplicates allowed. */
export function parseIni(source: string): Ini {
  const drafts: Array<Omit<IniBlock, 'entries'> & { assignments: IniLine[][] }> = [];
  const errors: IniError[] = [];
  let open: IniLine[] | undefined;
  let openIndent = 0;

  for (const [index, raw] of source.split(/\r\n|\r|\n/).entries()) {
    const line = withoutComment(raw, index + 1);
    const indent = indentOf(raw);
    if (line.text === '') {
      if (line.comment === undefined) open?.push(line);
      continue;
    }
    if (open && indent > openIndent) {
      open.push(line);
      continue;
    }
    openIndent = indent;
    const bracket = line.text.startsWith('[') ? line.text.lastIndexOf(']') : -1;
    const block = drafts.at(-1);
    if (bracket > 1) {
      drafts.push({ name: line.text.slice(1, bracket), line: line.line, trailing: line.text.slice(bracket + 1), assignments: [] });
      open = undefined;
    } else if (!block) {
      errors.push({ ...line, kind: 'no-section' });
    } else if (!line.text.includes('=')) {
      errors.push({ ...line, kind: 'no-equals' });
    } else if (line.text.startsWith('=')) {
      errors.push({ ...line, kind: 'no-key' });
      open = undefined;
    } else {
      open = [line];
      block.assignments.push(open);
    }
  }
  const blocks = drafts.map(({ assignments, ...header }) => ({ ...header, entries: assignments.map(entryOf) }));
  const leaked = new Set(blocks.filter(({ name }) => name === DEFAULT_SECTION).flatMap(({ entries }) => entries));
  return { blocks, sections: sectionsOf(blocks), leaked, errors };
}

/** Whether a line's comment looks like the rest of its value. */
export function isCutShort({ text, comment }: IniLine): boolean {
  if (comment === undefined) return false;
  const leavesOpen = (opener: string, closer: string): boolean => opener === closer
    ? text.split(opener).length % 2 === 0 && comment.includes(closer)
    : text.split(opener).length > text.split(closer).length && comment.includes(closer);
  const looksLikeWord = /^#[^\s#>]/.test(comment) && !/=\s*[-<>]?\d+$/.test(text);
  return looksLikeWord || leavesOpen('"', '"') || leavesOpen("'", "'") || leavesOpen('${', '}');
}

/** A profile without its comments and layout. What a rule would point out, such as a repeated key, stays. */
export function tidy({ blocks }: Pick<Ini, 'blocks'>): string {
  const lineText = (line: IniLine, text: string): string => isCutShort(line) ? `${text} ${line.comment}` : text;
  const entryText = ({ key, value, lines: [first, ...rest] }: IniEntry): string[] => [
    lineText(first, `${key}=${value.split('\n', 1)[0]}`),
    ...rest.map(line => line.text && lineText(line, `  ${line.text}`)),
  ];
  return blocks.map(({ name, trailing, entries }) => [`[${name}]${trailing}`, ...entries.flatMap(entryText), ''].join('\n')).join('\n');
}

/** A profile, tidied, with one key set at the end of its section. A new `[main]` comes first, and any other section last. */
export function withEntry(source: string, name: string, key: string, value: string): string {
  const { blocks, sections } = parseIni(source);
  const [added] = parseIni(`[${name}]\n${key}=${value.replaceAll('\n', '\n  ')}`).blocks;
  const last = blocks.filter(block => block.name === name).at(-1);
  if (!last) return tidy({ blocks: name === 'main' ? [added, ...blocks] : [...blocks, added] });
  const previous = sections.get(name)?.entries.get(key);
  const edited = (block: IniBlock): IniBlock =>
    ({ ...block, entries: [...block.entries.filter(entry => entry !== previous), ...block === last ? added.entries : []] });
  return tidy({ blocks: blocks.map(block => block.name === name ? edited(block) : block) });
}

function indentOf(text: string): number {
  let indent = 0;
  while (indent < text.length && SPACE.test(text[indent])) indent++;
  return indent;
}

function withoutComment(raw: string, line: number): IniLine {
  const text = strip(raw);
  const start = text.startsWith(';') ? 0 : text.search(COMMENT);
  return start < 0 ? { line, text } : { line, text: strip(text.slice(0, start)), comment: text.slice(start) };
}

function entryOf(assignment: readonly IniLine[]): IniEntry {
  const lines = [...assignment];
  while (lines.at(-1)?.text === '') lines.pop();
  const [{ text, line }, ...rest] = lines;
  const equals = text.indexOf('=');
  const value = [strip(text.slice(equals + 1)), ...rest.map(next => next.text)].join('\n');
  return { key: strip(text.slice(0, equals)), value, line, lines };
}

function sectionsOf(blocks: readonly IniBlock[]): Map<string, IniSection> {
  const sections = new Map<string, IniSection & { entries: Map<string, IniEntry> }>();
  for (const { name, line, entries } of blocks) {
    const section = sections.get(name) ?? { name, line, entries: new Map<string, IniEntry>() };
    for (const entry of entries) section.entries.set(entry.key, entry);
    sections.set(name, section);
  }
  const defaults = [...sections.get(DEFAULT_SECTION)?.entries.values() ?? []].slice(0, MOST_DEFAULTS);
  sections.delete(DEFAULT_SECTION);
  for (const { entries } of sections.values()) {
    for (const entry of defaults) if (!entries.has(entry.key)) entries.set(entry.key, entry);
  }
  return sections;
}
