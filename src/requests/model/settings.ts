/** A watch is renewed three times in this span, and lasts at least a second. */
export const STALE_AFTER_SECONDS = { fallback: 120, minimum: 3, maximum: 24 * 3600 };

/** The node gauges' own labels, those that Prometheus attaches to every target, and those by which the rules join them to Kepler's. */
const TAKEN_LABELS = ['node', 'daemonset', 'resource', 'unit', 'job', 'instance', 'le', 'quantile', 'cluster', 'exported_node'];

/** Why a name cannot label the node gauges, if it cannot. */
export function labelNameFault(name: string): string | undefined {
  if (TAKEN_LABELS.includes(name)) return 'is taken';
  return /^[a-z][a-z0-9_]*$/.test(name) ? undefined : 'is not in snake case';
}
