import { setTimeout as sleep } from 'node:timers/promises';
import { decide, Decision } from './decide';
import { Observer } from './observer';
import { Run } from './runs';
import { Notice, warning, Write } from './steps';
import { Refusal } from './turns';
import { World } from './world';
import { SwitcherName } from '../../src/tuned/model/orders';
import { AgentContext } from '../runtime/agent';
import { ApiError } from '../runtime/api-client';
import { apiPath } from '../runtime/api-path';
import { backoffMs } from '../runtime/backoff';
import { EventSubject, recordEvent } from '../runtime/events';
import { Leadership, LEASES } from '../runtime/leadership';
import { describeError } from '../runtime/log';

export const COMMAND = 'switch-profiles';

const PAUSE_MS = 100;

/** Timeouts pass without any object changing. */
const LONGEST_IDLE_MS = 1000;
const LONGEST_BACKOFF_MS = 10_000;
const WRITE_TIMEOUT_MS = 10_000;

/** Nodes report one by one, and each would otherwise have a large cluster listed again at once. */
const PAUSE_MS_PER_OBJECT_READ = 1;

export interface LoopParts {
  readonly switcher: SwitcherName;
  readonly observer: Observer;
  readonly leadership: Leadership;
  countFailure(run: Run): void;
}

/** Feeds `decide` and carries its decisions out, while this replica leads. */
export class Loop {
  // Losing these with the process only repeats an Event, or puts a timeout off.
  private told = new Set<string>();
  private readonly refusals = new Map<string, Refusal>();
  private nextReadAt = -Infinity;

  public constructor(private readonly context: AgentContext, private readonly parts: LoopParts) {}

  public async run(): Promise<void> {
    const { signal } = this.context;
    const { observer, leadership } = this.parts;
    let last = { changes: -1, at: -Infinity };
    for (let failures = 0; !signal.aborted;) {
      const { term } = leadership;
      const isDue = observer.changes !== last.changes || performance.now() - last.at >= LONGEST_IDLE_MS;
      if (term !== undefined && observer.isCurrent && isDue && performance.now() >= this.nextReadAt) {
        last = { changes: observer.changes, at: performance.now() };
        failures = await this.pass(term) ? 0 : failures + 1;
      }
      const pauseMs = failures > 0 ? backoffMs(failures, LONGEST_BACKOFF_MS, Math.random()) : PAUSE_MS;
      await sleep(pauseMs, undefined, { signal }).catch(() => undefined);
    }
  }

  /** The caches only say whether there is work; what is done is decided on a fresh read. Returns whether all went well. */
  private async pass(term: string): Promise<boolean> {
    const { observer, leadership } = this.parts;
    const likely = this.decide(observer.cached(), term);
    if (likely.writes.length === 0 && likely.notices.every(notice => this.told.has(keyOf(notice)))) {
      this.refusals.clear();
      return true;
    }

    const world = await observer.fresh().catch((error: unknown) => this.complain('cannot read the cluster; retrying', error));
    if (!world) return false;
    const jobs = new Set<string | undefined>(world.jobs.map(({ uid }) => uid));
    const objects = world.nodes.length + world.profiles.size + jobs.size + world.pods.filter(({ jobUid }) => jobs.has(jobUid)).length;
    this.nextReadAt = performance.now() + objects * PAUSE_MS_PER_OBJECT_READ;
    const { writes, notices } = this.decide(world, term);
    const targets = new Set(writes.map(({ target }) => target?.uid));
    for (const uid of this.refusals.keys()) {
      if (!targets.has(uid)) this.refusals.delete(uid);
    }
    const untold = new Map(notices.filter(notice => !this.told.has(keyOf(notice))).map(notice => [keyOf(notice), notice]));
    this.told = new Set(notices.map(keyOf));

    let wentWell = true;
    for (const step of [...writes, ...untold.values()]) {
      if (leadership.term !== term || this.context.signal.aborted) break;
      if ('patch' in step) wentWell = await this.write(step) && wentWell;
      else await this.tell(step);
    }
    return wentWell;
  }

  private decide(world: World, leader: string): Decision {
    const { namespace, name } = this.parts.switcher;
    return decide(world, { switcher: `${namespace}/${name}`, leader, now: Date.now(), refusals: this.refusals });
  }

  private async write({ action, target, patch, notice, failed }: Write): Promise<boolean> {
    const { api, log, signal } = this.context;
    // A Job is changed only in its status, where a strategic patch adds a condition to those that it has.
    const [verb, subresource] = target?.kind === 'Job' ? ['strategic-merge-patch', 'status'] as const : ['merge-patch'] as const;
    const path = apiPath(target
      ? { ...target, resource: `${target.kind.toLowerCase()}s`, subresource }
      : { ...LEASES, ...this.parts.switcher });
    try {
      await api.write({ verb, path, body: patch, timeoutMs: WRITE_TIMEOUT_MS, signal });
    } catch (error) {
      // The object has changed or gone, which the next pass will see.
      if (error instanceof ApiError && [404, 409].includes(error.code)) return true;
      this.complain('cannot patch; retrying', error, { action, path });
      if (target && error instanceof ApiError) await this.noteRefusal(target, error.message);
      return false;
    }
    if (target) this.refusals.delete(target.uid);
    log('info', 'patched', { action, path });
    if (failed) this.parts.countFailure(failed);
    if (notice) await this.tell(notice);
    return true;
  }

  private async noteRefusal(target: EventSubject, answer: string): Promise<void> {
    const earlier = this.refusals.get(target.uid);
    this.refusals.set(target.uid, { since: earlier?.since ?? Date.now(), answer });
    const message = `The API server refuses the switcher's patch: ${answer}`;
    if (!earlier) await this.tell(warning(target, { reason: 'ProfilePatchRefused', message }));
  }

  private tell({ about, ...event }: Notice): Promise<void> {
    return recordEvent(this.context, COMMAND, about, event);
  }

  private complain(message: string, error: unknown, details: object = {}): undefined {
    if (!this.context.signal.aborted) this.context.log('warn', message, { ...details, error: describeError(error) });
  }
}

function keyOf({ about, reason }: Notice): string {
  return `${about.uid} ${reason}`;
}
