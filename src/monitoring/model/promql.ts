/** One rule of a Prometheus rule file. */
export interface RecordingRule {
  readonly record: string;
  readonly expr: string;
  readonly labels?: Record<string, string>;
}

/** A label list. Each keeps `cluster`, so that the rules also work where a fleet's series meet. */
export function labelList(labels: readonly string[]): string {
  return `(${['cluster', ...labels].join(', ')})`;
}

export function sumBy(labels: readonly string[], vector: string): string {
  return `sum by ${labelList(labels)} (${vector})`;
}

/** Of two programs that report the same thing, or two scrapes of one program, this keeps one. */
export function onceBy(labels: readonly string[], vector: string): string {
  return `max by ${labelList(labels)} (${vector})`;
}

/** Adds up within one scrape, whatever labels tell it from others. */
export function sumWithout(labels: readonly string[], vector: string): string {
  return `sum without (${labels.join(', ')}) (${vector})`;
}

/** Joins vectors with a binary operator, which may have an `on` clause. */
export function joined(operator: string, ...vectors: string[]): string {
  return vectors.join(` ${operator} `);
}

export function rate(counter: string): string {
  return `rate(${counter}[5m])`;
}

/** A subquery's range, a millisecond short: Prometheus 2 would take a sample at each end, and Prometheus 3 at one. */
export function justUnder(minutes: number): string {
  return `${minutes - 1}m59s999ms`;
}

/** One vector from several, with each one's key as a label. */
export function union(label: string, vectors: Record<string, string>): string {
  return joined('or', ...Object.entries(vectors).map(([key, vector]) => `label_replace(${vector}, "${label}", "${key}", "", "")`));
}

/** Sets labels from others, where those are present. */
export function copying(sources: Record<string, string>, vector: string): string {
  return Object.entries(sources)
    .reduce((inner, [label, source]) => `label_replace(${inner}, "${label}", "$1", "${source}", "(.+)")`, vector);
}

/** Sets a label to the first of several that is present. */
export function withFirstOf(label: string, sources: readonly string[], vector: string): string {
  const all = `label_join(${vector}, "${label}", ";", ${sources.map(source => `"${source}"`).join(', ')})`;
  return `label_replace(${all}, "${label}", "$1", "${label}", ";*([^;]*).*")`;
}

/** An agent's series under its own labels, even from a job without `honor_labels`, which renames them. */
export function withOwn(labels: readonly string[], vector: string): string {
  return copying(Object.fromEntries(labels.map(label => [label, `exported_${label}`])), vector);
}

/** The operator `and`, `or`, `unless` or one of arithmetic, matching on some labels. */
export function on(operator: string, ...labels: string[]): string {
  return `${operator} on ${labelList(labels)}`;
}

/** One for each set of these labels that has a series. */
export function present(labels: readonly string[], vector: string): string {
  return `group by ${labelList(labels)} (${vector})`;
}

/** A Kubernetes label's key, as Prometheus's service discovery spells it. */
export function sanitized(key: string): string {
  return key.replace(/\W/g, '_');
}

/** A Kubernetes label's key, as kube-state-metrics spells it. */
export function stateLabel(key: string): string {
  return `label_${sanitized(key).replace(/([a-z0-9])([A-Z])/g, '$1_$2').toLowerCase()}`;
}
