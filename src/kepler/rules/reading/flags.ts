import { Word } from './command';
import { Field } from '../../../kube/field';

/** The library that reads a program's flags: the eBPF collector's, the power monitor's, or the Python programs'. */
export type FlagSyntax = 'go' | 'kingpin' | 'click';

export interface Flag {
  /** Without dashes, and in its long form. */
  readonly name: string;

  /** As given, without a value. */
  readonly written: string;
  readonly at: Field;
  readonly isSwitch: boolean;

  /** Whether the value follows an equals sign. */
  readonly inline: boolean;

  /** As written, and `true` or `false` for a bare switch. Unset when it is missing. */
  readonly raw?: string;

  /** Unset when it is missing, or known only at run time. */
  readonly value?: string;
}

export interface Arguments {
  readonly flags: readonly Flag[];

  /** The first word that is no flag, with the flag before it and the words that are lost after it. */
  readonly stray?: { readonly word: Word; readonly after?: Flag; readonly rest: readonly Word[] };

  /** False when a variable may hold more flags. */
  readonly complete: boolean;
}

/** What klog adds to the eBPF collector's own flags. */
export const KLOG_SWITCHES = ['add_dir_header', 'alsologtostderr', 'logtostderr', 'one_output', 'skip_headers', 'skip_log_headers'];
export const KLOG_OPTIONS = ['log_backtrace_at', 'log_dir', 'log_file', 'log_file_max_size', 'stderrthreshold', 'vmodule'];

const SWITCHES: Record<FlagSyntax, RegExp> = {
  go: new RegExp(`^(?:enable-.*|expose-.*|disable-.*|apiserver|${KLOG_SWITCHES.join('|')})$`),
  kingpin: /^(?:.*\.enabled?|debug\.pprof|exporter\.(?:stdout|prometheus))$/,
  click: /^help$/,
};

const CLICK_SHORT_FLAGS = new Map([['-l', 'log-level'], ['-c', 'config-dir']]);

export function parseArguments(words: readonly Word[], syntax: FlagSyntax): Arguments {
  const flags: Flag[] = [];
  const remaining = [...words];
  let complete = true;
  for (let word = remaining.shift(); word; word = remaining.shift()) {
    const [, written, inline] = /^(--?[^-=$][^=$]*)(?:=([^]*))?$/.exec(word.text) ?? [];
    if (written) flags.push(readFlag(syntax, word, written, inline, remaining));
    else if (word.dynamic) complete = false;
    else return { flags, complete, stray: complete ? { word, after: flags.at(-1), rest: remaining } : undefined };
  }
  return { flags, complete };
}

/** What Go's `strconv.ParseBool` makes of a text. */
export function goBoolean(text: string | undefined): boolean | undefined {
  if (/^(?:1|t|T|true|True|TRUE)$/.test(text ?? '')) return true;
  return /^(?:0|f|F|false|False|FALSE)$/.test(text ?? '') ? false : undefined;
}

function readFlag(syntax: FlagSyntax, word: Word, written: string, inline: string | undefined, remaining: Word[]): Flag {
  const negated = syntax === 'kingpin' && written.startsWith('--no-') && SWITCHES.kingpin.test(written.slice('--no-'.length));
  const long = syntax === 'click' ? CLICK_SHORT_FLAGS.get(written) : undefined;
  const name = long ?? written.replace(negated ? /^--no-/ : /^--?/, '');
  const isSwitch = SWITCHES[syntax].test(name);
  const flag = { name, written, at: word.at, isSwitch, inline: inline !== undefined };

  if (inline !== undefined) return { ...flag, raw: inline, value: word.dynamic ? undefined : inline };
  if (isSwitch) return { ...flag, raw: String(!negated), value: String(!negated) };
  const next = /^--?[a-z]/i.test(remaining[0]?.text ?? '') ? undefined : remaining.shift();
  return { ...flag, raw: next?.text, value: next?.dynamic ? undefined : next?.text };
}
