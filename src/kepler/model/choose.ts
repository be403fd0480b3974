import { Condition, Miss } from './filter';
import { CatalogEntry, ModelTable, PowerModel } from './table';
import { refuse } from '../../document/error';
import { Field } from '../../kube/field';
import { compareText } from '../../kube/json';
import { listed } from '../../kube/wording';

const SHOWN_MISSES = 3;

export interface ModelRequest {
  /** Where to report that nothing fits. */
  readonly at: Field;
  readonly table: ModelTable;
  readonly conditions: readonly Condition[];
  readonly nodeType?: number;

  /** The features that the collector sends. */
  readonly features: ReadonlySet<string>;
}

/** The candidate with the lowest mean absolute error, then the first by name. */
export function chooseModel(request: ModelRequest): PowerModel {
  const { at, table, conditions } = request;
  const picksMachine = conditions.some(({ column }) => column === 'node_type' || column === 'model_name');
  const nodeType = request.nodeType ?? (picksMachine ? undefined : 0);
  const ofMachine = table.entries.filter(({ model }) => nodeType === undefined || model.nodeType === nodeType);
  if (ofMachine.length === 0) {
    const types = table.entries.map(({ model }) => model.nodeType);
    refuse(at, `asks for node type ${nodeType}, of which the catalogue has no model`,
      `choose one of its node types, which run from ${Math.min(...types)} to ${Math.max(...types)}`);
  }

  const ranked = ofMachine
    .map(entry => ({ model: entry.model, misses: missesOf(entry, request) }))
    .sort((left, right) => penalty(left.misses) - penalty(right.misses) || byError(left.model, right.model));
  if (ranked[0].misses.length === 0) return ranked[0].model;

  const nearest = ranked.slice(0, SHOWN_MISSES)
    .map(({ model, misses }) => `${model.featureGroup}/${model.name} (${misses.map(({ reason }) => reason).join(', ')})`);
  return refuse(at, `leaves no model${nodeType === undefined ? '' : ` of node type ${nodeType}`}; the nearest are ${listed(nearest)}`,
    'loosen the filters, or choose another node type or catalogue');
}

function missesOf({ model, row }: CatalogEntry, { conditions, features }: ModelRequest): Miss[] {
  const misses = conditions.flatMap(({ column, miss }) => {
    const value = row.get(column);
    if (value === undefined) return [{ reason: `has no ${column}`, distance: 1 }];
    const missed = miss(value);
    const subject = typeof value === 'object' ? column : `${column} ${value}`;
    return missed ? [{ ...missed, reason: `${subject} ${missed.reason}` }] : [];
  });
  const unavailable = model.features.filter(feature => !features.has(feature));
  if (unavailable.length === 0) return misses;
  return [...misses, { reason: `needs ${listed(unavailable)}, which the collector does not gather`, distance: 0 }];
}

function penalty(misses: readonly Miss[]): number {
  return misses.reduce((sum, { distance }) => sum + 1 + distance, 0);
}

function byError(left: PowerModel, right: PowerModel): number {
  return left.mae - right.mae || compareText(left.name, right.name) || compareText(left.featureGroup, right.featureGroup);
}
