import { TunedNodes } from './nodes';
import { TunedDiskOptions, TunedNetOptions } from './options/devices';
import { TunedCpuOptions } from './options/processor';
import { TunedSchedulerOptions } from './options/scheduler';
import { TunedVariable } from './options/section';
import { TunedBootloaderOptions, TunedVmOptions } from './options/system';
import { TunedSection } from './section';
import { ResourceProps } from '../cluster/identity';

/** Which changes wait for a node's next reboot. It needs OpenShift 4.17. */
export enum TunedDeferral {
  /** Every change, switching to the profile included. */
  ALWAYS = 'always',

  /** Only edits to the profile that the node already runs. */
  UPDATE = 'update',
}

/** A label on a node. */
export interface TunedNodeLabel {
  /**
   * The label's key.
   *
   * @format label-key
   */
  readonly key: string;

  /**
   * The label's value.
   *
   * @format label-value
   */
  readonly value: string;
}

/** A profile that a label can switch on: a `TunedProfile`, or one from `TunedProfile.fromName`. */
export interface ITunedProfile {
  /** The name that the selected nodes report. */
  readonly profileName: string;

  /** A label that is enough to give a node this profile. */
  readonly nodeLabel?: TunedNodeLabel;
}

/** How the nodes take a profile. The namespace is the operator's unless `metadata` names one, whatever the chart's. */
export interface TunedRolloutOptions extends ResourceProps {
  /**
   * Holds changes back until a node reboots.
   *
   * @default - changes apply at once
   */
  readonly deferred?: TunedDeferral;

  /**
   * Whether the host's own `sysctl.d` files are applied after the profile, and so win.
   *
   * @default - true, unless the profile changes a sysctl that OpenShift sets in such a file
   */
  readonly reapplySysctl?: boolean;

  /**
   * Whether TuneD logs in detail on these nodes.
   *
   * @default false
   */
  readonly debug?: boolean;

  /**
   * The log level of the operator's agent on these nodes. It needs OpenShift 4.18.
   *
   * @default - the operator's
   * @integer
   * @minimum 0
   */
  readonly verbosity?: number;
}

/** What a profile is called, and which nodes get it. */
export interface TunedSelectionOptions extends TunedRolloutOptions {
  /**
   * The name by which other profiles include it, and that nodes report.
   *
   * @default - the object's name
   * @format tuned-profile
   */
  readonly profileName?: string;

  /**
   * The nodes that get the profile.
   *
   * @default - those labelled `cdk8s-efficiency/tuned-profile=<the object's name>`
   */
  readonly nodes?: TunedNodes;

  /**
   * A node gets the one matching profile with the lowest number.
   * The operator's own have 20 (a PerformanceProfile), 30 (control plane and infra) and 40 (every node).
   *
   * @default - 10 with `nodes`, and 5 without, so that labelling a node overrides its standing profile
   * @integer
   * @minimum 0
   */
  readonly priority?: number;
}

/** What a profile sets. A value may use a variable as `${name}`. */
export interface TunedSettings extends TunedRolloutOptions {
  /**
   * One line on what the profile is for.
   *
   * @default - none
   */
  readonly summary?: string;

  /**
   * The profiles to build on; later ones override earlier ones. A leading `-` makes one optional.
   * A node runs one profile only, so keep its base in the list.
   *
   * @default - ['openshift-node'], or none with a `NodeTuning` or `TunedNodes.none()`
   * @format tuned-include
   */
  readonly include?: string[];

  /**
   * Variables, expanded in this order after the inherited ones.
   *
   * @default - none
   */
  readonly variables?: TunedVariable[];

  /**
   * Kernel parameters by name. A value of `>N` only raises one, and `<N` only lowers it.
   *
   * @default - inherited
   */
  readonly sysctl?: Record<string, string>;

  /**
   * Files under `/sys`, by path or glob.
   *
   * @default - inherited
   */
  readonly sysfs?: Record<string, string>;

  /**
   * The parameters of kernel modules, by module. A leading `+r` loads the module again.
   *
   * @default - inherited
   */
  readonly modules?: Record<string, string>;

  /**
   * Frequency scaling and idle states.
   *
   * @default - inherited
   */
  readonly cpu?: TunedCpuOptions;

  /**
   * Virtual memory.
   *
   * @default - inherited
   */
  readonly vm?: TunedVmOptions;

  /**
   * Block devices.
   *
   * @default - inherited
   */
  readonly disk?: TunedDiskOptions;

  /**
   * Network interfaces.
   *
   * @default - inherited
   */
  readonly net?: TunedNetOptions;

  /**
   * CPU isolation and thread placement.
   *
   * @default - inherited
   */
  readonly scheduler?: TunedSchedulerOptions;

  /**
   * Kernel arguments. They need `TunedNodes.machineConfigLabels()`, and reboot the nodes.
   *
   * @default - inherited
   */
  readonly bootloader?: TunedBootloaderOptions;

  /**
   * Other plugins and further instances, in order.
   *
   * @default - none
   */
  readonly sections?: TunedSection[];
}

/** What a profile sets, and where. */
export interface TunedProfileProps extends TunedSettings, TunedSelectionOptions {}

/** What a file lacks. `metadata` and `deferred` go over the file's own. */
export interface TunedFileOptions extends TunedSelectionOptions {
  /**
   * Which of several Tuned objects in the file is meant; the others pass through. For a `tuned.conf`, the object's name.
   *
   * @default - the only one, or the construct's id in kebab case
   */
  readonly name?: string;

  /**
   * For a `tuned.conf`: profiles to load before those that it includes itself, such as `openshift-node`.
   *
   * @default - none
   * @format tuned-include
   */
  readonly include?: string[];
}
