import { posix } from 'node:path';
import { Collector } from './view/collectors';
import { eachConfigured } from './view/each';
import { Rule, Severity } from '../../checks/engine/rule';
import { mountAt } from '../../checks/views/containers';
import { Field } from '../../kube/field';
import { Violation } from '../../kube/violation';
import { Component, describeComponent, ofType } from '../facts/components';
import { hasExpansion } from '../facts/expansion';
import { NODE_RECEIVERS } from '../facts/replicas';

const NODE_LOGS = /^\/var\/(log\/(pods|containers)|lib\/docker\/containers)(\/|$)/;
const JOURNALS = ['/run/log/journal', '/var/log/journal'];

export const nodeReceiverMode: Rule = {
  id: 'collector-node-receiver-mode',
  severity: Severity.WARNING,
  why: 'A receiver that reads its own node misses every node without a replica, and reads a node with two of them twice.',
  check: eachConfigured(function* (collector) {
    const { mode, managed, used } = collector;
    if (mode !== 'deployment' && mode !== 'statefulset') return;
    for (const receiver of ofType(used, 'receivers', ...NODE_RECEIVERS)) {
      if (receiver.canonical === 'file_log' && !includesOf(receiver).some(({ path }) => isOnNode(collector, path))) continue;
      yield {
        at: receiver.body,
        message: `makes ${describeComponent(receiver)} read only the node that it runs on, but the collector is a ${mode}`,
        fix: `move it to ${managed ? 'a collector with the mode daemonset' : 'a DaemonSet'}`,
      };
    }
  }),
};

export const nodeReceiverMount: Rule = {
  id: 'collector-node-receiver-mount',
  severity: Severity.WARNING,
  why: 'A receiver of files or host metrics sees only its own container unless the node\'s directories are mounted into it.',
  check: eachConfigured(function* (collector) {
    const { used, environment, mode } = collector;
    const unmounted = (at: Field, path: string, receiver: Component): Violation[] => isMounted(collector, path)
      ? []
      : [{
          at,
          message: `makes ${describeComponent(receiver)} read ${path}, where no volume is mounted`,
          fix: 'add a volume, such as a hostPath, and a volumeMount for it',
        }];

    for (const receiver of ofType(used, 'receivers', 'file_log')) {
      for (const { at, path } of includesOf(receiver)) yield* unmounted(at, path, receiver);
    }
    for (const receiver of ofType(used, 'receivers', 'journald').filter(({ body }) => !body.get('root_path').exists)) {
      const at = receiver.body.get('directory');
      yield* unmounted(at, at.text ?? JOURNALS.find(path => isMounted(collector, path)) ?? JOURNALS[1], receiver);
    }
    for (const receiver of ofType(used, 'receivers', 'host_metrics')) {
      const at = receiver.body.get('root_path');
      // The other scrapers read files in which a container sees the whole node.
      const scraper = receiver.body.get('scrapers').keys().find(key => key === 'filesystem' || key === 'process');
      if (at.text && at.text !== '/') {
        yield* unmounted(at, at.text, receiver);
      } else if (scraper && mode === 'daemonset' && !environment.variables.has('HOST_PROC') && !collector.pod.get('hostPID').boolean) {
        const message = `is not set, so the ${scraper} scraper of ${describeComponent(receiver)} measures the container, not the node`;
        yield { at, message, fix: 'mount the node\'s / at /hostfs, and set root_path to /hostfs' };
      }
    }
  }),
};

/** The patterns of a `file_log` receiver, each with the part of its path before any wildcard. */
function includesOf({ body }: Component): Array<{ at: Field; path: string }> {
  return body.get('include').items().flatMap(at => {
    if (!at.text?.startsWith('/') || hasExpansion(at.text)) return [];
    return [{ at, path: at.text.replace(/\/[^/]*[*?[{].*$/s, '') || '/' }];
  });
}

function isMounted({ container, pod, managed }: Collector, path: string): boolean {
  // The operator mounts spec.configmaps there.
  if (hasExpansion(path) || (managed && path.startsWith('/var/conf/')) || mountAt(container, pod.get('volumes'), path)) return true;
  return container.get('volumeMounts').items().some(mount => mount.get('mountPath').text?.startsWith(posix.join(path, '/')));
}

function isOnNode({ container, pod }: Collector, path: string): boolean {
  const volume = mountAt(container, pod.get('volumes'), path)?.volume;
  return volume ? volume.get('hostPath').exists : NODE_LOGS.test(path);
}
