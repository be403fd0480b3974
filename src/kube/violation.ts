import type { Field } from './field';
import type { Manifest } from './manifest';

/** An object, or a Tuned profile, by name. */
export interface Reference {
  readonly kind: string;
  readonly name: string;
}

/** Something wrong at a place in a document. */
export interface Violation {
  /** The faulty field. It need not exist. */
  readonly at: Field;

  /** What is wrong, with the value. It follows the field's name: `is 12, above maxReplicas (10)`. */
  readonly message: string;

  /** What to do about it, as an order: `lower it to at most 10`. */
  readonly fix: string;

  /** Lowers an error to a warning where the proof is incomplete, as with an unknown image. */
  readonly unproven?: boolean;

  /** What the manifests lack. It may be deployed elsewhere, so this is a warning, which declaring it external silences. */
  readonly absent?: Reference;

  /** Other objects that share the fault. At synthesis it is reported when any of them is ours. */
  readonly related?: readonly Manifest[];
}

/** A violation that has no place yet. */
export type Wording = Pick<Violation, 'message' | 'fix'>;
