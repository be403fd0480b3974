import type { EnvValue } from 'cdk8s-plus-27';
import { CollectorExtension } from './components/extension';
import { CollectorMount } from './components/mount';
import { CollectorPipeline } from './components/pipeline';
import { CollectorPreset } from './components/preset';
import { CollectorApiVersion, CollectorDistribution, CollectorMode, CollectorPortProtocol } from './model/enums';
import { Autoscaling } from '../autoscaling/autoscaling';
import { ResourceProps } from '../cluster/identity';
import { Env } from '../workload/env';
import { WorkloadOptions, Resources } from '../workload/options';

/** Which build of the collector runs. */
export interface CollectorImageOptions {
  /**
   * The image.
   *
   * @default - the official image of `distribution` at `version`
   */
  readonly image?: string;

  /**
   * The collector's release, which decides the names of components. State it beside an `image` whose tag does not.
   *
   * @default - the one in the tag of `image`, or else 0.158.0
   */
  readonly version?: string;

  /**
   * The official build to run, when there is no `image`.
   *
   * @default CollectorDistribution.CONTRIB
   */
  readonly distribution?: CollectorDistribution;
}

/** A port of the collector's container and Services. */
export interface CollectorPort {
  /**
   * Up to 15 lower-case letters, digits and inner hyphens.
   *
   * @format port-name
   */
  readonly name: string;

  /**
   * Its number.
   *
   * @format port
   */
  readonly port: number;

  /**
   * Its protocol.
   *
   * @default CollectorPortProtocol.TCP
   */
  readonly protocol?: CollectorPortProtocol;

  /**
   * A port of the node that leads to it.
   *
   * @default - none
   * @format port
   */
  readonly hostPort?: number;
}

/** The operator's target allocator, which shares the jobs of the receiver `prometheus` out among a collector's pods. */
export interface CollectorTargetAllocatorOptions {
  /**
   * Its requests and limits.
   *
   * @default - 20m of CPU and 64Mi of memory, with a limit of 256Mi
   */
  readonly resources?: Resources;

  /**
   * Its environment variables.
   *
   * @default - none
   */
  readonly env?: Record<string, Env | EnvValue>;

  /**
   * Its image, which should be of the operator's release.
   *
   * @default - the official image at `version`
   */
  readonly image?: string;

  /**
   * The release of the official image.
   *
   * @default '0.158.0'
   */
  readonly version?: string;
}

/** How many pods a drain of nodes must leave. Give one amount: a number of pods, or a share such as `'50%'`. */
export interface DisruptionBudget {
  /**
   * How many pods must stay.
   *
   * @default - `maxUnavailable` decides
   * @integer
   * @minimum 0
   * @pattern ^(100|\d?\d)%$
   * @title share of the pods
   */
  readonly minAvailable?: number | string;

  /**
   * How many pods may be down at a time.
   *
   * @default - `minAvailable` decides
   * @integer
   * @minimum 0
   * @pattern ^(100|\d?\d)%$
   * @title share of the pods
   */
  readonly maxUnavailable?: number | string;
}

/** What an `OtelCollector` takes. */
export interface OtelCollectorProps extends ResourceProps, WorkloadOptions, CollectorImageOptions {
  /**
   * How the collector runs. It cannot change once deployed.
   *
   * @default CollectorMode.DEPLOYMENT
   */
  readonly mode?: CollectorMode;

  /**
   * Whether the OpenTelemetry Operator runs the collector. Without it, the same collector is a plain workload
   * with its ConfigMap, Services and disruption budget, under the names that the operator would use.
   *
   * @default true
   */
  readonly operator?: boolean;

  /**
   * The version of the `OpenTelemetryCollector` resource.
   *
   * @default CollectorApiVersion.V1BETA1
   */
  readonly apiVersion?: CollectorApiVersion;

  /**
   * A config in the collector's own format. It is not rewritten; what you add in code goes on top of it.
   *
   * @default - built from `pipelines`, `presets` and what is added later
   */
  readonly config?: Record<string, unknown>;

  /**
   * The path of a YAML or JSON file that holds `config`.
   *
   * @default - none
   */
  readonly configFile?: string;

  /**
   * Pipelines by id: `traces`, `metrics` or `logs`, with an optional `/name`.
   *
   * @default - only those of `config`
   */
  readonly pipelines?: Record<string, CollectorPipeline>;

  /**
   * Extensions to start.
   *
   * @default - those of `config`, and a health check unless `config` has pipelines
   */
  readonly extensions?: CollectorExtension[];

  /**
   * Kinds of Kubernetes telemetry to collect.
   *
   * @default - none
   */
  readonly presets?: CollectorPreset[];

  /**
   * A fixed number of replicas, for a Deployment or a StatefulSet.
   *
   * @default - 1, and unset with `autoscaling` or `externalScaling`
   * @integer
   * @minimum 0
   */
  readonly replicas?: number;

  /**
   * Scales a Deployment or a StatefulSet with a HorizontalPodAutoscaler.
   *
   * @default - no autoscaler
   */
  readonly autoscaling?: Autoscaling;

  /**
   * Leaves the number of replicas to a scaler of your own, such as KEDA. Point that at `scaleTarget`.
   *
   * @default false
   */
  readonly externalScaling?: boolean;

  /**
   * The PodDisruptionBudget of a Deployment or a StatefulSet.
   *
   * @default - one pod at a time may be down
   */
  readonly disruptionBudget?: DisruptionBudget;

  /**
   * The name of one more Service for the collector's receivers, which keeps an address that clients already call.
   *
   * @default - none
   * @format service-name
   */
  readonly aliasServiceName?: string;

  /**
   * Ports that the config does not show, or that need another name or a host port.
   *
   * @default - those of the components in use
   */
  readonly ports?: CollectorPort[];

  /**
   * Files and folders for the container, whose own file system is read-only.
   *
   * @default - only those of the presets
   */
  readonly mounts?: CollectorMount[];

  /**
   * An existing ServiceAccount to run as. It is given the rights that the config needs.
   *
   * @default - a new one, named like the workload
   * @format object-name
   */
  readonly serviceAccountName?: string;

  /**
   * The collector's feature gates. A leading `-` turns one off.
   *
   * @default - none
   * @pattern ^[+-]?[\w.]+$
   * @title feature gate
   * @fix write it like "service.profilesSupport"
   */
  readonly featureGates?: string[];

  /**
   * Runs the target allocator. It needs the operator, and a StatefulSet or a DaemonSet.
   *
   * @default - only when `scrape()` is called on a collector with several replicas
   */
  readonly targetAllocator?: CollectorTargetAllocatorOptions;
}

/** What `OtelCollector.fromFile` takes. An `image` replaces the file's; `version` and `distribution` choose one where it has none. */
export interface OtelCollectorFileOptions extends CollectorImageOptions {
  /**
   * Which of the file's collectors the construct stands for, as `name` or `namespace/name`. For a bare config, the name to give it.
   *
   * @default - the file's only collector; for a bare config, the construct's id in kebab case
   */
  readonly name?: string;
}

/** What `OtelCollector.fromHelmValues` takes. */
export interface OtelCollectorHelmOptions {
  /**
   * The release's name, as `helm list` shows it. The Service's name and selector follow from it.
   *
   * @default - the construct's id in kebab case
   * @format object-name
   * @maxLength 53
   */
  readonly releaseName?: string;
}
