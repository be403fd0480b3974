/** A matcher of exactly this text. PromQL reads a JSON string as JSON does. */
export function equals(label: string, value: string): string {
  return `${label}=${JSON.stringify(value)}`;
}

/** A matcher of exactly these texts. */
export function oneOf(label: string, values: readonly string[]): string {
  return `${label}=~${JSON.stringify(alternatives(values))}`;
}

/** A matcher of what starts with one of these texts. */
export function startsWithOneOf(label: string, prefixes: readonly string[]): string {
  return `${label}=~${JSON.stringify(`(?:${alternatives(prefixes)}).*`)}`;
}

function alternatives(texts: readonly string[]): string {
  return texts.map(text => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('|');
}

/** The samples from so many seconds ago until just before now. Without the offset, Prometheus 2 would count those at both ends. */
export function samplesOf(selector: string, seconds: number): string {
  return `${selector}[${Math.round(seconds * 1000)}ms] offset 1ms`;
}
