export type { Autoscaling, ScaleTarget } from './autoscaling';
export { ScalingPolicy, ScalingPolicySelection } from './behavior';
export type { ScalingRules } from './behavior';
export { ScalingMetric } from './metric';
export type { IScalingMetric } from './metric';
export type { CustomMetricOptions, DescribedObject, ExternalMetricOptions, ObjectMetricOptions, PodsMetricOptions } from './metric-options';
