import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { mapAt } from './gated-job';
import { emitRaw, lazy, render } from '../../cluster/objects';
import { amend } from '../../cluster/users-workloads';
import { Label } from '../../kube/keys';
import { USUAL } from '../model/orders';
import { ITunedProfile } from '../props';

/** Its label selects nothing. It only marks the turn, which keeps other jobs off the nodes. */
const USUAL_PROFILE: ITunedProfile = { profileName: USUAL, nodeLabel: { key: 'cdk8s-efficiency/usual-profile', value: 'true' } };

/** What the name of a run adds to its job's. */
export const RUN_SUFFIX_LENGTH = '-000'.length;

/**
 * The runs of a comparison, of which the first is the job itself.
 *
 * Jobs that are made together take turns by name. Each round starts one profile later, so that none always follows the same other.
 */
export function runsOf(job: ApiObject, profiles: readonly ITunedProfile[], rounds: number): Array<[ApiObject, ITunedProfile]> {
  amend(job, manifest => {
    const [spec, labels] = [mapAt(manifest, 'spec'), mapAt(manifest, 'metadata', 'labels')];
    Object.assign(mapAt(spec, 'template', 'metadata', 'labels'), { [Label.COMPARISON]: job.name });
    if (Object.keys(labels).length > 0) labels[Label.COMPARISON] = job.name;
    // A Job's deadline would run while it waits for its turn, and its result is read from the Job once it has ended.
    if (spec.activeDeadlineSeconds !== undefined) mapAt(spec, 'template', 'spec').activeDeadlineSeconds ??= spec.activeDeadlineSeconds;
    delete spec.activeDeadlineSeconds;
    delete spec.ttlSecondsAfterFinished;
  });
  const contenders = [USUAL_PROFILE, ...profiles];
  return Array.from({ length: rounds * contenders.length }, (_, index) =>
    [index === 0 ? job : copyOf(job, index), contenders[(index + Math.floor(index / contenders.length)) % contenders.length]]);
}

function copyOf(job: ApiObject, index: number): ApiObject {
  const { apiVersion, kind } = job;
  const suffix = `${index}`.padStart(RUN_SUFFIX_LENGTH - 1, '0');
  const metadata = { name: `${job.name}-${suffix}`, namespace: job.metadata.namespace };
  const spec = lazy(() => render(job).spec);
  const copy = emitRaw(job.node.scope as Construct, `${job.node.id}-${suffix}`, { apiVersion, kind, metadata, spec });
  amend(copy, manifest => manifest.metadata = { ...mapAt(render(job), 'metadata'), name: metadata.name });
  return copy;
}
