import { ApiObject, ApiObjectMetadata } from 'cdk8s';
import { clusterOf } from './settings';
import { Stage, stageOf } from './stages';
import { sortedEntries } from '../kube/json';
import { SUBSTITUTE, SYNC_OPTIONS } from '../kube/keys';

const SYNC_WAVE = 'argocd.argoproj.io/sync-wave';

/** Our workloads stay in wave 0, with users' own: a gated Job in an earlier wave would wait for its agent for ever. */
export function addSyncWave(object: ApiObject): void {
  const stage = stageOf(object) ?? Stage.WORKLOAD;
  if (!clusterOf(object).argoCdSyncWaves || stage === Stage.WORKLOAD) return;
  const { annotations } = object.metadata.toJson() as ApiObjectMetadata;
  if (annotations?.[SYNC_WAVE] === undefined) object.metadata.addAnnotation(SYNC_WAVE, `${stage}`);
}

/** Has Argo CD and Flux leave an object on the cluster when it has left the manifests. The user's sync options stay. */
export function keepFromPruning({ metadata }: ApiObject, ...syncOptions: string[]): void {
  const { annotations } = metadata.toJson() as ApiObjectMetadata;
  metadata.addAnnotation(SYNC_OPTIONS, [annotations?.[SYNC_OPTIONS], 'Prune=false', ...syncOptions].filter(option => option).join(','));
  metadata.addAnnotation('kustomize.toolkit.fluxcd.io/prune', 'disabled');
}

/** Flux's `postBuild` would blank each `${name}` of a rendered object, and halve each `$$`. The user's own choice wins. */
export function optOutOfSubstitution(manifest: { metadata?: ApiObjectMetadata }): void {
  const { annotations, ...rest } = manifest.metadata ?? {};
  if ((annotations?.[SUBSTITUTE] ?? rest.labels?.[SUBSTITUTE]) !== undefined || !/\$[{$]/.test(JSON.stringify(manifest))) return;
  manifest.metadata = { annotations: Object.fromEntries(sortedEntries({ ...annotations, [SUBSTITUTE]: 'disabled' })), ...rest };
}
