import {
  TunedAudioOptions, TunedDiskOptions, TunedEeepcSheOptions, TunedMountsOptions, TunedNetOptions,
  TunedScsiHostOptions, TunedUsbOptions, TunedVideoOptions,
} from './options/devices';
import {
  TunedAcpiOptions, TunedCpuOptions, TunedIrqOptions, TunedIrqbalanceOptions, TunedSystemdOptions,
  TunedUncoreOptions,
} from './options/processor';
import { TunedSchedulerOptions } from './options/scheduler';
import { TunedSectionOptions } from './options/section';
import { TunedBootloaderOptions, TunedScriptOptions, TunedSelinuxOptions, TunedVmOptions } from './options/system';
import { validateProps } from '../cluster/props';

/** One instance of a TuneD plugin. */
export class TunedSection {
  /** Kernel parameters by name. A value of `>N` only raises one, and `<N` only lowers it. */
  public static sysctl(settings: Record<string, string>, options: TunedSectionOptions = {}): TunedSection {
    return new TunedSection('sysctl', validateProps('TunedSection.sysctl', 'TunedSectionOptions', options), settings);
  }

  /** Files under `/sys`, by path or glob. */
  public static sysfs(settings: Record<string, string>, options: TunedSectionOptions = {}): TunedSection {
    return new TunedSection('sysfs', validateProps('TunedSection.sysfs', 'TunedSectionOptions', options), settings);
  }

  /** The parameters of kernel modules, by module. A leading `+r` loads the module again. */
  public static modules(parameters: Record<string, string>, options: TunedSectionOptions = {}): TunedSection {
    return new TunedSection('modules', validateProps('TunedSection.modules', 'TunedSectionOptions', options), parameters);
  }

  /** What to do with systemd units, by unit: `{ stalld: 'start,enable' }`. */
  public static service(actions: Record<string, string>, options: TunedSectionOptions = {}): TunedSection {
    return new TunedSection('service', validateProps('TunedSection.service', 'TunedSectionOptions', options), actions);
  }

  /** The firmware's power profile. */
  public static acpi(options: TunedAcpiOptions): TunedSection {
    return new TunedSection('acpi', validateProps('TunedSection.acpi', 'TunedAcpiOptions', options));
  }

  /** Audio codecs. */
  public static audio(options: TunedAudioOptions): TunedSection {
    return new TunedSection('audio', validateProps('TunedSection.audio', 'TunedAudioOptions', options));
  }

  /** Kernel arguments and initrd overlays. */
  public static bootloader(options: TunedBootloaderOptions): TunedSection {
    return new TunedSection('bootloader', validateProps('TunedSection.bootloader', 'TunedBootloaderOptions', options));
  }

  /** Frequency scaling and idle states. */
  public static cpu(options: TunedCpuOptions): TunedSection {
    return new TunedSection('cpu', validateProps('TunedSection.cpu', 'TunedCpuOptions', options));
  }

  /** Block devices. */
  public static disk(options: TunedDiskOptions): TunedSection {
    return new TunedSection('disk', validateProps('TunedSection.disk', 'TunedDiskOptions', options));
  }

  /** The bus speed of Eee PCs. */
  public static eeepcShe(options: TunedEeepcSheOptions): TunedSection {
    return new TunedSection('eeepc_she', validateProps('TunedSection.eeepcShe', 'TunedEeepcSheOptions', options));
  }

  /** Where interrupts are handled. */
  public static irq(options: TunedIrqOptions): TunedSection {
    return new TunedSection('irq', validateProps('TunedSection.irq', 'TunedIrqOptions', options));
  }

  /** The irqbalance daemon. */
  public static irqbalance(options: TunedIrqbalanceOptions): TunedSection {
    return new TunedSection('irqbalance', validateProps('TunedSection.irqbalance', 'TunedIrqbalanceOptions', options));
  }

  /** Mounted file systems. */
  public static mounts(options: TunedMountsOptions): TunedSection {
    return new TunedSection('mounts', validateProps('TunedSection.mounts', 'TunedMountsOptions', options));
  }

  /** Network interfaces. */
  public static net(options: TunedNetOptions): TunedSection {
    return new TunedSection('net', validateProps('TunedSection.net', 'TunedNetOptions', options));
  }

  /** CPU isolation and thread placement. */
  public static scheduler(options: TunedSchedulerOptions): TunedSection {
    return new TunedSection('scheduler', validateProps('TunedSection.scheduler', 'TunedSchedulerOptions', options));
  }

  /** A script of your own. */
  public static script(options: TunedScriptOptions): TunedSection {
    return new TunedSection('script', validateProps('TunedSection.script', 'TunedScriptOptions', options));
  }

  /** SATA host adapters. */
  public static scsiHost(options: TunedScsiHostOptions): TunedSection {
    return new TunedSection('scsi_host', validateProps('TunedSection.scsiHost', 'TunedScsiHostOptions', options));
  }

  /** SELinux. */
  public static selinux(options: TunedSelinuxOptions): TunedSection {
    return new TunedSection('selinux', validateProps('TunedSection.selinux', 'TunedSelinuxOptions', options));
  }

  /** The system manager. */
  public static systemd(options: TunedSystemdOptions): TunedSection {
    return new TunedSection('systemd', validateProps('TunedSection.systemd', 'TunedSystemdOptions', options));
  }

  /** The frequency of Intel processors' caches and interconnect. */
  public static uncore(options: TunedUncoreOptions): TunedSection {
    return new TunedSection('uncore', validateProps('TunedSection.uncore', 'TunedUncoreOptions', options));
  }

  /** USB devices. */
  public static usb(options: TunedUsbOptions): TunedSection {
    return new TunedSection('usb', validateProps('TunedSection.usb', 'TunedUsbOptions', options));
  }

  /** Graphics cards. */
  public static video(options: TunedVideoOptions): TunedSection {
    return new TunedSection('video', validateProps('TunedSection.video', 'TunedVideoOptions', options));
  }

  /** Virtual memory. */
  public static vm(options: TunedVmOptions): TunedSection {
    return new TunedSection('vm', validateProps('TunedSection.vm', 'TunedVmOptions', options));
  }

  /** Keeps the kernel's static key for socket timestamps on, so that toggling it interrupts no CPU. */
  public static rtentsk(options: TunedSectionOptions = {}): TunedSection {
    return new TunedSection('rtentsk', validateProps('TunedSection.rtentsk', 'TunedSectionOptions', options));
  }

  /** Any plugin, with its options by TuneD's own names. */
  public static custom(plugin: string, settings: Record<string, string>, options: TunedSectionOptions = {}): TunedSection {
    const merged = { ...options, options: { ...options.options, ...settings } };
    return new TunedSection(plugin, validateProps('TunedSection.custom', 'TunedSectionOptions', merged));
  }

  /** @internal */
  public readonly _plugin: string;

  /** @internal */
  public readonly _options: TunedSectionOptions;

  /** @internal */
  public readonly _settings?: Record<string, string>;

  private constructor(plugin: string, options: TunedSectionOptions, settings?: Record<string, string>) {
    this._plugin = plugin;
    this._options = options;
    this._settings = validateProps('TunedSection', 'TunedSectionArguments', { plugin, settings }).settings;
  }
}
