import { filled, section } from './section';
import { refuse } from '../../document/error';
import { expectList, expectMap, expectOneOf, expectSwitch } from '../../document/expect';
import { Field } from '../../kube/field';
import { Assembled } from '../assembled';

const FILTER_FIELDS = ['key', 'minValue', 'maxValue', 'values', 'exclude', 'value'] as const;
type FilterField = typeof FILTER_FIELDS[number];

/** The fields of each type of filter, and the column that it reads when it names none. */
const TYPES: Record<string, { fields: FilterField[]; column: string }> = {
  numerical: { fields: ['key', 'minValue', 'maxValue'], column: 'mae' },
  list: { fields: ['key', 'values', 'exclude'], column: 'features' },
  string: { fields: ['key', 'value'], column: 'model_name' },
};

/** The file's `strategy` as the prop `strategies`. One version of the Go types wraps the list in `nodeSelectors`. */
export function strategiesIn(strategy: Field): Field | undefined {
  const isWrapped = strategy.keys().every(key => /^node-?selectors$/i.test(key)) && strategy.isMap;
  const list = filled(isWrapped ? section(strategy, { nodeSelectors: [] }).nodeSelectors : strategy);
  const entries = expectList(list);
  return entries && Assembled.list(list, entries.map(strategyIn));
}

function strategyIn(entry: Field): Field {
  const fields = section(entry, {
    nodeSelector: ['selector'],
    matchExpressions: [],
    matchFields: [],
    type: [],
    key: ['evalKey'],
    minValue: [],
    maxValue: [],
    values: [],
    exclude: [],
    value: [],
  });
  const unset = expectMap(fields.nodeSelector)?.entries().find(([, value]) => !value.exists);
  if (unset) refuse(unset[1], 'has no value', 'give the label\'s value, or write "" for an empty one');

  const term = Assembled.map(entry, { matchExpressions: filled(fields.matchExpressions), matchFields: filled(fields.matchFields) });
  const filter = filterIn(entry, fields.type, { ...fields, values: filled(fields.values) });
  return Assembled.map(entry, {
    nodeSelector: fields.nodeSelector,
    nodeSelectorTerms: Assembled.list(entry, [term]),
    filters: filter && Assembled.list(entry, [filter]),
  });
}

function filterIn(entry: Field, typeField: Field, fields: Record<FilterField, Field>): Field | undefined {
  const type = expectOneOf(typeField, Object.keys(TYPES));
  const given = FILTER_FIELDS.filter(name => fields[name].exists);
  if (type === undefined) {
    if (given.length === 0) return undefined;
    return refuse(typeField, `is missing, but ${String(fields[given[0]].key)} needs it`, 'set it to numerical, list or string');
  }
  const stray = given.find(name => !TYPES[type].fields.includes(name));
  if (stray) refuse(fields[stray], `has no meaning for the type ${type}`, 'remove it, or move it to an entry with the same selector');

  const { key, minValue, maxValue, values, exclude, value } = fields;
  const filter = (test: string, operands: Record<string, Field>): Field => Assembled.map(entry, {
    test: Assembled.value(typeField, test),
    column: key.exists ? key : Assembled.value(key, TYPES[type].column),
    ...operands,
  });
  const excludes = expectSwitch(exclude);
  if (type === 'numerical') return filter('between', { min: minValue, max: maxValue });
  if (values.exists) return filter(excludes ? 'excluding' : 'among', { values });
  if (value.exists) return filter('equalTo', { value });
  // Nothing to compare with, but the column is still checked.
  return filter('any', {});
}
