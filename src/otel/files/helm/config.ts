import { Release } from './release';
import { refuse } from '../../../document/error';
import { Field } from '../../../kube/field';
import { Version } from '../../../kube/version';
import { baseConfigIn, CHART_SIGNALS, renderedConfig } from '../../model/chart/config';
import { CHART } from '../../model/chart/defaults';
import { definedComponents, ofType } from '../../model/facts/components';
import { containerLogs } from '../../model/facts/node-paths';
import { merged, nested, Settings } from '../../model/settings';
import { readConfig, readWholeConfig } from '../config';

/** The config that the chart would render, for our workload of that name. */
export function releaseConfig(release: Release, version: Version | undefined, workload: string): Settings {
  const telemetry = release.at.get('internalTelemetryViaOTLP');
  for (const signal of CHART_SIGNALS.map(name => telemetry.get(name)).filter(each => each.get('enabled').boolean)) {
    if (signal.get('endpoint').text || telemetry.get('endpoint').text) continue;
    refuse(signal.get('endpoint'), 'is missing', 'say where the collector sends its own telemetry');
  }
  const base = baseConfigIn(release.at);
  return readWholeConfig(base.embed(withoutOwnLogs(renderedConfig(readConfig(base), release, version), release, workload)));
}

/** A receiver that leaves out the logs of the release's pods must leave out those of ours, or each line would beget another. */
function withoutOwnLogs(config: Settings, { namespace, fullname, name }: Release, workload: string): Settings {
  const ours = containerLogs(namespace, workload, CHART.Name);
  return ofType(definedComponents(Field.of(config)), 'receivers', 'file_log').reduce((sum, { id, body }) => {
    const excluded = body.get('exclude').texts();
    const skipsRelease = excluded.some(pattern => pattern.includes(fullname) || pattern.includes(name));
    return skipsRelease ? merged(sum, nested(['receivers', id, 'exclude'], [...excluded, ours])) : sum;
  }, config);
}
