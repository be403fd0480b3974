import { Assembled } from './assembled';
import { asNumber, asSwitch, filled, section } from './section';
import { refuse } from '../../document/error';
import { validateDocument } from '../../document/validate';
import { Field } from '../../kube/field';
import { ModelFilter } from '../catalog';

/** The filter in an entry of `strategy`. */
export interface KeplerFileFilter {
  readonly type?: 'numerical' | 'list' | 'string';
  readonly key?: string;
  readonly minValue?: number;
  readonly maxValue?: number;
  readonly values?: string[];
  readonly exclude?: boolean;
  readonly value?: string;
}

type FilterField = keyof KeplerFileFilter;

const FIELDS_BY_TYPE: Record<string, FilterField[]> = {
  numerical: ['type', 'key', 'minValue', 'maxValue'],
  list: ['type', 'key', 'values', 'exclude'],
  string: ['type', 'key', 'value'],
};

/** The file's `strategy` as the prop `strategies`. One version of the Go types wraps the list in `nodeSelectors`. */
export function strategiesIn(strategy: Field): Field {
  const isWrapped = strategy.keys().every(key => /^node-?selectors$/i.test(key)) && strategy.isMap;
  const list = filled(isWrapped ? section(strategy, { nodeSelectors: [] }).nodeSelectors : strategy);
  return list.isList ? Assembled.list(list, list.items().map(strategyIn)) : list;
}

function strategyIn(entry: Field): Field {
  const { nodeSelector, matchExpressions, matchFields, minValue, maxValue, values, exclude, ...texts } = section(entry, {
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
  const unset = nodeSelector.entries().find(([, value]) => !value.exists);
  if (unset) refuse(unset[1], 'has no value', 'give the label\'s value, or write "" for an empty one');

  const term = Assembled.map(entry, { matchExpressions: filled(matchExpressions), matchFields: filled(matchFields) });
  const filter = filterIn(entry, {
    ...texts, minValue: asNumber(minValue), maxValue: asNumber(maxValue), values: filled(values), exclude: asSwitch(exclude),
  });
  return Assembled.map(entry, {
    nodeSelector,
    nodeSelectorTerms: Assembled.list(entry, [term]),
    filters: filter && Assembled.list(entry, [filter]),
  });
}

function filterIn(entry: Field, fields: Record<FilterField, Field>): Field | undefined {
  const given = validateDocument(Assembled.map(entry, fields), 'KeplerFileFilter');
  const stray = (Object.keys(given) as FilterField[]).find(name => !given.type || !FIELDS_BY_TYPE[given.type].includes(name));
  if (stray && !given.type) refuse(fields[stray], 'needs a type', 'set type to numerical, list or string');
  if (stray) refuse(fields[stray], `has no meaning for the type ${given.type}`, 'remove it, or move it to an entry with the same selector');
  const filter = filterOf(given);
  return filter && Assembled.instance(entry, filter, { column: fields.key, min: fields.minValue, values: fields.values });
}

/** Undefined where there is nothing to compare with. */
function filterOf({ key, minValue: min, maxValue: max, values, exclude, value }: KeplerFileFilter): ModelFilter | undefined {
  if (values) return exclude ? ModelFilter.excluding(key ?? 'features', values) : ModelFilter.among(key ?? 'features', values);
  if (value !== undefined) return ModelFilter.equalTo(key ?? 'model_name', value);
  return (min ?? max) === undefined ? undefined : ModelFilter.between(key ?? 'mae', { min, max });
}
