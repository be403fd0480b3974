import pLimit from 'p-limit';
import { Pod } from './cluster/pod';
import { TokenBucket } from './token-bucket';
import { AgentContext } from '../runtime/agent';
import { EventSubject, KubeEvent, recordEvent } from '../runtime/events';

const PER_MINUTE = 60;
const MOST_AT_ONCE = 2;
const MOST_WAITING = 500;

/** A node's Events, paced so that a rollout on many nodes does not flood the API server. Warnings go first. */
export class Events {
  private readonly waiting: Array<{ readonly subject: EventSubject; readonly event: KubeEvent }> = [];
  private readonly bucket = new TokenBucket(PER_MINUTE);
  private readonly limit = pLimit(MOST_AT_ONCE);

  public constructor(private readonly context: AgentContext) {}

  public add({ namespace, name, uid }: Pod, { type, reason, message }: KubeEvent): void {
    this.waiting.push({ subject: { apiVersion: 'v1', kind: 'Pod', namespace, name, uid }, event: { type, reason, message } });
    if (this.waiting.length <= MOST_WAITING) return;
    const [{ subject, event }] = this.waiting.splice(this.firstOf('Normal'), 1);
    this.context.log('warn', 'too many Events; dropped one', { pod: `${subject.namespace}/${subject.name}`, event });
  }

  public send(now: number): void {
    while (this.waiting.length > 0 && this.bucket.take(now)) {
      const [{ subject, event }] = this.waiting.splice(this.firstOf('Warning'), 1);
      void this.limit(() => recordEvent(this.context, 'rightsize', subject, event));
    }
  }

  /** The oldest of a type, or else the oldest of all. */
  private firstOf(type: KubeEvent['type']): number {
    return Math.max(0, this.waiting.findIndex(({ event }) => event.type === type));
  }
}
