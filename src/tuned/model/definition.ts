import { expansionsIn, INNER } from './expansions';
import { Ini, IniEntry, IniError, IniSection, parseIni, strip } from './ini';
import { MAIN } from './plugins';
import { Field, Path } from '../../kube/field';
import { Violation } from '../../kube/violation';
import { show } from '../../kube/wording';

/** One item of `[main] include`. */
export interface Include {
  /** Without the `-` of an optional one. */
  readonly name: string;
  readonly optional: boolean;

  /** A function on the node decides the name. */
  readonly computed: boolean;
}

/** One item of a Tuned's `spec.profile`, parsed. */
export class Definition {
  public readonly name: string;
  public readonly data: Field;
  public readonly ini: Ini;
  public readonly includes: readonly Include[];

  /** Every section but `[main]`. */
  public readonly units: readonly IniSection[];

  public constructor(public readonly item: Field) {
    this.name = item.get('name').text ?? '';
    this.data = item.get('data');
    this.ini = parseIni(this.data.text ?? '');
    this.includes = includesIn(this.ini);
    this.units = [...this.ini.sections.values()].filter(({ name }) => name !== MAIN);
  }

  /** A problem on a line of the text. The path is the section and the key, as far as they are known. */
  public problem(line: number, path: Path, message: string, fix: string): Violation {
    const at = this.data.embed(undefined, { lineOf: () => line }).get(...path);
    return { at, message: `in profile ${show(this.name)} ${message}`, fix };
  }

  /** A problem with the `include` line. */
  public includeProblem(message: string, fix: string): Violation {
    return this.problem(includeEntry(this.ini)?.line ?? 1, [MAIN, 'include'], message, fix);
  }
}

export function definitionsIn(tuned: Field): Definition[] {
  return tuned.get('spec', 'profile').items().map(item => new Definition(item));
}

export function includeEntry({ sections }: Ini): IniEntry | undefined {
  return sections.get(MAIN)?.entries.get('include');
}

export function includesIn(ini: Ini): Include[] {
  const entry = includeEntry(ini);
  if (!entry) return [];
  return expansionsIn(entry.value).outline.split(/[,;]/).map(strip).map(item => ({
    name: item.replace(/^-/, ''),
    optional: item.startsWith('-'),
    computed: item.includes(INNER),
  }));
}

/** What is wrong with a line that TuneD cannot parse, and its fix. */
export function describeIniError({ kind, text }: IniError): [string, string] {
  const has = `has the line ${show(text)}`;
  if (text.startsWith('\uFEFF')) return [`${has}, which starts with a byte order mark`, 'remove that invisible character'];
  if (text.startsWith('[')) return [`${has}, which is not a whole section header`, 'write it like [sysctl]'];
  if (kind === 'no-section') return [`${has} before any section`, 'start with a header such as [main], on a line of its own'];
  if (kind === 'no-key') return [`${has}, with no key before "="`, 'write it as key=value'];
  const [, key, value] = /^([\w./-]+)(?::\s*|\s+)(.+)$/.exec(text) ?? [];
  const fix = key ? `write ${show(`${key}=${value}`)}` : 'write it as key=value, or start it with "#"';
  return [`${has}, with no "=", the only delimiter that TuneD takes`, fix];
}
