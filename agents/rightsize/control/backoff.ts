import { Move } from './decision';
import { elapsed } from './timing';

/** Steps are halved after each refusal, in case a smaller one fits the quota or the node, but only so often. */
const MOST_HALVINGS = 3;

/** The moves that were refused or had to be taken back, and have not succeeded since. */
export type Backoff = Readonly<Partial<Record<Move, { readonly count: number; readonly at: number }>>>;

export function withFailure(backoff: Backoff, moves: readonly Move[], now: number): Backoff {
  const entries = moves.map(move => [move, { count: (backoff[move]?.count ?? 0) + 1, at: now }] as const);
  return { ...backoff, ...Object.fromEntries(entries) };
}

/** A refusal does not say which of several moves it is about, so each is tried again at once, alone. */
export function withSuspects(backoff: Backoff, moves: readonly Move[], now: number): Backoff {
  return { ...Object.fromEntries(moves.map(move => [move, { count: 0, at: now }])), ...backoff };
}

export function withoutFailure(backoff: Backoff, moves: readonly Move[]): Backoff {
  return Object.fromEntries(Object.entries(backoff).filter(([move]) => !moves.includes(move as Move)));
}

/** The wait doubles with each failure: by default from 2 seconds to 5 minutes, and for a shrink from 5 minutes to an hour. */
export function mayTry(backoff: Backoff, move: Move, calm: number, now: number): boolean {
  const { count = 0, at = 0 } = backoff[move] ?? {};
  const [first, longest] = move.endsWith('down') ? [calm, 12 * calm] : [Math.max(calm / 150, 1), calm];
  return count === 0 || elapsed(at, now) >= Math.min(first * 2 ** (count - 1), longest);
}

/** The share of the wanted step to ask for. */
export function stepShare(backoff: Backoff, move: Move): number {
  return 0.5 ** Math.min(backoff[move]?.count ?? 0, MOST_HALVINGS);
}
