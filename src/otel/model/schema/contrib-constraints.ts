// What receivers, processors, connectors and extensions demand beyond types. The conformance tests hold each against the real collector.
import {
  all, anyCaseOf, between, byValueOf, Constraint, distinct, each, exactlyOne, exclusive, isSet, matches, notBelow, oneOf, positive,
  regexp, required, unwanted,
} from './constraint';
import { Compound } from './shape';
import { SHAPES } from '../../../../imports/collector.generated';
import { Field } from '../../../kube/field';
import { Violation } from '../../../kube/violation';
import { show, suggest } from '../../../kube/wording';
import { hasExpansion } from '../facts/expansion';
import { outlineOf } from '../facts/regexp';
import { OTTL_CONTEXTS } from '../ottl/places';

const STANZA = 'pkg/stanza';
const OPERATOR = `${STANZA}/operator`;
const PROMETHEUS = 'receiver/prometheusreceiver';
const K8S = 'processor/k8sattributesprocessor';
const SAMPLER = 'processor/tailsamplingprocessor';
const SPAN_METRICS = 'connector/spanmetricsconnector';

/** A larger build has more operators that read something themselves. */
const OPERATOR_TYPES = `${Object.keys((SHAPES[`${OPERATOR}.Config`] as Compound).variants ?? {}).join(' ')}
  journald_input namedpipe syslog_input tcp_input udp_input windows_eventlog_input`;

const POLICY_TYPES = `always_sample and boolean_attribute bytes_limiting composite drop latency not numeric_attribute ottl_condition
  probabilistic rate_limiting span_count status_code string_attribute trace_flags trace_state`;

const NAMED_KINDS = ['cronjob', 'daemonset', 'deployment', 'job', 'node', 'pod', 'replicaset', 'statefulset'];
const POD_METADATA = `container.id container.image.name container.image.repo_digests container.image.tag container.image.tags
  k8s.cluster.uid k8s.container.name k8s.namespace.name k8s.pod.hostname k8s.pod.ip k8s.pod.start_time
  service.instance.id service.name service.namespace service.version
  ${NAMED_KINDS.map(kind => `k8s.${kind}.name k8s.${kind}.uid`).join(' ')}`;

const NAMED_GROUPS = all(regexp, matches(/\(\?P?<\w/, 'which has no named group', 'name what it captures, as in (?P<name>.*)'));
const ENTRY_FIELD = matches(/^(attributes|body|resource)\b/, 'which is no field of an entry', 'start it with body, attributes or resource');
const NAMES_TARGET = required('target_label');
const DIMENSIONS = distinct('name', ['service.name', 'span.kind', 'span.name', 'status.code']);
const MATCH_TYPE = oneOf('regexp strict');

/** The lists that are compared by a `match_type`. */
const MATCHED = ['devices', 'fs_types', 'interfaces', 'metric_names', 'mount_points', 'names', 'services', 'span_names'];

const VALUE_SOURCE = required('value', 'from_attribute', 'from_context');
const SETS_ATTRIBUTE = all(
  required('key'),
  // Empty text is a value here.
  action => ['value', 'default_value'].some(key => action.get(key).exists) ? [] : VALUE_SOURCE(action),
  exclusive('value', 'from_attribute', 'from_context'),
  unwanted(['pattern', 'converted_type'], 'this action does not use it'),
);
const FINDS_ATTRIBUTES = all(
  required('key', 'pattern'),
  each('pattern', regexp),
  unwanted(['value', 'from_attribute', 'converted_type'], 'this action does not use it'),
);

/** By the names of a `Setting`. */
export const CONTRIB_CONSTRAINTS: Readonly<Record<string, Constraint>> = {
  'receiver/hostmetricsreceiver.Config': body => body.get('scrapers').keys().length > 0 || body.get('scrapers').text
    ? []
    : [{ at: body.get('scrapers'), message: 'holds no scraper', fix: 'add one, such as "cpu: {}"' }],
  'internal/filter/filterset.Config': match => MATCHED.some(key => isSet(match.get(key))) ? required('match_type')(match) : [],
  'internal/filter/filterset.MatchType': MATCH_TYPE,
  'internal/filter/filterconfig.MetricMatchType': oneOf('expr regexp strict'),

  [`${STANZA}/fileconsumer.Config`]: required('include'),
  [`${STANZA}/fileconsumer.Config:max_concurrent_files`]: positive,
  [`${STANZA}/fileconsumer.Config:start_at`]: oneOf('beginning end'),
  [`${STANZA}/split.Config`]: all(
    exclusive('line_start_pattern', 'line_end_pattern'), each('line_start_pattern', regexp), each('line_end_pattern', regexp)),
  [`${STANZA}/entry.Field`]: ENTRY_FIELD,
  [`${STANZA}/entry.RootableField`]: ENTRY_FIELD,
  [`${OPERATOR}/helper.ByteSize`]: matches(/^[\d.]+\s*([kmgtp]i?b|b)?$/i, 'which is no size', 'write it like 512KiB or 1MB'),
  [`${OPERATOR}.Config`]: all(required('type'), each('type', oneOf(OPERATOR_TYPES))),
  [`${STANZA}/adapter.BaseConfig:operators`]: outputs,
  [`${OPERATOR}/helper.TimeParser`]: all(
    required('parse_from'), parser => parser.get('layout_type').text === 'native' ? [] : required('layout')(parser)),
  [`${OPERATOR}/helper.TimeParser:layout_type`]: oneOf('epoch gotime native strptime'),
  [`${OPERATOR}/helper.TransformerConfig:on_error`]: oneOf('drop drop_quiet send send_quiet'),
  [`${OPERATOR}/parser/container.Config:format`]: oneOf('containerd crio docker'),
  [`${OPERATOR}/parser/regex.Config`]: all(required('regex'), each('regex', NAMED_GROUPS)),
  [`${OPERATOR}/transformer/copy.Config`]: all(required('from'), required('to')),
  [`${OPERATOR}/transformer/move.Config`]: all(required('from'), required('to')),
  [`${OPERATOR}/transformer/recombine.Config`]: all(exactlyOne('is_first_entry', 'is_last_entry'), required('combine_field')),

  [`${PROMETHEUS}.PromConfig`]: config => [
    ...unwanted(['remote_read', 'remote_write', 'rule_files'], 'the receiver only scrapes')(config),
    ...notBelow('scrape_interval', 'scrape_timeout', { scrape_interval: '1m' })(config.get('global')),
    ...each('scrape_configs', notBelow('scrape_interval', 'scrape_timeout', { scrape_interval: globalInterval(config) }))(config),
  ],
  [`${PROMETHEUS}.prom_scrape_config`]: all(required('job_name'), exclusive('bearer_token', 'bearer_token_file'), staticTargets),
  [`${PROMETHEUS}.prom_scrape_config:kubernetes_sd_configs[]`]: all(
    required('role'), each('role', oneOf('endpoints endpointslice ingress node pod service'))),
  [`${PROMETHEUS}.prom_relabel_config`]: byValueOf('action', { '': NAMES_TARGET, 'replace': NAMES_TARGET, 'hashmod': required('modulus') }),
  [`${PROMETHEUS}.prom_relabel_config:action`]: anyCaseOf(`drop dropequal hashmod keep keepequal labeldrop labelkeep labelmap lowercase
    replace uppercase`),
  [`${PROMETHEUS}.prom_relabel_config:regex`]: regexp,

  'processor/attributesprocessor.Config': required('actions'),
  'processor/resourceprocessor.Config': required('attributes'),
  'internal/coreinternal/attraction.ActionKeyValue': all(required('action'), byValueOf('action', {
    insert: SETS_ATTRIBUTE,
    update: SETS_ATTRIBUTE,
    upsert: SETS_ATTRIBUTE,
    delete: FINDS_ATTRIBUTES,
    hash: FINDS_ATTRIBUTES,
    extract: all(required('key'), required('pattern'), each('pattern', all(NAMED_GROUPS, onlyNamedGroups))),
    convert: all(required('key'), required('converted_type'), each('converted_type', oneOf('double int string'))),
  })),
  'internal/coreinternal/attraction.Action': anyCaseOf('convert delete extract hash insert update upsert'),

  'internal/k8sconfig.AuthType': oneOf('kubeConfig none serviceAccount tls'),
  [`${K8S}.ExtractConfig:metadata[]`]: oneOf(POD_METADATA),
  [`${K8S}.FieldExtractConfig`]: all(exclusive('key', 'key_regex'), each('key_regex', regexp)),
  [`${K8S}.FieldExtractConfig:from`]: oneOf('daemonset deployment job namespace node pod statefulset'),
  [`${K8S}.FilterConfig:fields[]`]: each('op', oneOf('equals not-equals')),
  [`${K8S}.FilterConfig:labels[]`]: each('op', oneOf('does-not-exist equals exists not-equals')),

  'processor/filterprocessor.LogSeverityNumberMatchProperties:min':
    matches(/^(trace|debug|info|warn|error|fatal)[2-4]?$|^\d+$/i, 'which is no severity', 'use TRACE, DEBUG, INFO, WARN, ERROR or FATAL'),
  'processor/filterprocessor.LogMatchType': MATCH_TYPE,
  'processor/filterprocessor.LogFilters': ottlOrMatches('resource', 'log_record'),
  'processor/filterprocessor.MetricFilters': ottlOrMatches('resource', 'metric', 'datapoint'),
  'processor/filterprocessor.Config': groups('conditions'),
  'processor/transformprocessor.Config': groups('statements'),
  'pkg/ottl.ErrorMode': anyCaseOf('ignore propagate silent'),

  [`${SAMPLER}.Config:policies`]: distinct('name'),
  [`${SAMPLER}.Config:sampling_strategy`]: oneOf('span-ingest trace-complete'),
  [`${SAMPLER}.PolicyCfg`]: required('name'),
  [`${SAMPLER}.sharedPolicyCfg`]: all(required('type'), policyType, byValueOf('type', {
    ottl_condition: all(required('ottl_condition'), each('ottl_condition', required('span', 'spanevent'))),
    status_code: all(required('status_code'),
      each('status_code', all(required('status_codes'), each('status_codes', oneOf('ERROR OK UNSET'))))),
  })),

  [`${SPAN_METRICS}.Config:calls_dimensions`]: DIMENSIONS,
  [`${SPAN_METRICS}.Config:dimensions`]: DIMENSIONS,
  [`${SPAN_METRICS}.Config:metrics_expiration`]: between(0),
  [`${SPAN_METRICS}.Config:metrics_flush_interval`]: between(0),
  [`${SPAN_METRICS}.Dimension`]: exactlyOne('name', 'glob'),
  [`${SPAN_METRICS}.EventsConfig`]: byValueOf('enabled', { true: required('dimensions') }),
  [`${SPAN_METRICS}.HistogramConfig`]: exclusive('explicit', 'exponential'),
  [`${SPAN_METRICS}.HistogramConfig:dimensions`]: DIMENSIONS,
  [`${SPAN_METRICS}/internal/metrics.Unit`]: anyCaseOf('ms s'),

  'internal/healthcheck/internal/httpserver.LegacyConfig:path': matches(/^\//, 'which is no path', 'start it with a slash'),
};

/** An extension may supply a policy, whose type is then its id. */
function policyType(policy: Field): Iterable<Violation> {
  const at = policy.get('type');
  let config = policy;
  while (config.parent && !config.get('service', 'pipelines').exists) config = config.parent;
  return config.get('extensions', at.text ?? '').declared ? [] : each('type', oneOf(POLICY_TYPES))(policy);
}

function* onlyNamedGroups(at: Field): Generator<Violation> {
  if (!/\((?!\?)/.test(outlineOf(at.text ?? ''))) return;
  yield { at, message: `is ${show(at.text)}, which has a group without a name`, fix: 'name it, or write it as (?:…)' };
}

function ottlOrMatches(...lists: string[]): Constraint {
  return all(...lists.flatMap(list => [exclusive(list, 'include'), exclusive(list, 'exclude')]));
}

/** The lists such as `trace_statements`, whose groups have a context of their signal. */
function groups(key: string): Constraint {
  return body => Object.entries(OTTL_CONTEXTS).flatMap(([word, contexts]) => {
    const items = body.get(`${word}_${key}`).items();
    const late = items.filter((item, index) => item.isMap && items.slice(0, index).some(({ text }) => text && !hasExpansion(text)));
    return [
      ...late.slice(0, 1).map(at => ({ at, message: `is a group, but follows single ${key}`, fix: 'put those in a group too' })),
      ...items.flatMap(item => [...each('context', anyCaseOf(`resource scope ${contexts.join(' ')}`))(item)]),
    ];
  });
}

/** An operator's id is its type, unless it is given one. Those of one type are then numbered. */
function outputs(list: Field): Violation[] {
  const ids = list.items().map(operator => operator.get('id').text || (operator.get('type').text ?? operator.text ?? ''));
  if (ids.some(hasExpansion)) return [];
  const isKnown = (id: string): boolean => [id, id.replace(/\d+$/, '')].some(form => [...ids, 'log_emitter'].includes(form));
  return list.items()
    .flatMap(operator => [operator.get('output'), operator.get('default'), ...operator.get('routes').items().map(to => to.get('output'))])
    .filter(({ text = '' }) => /^[\w-]+$/.test(text) && !isKnown(text))
    .map(at => ({ at, message: `is ${show(at.text)}, which is the id of no operator`, fix: suggest(at.text ?? '', ids) }));
}

function globalInterval(config: Field): string {
  const global = config.get('global');
  return global.get('scrape_interval').text ?? global.text ?? '1m';
}

function staticTargets(job: Field): Violation[] {
  // Relabelling may make an address of anything.
  if (job.get('relabel_configs').items().length > 0 || job.get('relabel_configs').text) return [];
  return job.get('static_configs').items().flatMap(group => group.get('targets').items())
    .filter(({ text }) => text?.includes('/') && !hasExpansion(text))
    .map(at => ({ at, message: `is ${show(at.text)}, but a target is host:port`, fix: 'move the rest to scheme and metrics_path' }));
}
