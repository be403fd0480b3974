import { Duration } from 'cdk8s';

/** A validated `Duration` in whole milliseconds. cdk8s's own conversion throws on floating-point dust. */
export function millisecondsOf(duration: Duration): number {
  return Math.round(duration.toMilliseconds({ integral: false }));
}
