export type QosClass = 'BestEffort' | 'Burstable' | 'Guaranteed';

/** One resource of one container, as admitted. */
export interface Size {
  readonly request?: number;
  readonly limit?: number;
}

/** A pod's class, given the CPU and the memory of all its containers, init containers included. */
export function qosClassOf(sizes: readonly Size[]): QosClass {
  if (sizes.every(({ request, limit }) => !request && !limit)) return 'BestEffort';
  return sizes.every(({ request, limit }) => limit && request === limit) ? 'Guaranteed' : 'Burstable';
}
