import { CollectorContext } from '../model/spec';
import { optionsOf, ComponentFactory, typed } from './factory';
import { Membership } from '../model/config-builder';
import { Settings } from '../model/settings';
import { CollectorMode, CollectorSignal } from '../model/enums';
import { ComponentKind } from '../model/facts/component-table';
import { expectPipelineIds, NODE_ADDRESS, NODE_NAME, ConfigFragment } from '../model/fragment';
import { CollectorPresetOptions, KubeletMetricsPresetOptions, PodLogsPresetOptions } from './preset-options';
import {
  attributesSettings, CHECKPOINT_SETTINGS, CHECKPOINT_STORE, electorSettings, EVENTS_SETTINGS,
  HOST_SETTINGS, kubeletSettings, logsSettings, NODE_ATTRIBUTE_SETTINGS,
} from '../model/preset-settings';
import { refuse } from '../../document/error';
import { expectSwitch } from '../../document/expect';
import { Field } from '../../kube/field';
import { listed } from '../../kube/wording';

/** Where a preset works, and what goes wrong elsewhere. */
interface Reach {
  readonly modes: readonly CollectorMode[];
  readonly otherwise: string;
}

const EACH_NODE: Reach = { modes: [CollectorMode.DAEMON_SET], otherwise: 'reads only the node that it runs on' };
const ONCE: Reach = { modes: [CollectorMode.DEPLOYMENT, CollectorMode.STATEFUL_SET], otherwise: 'reports the whole cluster from each pod' };
const OWN_ACCOUNT: Reach = { modes: [...ONCE.modes, ...EACH_NODE.modes], otherwise: 'needs rights that the application\'s account lacks' };

/** The first releases with the parser for container logs, and with leader election in both cluster-wide receivers. */
const CONTAINER_PARSER_SINCE = '0.101.0';
const LEADER_ELECTION_SINCE = '0.130.0';

/** A kind of Kubernetes telemetry, with all that collecting it takes: components, mounts, variables and rights. */
export class CollectorPreset {
  /** The logs of every pod on the node but the collector's own. For a DaemonSet, which then runs as root without capabilities. */
  public static podLogs(options: PodLogsPresetOptions = {}): CollectorPreset {
    const preset = new PresetParts('podLogs', options, ['checkpoints']);
    const checkpoints = expectSwitch(preset.given.get('checkpoints')) ?? true;
    const receiver = preset.receiver('file_log', CollectorSignal.LOGS, site => logsSettings(site, checkpoints));
    return new CollectorPreset(preset.name, EACH_NODE, site => {
      preset.expectRelease(site, CONTAINER_PARSER_SINCE, 'to parse container logs');
      return {
        members: [receiver],
        extensions: checkpoints ? [fixed('extensions', CHECKPOINT_STORE, CHECKPOINT_SETTINGS)] : [],
      };
    });
  }

  /** The node's CPU, load, memory, paging, disks and file systems, with its name as `k8s.node.name`. For a DaemonSet. */
  public static hostMetrics(options: CollectorPresetOptions = {}): CollectorPreset {
    const preset = new PresetParts('hostMetrics', options);
    const receiver = preset.receiver('host_metrics', CollectorSignal.METRICS, () => HOST_SETTINGS);
    // The receiver names no host, so the series of all nodes would be one.
    const naming: Membership = {
      ...receiver,
      role: 'processors',
      early: true,
      factory: fixed('processors', 'resource/node', NODE_ATTRIBUTE_SETTINGS),
    };
    return new CollectorPreset(preset.name, EACH_NODE, () => ({
      members: [receiver, naming],
      variables: [NODE_NAME],
    }));
  }

  /** What the node's kubelet measures of the node, its pods and their containers. For a DaemonSet. */
  public static kubeletMetrics(options: KubeletMetricsPresetOptions = {}): CollectorPreset {
    const preset = new PresetParts('kubeletMetrics', options, ['insecureSkipVerify']);
    const settings = kubeletSettings(expectSwitch(preset.given.get('insecureSkipVerify')));
    const receiver = preset.receiver('kubelet_stats', CollectorSignal.METRICS, () => settings);
    return new CollectorPreset(preset.name, EACH_NODE, () => ({ members: [receiver], variables: [NODE_NAME, NODE_ADDRESS] }));
  }

  /** Adds the pod, workload, namespace and node that data came from. A DaemonSet watches only its own node's pods. */
  public static kubernetesAttributes(options: CollectorPresetOptions = {}): CollectorPreset {
    const preset = new PresetParts('kubernetesAttributes', options);
    const processor: Membership = { ...preset.member('processors', 'k8s_attributes', attributesSettings), early: true };
    return new CollectorPreset(preset.name, OWN_ACCOUNT, ({ mode }) => ({
      members: [processor],
      variables: mode === CollectorMode.DAEMON_SET ? [NODE_NAME] : [],
    }));
  }

  /** The cluster's events, as logs. For a Deployment or a StatefulSet; several replicas elect one to collect them. */
  public static kubernetesEvents(options: CollectorPresetOptions = {}): CollectorPreset {
    const preset = new PresetParts('kubernetesEvents', options);
    return new CollectorPreset(preset.name, ONCE, preset.singleton('k8s_objects', CollectorSignal.LOGS, 'events', () => EVENTS_SETTINGS));
  }

  /** The state of nodes, workloads and pods. For a Deployment or a StatefulSet; several replicas elect one to collect it. */
  public static clusterMetrics(options: CollectorPresetOptions = {}): CollectorPreset {
    const preset = new PresetParts('clusterMetrics', options);
    const settings = ({ openShift }: CollectorContext): Settings => ({ collection_interval: '30s', distribution: openShift ? 'openshift' : undefined });
    return new CollectorPreset(preset.name, ONCE, preset.singleton('k8s_cluster', CollectorSignal.METRICS, 'cluster', settings));
  }

  private readonly name: string;
  private readonly reach: Reach;
  private readonly orders: (site: CollectorContext) => ConfigFragment;

  private constructor(name: string, reach: Reach, orders: (site: CollectorContext) => ConfigFragment) {
    this.name = name;
    this.reach = reach;
    this.orders = orders;
  }

  /** @internal */
  public _fragmentFor(site: CollectorContext): ConfigFragment {
    const { modes, otherwise } = this.reach;
    if (modes.includes(site.mode)) return this.orders(site);
    const names = Object.entries(CollectorMode).filter(([, mode]) => modes.includes(mode)).map(([name]) => `CollectorMode.${name}`);
    return refuse(site.at, `is a ${site.mode}, but the preset ${this.name} ${otherwise}`,
      `set mode to ${listed(names, 'or')}, or move the preset to such a collector`);
  }
}

/** Makes the components of one preset from its options. */
class PresetParts {
  public readonly given: Field;

  public constructor(public readonly name: string, options: object, keys: readonly string[] = []) {
    this.given = optionsOf(`CollectorPreset.${name}`, options, ['pipelines', 'settings', ...keys]);
  }

  public member(role: 'receivers' | 'processors', type: string, settings: (site: CollectorContext) => Settings): Membership {
    return {
      role,
      factory: typed(role, type, this.given, ({ site }) => ({ body: settings(site) })),
      pipelines: expectPipelineIds(this.given.get('pipelines')),
      origin: `the preset ${this.name}`,
    };
  }

  public receiver(type: string, signal: CollectorSignal, settings: (site: CollectorContext) => Settings): Membership {
    return { ...this.member('receivers', type, settings), signal };
  }

  /** A receiver that only one replica at a time may run. */
  public singleton(type: string, signal: CollectorSignal, lease: string, settings: (site: CollectorContext) => Settings): (site: CollectorContext) => ConfigFragment {
    const elector = `k8s_leader_elector/${lease}`;
    const receiver = this.receiver(type, signal, site => ({
      ...settings(site),
      k8s_leader_elector: site.replicated ? elector : undefined,
    }));
    return site => {
      if (!site.replicated) return { members: [receiver] };
      this.expectRelease(site, LEADER_ELECTION_SINCE, 'for its replicas to elect one');
      return { members: [receiver], extensions: [fixed('extensions', elector, electorSettings(site, lease))] };
    };
  }

  public expectRelease({ at, version }: CollectorContext, since: string, purpose: string): void {
    if (!version?.before(since)) return;
    refuse(at, `runs release ${version.toString()}, but the preset ${this.name} needs ${since} ${purpose}`, 'use a later release');
  }
}

function fixed(kind: ComponentKind, id: string, body: Settings): ComponentFactory {
  return () => ({ kind, id, body });
}
