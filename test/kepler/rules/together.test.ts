import { stringify } from 'yaml';
import {
  ASKING, collector, estimating, metricsService, monitor, prometheus, server, serverService, serviceMonitor, trainer,
} from './fixtures';
import { keplerRules } from '../../../src/kepler/rules';
import { simpleCommands } from '../../../src/kepler/rules/reading/shell';
import { findingsOf } from '../../support/check';
import { expectNoRuleStops } from '../../support/malformed';

const withServer = [...estimating({}, { data: ASKING }), server(), serverService, metricsService, serviceMonitor()];

test.each([
  ['the collector', collector()],
  ['an older collector', collector({ tag: 'release-0.7.10' })],
  ['the power monitor', monitor()],
  ['collector, estimator and server', withServer],
])('%s gets no finding', (_name, objects) => {
  expect(findingsOf(keplerRules, objects)).toEqual([]);
});

test('a finding in MODEL_CONFIG has the line of its entry', () => {
  const text = stringify(collector({ data: { MODEL_CONFIG: 'NODE_TOTAL_ESTIMATOR=false\n\nNODE_TOTAL_FILTERS=mae:1\n' } }));
  const [{ line }] = findingsOf(keplerRules, text);
  expect(text.split('\n')[line! - 1]).toContain('FILTERS');
});

test.each([
  ['a -x && B=1 exec b "c d" \\\n  \'$e\'', [['a', '-x'], ['b', 'c d', '$e']]],
  ['while ! a; do b; done > /log 2>&1 # c', [['a'], ['b'], ['done']]],
  ['a -v=$(b c) d#e', [['a', '-v=$(b c)', 'd#e']]],
])('splits the script %j', (script, commands) => {
  expect(simpleCommands(script).map(words => words.map(({ text }) => text))).toEqual(commands);
});

test('no rule stops on a malformed installation', () => {
  const installations = [[...withServer, server({}, {}, [trainer]), prometheus()], [...monitor('log: {level: info}'), metricsService]];
  expectNoRuleStops(keplerRules, installations, 150);
});
