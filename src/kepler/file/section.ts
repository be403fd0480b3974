import { Assembled } from './assembled';
import { InputError, refuse } from '../../document/error';
import { wrongType } from '../../document/schema-wording';
import { Field } from '../../kube/field';
import { kebabCase } from '../../kube/names';
import { show, suggest } from '../../kube/wording';

/**
 * The fields of a map in the early Kepler resource. `names` gives each field's spellings in camel case beside its own name,
 * and all are also read in kebab case. An empty value means the default, so it reads as missing.
 */
export function section<Name extends string>(map: Field, names: Record<Name, readonly string[]>): Record<Name, Field> {
  const known = Object.keys(names) as Name[];
  const camel = known.flatMap(name => [name, ...names[name]].map((spelling): [string, Name] => [spelling, name]));
  const kebab = camel.map(([spelling, name]): [string, Name] => [kebabCase(spelling), name]);
  const spellings = new Map([...camel, ...kebab]);

  if (map.exists && !map.isMap) throw InputError.of(wrongType(map, ['object']));
  const found = new Map<Name, Field>();
  for (const [key, field] of map.entries()) {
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
    return field.text?.trim() === '' ? field.embed(undefined) : field;
  };
  return Object.fromEntries(known.map(name => [name, fieldOf(name)])) as Record<Name, Field>;
}

/** A list without its empty items; missing if none is left. Anything but a list is left for the schema to refuse. */
export function filled(list: Field): Field {
  if (!list.isList) return list;
  const items = list.items().filter(item => item.exists && item.text !== '');
  return items.length > 0 ? Assembled.list(list, items) : list.embed(undefined);
}

/** The file is read as text, so that a label's value stays as written. This reads on or off in any of the usual spellings. */
export function asSwitch(field: Field): Field {
  if (!field.exists) return field;
  const match = /^(?:true|enabled?|on|yes|y|1|(false|disabled?|off|no|n|0))$/i.exec(field.scalar?.trim() ?? '');
  if (match) return field.embed(match[1] === undefined);
  const fix = suggest(field.scalar ?? '', ['enable', 'disable', 'true', 'false']);
  return refuse(field, `is ${show(field.value)}, which is neither on nor off`, fix);
}

/** Text that is no number is left for the schema to refuse. */
export function asNumber(field: Field): Field {
  return Number.isFinite(Number(field.text)) ? field.embed(Number(field.text)) : field;
}
