const QUANTITY = /^([+-]?(?:\d+(?:\.\d*)?|\.\d+))(?:([KMGTPE]i|[numkMGTPE])|[eE]([+-]?\d+))?$/;
const DECIMAL_EXPONENTS: Record<string, number> = { n: -9, u: -6, m: -3, k: 3, M: 6, G: 9, T: 12, P: 15, E: 18 };
const BINARY_PREFIXES = 'KMGTPE';

/** No object has the digits to make up for a larger one. */
const LARGEST_EXPONENT = 1e9;

export const MIB = 2 ** 20;

/** The amount, in cores or bytes, of a quantity such as `250m`, `1.5Gi` or the number 2. */
export function parseQuantity(quantity: unknown): number | undefined {
  if (typeof quantity === 'number') return Number.isFinite(quantity) ? quantity : undefined;
  const parts = typeof quantity === 'string' ? splitQuantity(quantity) : undefined;
  // Shifting the exponent is exact where multiplying by 0.001 is not.
  return parts && Number(`${parts.digits}e${parts.powerOf10}`) * 1024 ** parts.powerOf1024;
}

/** A quantity's number, and what its suffix multiplies it by. */
export function splitQuantity(quantity: string): { digits: string; powerOf10: number; powerOf1024: number } | undefined {
  const match = QUANTITY.exec(quantity);
  if (!match) return undefined;
  const [, digits, suffix = '', exponent = '0'] = match;
  if (suffix.endsWith('i')) return { digits, powerOf10: 0, powerOf1024: BINARY_PREFIXES.indexOf(suffix[0]) + 1 };
  const bounded = Math.max(-LARGEST_EXPONENT, Math.min(LARGEST_EXPONENT, Number(exponent)));
  return { digits, powerOf10: DECIMAL_EXPONENTS[suffix] ?? bounded, powerOf1024: 0 };
}

/** Bytes as a message shows them, in whole MiB. */
export function showMebibytes(bytes: number): string {
  return `${Math.round(bytes / MIB)}Mi`;
}
