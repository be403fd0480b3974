import { refuse } from '../document/error';
import { Field } from '../kube/field';
import { show } from '../kube/wording';

/** The instance of a class that a field must hold, since JavaScript checks nothing. */
export function expectInstance<T extends object>(field: Field, type: { prototype: T; name: string }): T {
  if (Object.prototype.isPrototypeOf.call(type.prototype, field.value as object)) return field.value as T;
  return refuse(field, `is ${show(field.value)}, but must be a ${type.name}`, `make one with a static method of ${type.name}`);
}
