import { Field, Path } from '../../../kube/field';
import { isRecord } from '../../../kube/json';
import { nested } from '../../model/settings';

/** Maps from several places as one, in which each value still knows the place that it came from. */
class MergedMap extends Field {
  public constructor(private readonly layers: readonly Field[]) {
    super(layers.map(({ value }) => value).reduce(mergeValues), layers[0]);
  }

  public override get(...path: Path): Field {
    if (path.length === 0) return this;
    const [key, ...below] = path;
    const children = this.layers.map(layer => layer.get(key));
    const declared = children.filter(child => child.declared);
    return (declared.length > 0 ? mergeConfigs(declared) : children[0]).get(...below);
  }

  public override lineOf(path: Path, lineInText?: number): number | undefined {
    return this.layers[0].lineOf(path, lineInText);
  }
}

/** Merges as the collector does its `--config` sources: maps key by key, while any other value replaces the earlier one. */
export function mergeConfigs(layers: readonly Field[]): Field {
  const maps = layers.slice(layers.map(layer => layer.isMap).lastIndexOf(false) + 1);
  return maps.length > 1 ? new MergedMap(maps) : layers[layers.length - 1];
}

/** A config as the collector reads it, for which the key `a::b` means `b` below `a`. */
export function withNestedKeys(config: Field): Field {
  const hasPath = (value: unknown): boolean =>
    isRecord(value) && Object.entries(value).some(([key, inner]) => key.includes('::') || hasPath(inner));
  return hasPath(config.value) ? config.embed(nestKeys(config.value)) : config;
}

function nestKeys(value: unknown): unknown {
  if (!isRecord(value)) return value;
  return Object.entries(value).map(([key, inner]) => nested(key.split('::'), nestKeys(inner))).reduce(mergeValues, {});
}

function mergeValues(earlier: unknown, later: unknown): unknown {
  if (!isRecord(earlier) || !isRecord(later)) return later;
  const merged = new Map(Object.entries(earlier));
  for (const [key, value] of Object.entries(later)) merged.set(key, mergeValues(merged.get(key), value));
  return Object.fromEntries(merged);
}
