import { TunedDeviceOptions, TunedSectionOptions } from './section';

/** Frequency scaling and idle states. In text, `a|b` means the first choice that a node supports. */
export interface TunedCpuOptions extends TunedDeviceOptions {
  /** The frequency governor, such as `powersave` or `schedutil|ondemand`. */
  readonly governor?: string;

  /** The energy and performance bias, such as `performance`, `normal` or `power`. */
  readonly energyPerfBias?: string;

  /** The hint to the P-state driver, such as `balance_power`. */
  readonly energyPerformancePreference?: string;

  /** Whether cores may run above their nominal frequency. */
  readonly boost?: boolean;

  /** Turns turbo off, with the `intel_pstate` driver. */
  readonly noTurbo?: boolean;

  /** The lowest P-state, in percent of the highest, with the `intel_pstate` driver. */
  readonly minPerfPct?: number;

  /** The highest P-state, in percent, with the `intel_pstate` driver. */
  readonly maxPerfPct?: number;

  /** The longest wake-up from an idle state: microseconds, or a state such as `cstate.id:1|3`. */
  readonly forceLatency?: string;

  /** The longest wake-up of each selected CPU, in microseconds; `n/a` forbids idle states. */
  readonly pmQosResumeLatencyUs?: string;

  /** How many times less often the governor samples while at top speed. */
  readonly samplingDownFactor?: number;
}

/** The frequency of Intel processors' caches and interconnect. */
export interface TunedUncoreOptions extends TunedDeviceOptions {
  /** The lowest frequency: kHz, or a share of the range such as `20%`. */
  readonly minFreqKhz?: string;

  /** The highest frequency: kHz, or a share of the range such as `90%`. */
  readonly maxFreqKhz?: string;
}

/** The firmware's power profile. */
export interface TunedAcpiOptions extends TunedSectionOptions {
  /** Such as `low-power` or `balanced|performance`. */
  readonly platformProfile?: string;
}

/** Where interrupts are handled. Devices are named like `irq42`. */
export interface TunedIrqOptions extends TunedDeviceOptions {
  /** The CPUs, such as `0-1,4`. */
  readonly affinity?: string;

  /** `set` replaces the present affinity, and `intersect` narrows it. */
  readonly mode?: string;
}

/** The irqbalance daemon. */
export interface TunedIrqbalanceOptions extends TunedSectionOptions {
  /** The CPUs that get no interrupts, such as `2-7`. */
  readonly bannedCpus?: string;
}

/** The system manager. */
export interface TunedSystemdOptions extends TunedSectionOptions {
  /** The CPUs on which services run, such as `0-1`. */
  readonly cpuAffinity?: string;
}
