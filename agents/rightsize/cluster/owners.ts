import { asName, MOST_CONTAINERS } from './bounds';
import { Question, unlessMissing } from './lookups';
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
    namespace,
    uid: controller.uid,
    maxAgeSeconds: Infinity,
    async read(api, request) {
      const reply = Field.of(await api.get(request).catch(unlessMissing));
      const above = controllerIn(reply.get('metadata'));
      // An owner that was deleted and made again may declare other sizes.
      if ((isRevision ? above?.uid : reply.get('metadata', 'uid').text) !== controller.uid) {
        throw new Error(`nothing that belongs to this pod's ${controller.kind}`);
      }
      const spec = (isRevision ? reply.get('data') : reply).get('spec', 'template', 'spec');
      const containers = [...spec.get('initContainers').items(), ...spec.get('containers').items()].slice(0, MOST_CONTAINERS);
      const template = new Map(containers.map(each => [asName(each.get('name').text) ?? '', sizesIn(each.get('resources'))]));
      return { workload: above ?? controller, template };
    },
  };
}

/** The sizes that each LimitRange gives a container that names none. */
export function defaultsIn(limitRanges: readonly Field[]): Sizes[] {
  return limitRanges.flatMap(range => range.get('spec', 'limits').items().find(limit => limit.get('type').text === 'Container') ?? [])
    .map(limit => sizesFrom((resource, setting) => amountIn(limit.get(setting === 'limit' ? 'default' : 'defaultRequest'), resource)));
}

/** A template's sizes as the API server admits them. Only the values that the container has count, since none can be added. */
export function declaredSizes(template: Sizes, spec: Sizes, defaults: readonly Sizes[] = []): Sizes {
  return sizesFrom((resource, setting) => spec[resource][setting]
    && (template[resource][setting] ?? template[resource].limit ?? defaults.map(each => each[resource][setting]).find(amount => amount)));
}

/** Whether a container has a value that its template does not explain. */
export function needsDefaults(template: Sizes, spec: Sizes): boolean {
  const declared = declaredSizes(template, spec);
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
