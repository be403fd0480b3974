export interface Expansions {
  /** The text between the braces of each `${…}` that is not escaped, with inner ones reduced to `INNER`. */
  readonly bodies: readonly string[];

  /** The value with each outermost expansion reduced to `INNER`. */
  readonly outline: string;

  /** The brace that has no partner, if there is one. */
  readonly unpaired?: '${' | '}';
}

/** Stands for text that only a node can compute. */
export const INNER = '${…}';

/** The built-in functions of TuneD 2.28, with the least and the most arguments that each takes. */
export const FUNCTIONS: ReadonlyMap<string, readonly [number, number]> = new Map(Object.entries<[number, number]>({
  assertion: [3, 3],
  assertion_non_equal: [3, 3],
  calc_isolated_cores: [0, 1],
  check_net_queue_count: [1, 1],
  cpuinfo_check: [2, Infinity],
  cpulist2devs: [0, Infinity],
  cpulist2hex: [0, Infinity],
  cpulist2hex_invert: [0, Infinity],
  cpulist_invert: [0, Infinity],
  cpulist_online: [0, Infinity],
  cpulist_pack: [0, Infinity],
  cpulist_present: [0, Infinity],
  cpulist_unpack: [0, Infinity],
  exec: [1, Infinity],
  hex2cpulist: [1, 1],
  intel_recommended_pstate: [0, Infinity],
  kb2s: [1, 1],
  log: [1, Infinity],
  lscpu_check: [2, Infinity],
  package2cpus: [0, Infinity],
  package2uncores: [0, Infinity],
  regex_search_ternary: [4, 4],
  s2kb: [1, 1],
  strip: [1, Infinity],
  virt_check: [2, 2],
}));

/** Python's `\w+`. */
export function isVariableName(text: string): boolean {
  return /^[\p{L}\p{N}_]+$/u.test(text);
}

/** Pairs braces as TuneD does: `${` opens, any `}` closes, and a backslash before `${` makes the pair text. */
export function expansionsIn(value: string): Expansions {
  const bodies: string[] = [];
  const top = { text: '', escaped: false };
  const open: Array<typeof top> = [];
  let stray = false;
  for (const token of value.split(/(\\?\$\{|\})/)) {
    const closed = token === '}' ? open.pop() : undefined;
    const current = open.at(-1) ?? top;
    if (token.endsWith('${')) {
      open.push({ text: '', escaped: token !== '${' });
    } else if (closed) {
      if (!closed.escaped) bodies.push(closed.text);
      current.text += INNER;
    } else {
      stray ||= token === '}';
      current.text += token;
    }
  }
  if (open.length > 0) return { bodies, outline: top.text + INNER, unpaired: '${' };
  return { bodies, outline: top.text, unpaired: stray ? '}' : undefined };
}

/** The names of the variables that a value uses. */
export function variablesIn(value: string): string[] {
  return value.includes('${') ? expansionsIn(value).bodies.filter(isVariableName) : [];
}
