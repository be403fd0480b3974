import { about, describeWorkload, enrolledIn } from './view/enrolled';
import { isSound, sizersIn } from './view/sizers';
import { asksForInjection, INJECTED_CONTAINERS } from '../../autoscaling/scaled-pods';
import { Rule, Severity } from '../../checks/engine/rule';
import { Field } from '../../kube/field';
import { groupBy } from '../../kube/json';
import { listed, nearest, show, suggest } from '../../kube/wording';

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
  why: 'Page cache is pushed out only to lower a memory limit, which the mode requests never does, and Kubernetes 1.33 does not allow.',
  *check(manifests) {
    const isOld = manifests.kubernetesVersion.atLeast('1.33') && manifests.kubernetesVersion.before('1.34');
    for (const { at: order, policy: { mode } } of sizersIn(manifests).flatMap(({ orders }) => orders.filter(isSound))) {
      if (mode !== 'requests' && !(isOld && mode === 'requests-and-limits')) continue;
      const settings = [order.get('policy'), ...order.get('policy', 'containers').entries().map(([, override]) => override)];
      for (const at of settings.map(each => each.get('reclaim')).filter(({ boolean }) => boolean)) {
        yield mode === 'requests'
          ? { at, message: 'is true, but the mode requests lowers no limit', fix: 'remove it, or use SizingMode.REQUESTS_AND_LIMITS' }
          : { at, message: 'is true, but Kubernetes 1.33 lowers no memory limit in place', fix: 'remove it until the cluster runs 1.34' };
      }
    }
  },
};
