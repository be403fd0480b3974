import { CONTAINERS, DEPLOYMENTS, fortnightOfSeries } from './cluster';
import { Advice } from '../../src/cli/recommend/advice';
import { runOnHistory } from '../history-command';
import { Benchmark } from '../measure';

const END = '2026-03-16';

/** `recommend` on 14 days of 2,000 containers. One round. */
export const recommending: Benchmark = async () => {
  const series = fortnightOfSeries(Date.parse(END) / 1000);
  const { output, costs } = await runOnHistory('recommending for 2,000 containers', series, ['recommend', '--at', END]);
  const lowered = (output as Advice).recommendations.filter(({ heldBack, recommended: { cpuCores = 1 } }) => !heldBack && cpuCores < 0.25);
  if (lowered.length !== DEPLOYMENTS * Object.keys(CONTAINERS).length) throw new Error(`only ${lowered.length} containers were sized`);
  return costs;
};
