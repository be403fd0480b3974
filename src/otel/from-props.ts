import { Construct } from 'constructs';
import { CollectorPort, DisruptionBudget, OtelCollectorProps } from './collector-props';
import { mountFields } from './components/mount';
import { pipelineFragment } from './components/pipeline';
import { allocatorSpec, collectorImage } from './containers';
import { configIn, readConfig } from './files/config';
import { CollectorApiVersion, CollectorMode, CollectorPortProtocol } from './model/enums';
import { FragmentFactory } from './model/fragment';
import { Settings } from './model/settings';
import { defaultResources, goMemoryLimit } from './model/sizing';
import { APPLICATION, CollectorContext, COMPONENT, DeclaredPort, isScalable, ResourceSpec } from './model/spec';
import { CollectorSource } from './objects/source';
import { scaledResources } from '../autoscaling/autoscaler';
import { Identity } from '../cluster/identity';
import { propsOf, refuseProp } from '../cluster/props';
import { clusterOf } from '../cluster/settings';
import { refuse } from '../document/error';
import { Field } from '../kube/field';
import { nonEmpty } from '../kube/json';
import { OPERATOR_CONTAINER, operatorNames, operatorSelector } from '../kube/otel-operator';
import { show } from '../kube/wording';
import { RESTRICTED_CONTAINER, resourcesOf, withOptions } from '../workload/containers';
import { LINUX, PlacementNeeds } from '../workload/placement';
import { podFieldsOf, podLabelsOf, restrictedPod } from '../workload/pods';
import { strategyOf } from '../workload/rollout';
import { IMAGE_USER } from './model/facts/distributions';

/** A label of each pod holds the name, `-collector-` and a hash of up to 10 characters. */
const LONGEST_STATEFUL_NAME = 42;

const KIND_OF_MODE = {
  [CollectorMode.DEPLOYMENT]: 'Deployment',
  [CollectorMode.STATEFUL_SET]: 'StatefulSet',
  [CollectorMode.DAEMON_SET]: 'DaemonSet',
} as const;

/** A node's data is lost unless a pod runs there, and Fargate runs no DaemonSet's. */
const EVERY_NODE: PlacementNeeds = {
  defaultTolerations: [{ operator: 'Exists' }],
  nodeTerms: [{ matchExpressions: [{ key: 'eks.amazonaws.com/compute-type', operator: 'NotIn', values: ['fargate'] }] }],
};

/** For props that were made from a file. */
export interface PropsOrigin {
  /** The props, with their lines in the file. */
  readonly at?: Field;

  /** The labels that its pods must have, in place of ours. */
  readonly selector?: Record<string, string>;
}

/** A collector as its validated props describe it. */
export function sourceFromProps(collector: Construct, props: OtelCollectorProps, origin: PropsOrigin = {}): CollectorSource {
  const { mode = CollectorMode.DEPLOYMENT, operator = true, apiVersion = CollectorApiVersion.V1BETA1, autoscaling } = props;
  const at = origin.at ?? propsOf(collector, props);
  const identity = new Identity(collector, { application: APPLICATION, metadata: props.metadata });
  const { name, namespace } = identity;
  checkMode(collector, props, name);
  const scaledBy = scalingProp(collector, props, mode);
  const replicas = isScalable(mode) && !scaledBy ? 1 : props.replicas;
  const { image, version, annotations } = collectorImage(collector, props);
  const resources = resourcesOf(props, defaultResources(mode, scaledResources(autoscaling, OPERATOR_CONTAINER)));
  const { env, envFrom, lifecycle } = withOptions({ name: OPERATOR_CONTAINER, env: goMemoryLimit(resources) }, props);
  const plainSelector = origin.selector ?? identity.selector(COMPONENT);
  const selector = operator ? operatorSelector(namespace, name) : plainSelector;
  const strategy = mode === CollectorMode.SIDECAR ? undefined : strategyOf(KIND_OF_MODE[mode], props, at);
  // The resource has no field for the pods' labels, but the operator copies its own.
  podLabelsOf(props, selector, at);
  const labels = { ...props.metadata?.labels, ...props.podLabels };

  const context: CollectorContext = {
    at: propsOf(collector, props),
    name,
    namespace,
    selector: plainSelector,
    container: OPERATOR_CONTAINER,
    mode,
    operator,
    version,
    openShift: clusterOf(collector).openShift,
    replicated: isScalable(mode) && (replicas ?? autoscaling?.maxReplicas ?? Infinity) > 1,
    allocated: props.targetAllocator !== undefined,
    hasMemoryLimit: resources?.limits?.memory !== undefined,
    imported: false,
  };
  const resource: ResourceSpec = {
    mode,
    image,
    // The operator would otherwise rewrite the resource when it is upgraded, and git would write it back.
    upgradeStrategy: 'none',
    replicas,
    config: configOf(collector, props),
    args: props.featureGates?.length ? { 'feature-gates': props.featureGates.join(',') } : undefined,
    resources,
    env,
    envFrom,
    lifecycle,
    ports: declaredPorts(collector, props.ports ?? []),
    podAnnotations: nonEmpty(props.podAnnotations),
    podDisruptionBudget: budgetOf(props, mode, at.get('disruptionBudget')),
    deploymentUpdateStrategy: mode === CollectorMode.DEPLOYMENT ? strategy : undefined,
    daemonSetUpdateStrategy: mode === CollectorMode.DAEMON_SET ? strategy : undefined,
    ...mountFields(collector, props.mounts ?? [], mode),
    ...podFieldsOf(props, { selector, needs: placementNeeds(props, mode) }, at),
    ...securityOf(collector, context, props.serviceAccountName),
  };
  const allocator = allocatorSpec(collector, context, resource, props.targetAllocator);
  return {
    spec: { context, apiVersion, resource, allocator, hasRights: false },
    identity,
    metadata: { ...props.metadata, name, namespace, labels, annotations: { ...props.metadata?.annotations, ...annotations } },
    fragments: fragmentsIn(collector, props),
    makesAccount: props.serviceAccountName === undefined,
    aliasServiceName: props.aliasServiceName,
    strategy,
    autoscaling,
    scaledBy: scaledBy === 'externalScaling' ? undefined : scaledBy,
  };
}

/** What some validated props add to the config. */
export function fragmentsIn(collector: Construct, props: OtelCollectorProps): FragmentFactory[] {
  const pipelines = Object.entries(props.pipelines ?? {}).map(([id, pipeline]) => pipelineFragment(collector, id, pipeline));
  const fragment = { pipelines, extensions: props.extensions?.map(({ _factory }) => _factory) };
  return [() => fragment, ...props.presets?.map(({ _fragment }) => _fragment) ?? []];
}

/** Refuses the props that the mode, or running without the operator, leaves no use for. */
function checkMode(collector: Construct, props: OtelCollectorProps, name: string): void {
  const { mode, operator = true } = props;
  const forbid = (keys: Array<keyof OtelCollectorProps>, reason: string, fix: string): void => {
    const key = keys.find(each => props[each] !== undefined);
    if (key) refuseProp(collector, key, `is set, but ${reason}`, fix);
  };
  if (mode === CollectorMode.SIDECAR) {
    if (!operator) refuseProp(collector, 'mode', 'is "sidecar", but only the operator injects sidecars', 'choose another mode');
    forbid(['aliasServiceName'], 'a sidecar has no Service', 'remove it');
    forbid(['podLabels', 'topologySpreadConstraints', 'terminationGracePeriod', 'strategy'], 'a sidecar has no pods of its own',
      'set it on the application\'s workload');
  }
  if (!operator) forbid(['targetAllocator', 'apiVersion'], 'it needs the operator, and operator is false', 'remove one of the two');
  if (mode !== CollectorMode.STATEFUL_SET) return;
  if (operator) forbid(['strategy'], 'the operator has no such field for a StatefulSet', 'remove it, or set operator to false');
  if (name.length > LONGEST_STATEFUL_NAME) {
    refuseProp(collector, 'metadata.name', `is ${show(name)}, too long for a StatefulSet to make pods`,
      `use at most ${LONGEST_STATEFUL_NAME} characters`);
  }
}

/** The prop that decides the number of replicas, if any does. */
function scalingProp(collector: Construct, props: OtelCollectorProps, mode: CollectorMode): string | undefined {
  const keys = ['autoscaling', 'externalScaling', 'replicas'] as const;
  const [first, second] = keys.filter(key => props[key] !== undefined && props[key] !== false);
  if (second) {
    refuseProp(collector, second, `is ${show(props[second])}, but ${first} already decides the number of replicas`, 'remove one of them');
  }
  if (first && !isScalable(mode)) {
    refuseProp(collector, first, `is set, but a ${mode} has no replicas`, 'remove it, or use CollectorMode.DEPLOYMENT or STATEFUL_SET');
  }
  return first;
}

function budgetOf({ disruptionBudget }: OtelCollectorProps, mode: CollectorMode, at: Field): DisruptionBudget | undefined {
  if (!disruptionBudget) return undefined;
  if (!isScalable(mode)) refuse(at, `is set, but a ${mode} has no replicas`, 'remove it');
  const amounts = Object.keys(disruptionBudget).length;
  if (amounts !== 1) refuse(at, `has ${amounts} amounts`, 'give it one of minAvailable and maxUnavailable');
  return disruptionBudget;
}

function configOf(collector: Construct, { config, configFile }: OtelCollectorProps): Settings {
  if (configFile === undefined) return readConfig(propsOf(collector, { config }).get('config'));
  if (config) refuseProp(collector, 'configFile', `is ${show(configFile)}, but config is set too`, 'remove one of them');
  return readConfig(configIn(configFile));
}

function declaredPorts(collector: Construct, given: readonly CollectorPort[]): DeclaredPort[] {
  const ports = given.map(port => ({ protocol: CollectorPortProtocol.TCP, ...port }));
  ports.forEach(({ name, port, protocol }, index) => {
    const twin = ports.findIndex(other => other.name === name || (other.port === port && other.protocol === protocol));
    if (twin < index) refuseProp(collector, `ports[${index}]`, `has the same name or number as ports[${twin}]`, 'change or remove one');
  });
  return ports;
}

function placementNeeds(props: OtelCollectorProps, mode: CollectorMode): PlacementNeeds {
  if (mode === CollectorMode.SIDECAR) return {};
  // There are builds for Windows too, so this is only a default.
  const nodeSelector = Object.keys(LINUX).some(key => props.nodeSelector?.[key] !== undefined) ? undefined : LINUX;
  return { nodeSelector, ...mode === CollectorMode.DAEMON_SET ? EVERY_NODE : {} };
}

function securityOf(collector: Construct, { mode, name }: CollectorContext, serviceAccount: string | undefined): Partial<ResourceSpec> {
  // A sidecar's pod, and its account, are the application's.
  if (mode === CollectorMode.SIDECAR) {
    return { serviceAccount, securityContext: { ...RESTRICTED_CONTAINER, runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } } };
  }
  return {
    serviceAccount: serviceAccount ?? operatorNames(name).workload,
    securityContext: RESTRICTED_CONTAINER,
    podSecurityContext: restrictedPod(collector, IMAGE_USER),
  };
}
