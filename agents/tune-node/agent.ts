import { Option } from 'commander';
import { Loop, Settings } from './loop';
import { LAUNCHER } from '../../src/tuned/model/node-tuning';
import { Agent } from '../runtime/agent';
import { scrapedGauge } from '../runtime/scraped-gauge';

export const tuneNodeAgent: Agent<Settings> = {
  command: 'tune-node',
  summary: 'Runs TuneD with the profile that its node\'s labels select, and puts the node back afterwards. It needs the TuneD image.',
  options: [
    new Option('--namespace <name>', 'the NodeTuning\'s namespace').makeOptionMandatory(),
    new Option('--name <name>', 'the NodeTuning\'s name').makeOptionMandatory(),
    new Option('--node <name>', 'the node that it runs on').makeOptionMandatory(),
    new Option('--pod <name>', 'its own pod, on which it reports').makeOptionMandatory(),
    new Option('--proc <folder>', 'the host\'s processes').default('/proc'),
    new Option('--launcher <command...>', 'what starts TuneD').default(LAUNCHER),
  ],

  start(settings, context) {
    const loop = new Loop(context, settings);
    const definition = {
      name: 'efficiency_node_profile',
      help: 'A node, its Tuned profile, and how far that is applied.',
      labelNames: ['node', 'profile', 'state', 'message'],
    };
    scrapedGauge(context.registry, definition, gauge => gauge.set({ node: settings.node, ...loop.status }, 1));
    return { isReady: () => loop.isReady, stopped: loop.run() };
  },
};
