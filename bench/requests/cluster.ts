/** A large cluster as the API server would send it: pods of about 4 kB, nodes of about 5 kB. */
import { createHash } from 'node:crypto';

export const NODES = 5000;
const NAMESPACES = 200;
const TIME = '2026-01-01T00:00:00Z';

const digest = (seed: string): string => createHash('sha256').update(seed).digest('hex');
const uid = (seed: string): string => digest(seed).replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, '$1-$2-$3-$4-$5');
const nodeName = (index: number): string => `ip-10-0-${Math.floor(index / 250)}-${index % 250}.compute.internal`;
const conditions = (types: string[]): object[] =>
  types.map(type => ({ type, status: 'True', lastProbeTime: null, lastTransitionTime: TIME }));

export function nodeJson(index: number): string {
  const name = nodeName(index);
  const capacity = { 'cpu': '15890m', 'memory': '61234567Ki', 'ephemeral-storage': '95491281146', 'pods': '110', 'hugepages-2Mi': '0' };
  return JSON.stringify({
    metadata: { name, uid: uid(name), resourceVersion: '1', labels: { 'kubernetes.io/hostname': name, 'pool': `pool-${index % 8}` } },
    spec: { providerID: `provider:///zone/${digest(name).slice(0, 17)}` },
    status: {
      capacity,
      allocatable: capacity,
      conditions: conditions(['MemoryPressure', 'DiskPressure', 'PIDPressure', 'Ready']),
      images: Array.from({ length: 30 }, (_, image) => ({ names: [`example.com/app@sha256:${digest(String(image))}`], sizeBytes: 1e8 })),
    },
  });
}

/** The first three pods of each node already give every series, so a larger cluster has the same ones. */
export function podJson(index: number): string {
  const round = Math.floor(index / NODES);
  const kind = round % 10 === 0 ? 'DaemonSet' : ['StatefulSet', 'ReplicaSet'][round % 2];
  const workload = `workload-${index % 3000}`;
  const name = `${workload}-${digest(String(index)).slice(0, 15)}`;
  const bound = kind !== 'StatefulSet' || index % 25 !== 0;
  // One pod in ten has been resized to a size of its own.
  const memory = index % 10 === 3 ? String(2e8 + index * 4096) : `${64 * (1 + index % 3000 % 16)}Mi`;

  const containers = ['app', 'proxy'].map(container => ({
    name: container,
    image: `registry.example.com/${workload}/${container}:1.2.3`,
    env: ['LOG_LEVEL', 'REGION', 'ENDPOINT', 'TIMEOUT'].map(variable => ({ name: variable, value: `${workload}-value` })),
    ports: [{ name: 'http', containerPort: 8080, protocol: 'TCP' }],
    resources: { requests: { cpu: `${50 * (1 + index % 3000 % 12)}m`, memory }, limits: { memory: '2Gi' } },
    volumeMounts: [{ name: 'kube-api-access', readOnly: true, mountPath: '/var/run/secrets/kubernetes.io/serviceaccount' }],
    readinessProbe: { httpGet: { path: '/ready', port: 8080, scheme: 'HTTP' }, timeoutSeconds: 1, periodSeconds: 10 },
  }));
  const owned = Object.fromEntries(containers.map(container =>
    [`k:{"name":"${container.name}"}`, Object.fromEntries(Object.keys(container).map(field => [`f:${field}`, {}]))]));

  return JSON.stringify({
    metadata: {
      name,
      namespace: `team-${index % NAMESPACES}`,
      uid: uid(name),
      resourceVersion: String(index),
      creationTimestamp: TIME,
      labels: { 'app.kubernetes.io/name': workload, 'pod-template-hash': digest(workload).slice(0, 10) },
      ownerReferences: [{ apiVersion: 'apps/v1', kind, name: workload, uid: uid(workload), controller: true }],
      managedFields: ['kube-controller-manager', 'kubelet'].map(manager => ({ manager, operation: 'Update', time: TIME, fieldsV1: owned })),
    },
    spec: { containers, nodeName: bound ? nodeName(index % NODES) : undefined, serviceAccountName: workload, restartPolicy: 'Always' },
    status: {
      phase: bound ? 'Running' : 'Pending',
      conditions: conditions(['PodReadyToStartContainers', 'Initialized', 'Ready', 'ContainersReady', 'PodScheduled']),
      containerStatuses: containers.map(({ name: container, image, resources }) => ({
        name: container,
        image,
        imageID: `${image}@sha256:${digest(image)}`,
        containerID: `containerd://${digest(name + container)}`,
        state: { running: { startedAt: TIME } },
        allocatedResources: resources.requests,
        resources,
      })),
    },
  });
}

/** A pending pod of 200 kB, with an owner kind of 50 kB and a thousand resources of its own. */
export function oversizePodJson(index: number): string {
  const name = `oversize-${index}`;
  const limits = Object.fromEntries(Array.from({ length: 1000 }, (_, resource) => [`example.com/${name}-${resource}`, '1']));
  const ownerReferences = [{ apiVersion: 'v1', kind: `K${index}`.padEnd(50_000, 'x') }];
  return JSON.stringify({
    metadata: { name, namespace: 'tenant', uid: uid(name), annotations: { note: 'x'.repeat(80_000) }, ownerReferences },
    spec: { containers: [{ name: 'app', resources: { requests: limits, limits } }] },
  });
}
