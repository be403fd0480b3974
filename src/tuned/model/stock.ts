/** What the rules need to know of a profile whose text is not in the manifests. */
export interface StockProfile {
  readonly include?: readonly string[];
  readonly sections?: readonly string[];

  /** By section: those that can undo a later profile's, or lift one that does. */
  readonly settings?: Readonly<Record<string, Record<string, string>>>;

  /** In the order in which they are expanded. */
  readonly variables?: readonly string[];

  /** It does not do its job without its kernel arguments. */
  readonly needsBootArguments?: boolean;
}

const PERFORMANCE_CPU = { governor: 'performance', energy_perf_bias: 'performance', min_perf_pct: '100', boost: '1' };
const THROUGHPUT_CPU = { ...PERFORMANCE_CPU, energy_performance_preference: 'performance' };
const PERFORMANCE = { cpu: PERFORMANCE_CPU };
const BALANCED_CPU = { governor: 'schedutil', energy_perf_bias: 'normal', energy_performance_preference: 'balance_performance' };

/** The value of each option of `[cpu]` that saves nothing. */
export const FULL_SPEED: Readonly<Record<string, string>> = { ...THROUGHPUT_CPU, max_perf_pct: '100', no_turbo: '0' };

/** The profiles of TuneD 2.28 that the operator's image holds. `openshift` includes one of its two, by the kind of machine. */
export const STOCK_PROFILES: ReadonlyMap<string, StockProfile> = new Map(Object.entries<StockProfile>({
  'accelerator-performance': { sections: ['cpu', 'acpi', 'disk', 'vm', 'sysctl', 'scheduler', 'video'], settings: PERFORMANCE },
  'atomic-guest': { include: ['virtual-guest'], sections: ['selinux', 'net', 'sysctl'] },
  'atomic-host': { include: ['throughput-performance'], sections: ['selinux', 'net', 'sysctl'] },
  'aws': { include: ['throughput-performance'], sections: ['bootloader.thunderx', 'bootloader'] },
  'balanced': { sections: ['modules', 'cpu', 'acpi', 'audio', 'video', 'disk', 'scsi_host'], settings: { cpu: BALANCED_CPU } },
  'balanced-battery': { include: ['balanced'], sections: ['cpu', 'video'] },
  'cpu-partitioning': {
    include: ['network-latency'],
    sections: ['variables', 'sysfs', 'systemd', 'irqbalance', 'script', 'scheduler', 'bootloader'],
    variables: [
      'isolated_cores_assert_check', 'isolated_cores', 'assert1', 'tmpdir', 'isolated_cores_expanded', 'isolated_cpumask',
      'not_isolated_cores_expanded', 'isolated_cores_online_expanded', 'not_isolated_cores_online_expanded', 'not_isolated_cpumask',
      'no_balance_cores', 'no_balance_cores_expanded', 'assert2', 'cmd_isolcpus',
    ],
    needsBootArguments: true,
  },
  'cpu-partitioning-powersave': {
    include: ['cpu-partitioning'],
    sections: ['variables', 'cpu', 'bootloader'],
    variables: [
      'no_turbo', 'isolated_cores_assert_check', 'isolated_cores', 'assert1', 'max_power_state_assert_check', 'max_power_state',
      'assert2',
    ],
  },
  'desktop': { include: ['balanced'], sections: ['sysctl'] },
  'hpc-compute': { include: ['latency-performance'], sections: ['vm', 'disk', 'sysctl'] },
  'intel-sst': { sections: ['bootloader'], needsBootArguments: true },
  'latency-performance': { sections: ['cpu', 'acpi', 'vm', 'sysctl', 'video'], settings: PERFORMANCE },
  'mssql': { include: ['throughput-performance'], sections: ['cpu', 'vm', 'sysctl', 'scheduler'] },
  'network-latency': { include: ['latency-performance'], sections: ['vm', 'sysctl', 'bootloader', 'rtentsk', 'selinux'] },
  'network-throughput': { include: ['throughput-performance'], sections: ['sysctl'] },
  'openshift': { include: ['virtual-guest', 'network-throughput'], sections: ['selinux', 'net', 'sysctl', 'sysfs', 'scheduler'] },
  'openshift-control-plane': { include: ['openshift'] },
  'openshift-node': { include: ['openshift'], sections: ['sysctl'] },
  'optimize-serial-console': { sections: ['sysctl'] },
  'oracle': { include: ['throughput-performance'], sections: ['sysctl', 'vm'] },
  'postgresql': { include: ['throughput-performance'], sections: ['cpu', 'vm', 'sysctl', 'scheduler'] },
  'powersave': {
    sections: ['cpu', 'acpi', 'eeepc_she', 'vm', 'audio', 'video', 'disk', 'net', 'scsi_host', 'sysctl', 'script'],
    settings: { cpu: { governor: 'schedutil', energy_perf_bias: 'powersave', energy_performance_preference: 'power', boost: '0' } },
  },
  'realtime': {
    include: ['network-latency'],
    sections: ['variables', 'net', 'sysctl', 'sysfs', 'bootloader', 'irqbalance', 'scheduler'],
    variables: [
      'disable_pstate', 'isolated_cores_assert_check', 'isolated_cores', 'assert1', 'not_isolated_cpumask', 'isolated_cores_expanded',
      'isolated_cpumask', 'isolated_cores_online_expanded', 'assert2', 'isolate_managed_irq', 'managed_irq',
    ],
    needsBootArguments: true,
  },
  'realtime-virtual-guest': {
    include: ['realtime'],
    sections: ['variables', 'scheduler', 'bootloader'],
    variables: [
      'isolated_cores_assert_check', 'assert1', 'isolated_cores_expanded', 'isolated_cores_online_expanded', 'non_isolated_cores',
      'assert2',
    ],
  },
  'realtime-virtual-host': {
    include: ['realtime'],
    sections: ['variables', 'scheduler', 'sysfs', 'script', 'bootloader'],
    variables: [
      'isolated_cores_assert_check', 'assert1', 'isolated_cores_expanded', 'isolated_cores_online_expanded', 'non_isolated_cores',
      'assert2',
    ],
  },
  'sap-hana': { sections: ['cpu', 'vm', 'sysctl'], settings: PERFORMANCE },
  'sap-hana-kvm-guest': { include: ['sap-hana'], sections: ['modules', 'sysfs', 'bootloader'] },
  'sap-netweaver': { include: ['throughput-performance'], sections: ['sysctl'] },
  'spectrumscale-ece': { include: ['throughput-performance'], sections: ['cpu', 'vm', 'sysctl', 'scheduler', 'disk-sas', 'disk-nvme'] },
  'throughput-performance': {
    sections: ['variables', 'cpu', 'acpi', 'vm', 'vm.thunderx', 'disk', 'sysctl', 'sysctl.thunderx', 'video'],
    settings: { cpu: THROUGHPUT_CPU, vm: { dirty_bytes: '40%', dirty_background_bytes: '10%' } },
    variables: ['thunderx_cpuinfo_regex'],
  },
  'virtual-guest': { include: ['throughput-performance'], sections: ['vm', 'sysctl'] },
  'virtual-host': { include: ['throughput-performance'], sections: ['vm', 'cpu'] },
}));

/** TuneD has these, but the operator's image leaves them out. */
export const COMPAT_PROFILES = [
  'default', 'desktop-powersave', 'enterprise-storage', 'laptop-ac-powersave', 'laptop-battery-powersave', 'server-powersave',
  'spindown-disk',
];
