import pLimit from 'p-limit';
import { Pod } from './cluster/pod';
import { TokenBucket } from './token-bucket';
import { AgentContext } from '../runtime/agent';
import { EventSubject, KubeEvent, recordEvent } from '../runtime/events';

const PER_MINUTE = 60;
const MOST_AT_ONCE = 2;
const MOST_WAITING = 200;

type Queue = Array<{ readonly subject: EventSubject; readonly event: KubeEvent }>;

/** A node's Events, paced so that a rollout on many nodes does not flood the API server. Namespaces take turns, warnings first. */
export class Events {
  /** By namespace, in the order of their turns. */
  private readonly queues = new Map<string, Queue>();
  private readonly bucket = new TokenBucket(PER_MINUTE);
  private readonly limit = pLimit(MOST_AT_ONCE);

  public constructor(private readonly context: AgentContext) {}

  public add({ namespace, name, uid }: Pod, { type, reason, message }: KubeEvent): void {
    const queue = this.queues.get(namespace) ?? [];
    this.queues.set(namespace, queue);
    queue.push({ subject: { apiVersion: 'v1', kind: 'Pod', namespace, name, uid }, event: { type, reason, message } });
    if (queue.length <= MOST_WAITING) return;
    const { subject, event } = takeFirst(queue, 'Normal');
    this.context.log('warn', 'too many Events; dropped one', { pod: `${namespace}/${subject.name}`, event });
  }

  public send(now: number): void {
    // The loop also meets the queues that it puts at the back.
    for (const [namespace, queue] of this.queues) {
      if (!this.bucket.take(now)) return;
      const { subject, event } = takeFirst(queue, 'Warning');
      void this.limit(() => recordEvent(this.context, 'rightsize', subject, event));
      this.queues.delete(namespace);
      if (queue.length > 0) this.queues.set(namespace, queue);
    }
  }
}

/** The oldest of a type, or else the oldest of all. */
function takeFirst(queue: Queue, type: KubeEvent['type']): Queue[number] {
  return queue.splice(Math.max(0, queue.findIndex(({ event }) => event.type === type)), 1)[0];
}
