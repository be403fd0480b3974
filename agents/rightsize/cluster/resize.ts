import { digestPod, Pod } from './pod';
import { resourcesPatch } from './sizes';
import { nonEmpty } from '../../../src/kube/json';
import { AgentContext } from '../../runtime/agent';
import { ApiError } from '../../runtime/api-client';
import { apiPath } from '../../runtime/api-path';
import { describeError } from '../../runtime/log';
import { Outcome, Resize } from '../control';

const TIMEOUT_MS = 10_000;

const OUTCOME_OF_STATUS: Readonly<Record<number, Outcome>> = {
  400: 'refused', 403: 'refused', 422: 'refused', 404: 'conflict', 409: 'conflict',
};

export interface WriteResult {
  readonly outcome: Outcome;

  /** The pod with its new spec, which the watch has yet to deliver. */
  readonly pod?: Pod;
  readonly error?: string;
}

/** Patches `pods/resize`, on condition that the pod is still exactly the one that the decision was made for. Never rejects. */
export async function writeResize({ api, signal }: AgentContext, pod: Pod, resize: Resize, fieldManager: string): Promise<WriteResult> {
  const { namespace, name, uid, resourceVersion } = pod;
  const changes = (isInit: boolean): object[] | undefined => nonEmpty(pod.containers.flatMap(container => {
    const sizes = resize.containers.find(each => each.name === container.name)?.sizes;
    return sizes && container.isInit === isInit ? [{ name: container.name, resources: resourcesPatch(container.spec, sizes) }] : [];
  }));
  try {
    const stored = await api.write({
      verb: 'strategic-merge-patch',
      path: apiPath({ namespace, resource: 'pods', name, subresource: 'resize' }),
      query: { fieldManager },
      body: { metadata: { uid, resourceVersion }, spec: { containers: changes(false), initContainers: changes(true) } },
      timeoutMs: TIMEOUT_MS,
      signal,
    });
    return { outcome: 'accepted', pod: digestPod(stored, fieldManager) };
  } catch (error) {
    return { outcome: (error instanceof ApiError && OUTCOME_OF_STATUS[error.code]) || 'failed', error: describeError(error) };
  }
}
