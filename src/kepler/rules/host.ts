import { posix } from 'node:path';
import { isWithin } from './reading/files';
import { givenBy, monitorOf } from './reading/monitor';
import { eachProgram, Program } from './reading/program';
import { Rule, Severity } from '../../checks/engine/rule';
import { Field } from '../../kube/field';
import { Violation } from '../../kube/violation';
import { show } from '../../kube/wording';

/** A directory of the node that Kepler reads, and the keys that say where the container has it. */
interface HostDirectory {
  readonly path: string;
  readonly collectorKey: string;
  readonly monitorKey: string;
}

const PROC: HostDirectory = { path: '/proc', collectorKey: 'PROC_DIR', monitorKey: 'host.procfs' };
const SYS: HostDirectory = { path: '/sys', collectorKey: 'SYS_DIR', monitorKey: 'host.sysfs' };

export const hostDirectories: Rule = {
  id: 'kepler-host-directory',
  severity: Severity.ERROR,
  why: 'Kepler reads processes from the node\'s /proc and energy from its /sys, at the paths that its settings give.',
  check: eachProgram(['collector', 'monitor'], function* (program) {
    for (const directory of [PROC, SYS]) yield* checkDirectory(program, directory);
  }),
};

function* checkDirectory(program: Program, directory: HostDirectory): Generator<Violation> {
  const { path, collectorKey, monitorKey } = directory;
  const { files, container, settings, dialect, title, place, unproven } = program;
  const monitor = monitorOf(program);
  const key = monitor ? monitorKey : collectorKey;
  const canMove = dialect.keys.has(key);
  const given = monitor ? monitor.get(key) : canMove && givenBy(program, key);
  const read = monitor ? monitor.valueOr(key, path) : canMove ? settings.valueOr(key, path) : path;
  if (read === undefined || files.onHost(read) === path) return;

  const mountPaths = container.get('volumeMounts').items().map(mount => mount.get('mountPath'));
  const mounted = mountPaths.find(({ text = '' }) => files.onHost(text) === path);
  const hasParts = mountPaths.some(({ text = '' }) => isWithin(text, read) && isWithin(files.onHost(text) ?? '', path));
  if (hasParts) return;
  if (given && posix.resolve('/', read) !== path) {
    const fix = mounted ? `set it to ${mounted.text}` : `mount the hostPath ${path} there`;
    const message = `sets ${given.name} to ${show(read)}, but ${place} does not mount the node's ${path} there`;
    yield { at: given.at, unproven, message, fix };
  } else if (mounted && (canMove || path === SYS.path)) {
    const message = `is ${show(mounted.text)}, but ${title} reads ${path}${canMove ? `, since ${key} does not say otherwise` : ''}`;
    yield { at: mounted, unproven: true, message, fix: canMove ? `set ${key} to ${mounted.text}` : `mount it at ${path}` };
  } else if (path === SYS.path) {
    // With hostPID, the container's own /proc is as good as the node's. Nothing does that for /sys.
    const message = `lacks the node's ${path} in ${place}, where ${title} finds the energy counters`;
    yield { at: container.get('volumeMounts'), unproven: true, message, fix: `mount the hostPath ${path}, read-only` };
  }
}

export const fragileMount: Rule = {
  id: 'kepler-fragile-mount',
  severity: Severity.WARNING,
  why: 'Some nodes lack /usr/src or /lib/modules, and some runtimes refuse a mount on /proc. There the pods never start.',
  check: eachProgram(['collector', 'monitor'], function* (program) {
    const { podSpec, files, role, dialect } = program;
    for (const volume of podSpec.get('volumes').items()) yield* checkHostPath(program, volume.get('hostPath'));

    const at = files.mountOf(PROC.path)?.mount.get('mountPath');
    if (!at || files.onHost(PROC.path) !== PROC.path) return;
    const key = role === 'monitor' ? PROC.monitorKey : PROC.collectorKey;
    yield {
      at,
      message: `is ${show(at.text)}, and some container runtimes refuse to mount the node's /proc over the container's`,
      fix: dialect.keys.has(key) ? `mount it at /host/proc, and set ${key} to that` : 'remove it; hostPID shows the same processes',
    };
  }),
};

function* checkHostPath({ version, title }: Program, hostPath: Field): Generator<Violation> {
  const { path = '', type = '' } = hostPath.textMap();
  // Before 0.7, Kepler could compile its eBPF program on the node.
  if (isWithin(path, '/usr/src') && !version?.before('0.7.0')) {
    const message = `is ${show(path)}, which ${title} does not use, and which Container-Optimized OS neither has nor can create`;
    yield { at: hostPath.get('path'), message, fix: 'remove the volume and its mount' };
  } else if (isWithin(path, '/lib/modules') && type === 'Directory') {
    const message = `is Directory, so the pods hang in ContainerCreating wherever the kubelet does not see ${path} as one`;
    yield { at: hostPath.get('type'), message, fix: 'remove the type, or the volume' };
  }
}
