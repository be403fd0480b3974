import { refuse } from '../../document/error';
import { expectMap } from '../../document/expect';
import { Field } from '../../kube/field';
import { kebabCase } from '../../kube/names';
import { suggest } from '../../kube/wording';
import { Assembled } from '../assembled';

/**
 * The fields of a map in the early Kepler resource. `names` gives each field's spellings in camel case beside its own name,
 * and all are also read in kebab case. An empty value means the default, so it reads as missing.
 */
export function section<Name extends string>(map: Field, names: Record<Name, readonly string[]>): Record<Name, Field> {
  const known = Object.keys(names) as Name[];
  const camel = known.flatMap(name => [name, ...names[name]].map((spelling): [string, Name] => [spelling, name]));
  const kebab = camel.map(([spelling, name]): [string, Name] => [kebabCase(spelling), name]);
  const spellings = new Map([...camel, ...kebab]);

  const found = new Map<Name, Field>();
  for (const [key, field] of expectMap(map)?.entries() ?? []) {
    const name = spellings.get(key);
    if (name === undefined) {
      const inItsStyle = /[a-z][A-Z]/.test(key) ? camel : kebab;
      refuse(field, 'is not a known field', suggest(key, inItsStyle.map(([spelling]) => spelling)));
    }
    const twin = found.get(name);
    if (twin) refuse(field, `is another spelling of ${String(twin.key)}, which is there too`, 'keep one of them');
    found.set(name, field);
  }
  const fieldOf = (name: Name): Field => {
    const field = found.get(name) ?? map.get(name);
    return field.text?.trim() === '' ? Assembled.value(field, undefined) : field;
  };
  return Object.fromEntries(known.map(name => [name, fieldOf(name)])) as Record<Name, Field>;
}

/** A list without its empty items; missing if none is left. Anything but a list is left for its reader to refuse. */
export function filled(list: Field): Field {
  if (!list.isList) return list;
  const items = list.items().filter(item => item.exists && item.text !== '');
  return items.length > 0 ? Assembled.list(list, items) : Assembled.value(list, undefined);
}
