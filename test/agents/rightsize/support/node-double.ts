import { createHash, randomUUID } from 'node:crypto';
import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { ServerResponse } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { cgroupFiles, UNUSED, Usage, writeFiles } from './cgroup-files';
import { formatOrders } from '../../../../src/rightsizing/model/orders';
import { ApiServerDouble } from '../../support/api-server-double';

export const NODE = 'node-1';

export function guaranteed(memory: string, cpu: string) {
  return { requests: { memory, cpu }, limits: { memory, cpu } };
}

export interface PodOptions {
  readonly namespace?: string;
  readonly containers?: any[];

  /** Changes the pod before the API server has it. */
  readonly amend?: (pod: any) => unknown;
}

/** What a container does: its memory in MiB, and its CPU in millicores. */
export interface Load {
  anon: number;
  cache: number;
  millis: number;
}

export interface PodDouble {
  readonly object: any;
  readonly folder: string;
  readonly loads: Record<string, Load>;
}

/** A test double of one node: an API server, a kubelet that applies every resize at once, and a folder of cgroup files. */
export class NodeDouble {
  public readonly server = new ApiServerDouble();
  public readonly cgroups: string;
  public readonly ordersFile: string;
  public kubeconfig = '';

  /** The replies to GET, by path. Any other path is not found. */
  public readonly replies: Record<string, any> = {};

  /** The `data` of the ConfigMaps in the agent's namespace, by name. */
  public readonly configMaps: Record<string, Record<string, string>> = { 'sizer-history.shop': {} };
  public readonly events: any[] = [];
  public readonly patches: Array<{ pod: string; body: any }> = [];

  /** Gives the status with which to refuse a request, if any. */
  public refuses: (method: string, path: string) => number | false = () => false;
  public kubeletApplies = true;

  /** How many changes it has sent to watches. */
  public sent = 0;

  private readonly pods = new Set<PodDouble>();
  private readonly usages = new Map<string, Usage>();
  private readonly written = new Map<string, string>();
  private version = 1;

  public constructor(private readonly folder: string) {
    this.cgroups = writeFiles(join(folder, 'cgroup'), { 'cgroup.controllers': 'cpu memory\n' });
    this.ordersFile = join(folder, 'orders.json');
    this.server.intercept = (resource, _query, response) => this.handle(resource, response);
  }

  public async start() {
    this.kubeconfig = await this.server.start(this.folder);
  }

  public get agentArguments() {
    return ['rightsize', `--node=${NODE}`, `--orders=${this.ordersFile}`, `--cgroups=${this.cgroups}`, '--sizer=efficiency/sizer'];
  }

  /** Enrols every pod of the namespaces. */
  public order(policy: object, namespaces = ['shop']) {
    writeFileSync(this.ordersFile, formatOrders([{ namespaces, labels: {}, policy }]));
  }

  /** Adds a running pod of the Deployment `name`, and its ReplicaSet. */
  public addPod(name: string, { namespace = 'shop', containers, amend }: PodOptions = {}): PodDouble {
    const spec = { containers: containers ?? [{ name: 'main', resources: guaranteed('400Mi', '500m') }] };
    const owner = { apiVersion: 'apps/v1', kind: 'ReplicaSet', name: `${name}-5d8f`, uid: randomUUID(), controller: true };
    this.replies[`/apis/apps/v1/namespaces/${namespace}/replicasets/${owner.name}`] = {
      metadata: { uid: owner.uid, ownerReferences: [{ apiVersion: 'apps/v1', kind: 'Deployment', name, uid: name, controller: true }] },
      spec: { template: { spec: structuredClone(spec) } },
    };
    const object: any = {
      metadata: { namespace, name, uid: randomUUID(), generation: 1, labels: { app: name }, ownerReferences: [owner] },
      spec: { nodeName: NODE, ...structuredClone(spec) },
      status: { phase: 'Running', qosClass: 'Guaranteed', conditions: [{ type: 'ContainersReady', observedGeneration: 1 }] },
    };
    amend?.(object);
    object.status.containerStatuses = object.spec.containers.map((container: any) => ({
      name: container.name,
      containerID: containerId(),
      restartCount: 0,
      state: { running: { startedAt: '2026-01-01T00:00:00Z' } },
      resources: structuredClone(container.resources),
    }));

    const slice = `kubepods-pod${object.metadata.uid.replaceAll('-', '_')}.slice`;
    const loads = Object.fromEntries(object.spec.containers.map((container: any) => [container.name, { anon: 80, cache: 0, millis: 0 }]));
    const pod = { object, folder: join(this.cgroups, 'kubepods.slice', slice), loads };
    this.pods.add(pod);
    this.writeCgroups(pod);
    this.publish(pod, 'ADDED');
    return pod;
  }

  public removePod(pod: PodDouble) {
    this.pods.delete(pod);
    rmSync(pod.folder, { recursive: true });
    this.publish(pod, 'DELETED');
  }

  /** Gives the first container a new run, in a new cgroup. */
  public restart(pod: PodDouble) {
    const [status] = pod.object.status.containerStatuses;
    rmSync(this.folderOf(pod), { recursive: true });
    Object.assign(status, { containerID: containerId(), restartCount: status.restartCount + 1 });
    this.publish(pod);
  }

  public folderOf({ object, folder }: PodDouble, index = 0) {
    return join(folder, `cri-containerd-${object.status.containerStatuses[index].containerID.split('//')[1]}.scope`);
  }

  /** Stores a change to a pod, and tells its watches. */
  public publish({ object }: PodDouble, type = 'MODIFIED') {
    object.metadata.resourceVersion = String(++this.version);
    const resource = `namespaces/${object.metadata.namespace}/pods`;
    this.sent += this.server.watchesOf(resource).length;
    this.server.send(resource, type, object);
  }

  /** Lets every container run for a second. */
  public advance() {
    for (const pod of this.pods) this.writeCgroups(pod);
  }

  private writeCgroups(pod: PodDouble) {
    const loads = Object.values(pod.loads);
    const sum = (key: keyof Load) => loads.reduce((total, load) => total + load[key], 0);
    this.writeCgroup(pod.folder, { anon: sum('anon'), cache: sum('cache'), millis: 0 });
    loads.forEach((load, index) => this.writeCgroup(this.folderOf(pod, index), load));
  }

  private writeCgroup(folder: string, { anon, cache, millis }: Load) {
    const before = this.usages.get(folder);
    if (!before) writeFiles(folder, { 'memory.reclaim': '' });
    const { peak, cpuMicros, periods } = before ?? UNUSED;
    const counters = { cpuMicros: cpuMicros + millis * 1000, periods: periods + (millis && 10) };
    const usage = { ...UNUSED, anon, cache, peak: Math.max(peak, anon + cache), ...counters };
    this.usages.set(folder, usage);
    for (const [name, text] of Object.entries(cgroupFiles(usage))) {
      const path = join(folder, name);
      if (this.written.get(path) === text) continue;
      this.written.set(path, text);
      // Like the kernel's files, these are never seen half written.
      writeFileSync(`${path}.new`, text);
      renameSync(`${path}.new`, path);
    }
  }

  private handle(resource: string, response: ServerResponse) {
    const { method = '', url = '' } = response.req;
    const [path, query] = url.split('?');
    const reply = (status: number, body: object) => response.writeHead(status).end(JSON.stringify(body));
    const refusal = this.refuses(method, path);
    if (refusal) return reply(refusal, { message: 'the double refuses' });

    const [, namespace, , name] = resource.split('/');
    const pods = [...this.pods].filter(({ object }) => object.metadata.namespace === namespace);
    if (path.endsWith('/pods')) {
      if (!query?.includes('continue=')) this.server.objects[resource] = pods.map(({ object }) => JSON.stringify(object));
      return false;
    }
    if (path.includes('/configmaps/')) {
      const data = this.configMaps[name];
      if (!data || method === 'GET') return reply(data ? 200 : 404, { data });
      return json(response.req).then((body: any) => reply(200, this.patchData(data, body.data)));
    }
    const stored = this.replies[path];
    if (method === 'GET') return stored ? reply(200, { metadata: {}, ...stored }) : reply(404, { message: 'not found' });
    return json(response.req).then((body: any) => {
      if (path.endsWith('/events')) return reply(201, { count: this.events.push(body) });
      const pod = pods.find(({ object }) => object.metadata.name === name);
      if (!pod || !path.endsWith('/resize')) return reply(404, { message: 'not found' });
      const isOutdated = Object.entries(body.metadata ?? {}).some(([key, value]) => pod.object.metadata[key] !== value);
      if (isOutdated) return reply(409, { message: 'the object has been modified' });
      return reply(200, this.resize(pod, body, new URLSearchParams(query).get('fieldManager')));
    });
  }

  private patchData(data: Record<string, string>, patch: Record<string, string | null>) {
    for (const [key, value] of Object.entries(patch)) {
      if (value === null) Reflect.deleteProperty(data, key);
      else data[key] = value;
    }
    return { data };
  }

  private resize(pod: PodDouble, body: any, manager: string | null) {
    const { metadata, spec, status } = pod.object;
    this.patches.push({ pod: metadata.name, body });
    for (const { name, resources } of body.spec.containers) {
      const target = spec.containers.find((container: any) => container.name === name).resources;
      for (const side of Object.keys(resources)) Object.assign(target[side], resources[side]);
      markWritten(pod.object, manager!, name, resources);
    }
    metadata.generation++;
    this.publish(pod);
    const stored = structuredClone(pod.object);
    if (this.kubeletApplies) {
      for (const [index, each] of status.containerStatuses.entries()) each.resources = structuredClone(spec.containers[index].resources);
      this.publish(pod);
    }
    return stored;
  }
}

/** Makes a pod as large as a namespace's user can, in every field that the agent reads. */
export function inflate({ metadata, spec }: any) {
  const many = (count: number, value: string) => Array.from({ length: count }, (_, index) => [`example.com/key-${index}`, value]);
  metadata.annotations = { note: 'a'.repeat(200_000) };
  metadata.labels = Object.fromEntries(many(100, 'v'.repeat(63)));
  metadata.ownerReferences[0].kind = 'K'.repeat(50_000);
  Object.assign(spec.containers[0], { image: 'a-'.repeat(25_000), args: [`-Xmx${'1'.repeat(50_000)}!`] });
  Object.assign(spec.containers[0].resources.limits, Object.fromEntries(many(1000, '1')));
}

/** Records who wrote some resources, as the API server does. */
export function markWritten({ metadata }: any, manager: string, container: string, resources: Record<string, object>) {
  const sides = Object.entries(resources).map(([side, amounts]) =>
    [`f:${side}`, Object.fromEntries(Object.keys(amounts).map(resource => [`f:${resource}`, {}]))]);
  const containers = { [`k:{"name":"${container}"}`]: { 'f:resources': Object.fromEntries(sides) } };
  (metadata.managedFields ??= []).push({ manager, subresource: 'resize', fieldsV1: { 'f:spec': { 'f:containers': containers } } });
}

function containerId() {
  return `containerd://${createHash('sha256').update(randomUUID()).digest('hex')}`;
}
