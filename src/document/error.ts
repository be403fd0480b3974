import { Field } from '../kube/field';
import { redacted } from '../kube/redaction';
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
  public readonly problem: string;
  public readonly fix: string;

  public constructor(place: Place, unmaskedProblem: string, unmaskedFix: string) {
    const { file, line, location } = place;
    const { message: problem, fix } = redacted({ message: unmaskedProblem, fix: unmaskedFix }, place);
    const where = [file, line].filter(part => part !== undefined).join(':');
    super(`${where ? `${where}: ` : ''}${location ? `${location} ` : ''}${problem}; ${fix}`);
    this.name = 'InputError';
    this.place = { file, line, location };
    this.problem = problem;
    this.fix = fix;
  }
}

/** Stops on a field that cannot be used. The problem follows the field's name: `is 0, but must be positive`. */
export function refuse(at: Field, problem: string, fix: string): never {
  throw new InputError(at, problem, fix);
}
