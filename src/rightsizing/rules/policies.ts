import { about, describeWorkload, enrolledIn } from './view/enrolled';
import { isSound, sizersIn } from './view/sizers';
import { asksForInjection, INJECTED_CONTAINERS } from '../../autoscaling/scaled-pods';
import { Rule, Severity } from '../../checks/engine/rule';
import { Field } from '../../kube/field';
import { groupBy } from '../../kube/json';
import { parseQuantity } from '../../kube/quantity';
import { listed, nearest, show, suggest } from '../../kube/wording';
import { isSystemNamespace, Order } from '../model/orders';
import { lowersLimit, resizes } from '../model/policy';

/** More cores than this, written without a unit, were probably meant as millicores. */
const MOST_LIKELY_CORES = { min: 16, max: 192 };

export const unknownContainer: Rule = {
  id: 'rightsize-unknown-container',
  severity: Severity.ERROR,
  why: 'An override or exclusion with a wrong name does nothing, so the container that was meant is sized by the shared settings.',
  *check(manifests) {
    for (const [order, enrolled] of groupBy(enrolledIn(manifests), each => each.order)) {
      const [first] = enrolled;
      const running = new Set(enrolled.flatMap(({ workload }) => workload.containers.map(({ name }) => name)));
      const starters = enrolled.flatMap(({ workload }) => workload.starters.map(starter => starter.get('name').text));
      const overrides = order.at.get('policy', 'containers').entries();
      // The agent leaves these alone anyway, so excluding them is harmless.
      const exclusions = order.at.get('policy', 'excludeContainers').items()
        .map((at): [string, Field] => [at.text ?? '', at])
        .filter(([name]) => !starters.includes(name) && !INJECTED_CONTAINERS.includes(name));

      for (const [name, at] of [...overrides, ...exclusions].filter(([each]) => running.size > 0 && !running.has(each))) {
        // A selection may also take in pods that the manifests do not hold.
        if (!first.named && nearest(name, running) === undefined) continue;
        const pods = first.named ? `the pods of ${describeWorkload(first.workload)}` : 'the selected pods in the manifests';
        yield {
          ...about(first, !first.named || (at.text !== undefined && asksForInjection(first.workload))),
          at,
          message: `names the container ${show(name)}, but ${pods} declare only ${listed([...running].map(show))} to keep running`,
          fix: suggest(name, running),
        };
      }
    }
  },
};

export const idleReclaim: Rule = {
  id: 'rightsize-idle-reclaim',
  severity: Severity.WARNING,
  why: 'Page cache is pushed out only to lower a memory limit, which needs the mode requests-and-limits, a memory.min and Kubernetes 1.34.',
  *check(manifests) {
    const isOld = manifests.kubernetesVersion.before('1.34');
    for (const order of sizersIn(manifests).flatMap(({ orders }) => orders.filter(isSound)).filter(({ policy }) => resizes(policy))) {
      const { mode, shared, containers } = order.policy;
      for (const at of settingsOf(order).map(each => each.get('reclaim')).filter(({ boolean }) => boolean)) {
        const own = at.parent?.parent?.key === 'containers' ? containers.get(`${at.parent.key}`) : undefined;
        if (mode === 'requests') {
          yield { at, message: 'is true, but the mode requests lowers no limit', fix: 'remove it, or use SizingMode.REQUESTS_AND_LIMITS' };
        } else if (isOld) {
          yield { at, message: 'is true, but Kubernetes 1.33 lowers no memory limit in place', fix: 'remove it until 1.34' };
        } else if (!(own ? [own] : [shared, ...containers.values()]).some(policy => lowersLimit(policy, 'memory'))) {
          yield { at, message: 'is true, but no memory limit may fall', fix: 'set memory.min to the lowest safe limit, or remove it' };
        }
      }
    }
  },
};

export const cpuWithoutUnit: Rule = {
  id: 'rightsize-cpu-unit',
  severity: Severity.WARNING,
  why: 'A CPU quantity without a unit counts whole cores. Such a min stops all shrinking, and such a max bounds nothing.',
  *check(manifests) {
    for (const settings of sizersIn(manifests).flatMap(({ orders }) => orders).flatMap(settingsOf)) {
      for (const [bound, most] of Object.entries(MOST_LIKELY_CORES)) {
        const at = settings.get('cpu', bound);
        if (!/^\d+$/.test(at.scalar ?? '') || (parseQuantity(at.value) ?? 0) <= most) continue;
        const fix = `write "${at.scalar}m" for millicores, or "${at.scalar}000m" if you mean cores`;
        yield { at, message: `is ${show(at.value)}, which means ${at.scalar} cores`, fix };
      }
    }
  },
};

export const systemNamespace: Rule = {
  id: 'rightsize-system-namespace',
  severity: Severity.WARNING,
  why: 'The cluster depends on the pods of its own namespaces, so the agent resizes one only under an order that names its workload.',
  *check(manifests) {
    for (const { at, workload, policy } of sizersIn(manifests).flatMap(({ orders }) => orders.filter(isSound))) {
      if (workload !== undefined || !resizes(policy)) continue;
      for (const namespace of at.get('namespaces').items().filter(({ text = '' }) => isSystemNamespace(text))) {
        const fix = 'leave it out, select it with SizingMode.RECOMMEND, or manage() single workloads';
        yield { at: namespace, message: `is ${show(namespace.text)}, whose pods a selection does not resize`, fix };
      }
    }
  },
};

/** The policy's own settings, and its overrides. */
function settingsOf({ at }: Order): Field[] {
  return [at.get('policy'), ...at.get('policy', 'containers').entries().map(([, override]) => override)];
}
