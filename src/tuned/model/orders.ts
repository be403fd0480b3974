// What the construct, its rules and its agent must agree on.
import { Field } from '../../kube/field';
import { canonicalJson, compareText, nonEmpty } from '../../kube/json';
import { Label } from '../../kube/keys';
import { isLabelKey, isLabelValue } from '../../kube/names';
import { Requirement, requirementsIn } from '../../kube/selectors';
import { show } from '../../kube/wording';

/** Every JSON document that the switcher stores has this `version`. A later release reads it as it is. */
export const FORMAT_VERSION = 1;

/** The key of the orders in the switcher's ConfigMap. */
export const ORDERS_KEY = 'profile-orders.json';

/** In an order, whichever profile each node has anyway. No profile can have this name. */
export const USUAL = '(usual)';

/** The metrics from which `report` compares profiles. */
export const JOB_PROFILE = 'efficiency_job_profile';
export const RUN_SECONDS = 'efficiency_comparison_run_seconds';

export const SELECTOR_OPERATORS = ['In', 'NotIn', 'Exists', 'DoesNotExist'];

/** A switcher's ConfigMap and Lease have its name. */
export interface SwitcherName {
  readonly namespace: string;
  readonly name: string;
}

export interface NodeLabel {
  readonly key: string;
  readonly value: string;
}

/** What a job asks for. */
export interface ProfileRequest {
  readonly profile: string;
  readonly nodes: readonly Requirement[];
  readonly exclusive: boolean;
}

/** A request that was declared at synthesis for the jobs of one namespace, and how to serve it. */
export interface Order extends ProfileRequest {
  readonly namespace: string;
  readonly label: NodeLabel;
  readonly timeoutSeconds: number;
}

/** The labels by which a switcher finds its jobs and their pods. */
export function switcherLabels({ namespace, name }: SwitcherName): Record<string, string> {
  return { [Label.SWITCHER]: name, [Label.SWITCHER_NAMESPACE]: namespace };
}

/** The same for a request and the order that allows it, and for no other. */
export function orderKey(namespace: string, request: ProfileRequest): string {
  return `${namespace} ${writeRequest(request)}`;
}

/** As `kubectl get nodes --selector` takes it. */
export function describeSelector(requirements: readonly Requirement[]): string {
  return requirements.map(({ key, operator, values = [] }) => {
    if (operator.includes('Exist')) return operator === 'Exists' ? key : `!${key}`;
    return operator === 'In' && values.length === 1 ? `${key}=${values[0]}` : `${key} ${operator.toLowerCase()} (${values.join()})`;
  }).join();
}

export function writeRequest(request: ProfileRequest): string {
  return JSON.stringify({ version: FORMAT_VERSION, ...storedRequest(request) });
}

export function readRequest(text: string | undefined): ProfileRequest | undefined {
  return requestIn(storedDocument(text));
}

export function writeOrders(orders: Iterable<Order>): string {
  const stored = Array.from(orders, order => ({ key: orderKey(order.namespace, order), order }))
    .sort((left, right) => compareText(left.key, right.key))
    .map(({ order }) => storedOrder(order));
  return `${JSON.stringify({ version: FORMAT_VERSION, orders: stored }, undefined, 2)}\n`;
}

/** The orders by their `orderKey`, or what is wrong with the text. */
export function readOrders(text: string | undefined): ReadonlyMap<string, Order> | string {
  const list = storedDocument(text).get('orders');
  if (!list.isList) return `is not a JSON list of orders in format ${FORMAT_VERSION}`;
  const orders = new Map<string, Order>();
  for (const item of list.items()) {
    const order = orderIn(item);
    if (!order) return `has a malformed order at ${item.location}, for the profile ${show(item.get('profile').value)}`;
    orders.set(orderKey(order.namespace, order), order);
  }
  return orders;
}

/** A stored JSON document. It reads as empty when it is malformed, or in a format that this release does not know. */
export function storedDocument(text: string | undefined): Field {
  try {
    const document = Field.of(JSON.parse(text ?? '{}'));
    return document.get('version').number === FORMAT_VERSION ? document : Field.of(undefined);
  } catch {
    return Field.of(undefined);
  }
}

export function labelIn(field: Field): NodeLabel | undefined {
  const [key = '', value] = [field.get('key').text, field.get('value').text];
  return isLabelKey(key) && value !== undefined && isLabelValue(value) ? { key, value } : undefined;
}

function storedOrder({ namespace, label, timeoutSeconds, ...request }: Order): object {
  return { namespace, ...storedRequest(request), label, timeoutSeconds };
}

/** Equal selectors give equal text, since a Job's template cannot be changed. */
function storedRequest({ profile, nodes, exclusive }: ProfileRequest): object {
  const expressions = nodes.map(({ key, operator, values = [] }) => ({ key, operator, values: nonEmpty([...new Set(values)].sort()) }));
  const distinct = new Map(expressions.map(expression => [canonicalJson(expression), expression]));
  const matchExpressions = [...distinct.keys()].sort(compareText).map(key => distinct.get(key));
  return { profile, nodes: { matchExpressions }, exclusive };
}

function requestIn(field: Field): ProfileRequest | undefined {
  const [profile, nodes] = [field.get('profile').text, requirementsIn(field.get('nodes'))];
  // Reading a damaged selector leniently would widen it.
  const isSound = ({ key, operator, values = [] }: Requirement): boolean =>
    isLabelKey(key) && SELECTOR_OPERATORS.includes(operator) && operator.endsWith('In') === (values.length > 0);
  if (!profile || nodes.length === 0 || !nodes.every(isSound)) return undefined;
  return { profile, nodes, exclusive: field.get('exclusive').boolean ?? false };
}

function orderIn(field: Field): Order | undefined {
  const [request, label] = [requestIn(field), labelIn(field.get('label'))];
  const [namespace, timeoutSeconds = 0] = [field.get('namespace').text, field.get('timeoutSeconds').number];
  return request && label && namespace && timeoutSeconds > 0 ? { ...request, namespace, label, timeoutSeconds } : undefined;
}
