export { afterWrite, decide, NEW_POD } from './decide';
export type { Decision, PodState } from './decide';
export type { Notice, Outcome, Reclaim, Resize } from './decision';
export type { ContainerObservation, PodObservation, Sample, Sizes, Termination } from './observation';
