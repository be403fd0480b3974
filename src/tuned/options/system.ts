import { TunedSectionOptions } from './section';

/** When the kernel uses transparent huge pages. */
export enum TunedHugePages {
  /** For all memory. */
  ALWAYS = 'always',

  /** Where a program asks for them. */
  MADVISE = 'madvise',

  /** Not at all. */
  NEVER = 'never',
}

/** Virtual memory. */
export interface TunedVmOptions extends TunedSectionOptions {
  /** When transparent huge pages are used. */
  readonly transparentHugepages?: TunedHugePages;

  /** When memory is compacted for them, such as `defer+madvise`. */
  readonly transparentHugepageDefrag?: string;

  /** The unwritten data at which writers must wait: bytes, or a share of memory such as `10%`. */
  readonly dirtyBytes?: string;

  /** The unwritten data at which writing back starts: bytes, or a share of memory such as `3%`. */
  readonly dirtyBackgroundBytes?: string;

  /** `dirtyBytes` in percent. */
  readonly dirtyRatio?: number;

  /** `dirtyBackgroundBytes` in percent. */
  readonly dirtyBackgroundRatio?: number;
}

/** Kernel arguments to add or to remove. It needs one of `add` and `remove`. */
export interface TunedKernelArguments {
  /**
   * The key is `cmdline_<name>`, and replaces an inherited key of that name.
   *
   * @default - from the profile's name and the item's position, which replaces nothing
   * @format tuned-word
   */
  readonly name?: string;

  /**
   * Arguments to append, such as `hugepages=16`.
   *
   * @default - none
   * @format kernel-argument
   */
  readonly add?: string[];

  /**
   * Inherited or earlier arguments to take out.
   *
   * @default - none
   * @format kernel-argument
   */
  readonly remove?: string[];
}

/** What takes effect at boot. It needs `TunedNodes.machineConfigLabels()`, and reboots the nodes. */
export interface TunedBootloaderOptions extends TunedSectionOptions {
  /** Changes to the kernel command line, in order. */
  readonly cmdline?: TunedKernelArguments[];

  /** An image on the node to add as an initrd overlay. */
  readonly initrdAddImg?: string;

  /** A folder on the node to build such an overlay from. */
  readonly initrdAddDir?: string;

  /** Where the overlay is written. */
  readonly initrdDstImg?: string;

  /** Whether that folder is removed afterwards. */
  readonly initrdRemoveDir?: boolean;

  /** The path of GRUB's configuration. */
  readonly grub2CfgFile?: string;

  /** Whether GRUB's configuration is left alone. */
  readonly skipGrubConfig?: boolean;
}

/** SELinux. */
export interface TunedSelinuxOptions extends TunedSectionOptions {
  /** The most entries in the access vector cache. */
  readonly avcCacheThreshold?: number;
}

/** A script that is called with `start` and `stop`. The operator does not fully support it. */
export interface TunedScriptOptions extends TunedSectionOptions {
  /** The script's absolute path in TuneD's container. */
  readonly script?: string;
}
