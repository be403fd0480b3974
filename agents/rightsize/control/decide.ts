import { Backoff, withoutFailure, withFailure, withSuspects } from './backoff';
import { assess, Assessment, ContainerState } from './container';
import { Notice, Outcome, Reclaim, Resize } from './decision';
import { Use } from './history';
import { noticesOf } from './notices';
import { isManaged, PodObservation } from './observation';
import { plan } from './plan';
import { reclaimsOf } from './reclaims';
import { isSettled, isTied, sameSizes } from './sizes';
import { elapsed } from './timing';
import { leftoverOf } from './usage';
import { calmSeconds } from '../../../src/rightsizing/model/policy';

/** How long the watch may take to show a write that was accepted. */
const ECHO_SECONDS = 10;

/** The longest waits after writes that failed for no fault of theirs. */
const RETRY_SECONDS = { urgent: 2, other: 60 };

/** What is remembered of one pod between samples. Losing it delays shrinking, and is otherwise safe. */
export interface PodState {
  readonly containers: ReadonlyMap<string, ContainerState>;
  readonly backoff: Backoff;
  readonly shrunkAt: number;

  /** Whether the node has ever called a resize infeasible. From then on, sizes only return to the declared ones, which it admitted. */
  readonly wasInfeasible: boolean;

  /** The last accepted write, until the node has applied it. */
  readonly sent?: { readonly resize: Resize; readonly at: number; readonly echoed: boolean };
  readonly unsettledSince?: number;
  readonly failures?: { readonly count: number; readonly at: number };
  readonly noticed: readonly string[];
}

export const NEW_POD: PodState = { containers: new Map(), backoff: {}, shrunkAt: -Infinity, wasInfeasible: false, noticed: [] };

export interface Decision {
  readonly state: PodState;

  /** It is proposed again until `afterWrite` hears of it, so it may be dropped. */
  readonly resize?: Resize;
  readonly reclaims: readonly Reclaim[];

  /** By container, for the histories. */
  readonly uses: ReadonlyMap<string, Use>;
  readonly notices: readonly Notice[];
}

/** Decides what to do about one pod, given one more sample. It expects one about every second. */
export function decide(previous: PodState, observed: PodObservation, now: number): Decision {
  const { pod, state: written } = withLastWrite(previous, observed, now);
  const leftover = leftoverOf(pod);
  const wasInfeasible = previous.wasInfeasible || pod.pending === 'Infeasible';
  const context = { pod, leftover, shrunkAt: written.shrunkAt, wasInfeasible, now };
  const assessments = pod.containers.filter(isManaged).map(container => assess(written.containers.get(container.name), container, context));

  const notices = [...noticesOf(assessments, pod, wasInfeasible)];
  const state: PodState = {
    ...written,
    containers: new Map(assessments.map(({ container, state }) => [container.name, state])),
    wasInfeasible,
    noticed: notices.map(keyOf),
  };
  return {
    state,
    resize: nextResize(state, assessments, pod, now),
    reclaims: reclaimsOf(assessments, pod, leftover),
    uses: new Map(assessments.flatMap(({ container, use }) => use ? [[container.name, use]] : [])),
    notices: notices.filter(notice => !previous.noticed.includes(keyOf(notice))),
  };
}

/** Takes note of what became of a write. */
export function afterWrite(state: PodState, resize: Resize, outcome: Outcome, now: number): PodState {
  const { moves, undoes } = resize;
  switch (outcome) {
    case 'conflict':
      return state;
    case 'failed':
      return { ...state, failures: { count: (state.failures?.count ?? 0) + 1, at: now } };
    case 'refused':
      return { ...state, failures: undefined, backoff: (moves.length > 1 ? withSuspects : withFailure)(state.backoff, moves, now) };
    case 'accepted':
      return {
        ...state,
        failures: undefined,
        backoff: withFailure(state.backoff, undoes, now),
        shrunkAt: moves.some(move => move.endsWith('down')) ? now : state.shrunkAt,
        sent: { resize, at: now, echoed: false },
        unsettledSince: now,
      };
  }
}

/** Shows the last write in an observation that is older than it, and follows it until it is applied. */
function withLastWrite(state: PodState, observed: PodObservation, now: number): { pod: PodObservation; state: PodState } {
  let { sent, backoff } = state;
  let pod = observed;
  if (sent && !sent.echoed) {
    const { resize, at } = sent;
    const containers = observed.containers.map(container =>
      ({ ...container, spec: resize.containers.find(({ name }) => name === container.name)?.sizes ?? container.spec }));
    const shown = containers.every(({ spec }, index) => sameSizes(spec, observed.containers[index].spec));
    const echoed = shown || elapsed(at, now) > ECHO_SECONDS;
    // Its conditions are about an earlier resize.
    if (!echoed) pod = { ...observed, containers, pending: undefined, inProgress: 'Applying' };
    sent = { resize, at, echoed };
  }
  if (!isSettled(pod)) return { pod, state: { ...state, sent, unsettledSince: state.unsettledSince ?? now } };
  if (sent) backoff = withoutFailure(backoff, sent.resize.moves);
  return { pod, state: { ...state, backoff, sent: undefined, unsettledSince: undefined } };
}

function nextResize(state: PodState, assessments: readonly Assessment[], pod: PodObservation, now: number): Resize | undefined {
  const { backoff, unsettledSince, failures } = state;
  const proposals = assessments.flatMap(assessment => assessment.proposals);
  if (proposals.length === 0 && unsettledSince === undefined) return undefined;

  const resizable = assessments.map(({ container }) => container).filter(({ policy }) => policy.mode !== 'recommend');
  const calm = Math.min(...resizable.map(({ policy }) => calmSeconds(policy)));
  const overdue = now - (unsettledSince ?? now) >= calm;
  const wantsCpu = assessments.some(assessment => stillWantsCpu(assessment, pod));
  const resize = plan({ pod, resizable, proposals, backoff, calm, overdue, wantsCpu, now });
  if (!resize || !failures) return resize;
  const wait = Math.min(2 ** (failures.count - 1), resize.urgent ? RETRY_SECONDS.urgent : RETRY_SECONDS.other);
  return elapsed(failures.at, now) >= wait ? resize : undefined;
}

function stillWantsCpu({ container, targets: { cpu } }: Assessment, pod: PodObservation): boolean {
  const { policy, spec, applied } = container;
  if (policy.mode === 'restore') return true;
  // A leap to the declared limit must not shut out the law's smaller steps, for which the node may have room.
  if (cpu.limit.raise) return (spec.cpu.limit ?? 0) <= Math.ceil((applied?.cpu.limit ?? Infinity) * (1 + policy.cpu.maxIncrease));
  const { settle = Infinity } = isTied(pod, container, 'cpu') ? cpu.limit : cpu.request;
  return settle > (applied?.cpu.request ?? Infinity);
}

function keyOf({ reason, container = '' }: Notice): string {
  return `${reason}/${container}`;
}
