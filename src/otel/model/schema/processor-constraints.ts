// What processors, connectors and extensions demand beyond types. The conformance tests hold each against the real collector.
import {
  all, anyCaseOf, between, byValueOf, Constraint, distinct, each, exactlyOne, exclusive, isSet, matches, NAMED_GROUPS, oneOf, positive,
  regexp, required, unwanted,
} from './constraint';
import { Field } from '../../../kube/field';
import { Violation } from '../../../kube/violation';
import { show } from '../../../kube/wording';
import { hasExpansion } from '../facts/expansion';
import { outlineOf } from '../facts/regexp';
import { OTTL_CONTEXTS } from '../ottl/places';

const K8S = 'processor/k8sattributesprocessor';
const SAMPLER = 'processor/tailsamplingprocessor';
const SPAN_METRICS = 'connector/spanmetricsconnector';

const POLICY_TYPES = `always_sample and boolean_attribute bytes_limiting composite drop latency not numeric_attribute ottl_condition
  probabilistic rate_limiting span_count status_code string_attribute trace_flags trace_state`;

const NAMED_KINDS = ['cronjob', 'daemonset', 'deployment', 'job', 'node', 'pod', 'replicaset', 'statefulset'];
const POD_METADATA = `container.id container.image.name container.image.repo_digests container.image.tag container.image.tags
  k8s.cluster.uid k8s.container.name k8s.namespace.name k8s.pod.hostname k8s.pod.ip k8s.pod.start_time
  service.instance.id service.name service.namespace service.version
  ${NAMED_KINDS.map(kind => `k8s.${kind}.name k8s.${kind}.uid`).join(' ')}`;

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
export const PROCESSOR_CONSTRAINTS: Readonly<Record<string, Constraint>> = {
  'internal/filter/filterset.Config': all(
    match => MATCHED.some(key => isSet(match.get(key))) ? required('match_type')(match) : [],
    byValueOf('match_type', { regexp: all(...MATCHED.map(key => each(key, regexp))) }),
  ),
  'internal/filter/filterset.MatchType': MATCH_TYPE,
  'internal/filter/filterconfig.MetricMatchType': oneOf('expr regexp strict'),

  'processor/attributesprocessor.Config': required('actions'),
  'internal/filter/filterconfig.MatchProperties': required('attributes', 'libraries', 'log_bodies', 'log_severity_number',
    'log_severity_texts', 'metric_names', 'resources', 'services', 'span_kinds', 'span_names'),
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
  [`${K8S}.FilterConfig:labels[]`]: all(required('key'), each('op', oneOf('does-not-exist equals exists not-equals'))),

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
    string_attribute: each('string_attribute', byValueOf('enabled_regex_matching', { true: each('values', regexp) })),
    status_code: all(required('status_code'),
      each('status_code', all(required('status_codes'), each('status_codes', oneOf('ERROR OK UNSET'))))),
  })),

  [`${SPAN_METRICS}.Config:calls_dimensions`]: DIMENSIONS,
  [`${SPAN_METRICS}.Config:dimensions`]: DIMENSIONS,
  [`${SPAN_METRICS}.Config:metrics_expiration`]: between(0),
  [`${SPAN_METRICS}.Config:metrics_flush_interval`]: positive,
  [`${SPAN_METRICS}.Config:resource_metrics_cache_size`]: positive,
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
