# Rules of the first release, whose series users have stored. Never change them.
- record: node_part:efficiency_kepler_watts:rate5m
  labels:
    generation: legacy
  expr: max by (cluster, node, source, part) (label_replace(label_join(sum without (package, mode)
    (label_replace(rate(kepler_node_package_joules_total{mode!=""}[5m]), "part", "cpu", "", "") or
    label_replace(rate(kepler_node_dram_joules_total{mode!=""}[5m]), "part", "dram", "", "") or
    label_replace(rate(kepler_node_gpu_joules_total{mode!=""}[5m]), "part", "gpu", "", "")), "node", ";", "exported_node", "node",
    "node_name", "exported_instance", "instance"), "node", "$1", "node", ";*([^;]*).*"))
- record: node_part:efficiency_kepler_watts:rate5m
  labels:
    generation: rewrite
  expr: max by (cluster, node, part) (label_replace(label_join(sum without (gpu, gpu_uuid, gpu_name, vendor)
    (label_replace(rate(kepler_node_cpu_active_joules_total{zone!~"dram|psys"}[5m]) +
    rate(kepler_node_cpu_idle_joules_total{zone!~"dram|psys"}[5m]), "part", "cpu", "", "") or
    label_replace(rate(kepler_node_cpu_active_joules_total{zone="dram"}[5m]) + rate(kepler_node_cpu_idle_joules_total{zone="dram"}[5m]),
    "part", "dram", "", "") or label_replace(rate(kepler_node_gpu_joules_total{mode=""}[5m]), "part", "gpu", "", "")), "node", ";",
    "exported_node", "node", "node_name", "exported_instance", "instance"), "node", "$1", "node", ";*([^;]*).*"))
- record: pod_part:efficiency_kepler_watts:rate5m
  labels:
    generation: legacy
  expr: max by (cluster, node, pod_namespace, pod_name, source, part) (label_replace(label_join(label_replace(sum without (container_id,
    container_name, mode) (label_replace(rate(kepler_container_package_joules_total{mode="dynamic",
    pod_name!~"system_processes|kernel_processes"}[5m]), "part", "cpu", "", "") or
    label_replace(rate(kepler_container_dram_joules_total{mode="dynamic", pod_name!~"system_processes|kernel_processes"}[5m]), "part",
    "dram", "", "") or label_replace(rate(kepler_container_gpu_joules_total{mode="dynamic",
    pod_name!~"system_processes|kernel_processes"}[5m]), "part", "gpu", "", "")), "pod_namespace", "$1", "container_namespace", "(.+)"),
    "node", ";", "exported_node", "node", "node_name", "exported_instance", "instance"), "node", "$1", "node", ";*([^;]*).*"))
- record: pod_part:efficiency_kepler_watts:rate5m
  labels:
    generation: rewrite
  expr: max by (cluster, node, pod_namespace, pod_name, part) (label_replace(label_join(sum without (pod_id, state)
    (label_replace(rate(kepler_pod_cpu_joules_total{zone!~"dram|psys", state="running"}[5m]), "part", "cpu", "", "") or
    label_replace(rate(kepler_pod_cpu_joules_total{zone="dram", state="running"}[5m]), "part", "dram", "", "") or
    label_replace(sum_over_time(kepler_pod_gpu_watts{state="running"}[4m59s999ms:15s]) / 20, "part", "gpu", "", "")), "node", ";",
    "exported_node", "node", "node_name", "exported_instance", "instance"), "node", "$1", "node", ";*([^;]*).*"))
- record: node:efficiency_watts:rate5m
  expr: sum by (cluster, node) (max by (cluster, node, part) (node_part:efficiency_kepler_watts:rate5m{generation="rewrite"} or on (cluster,
    node, part) node_part:efficiency_kepler_watts:rate5m{source!="trained_power_model"} or on (cluster, node, part)
    node_part:efficiency_kepler_watts:rate5m))
- record: pod:efficiency_watts:rate5m
  expr: sum by (cluster, node, namespace, pod) (label_replace(label_replace(max by (cluster, node, pod_namespace, pod_name, part)
    (pod_part:efficiency_kepler_watts:rate5m{generation="rewrite"} or on (cluster, node, part)
    pod_part:efficiency_kepler_watts:rate5m{source!="trained_power_model"} or on (cluster, node, part)
    pod_part:efficiency_kepler_watts:rate5m), "namespace", "$1", "pod_namespace", "(.+)"), "pod", "$1", "pod_name", "(.+)"))
- record: node:efficiency_estimated:bool
  expr: 0 * group by (cluster, node) (node_part:efficiency_kepler_watts:rate5m{part="cpu", source!="trained_power_model"}) or group by
    (cluster, node) (node_part:efficiency_kepler_watts:rate5m{part="cpu"})
- record: node:efficiency_kwh:increase1h
  expr: sum_over_time(node:efficiency_watts:rate5m[59m59s999ms:1m]) / 60 / 1000
- record: namespace:efficiency_requests:sum
  expr: sum by (cluster, namespace, resource) (max by (cluster, namespace, resource, owner_api_version, owner_kind)
    (label_replace(efficiency_pod_requests{bound="true"}, "namespace", "$1", "exported_namespace", "(.+)")))
- record: node:efficiency_cost:increase1h
  expr: node:efficiency_kwh:increase1h * 0.21
- record: node:efficiency_co2e_grams:increase1h
  expr: node:efficiency_kwh:increase1h * 350
