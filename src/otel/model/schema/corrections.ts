import { Compound, Shape } from './shape';
import { words } from '../../../kube/words';

const DISCOVERIES = ['aws', 'docker', 'dockerswarm', 'kuma', 'lightsail', 'nerve', 'oci', 'serverset'];

const PULL_READER: Shape = {
  keys: { exporter: { keys: { prometheus: { keys: { host: 'string', port: 'integer' }, rest: 'any' } }, rest: 'any' } },
  rest: 'any',
};

const KUBERNETES_DISCOVERY: Shape = {
  keys: {
    role: 'scalar',
    namespaces: { keys: { names: { items: 'scalar' }, own_namespace: 'any' } },
    selectors: { items: { keys: { field: 'scalar', label: 'scalar', role: 'scalar' } } },
    ...unchecked(words(`api_server attach_metadata authorization basic_auth bearer_token bearer_token_file enable_http2 follow_redirects
      http_headers kubeconfig_file no_proxy oauth2 proxy_connect_header proxy_from_environment proxy_url tls_config`)),
  },
};

/** Types that take something other than what they are seen to be made of. */
export const REPLACED: Readonly<Record<string, Shape>> = {
  // A map of text, or a list of pairs.
  'config/configopaque.MapList': { rest: 'string', items: 'config/configopaque.Pair' },
  // Most of it is another project's struct. A rule of its own judges `address`.
  'service/telemetry/otelconftelemetry.MetricsConfig': {
    keys: {
      address: 'any',
      level: 'config/configtelemetry.Level',
      readers: { items: { keys: { pull: PULL_READER }, rest: 'any' } },
      views: { items: 'any' },
    },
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
    keys: unchecked(['alerting', 'remote_read', 'remote_write', 'rule_files', 'scrape_config_files']),
  },
  'receiver/prometheusreceiver.prom_scrape_config': {
    keys: { ...unchecked(DISCOVERIES.map(name => `${name}_sd_configs`)), kubernetes_sd_configs: { items: KUBERNETES_DISCOVERY } },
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

function unchecked(keys: Iterable<string>): Record<string, Shape> {
  return Object.fromEntries([...keys].map(key => [key, 'any']));
}
