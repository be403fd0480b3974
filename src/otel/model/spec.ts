import { CollectorApiVersion, CollectorMode } from './enums';
import { Transport } from './facts/listeners';
import { Settings } from './settings';
import { refuse } from '../../document/error';
import { Field } from '../../kube/field';
import { Container, EnvVar, PodSpec, Volume, VolumeMount } from '../../kube/shapes';
import { Version } from '../../kube/version';

/** The values of `app.kubernetes.io/name` and `app.kubernetes.io/component`, which differ from the operator's on purpose. */
export const APPLICATION = 'opentelemetry-collector';
export const COMPONENT = 'collector';

/** Where the operator, and so the plain rendering, mounts the config. */
export const CONFIG_FOLDER = '/conf';

type Placement = Pick<PodSpec, 'nodeSelector' | 'affinity' | 'tolerations' | 'priorityClassName' | 'topologySpreadConstraints'>;

export interface ClaimSpec {
  readonly accessModes: string[];
  readonly resources: { readonly requests: Record<string, string> };
  readonly storageClassName?: string;
}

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
  readonly envFrom?: Container['envFrom'];
  readonly lifecycle?: Container['lifecycle'];
  readonly terminationGracePeriodSeconds?: number;
  readonly podDisruptionBudget?: { readonly minAvailable?: number | string; readonly maxUnavailable?: number | string };
  readonly deploymentUpdateStrategy?: object;
  readonly daemonSetUpdateStrategy?: object;
  readonly ports?: DeclaredPort[];
  readonly volumes?: Volume[];
  readonly volumeMounts?: VolumeMount[];
  readonly volumeClaimTemplates?: Array<{ metadata: { name: string }; spec: ClaimSpec }>;
  readonly serviceAccount?: string;
  readonly securityContext?: Container['securityContext'];
  readonly podSecurityContext?: PodSpec['securityContext'];
  readonly podAnnotations?: Record<string, string>;
  readonly networkPolicy?: { readonly enabled?: boolean };
  readonly targetAllocator?: AllocatorSpec;
}

/** What a collector's config may depend on. */
export interface CollectorContext {
  /** Where errors are reported. */
  readonly at: Field;
  readonly name: string;

  /** Unset only for a collector from a file that leaves it to whoever applies it. */
  readonly namespace?: string;

  /** The labels of its pods without the operator. */
  readonly selector: Record<string, string>;

  /** The name of its container. */
  readonly container: string;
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
  readonly context: CollectorContext;
  readonly apiVersion: CollectorApiVersion;
  readonly resource: ResourceSpec;

  /** The target allocator that it gets if it comes to need one. */
  readonly allocator: AllocatorSpec;

  /** The components that its file already uses, by `componentKey`. They get no mounts from us. */
  readonly importedComponents?: ReadonlySet<string>;

  /** Whether the rights that `resource` needs are someone else's to grant. */
  readonly hasRights: boolean;
}

/** Whether the number of pods is for someone to choose. */
export function isScalable(mode: CollectorMode): boolean {
  return mode === CollectorMode.DEPLOYMENT || mode === CollectorMode.STATEFUL_SET;
}

/** The namespace, for something that cannot be written without one. */
export function namespaceFor(context: CollectorContext, purpose: string): string {
  return context.namespace
    ?? refuse(context.at, `has no namespace, but one is needed for ${purpose}`, 'give the chart or the file a namespace');
}
