/** What a setting may hold: a `Primitive`, the name of another shape, or a description. */
export type Shape = string | Compound;

/** `scalar` is for a type that reads its own text, and `period` for a duration as Prometheus writes it. */
export type Primitive = 'any' | 'boolean' | 'duration' | 'integer' | 'number' | 'period' | 'scalar' | 'string' | 'unsigned';

export interface Compound {
  /** Makes it a list. */
  readonly items?: Shape;
  readonly keys?: Readonly<Record<string, Shape>>;

  /** Shapes whose keys it has too. */
  readonly embeds?: readonly string[];

  /** What any other key holds. */
  readonly rest?: Shape;

  /** More keys, by the value of `type`. */
  readonly variants?: Readonly<Record<string, string>>;

  /** Set where the collector does not refuse other keys, here and below. */
  readonly unknownKeys?: 'ignored';

  /** Whether it takes `enabled: true` for its settings to count. */
  readonly offByDefault?: boolean;
}
