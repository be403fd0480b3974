/** Some energy, with what it cost and emitted. */
export class Tally {
  public kwh = 0;
  public estimatedKwh = 0;
  public cost = 0;
  public gramsCo2e = 0;

  /** The energy that has a price. */
  public pricedKwh = 0;

  /** The energy that has an emission factor. */
  public co2eKwh = 0;

  public add(other: Tally, fraction = 1): this {
    this.kwh += other.kwh * fraction;
    this.estimatedKwh += other.estimatedKwh * fraction;
    this.cost += other.cost * fraction;
    this.gramsCo2e += other.gramsCo2e * fraction;
    this.pricedKwh += other.pricedKwh * fraction;
    this.co2eKwh += other.co2eKwh * fraction;
    return this;
  }
}

export function sum<Item>(items: Iterable<Item>, amountOf: (item: Item) => number): number {
  let total = 0;
  for (const item of items) total += amountOf(item);
  return total;
}

/** A map's entry, made on first use. */
export function entry<Key, Value>(map: Map<Key, Value>, key: Key, make: () => Value): Value {
  const value = map.get(key) ?? make();
  map.set(key, value);
  return value;
}
