import { ApiObject, App, Chart, Names, YamlOutputType } from 'cdk8s';
import { IConstruct } from 'constructs';
import { chartsBefore } from './apply-order';
import { Reported } from './inspection';
import { findingAt } from './report';
import { Finding, Rule, Severity } from '../checks/engine/rule';
import { isOurs } from '../cluster/objects';
import { clusterScopeOf } from '../cluster/settings';
import { Stage, stageOf } from '../cluster/stages';
import { groupBy } from '../kube/json';
import { isClusterScoped } from '../kube/kinds';
import { show } from '../kube/wording';

const outputFileCollision: Rule = {
  id: 'app-output-file-collision',
  severity: Severity.ERROR,
  why: 'With one file per resource, cdk8s names each file by kind and name alone, and the later object overwrites the earlier.',
};

const emptyTargetCluster: Rule = {
  id: 'app-empty-target-cluster',
  severity: Severity.WARNING,
  why: 'A TargetCluster describes only what is below it, so constructs beside it are built for the default cluster.',
};

const namespaceMadeLater: Rule = {
  id: 'app-namespace-made-later',
  severity: Severity.WARNING,
  why: 'kubectl applies the charts one after another, and refuses an object whose Namespace is not there yet.',
};

/** The rules on what only a construct tree shows. */
export const synthesisRules: readonly Rule[] = [outputFileCollision, emptyTargetCluster, namespaceMadeLater];

export function emptyClusters(construct: IConstruct): Finding[] {
  if (clusterScopeOf(construct) !== construct || construct.node.children.length > 0) return [];
  return [findingAt(construct, emptyTargetCluster, 'holds no construct, so its settings apply to nothing',
    'pass it as the scope of your charts or constructs')];
}

/** The objects whose file would overwrite that of an earlier one, where either is ours. */
export function overwrittenFiles(app: App, objects: readonly ApiObject[]): Reported[] {
  const perChart = app.yamlOutputType === YamlOutputType.FOLDER_PER_CHART_FILE_PER_RESOURCE;
  if (!perChart && app.yamlOutputType !== YamlOutputType.FILE_PER_RESOURCE) return [];

  const stemOf = ({ kind, name }: ApiObject): string => `${kind}.${name}`.replace(/[^\w.-]/g, '');
  const files = groupBy(objects, object => `${perChart ? object.chart.node.path : ''}/${stemOf(object)}`);
  return [...files.values()].filter(sharing => sharing.some(isOurs)).flatMap(([first, ...later]) => later.map(object => ({
    object,
    rule: outputFileCollision,
    violation: manifest => ({
      at: manifest.get('metadata', 'name'),
      message: `gives the file ${stemOf(object)}${app.outputFileExtension}, which ${first.node.path} is also written to`,
      fix: `rename one of them, or use YamlOutputType.${perChart ? 'FILE_PER_CHART' : 'FOLDER_PER_CHART_FILE_PER_RESOURCE'}`,
    }),
  })));
}

/** Of one boundary's objects, the first of ours in each chart and namespace that is applied before the chart that makes the Namespace. */
export function aheadOfNamespace(objects: readonly ApiObject[]): Reported[] {
  const namespaces = groupBy(objects.filter(object => stageOf(object) === Stage.NAMESPACE), ({ name }) => name);
  const ours = objects.filter(object => isOurs(object) && !isClusterScoped(object.kind));
  return [...groupBy(ours, ({ chart, metadata }) => `${chart.node.path} ${metadata.namespace}`).values()].flatMap(([object]) => {
    const makers = namespaces.get(object.metadata.namespace ?? '')?.map(({ chart }) => chart) ?? [];
    if (makers.length === 0 || makers.includes(object.chart) || makers.some(maker => isAppliedBefore(maker, object.chart))) return [];
    return {
      object,
      rule: namespaceMadeLater,
      violation: manifest => ({
        at: manifest.get('metadata', 'namespace'),
        message: `is ${show(manifest.namespace)}, a Namespace that the chart ${makers[0].node.path} makes only later`,
        fix: `pass that chart to addDependency() of the chart ${object.chart.node.path}`,
      }),
    };
  });
}

/** Without a dependency, charts follow each other as they were made, or by the names of their files if no chart has one. */
function isAppliedBefore(one: Chart, other: Chart): boolean {
  if (chartsBefore(other).has(one)) return true;
  if (chartsBefore(one).has(other)) return false;
  const app = App.of(one);
  const charts = app.node.findAll().filter(construct => construct instanceof Chart);
  const byName = app.yamlOutputType !== YamlOutputType.FILE_PER_APP && charts.every(chart => chartsBefore(chart).size === 0);
  return byName ? Names.toDnsLabel(one) < Names.toDnsLabel(other) : charts.indexOf(one) < charts.indexOf(other);
}
