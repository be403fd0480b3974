import assert from 'node:assert';
import { ChildProcess, execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { buildCollector } from '../../../scripts/collector/build';
import { eventually } from '../../support/eventually';
import { tempFolder } from '../../support/synth';

const PROGRAM = buildCollector();
const PATH = `${process.env.PATH}:/usr/sbin`;
const LOCALHOST = '127.0.0.1 localhost\n';
const READY = 'Everything is ready';

/** After this error of k8s_attributes the collector hangs, instead of exiting. */
const STUCK = 'Could not initialize kube client';

/** A test double of a pod: what the kubelet would give the container. */
export interface PodSetup {
  readonly env?: Record<string, string>;

  /** By absolute path. One that ends in a slash is a folder. */
  readonly files?: Record<string, string>;
}

/** With no API server at that address, so that components which watch it start, and learn nothing. */
const IN_CLUSTER: Required<PodSetup> = {
  env: { KUBERNETES_SERVICE_HOST: '127.0.0.1', KUBERNETES_SERVICE_PORT: '443' },
  files: Object.fromEntries(['token', 'ca.crt', 'namespace']
    .map(name => [`/var/run/secrets/kubernetes.io/serviceaccount/${name}`, 'test'])),
};

/** A command that runs the collector as its image does, alone in its file system, and in a network namespace of its own. It needs root. */
function contained({ env, files }: PodSetup, args: string[], connect = 'true') {
  const root = tempFolder();
  for (const [path, text] of Object.entries({ '/otelcol': '', '/proc/': '', '/etc/hosts': LOCALHOST, ...IN_CLUSTER.files, ...files })) {
    mkdirSync(join(root, path.endsWith('/') ? path : dirname(path)), { recursive: true });
    if (!path.endsWith('/')) writeFileSync(join(root, path), text);
  }
  const script = `ip link set lo up; ${connect}; mount --bind "$0" otelcol; mount -t proc proc proc
    if [ -d hostfs ]; then mkdir hostfs/proc; mount -t proc proc hostfs/proc; fi; exec chroot . /otelcol "$@"`;
  const words = ['--net', '--mount', '--pid', '--fork', '--kill-child', 'sh', '-ec', script, PROGRAM, ...args];
  return { root, words, options: { cwd: root, env: { PATH, ...IN_CLUSTER.env, ...env } } };
}

const textOf = (config: object | string) => typeof config === 'string' ? config : JSON.stringify(config);

/** What `otelcol validate` says of each config: its error, or nothing. */
export async function validateEach(configs: ReadonlyArray<object | string>, setup: PodSetup = {}): Promise<string[]> {
  const files = Object.fromEntries(configs.map((config, index) => [`/conf/${index}.yaml`, textOf(config)]));
  const { words, options } = contained({ ...setup, files: { ...setup.files, ...files } }, ['validate-each', ...Object.keys(files)]);
  const { stdout } = await promisify(execFile)('unshare', words, { ...options, maxBuffer: Infinity });
  return JSON.parse(stdout.trim().split('\n').at(-1)!);
}

/** Starts a collector. It resolves once that is ready, or has exited. */
export async function startCollector(config: object | string, setup: PodSetup = {}, connect?: string) {
  const files = { ...setup.files, '/conf/collector.yaml': textOf(config) };
  const { root, words, options } = contained({ ...setup, files }, ['--config=/conf/collector.yaml'], connect);
  const child = spawn('unshare', words, options);
  const closed = once(child, 'close');
  let log = '';
  const isReady = await new Promise<boolean>((resolve, reject) => {
    const deadline = setTimeout(() => reject(new Error(`neither ready nor ended with ${textOf(config)}\n${log}`)), 90_000);
    child.on('close', () => clearTimeout(deadline));
    const read = (chunk: Buffer) => {
      log += chunk;
      if (log.includes(READY) || log.includes(STUCK)) resolve(log.includes(READY));
    };
    for (const stream of [child.stdout, child.stderr]) stream.on('data', read);
    void closed.then(() => resolve(false));
  }).catch(error => {
    child.kill('SIGKILL');
    throw error;
  });
  const stop = async () => {
    child.kill('SIGKILL');
    await closed;
  };
  return { root, isReady, log: () => log, stop };
}

/** The log of a collector that exits at start, or nothing. */
export async function startError(config: object | string, setup?: PodSetup) {
  const { isReady, log, stop } = await startCollector(config, setup);
  await stop();
  return isReady ? '' : log();
}

/** A bridge in a namespace of its own, which joins collectors to each other and to nothing else. Programs on it have the first address. */
export async function startNetwork(hosts: readonly string[]) {
  const addressOf = (host: string) => `10.0.0.${hosts.indexOf(host) + 1}`;
  const script = `ip link set lo up; ip link add name br0 up type bridge; ip address add ${addressOf(hosts[0])}/24 dev br0; echo; read _`;
  const holder = spawn('unshare', ['--net', 'sh', '-ec', script], { env: { PATH }, stdio: ['pipe', 'pipe', 'inherit'] });
  await once(holder.stdout, 'data');
  const enter = ['--target', `${holder.pid}`, '--net'];
  const children: ChildProcess[] = [holder];
  const collectors: Array<Awaited<ReturnType<typeof startCollector>>> = [];
  const names = LOCALHOST + hosts.map(host => `${addressOf(host)} ${host}\n`).join('');

  return {
    run: (program: string, args: string[]) => children.push(spawn('nsenter', [...enter, program, ...args], { stdio: 'inherit' })),

    /** The body of the answer to a GET, or to a POST of JSON. */
    request: (host: string, portAndPath: string, body?: object) => eventually(() => {
      const post = body ? ['--header', 'content-type: application/json', '--data-binary', JSON.stringify(body)] : [];
      const curl = ['curl', '--silent', '--fail', '--noproxy', '*', ...post, `http://${addressOf(host)}:${portAndPath}`];
      return execFileSync('nsenter', [...enter, ...curl], { encoding: 'utf8' });
    }),

    collector: async (host: string, config: object | string, setup: PodSetup = {}) => {
      const [namespace, peer] = [`/proc/${holder.pid}/ns/net`, `pod${collectors.length}`];
      const connect = `ip link add name eth0 up type veth peer name ${peer} netns ${namespace}
        ip address add ${addressOf(host)}/24 dev eth0
        nsenter --net=${namespace} ip link set ${peer} up master br0`;
      const collector = await startCollector(config, { ...setup, files: { ...setup.files, '/etc/hosts': names } }, connect);
      collectors.push(collector);
      assert(collector.isReady, collector.log());
      return collector;
    },

    stop: async () => {
      await Promise.all(collectors.map(({ stop }) => stop()));
      await Promise.all(children.filter(child => child.kill('SIGKILL')).map(child => once(child, 'exit')));
    },
  };
}
