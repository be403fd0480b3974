import { IConstruct } from 'constructs';
import { Interfaces } from '../../imports/props.generated';
import { InputError } from '../document/error';
import { validateDocument } from '../document/validate';
import { Field } from '../kube/field';

/** Who was given some props: a construct, or a static method by name, such as `Env.fromSecret`. */
export type Receiver = IConstruct | string;

/**
 * A copy of some props or options without their nulls, once they fit the named interface and its JSDoc tags.
 * Errors read `Chart/kepler: collector.image is "x y", which is not an image reference; …`.
 */
export function validateProps<Name extends keyof Interfaces>(receiver: Receiver, name: Name, props?: Interfaces[Name]): Interfaces[Name] {
  return validateDocument(propsOf(receiver, props), name);
}

/** Stops on what a schema cannot say. The problem follows the path, such as `ports[0].name`: `is "a", which is taken`. */
export function refuseProp(receiver: Receiver, path: string, problem: string, fix: string): never {
  throw new InputError({ file: nameOf(receiver), location: path }, problem, fix);
}

/** Props as a document, for code that serves props and files alike. */
export function propsOf(receiver: Receiver, props: unknown): Field {
  return Field.of(props, { file: nameOf(receiver), lineOf: () => undefined });
}

function nameOf(receiver: Receiver): string {
  return typeof receiver === 'string' ? receiver : receiver.node.path;
}
