import { ApiObject } from 'cdk8s';
import { clusterOf } from './settings';
import { Stage, stageOf } from './stages';

const SYNC_WAVE = 'argocd.argoproj.io/sync-wave';

/** Our workloads stay in wave 0, with users' own: a gated Job in an earlier wave would wait for its agent for ever. */
export function addSyncWave(object: ApiObject): void {
  const stage = stageOf(object) ?? Stage.WORKLOAD;
  if (!clusterOf(object).argoCdSyncWaves || stage === Stage.WORKLOAD) return;
  const { annotations } = object.metadata.toJson() as { annotations?: Record<string, string> };
  if (annotations?.[SYNC_WAVE] === undefined) object.metadata.addAnnotation(SYNC_WAVE, `${stage}`);
}
