import { ApiObject, App, Chart } from 'cdk8s';
import { render } from '../../../src/cluster/objects';
import { DEFAULT_CLUSTER, defineCluster } from '../../../src/cluster/settings';
import { RightSizer, RightSizerProps, SizingMode } from '../../../src/rightsizing';
import { formatOrders, ORDERS_FILE } from '../../../src/rightsizing/model/orders';

export const LIMITS = { mode: 'requests-and-limits' };
export const REQUESTS = { mode: 'requests' };
export const RECOMMEND = { mode: 'recommend' };
export const RESTORE = { mode: 'restore' };

export const BURSTABLE = { requests: { cpu: '200m', memory: '256Mi' }, limits: { cpu: '1', memory: '512Mi' } };
export const GUARANTEED = { limits: { cpu: '1', memory: '512Mi' } };

export const named = (policy: object, workload = 'Deployment/web') => ({ namespaces: ['shop'], workload, policy });
export const selected = (policy: object, labels: Record<string, string> = { tier: 'backend' }) =>
  ({ namespaces: ['shop'], labels, policy });

/** What a RightSizer with every right in `shop` renders, with these orders, or this text, in its ConfigMap. */
export function sizer(orders: string | Parameters<typeof formatOrders>[0], props: RightSizerProps = {}, id = 'sizer'): any[] {
  const chart = new Chart(new App(), 'chart', { namespace: 'efficiency' });
  defineCluster(chart, { ...DEFAULT_CLUSTER, agentImage: 'registry.example.com/agents:1' });
  const construct = new RightSizer(chart, id, props);
  construct.manageSelected({ namespaces: ['shop'] }, { mode: SizingMode.REQUESTS });
  const data = { [ORDERS_FILE]: typeof orders === 'string' ? orders : formatOrders(orders) };
  return construct.node.children.filter(child => child instanceof ApiObject)
    .map(object => object === construct.configMap ? { ...render(object), data } : render(object));
}

/** The objects, after a change to the one of a kind that is not for the history. */
export function changing(objects: any[], kind: string, change: (object: any) => unknown) {
  change(objects.find(object => object.kind === kind && !object.metadata.name.includes('history')));
  return objects;
}

export const app = (fields: object = {}) => ({ name: 'app', image: 'registry.example.com/web:1', resources: BURSTABLE, ...fields });

export const web = (container: object = {}, pod: object = {}, metadata: object = {}) => ({
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: { name: 'web', namespace: 'shop', ...metadata },
  spec: { template: { metadata: { labels: { app: 'web', tier: 'backend' } }, spec: { containers: [app(container)], ...pod } } },
});

export const collector = (spec: object = {}) => ({
  apiVersion: 'opentelemetry.io/v1beta1',
  kind: 'OpenTelemetryCollector',
  metadata: { name: 'gateway', namespace: 'shop' },
  spec: { resources: BURSTABLE, ...spec },
});

export const limitRange = (limit: object) => ({
  apiVersion: 'v1',
  kind: 'LimitRange',
  metadata: { name: 'bounds', namespace: 'shop' },
  spec: { limits: [{ type: 'Container', ...limit }] },
});

/** A sizer that names the Deployment `web`, and some objects. */
export const managing = (policy: object, ...objects: object[]) => [...sizer([named(policy)]), ...objects];

/** A sizer that selects `tier: backend`, and some objects. */
export const selecting = (policy: object, ...objects: object[]) => [...sizer([selected(policy)]), ...objects];
