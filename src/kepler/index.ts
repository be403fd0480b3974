export { ModelCatalog, ModelFilter } from './catalog';
export type { ModelFilterBounds } from './catalog';
export { Kepler } from './collector/kepler';
export type { KeplerModelServer } from './collector/model-server';
export type { KeplerNodeGroup } from './collector/node-group';
export type {
  KeplerCollectorOptions, KeplerEstimatorOptions, KeplerProps, KeplerRatioMetrics, KeplerSources, KeplerStrategy,
} from './collector/props';
export { KeplerUsageMetric } from './collector/props';
export { KeplerModelStorage } from './collector/server-props';
export type { KeplerModelImageOptions, KeplerModelServerOptions, KeplerOnlineTrainerOptions } from './collector/server-props';
export { KeplerTls } from './common-props';
export type { KeplerCommonProps, KeplerNetworkPolicyOptions } from './common-props';
export type { PowerModel } from './model/table';
export {
  KeplerDebugCollector, KeplerLogFormat, KeplerLogLevel, KeplerMetricLevel, KeplerPodInformer, KeplerRaplZone,
} from './monitor/choices';
export { KeplerPowerMonitor } from './monitor/power-monitor';
export type {
  KeplerFakeCpuMeterOptions, KeplerHwmonChipRule, KeplerHwmonOptions, KeplerHwmonPairing, KeplerPowerMonitorProps, KeplerRedfishOptions,
} from './monitor/props';
