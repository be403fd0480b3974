import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import {
  AWAIT_SOCKET, collectorContainer, estimatorContainer, hostMounts, modelDownload, NO_ESTIMATES_ON_A_VM, serverWait, TOKEN,
} from './containers';
import { GroupPlan, KeplerPlan } from './plan';
import { PLAIN_GROUP } from './strategies';
import { Identity } from '../../cluster/identity';
import { emit } from '../../cluster/objects';
import { clusterOf } from '../../cluster/settings';
import { nonEmpty } from '../../kube/json';
import { Annotation, Label } from '../../kube/keys';
import { NodeSelectorTerm, PodSpec } from '../../kube/shapes';
import { EVERY_REAL_NODE, ROLLING_UPDATE } from '../../workload/host-access';
import { podTemplate } from '../../workload/pods';
import { strategyOf } from '../../workload/rollout';
import { Exporter, readOnlyMount, writableMount } from '../exporter';
import { CONFIG_DIR } from '../model/releases';
import { PowerModel } from '../model/table';

export const COLLECTOR = 'collector';

/** On the pods whose model the user chose: what it estimates. The recording rules take no other model's figures. */
const CHOSEN_MODEL = 'cdk8s-efficiency/chosen-model';

const FIRST_WITH_NATIVE_SIDECARS = '1.29';

/** Nodes that run the same collector pod. Each eligible node is in exactly one group. */
export interface KeplerNodeGroup {
  /** `plain` without an estimator, `estimator` for a selector of all nodes, and otherwise the strategy's name. */
  readonly name: string;

  /** Whether its pods have the estimator. */
  readonly hasEstimator: boolean;

  /**
   * The model that its estimator is pinned to.
   *
   * @default - it has no estimator, or the model server chooses
   */
  readonly model?: PowerModel;

  /** Its pods. */
  readonly daemonSet: ApiObject;

  /** The settings of its collector and its estimator. */
  readonly configMap: ApiObject;
}

export interface GroupContext {
  readonly identity: Identity;
  readonly plan: KeplerPlan;
  readonly exporter: Exporter;
  readonly serverUrl?: string;
}

export function emitNodeGroup(parent: Construct, group: GroupPlan, context: GroupContext): { group: KeplerNodeGroup; pod: PodSpec } {
  const { identity, plan: { collector, server }, exporter } = context;
  const { model } = group;
  const scope = new Construct(parent, `Group-${group.name}`);
  const name = identity.nameFor(group.name === PLAIN_GROUP ? undefined : group.name);
  const labels = { [Label.NODE_GROUP]: group.name };
  // A server that answers wins over a pinned URL.
  const serverUrl = model ? undefined : context.serverUrl;

  const configMap = emit(scope, 'ConfigMap', 'ConfigMap', identity.metadata(COLLECTOR, { name, labels }), {
    data: {
      ...collector.config,
      MODEL_SERVER_ENABLE: `${serverUrl !== undefined}`,
      ...serverUrl && { MODEL_SERVER_URL: serverUrl },
      ...group.estimator && { MODEL_CONFIG: modelConfig(model, server?.energySources) },
    },
  });

  const selector = { ...identity.selector(COLLECTOR), ...labels };
  const pod = podOf(scope, group, { ...context, serverUrl }, configMap);
  const configMaps = [configMap, ...exporter.tls ? [exporter.tls.configMap] : []];
  const template = podTemplate(scope, collector.options, {
    selector: { ...selector, ...group.chosen && { [CHOSEN_MODEL]: model?.energySource === 'acpi' ? 'platform' : 'components' } },
    configMaps,
    annotations: exporter.discovery.podAnnotations,
    needs: EVERY_REAL_NODE,
    spec: pod,
    at: collector.at,
  });
  const pin = model && { [Annotation.POWER_MODEL]: model.name, [Annotation.POWER_MODEL_MAE]: `${model.mae}` };
  const annotations = { ...collector.annotations, ...pin };
  const daemonSet = emit(scope, 'DaemonSet', 'DaemonSet', identity.metadata(COLLECTOR, { name, labels, annotations }), {
    spec: {
      selector: { matchLabels: selector },
      updateStrategy: strategyOf('DaemonSet', collector.options, collector.at) ?? ROLLING_UPDATE,
      template: { ...template, spec: onNodes(template.spec, group.terms) },
    },
  });
  return { group: { name: group.name, hasEstimator: group.estimator !== undefined, model, daemonSet, configMap }, pod };
}

/** The estimator takes over the parts of the node's power for which it has a model. The collector's own model does the rest. */
function modelConfig(model: PowerModel | undefined, served: readonly string[] = []): string {
  const prefixOf = (energySource: string): string => energySource === 'acpi' ? 'NODE_TOTAL' : 'NODE_COMPONENTS';
  const lines = model
    ? [`${prefixOf(model.energySource)}_ESTIMATOR=true`, `${prefixOf(model.energySource)}_INIT_URL=${model.url}`]
    : (nonEmpty(served) ?? ['rapl-sysfs']).map(source => `${prefixOf(source)}_ESTIMATOR=true`);
  return lines.map(line => `${line}\n`).join('');
}

function podOf(scope: Construct, group: GroupPlan, context: GroupContext, configMap: ApiObject): PodSpec {
  const { plan: { collector, props }, exporter, serverUrl } = context;
  const config = readOnlyMount('config', CONFIG_DIR, { configMap: { name: configMap.name } });
  // On disk, the socket would outlive a reboot and tell the collector that the estimator is up.
  const socket = writableMount('socket', '/tmp', { emptyDir: { medium: 'Memory', sizeLimit: '64Mi' } });
  const models = writableMount('models', '/mnt', { emptyDir: {} });
  const mounts = [...hostMounts(collector), TOKEN, config, ...exporter.tls?.mounts ?? [], ...group.estimator ? [socket] : []];

  const estimators = group.estimator ? [estimatorContainer(group.estimator, [config, socket, models])] : [];
  const native = clusterOf(scope).kubernetesVersion.atLeast(FIRST_WITH_NATIVE_SIDECARS);
  const sidecars = native ? estimators.map(estimator => ({ ...estimator, restartPolicy: 'Always' as const })) : [];
  const peers = native ? [] : estimators;
  const { disablePowerMeter, exposeEstimatedIdlePower } = collector.options;
  // A GPU is measured on a virtual machine too, and Kepler has one switch for all energy.
  const wantsEstimates = [group.chosen, serverUrl, disablePowerMeter, exposeEstimatedIdlePower, props.gpu].some(Boolean);
  const hides = !wantsEstimates && collector.release.keys.has('EXPOSE_COMPONENT_POWER');
  const downloads = group.estimator && group.model ? [modelDownload(group.estimator, group.model, collector, models, hides)] : [];
  const preamble = [...peers.length > 0 ? [AWAIT_SOCKET] : [], ...hides ? [NO_ESTIMATES_ON_A_VM] : []];
  return {
    serviceAccountName: exporter.serviceAccount.name,
    automountServiceAccountToken: false,
    hostPID: true,
    initContainers: nonEmpty([...serverUrl ? [serverWait(collector, serverUrl)] : [], ...downloads, ...sidecars]),
    containers: [collectorContainer(collector, exporter, mounts, preamble), ...peers],
    volumes: [...mounts, ...group.estimator ? [models] : []].map(({ volume }) => volume),
  };
}

/** The group's terms already hold what the user and the program require, so they replace those. */
function onNodes(spec: PodSpec, terms: NodeSelectorTerm[] | undefined): PodSpec {
  const requiredDuringSchedulingIgnoredDuringExecution = terms && { nodeSelectorTerms: terms };
  const nodeAffinity = nonEmpty({ ...spec.affinity?.nodeAffinity, requiredDuringSchedulingIgnoredDuringExecution });
  return { ...spec, affinity: nonEmpty({ ...spec.affinity, nodeAffinity }) };
}
