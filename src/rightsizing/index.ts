export { SizedResource, SizingMode } from './props';
export type { ContainerSizing, CpuSizing, MemorySizing, PodSelection, RightSizerProps, SizingPolicy } from './props';
export { RightSizer } from './right-sizer';
export { WorkloadSizes } from './workload-sizes';
