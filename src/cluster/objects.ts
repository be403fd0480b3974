import { createHash } from 'node:crypto';
import { ApiObject, ApiObjectMetadata, ApiObjectProps, App, JsonPatch, Lazy } from 'cdk8s';
import type { k8s } from 'cdk8s-plus-27';
import { Construct } from 'constructs';
import { keepInApplyOrder } from './apply-order';
import { mirrorImages } from './mirror';
import { renderPlainData } from './plain-data';
import { propsOf } from './props';
import { currentRun } from './run';
import { keepTextAsText } from './yaml-text';
import { canonicalJson } from '../kube/json';
import { apiVersionOf, isClusterScoped, Kind } from '../kube/kinds';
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

/** Adds an object of a known kind, at its current API version. */
export function emit<K extends Kind>(scope: Construct, id: string, kind: K, metadata: ApiObjectMetadata, body: Body<K>): ApiObject {
  return emitRaw(scope, id, { apiVersion: apiVersionOf(kind), kind, metadata, ...body });
}

/** Adds an object as it is, such as one from a user's file. */
export function emitRaw(scope: Construct, id: string, manifest: ApiObjectProps): ApiObject {
  const object = new PlainObject(scope, id, manifest);
  keepInApplyOrder(object);
  return object;
}

/** Whether one of our constructs made the object. */
export function isOurs(object: ApiObject): object is PlainObject {
  // ApiObject redefines `instanceof`, which is then true of every subclass for every object.
  return object.constructor === PlainObject;
}

/** An object as synthesis would write it, users' patches included. The result may be shared, and must not be changed. */
export function render(object: ApiObject): Record<string, unknown> {
  return isOurs(object) ? object.render() : object.toJson() as Record<string, unknown>;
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
  /** All but its metadata, until a patch changes it. */
  private unpatchedBody?: object;

  public constructor(scope: Construct, id: string, manifest: ApiObjectProps) {
    super(scope, id, manifest);
    this.unpatchedBody = { ...manifest, metadata: undefined };
  }

  /** One rendering serves a run's checks, checksums and output, unless the object is changed in between. */
  public render(): Record<string, unknown> {
    const renderings = currentRun()?.renderings;
    if (!renderings) return this.finished(super.toJson());
    const metadata: unknown = this.metadata.toJson();
    const metadataText = JSON.stringify(metadata);
    const kept = renderings.get(this);
    if (kept && kept.metadata === metadataText) return kept.json;

    const body = this.unpatchedBody && metadata ? renderPlainData(App.of(this), this.unpatchedBody) : undefined;
    const json = this.finished(body ? { apiVersion: this.apiVersion, kind: this.kind, metadata, ...body } : super.toJson());
    renderings.set(this, { metadata: metadataText, json });
    return json;
  }

  public override addJsonPatch(...operations: JsonPatch[]): void {
    // Other objects may hold this one's checksum.
    currentRun()?.renderings.clear();
    this.unpatchedBody = undefined;
    super.addJsonPatch(...operations);
  }

  public override toJson(): unknown {
    const json = this.render();
    // It is the caller's now, to change at will.
    currentRun()?.renderings.delete(this);
    keepTextAsText(propsOf(this, json));
    return json;
  }

  private finished(rendering: unknown): Record<string, unknown> {
    const json = rendering as { metadata?: { namespace?: string } };
    // A chart stamps its namespace on everything.
    if (isClusterScoped(this.kind)) delete json.metadata?.namespace;
    mirrorImages(this, json);
    return json;
  }
}
