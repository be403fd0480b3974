import { KeplerStrategy } from './props';
import { selectorOf } from './selectors';
import { refuse } from '../../document/error';
import { Field } from '../../kube/field';
import { groupBy } from '../../kube/json';
import { NodeSet } from '../../kube/node-set';
import { show } from '../../kube/wording';
import { ModelCatalog } from '../catalog';
import { chooseModel } from '../model/choose';
import { conditionOf } from '../model/filter';
import { IgnoredSetting } from '../model/ignored';
import { PowerModel } from '../model/table';

const MOST_NODE_GROUPS = 100;

/** The group of the nodes without an estimator. */
export const PLAIN_GROUP = 'plain';

/** The group of all nodes, with or without a strategy for them. */
export const ESTIMATOR_GROUP = 'estimator';

/** Names that end those of other objects. */
const RESERVED_NAMES = [PLAIN_GROUP, ESTIMATOR_GROUP, 'model-server', 'web'];

/** Nodes that should get an estimator, unless an earlier claim has them. */
export interface NodeClaim {
  readonly at: Field;
  readonly name: string;
  readonly nodes: NodeSet;

  /** Without a pinned model, they ask the model server. */
  readonly model?: PowerModel;

  /** Whether the user said anything about the model. A bare selector gets the default one. */
  readonly chosen?: boolean;
}

interface ModelContext {
  readonly catalog: ModelCatalog;
  readonly features: ReadonlySet<string>;
  readonly ignored: IgnoredSetting[];
}

interface StrategyEntry {
  readonly strategy: KeplerStrategy;
  readonly at: Field;
}

/** One claim for the strategies that share a selector, in the order of their first ones. */
export function claimsOf(strategies: readonly KeplerStrategy[], listAt: Field, context: ModelContext): NodeClaim[] {
  const entries = strategies.map((strategy, index) => ({ strategy, at: listAt.get(index), ...selectorOf(strategy, listAt.get(index)) }));
  const groups = [...groupBy(entries, ({ name }) => name).values()];
  if (groups.length > MOST_NODE_GROUPS) {
    refuse(listAt, `has ${groups.length} different selectors, above the limit of ${MOST_NODE_GROUPS}`,
      'select nodes that share a model together');
  }

  const names = new Set<string>();
  return groups.map(group => {
    const [{ at, nodes, name: derived = ESTIMATOR_GROUP }] = group;
    const given = agreed(group, 'name');
    const name = given ?? derived;
    if (given && RESERVED_NAMES.includes(given)) refuse(at.get('name'), `is ${show(name)}, which the construct uses itself`, 'rename it');
    if (names.has(name)) refuse(at.get('name'), `is ${show(name)}, like that of a strategy with another selector`, 'rename one of them');
    names.add(name);
    return { at, name, nodes, ...modelOf(group, context) };
  });
}

function modelOf(group: readonly StrategyEntry[], context: ModelContext): Pick<NodeClaim, 'model' | 'chosen'> {
  const catalog = agreed(group, 'catalog');
  const nodeType = agreed(group, 'nodeType');
  const table = (catalog ?? context.catalog)._table;
  const conditions = group.flatMap(({ strategy: { filters = [] }, at }) =>
    filters.map(({ _spec }, index) => conditionOf(_spec, at.get('filters', index), table, context.ignored)));
  return {
    model: chooseModel({ at: group[0].at, table, conditions, nodeType, features: context.features }),
    chosen: catalog !== undefined || nodeType !== undefined || conditions.length > 0,
  };
}

/** The one value that strategies with the same selector give for a key. */
function agreed<Key extends keyof KeplerStrategy>(group: readonly StrategyEntry[], key: Key): KeplerStrategy[Key] | undefined {
  const [first, ...others] = group.filter(({ strategy }) => strategy[key] !== undefined);
  const rival = others.find(({ strategy }) => strategy[key] !== first.strategy[key]);
  if (rival) refuse(rival.at.get(key), `differs from ${first.at.get(key).location}, which has the same selector`, 'set it on one of them');
  return first?.strategy[key];
}
