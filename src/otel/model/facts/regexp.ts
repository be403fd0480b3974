/** A regular expression with a letter in the place of each escape and each class. */
export function outlineOf(pattern: string): string {
  return pattern.replace(/\\Q[^]*?(\\E|$)|\\[^]|\[\^?\]?(\[:\^?\w+:\]|\\[^]|[^\]\\])*\]/g, 'x');
}

/** Why Go surely refuses a regular expression. It knows the common faults only. */
export function regexpFault(pattern: string): string | undefined {
  const bare = outlineOf(pattern);
  if (/\(\?<?[=!]/.test(bare)) return 'Go has no lookahead or lookbehind';
  if (/(^|[(|])[*+]/.test(bare)) return 'a "*" or "+" has nothing to repeat';
  if (bare.includes('[')) return 'a "[" is not closed';
  return bare.split('(').length === bare.split(')').length ? undefined : 'its parentheses do not match';
}
