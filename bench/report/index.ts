import { MONTH, monthOfSeries, TRUE_KWH } from './cluster';
import { EnergyReport } from '../../src/cli/report/report';
import { runOnHistory } from '../history-command';
import { Benchmark } from '../measure';

/** `report --by workload`, the costliest kind, on a month of 5,000 pods. One round. */
export const energyReport: Benchmark = async () => {
  const args = ['report', '--month', MONTH, '--by', 'workload'];
  const { output, costs } = await runOnHistory('a month\'s report on 5,000 pods', monthOfSeries(), args);
  const { kwh } = (output as EnergyReport).total;
  if (Math.abs(kwh / TRUE_KWH - 1) > 0.01) throw new Error(`the report gives ${kwh} kWh in place of ${TRUE_KWH}`);
  return costs;
};
