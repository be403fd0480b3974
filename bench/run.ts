// Runs the benchmarks that the arguments name, or all. It exits with 1 if one misses its target.
import { cpus } from 'node:os';
import { checking } from './check';
import { gitOps } from './gitops';
import { Benchmark, ROUNDS } from './measure';
import { recommending } from './recommend';
import { energyReport } from './report';
import { podRequestMetrics } from './requests';
import { rightsizeAgentCost } from './rightsize-agent';
import { rightSizing } from './rightsizing';
import { profileSwitching } from './switch-profiles';
import { synthesis } from './synthesis';

const BENCHMARKS = new Map<string, Benchmark>([
  ['synthesis', synthesis],
  ['check', checking],
  ['gitops', gitOps],
  ['report', energyReport],
  ['recommend', recommending],
  ['requests', podRequestMetrics],
  ['rightsizing', rightSizing],
  ['rightsize-agent', rightsizeAgentCost],
  ['switch-profiles', profileSwitching],
]);

async function main(names: string[]): Promise<void> {
  const chosen = names.map(name => {
    const benchmark = BENCHMARKS.get(name);
    if (!benchmark) throw new Error(`there is no benchmark "${name}"; use ${[...BENCHMARKS.keys()].join(' or ')}`);
    return benchmark;
  });

  console.log(`Node ${process.versions.node}, ${cpus().length} × ${cpus()[0]?.model}. Medians of ${ROUNDS} rounds.\n`);
  console.log('| Comparison | Ours | Baseline | Unit | Ratio | Target |\n|---|---|---|---|---|---|');
  for (const benchmark of chosen) {
    for (const { name, unit, value, baseline, target } of await benchmark()) {
      const ratio = value / baseline;
      const missed = target !== undefined && ratio > target;
      const verdict = target === undefined ? 'none' : `at most ${target}: ${missed ? 'MISSED' : 'met'}`;
      console.log(`| ${name} | ${Math.round(value)} | ${Math.round(baseline)} | ${unit} | ${ratio.toFixed(2)} | ${verdict} |`);
      if (missed) process.exitCode = 1;
    }
  }
}

main(process.argv.length > 2 ? process.argv.slice(2) : [...BENCHMARKS.keys()]).catch(error => {
  console.error(error);
  process.exitCode = 2;
});
