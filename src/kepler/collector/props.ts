import type { k8s } from 'cdk8s-plus-27';
import { KeplerModelImageOptions, KeplerModelServerOptions } from './server-props';
import { ContainerOptions, WorkloadOptions } from '../../workload/options';
import { ModelCatalog, ModelFilter } from '../catalog';
import { KeplerCommonProps } from '../common-props';

/** What `Kepler` deploys. */
export interface KeplerProps extends KeplerCommonProps {
  /**
   * The eBPF collector, and the pods that it runs in.
   *
   * @default - release 0.8.0 on every Linux node, tainted ones included and virtual ones left out
   */
  readonly collector?: KeplerCollectorOptions;

  /**
   * The sidecar that estimates the power of nodes without a meter.
   *
   * @default - on amd64 nodes, with the built-in catalogue's best model of node type 0, whose figures virtual machines do not export
   */
  readonly estimator?: KeplerEstimatorOptions;

  /**
   * The server from which collectors and estimators get their models.
   *
   * @default - none
   */
  readonly modelServer?: KeplerModelServerOptions;
}

/** The collector, and its pods in every node group. */
export interface KeplerCollectorOptions extends WorkloadOptions {
  /**
   * The collector's image. A digest, or a tag that names no release, needs `version`.
   *
   * @default - the stock image of `version`
   */
  readonly image?: string;

  /**
   * The release: 0.7.12, 0.8.0 or 0.9.0, or 0.7.10 for the collector alone.
   *
   * @default - the release in the tag of `image`, or 0.8.0
   */
  readonly version?: string;

  /**
   * Where it gets the usage of containers.
   *
   * @default - every source that the release has
   */
  readonly sources?: KeplerSources;

  /**
   * The usage by which it divides a node's power among containers.
   *
   * @default - Kepler's own choice
   */
  readonly ratioMetrics?: KeplerRatioMetrics;

  /**
   * Whether to estimate power even on nodes that have a meter. Needs 0.7.12 or later.
   *
   * @default false
   */
  readonly disablePowerMeter?: boolean;

  /**
   * Whether estimates include idle power. Each virtual machine then reports that of its whole host.
   *
   * @default false
   */
  readonly exposeEstimatedIdlePower?: boolean;

  /**
   * Whether to mount the host's `/lib/modules`. Turn it off where that folder is missing and cannot be created.
   *
   * @default true
   */
  readonly mountKernelModules?: boolean;

  /**
   * How much it logs, from 0 to 10.
   *
   * @default 1
   * @integer
   * @minimum 0
   * @maximum 10
   */
  readonly verbosity?: number;
}

/** The collector's sources of usage. */
export interface KeplerSources {
  /**
   * Whether to find a process's container by its cgroup id rather than its process id. In 0.7.10, also cgroup statistics.
   *
   * @default true
   */
  readonly cgroupv2?: boolean;

  /**
   * Whether to count interrupts and, from 0.7.12, to export the usage series. Kepler uses eBPF either way.
   *
   * @default true
   */
  readonly bpf?: boolean;

  /**
   * Whether to read hardware counters. Without them, models that need them are never chosen.
   *
   * @default true
   */
  readonly counters?: boolean;

  /**
   * The kubelet's statistics, which Kepler last read in 0.6.1. Setting this only gives a warning.
   *
   * @default - not read
   */
  readonly kubelet?: boolean;
}

/** The usage metric that divides each part of a node's power. */
export interface KeplerRatioMetrics {
  /**
   * For uncategorized power. No supported release uses it, so setting it only gives a warning.
   *
   * @default - split evenly
   */
  readonly global?: KeplerUsageMetric;

  /**
   * For the cores, the package and the platform. Only 0.7.10 honours it.
   *
   * @default - CPU_INSTRUCTIONS in 0.7.10, and CPU time in later releases
   */
  readonly core?: KeplerUsageMetric;

  /**
   * For the uncore. No supported release uses it, so setting it only gives a warning.
   *
   * @default - split evenly
   */
  readonly uncore?: KeplerUsageMetric;

  /**
   * For memory. Only 0.7.10 honours it.
   *
   * @default - CACHE_MISS in 0.7.10, and CPU time in later releases
   */
  readonly dram?: KeplerUsageMetric;
}

/** What the collector counts for each process. */
export enum KeplerUsageMetric {
  /** Cycles, from a hardware counter. */
  CPU_CYCLES = 'cpu_cycles',

  /** Cycles at the reference frequency, from a hardware counter. */
  CPU_REF_CYCLES = 'cpu_ref_cycles',

  /** Instructions, from a hardware counter. */
  CPU_INSTRUCTIONS = 'cpu_instructions',

  /** Cache misses, from a hardware counter. */
  CACHE_MISS = 'cache_miss',

  /** Time on a CPU. */
  BPF_CPU_TIME_MS = 'bpf_cpu_time_ms',

  /** Hits in the page cache. */
  BPF_PAGE_CACHE_HIT = 'bpf_page_cache_hit',

  /** Interrupts for sent packets. */
  BPF_NET_TX_IRQ = 'bpf_net_tx_irq',

  /** Interrupts for received packets. */
  BPF_NET_RX_IRQ = 'bpf_net_rx_irq',

  /** Interrupts for block devices. */
  BPF_BLOCK_IRQ = 'bpf_block_irq',
}

/** The estimator sidecar. */
export interface KeplerEstimatorOptions extends KeplerModelImageOptions, ContainerOptions {
  /**
   * Whether to run it. A collector without it estimates with the linear model in its own image.
   *
   * @default - true, except with release 0.7.10
   */
  readonly enabled?: boolean;

  /**
   * A model for each group of nodes. The estimator then runs only on the nodes that they select.
   * Entries with the same selector combine; between different selectors, the first listed wins.
   *
   * @default - one group of all nodes that can run the estimator
   */
  readonly strategies?: KeplerStrategy[];

  /**
   * The models to choose from.
   *
   * @default ModelCatalog.builtIn()
   */
  readonly catalog?: ModelCatalog;
}

/** How to choose the model of some nodes. The candidate with the lowest `mae` that passes every filter is pinned. */
export interface KeplerStrategy {
  /**
   * Ends the names of the group's objects. With a name, changing the selector renames nothing.
   *
   * @default - derived from the selector
   * @format dns-label
   */
  readonly name?: string;

  /**
   * Labels that a node must have.
   *
   * @default - any labels
   * @keyFormat label-key
   * @format label-value
   */
  readonly nodeSelector?: Record<string, string>;

  /**
   * Alternatives, of which a node must meet one, as in node affinity.
   *
   * @default - any node
   * @maxItems 100
   */
  readonly nodeSelectorTerms?: k8s.NodeSelectorTerm[];

  /**
   * The catalogue's number for the machine that is most like these nodes.
   *
   * @default - 0, or any if a filter names `node_type` or `model_name`
   * @integer
   * @minimum 0
   */
  readonly nodeType?: number;

  /**
   * Conditions that the model must meet.
   *
   * @default - none
   */
  readonly filters?: ModelFilter[];

  /**
   * The models to choose from.
   *
   * @default - the estimator's catalogue
   */
  readonly catalog?: ModelCatalog;
}
