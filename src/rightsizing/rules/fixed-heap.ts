import { about, describeOrder, resizedIn } from './view/enrolled';
import { declaredSize } from './view/workloads';
import { Rule, Severity } from '../../checks/engine/rule';
import { environmentOf } from '../../checks/views/containers';
import { show } from '../../kube/wording';
import { fixedHeapOf } from '../model/fixed-heap';
import { lowersLimit } from '../model/policy';

export const fixedHeap: Rule = {
  id: 'rightsize-fixed-heap',
  severity: Severity.WARNING,
  why: 'A runtime that sizes its heap at start is killed under a lowered limit. The agent ignores a memory.min that has no room for the '
    + 'heap, but it reads only the pod, and not the ConfigMaps that set its variables.',
  *check(manifests) {
    for (const enrolled of resizedIn(manifests)) {
      for (const { name, at, policy } of enrolled.containers.filter(each => lowersLimit(each.policy, 'memory'))) {
        const { limit = 0 } = declaredSize(manifests, enrolled.namespace, at, 'memory');
        const heap = fixedHeapOf(at, environmentOf(manifests, at).variables);
        if (!heap || policy.memory.minBytes >= limit || policy.memory.minBytes > heap.bytes) continue;
        const effect = fixedHeapOf(at) ? 'ignores memory.min for it' : 'cannot see that, and lowers its memory limit';
        yield {
          ...about(enrolled),
          at: heap.at,
          message: `${heap.says}, so ${show(name)} sizes its heap once; ${describeOrder(enrolled)} ${effect}`,
          fix: `set its memory.min ${heap.bytes === Infinity ? 'to its declared limit' : 'above that heap'}, `
            + 'set its resources to [SizedResource.CPU], or use SizingMode.REQUESTS',
        };
      }
    }
  },
};
