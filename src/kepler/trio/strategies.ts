import { selectorOf } from './selectors';
import { refuse } from '../../document/error';
import { expectInteger, expectList, expectMap, expectText, required } from '../../document/expect';
import { Field } from '../../kube/field';
import { groupBy } from '../../kube/json';
import { isDnsLabel } from '../../kube/names';
import { NodeSet } from '../../kube/node-set';
import { show } from '../../kube/wording';
import { expectEach, expectMadeBy } from '../expect';
import { ModelCatalog } from '../models/catalog';
import { chooseModel } from '../models/choose';
import { conditionOf, ModelFilter } from '../models/filter';
import { PowerModel } from '../models/table';
import { IgnoredSetting } from '../setting-rules';

export const MOST_NODE_GROUPS = 100;

/** The group of the nodes without an estimator. */
export const PLAIN_GROUP = 'plain';

/** The group of all nodes, with or without a strategy for them. */
export const ESTIMATOR_GROUP = 'estimator';

/** Names that end those of other objects. */
const RESERVED_NAMES = [PLAIN_GROUP, ESTIMATOR_GROUP, 'model-server', 'web'];

const KEYS = ['name', 'nodeSelector', 'nodeSelectorTerms', 'nodeType', 'filters', 'catalog'];

/** The entries that share a selector, resolved. */
export interface Strategy {
  readonly at: Field;
  readonly name: string;
  readonly nodes: NodeSet;
  readonly model: PowerModel;

  /** Whether the user said anything about the model. A bare selector gets the default one. */
  readonly chosen?: boolean;
}

export interface ModelContext {
  readonly catalog: ModelCatalog;
  readonly features: ReadonlySet<string>;
  readonly ignored: IgnoredSetting[];
}

/** In the order of their first entries. */
export function strategiesOf(field: Field, context: ModelContext): Strategy[] {
  const entries = (expectList(field) ?? []).map(entry => {
    required(entry, each => expectMap(each, KEYS), 'write {} to select all nodes, or remove it');
    return { entry, selector: selectorOf(entry) };
  });
  const groups = [...groupBy(entries, ({ selector }) => selector.name).values()];
  if (groups.length > MOST_NODE_GROUPS) {
    refuse(field, `has ${groups.length} different selectors, above the limit of ${MOST_NODE_GROUPS}`,
      'select nodes that share a model together');
  }

  const names = new Set<string>();
  return groups.map(group => {
    const [{ entry: at, selector }] = group;
    const fields = group.map(({ entry }) => entry);
    const name = agreed(fields, 'name', expectGroupName) ?? selector.name ?? ESTIMATOR_GROUP;
    if (names.has(name)) refuse(at.get('name'), `is ${show(name)}, like that of a strategy with another selector`, 'rename one of them');
    names.add(name);
    const chosen = fields.some(entry => entry.get('nodeType').exists || entry.get('catalog').exists
      || entry.get('filters').items().some(filter => filter.get('test').text !== 'any'));
    return { at, name, nodes: selector.nodes, model: modelOf(fields, context), chosen };
  });
}

export function expectCatalog(field: Field): ModelCatalog | undefined {
  if (!field.exists) return undefined;
  if (field.value instanceof ModelCatalog) return field.value;
  return refuse(field, `is ${show(field.value)}, but must be a ModelCatalog`, 'use ModelCatalog.builtIn() or ModelCatalog.fromCsv()');
}

function modelOf(entries: readonly Field[], { catalog, features, ignored }: ModelContext): PowerModel {
  const table = (agreed(entries, 'catalog', expectCatalog) ?? catalog)._table;
  const filters = entries.flatMap(entry => expectEach(entry.get('filters'), filter => expectMadeBy(filter, ModelFilter)) ?? []);
  return chooseModel({
    at: entries[0],
    table,
    conditions: filters.flatMap(filter => conditionOf(filter, table, ignored) ?? []),
    nodeType: agreed(entries, 'nodeType', field => expectInteger(field, 0)),
    features,
  });
}

/** The one value that entries with the same selector give for a key. */
function agreed<T>(entries: readonly Field[], key: string, read: (field: Field) => T | undefined): T | undefined {
  const [first, ...others] = entries.map(entry => entry.get(key)).filter(field => field.exists);
  const value = first && read(first);
  const conflict = others.find(field => read(field) !== value);
  if (conflict) refuse(conflict, `differs from ${first.location}, which has the same selector`, 'set it on one of them');
  return value;
}

function expectGroupName(field: Field): string | undefined {
  const name = expectText(field) ?? '';
  if (RESERVED_NAMES.includes(name)) refuse(field, `is ${show(name)}, which the construct uses itself`, 'choose another name');
  if (isDnsLabel(name)) return name;
  return refuse(field, `is ${show(name)}, which cannot end an object's name`, 'use up to 63 lower-case letters, digits and inner hyphens');
}
