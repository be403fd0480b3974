import { Question } from './lookups';
import { controllerIn, Owner, Pod } from './pod';
import { amountIn, sizesFrom, sizesIn } from './sizes';
import { Field } from '../../../src/kube/field';
import { RESOURCES } from '../../../src/rightsizing/model/policy';
import { ApiAddress, apiPath } from '../../runtime/api-path';
import { Sizes } from '../control';

export type Workload = Pick<Owner, 'kind' | 'name'>;

/** Where a pod comes from. */
export interface Origin {
  /** The owner that users know: the Deployment, not the ReplicaSet. */
  readonly workload: Workload;

  /** The sizes that the pod was made from, by container. */
  readonly template?: ReadonlyMap<string, Sizes>;
}

/** All that the pod itself tells. */
export function evidentOrigin(pod: Pod): Origin {
  return { workload: pod.controller ?? { kind: 'Pod', name: pod.name } };
}

/** Nothing for a pod whose controller has no template that we know how to find. */
export function originQuestion(pod: Pod): Question<Origin> | undefined {
  const { controller, namespace } = pod;
  const address = controller && templateAddress(controller, pod.labels['controller-revision-hash']);
  if (!address) return undefined;
  const isRevision = address.resource === 'controllerrevisions';
  return {
    path: apiPath({ ...address, namespace }),
    uid: controller.uid,
    maxAgeSeconds: Infinity,
    keep(reply) {
      const above = controllerIn(reply.get('metadata'));
      // An owner that was deleted and made again may declare other sizes.
      if ((isRevision ? above?.uid : reply.get('metadata', 'uid').text) !== controller.uid) {
        throw new Error(`nothing that belongs to this pod's ${controller.kind}`);
      }
      const spec = (isRevision ? reply.get('data') : reply).get('spec', 'template', 'spec');
      const containers = [...spec.get('initContainers').items(), ...spec.get('containers').items()];
      const template = new Map(containers.map(each => [each.get('name').text ?? '', sizesIn(each.get('resources'))]));
      return { workload: above ?? controller, template };
    },
  };
}

/** The sizes that a namespace's LimitRanges give a container that names none. */
export function defaultsIn(limitRanges: readonly Field[]): Sizes {
  const limits = limitRanges.flatMap(range => range.get('spec', 'limits').items()).filter(limit => limit.get('type').text === 'Container');
  return sizesFrom((resource, setting) => limits
    .map(limit => amountIn(limit.get(setting === 'limit' ? 'default' : 'defaultRequest'), resource))
    .find(amount => amount !== undefined));
}

/** A template's sizes as the API server admits them. Only the values that the container has count, since none can be added. */
export function declaredSizes(template: Sizes, spec: Sizes, defaults: Sizes | undefined): Sizes {
  return sizesFrom((resource, setting) =>
    spec[resource][setting] && (template[resource][setting] ?? template[resource].limit ?? defaults?.[resource][setting]));
}

/** Whether a container has a value that its template does not explain. */
export function needsDefaults(template: Sizes, spec: Sizes): boolean {
  const declared = declaredSizes(template, spec, undefined);
  return RESOURCES.some(resource => (spec[resource].request && !declared[resource].request)
    || (spec[resource].limit && !declared[resource].limit));
}

/** A StatefulSet's or DaemonSet's own template may be newer than the pod, so the pod's revision is read. */
function templateAddress({ apiVersion, kind, name }: Owner, revision: string | undefined): ApiAddress | undefined {
  const revisions = { apiVersion, resource: 'controllerrevisions' };
  switch (`${apiVersion} ${kind}`) {
    case 'apps/v1 ReplicaSet': return { apiVersion, resource: 'replicasets', name };
    case 'batch/v1 Job': return { apiVersion, resource: 'jobs', name };
    case 'apps/v1 StatefulSet': return revision ? { ...revisions, name: revision } : undefined;
    case 'apps/v1 DaemonSet': return revision ? { ...revisions, name: `${name}-${revision}` } : undefined;
    default: return undefined;
  }
}
