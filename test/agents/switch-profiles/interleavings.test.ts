import fc from 'fast-check';
import { HOSTNAME, LABEL, PREVIOUS, TURN } from './fixtures';
import { isGated, isUnfinished } from './model';
import { check, DECLARED, NODES, Trial, UNDECLARED } from './trial';
import { canonicalJson } from '../../../src/kube/json';

type Move = (trial: Trial, choice: number) => unknown;

function onOne(candidates: (trial: Trial) => any[], move: (trial: Trial, chosen: any, choice: number) => unknown): Move {
  return (trial, choice) => {
    const all = candidates(trial);
    return all.length > 0 && move(trial, all[choice % all.length], choice);
  };
}

const running = (trial: Trial) => trial.pods.filter(pod => pod.spec.nodeName && isUnfinished(pod));
const activeJobs = (trial: Trial) => trial.jobs.filter(job => trial.isActive(job));

function relabel(trial: Trial, node: any, key: string, value: string) {
  trial.change(node, { metadata: { labels: { [key]: value } } });
  trial.ownLabels[node.metadata.name][key] = value;
}

function toggleSuspension(trial: Trial, job: any) {
  trial.change(job, { spec: { suspend: !job.spec.suspend } });
  if (trial.isActive(job)) trial.addPod(job);
  else trial.pods = trial.pods.filter(pod => !trial.podsOf(job).includes(pod));
}

/** What can happen next, by weight. */
const MOVES: Record<string, [number, Move]> = {
  decide: [4, trial => trial.unsent.length === 0 && (trial.unsent = trial.decide().writes)],
  write: [6, trial => trial.unsent.splice(0, 1).forEach(write => trial.send(write))],
  loseWrite: [1, trial => trial.unsent.shift()],
  pass: [6, trial => trial.flush().pass()],
  settle: [3, trial => trial.flush().settle()],
  depose: [4, (trial, choice) => trial.depose(choice)],
  lateWrites: [3, trial => trial.late.splice(0).forEach(write => trial.send(write))],
  killDaemon: [1, onOne(trial => trial.dead.size === 0 ? trial.profiles : [], (trial, profile) => trial.dead.add(profile))],
  operate: [4, onOne(trial => trial.profiles, (trial, profile) => trial.operate(profile))],
  operateAll: [8, trial => trial.profiles.forEach(profile => trial.operate(profile))],
  degrade: [3, onOne(trial => trial.profiles, (trial, profile) => trial.operate(profile, 'True'))],
  wait: [2, (trial, choice) => trial.now += [1000, 11_000, 61_000][choice % 3]],
  submit: [4, onOne(() => [...DECLARED, ...DECLARED, ...UNDECLARED], (trial, request) => {
    trial.requests.set(trial.submit(`job${trial.requests.size}`, request).job.metadata.uid, request);
  })],
  addPod: [2, onOne(activeJobs, (trial, job) => trial.addPod(job))],
  schedule: [4, onOne(trial => trial.pods.filter(pod => !isGated(pod) && !pod.spec.nodeName && trial.nodesFor(pod).length > 0),
    (trial, pod, choice) => trial.change(pod, { spec: { nodeName: trial.nodesFor(pod).at(-(choice % 2)).metadata.name } }))],
  crashPod: [1, onOne(running, (trial, pod) => trial.change(pod, { status: { phase: 'Failed' } }))],
  deletePod: [1, onOne(trial => trial.pods, (trial, pod) => trial.deletePod(pod))],
  complete: [2, onOne(trial => activeJobs(trial).filter(job => !trial.podsOf(job).some(isGated)), (trial, job) => trial.complete(job))],
  passDeadline: [1, onOne(activeJobs, (trial, job) => trial.end(job, 'Failed'))],
  replacePods: [2, onOne(activeJobs, (trial, job) => {
    for (const pod of trial.podsOf(job)) trial.deletePod(pod);
    trial.addPod(job);
  })],
  toggleSuspension: [1, onOne(trial => trial.jobs, toggleSuspension)],
  // Too rare by chance: the leader freezes as it ends a turn that then goes on, or lifts the gate of a job that then goes.
  suspendBriefly: [1, onOne(activeJobs, (trial, job, choice) => {
    toggleSuspension(trial.flush(), job);
    trial.depose(choice);
    toggleSuspension(trial, job);
  })],
  deleteAtTheGate: [1, onOne(activeJobs, (trial, job, choice) => {
    trial.flush().addPod(job);
    trial.depose(choice);
    trial.jobs.splice(trial.jobs.indexOf(job), 1);
  })],
  deleteJob: [1, onOne(trial => trial.jobs, (trial, job) => trial.jobs.splice(trial.jobs.indexOf(job), 1))],
  collectPods: [2, trial => trial.pods.filter(pod => !activeJobs(trial).some(job => trial.podsOf(job).includes(pod)))
    .forEach(pod => trial.deletePod(pod))],
  addNode: [1, (trial, choice) => {
    const name = `new${Object.keys(trial.ownLabels).length}`;
    trial.addNode(name, trial.ownLabels[name] = { pool: 'abc'[choice % 3] });
  }],
  meddle: [1, onOne(trial => trial.nodes.filter(({ metadata }) => metadata.name !== 'd1'), (trial, node, choice) => {
    if (choice % 3 === 0) relabel(trial, node, LABEL, 'theirs');
    else if (choice % 3 === 1) relabel(trial, node, 'pool', 'abc'[choice % 7 % 3]);
    else trial.removeNode(node.metadata.name);
  })],
  toggleCordon: [1, onOne(trial => trial.nodes, (trial, node) =>
    trial.change(node, { spec: { unschedulable: !node.spec?.unschedulable } }))],
  toggleOrder: [1, onOne(() => DECLARED, (trial, toggled) => {
    trial.withdrawn.add(toggled);
    trial.orders = DECLARED.filter(each => trial.orders.includes(each) !== (each === toggled));
  })],
};

/** With the trouble over, each job that can still run does or fails for a reason, with no help from its deadline. */
function drain(trial: Trial) {
  for (const write of [...trial.unsent, ...trial.late]) trial.send(write);
  for (let round = 0; round === 0 || trial.jobs.some(job => trial.isLive(job)); round++) {
    check(round <= 3 * trial.requests.size + 3, 'every declared job runs or fails');
    trial.pods = activeJobs(trial).flatMap(job => trial.podsOf(job)).filter(pod => !pod.metadata.deletionTimestamp);
    for (const job of activeJobs(trial).filter(each => !trial.podsOf(each).some(isUnfinished))) trial.addPod(job);
    trial.settle();
    for (const job of activeJobs(trial).filter(each => !trial.podsOf(each).every(isGated))) trial.complete(job);
    trial.now += 61_000;
  }
  trial.settle();
  trial.now += 61_000;
  trial.settle();
  for (const { metadata: { name, labels, annotations } } of trial.nodes) {
    check(canonicalJson(labels) === canonicalJson({ [HOSTNAME]: name, ...trial.ownLabels[name] }), 'labels end as they began');
    check(!(TURN in annotations) && !(PREVIOUS in annotations), 'no record is left');
  }
}

test('in any interleaving, pods run only on tuned nodes, jobs keep their order, and labels end as they began', () => {
  const names = Object.entries(MOVES).flatMap(([name, [weight]]) => Array<string>(weight).fill(name));
  const moves = fc.array(fc.tuple(fc.constantFrom(...names), fc.nat(104)), { maxLength: 150, size: 'max' });
  const seen = new Set<string>();

  fc.assert(fc.property(moves, sequence => {
    const trial = new Trial(DECLARED, NODES);
    for (const [name, choice] of sequence) MOVES[name][1](trial, choice);
    drain(trial);
    for (const each of trial.seen) seen.add(each);
  }), { seed: 8, numRuns: 150, unbiased: true });

  expect([...seen].sort()).toEqual([
    'ProfileDegraded', 'ProfileLabelChanged', 'ProfileNodesMissing', 'ProfileTimeout',
    'end', 'fail', 'forget', 'free', 'label', 'mark', 'release', 'restore', 'share',
  ]);
}, 120_000);
