// The file in which a RightSizer tells its agent which pods to size, and how. The agent bundles this, so it imports no cdk8s.
import {
  ContainerPolicy, CPU_RANGES, DEFAULT_POLICY, HEADROOM_RANGE, HISTORY_RANGE, inRange, MEMORY_RANGES, Mode, MODES, Range, Resource,
  RESOURCES, Setting,
} from './policy';
import { Field } from '../../kube/field';
import { canonicalJson, compareText } from '../../kube/json';
import { isDnsLabel } from '../../kube/names';
import { MIB, parseQuantity } from '../../kube/quantity';
import { Violation } from '../../kube/violation';
import { listed, show, suggest } from '../../kube/wording';

/** The key in the ConfigMap. */
export const ORDERS_FILE = 'orders.json';

/** Users commit the file, so every later release must read each version. */
export const ORDERS_VERSION = 1;

const SETTING_KEYS = ['resources', 'headroom', 'minHistorySeconds', 'reclaim', 'memory', 'cpu'];
const POLICY_KEYS = ['mode', ...SETTING_KEYS, 'containers', 'excludeContainers'];
const USE_A_NAME = 'use lower-case letters, digits and inner hyphens';

/** The pods that an order is for: those of one workload, or those with some labels. */
export interface PodTarget {
  readonly namespaces: readonly string[];

  /** `Kind/name` of the pods' top owner. */
  readonly workload?: string;
  readonly labels?: Readonly<Record<string, string>>;
}

/** How the containers of a pod are sized. */
export interface PodPolicy {
  readonly mode: Mode;

  /** For the containers that are not named. */
  readonly shared: ContainerPolicy;
  readonly containers: ReadonlyMap<string, ContainerPolicy>;
  readonly excluded: readonly string[];
}

export interface Order extends PodTarget {
  readonly at: Field;

  /** Unset when the order is faulty: its pods hold. */
  readonly policy?: PodPolicy;

  /** Why they hold, as a sentence for an Event. */
  readonly fault?: string;
}

export interface Orders {
  readonly orders: readonly Order[];
  readonly faults: readonly Violation[];
}

/** What decides a pod's order. */
export interface PodIdentity {
  readonly namespace: string;
  readonly labels?: Readonly<Record<string, string>>;

  /** Its top owner: the Deployment, not the ReplicaSet. */
  readonly workload?: { readonly kind: string; readonly name: string };
}

type Outcome<T> = { value: T; fault?: undefined } | { value?: undefined; fault: Violation };

class Fault extends Error {
  public constructor(public readonly problem: Violation) {
    super(describeFault(problem));
  }
}

/** The file's text. It depends on neither the order of the entries nor that of their keys. */
export function formatOrders(entries: ReadonlyArray<PodTarget & { readonly policy: object }>): string {
  const sorted = (value: object | undefined): unknown => value && JSON.parse(canonicalJson(value));
  const orders = entries.map(({ namespaces, workload, labels, policy }) =>
    ({ namespaces: [...new Set(namespaces)].sort(), workload, labels: sorted(labels), policy: sorted(policy) }));
  const distinct = [...new Map(orders.map(order => [JSON.stringify(order), order]))].sort(([left], [right]) => compareText(left, right));
  return `${JSON.stringify({ version: ORDERS_VERSION, orders: distinct.map(([, order]) => order) }, undefined, 2)}\n`;
}

/**
 * Reads the file, and never throws. An unknown version gives no orders; a faulty order keeps its pods from every other.
 * `within` is the field that holds the text, for the places of faults.
 */
export function parseOrders(text: string, within: Field = Field.of(text)): Orders {
  const faults: Violation[] = [];
  const attempt = <T>(read: () => T): T | undefined => {
    const { value, fault } = tried(read);
    if (fault) faults.push(fault);
    return value;
  };
  const orders = (attempt(() => entriesIn(text, within)) ?? []).flatMap(at => {
    const target = attempt(() => readTarget(at));
    if (!target) return [];
    const policy = attempt(() => readPolicy(knownKeys(at, ['namespaces', 'workload', 'labels', 'policy']).get('policy')));
    return [{ ...target, at, policy, fault: policy ? undefined : describeFault(faults[faults.length - 1]) }];
  });
  return { orders, faults };
}

/** An order's `policy` with its defaults, or what is wrong with it. */
export function readPolicyOrFault(policy: Field): Outcome<PodPolicy> {
  return tried(() => readPolicy(policy));
}

export function describeFault({ at, message, fix }: Violation): string {
  return `${at.location || ORDERS_FILE} ${message}; ${fix}`;
}

export function namespacesOf({ orders }: Orders): string[] {
  return [...new Set(orders.flatMap(({ namespaces }) => namespaces))].sort();
}

/** The order that a pod is under, if any. Where equals disagree, it has no policy, and the pod holds. */
export function orderFor({ orders }: Orders, pod: PodIdentity): Order | undefined {
  const [first, rival] = prevailing(orders.filter(order => covers(order, pod)));
  if (!rival) return first;
  const both = `${describeTarget(first)} and ${describeTarget(rival)}`;
  return { ...first, policy: undefined, fault: `the policies for ${both} both apply, and differ; give the pod's workload one of its own` };
}

/**
 * Of the orders that cover one pod, those that no other outranks, less repeats. One that names the workload outranks every
 * selector, and a selector outranks those whose labels it adds to.
 */
export function prevailing(covering: readonly Order[]): Order[] {
  const strongest = covering.filter(order => !covering.some(other => outranks(other, order)));
  if (strongest.length < 2) return strongest;
  return [...new Map(strongest.map(order => [order.policy ? canonicalJson(order.at.get('policy').value) : order, order])).values()];
}

/** The policy of one container. Unset when it is excluded, or the pod holds. */
export function policyFor({ policy }: Order, container: string): ContainerPolicy | undefined {
  return policy?.excluded.includes(container) ? undefined : policy?.containers.get(container) ?? policy?.shared;
}

/** `Deployment/web`, `tier=backend` or `every pod`. */
export function describeTarget({ workload, labels = {} }: PodTarget): string {
  return workload ?? (Object.entries(labels).map(([key, value]) => `${key}=${value}`).join() || 'every pod');
}

/** Bytes or millicores as a quantity. */
export function showAmount(amount: number, resource: Resource): string {
  if (resource === 'cpu') return amount % 1000 === 0 ? `${amount / 1000}` : `${amount}m`;
  return amount % MIB === 0 ? `${amount / MIB}Mi` : `${amount / 1e6}M`;
}

export function covers({ namespaces, workload, labels = {} }: PodTarget, pod: PodIdentity): boolean {
  if (!namespaces.includes(pod.namespace)) return false;
  if (workload !== undefined) return workload === `${pod.workload?.kind}/${pod.workload?.name}`;
  return Object.entries(labels).every(([key, value]) => pod.labels?.[key] === value);
}

/** Namespaces whose pods the cluster itself needs. A selection does not resize them, though an order that names one does. */
export function isSystemNamespace(namespace: string): boolean {
  return /^(?:kube-|openshift(?:$|-))/.test(namespace);
}

function outranks(order: PodTarget, other: PodTarget): boolean {
  if (order.workload !== undefined || other.workload !== undefined) return other.workload === undefined;
  const [keys, otherKeys] = [order, other].map(({ labels = {} }) => Object.keys(labels));
  return keys.length > otherKeys.length && otherKeys.every(key => keys.includes(key));
}

function entriesIn(text: string, within: Field): Field[] {
  const document = within.embed(parseJson(text, within));
  const [version, orders] = [document.get('version'), document.get('orders')];
  if (version.value !== ORDERS_VERSION) {
    fail(version, `is ${show(version.value)}, but this release reads only version ${ORDERS_VERSION}`,
      'use the release of cdk8s-efficiency that wrote the file, and build the agents\' image from it');
  }
  knownKeys(document, ['version', 'orders']);
  return orders.isList ? orders.items() : fail(orders, `is ${show(orders.value)}, but must be a list`, 'synthesize the file again');
}

function parseJson(text: string, within: Field): unknown {
  try {
    return JSON.parse(text.replace(/^\uFEFF/, ''));
  } catch {
    return fail(within, 'is not JSON', 'synthesize the file again');
  }
}

function readTarget(order: Field): PodTarget {
  const [namespaces, workload, labels] = ['namespaces', 'workload', 'labels'].map(key => order.get(key));
  const names = readNames(namespaces, 'namespace');
  if (names.length === 0) fail(namespaces, 'names no namespace', 'list those of the pods');
  if (workload.exists === labels.exists) fail(order, 'must have either workload or labels', 'keep exactly one of them');
  if (workload.exists) {
    if (/^[A-Z]\w*\/[^/]+$/.test(workload.text ?? '')) return { namespaces: names, workload: workload.text };
    fail(workload, `is ${show(workload.value)}, which names no workload`, 'write it like "Deployment/web"');
  }
  const odd = knownKeys(labels).entries().find(([, { text }]) => text === undefined)?.[1];
  return odd ? fail(odd, `is ${show(odd.value)}, but must be text`, 'quote it') : { namespaces: names, labels: labels.textMap() };
}

function readPolicy(field: Field): PodPolicy {
  const at = knownKeys(field, POLICY_KEYS).get('mode');
  if (!at.exists) fail(at, 'is missing', `choose ${listed(MODES.map(show), 'or')}; the first changes nothing`);
  const mode = readOneOf(at, MODES);
  const shared = readSettings(field, { ...DEFAULT_POLICY, mode });
  const excluded = readNames(field.get('excludeContainers'), 'container');
  const containers = knownKeys(field.get('containers')).entries().map(([name, settings]): [string, ContainerPolicy] => {
    if (!isDnsLabel(name)) fail(settings, 'is not a container\'s name', USE_A_NAME);
    if (excluded.includes(name)) fail(settings, 'is for a container that excludeContainers names', 'remove one of the two');
    return [name, readSettings(knownKeys(settings, SETTING_KEYS), shared)];
  });
  return { mode, shared, containers: new Map(containers), excluded };
}

function readSettings(field: Field, base: ContainerPolicy): ContainerPolicy {
  const [resources, reclaim] = [field.get('resources'), field.get('reclaim')];
  if (reclaim.exists && reclaim.boolean === undefined) fail(reclaim, `is ${show(reclaim.value)}`, 'use true or false');
  const headroom = readNumber(field.get('headroom'), HEADROOM_RANGE);
  const history = readNumber(field.get('minHistorySeconds'), HISTORY_RANGE);
  const memory = readLaw(field.get('memory'), base.memory, MEMORY_RANGES, 'memory');
  const cpu = readLaw(field.get('cpu'), base.cpu, CPU_RANGES, 'cpu');
  const kept = (resource: Resource): readonly Setting[] => field.get(resource, 'min').exists ? [] : base.keptAtDeclared[resource];
  return {
    mode: base.mode,
    resources: resources.exists ? readResources(resources) : base.resources,
    keptAtDeclared: { memory: kept('memory'), cpu: kept('cpu') },
    headroom: headroom ?? base.headroom,
    requestMargin: {
      memory: headroom === undefined ? base.requestMargin.memory : 1 + headroom,
      cpu: field.get('cpu', 'targetAverage').exists ? 1 / cpu.targetAverage : base.requestMargin.cpu,
    },
    minHistorySeconds: history === undefined ? base.minHistorySeconds : { resizing: history, recommending: history },
    reclaim: reclaim.boolean ?? base.reclaim,
    memory,
    cpu,
  };
}

function readResources(field: Field): Resource[] {
  const chosen = field.items().map(item => readOneOf(item, RESOURCES));
  if (chosen.length === 0) fail(field, 'lists no resource', 'list "memory", "cpu" or both; to leave a container alone, exclude it');
  return RESOURCES.filter(resource => chosen.includes(resource));
}

/** The file holds `min` and `max` as quantities, which people can read; the policy holds them in bytes or millicores. */
function readLaw<Law extends object>(field: Field, base: Law, ranges: Readonly<Record<string, Range>>, resource: Resource): Law {
  const unit = resource === 'memory' ? 'Bytes' : 'Millis';
  const keyOf = (setting: string): string => setting.replace(unit, '');
  knownKeys(field, Object.keys(ranges).map(keyOf));
  const law = { ...base } as Record<string, number>;
  for (const [setting, range] of Object.entries(ranges)) {
    const at = field.get(keyOf(setting));
    const value = setting.endsWith(unit) ? readAmount(at, range, resource) : readNumber(at, range);
    if (value !== undefined) law[setting] = value;
  }
  const [min, max] = [law[`min${unit}`], law[`max${unit}`]];
  if (min > max) {
    const [minAt, maxAt] = [field.get('min'), field.get('max')];
    if (minAt.exists) fail(minAt, `is ${show(minAt.value)}, above max (${showAmount(max, resource)})`, 'lower min, or raise max');
    fail(maxAt, `is ${show(maxAt.value)}, below min (${showAmount(min, resource)})`, 'set min to at most that, or raise max');
  }
  return law as Law;
}

function readAmount(at: Field, range: Range, resource: Resource): number | undefined {
  if (!at.exists) return undefined;
  const examples = resource === 'memory' ? '"128Mi" or "2Gi"' : '"250m" or "2"';
  const quantity = parseQuantity(at.value) ?? fail(at, `is ${show(at.value)}, which is not a quantity`, `write it like ${examples}`);
  const amount = Math.round(resource === 'memory' ? quantity : quantity * 1000);
  if (inRange(amount, range)) return amount;
  if (resource === 'memory' && quantity < 1 && at.text?.endsWith('m')) {
    fail(at, `is ${show(at.value)}, which is less than a byte`, `write "${at.text.slice(0, -1)}Mi"`);
  }
  const bound = amount < range.min ? `at least ${showAmount(range.min, resource)}` : `at most ${showAmount(range.max, resource)}`;
  return fail(at, `is ${show(at.value)}, which is out of range`, `use ${bound}, written like ${examples}`);
}

function readNumber(at: Field, range: Range): number | undefined {
  if (!at.exists || inRange(at.value, range)) return at.number;
  const { min, max, whole } = range;
  return fail(at, `is ${show(at.value)}, which is out of range`, `use a ${whole ? 'whole ' : ''}number from ${min} to ${max}`);
}

function readOneOf<T extends string>(at: Field, choices: readonly T[]): T {
  return choices.find(choice => choice === at.value)
    ?? fail(at, `is ${show(at.value)}, which is not one of ${listed(choices, 'or')}`, suggest(at.scalar ?? '', choices));
}

function readNames(field: Field, what: string): string[] {
  if (field.exists && !field.isList) fail(field, `is ${show(field.value)}, but must be a list`, 'write it as [first, second]');
  const odd = field.items().find(({ text = '' }) => !isDnsLabel(text));
  return odd ? fail(odd, `is ${show(odd.value)}, which is not a ${what}'s name`, USE_A_NAME) : field.texts();
}

/** An unknown key may be a newer release's setting, which it would be unsafe to ignore. */
function knownKeys(field: Field, keys?: readonly string[]): Field {
  if (field.exists && !field.isMap) fail(field, `is ${show(field.value)}, but must be a map`, 'write it as { key: value }');
  const unknown = keys && field.keys().find(key => !keys.includes(key));
  return keys && unknown !== undefined ? fail(field.get(unknown), 'is not a known field', suggest(unknown, keys)) : field;
}

function fail(at: Field, message: string, fix: string): never {
  throw new Fault({ at, message, fix });
}

function tried<T>(read: () => T): Outcome<T> {
  try {
    return { value: read() };
  } catch (error) {
    if (error instanceof Fault) return { fault: error.problem };
    throw error;
  }
}
