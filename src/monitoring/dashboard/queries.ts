import { EnergyFactors } from '../model/settings';

/** What some panels need, and a cluster may lack. */
export type PanelSource = 'kepler' | 'requests' | 'right-sizer' | 'teams';

/** What there is to show. */
export interface Contents extends EnergyFactors {
  readonly has: (source: PanelSource) => boolean;
}

/** A series within the clusters that the viewer has chosen. Grafana escapes the variable's values. */
export function inCluster(series: string, ...matchers: string[]): string {
  return `${series}{${['cluster=~"$cluster"', ...matchers].join(', ')}}`;
}

/** A series within the chosen clusters and namespaces. */
export function inNamespace(series: string, ...matchers: string[]): string {
  return inCluster(series, 'namespace=~"$namespace"', ...matchers);
}

export const CPU = 'resource="cpu"';
export const MEMORY = 'resource="memory"';
