export type { ScrapeDiscovery } from '../workload/scrape';
export { Monitoring } from './monitoring';
export type { KubePrometheusStackOptions, MonitorOptions, PrometheusAccount } from './monitoring';
export { EfficiencyDashboard } from './efficiency-dashboard';
export type { EfficiencyDashboardProps } from './efficiency-dashboard';
export { EfficiencyRules, RuleFormat } from './efficiency-rules';
export type { EfficiencyRulesProps } from './efficiency-rules';
export type { EnergyFactors, EnergySettings, PowerCoefficients } from './model/settings';
export { EfficiencyAlert } from './model/alerts';
