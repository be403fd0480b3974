/** What every section takes. A plugin's option that is left out keeps the value that the profile inherits. */
export interface TunedSectionOptions {
  /**
   * The instance's name. A section merges into the inherited one of the same name.
   *
   * @default - the plugin's name
   * @format tuned-word
   */
  readonly name?: string;

  /**
   * Whether the section is applied. `false` turns an inherited one off.
   *
   * @default true
   */
  readonly enabled?: boolean;

  /**
   * Discards every inherited key of this section. `drop` is usually the better choice.
   *
   * @default false
   */
  readonly replace?: boolean;

  /**
   * Inherited keys to remove.
   *
   * @default - none
   * @format tuned-dropped-key
   */
  readonly drop?: string[];

  /**
   * Sections apply in ascending priority, then in order, inherited ones first.
   *
   * @default - inherited, or 0; -1 for a new section that would lose its devices to an inherited one
   * @integer
   */
  readonly priority?: number;

  /**
   * Applies the section only where this Python regular expression is found in `uname -a`.
   *
   * @default - any kernel
   */
  readonly unameRegex?: string;

  /**
   * Applies the section only where this Python regular expression is found in `/proc/cpuinfo`.
   *
   * @default - any processor
   */
  readonly cpuinfoRegex?: string;

  /**
   * More options by TuneD's own names: those that have no prop, or a number that comes from a variable.
   *
   * @default - none
   */
  readonly options?: Record<string, string>;
}

/** What the section of a plugin that tunes devices takes. A device goes to the first section that matches it. */
export interface TunedDeviceOptions extends TunedSectionOptions {
  /**
   * Device names, with `*` as a wildcard and a leading `!` to exclude.
   *
   * @default ['*']
   * @minItems 1
   * @format tuned-device
   */
  readonly devices?: string[];

  /** Selects devices by a Python regular expression on their udev properties. */
  readonly devicesUdevRegex?: string;

  /** A script on the node that runs for each device before it is tuned. */
  readonly scriptPre?: string;

  /** A script on the node that runs for each device after it is tuned. */
  readonly scriptPost?: string;
}

/** A variable, which later variables and all values can use as `${name}`. It needs `value` or `expression`. */
export interface TunedVariable {
  /**
   * Letters, digits and `_`.
   *
   * @pattern ^\w+$
   * @title name of letters, digits and "_"
   */
  readonly name: string;

  /**
   * Text, which may use earlier variables but can call no function.
   *
   * @default - the expression is used
   */
  readonly value?: string;

  /**
   * Text in TuneD's own language, such as `${f:cpulist_invert:${isolated_cores}}`.
   * Functions run as root on the nodes, so never build it from text that you do not trust.
   *
   * @default - the value is used
   */
  readonly expression?: string;
}
