import { refuse } from '../document/error';
import { expectNumber, expectText } from '../document/expect';
import { Field } from '../kube/field';
import { show } from '../kube/wording';

/** What turns energy into money and emissions. */
export interface EnergyFactors {
  /**
   * The price of a kWh.
   *
   * @default - cost is neither recorded nor shown
   */
  readonly pricePerKwh?: number;

  /**
   * The ISO 4217 code of the price's currency, such as `EUR`.
   *
   * @default - cost is a bare number
   */
  readonly currency?: string;

  /**
   * The carbon intensity of the grid, in grams of CO2e for a kWh.
   *
   * @default - emissions are neither recorded nor shown
   */
  readonly gramsCo2ePerKwh?: number;
}

export const ENERGY_FACTOR_KEYS: readonly string[] = ['pricePerKwh', 'currency', 'gramsCo2ePerKwh'];

/** Only numbers and three letters pass, so nothing here can change a query. */
export function expectFactors(props: Field): EnergyFactors {
  const pricePerKwh = expectFactor(props.get('pricePerKwh'));
  const field = props.get('currency');
  const currency = expectText(field);
  if (currency !== undefined && !/^[A-Z]{3}$/.test(currency)) {
    refuse(field, `is ${show(currency)}, which is not a currency's code`, 'write three capital letters, like "EUR"');
  }
  if (currency !== undefined && pricePerKwh === undefined) refuse(field, `is ${show(currency)}, but there is no price`, 'set pricePerKwh');
  return { pricePerKwh, currency, gramsCo2ePerKwh: expectFactor(props.get('gramsCo2ePerKwh')) };
}

function expectFactor(field: Field): number | undefined {
  const factor = expectNumber(field);
  return factor === undefined || factor >= 0 ? factor : refuse(field, `is ${factor}, which is negative`, 'use zero or more');
}
