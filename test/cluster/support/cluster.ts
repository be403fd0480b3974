import { execFile } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { get } from 'node:http';
import { Agent, request } from 'node:https';
import { join } from 'node:path';
import { eventually } from '../../support/eventually';

export { eventually };

const folder = process.env.TEST_CLUSTER_DIR;
// Anywhere else, kubectl would reach the contributor's own cluster.
if (!folder) throw new Error('run these tests with "npm run test:cluster"');
const kubeconfig = join(folder, 'kubeconfig');

export const CLUSTER_DIR = folder;

/** Where the process that started the control plane takes orders for its API server. */
export const CONTROL_SOCKET = join(folder, 'control.sock');

/** The control plane's minor version, such as `1.34`. */
export const kubernetesVersion = process.env.TEST_CLUSTER_VERSION!;

/** Runs kubectl as the administrator, whatever the outcome. */
export function tryKubectl(args: string[], input = '') {
  return new Promise<{ ok: boolean; stdout: string; stderr: string }>(resolve => {
    const child = execFile('kubectl', ['--kubeconfig', kubeconfig, ...args], { maxBuffer: 2 ** 28 }, (error, stdout, stderr) =>
      resolve({ ok: !error, stdout, stderr }));
    // A kubectl that fails early closes its input, and says why on stderr.
    child.stdin!.on('error', () => undefined).end(input);
  });
}

/** Runs kubectl as the administrator, and returns its output. */
export async function kubectl(args: string[], input = '') {
  const { ok, stdout, stderr } = await tryKubectl(args, input);
  if (!ok) throw new Error(`kubectl ${args.join(' ')} failed:\n${stderr}`);
  return stdout;
}

let connection: { server: string; token: string; agent: Agent } | undefined;

function connect() {
  const { clusters, users } = JSON.parse(readFileSync(kubeconfig, 'utf8'));
  const agent = new Agent({ keepAlive: true, ca: readFileSync(join(CLUSTER_DIR, 'certs', 'apiserver.crt')) });
  return { server: clusters[0].cluster.server, token: users[0].user.token, agent };
}

/** One request, by default as the administrator, whatever the outcome. Far cheaper than kubectl. `PATCH` is a merge patch. */
export function tryApi(method: string, path: string, body?: object, bearer?: string) {
  const { server, token, agent } = connection ??= connect();
  const type = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
  const payload = body ? JSON.stringify(body) : '';
  const headers = { 'authorization': `Bearer ${bearer ?? token}`, 'content-type': type, 'content-length': Buffer.byteLength(payload) };

  return new Promise<{ ok: boolean; status: number; body: any }>((resolve, reject) => {
    request(`${server}${path}`, { method, agent, headers }, response => {
      const chunks: Buffer[] = [];
      response.on('data', chunk => chunks.push(chunk)).on('error', reject).on('end', () => {
        const text = Buffer.concat(chunks).toString();
        const status = response.statusCode!;
        resolve({ ok: status < 300, status, body: response.headers['content-type']?.includes('json') ? JSON.parse(text) : text });
      });
    }).on('error', reject).end(payload);
  });
}

/** One request as the administrator, which must succeed. */
export async function api(method: string, path: string, body?: object) {
  const response = await tryApi(method, path, body);
  if (!response.ok) throw new Error(`${method} ${path} gave ${response.status}: ${response.body.message ?? response.body}`);
  return response.body;
}

/** Kills the API server, runs something while it is away, and starts it again. */
export async function restartApiServer(meanwhile: () => Promise<unknown> = async () => undefined) {
  const order = (path: string) => new Promise((resolve, reject) => {
    get({ socketPath: CONTROL_SOCKET, path, agent: false }, response => response.resume().on('end', resolve)).on('error', reject);
  });
  await order('/stop');
  try {
    await meanwhile();
  } finally {
    await order('/start');
  }
}

/** Creates a namespace unless it exists, and waits until pods can be created in it. */
export async function ensureNamespace(name: string, labels: Record<string, string> = {}) {
  const { ok, status, body } = await tryApi('POST', '/api/v1/namespaces', { metadata: { name, labels } });
  if (!ok && status !== 409) throw new Error(`cannot create the namespace ${name}: ${body.message}`);
  await eventually(() => api('GET', `/api/v1/namespaces/${name}/serviceaccounts/default`));
}

/** The path of a kubeconfig for a ServiceAccount. With a pod's name, its token is bound to that pod, as the kubelet's would be. */
export async function kubeconfigFor(namespace: string, account: string, pod?: string) {
  const config = JSON.parse(readFileSync(kubeconfig, 'utf8'));
  const spec = { boundObjectRef: pod && { apiVersion: 'v1', kind: 'Pod', name: pod } };
  const { status } = await api('POST', `/api/v1/namespaces/${namespace}/serviceaccounts/${account}/token`, { spec });
  config.users[0].user.token = status.token;
  const path = join(CLUSTER_DIR, `${namespace}.${pod ?? account}.kubeconfig`);
  writeFileSync(path, JSON.stringify(config));
  return path;
}

/** Registers a ready Node with no kubelet behind it: pods are scheduled to it, and stay pending. */
export async function createNode(name: string, labels: Record<string, string>, taints: object[] = []) {
  const capacity = { cpu: '64', memory: '256Gi', pods: '500' };
  await api('POST', '/api/v1/nodes', {
    metadata: { name, labels: { 'kubernetes.io/hostname': name, ...labels } },
    spec: { taints },
    status: { capacity, allocatable: capacity, conditions: [{ type: 'Ready', status: 'True' }] },
  });
}

/** Nodes are shared, so a file that creates any ends with this. */
export async function deleteNodes() {
  await api('DELETE', '/api/v1/nodes');
}

/** Asks `kubectl auth can-i` for a ServiceAccount, as in `canI('ns', 'account', 'list', 'pods', '-A')`. */
export async function canI(namespace: string, serviceAccount: string, ...question: string[]) {
  const { stdout, stderr } = await tryKubectl(['auth', 'can-i', `--as=system:serviceaccount:${namespace}:${serviceAccount}`, ...question]);
  const [answer] = /^(yes|no)\b/.exec(stdout) ?? [];
  if (!answer) throw new Error(`kubectl auth can-i gave no answer: ${stderr}`);
  return answer === 'yes';
}
