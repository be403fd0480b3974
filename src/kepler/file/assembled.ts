import { Field, Path } from '../../kube/field';

/**
 * A map or list put together from fields that stand elsewhere, each of which keeps its own place.
 * A file can so be validated as props, with errors that name the file's lines and spelling.
 */
export class Assembled extends Field {
  /** A map that stands at `place`. Parts without a value are left out. */
  public static map(place: Field, parts: Record<string, Field | undefined>): Assembled {
    const present = Object.entries(parts).filter((entry): entry is [string, Field] => entry[1]?.exists ?? false);
    return new Assembled(Object.fromEntries(present.map(([key, part]) => [key, part.value])), place, new Map(present));
  }

  public static list(place: Field, items: readonly Field[]): Assembled {
    return new Assembled(items.map(item => item.value), place, new Map(items.entries()));
  }

  /** What a factory made of some fields. */
  public static instance(place: Field, value: object, parts: Record<string, Field>): Assembled {
    return new Assembled(value, place, new Map(Object.entries(parts)));
  }

  private constructor(value: unknown, place: Field, private readonly parts: ReadonlyMap<string | number, Field>) {
    super(value, place, undefined, { lineOf: () => place.line });
  }

  public override get(...path: Path): Field {
    const [first, ...rest] = path;
    return this.parts.get(first)?.get(...rest) ?? super.get(...path);
  }

  public override items(): Field[] {
    return this.isList ? [...this.parts.values()] : [];
  }
}
