import { existsSync, readdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { ApiObject, App, Chart, Names, YamlOutputType } from 'cdk8s';
import { IConstruct } from 'constructs';
import { linearToJson } from './run';
import { clusterOf } from './settings';
import { groupBy } from '../kube/json';
import { isClusterScoped, Kind, knownKind } from '../kube/kinds';
import { WORKLOAD_KINDS } from '../kube/pods';

/** What is applied ahead of the rest. The numbers start file names. */
enum Stage { NAMESPACE = 0, PREREQUISITE = 1 }

/** What must be there when a pod starts. A claim is not: it may wait for its pod, and Argo CD would wait for it. */
const PREREQUISITES: readonly Kind[] = [
  'ServiceAccount', 'Role', 'RoleBinding', 'ClusterRole', 'ClusterRoleBinding', 'SecurityContextConstraints',
  'ValidatingAdmissionPolicy', 'ValidatingAdmissionPolicyBinding', 'NetworkPolicy', 'ConfigMap', 'Secret',
];

const SYNC_WAVE = 'argocd.argoproj.io/sync-wave';

/** Our workloads stay at 0, with users' own: a gated Job in an earlier wave would wait for its agent for ever. */
const WAVES: Record<Stage, string> = { [Stage.NAMESPACE]: '-2', [Stage.PREREQUISITE]: '-1' };

interface Named {
  readonly kind: string;
  readonly metadata: { readonly name?: string; readonly namespace?: string };
}

/** Our objects, and the charts and apps that hold any. */
const ordered = new WeakSet<IConstruct>();

/**
 * Has one of our objects written in an order in which it can be applied, whenever it was made.
 *
 * cdk8s's dependencies would not do: file-per-resource output ignores them, and each is resolved again for every chart of a fleet.
 */
export function keepInApplyOrder(object: ApiObject): void {
  ordered.add(object);
  if (clusterOf(object).argoCdSyncWaves) addSyncWave(object);

  const { chart } = object;
  if (ordered.has(chart)) return;
  ordered.add(chart);
  const toJson = linearToJson(chart) as () => Named[];
  chart.toJson = (): Named[] => inApplyOrder(chart, toJson());

  const app = App.of(chart);
  if (ordered.has(app)) return;
  ordered.add(app);
  const synth = app.synth.bind(app);
  app.synth = (): void => {
    synth();
    numberFiles(app);
  };
}

function addSyncWave(object: ApiObject): void {
  const stage = stageOf(object);
  const { annotations } = object.metadata.toJson() as { annotations?: Record<string, string> };
  if (stage !== undefined && annotations?.[SYNC_WAVE] === undefined) object.metadata.addAnnotation(SYNC_WAVE, WAVES[stage]);
}

/** Namespaces move to the front, and a construct's prerequisites to before its first workload. Nothing else moves. */
function inApplyOrder(chart: Chart, manifests: readonly Named[]): Named[] {
  const written = new Set(manifests.map(keyOf));
  // A patch or a resolver may have renamed it. Only then is it rendered again.
  const writtenKey = (object: ApiObject): string => written.has(keyOf(object)) ? keyOf(object) : keyOf(object.toJson() as Named);
  const objects = new Map(objectsToOrder(chart).filter(object => object.chart === chart).map(object => [writtenKey(object), object]));
  const firstWorkloads = new Map<IConstruct | undefined, number>();
  const placeOf = (object: ApiObject | undefined, index: number): number => {
    if (!object) return index;
    if (runsPods(object)) {
      for (const scope of object.node.scopes) if (!firstWorkloads.has(scope)) firstWorkloads.set(scope, index);
    }
    const stage = stageOf(object);
    // What a user made depend on something else stays behind it.
    if (stage === undefined || object.node.dependencies.some(dependency => Chart.of(dependency) === chart)) return index;
    return stage === Stage.NAMESPACE ? -1 : (firstWorkloads.get(object.node.scope) ?? index) - 0.5;
  };
  return manifests
    .map((manifest, index) => ({ manifest, place: placeOf(objects.get(keyOf(manifest)), index) }))
    .sort((left, right) => left.place - right.place)
    .map(({ manifest }) => manifest);
}

/** kubectl reads a folder by file name, and cdk8s names each file after its kind, so a DaemonSet would precede its Namespace. */
function numberFiles(app: App): void {
  const inFolders = app.yamlOutputType === YamlOutputType.FOLDER_PER_CHART_FILE_PER_RESOURCE;
  if (!inFolders && app.yamlOutputType !== YamlOutputType.FILE_PER_RESOURCE) return;

  // Charts that depend on each other get a number before their name.
  const numbered = groupBy(readdirSync(app.outdir), folder => folder.replace(/^\d{4}-/, ''));
  const foldersOf = (name: string): string[] => numbered.get(name) ?? [name];
  for (const object of objectsToOrder(app)) {
    const stage = stageOf(object);
    if (stage === undefined) continue;
    const { kind, metadata } = object.toJson() as Named;
    const file = `${kind}.${metadata.name}`.replace(/[^\w.-]/g, '') + app.outputFileExtension;
    for (const folder of inFolders ? foldersOf(Names.toDnsLabel(object.chart)) : ['']) {
      const written = join(app.outdir, folder, file);
      if (existsSync(written)) renameSync(written, join(app.outdir, folder, `${stage}-${file}`));
    }
  }
}

/** Our objects, and users' Namespaces that hold any of them. */
function objectsToOrder(scope: IConstruct): ApiObject[] {
  const objects = scope.node.findAll().filter(construct => construct instanceof ApiObject);
  const inUse = new Set(objects.filter(object => ordered.has(object)).map(({ metadata }) => metadata.namespace));
  return objects.filter(object => ordered.has(object) || (stageOf(object) === Stage.NAMESPACE && inUse.has(object.name)));
}

function stageOf({ apiVersion, kind }: ApiObject): Stage | undefined {
  const known = knownKind(apiVersion, kind);
  if (known === 'Namespace') return Stage.NAMESPACE;
  return known && PREREQUISITES.includes(known) ? Stage.PREREQUISITE : undefined;
}

function runsPods({ apiVersion, kind }: ApiObject): boolean {
  const known = knownKind(apiVersion, kind);
  return known !== undefined && (known === 'OpenTelemetryCollector' || WORKLOAD_KINDS.includes(known));
}

function keyOf({ kind, metadata }: Named): string {
  return `${kind}/${isClusterScoped(kind) ? '' : metadata?.namespace}/${metadata?.name}`;
}
