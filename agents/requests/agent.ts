import { digestNode, NodeDigest, PodDigest, podDigester, RawNode, RawPod } from './digests';
import { registerGauges } from './gauges';
import { Totals } from './totals';
import { isLabelKey } from '../../src/kube/names';
import { DEFAULT_KUBERNETES_VERSION, OLDEST_KUBERNETES_VERSION, parseKubernetesVersion } from '../../src/kube/version';
import { show } from '../../src/kube/wording';
import { labelNameFault, STALE_AFTER_SECONDS } from '../../src/requests/settings';
import { Agent } from '../runtime/agent';
import { flag, integerFlag, UsageError } from '../runtime/flags';
import { Informer } from '../runtime/informer';

const FLAGS = {
  'node-label': {
    placeholder: 'NAME=KEY',
    help: 'Adds the node label KEY to the node gauges as NAME; may be repeated',
    read: readNodeLabels,
  },
  'stale-after-seconds': integerFlag('How long it serves totals after losing the API server', STALE_AFTER_SECONDS),
  'kubernetes-version': flag({
    placeholder: 'VERSION',
    help: 'Whose formula counts pods that are being resized',
    fallback: DEFAULT_KUBERNETES_VERSION,
    expected: `${OLDEST_KUBERNETES_VERSION} or a later version`,
    parse: parseKubernetesVersion,
  }),
};

export const requestsAgent: Agent<typeof FLAGS> = {
  command: 'requests',
  summary: 'Exports what pods request, by namespace, owner kind and node, as the scheduler counts it.',
  flags: FLAGS,

  start(settings, context) {
    const staleAfterMs = settings['stale-after-seconds'] * 1000;
    const totals = new Totals();
    const pods = new Informer<RawPod, PodDigest>(context, {
      resource: 'pods',
      fieldSelector: 'status.phase!=Succeeded,status.phase!=Failed',
      staleAfterMs,
      keep: podDigester(settings['kubernetes-version']),
      onChange: (before, after) => totals.update(before, after),
    });
    const nodes = new Informer<RawNode, NodeDigest>(context, {
      resource: 'nodes',
      staleAfterMs,
      keep: node => digestNode(node, settings['node-label']),
    });
    const isCurrent = (): boolean => pods.isCurrent && nodes.isCurrent;

    const nodeLabelNames = [...settings['node-label'].keys()];
    registerGauges(context.registry, { totals, nodeLabelNames, nodes: () => nodes.values(), isCurrent });
    return { isReady: isCurrent, stopped: Promise.all([pods.run(), nodes.run()]) };
  },
};

function readNodeLabels(pairs: readonly string[]): Map<string, string> {
  const labels = new Map<string, string>();
  for (const pair of pairs) {
    const [, name = '', key = ''] = /^([^=]*)=(.*)$/.exec(pair) ?? [];
    if (!isLabelKey(key)) throw new UsageError(`is ${show(pair)}`, 'write a name and a node label, as in pool=karpenter.sh/nodepool');
    const fault = labels.has(name) ? 'is given twice' : labelNameFault(name);
    if (fault) throw new UsageError(`is ${show(pair)}, whose name ${fault}`, 'choose another, such as node_pool');
    labels.set(name, key);
  }
  return labels;
}
