/** The folders at the top of `/proc/sys`. */
export const SYSCTL_ROOTS = ['abi', 'crypto', 'debug', 'dev', 'fs', 'fscache', 'kernel', 'net', 's390dbf', 'sunrpc', 'user', 'vm', 'xen'];

/** What real-time kernels lack. */
export const NOT_IN_REAL_TIME_KERNELS = ['kernel.numa_balancing', 'net.core.busy_poll', 'net.core.busy_read'];

/** Linux 5.13 moved these to debugfs, where the scheduler plugin finds them. */
export const MOVED_TO_SCHEDULER = [
  'kernel.sched_latency_ns', 'kernel.sched_migration_cost_ns', 'kernel.sched_min_granularity_ns', 'kernel.sched_nr_migrate',
  'kernel.sched_tunable_scaling', 'kernel.sched_wakeup_granularity_ns',
];

/** What OpenShift's machine config operator writes to `/etc/sysctl.d` on every node. */
export const OPENSHIFT_SYSCTLS: ReadonlyMap<string, string> = new Map([
  ['fs.inotify.max_user_instances', '8192'],
  ['fs.inotify.max_user_watches', '65536'],
  ['net.ipv4.conf.all.arp_announce', '2'],
  ...['ipv4', 'ipv6'].flatMap(family =>
    ['8192', '32768', '65536'].map((value, index) => [`net.${family}.neigh.default.gc_thresh${index + 1}`, value] as const)),
  ['vm.max_map_count', '262144'],
  ['vm.unprivileged_userfaultfd', '1'],
]);

/** Whether such a file has another value for a setting. TuneD compares the text. */
export function isSetByOpenShift({ key, value }: { key: string; value: string }): boolean {
  return (OPENSHIFT_SYSCTLS.get(key) ?? value) !== value;
}

const NAMES_BY_FOLDER = {
  'vm': `
    admin_reserve_kbytes compact_memory compact_unevictable_allowed compaction_proactiveness defrag_mode dirty_background_bytes
    dirty_background_ratio dirty_bytes dirty_expire_centisecs dirty_ratio dirty_writeback_centisecs dirtytime_expire_seconds drop_caches
    extfrag_threshold first_touch_accounting hugetlb_optimize_vmemmap hugetlb_shm_group laptop_mode legacy_va_layout
    lowmem_reserve_ratio max_map_count memfd_noexec memory_failure_early_kill memory_failure_recovery min_free_kbytes min_slab_ratio
    min_unmapped_ratio mmap_min_addr mmap_rnd_bits mmap_rnd_compat_bits movable_gigantic_pages nr_hugepages nr_hugepages_mempolicy
    nr_overcommit_hugepages numa_stat numa_zonelist_order oom_dump_tasks oom_kill_allocating_task oom_kill_now overcommit_kbytes
    overcommit_memory overcommit_ratio page-cluster page_lock_unfairness panic_on_oom percpu_pagelist_high_fraction read_ahead_most_kb
    shrink_inodes_with_pagecache stat_interval stat_refresh swappiness unprivileged_userfaultfd user_reserve_kbytes vfs_cache_pressure
    vfs_cache_pressure_denom watermark_boost_factor watermark_scale_factor zone_reclaim_mode`,
  'kernel': `
    acct arch auto_msgmni bootloader_type bootloader_version bpf_stats_enabled cad_pid cap_last_cap core_file_note_size_limit core_modes
    core_pattern core_pipe_limit core_sort_vma core_uses_pid ctrl-alt-del dmesg_restrict domainname ftrace_dump_on_oops ftrace_enabled
    hardlockup_all_cpu_backtrace hardlockup_panic hardlockup_sys_info hostname hung_task_all_cpu_backtrace hung_task_check_count
    hung_task_check_interval_secs hung_task_detect_count hung_task_panic hung_task_sys_info hung_task_timeout_secs hung_task_warnings
    init_private init_private_bpf init_private_disk_mark init_private_helper init_private_lock init_private_marks
    init_private_quiet_proc init_private_vsock_local_port init_private_vsock_port io_delay_type io_uring_disabled io_uring_group
    kernel_sys_info kexec_load_disabled kptr_restrict max_lock_depth max_rcu_stall_to_panic modify_ldt_disabled modprobe
    modules_disabled msg_next_id msgmax msgmnb msgmni ngroups_max nmi_watchdog ns_last_pid numa_balancing
    numa_balancing_promote_rate_limit_MBps oops_all_cpu_backtrace oops_limit osrelease ostype overflowgid overflowuid panic
    panic_on_io_nmi panic_on_oops panic_on_rcu_stall panic_on_unrecovered_nmi panic_on_warn panic_print panic_sys_info
    perf_cpu_time_max_percent perf_event_max_contexts_per_stack perf_event_max_sample_rate perf_event_max_stack perf_event_mlock_kb
    perf_event_paranoid pid_max poweroff_cmd print-fatal-signals printk printk_delay printk_devkmsg printk_ratelimit
    printk_ratelimit_burst randomize_va_space sched_autogroup_enabled sched_cfs_bandwidth_slice_us sched_child_runs_first
    sched_deadline_period_max_us sched_deadline_period_min_us sched_delay_dequeue sched_energy_aware sched_ni_random
    sched_rr_timeslice_ms sched_rt_period_us sched_rt_runtime_us sched_schedstats sched_sis_util sched_vcpu_pack sem sem_next_id
    shm_next_id shm_rmid_forced shmall shmmax shmmni soft_watchdog softlockup_all_cpu_backtrace softlockup_panic softlockup_sys_info
    split_lock_mitigate syscall_user_dispatch sysctl_writes_strict sysrq tainted task_delayacct threads-max timer_migration
    traceoff_on_warning tracepoint_printk unknown_nmi_panic unprivileged_bpf_disabled uprobes_features uprobes_mm_timeout_ms version
    warn_limit watchdog watchdog_cpumask watchdog_thresh`,
  'fs': `
    aio-max-nr aio-nr dentry-negative dentry-state dir-notify-enable file-max file-nr inode-nr inode-state lease-break-time
    leases-enable mount-max nr_open overflowgid overflowuid pipe-keep pipe-max-size pipe-user-pages-hard pipe-user-pages-soft
    protected_fifos protected_hardlinks protected_regular protected_symlinks suid_dumpable`,
  'fs.inotify': `
    max_queued_events max_user_instances max_user_watches`,
  'net.core': `
    bpf_jit_enable bpf_jit_harden bpf_jit_kallsyms bpf_jit_limit busy_poll busy_read default_qdisc dev_weight dev_weight_rx_bias
    dev_weight_tx_bias devconf_inherit_init_net fb_tunnels_only_for_init_net gro_normal_batch high_order_alloc_disable max_skb_frags
    mem_pcpu_rsv message_burst message_cost netdev_budget netdev_budget_usecs netdev_max_backlog netdev_rss_key netdev_tstamp_prequeue
    netdev_unregister_timeout_secs optmem_max qdisc_max_burst rmem_default rmem_max rps_default_mask rps_sock_flow_entries skb_defer_max
    somaxconn tstamp_allow_data txq_reselection_ms txrehash warnings wmem_default wmem_max xfrm_acq_expires xfrm_aevent_etime
    xfrm_aevent_rseqth xfrm_larval_drop`,
  'net.ipv4': `
    cipso_cache_bucket_size cipso_cache_enable cipso_rbm_optfmt cipso_rbm_strictvalid fib_multipath_hash_fields
    fib_multipath_hash_policy fib_multipath_hash_seed fib_multipath_use_neigh fib_notify_on_flag_change fib_sync_mem fwmark_reflect
    icmp_echo_enable_probe icmp_echo_ignore_all icmp_echo_ignore_broadcasts icmp_errors_extension_mask icmp_errors_use_inbound_ifaddr
    icmp_ignore_bogus_error_responses icmp_msgs_burst icmp_msgs_per_sec icmp_ratelimit icmp_ratemask igmp_link_local_mcast_reports
    igmp_max_memberships igmp_max_msf igmp_qrv inet_peer_maxttl inet_peer_minttl inet_peer_threshold ip_autobind_reuse ip_default_ttl
    ip_dynaddr ip_early_demux ip_forward ip_forward_update_priority ip_forward_use_pmtu ip_local_port_range ip_local_port_step_width
    ip_local_reserved_ports ip_no_pmtu_disc ip_nonlocal_bind ip_unprivileged_port_start ipfrag_high_thresh ipfrag_low_thresh
    ipfrag_max_dist ipfrag_secret_interval ipfrag_time nexthop_compat_mode ping_group_range raw_l3mdev_accept tcp_abort_on_overflow
    tcp_adv_win_scale tcp_allowed_congestion_control tcp_app_win tcp_autocorking tcp_available_congestion_control tcp_available_ulp
    tcp_backlog_ack_defer tcp_base_mss tcp_challenge_ack_limit tcp_child_ehash_entries tcp_comp_sack_delay_ns tcp_comp_sack_nr
    tcp_comp_sack_rtt_percent tcp_comp_sack_slack_ns tcp_congestion_control tcp_dsack tcp_early_demux tcp_early_retrans tcp_ecn
    tcp_ecn_fallback tcp_ecn_option tcp_ecn_option_beacon tcp_ehash_entries tcp_fack tcp_fastopen tcp_fastopen_blackhole_timeout_sec
    tcp_fastopen_key tcp_fin_timeout tcp_frto tcp_fwmark_accept tcp_invalid_ratelimit tcp_keepalive_intvl tcp_keepalive_probes
    tcp_keepalive_time tcp_l3mdev_accept tcp_limit_output_bytes tcp_low_latency tcp_max_orphans tcp_max_reordering tcp_max_syn_backlog
    tcp_max_tw_buckets tcp_mem tcp_migrate_req tcp_min_rtt_wlen tcp_min_snd_mss tcp_min_tso_segs tcp_moderate_rcvbuf tcp_mtu_probe_floor
    tcp_mtu_probing tcp_no_metrics_save tcp_no_ssthresh_metrics_save tcp_notsent_lowat tcp_orphan_retries tcp_pacing_ca_ratio
    tcp_pacing_ss_ratio tcp_pingpong_thresh tcp_plb_cong_thresh tcp_plb_enabled tcp_plb_idle_rehash_rounds tcp_plb_rehash_rounds
    tcp_plb_suspend_rto_sec tcp_probe_interval tcp_probe_threshold tcp_rcvbuf_low_rtt tcp_recovery tcp_reflect_tos tcp_reordering
    tcp_retrans_collapse tcp_retries1 tcp_retries2 tcp_rfc1337 tcp_rmem tcp_rto_max_ms tcp_rto_min_us tcp_sack tcp_shrink_window
    tcp_slow_start_after_idle tcp_stdurg tcp_syn_linear_timeouts tcp_syn_retries tcp_synack_retries tcp_syncookies
    tcp_thin_linear_timeouts tcp_timestamps tcp_tso_rtt_log tcp_tso_win_divisor tcp_tw_reuse tcp_tw_reuse_delay tcp_window_scaling
    tcp_wmem tcp_workaround_signed_windows udp_child_hash_entries udp_early_demux udp_hash_entries udp_l3mdev_accept udp_mem
    udp_rmem_min udp_wmem_min xfrm4_gc_thresh`,
  'net.netfilter': `
    nf_conntrack_acct nf_conntrack_buckets nf_conntrack_checksum nf_conntrack_count nf_conntrack_events nf_conntrack_expect_max
    nf_conntrack_frag6_high_thresh nf_conntrack_frag6_low_thresh nf_conntrack_frag6_timeout nf_conntrack_generic_timeout
    nf_conntrack_gre_timeout nf_conntrack_gre_timeout_stream nf_conntrack_icmp_timeout nf_conntrack_icmpv6_timeout
    nf_conntrack_log_invalid nf_conntrack_max nf_conntrack_sctp_timeout_closed nf_conntrack_sctp_timeout_cookie_echoed
    nf_conntrack_sctp_timeout_cookie_wait nf_conntrack_sctp_timeout_established nf_conntrack_sctp_timeout_heartbeat_sent
    nf_conntrack_sctp_timeout_shutdown_ack_sent nf_conntrack_sctp_timeout_shutdown_recd nf_conntrack_sctp_timeout_shutdown_sent
    nf_conntrack_tcp_be_liberal nf_conntrack_tcp_ignore_invalid_rst nf_conntrack_tcp_loose nf_conntrack_tcp_max_retrans
    nf_conntrack_tcp_timeout_close nf_conntrack_tcp_timeout_close_wait nf_conntrack_tcp_timeout_established
    nf_conntrack_tcp_timeout_fin_wait nf_conntrack_tcp_timeout_last_ack nf_conntrack_tcp_timeout_max_retrans
    nf_conntrack_tcp_timeout_syn_recv nf_conntrack_tcp_timeout_syn_sent nf_conntrack_tcp_timeout_time_wait
    nf_conntrack_tcp_timeout_unacknowledged nf_conntrack_timestamp nf_conntrack_udp_timeout nf_conntrack_udp_timeout_stream
    nf_hooks_lwtunnel nf_log_all_netns`,
};

/** Linux's sysctls in the folders that profiles use most. Kernels differ, so this tells a slip from a name and proves nothing. */
export const COMMON_SYSCTLS: ReadonlyMap<string, readonly string[]> = new Map(
  Object.entries(NAMES_BY_FOLDER).map(([folder, names]) => [folder, names.trim().split(/\s+/)]),
);

/** A sysctl's value as the kernel gets it: TuneD strips one pair of double quotes. */
export function unquoted(value: string): string {
  return value.replace(/^"(.*)"$/, '$1');
}
