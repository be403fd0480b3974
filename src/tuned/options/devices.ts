import { TunedDeviceOptions, TunedSectionOptions } from './section';

/** Block devices. */
export interface TunedDiskOptions extends TunedDeviceOptions {
  /** The I/O scheduler, such as `none` or `mq-deadline`. */
  readonly elevator?: string;

  /** KiB, or sectors with the suffix `s`. A leading `>` only raises it. */
  readonly readahead?: string;

  /** A factor for the present read-ahead. */
  readonly readaheadMultiply?: number;

  /** How many requests the I/O scheduler sends at once. */
  readonly schedulerQuantum?: number;

  /** The power management level, from 1 (most saving) to 255 (off). */
  readonly apm?: number;

  /** The idle time before the disk stops, as `hdparm -S` encodes it. */
  readonly spindown?: number;
}

/** Network interfaces. Lists of settings are written as for `ethtool`. */
export interface TunedNetOptions extends TunedDeviceOptions {
  /** Queue counts, such as `combined 4`. */
  readonly channels?: string;

  /** Interrupt coalescing, such as `rx-usecs 50`. */
  readonly coalesce?: string;

  /** Offloads, such as `tso off gro on`. */
  readonly features?: string;

  /** Flow control, such as `autoneg off`. */
  readonly pause?: string;

  /** Ring sizes, such as `rx 1024 tx 512`. */
  readonly ring?: string;

  /** The largest packet, in bytes. */
  readonly mtu?: number;

  /** The length of the transmit queue, in packets. */
  readonly txqueuelen?: number;

  /** Wake-on-LAN flags; `d` turns it off. */
  readonly wakeOnLan?: string;

  /** The buckets of the connection tracking table. */
  readonly nfConntrackHashsize?: number;
}

/** SATA host adapters. */
export interface TunedScsiHostOptions extends TunedDeviceOptions {
  /** The link power policy, such as `min_power` or `med_power_with_dipm`. */
  readonly alpm?: string;
}

/** Mounted file systems. */
export interface TunedMountsOptions extends TunedDeviceOptions {
  /** `true` turns write barriers off where there is no write-back cache, and `force` everywhere. */
  readonly disableBarriers?: string;
}

/** USB devices. */
export interface TunedUsbOptions extends TunedDeviceOptions {
  /** Whether idle devices are suspended. */
  readonly autosuspend?: boolean;
}

/** Audio codecs. */
export interface TunedAudioOptions extends TunedDeviceOptions {
  /** The idle seconds before a codec is suspended; 0 never suspends it. */
  readonly timeout?: number;

  /** Whether the controller is suspended too. */
  readonly resetController?: boolean;
}

/** Graphics cards. */
export interface TunedVideoOptions extends TunedDeviceOptions {
  /** The power method of Radeon cards, such as `dpm-battery`. */
  readonly radeonPowersave?: string;

  /** How much colour accuracy AMD panels trade for power, from 0 to 4. */
  readonly panelPowerSavings?: number;
}

/** The bus speed of Eee PCs. It needs dynamic tuning, which the operator turns off. */
export interface TunedEeepcSheOptions extends TunedSectionOptions {
  /** The load above which the normal speed is used. */
  readonly loadThresholdNormal?: number;

  /** The load below which the saving speed is used. */
  readonly loadThresholdPowersave?: number;

  /** The engine mode for the normal speed. */
  readonly sheNormal?: number;

  /** The engine mode for the saving speed. */
  readonly shePowersave?: number;
}
