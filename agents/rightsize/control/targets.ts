/** What a law and its guards make of one request or limit, before bounds and the dead band. */
export interface Target {
  /** Where it would end up, if that is known. */
  readonly settle?: number;

  /** What it must rise to now. */
  readonly raise?: Raise;

  /** What it may fall to now. */
  readonly lower?: number;
}

export interface Raise {
  readonly to: number;
  readonly why: string;
}

export interface Targets {
  readonly request: Target;
  readonly limit: Target;
}

/** A shrink by less than this fraction is not worth a write. */
export const DEAD_BAND = 0.03;
