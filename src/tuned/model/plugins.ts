// The names of plugins and options are those of TuneD 2.28.
import { IniEntry, IniSection } from './ini';

export interface Plugin {
  readonly options: readonly string[];

  /** Any key that starts with one of these is an option too. */
  readonly prefixes?: readonly string[];

  /** Its keys name things on the node, such as sysctls. */
  readonly anyKey?: boolean;

  /** Each device goes to the first of its instances that matches. */
  readonly hasDevices?: boolean;
}

export const PLUGINS: ReadonlyMap<string, Plugin> = new Map(Object.entries({
  acpi: { options: ['platform_profile'] },
  audio: { options: ['reset_controller', 'timeout'], hasDevices: true },
  bootloader: {
    options: [
      'cmdline', 'grub2_cfg_file', 'initrd_add_dir', 'initrd_add_img', 'initrd_dst_img', 'initrd_remove_dir', 'skip_grub_config',
    ],
    prefixes: ['cmdline'],
  },
  cpu: {
    options: [
      'boost', 'energy_perf_bias', 'energy_performance_preference', 'force_latency', 'governor', 'latency_high', 'latency_low',
      'load_threshold', 'max_perf_pct', 'min_perf_pct', 'no_turbo', 'pm_qos_resume_latency_us', 'sampling_down_factor',
    ],
    hasDevices: true,
  },
  disk: {
    options: [
      'apm', 'dynamic', 'elevator', 'readahead', 'readahead_multiply', 'scheduler_quantum', 'spindown',
    ],
    hasDevices: true,
  },
  eeepc_she: { options: ['load_threshold_normal', 'load_threshold_powersave', 'she_normal', 'she_powersave'] },
  irq: { options: ['affinity', 'mode'], hasDevices: true },
  irqbalance: { options: ['banned_cpus'] },
  modules: { options: [], anyKey: true },
  mounts: { options: ['disable_barriers'], hasDevices: true },
  net: {
    options: [
      'channels', 'coalesce', 'dynamic', 'features', 'mtu', 'nf_conntrack_hashsize', 'pause', 'ring', 'txqueuelen', 'wake_on_lan',
    ],
    hasDevices: true,
  },
  rtentsk: { options: [] },
  scheduler: {
    options: [
      'cgroup_for_isolated_cores', 'cgroup_groups_init', 'cgroup_mount_point', 'cgroup_mount_point_init', 'cgroup_ps_blacklist',
      'default_irq_smp_affinity', 'irq_process', 'isolated_cores', 'kthread_process', 'numa_balancing_scan_delay_ms',
      'numa_balancing_scan_period_max_ms', 'numa_balancing_scan_period_min_ms', 'numa_balancing_scan_size_mb', 'perf_mmap_pages',
      'perf_process_fork', 'ps_blacklist', 'ps_whitelist', 'runtime', 'sched_base_slice_ns', 'sched_latency_ns',
      'sched_migration_cost_ns', 'sched_min_granularity_ns', 'sched_nr_migrate', 'sched_tunable_scaling', 'sched_wakeup_granularity_ns',
    ],
    prefixes: ['group.', 'cgroup.'],
  },
  script: { options: ['script'] },
  scsi_host: { options: ['alpm'], hasDevices: true },
  selinux: { options: ['avc_cache_threshold'] },
  service: { options: [], prefixes: ['service.'] },
  sysctl: { options: [], anyKey: true },
  sysfs: { options: [], anyKey: true },
  systemd: { options: ['cpu_affinity'] },
  uncore: { options: ['max_freq_khz', 'min_freq_khz'], hasDevices: true },
  usb: { options: ['autosuspend'], hasDevices: true },
  video: { options: ['panel_power_savings', 'radeon_powersave'], hasDevices: true },
  vm: {
    options: [
      'dirty_background_bytes', 'dirty_background_ratio', 'dirty_bytes', 'dirty_ratio', 'transparent_hugepage',
      'transparent_hugepage.defrag', 'transparent_hugepages',
    ],
  },
}));

export const MAIN = 'main';
export const VARIABLES = 'variables';
export const SECTION_NAMES = [MAIN, VARIABLES, ...PLUGINS.keys()];
export const MAIN_OPTIONS = ['summary', 'description', 'include'];

/** What TuneD itself reads from any section, before the plugin gets the rest. */
export const UNIT_OPTIONS = [
  'type', 'enabled', 'replace', 'prepend', 'drop', 'priority', 'devices', 'devices_udev_regex', 'cpuinfo_regex', 'uname_regex',
  'script_pre', 'script_post',
];

/** The unit options that are on or off. */
export const UNIT_SWITCHES = ['enabled', 'replace', 'prepend'];

/** The only spellings that turn a unit switch on. */
export const TRUE_WORDS = ['1', 'true', 'True'];

export function takesOption({ options, prefixes = [], anyKey = false }: Plugin, key: string): boolean {
  return anyKey || options.includes(key) || prefixes.some(prefix => key.startsWith(prefix));
}

/** The plugin that a section configures. */
export function typeOf({ name, entries }: IniSection): string {
  return entries.get('type')?.value ?? name;
}

/** The state of a unit switch, if the section sets it. */
export function switchOf({ entries }: IniSection, key: string): boolean | undefined {
  const entry = entries.get(key);
  return entry && TRUE_WORDS.includes(entry.value);
}

export function isEnabled(section: IniSection): boolean {
  return switchOf(section, 'enabled') ?? true;
}

/** The items of an option that is a list, such as `drop`. */
export function itemsOf({ entries }: IniSection, key: string): string[] {
  return entries.get(key)?.value.split(/[,;]/).map(item => item.trim()) ?? [];
}

/** The entries that reach the plugin. */
export function settingsOf({ entries }: IniSection): IniEntry[] {
  return [...entries.values()].filter(({ key }) => !UNIT_OPTIONS.includes(key));
}
