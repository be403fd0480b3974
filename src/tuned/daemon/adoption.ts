// A NodeTuning may be made before or after the profiles and switchers that it serves.
import { Chart } from 'cdk8s';
import { IConstruct } from 'constructs';
import { Identity } from '../../cluster/identity';
import { Note } from '../../cluster/note';
import { clusterScopeOf } from '../../cluster/settings';

/** What others need to know of a NodeTuning. */
export interface Tuning {
  readonly path: string;
  readonly identity: Identity;
}

const TUNING = new Note<Tuning>('node-tuning');
const FOLLOWERS = new Note<(tuning: Tuning) => void>('node-tuning-follower');

/** The scope whose profiles go together. */
export function boundaryOf(construct: IConstruct): IConstruct {
  return clusterScopeOf(construct) ?? Chart.of(construct);
}

/** What the constructs of one boundary have noted. */
export function notedBeside<T>(construct: IConstruct, note: Note<T>): T[] {
  const boundary = boundaryOf(construct);
  return boundary.node.findAll().filter(each => note.isOn(each) && boundaryOf(each) === boundary).flatMap(each => note.on(each));
}

export function tuningOf(construct: IConstruct): Tuning | undefined {
  return TUNING.on(boundaryOf(construct))[0];
}

/** Calls back once the construct's cluster has a NodeTuning, which may be now or never. */
export function whenTuned(construct: IConstruct, follow: (tuning: Tuning) => void): void {
  const tuning = tuningOf(construct);
  if (tuning) follow(tuning);
  else FOLLOWERS.add(construct, follow);
}

export function announce(construct: IConstruct, tuning: Tuning): void {
  TUNING.add(boundaryOf(construct), tuning);
  for (const follow of notedBeside(construct, FOLLOWERS)) follow(tuning);
}
