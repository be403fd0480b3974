import { InvalidArgumentError, Option } from 'commander';
import { COMMAND, Loop } from './loop';
import { registerMetrics } from './metrics';
import { Observer } from './observer';
import { isDnsLabel } from '../../src/kube/names';
import { TuningName } from '../../src/tuned/model/node-tuning';
import { Agent } from '../runtime/agent';
import { Leadership } from '../runtime/leadership';
import { integerOption } from '../runtime/options';

interface Settings {
  readonly namespace: string;
  readonly name: string;
  readonly leaseSeconds: number;
  readonly nodeTuning?: TuningName;
}

export const switchProfilesAgent: Agent<Settings> = {
  command: COMMAND,
  summary: 'Gives nodes the Tuned profile that a gated job asks for, lets the job run, and puts the nodes back.',
  options: [
    nameOption('--namespace', 'the switcher\'s namespace', 'default'),
    nameOption('--name', 'the switcher\'s name, which is also that of its ConfigMap and its Lease', 'profile-switcher'),
    new Option('--node-tuning <namespace/name>', 'the NodeTuning that runs the profiles (default: OpenShift\'s operator)')
      .argParser(tuningName),
    integerOption('--lease-seconds', 'how long a silent leader keeps the others waiting', { fallback: 15, minimum: 1, maximum: 3600 }),
  ],

  start({ namespace, name, leaseSeconds, nodeTuning }, context) {
    const switcher = { namespace, name };
    const observer = new Observer(context, switcher, nodeTuning);
    const leadership = new Leadership(context, { ...switcher, leaseSeconds });
    const countFailure = registerMetrics(context.registry, () => leadership.term && observer.isCurrent ? observer.cached() : undefined);
    const loop = new Loop(context, { switcher, observer, leadership, countFailure });
    // A replica that stands by is ready too, or a rollout would never end.
    return { isReady: () => observer.isCurrent, stopped: Promise.all([observer.run(), leadership.run(), loop.run()]) };
  },
};

function tuningName(text: string): TuningName {
  const [namespace, name = '', ...rest] = text.split('/');
  if (isDnsLabel(namespace) && isDnsLabel(name) && rest.length === 0) return { namespace, name };
  throw new InvalidArgumentError('Write it as namespace/name.');
}

function nameOption(flag: string, help: string, fallback: string): Option {
  return new Option(`${flag} <name>`, help).default(fallback).argParser(text => {
    if (isDnsLabel(text)) return text;
    throw new InvalidArgumentError('Use up to 63 lower-case letters, digits and inner hyphens.');
  });
}
