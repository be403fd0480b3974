export { OtelCollector } from './collector';
export type {
  CollectorImageOptions, CollectorPort, CollectorTargetAllocatorOptions, DisruptionBudget, OtelCollectorFileOptions,
  OtelCollectorHelmOptions, OtelCollectorProps,
} from './collector-props';
export { CollectorConnector } from './components/connector';
export { CollectorExporter } from './components/exporter';
export { CollectorRoutingKey, DebugExporterVerbosity } from './components/exporter-options';
export type {
  DebugExporterOptions, IOtelCollector, LoadBalancingExporterOptions, OtlpGrpcExporterOptions, PrometheusExporterOptions,
  PushExporterOptions,
} from './components/exporter-options';
export { CollectorExtension } from './components/extension';
export type { CollectorPipeline } from './components/pipeline';
export { CollectorProcessor } from './components/processor';
export type { BatchProcessorOptions, MemoryLimiterOptions } from './components/processor';
export { CollectorReceiver } from './components/receiver';
export type { OtlpReceiverOptions, PrometheusReceiverOptions } from './components/receiver';
export type { CollectorComponentOptions } from './components/component-options';
export { CollectorApiVersion, CollectorDistribution, CollectorMode, CollectorPortProtocol, CollectorSignal } from './model/enums';
export { CollectorMetric } from './components/metric';
export type { CollectorQueueFillOptions } from './components/metric';
export { CollectorMount } from './components/mount';
export type { HostPathMountOptions } from './components/mount';
export { CollectorPreset } from './components/preset';
export type { CollectorPresetOptions, KubeletMetricsPresetOptions, PodLogsPresetOptions } from './components/preset-options';
export type { CollectorScrapeOptions } from './components/scrape';
