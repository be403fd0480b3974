import { createHash } from 'node:crypto';
import { ApiObject, ApiObjectMetadata, ApiObjectProps, Lazy } from 'cdk8s';
import type { k8s } from 'cdk8s-plus-27';
import { Construct, IConstruct } from 'constructs';
import { addSyncWave, optOutOfSubstitution } from './gitops';
import { mirrorImages } from './mirror';
import { Note } from './note';
import { propsOf } from './props';
import { refusePlainSecret } from './secrets';
import { keepTextAsText } from './yaml-text';
import { Source } from '../kube/field';
import { canonicalJson } from '../kube/json';
import { apiVersionOf, isClusterScoped, Kind } from '../kube/kinds';
import { Manifest } from '../kube/manifest';
import { Wire } from '../kube/shapes';

interface Bodies {
  ClusterRole: k8s.KubeClusterRoleProps;
  ClusterRoleBinding: k8s.KubeClusterRoleBindingProps;
  ConfigMap: k8s.KubeConfigMapProps;
  DaemonSet: k8s.KubeDaemonSetProps;
  Deployment: k8s.KubeDeploymentProps;
  HorizontalPodAutoscaler: k8s.KubeHorizontalPodAutoscalerV2Props;
  Namespace: k8s.KubeNamespaceProps;
  NetworkPolicy: k8s.KubeNetworkPolicyProps;
  PersistentVolumeClaim: k8s.KubePersistentVolumeClaimProps;
  PodDisruptionBudget: k8s.KubePodDisruptionBudgetProps;
  Role: k8s.KubeRoleProps;
  RoleBinding: k8s.KubeRoleBindingProps;
  Service: k8s.KubeServiceProps;
  ServiceAccount: k8s.KubeServiceAccountProps;
  StatefulSet: k8s.KubeStatefulSetProps;
}

/** An object's fields beside `apiVersion`, `kind` and `metadata`. Custom resources state their type with `satisfies`. */
export type Body<K extends Kind> = K extends keyof Bodies ? Wire<Omit<Bodies[K], 'metadata'>> : object;

const EMITTED = new Note<true>('emitted');

/** Adds an object of a known kind, at its current API version. */
export function emit<K extends Kind>(scope: Construct, id: string, kind: K, metadata: ApiObjectMetadata, body: Body<K>): ApiObject {
  return emitRaw(scope, id, { apiVersion: apiVersionOf(kind), kind, metadata, ...body });
}

/** Adds an object as it is, such as one from a user's file. */
export function emitRaw(scope: Construct, id: string, manifest: ApiObjectProps): ApiObject {
  refusePlainSecret(new Manifest(manifest, placeOf(scope)));
  const object = new PlainObject(scope, id, manifest);
  EMITTED.add(object, true);
  addSyncWave(object);
  return object;
}

/** Whether one of our constructs made the object. */
export function isOurs(object: ApiObject): object is PlainObject {
  return EMITTED.isOn(object);
}

/** The objects at or below a construct, whoever made them. */
export function objectsIn(scope: IConstruct): ApiObject[] {
  return scope.node.findAll().filter(construct => construct instanceof ApiObject);
}

/** An object as synthesis would write it, users' patches included. */
export function render(object: ApiObject): Record<string, unknown> {
  return object.toJson() as Record<string, unknown>;
}

/** At synthesis, a construct's path stands where a file's name does on disk. */
export function placeOf(construct: IConstruct): Source {
  return { file: construct.node.path || 'the app', lineOf: () => undefined };
}

/** A value inside an object's body that is computed at synthesis. */
export function lazy<T>(produce: () => T): T {
  return Lazy.any({ produce }) as T;
}

/** For a pod template: changes whenever the data of one of these ConfigMaps does, by a patch too. */
export function checksumOf(...configMaps: ApiObject[]): string {
  return lazy(() => {
    const contents = configMaps.map(render).map(({ data, binaryData }) => ({ data, binaryData }));
    return createHash('sha256').update(canonicalJson(contents)).digest('hex');
  });
}

/** Unlike a generated class, it keeps every field that a patch adds. */
class PlainObject extends ApiObject {
  /** Is shown each rendering. */
  public observer?: (manifest: object) => void;

  public override toJson(): unknown {
    const json = this.unmirrored();
    mirrorImages(this, json);
    optOutOfSubstitution(json);
    keepTextAsText(propsOf(this, json));
    this.observer?.(json);
    return json;
  }

  /** The object with each image in its own registry. */
  public unmirrored(): object {
    const json = super.toJson() as { metadata?: { namespace?: string } };
    // A chart stamps its namespace on everything.
    if (isClusterScoped(this.kind)) delete json.metadata?.namespace;
    return json;
  }
}
