import { Duration } from 'cdk8s';
import { refuse } from '../document/error';
import { Field } from '../kube/field';
import { show } from '../kube/wording';

/** A validated `Duration` in whole milliseconds. cdk8s's own conversion throws on floating-point dust. */
export function millisecondsOf(duration: Duration): number {
  return Math.round(duration.toMilliseconds({ integral: false }));
}

/** A `Duration` among some props. */
export function expectMilliseconds(field: Field): number | undefined {
  if (!field.exists) return undefined;
  const amount = field.value instanceof Duration
    ? field.value.toMilliseconds({ integral: false })
    : refuse(field, `is ${show(field.value)}, but must be a Duration`, 'write it like Duration.seconds(5)');
  // Converting between units leaves floating-point dust.
  const whole = Math.round(amount);
  if (Math.abs(amount - whole) < 1e-6 && whole < 2 ** 41) return whole;
  return refuse(field, `is ${amount} ms, which is too long or not a whole number of milliseconds`, 'round or shorten it');
}
