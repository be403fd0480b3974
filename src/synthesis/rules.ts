import { ApiObject, App, YamlOutputType } from 'cdk8s';
import { Rule, Severity } from '../checks/engine/rule';
import { isOurs } from '../cluster/objects';
import { groupBy } from '../kube/json';
import { Manifest } from '../kube/manifest';
import { Violation } from '../kube/violation';

export const outputFileCollision: Rule = {
  id: 'app-output-file-collision',
  severity: Severity.ERROR,
  why: 'With one file per resource, cdk8s names each file by kind and name alone, and the later object overwrites the earlier.',
};

export const emptyTargetCluster: Rule = {
  id: 'app-empty-target-cluster',
  severity: Severity.WARNING,
  why: 'A TargetCluster describes only what is below it, so constructs beside it are built for the default cluster.',
};

/** The objects whose file would overwrite that of an earlier one, where either is ours. */
export function overwrittenFiles(
  app: App,
  objects: readonly ApiObject[],
): Array<{ object: ApiObject; violation: (manifest: Manifest) => Violation }> {
  const perChart = app.yamlOutputType === YamlOutputType.FOLDER_PER_CHART_FILE_PER_RESOURCE;
  if (!perChart && app.yamlOutputType !== YamlOutputType.FILE_PER_RESOURCE) return [];

  const stemOf = ({ kind, name }: ApiObject): string => `${kind}.${name}`.replace(/[^\w.-]/g, '');
  const files = groupBy(objects, object => `${perChart ? object.chart.node.path : ''}/${stemOf(object)}`);
  return [...files.values()].filter(sharing => sharing.some(isOurs)).flatMap(([first, ...later]) => later.map(object => ({
    object,
    violation: manifest => ({
      at: manifest.get('metadata', 'name'),
      message: `gives the file ${stemOf(object)}${app.outputFileExtension}, which ${first.node.path} is also written to`,
      fix: `rename one of them, or use YamlOutputType.${perChart ? 'FILE_PER_CHART' : 'FOLDER_PER_CHART_FILE_PER_RESOURCE'}`,
    }),
  })));
}

/** The rules on what only a construct tree shows. */
export const synthesisRules: readonly Rule[] = [outputFileCollision, emptyTargetCluster];
