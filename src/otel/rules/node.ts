import { posix } from 'node:path';
import { Collector } from './view/collectors';
import { eachConfigured } from './view/each';
import { Rule, Severity } from '../../checks/engine/rule';
import { mountAt } from '../../checks/views/containers';
import { Field } from '../../kube/field';
import { Violation } from '../../kube/violation';
import { Component, describeComponent, lists, ofType, PipelineRole } from '../model/facts/components';
import { hasExpansion } from '../model/facts/expansion';
import { logPatternsOf } from '../model/facts/node-paths';
import { NODE_RECEIVERS } from '../model/facts/replicas';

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
      if (receiver.canonical === 'file_log' && !logPatternsOf(receiver).some(({ folder }) => isOnNode(collector, folder))) continue;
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
          fix: 'mount it, as with CollectorMount.hostPath() in mounts, or with a volume and a volumeMount',
        }];

    for (const receiver of ofType(used, 'receivers', 'file_log')) {
      for (const { at, folder } of logPatternsOf(receiver)) yield* unmounted(at, folder, receiver);
    }
    for (const receiver of ofType(used, 'receivers', 'journald').filter(({ body }) => !body.get('root_path').exists)) {
      const at = receiver.body.get('directory');
      yield* unmounted(at, at.text ?? JOURNALS.find(path => isMounted(collector, path)) ?? JOURNALS[1], receiver);
    }
    for (const receiver of ofType(used, 'receivers', 'host_metrics')) {
      const at = receiver.body.get('root_path');
      // The other scrapers read files in which a container sees the whole node.
      const scraper = receiver.body.get('scrapers').keys().find(key => key === 'filesystem' || key === 'process');
      if (at.text && at.text !== '/') continue;
      if (scraper && mode === 'daemonset' && !environment.variables.has('HOST_PROC') && !collector.pod.get('hostPID').boolean) {
        const message = `is not set, so the ${scraper} scraper of ${describeComponent(receiver)} measures the container, not the node`;
        yield { at, message, fix: 'mount the node\'s / at /hostfs, and set root_path to /hostfs' };
      }
    }
  }),
};

export const seriesCollide: Rule = {
  id: 'collector-series-collide',
  severity: Severity.WARNING,
  why: 'The Prometheus exporters drop the attributes that tell one node or pod from another, so their samples overwrite each other.',
  check: eachConfigured(function* ({ used, pipelines, mode }) {
    const sources = ['k8s_cluster', 'kubelet_stats', ...mode === 'daemonset' ? ['host_metrics'] : []];
    for (const pipeline of pipelines) {
      const members = (role: PipelineRole, ...types: string[]): Component[] =>
        ofType(used, role, ...types).filter(({ id }) => lists(pipeline, role, id));
      const [receiver] = members('receivers', ...sources);
      // That can copy attributes to labels too.
      if (!receiver || members('processors', 'transform').length > 0) continue;
      for (const exporter of members('exporters', 'prometheus', 'prometheus_remote_write')) {
        const at = exporter.body.get('resource_to_telemetry_conversion', 'enabled');
        // Each node is a target of its own, or may have a label of its own.
        const tellsNodes = exporter.canonical === 'prometheus'
          || exporter.body.get('external_labels').leaves().some(({ value }) => hasExpansion(value));
        if (at.value || (receiver.canonical === 'host_metrics' && tellsNodes)) continue;
        const message = `is not true, so all nodes and pods of ${describeComponent(receiver)} write to one series`;
        yield { at, message, fix: 'set it to true' };
      }
    }
  }),
};

function isMounted({ container, pod, managed }: Collector, path: string): boolean {
  // The operator mounts spec.configmaps there.
  if (hasExpansion(path) || (managed && path.startsWith('/var/conf/')) || mountAt(container, pod.get('volumes'), path)) return true;
  return container.get('volumeMounts').items().some(mount => mount.get('mountPath').text?.startsWith(posix.join(path, '/')));
}

function isOnNode({ container, pod }: Collector, path: string): boolean {
  const volume = mountAt(container, pod.get('volumes'), path)?.volume;
  return volume ? volume.get('hostPath').exists : NODE_LOGS.test(path);
}
