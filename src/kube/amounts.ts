import { splitQuantity } from './quantity';

/** Quantities by resource name, as a manifest holds them. */
export type ResourceList = Readonly<Record<string, string | number>>;

/** Exact amounts by resource name, in thousandths of a core, byte or item. */
export type Amounts = Map<string, bigint>;

const LARGEST_MILLI = (2n ** 63n - 1n) * 1000n;

/** Further digits can only decide the rounding. Anyone who may create a pod can write a million of them. */
const MOST_DIGITS = 100;

/** A quantity in thousandths, rounded up and capped as the API server stores it. What is not an amount counts as 0. */
export function milliOf(quantity: string | number): bigint {
  const parts = splitQuantity(String(quantity));
  if (!parts || parts.digits.startsWith('-')) return 0n;
  const [whole, fraction = ''] = parts.digits.replace('+', '').split('.');
  const significant = (whole + fraction).replace(/^0+/, '');
  const digits = significant.slice(0, MOST_DIGITS) + (/[1-9]/.test(significant.slice(MOST_DIGITS)) ? '1' : '');
  const exponent = parts.powerOf10 + 3 - fraction.length + significant.length - digits.length;
  // Past this shift, every quantity is either capped or rounds up to one thousandth.
  const shift = Math.max(-2 * MOST_DIGITS, Math.min(MOST_DIGITS, exponent));
  const scaled = BigInt(digits) * 1024n ** BigInt(parts.powerOf1024) * 10n ** BigInt(Math.max(shift, 0));
  const divisor = 10n ** BigInt(Math.max(-shift, 0));
  const milli = (scaled + divisor - 1n) / divisor;
  return milli < LARGEST_MILLI ? milli : LARGEST_MILLI;
}

/** The nearest floating-point number to an amount, in whole units. */
export function wholeUnits(milli: bigint): number {
  return Number(`${milli}e-3`);
}

export function amountsOf(list: ResourceList | undefined): Amounts {
  const amounts: Amounts = new Map();
  for (const resource in list) amounts.set(resource, milliOf(list[resource]));
  return amounts;
}

/** Adds to `total`, and returns it. */
export function addTo(total: Amounts, more: Amounts): Amounts {
  for (const [resource, amount] of more) total.set(resource, (total.get(resource) ?? 0n) + amount);
  return total;
}

/** Raises each amount of `total` to that of `other`, and returns it. */
export function raiseTo(total: Amounts, other: Amounts): Amounts {
  for (const [resource, amount] of other) {
    if (amount > (total.get(resource) ?? -1n)) total.set(resource, amount);
  }
  return total;
}
