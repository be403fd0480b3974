// Model-written sample series, after the collectors of Kepler v0.8.0 and v0.11.4. Kepler itself cannot run in tests.
// Both generations describe the same two machines:
//
//   node  CPU  DRAM  GPUs     in all  whole machine  pods (CPU + DRAM + GPU)
//   a     100  20    50 + 30  200 W   300 W          shop/web 30 + 6, ml/train 24 + 4 + 62
//   b     50   10    none     60 W    unknown        shop/db 20 + 4

export type Labels = Record<string, string>;

/** A gauge with a value, or a counter that grows by some amount each second. */
export type Sample = { name: string; labels: Labels } & ({ value: number } | { perSecond: number });

export type NodeName = 'a' | 'b';

const counter = (name: string, labels: Labels, watts: number): Sample =>
  ({ name: `kepler_${name}_joules_total`, labels, perSecond: watts });

/** The legacy Kepler splits everything by socket, mode and container, and reports components that overlap. */
export function legacyKepler(node: NodeName, source = 'rapl-sysfs'): Sample[] {
  const ofNode = (component: string, watts: number, labels: Labels = {}) =>
    counter(`node_${component}`, { instance: node, package: '0', mode: 'dynamic', source, ...labels }, watts);
  const ofContainer = (path: string, components: Record<string, number>, mode = 'dynamic') => {
    const [container_namespace, pod_name, container_name] = path.split('/');
    const labels = { container_id: path, container_namespace, pod_name, container_name, mode };
    const { package: cpu, dram = 0, gpu = 0 } = components;
    return [
      ...Object.entries({ ...components, core: cpu / 2, other: 7 })
        .map(([part, watts]) => counter(`container_${part}`, { ...labels, source: part === 'gpu' ? 'nvidia' : source }, watts)),
      counter('container', labels, cpu + dram + gpu + 7),
    ];
  };
  const outsidePods = [
    ...ofContainer('system/system_processes/system_processes', { package: 11, dram: 2 }),
    ...ofContainer('kernel/kernel_processes/kernel_processes', { package: 3 }),
  ];
  return node === 'a'
    ? [
        ofNode('package', 40), ofNode('package', 35, { package: '1' }),
        ofNode('package', 15, { mode: 'idle' }), ofNode('package', 10, { package: '1', mode: 'idle' }),
        ofNode('core', 70), ofNode('uncore', 5), ofNode('other', 100), ofNode('dram', 20),
        ofNode('gpu', 50, { source: 'nvidia' }), ofNode('gpu', 30, { source: 'nvidia', package: '1' }),
        ofNode('platform', 220, { source: 'acpi' }), ofNode('platform', 80, { source: 'acpi', mode: 'idle' }),
        ...ofContainer('shop/web/app', { package: 25, dram: 5 }), ...ofContainer('shop/web/proxy', { package: 5, dram: 1 }),
        ...ofContainer('shop/web/app', { package: 9, dram: 2 }, 'idle'),
        ...ofContainer('ml/train/main', { package: 24, dram: 4, gpu: 62 }),
        ...outsidePods,
      ]
    : [
        ofNode('package', 50), ofNode('core', 30), ofNode('dram', 10), ofNode('platform', 0),
        ...ofContainer('shop/db/main', { package: 20, dram: 4 }),
        ...outsidePods,
      ];
}

/** A legacy Kepler without a meter, under the label that its pod has where the user chose its model. */
export const chosenModel = (node: NodeName): Sample[] => legacyKepler(node, 'trained_power_model')
  .map(sample => ({ ...sample, labels: { ...sample.labels, cdk8s_efficiency_chosen_model: 'components' } }));

/** The rewrite has one family for all zones, which overlap. */
export function rewriteKepler(node: NodeName, cpuZone = 'package'): Sample[] {
  const zones = (family: string, labels: Labels, cpu: number, dram: number) =>
    Object.entries({ [cpuZone]: cpu, core: cpu / 2, uncore: 1, dram, psys: 2 * cpu })
      .map(([zone, watts]) => counter(family, { ...labels, node_name: node, zone, ...family.startsWith('node') && { path: zone } }, watts));
  const ofNode = (cpu: number, dram: number) => [
    ...zones('node_cpu', {}, cpu, dram),
    ...zones('node_cpu_active', {}, cpu * 0.75, dram * 0.75),
    ...zones('node_cpu_idle', {}, cpu * 0.25, dram * 0.25),
  ];
  const pod = (path: string, state = 'running') =>
    ({ pod_id: path, pod_namespace: path.split('/')[0], pod_name: path.split('/')[1], state });
  const gpu = (index: string, watts: number) =>
    counter('node_gpu', { node_name: node, gpu: index, gpu_uuid: `GPU-${index}`, gpu_name: 'T4', vendor: 'nvidia' }, watts);
  const supply = (source_id: string, value: number): Sample => ({
    name: 'kepler_platform_watts',
    labels: { node_name: node, source: 'redfish', chassis_id: '1', source_id, source_name: source_id, source_type: 'PowerSupply' },
    value,
  });
  return node === 'a'
    ? [
        ...ofNode(100, 20),
        gpu('0', 50), gpu('1', 30), supply('PS1', 160), supply('PS2', 140),
        ...zones('pod_cpu', pod('shop/web'), 30, 6), ...zones('pod_cpu', pod('shop/old', 'terminated'), 9, 2),
        ...zones('pod_cpu', pod('ml/train'), 24, 4), counter('pod_gpu', { ...pod('ml/train'), node_name: node }, 62),
        { name: 'kepler_pod_gpu_watts', labels: { ...pod('ml/train'), node_name: node }, value: 62 },
      ]
    : [...ofNode(50, 10), ...zones('pod_cpu', pod('shop/db'), 20, 4)];
}

/** The same series with other readings. */
export function scaled(samples: Sample[], factor: number): Sample[] {
  return samples.map(sample => 'value' in sample
    ? { ...sample, value: sample.value * factor }
    : { ...sample, perSecond: sample.perSecond * factor });
}

/** `name{label="value"}`. */
export function seriesText({ name, labels }: { name: string; labels: Labels }) {
  return `${name}{${Object.entries(labels).map(([label, value]) => `${label}=${JSON.stringify(value)}`).join(',')}}`;
}
