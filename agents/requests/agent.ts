import { InvalidArgumentError, Option } from 'commander';
import { digestNode, NodeDigest, PodDigest, podDigester, RawNode, RawPod } from './digests';
import { registerGauges } from './gauges';
import { Totals } from './totals';
import { isLabelKey } from '../../src/kube/names';
import { Version } from '../../src/kube/version';
import { labelNameFault, STALE_AFTER_SECONDS } from '../../src/requests/model/settings';
import { Agent, AgentContext } from '../runtime/agent';
import { Informer } from '../runtime/informer';
import { integerOption } from '../runtime/options';

const VERSION_TIMEOUT_MS = 10_000;

interface Settings {
  /** Node labels, by the name that each gets on the gauges. */
  readonly nodeLabel?: ReadonlyMap<string, string>;
  readonly staleAfterSeconds: number;
}

export const requestsAgent: Agent<Settings> = {
  command: 'requests',
  summary: 'Exports what pods request, by namespace, owner kind and node, as the scheduler counts it.',
  options: [
    new Option('--node-label <name=key>', 'adds a node label to the node gauges under this name; may be repeated').argParser(withNodeLabel),
    integerOption('--stale-after-seconds', 'how long it serves totals after losing the API server', STALE_AFTER_SECONDS),
  ],

  start({ nodeLabel: nodeLabels = new Map<string, string>(), staleAfterSeconds }, context) {
    const staleAfterMs = staleAfterSeconds * 1000;
    const totals = new Totals();
    let digestPod: (pod: RawPod) => PodDigest | undefined;
    const pods = new Informer<RawPod, PodDigest>(context, {
      resource: 'pods',
      fieldSelector: 'status.phase!=Succeeded,status.phase!=Failed',
      staleAfterMs,
      // The scheduler's formula depends on the release, which an upgrade changes under a running agent.
      async beforeList() { digestPod = podDigester(await serverVersion(context)); },
      keep: pod => digestPod(pod),
      onChange: (before, after) => totals.update(before, after),
    });
    const nodes = new Informer<RawNode, NodeDigest>(context, {
      resource: 'nodes',
      staleAfterMs,
      keep: node => digestNode(node, nodeLabels),
    });
    const isCurrent = (): boolean => pods.isCurrent && nodes.isCurrent;

    registerGauges(context.registry, { totals, nodeLabelNames: [...nodeLabels.keys()], nodes: () => nodes.values(), isCurrent });
    return { isReady: isCurrent, stopped: Promise.all([pods.run(), nodes.run()]) };
  },
};

async function serverVersion({ api, signal }: AgentContext): Promise<Version> {
  const { gitVersion } = await api.get<{ gitVersion: string }>({ path: '/version', timeoutMs: VERSION_TIMEOUT_MS, signal });
  return Version.of(gitVersion);
}

function withNodeLabel(pair: string, labels: ReadonlyMap<string, string> = new Map()): Map<string, string> {
  const [, name = '', key = ''] = /^([^=]*)=(.*)$/.exec(pair) ?? [];
  if (!isLabelKey(key)) throw new InvalidArgumentError('Write a name and a node label, as in pool=karpenter.sh/nodepool.');
  const fault = labels.has(name) ? 'is given twice' : labelNameFault(name);
  if (fault) throw new InvalidArgumentError(`Its name ${fault}; choose another, such as node_pool.`);
  return new Map(labels).set(name, key);
}
