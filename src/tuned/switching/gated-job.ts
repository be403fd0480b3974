import { Switch } from './options';
import { amend } from '../../cluster/users-workloads';
import { Field } from '../../kube/field';
import { isRecord, nonEmpty } from '../../kube/json';
import { Annotation, PROFILE_GATE } from '../../kube/keys';
import { switcherLabels, SwitcherName, writeRequest } from '../model/orders';

type Json = Record<string, unknown>;

/** Has a Job or CronJob wait for its profile. */
export function gateJob({ job, order, deadlineSeconds }: Switch, switcher: SwitcherName): void {
  amend(job, manifest => {
    const eachJob = job.kind === 'CronJob' ? mapAt(manifest, 'spec', 'jobTemplate') : manifest;
    const template = mapAt(eachJob, 'spec', 'template');
    const podLabels = Object.assign(mapAt(template, 'metadata', 'labels'), switcherLabels(switcher));
    const jobLabels = mapAt(eachJob, 'metadata', 'labels');
    // Kubernetes gives a Job without labels those of its pods, and ours must not take that away.
    Object.assign(jobLabels, nonEmpty(jobLabels) ? switcherLabels(switcher) : podLabels);
    mapAt(template, 'metadata', 'annotations')[Annotation.PROFILE_REQUEST] = writeRequest(order);
    if (deadlineSeconds) mapAt(eachJob, 'spec').activeDeadlineSeconds ??= deadlineSeconds;

    const otherGates = Field.of(template).get('spec', 'schedulingGates').items().filter(gate => gate.get('name').text !== PROFILE_GATE);
    mapAt(template, 'spec').schedulingGates = [...otherGates.map(({ value }) => value), { name: PROFILE_GATE }];
  });
}

/** The map at a path, which is made where it is missing. */
export function mapAt(root: Json, ...path: string[]): Json {
  return path.reduce((parent, key) => {
    const child = parent[key];
    return isRecord(child) ? child : parent[key] = {};
  }, root);
}
