import { Duration } from 'cdk8s';
import { KeplerDebugCollector, KeplerLogFormat, KeplerLogLevel, KeplerMetricLevel, KeplerPodInformer, KeplerRaplZone } from './choices';
import { WorkloadOptions } from '../../workload/options';
import { KeplerCommonProps } from '../common-props';

/** What `KeplerPowerMonitor` deploys. */
export interface KeplerPowerMonitorProps extends KeplerCommonProps, WorkloadOptions {
  /**
   * The image. A digest, or a tag that names no release, needs `version`.
   *
   * @default - the stock image of `version`
   */
  readonly image?: string;

  /**
   * The release: 0.11.4 or a later one.
   *
   * @default - the release in the tag of `image`, or 0.11.4
   */
  readonly version?: string;

  /**
   * The port of the metrics. Without capabilities, not even root may bind one below 1024.
   *
   * @default 28282
   * @integer
   * @minimum 1024
   * @maximum 65535
   */
  readonly port?: number;

  /**
   * The levels at which it exports power. `PROCESS` adds series for every process of every node, with its command.
   *
   * @default - node, container and pod
   * @minItems 1
   */
  readonly metricLevels?: KeplerMetricLevel[];

  /**
   * The RAPL zones to read.
   *
   * @default - all that the CPU has
   * @minItems 1
   */
  readonly raplZones?: KeplerRaplZone[];

  /**
   * Reads hwmon power sensors instead of RAPL. Experimental in Kepler.
   *
   * @default - RAPL
   */
  readonly hwmon?: KeplerHwmonOptions;

  /**
   * Also reads the whole machine's power from its BMC. Experimental in Kepler.
   *
   * @default - no platform power
   */
  readonly redfish?: KeplerRedfishOptions;

  /**
   * Exports invented readings instead of measured ones, for tests of dashboards and pipelines.
   *
   * @default - real readings
   */
  readonly fakeCpuMeter?: KeplerFakeCpuMeterOptions;

  /**
   * With `gpu`: what a GPU draws when idle.
   *
   * @default - Kepler detects it
   * @minimum 0
   */
  readonly gpuIdlePowerWatts?: number;

  /**
   * With `gpu`: the root of the NVIDIA driver on the nodes.
   *
   * @default '/run/nvidia/driver'
   * @format absolute-path
   */
  readonly gpuDriverPath?: string;

  /**
   * How often it measures. With zero, it measures only when scraped.
   *
   * @default Duration.seconds(5)
   */
  readonly interval?: Duration;

  /**
   * How old a measurement may be and still answer a scrape.
   *
   * @default Duration.millis(500)
   */
  readonly staleness?: Duration;

  /**
   * How many ended workloads it keeps until the next scrape: 0 for none, -1 for all.
   *
   * @default 500
   * @integer
   * @minimum -1
   */
  readonly maxTerminated?: number;

  /**
   * The least energy, in whole joules, for which an ended workload is kept.
   *
   * @default 10
   * @integer
   * @minimum 0
   */
  readonly minTerminatedEnergyJoules?: number;

  /**
   * Where it learns the names of pods.
   *
   * @default KeplerPodInformer.API_SERVER
   */
  readonly podInformer?: KeplerPodInformer;

  /**
   * With `KeplerPodInformer.KUBELET`: how often it asks.
   *
   * @default Duration.seconds(15)
   * @minimum 1
   */
  readonly podPollInterval?: Duration;

  /**
   * Whether it serves Prometheus metrics. Without them there is no `metricsEndpoint`.
   *
   * @default true
   */
  readonly prometheusExporter?: boolean;

  /**
   * Whether it prints each node's power to its log.
   *
   * @default false
   */
  readonly stdoutExporter?: boolean;

  /**
   * Metrics about Kepler's own process.
   *
   * @default [KeplerDebugCollector.GO]
   */
  readonly debugCollectors?: KeplerDebugCollector[];

  /**
   * Whether it serves Go's profiler at `/debug/pprof/`, without authentication.
   *
   * @default false
   */
  readonly pprof?: boolean;

  /**
   * The least severe messages that it logs.
   *
   * @default KeplerLogLevel.INFO
   */
  readonly logLevel?: KeplerLogLevel;

  /**
   * The form of its log.
   *
   * @default KeplerLogFormat.TEXT
   */
  readonly logFormat?: KeplerLogFormat;
}

/** Power sensors of the kernel's hwmon interface. */
export interface KeplerHwmonOptions {
  /**
   * The sensors' labels.
   *
   * @default - all
   */
  readonly zones?: string[];

  /**
   * For chips that report voltage and current rather than power: which sensors belong together.
   *
   * @default - Kepler's own rules
   */
  readonly chipRules?: KeplerHwmonChipRule[];
}

/** How to pair one chip's sensors. */
export interface KeplerHwmonChipRule {
  /** The chip's driver, such as `ina3221`. */
  readonly name: string;

  /**
   * The sensors that belong together.
   *
   * @default - none
   */
  readonly pairings?: KeplerHwmonPairing[];

  /**
   * Whether each voltage belongs to the current of the same index, instead of `pairings`.
   *
   * @default false
   */
  readonly useSameIndex?: boolean;

  /**
   * The indexes of voltage sensors to leave out.
   *
   * @default - none
   * @integer
   * @minimum 0
   */
  readonly skipVoltages?: number[];

  /**
   * The indexes of current sensors to leave out.
   *
   * @default - none
   * @integer
   * @minimum 0
   */
  readonly skipCurrents?: number[];
}

/** A voltage sensor and its current sensor. */
export interface KeplerHwmonPairing {
  /**
   * The N of `inN`.
   *
   * @integer
   * @minimum 0
   */
  readonly voltage: number;

  /**
   * The N of `currN`.
   *
   * @integer
   * @minimum 0
   */
  readonly current: number;
}

/** The BMCs and their credentials. */
export interface KeplerRedfishOptions {
  /**
   * A Secret in the pods' namespace that holds Kepler's Redfish file, with `nodes` by their Kubernetes names and `bmcs`.
   *
   * @format object-name
   */
  readonly secretName: string;

  /**
   * The file's key in the Secret.
   *
   * @default 'redfish.yaml'
   * @format data-key
   */
  readonly secretKey?: string;

  /**
   * How long a BMC may take to answer.
   *
   * @default Duration.seconds(5)
   * @minimum 1
   */
  readonly httpTimeout?: Duration;
}

/** Invented readings. */
export interface KeplerFakeCpuMeterOptions {
  /**
   * The zones to invent.
   *
   * @default - package, core and dram
   * @minItems 1
   */
  readonly zones?: KeplerRaplZone[];
}
