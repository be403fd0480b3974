import { WorkloadOptions } from './options';
import { RollingUpdate, UpdateStrategy } from './update-strategy';
import { checkOneOf } from '../cluster/foreign-props';
import { refuse } from '../document/error';
import { Field } from '../kube/field';
import { show } from '../kube/wording';

const KINDS = {
  Deployment: { otherType: 'Recreate', defaults: { maxUnavailable: '25%', maxSurge: '25%' } },
  DaemonSet: { otherType: 'OnDelete', defaults: { maxUnavailable: 1, maxSurge: 0 } },
  StatefulSet: { otherType: 'OnDelete', defaults: { maxUnavailable: 1, maxSurge: 0 } },
};

/** The user's strategy, if there is one and this kind of workload can follow it. `at` is where the options stand, for errors. */
export function strategyOf(kind: keyof typeof KINDS, options: WorkloadOptions, at: Field): UpdateStrategy | undefined {
  if (!options.strategy) return undefined;
  const { type = 'RollingUpdate', rollingUpdate } = options.strategy;
  checkOneOf(type, ['RollingUpdate', KINDS[kind].otherType], at.get('strategy', 'type'));
  const paceAt = at.get('strategy', 'rollingUpdate');
  if (rollingUpdate && type !== 'RollingUpdate') refuse(paceAt, `is set, but the type is ${type}`, 'remove one of the two');
  if (rollingUpdate) checkPace(kind, rollingUpdate, paceAt);
  return { type, rollingUpdate };
}

function checkPace(kind: keyof typeof KINDS, pace: RollingUpdate, at: Field): void {
  const [unavailable, surge] = (['maxUnavailable', 'maxSurge'] as const).map(key => {
    const amount = pace[key] ?? KINDS[kind].defaults[key];
    const valid = typeof amount === 'number' ? Number.isInteger(amount) && amount >= 0 : /^(?:100|\d?\d)%$/.test(amount);
    if (valid) return parseInt(`${amount}`);
    return refuse(at.get(key), `is ${show(amount)}, which is no amount of pods`, 'use a whole number, or a share such as "10%"');
  });
  if (kind === 'StatefulSet' && pace.maxSurge !== undefined) {
    refuse(at.get('maxSurge'), 'is set, but a StatefulSet cannot surge', 'remove it');
  }
  if (unavailable === 0 && surge === 0) refuse(at, 'allows no pod to stop and none to start', 'raise maxUnavailable or maxSurge');
  if (kind === 'DaemonSet' && unavailable > 0 && surge > 0) {
    refuse(at.get('maxSurge'), `is ${show(pace.maxSurge)}, but a DaemonSet that surges takes no pod down`, 'set maxUnavailable to 0');
  }
}
