import { ApiObjectMetadata } from 'cdk8s';
import type { k8s } from 'cdk8s-plus-27';
import { Settings } from './settings';
import { CollectorApiVersion, CollectorMode } from './enums';
import { Transport } from './facts/listeners';
import { Identity } from '../../cluster/identity';
import { refuse } from '../../document/error';
import { Field } from '../../kube/field';
import { Container, EnvVar, PodSpec, Volume, VolumeMount, Wire } from '../../kube/shapes';
import { Version } from '../../kube/version';
import { Placement } from '../../workload/placement';

/** The values of `app.kubernetes.io/name` and `app.kubernetes.io/component`, which differ from the operator's on purpose. */
export const APPLICATION = 'opentelemetry-collector';
export const COMPONENT = 'collector';

export interface DeclaredPort {
  readonly name?: string;
  readonly port: number;
  readonly protocol?: Transport;
  readonly appProtocol?: string;
  readonly hostPort?: number;
}

export interface AllocatorSpec extends Pick<Placement, 'nodeSelector' | 'tolerations'> {
  readonly enabled?: boolean;
  readonly allocationStrategy?: string;
  readonly image?: string;
  readonly serviceAccount?: string;
  readonly env?: EnvVar[];
  readonly resources?: Container['resources'];
  readonly securityContext?: Container['securityContext'];
  readonly podSecurityContext?: PodSpec['securityContext'];
}

/** The `spec` of a v1beta1 resource, from which every rendering is made. One from a file may hold more fields. */
export interface ResourceSpec extends Placement {
  readonly config: Settings;
  readonly mode?: CollectorMode;
  readonly image: string;
  readonly upgradeStrategy?: string;
  readonly replicas?: number;
  readonly args?: Record<string, string>;
  readonly env?: EnvVar[];
  readonly resources?: Container['resources'];
  readonly ports?: DeclaredPort[];
  readonly volumes?: Volume[];
  readonly volumeMounts?: VolumeMount[];
  readonly volumeClaimTemplates?: Array<Wire<k8s.KubePersistentVolumeClaimProps>>;
  readonly serviceAccount?: string;
  readonly securityContext?: Container['securityContext'];
  readonly podSecurityContext?: PodSpec['securityContext'];
  readonly podAnnotations?: Record<string, string>;
  readonly networkPolicy?: { readonly enabled?: boolean };
  readonly targetAllocator?: AllocatorSpec;
}

/** What is fixed about a collector once it is constructed, and what its config may therefore depend on. */
export interface CollectorContext {
  /** Where errors are reported. */
  readonly at: Field;
  readonly name: string;

  /** Unset only for a collector from a file that leaves it to whoever applies it. */
  readonly namespace?: string;
  readonly mode: CollectorMode;
  readonly operator: boolean;
  readonly version?: Version;
  readonly openShift: boolean;

  /** Whether a Deployment or a StatefulSet may have more than one replica. */
  readonly replicated: boolean;

  /** Whether the user asked for the target allocator, which then takes the jobs of the receiver `prometheus`. */
  readonly allocated: boolean;
  readonly hasMemoryLimit: boolean;

  /** Whether it came from a file, and so gets nothing that neither the file nor later code asks for. */
  readonly imported: boolean;
}

/** A collector as its props or its file describe it, before anything is added in code. */
export interface CollectorSpec {
  readonly site: CollectorContext;
  readonly identity: Identity;
  readonly apiVersion: CollectorApiVersion;

  /** That of the custom resource. The operator copies its labels and annotations to the pods. */
  readonly metadata: ApiObjectMetadata;
  readonly spec: ResourceSpec;

  /** Whether the rights that `spec` needs are someone else's to grant. */
  readonly hasRights: boolean;
}

/** Whether the number of pods is for someone to choose. */
export function isScalable(mode: CollectorMode): boolean {
  return mode === CollectorMode.DEPLOYMENT || mode === CollectorMode.STATEFUL_SET;
}

/** The namespace, for something that cannot be written without one. */
export function namespaceFor(site: CollectorContext, purpose: string): string {
  return site.namespace ?? refuse(site.at, `has no namespace, but one is needed for ${purpose}`, 'give the chart or the file a namespace');
}
