import { Series } from './names';
import { justUnder, RecordingRule } from './promql';
import { EnergyFactors } from './settings';

/** The kWh within a range. Unlike an average, a sum gives a pod only the minutes that it ran. */
export function kilowattHours(watts: string, range: string, stepMinutes: number): string {
  return `sum_over_time(${watts}[${range}:${stepMinutes}m]) / ${60 / stepMinutes} / 1000`;
}

export function energyRules(): RecordingRule[] {
  const lastHour = (watts: string): string => kilowattHours(watts, justUnder(60), 1);
  return [
    { record: Series.NODE_KWH, expr: lastHour(Series.NODE_WATTS) },
    { record: Series.NAMESPACE_KWH, expr: lastHour(Series.NAMESPACE_WATTS) },
    { record: Series.POD_KWH, expr: lastHour(Series.POD_WATTS) },
  ];
}

/** Cost and emissions, for the factors that are given. */
export function factorRules({ pricePerKwh, currency, gramsCo2ePerKwh }: EnergyFactors): RecordingRule[] {
  const scaled = (factor: number | undefined, ofNodes: string, ofNamespaces: string): RecordingRule[] => factor === undefined
    ? []
    : [{ record: ofNodes, expr: `${Series.NODE_KWH} * ${factor}` }, { record: ofNamespaces, expr: `${Series.NAMESPACE_KWH} * ${factor}` }];
  return [
    ...scaled(pricePerKwh, Series.NODE_COST, Series.NAMESPACE_COST).map(rule => currency ? { ...rule, labels: { currency } } : rule),
    ...scaled(gramsCo2ePerKwh, Series.NODE_CO2E, Series.NAMESPACE_CO2E),
  ];
}
