import { Field } from '../kube/field';
import { Violation } from '../kube/violation';

/** Where input is wrong. For props, `file` is the construct's path. */
export interface Place {
  readonly file?: string;
  readonly line?: number;
  readonly location?: string;
}

/** Input that cannot be used: `place: field problem; fix`. */
export class InputError extends Error {
  public static of({ at, message, fix }: Violation): InputError {
    return new InputError(at, message, fix);
  }

  public readonly place: Place;

  public constructor({ file, line, location }: Place, public readonly problem: string, public readonly fix: string) {
    const where = [file, line].filter(part => part !== undefined).join(':');
    super(`${where ? `${where}: ` : ''}${location ? `${location} ` : ''}${problem}; ${fix}`);
    this.name = 'InputError';
    this.place = { file, line, location };
  }
}

/** Stops on a field that cannot be used. The problem follows the field's name: `is 0, but must be positive`. */
export function refuse(at: Field, problem: string, fix: string): never {
  throw new InputError(at, problem, fix);
}
