import { Duration } from 'cdk8s';

/** A validated `Duration` in whole milliseconds. cdk8s's own conversion throws on floating-point dust. */
export function millisecondsOf(duration: Duration): number {
  return Math.round(duration.toMilliseconds({ integral: false }));
}

/** A duration as Go and Prometheus both read it. */
export function durationText(duration: Duration | undefined): string | undefined {
  if (!duration) return undefined;
  const milliseconds = millisecondsOf(duration);
  return milliseconds % 1000 === 0 ? `${milliseconds / 1000}s` : `${milliseconds}ms`;
}
