import { IConstruct } from 'constructs';
import { Field } from '../kube/field';

/**
 * A construct's props as a document, so that the checks in `input/` serve props and files alike.
 * Errors then read `Chart/kepler: collector.image is "x y", which is not an image; …`.
 */
export function propsOf(construct: IConstruct, props: unknown): Field {
  return Field.of(props, { file: construct.node.path, lineOf: () => undefined });
}
