const SUFFIXES = ['n', 'u', 'm', '', 'k', 'M', 'G', 'T', 'P', 'E'];
const NANO_DIGITS = 9;

/**
 * A number as the API server stores it, such as `700m` for 0.7 and `2k` for 2000, to the nearest billionth.
 * Any other spelling would show as a lasting difference in GitOps tools.
 */
export function canonicalQuantity(amount: number): string {
  const decimal = amount.toLocaleString('en-US', {
    useGrouping: false,
    minimumFractionDigits: NANO_DIGITS,
    maximumFractionDigits: NANO_DIGITS,
  });
  let digits = BigInt(decimal.replace('.', ''));
  if (digits === 0n) return '0';
  let suffix = 0;
  while (digits % 1000n === 0n && suffix < SUFFIXES.length - 1) {
    digits /= 1000n;
    suffix += 1;
  }
  return `${digits}${SUFFIXES[suffix]}`;
}
