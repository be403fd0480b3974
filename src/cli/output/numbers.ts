/** At least three significant digits, and every digit before the point: `0.00123`, `12.3`, `12,345`. */
export function amount(value: number): string {
  return value.toLocaleString('en', value >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 });
}

/** Gives a column's values the same decimals: enough for four digits of the largest. */
export function columnOf(largest: number, leastDecimals = 0): (value: number) => string {
  const decimals = largest > 0 ? Math.min(Math.max(3 - Math.floor(Math.log10(largest)), leastDecimals), 8) : leastDecimals;
  const format = new Intl.NumberFormat('en', { minimumFractionDigits: decimals, maximumFractionDigits: decimals });
  return value => format.format(value);
}

/** Only all is called 100%, and only none 0%. */
export function percent(share: number): string {
  const tenths = Math.round(share * 1000);
  if (tenths === 0 && share > 1e-9) return '<0.1%';
  if (tenths === 1000 && share < 1 - 1e-9) return '99.9%';
  return `${(tenths / 10).toFixed(tenths % 1000 === 0 ? 0 : 1)}%`;
}
