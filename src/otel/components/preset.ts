import { pipelineIds, typed } from './factory';
import { CollectorPresetOptions, KubeletMetricsPresetOptions, PodLogsPresetOptions } from './preset-options';
import { validateProps } from '../../cluster/props';
import { refuse } from '../../document/error';
import { listed } from '../../kube/wording';
import { CollectorMode, CollectorSignal } from '../model/enums';
import { ComponentKind } from '../model/facts/component-table';
import { ComponentFactory, FragmentFactory, Membership, NODE_ADDRESS, NODE_NAME } from '../model/fragment';
import {
  attributesSettings, CHECKPOINT_SETTINGS, CHECKPOINT_STORE, clusterSettings, electorSettings, EVENTS_SETTINGS,
  HOST_SETTINGS, kubeletSettings, logsSettings, NODE_ATTRIBUTE_SETTINGS,
} from '../model/preset-settings';
import { Settings } from '../model/settings';
import { CollectorContext } from '../model/spec';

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
    const { checkpoints = true, ...common } = validateProps('CollectorPreset.podLogs', 'PodLogsPresetOptions', options);
    const preset = new PresetParts('podLogs', common);
    const receiver = preset.receiver('file_log', CollectorSignal.LOGS, context => logsSettings(context, checkpoints));
    return new CollectorPreset(preset.name, EACH_NODE, context => {
      preset.checkRelease(context, CONTAINER_PARSER_SINCE, 'to parse container logs');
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
    const { insecureSkipVerify, ...common } = validateProps('CollectorPreset.kubeletMetrics', 'KubeletMetricsPresetOptions', options);
    const preset = new PresetParts('kubeletMetrics', common);
    const settings = kubeletSettings(insecureSkipVerify);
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
    return new CollectorPreset(preset.name, ONCE, preset.singleton('k8s_cluster', CollectorSignal.METRICS, 'cluster', clusterSettings));
  }

  /** @internal */
  public readonly _fragment: FragmentFactory;

  private constructor(name: string, { modes, otherwise }: Reach, fragment: FragmentFactory) {
    const names = Object.entries(CollectorMode).filter(([, mode]) => modes.includes(mode)).map(([key]) => `CollectorMode.${key}`);
    this._fragment = context => modes.includes(context.mode)
      ? fragment(context)
      : refuse(context.at, `is a ${context.mode}, but the preset ${name} ${otherwise}`,
          `set mode to ${listed(names, 'or')}, or move the preset to such a collector`);
  }
}

type SettingsFactory = (context: CollectorContext) => Settings;

/** Makes the components of one preset from its options. */
class PresetParts {
  private readonly options: CollectorPresetOptions;

  public constructor(public readonly name: string, options: CollectorPresetOptions) {
    this.options = validateProps(`CollectorPreset.${name}`, 'CollectorPresetOptions', options);
  }

  public member(role: 'receivers' | 'processors', type: string, settings: SettingsFactory): Membership {
    return {
      role,
      factory: typed({ method: `CollectorPreset.${this.name}`, kind: role, type, options: this.options }, settings),
      pipelines: pipelineIds(this.options.pipelines),
      origin: `the preset ${this.name}`,
    };
  }

  public receiver(type: string, signal: CollectorSignal, settings: SettingsFactory): Membership {
    return { ...this.member('receivers', type, settings), signal };
  }

  /** A receiver that only one replica at a time may run. */
  public singleton(type: string, signal: CollectorSignal, lease: string, settings: SettingsFactory): FragmentFactory {
    const elector = `k8s_leader_elector/${lease}`;
    const receiver = this.receiver(type, signal, context => ({
      ...settings(context),
      k8s_leader_elector: context.replicated ? elector : undefined,
    }));
    return context => {
      if (!context.replicated) return { members: [receiver] };
      this.checkRelease(context, LEADER_ELECTION_SINCE, 'for its replicas to elect one');
      return { members: [receiver], extensions: [fixed('extensions', elector, electorSettings(context, lease))] };
    };
  }

  public checkRelease({ at, version }: CollectorContext, since: string, purpose: string): void {
    if (!version?.before(since)) return;
    refuse(at, `runs release ${version.toString()}, but the preset ${this.name} needs ${since} ${purpose}`, 'use a later release');
  }
}

function fixed(kind: ComponentKind, id: string, body: Settings): ComponentFactory {
  return () => ({ kind, id, body });
}
