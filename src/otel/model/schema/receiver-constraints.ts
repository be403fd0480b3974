// What receivers demand beyond types. The conformance tests hold each against the real collector.
import {
  all, anyCaseOf, between, byValueOf, Constraint, distinct, each, exactlyOne, exclusive, matches, NAMED_GROUPS, notBelow, oneOf, positive,
  regexp, required, unwanted,
} from './constraint';
import { Compound } from './shape';
import { SHAPES } from '../../../../imports/collector.generated';
import { Field } from '../../../kube/field';
import { Violation } from '../../../kube/violation';
import { show, suggest } from '../../../kube/wording';
import { hasExpansion } from '../facts/expansion';

const STANZA = 'pkg/stanza';
const OPERATOR = `${STANZA}/operator`;
const PROMETHEUS = 'receiver/prometheusreceiver';

/** A larger build has more operators that read something themselves. */
const OPERATOR_TYPES = `${Object.keys((SHAPES[`${OPERATOR}.Config`] as Compound).variants ?? {}).join(' ')}
  journald_input namedpipe syslog_input tcp_input udp_input windows_eventlog_input`;

const ENTRY_FIELD = matches(/^(attributes|body|resource)\b/, 'which is no field of an entry', 'start it with body, attributes or resource');
const NAMES_TARGET = required('target_label');
const BY_NAME_ONLY = unwanted(['source_labels', 'target_label'], 'this action takes only regex');

/** By the names of a `Setting`. */
export const RECEIVER_CONSTRAINTS: Readonly<Record<string, Constraint>> = {
  'receiver/hostmetricsreceiver.Config': body => body.get('scrapers').keys().length > 0 || body.get('scrapers').text
    ? []
    : [{ at: body.get('scrapers'), message: 'holds no scraper', fix: 'add one, such as "cpu: {}"' }],

  [`${STANZA}/fileconsumer.Config`]: required('include'),
  [`${STANZA}/fileconsumer.Config:fingerprint_size`]: at => at.number === undefined ? [] : between(16)(at),
  [`${STANZA}/fileconsumer.Config:max_concurrent_files`]: positive,
  [`${STANZA}/fileconsumer.Config:start_at`]: oneOf('beginning end'),
  [`${STANZA}/split.Config`]: all(
    exclusive('line_start_pattern', 'line_end_pattern'), each('line_start_pattern', regexp), each('line_end_pattern', regexp)),
  [`${STANZA}/entry.Field`]: ENTRY_FIELD,
  [`${STANZA}/entry.RootableField`]: ENTRY_FIELD,
  [`${OPERATOR}/helper.ByteSize`]: matches(/^[\d.]+\s*([kmgtp]i?b|b)?$/i, 'which is no size', 'write it like 512KiB or 1MB'),
  [`${OPERATOR}.Config`]: all(required('type'), each('type', oneOf(OPERATOR_TYPES))),
  [`${STANZA}/adapter.BaseConfig:operators`]: all(outputs, distinctIds),
  [`${OPERATOR}/helper.TimeParser`]: all(
    required('parse_from'), parser => parser.get('layout_type').text === 'native' ? [] : required('layout')(parser)),
  [`${OPERATOR}/helper.TimeParser:layout_type`]: oneOf('epoch gotime native strptime'),
  [`${OPERATOR}/helper.TransformerConfig:on_error`]: oneOf('drop drop_quiet send send_quiet'),
  [`${OPERATOR}/parser/container.Config:format`]: oneOf('containerd crio docker'),
  [`${OPERATOR}/parser/regex.Config`]: all(required('regex'), each('regex', NAMED_GROUPS)),
  [`${OPERATOR}/parser/csv.Config`]: exactlyOne('header', 'header_attribute'),
  [`${OPERATOR}/helper.SeverityConfig`]: required('parse_from'),
  [`${OPERATOR}/transformer/filter.Config`]: required('expr'),
  [`${OPERATOR}/transformer/remove.Config`]: required('field'),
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
  [`${PROMETHEUS}.prom_relabel_config`]: byValueOf('action', {
    ...Object.fromEntries(['', 'dropequal', 'keepequal', 'lowercase', 'replace', 'uppercase'].map(action => [action, NAMES_TARGET])),
    hashmod: all(NAMES_TARGET, required('modulus')),
    labeldrop: BY_NAME_ONLY,
    labelkeep: BY_NAME_ONLY,
  }),
  [`${PROMETHEUS}.prom_relabel_config:action`]: anyCaseOf(`drop dropequal hashmod keep keepequal labeldrop labelkeep labelmap lowercase
    replace uppercase`),
  [`${PROMETHEUS}.prom_relabel_config:regex`]: regexp,
};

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

function distinctIds(list: Field): Violation[] {
  return [...distinct('id')(list)].filter(({ at }) => at.text !== at.parent?.get('type').text);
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
