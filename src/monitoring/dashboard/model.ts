import { capacityBands } from './capacity';
import { energyBands } from './energy';
import { DATASOURCE, laidOut } from './panels';
import { Contents, inCluster } from './queries';
import { Series } from '../model/names';

/** The dashboard's JSON, with a line for each panel, so that a diff shows which one changed. */
export function dashboardJson(uid: string, title: string, contents: Contents): string {
  const fields = {
    uid: JSON.stringify(uid),
    title: inertJson(title),
    tags: '["cdk8s-efficiency"]',
    schemaVersion: '39',
    time: '{"from":"now-24h","to":"now"}',
    templating: `{"list":${listOf(variables())}}`,
    panels: listOf(laidOut([...energyBands(contents), ...capacityBands(contents)])),
  };
  return `{\n${Object.entries(fields).map(([name, json]) => `  "${name}": ${json}`).join(',\n')}\n}\n`;
}

function variables(): object[] {
  // All is a pattern, not a list, so that it also matches series without the label.
  const choice = (name: string, label: string, series: string): object => ({
    name,
    label,
    type: 'query',
    datasource: DATASOURCE,
    query: `label_values(${series}, ${name})`,
    refresh: 2,
    sort: 1,
    multi: true,
    includeAll: true,
    allValue: '.*',
    current: { text: 'All', value: '$__all' },
  });
  // Either power or requests may be missing.
  const anyOf = (...series: string[]): string => `__name__=~"${series.join('|')}"`;
  return [
    { name: 'datasource', label: 'Data source', type: 'datasource', query: 'prometheus' },
    choice('cluster', 'Cluster', `{${anyOf(Series.NODE_WATTS, Series.NODE_ALLOCATABLE)}}`),
    choice('namespace', 'Namespace', inCluster('', anyOf(Series.NAMESPACE_WATTS, Series.NAMESPACE_REQUESTS))),
  ];
}

function listOf(items: readonly object[]): string {
  return `[\n${items.map(item => `    ${JSON.stringify(item)}`).join(',\n')}\n  ]`;
}

/** Text in which neither YAML nor a tool that substitutes `${…}` finds anything to read. */
function inertJson(text: string): string {
  return JSON.stringify(text).replace(/[$\u007F-\uFFFF]/g, character => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
