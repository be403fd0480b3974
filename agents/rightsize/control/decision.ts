import { Sizes } from './observation';
import { Resource } from '../../../src/rightsizing/model/policy';

/** What a write does; `request-up` raises no limit. A refusal of one kind does not delay the others. */
export type Move = `${Resource}-${'up' | 'request-up' | 'down'}` | 'withdraw';

/** One write to `pods/resize`. */
export interface Resize {
  /** The containers that change, each with all of its new sizes. They are whole bytes and millicores. */
  readonly containers: readonly { readonly name: string; readonly sizes: Sizes }[];
  readonly moves: readonly Move[];

  /** The earlier moves that this write takes back, because the node did not carry them out. */
  readonly undoes: readonly Move[];

  /** Whether a memory limit rises, so that waiting risks an OOM kill. */
  readonly urgent: boolean;

  /** For the Event, once the write is accepted. */
  readonly reason: 'Grown' | 'Shrunk' | 'Restored' | 'ResizeWithdrawn';
  readonly message: string;
}

/**
 * What became of a write. `refused` is a verdict on the sizes, as from a quota, a LimitRange or validation. `conflict` means that the
 * pod had changed, and `failed` is anything else.
 */
export type Outcome = 'accepted' | 'refused' | 'conflict' | 'failed';

/** One write to `memory.reclaim`. */
export interface Reclaim {
  /** Unset for the pod's own cgroup. */
  readonly container?: string;
  readonly bytes: number;
}

/** Something to record as an Event. It is given once, and again only if it has stopped being true in between. */
export interface Notice {
  readonly type: 'Normal' | 'Warning';
  readonly reason: string;
  readonly container?: string;
  readonly message: string;
}
