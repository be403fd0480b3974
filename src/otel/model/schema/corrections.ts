import { Compound, Shape } from './shape';

const DISCOVERIES = ['aws', 'docker', 'dockerswarm', 'kuma', 'lightsail', 'nerve', 'oci', 'serverset'];

/** Types that take something other than what they are seen to be made of. */
export const REPLACED: Readonly<Record<string, Shape>> = {
  // A map of text, or a list of pairs.
  'config/configopaque.MapList': { rest: 'string', items: 'config/configopaque.Pair' },
  // Most of it is another project's struct. A rule of its own judges `address`.
  'service/telemetry/otelconftelemetry.MetricsConfig': {
    keys: { address: 'any', level: 'config/configtelemetry.Level', readers: { items: 'any' }, views: { items: 'any' } },
  },
};

/** What upstream's schemas and structs leave unsaid. The conformance tests hold each against the real collector. */
export const AMENDED: Readonly<Record<string, Compound>> = {
  // Its intervals have no defaults.
  'exporter/loadbalancingexporter.Config': {
    keys: { retry_on_failure: { embeds: ['config/configretry.BackOffConfig'], offByDefault: true } },
  },
  'exporter/prometheusexporter.Config': { keys: { const_labels: { rest: 'string' } } },
  'pkg/stanza/operator.Config': { unknownKeys: 'ignored' },
  'receiver/hostmetricsreceiver.Config': { unknownKeys: 'ignored' },
  'receiver/prometheusreceiver.PromConfig': {
    keys: { alerting: 'any', remote_read: 'any', remote_write: 'any', rule_files: 'any', scrape_config_files: 'any' },
  },
  'receiver/prometheusreceiver.prom_scrape_config': {
    keys: Object.fromEntries(DISCOVERIES.map(name => [`${name}_sd_configs`, 'any'])),
  },

  // Rules of their own judge these keys, for every release.
  'exporter/loadbalancingexporter.ResolverSettings': { rest: 'any' },
  'receiver/otlpreceiver.Protocols': { rest: 'any' },
};

/** Keys below which the collector refuses unknown keys again. */
export const STRICT_BELOW: readonly string[] = ['receiver/hostmetricsreceiver.Config:scrapers'];

/** Groups of OTTL, in whose place a statement or a condition may stand on its own. */
export const OTTL_GROUPS: readonly string[] = [
  'processor/filterprocessor/internal/condition.ContextConditions',
  'processor/transformprocessor/internal/common.ContextStatements',
];
