import { Construct } from 'constructs';
import { APPLICATION, CollectorSpec, COMPONENT, ResourceSpec, DeclaredPort, isScalable, CollectorContext } from './model/spec';
import { OtelCollectorProps } from './collector-props';
import { expectInstance } from '../cluster/instance';
import { CollectorExtension } from './components/extension';
import { expectPipeline } from './components/pipeline';
import { configIn, expectConfig } from './model/read-config';
import { Settings } from './model/settings';
import { CollectorApiVersion, CollectorDistribution, CollectorMode, CollectorPortProtocol } from './model/enums';
import { expectMounts } from './components/mount';
import { ConfigFragment } from './model/fragment';
import { CollectorPreset } from './components/preset';
import { defaultResources, goMemoryLimit } from './model/sizing';
import { Identity } from '../cluster/identity';
import { chooseImage, ChosenImage, STOCK_IMAGES } from '../cluster/images';
import { propsOf } from '../cluster/props';
import { clusterOf } from '../cluster/settings';
import { refuse } from '../document/error';
import {
  expectAnnotations, expectInteger, expectList, expectMap, expectOneOf, expectSwitch, expectText, required,
} from '../document/expect';
import { Field } from '../kube/field';
import { nonEmpty } from '../kube/json';
import { isPortName } from '../kube/names';
import { operatorNames, operatorSelector } from '../kube/otel-operator';
import { show } from '../kube/wording';
import { expectResources, mergeEnv, RESTRICTED_CONTAINER } from '../workload/containers';
import { expectObjectName, LINUX, PlacementNeeds, placementOf } from '../workload/placement';
import { expectExtraLabels, restrictedPod } from '../workload/pods';

/** The user of the official images. */
const COLLECTOR_USER = 10001;

/** A label of each pod holds the name, `-collector-` and a hash of up to 10 characters. */
const LONGEST_STATEFUL_NAME = 42;

const PROPS = Object.keys({
  affinity: 0, aliasServiceName: 0, apiVersion: 0, autoscaling: 0, config: 0, configFile: 0, distribution: 0, env: 0, extensions: 0,
  externalScaling: 0, featureGates: 0, image: 0, metadata: 0, mode: 0, mounts: 0, nodeSelector: 0, operator: 0, pipelines: 0,
  podAnnotations: 0, podLabels: 0, ports: 0, presets: 0, priorityClassName: 0, replicas: 0, resources: 0, serviceAccountName: 0,
  targetAllocator: 0, tolerations: 0, version: 0,
});

const IMAGES = {
  [CollectorDistribution.CONTRIB]: STOCK_IMAGES.otelContrib,
  [CollectorDistribution.K8S]: STOCK_IMAGES.otelK8s,
  [CollectorDistribution.CORE]: STOCK_IMAGES.otelCore,
};

/** A node's data is lost unless a pod runs there, and Fargate runs no DaemonSet's. */
const EVERY_NODE: PlacementNeeds = {
  defaultTolerations: [{ operator: 'Exists' }],
  nodeTerms: [{ matchExpressions: [{ key: 'eks.amazonaws.com/compute-type', operator: 'NotIn', values: ['fargate'] }] }],
};

/** Reads a collector's props, except for those that add to its config or make an object of their own. */
export function specFromProps(collector: Construct, props: OtelCollectorProps): CollectorSpec {
  const given = propsOf(collector, props);
  expectMap(given, PROPS);
  const identity = new Identity(collector, { application: APPLICATION, metadata: props.metadata });
  const mode = expectOneOf(given.get('mode'), Object.values(CollectorMode)) ?? CollectorMode.DEPLOYMENT;
  const operator = expectSwitch(given.get('operator')) ?? true;
  if (!operator) expectNoOperatorNeeded(given, mode);
  if (mode === CollectorMode.STATEFUL_SET) expectShortName(given.get('metadata', 'name'), identity.name);
  const { image, version, annotations } = collectorImage(collector, given);
  const replicas = replicasOf(given, mode);
  const resources = nonEmpty(expectResources(given.get('resources')) ?? defaultResources(mode, given.get('autoscaling')));

  const site: CollectorContext = {
    at: given,
    name: identity.name,
    namespace: identity.namespace,
    mode,
    operator,
    version,
    openShift: clusterOf(collector).openShift,
    replicated: isScalable(mode) && (replicas ?? given.get('autoscaling', 'maxReplicas').number ?? Infinity) > 1,
    allocated: given.get('targetAllocator').exists,
    hasMemoryLimit: resources?.limits?.memory !== undefined,
    imported: false,
  };
  const spec: ResourceSpec = {
    mode,
    image,
    // The operator would otherwise rewrite the resource when it is upgraded, and git would write it back.
    upgradeStrategy: 'none',
    replicas,
    config: configOf(given),
    args: argumentsOf(given.get('featureGates')),
    resources,
    env: nonEmpty(mergeEnv(goMemoryLimit(resources), given.get('env'))),
    ports: expectList(given.get('ports'))?.map(expectPort),
    podAnnotations: nonEmpty(expectAnnotations(given.get('podAnnotations'))),
    ...expectMounts(given.get('mounts'), mode),
    ...placementOf(given, placementNeeds(given, mode)),
    ...securityOf(collector, given, site),
  };
  const metadata = {
    ...props.metadata,
    name: identity.name,
    namespace: identity.namespace,
    labels: labelsOf(given, site, identity),
    annotations: { ...props.metadata?.annotations, ...annotations },
  };
  const apiVersion = expectOneOf(given.get('apiVersion'), Object.values(CollectorApiVersion)) ?? CollectorApiVersion.V1BETA1;
  return { site, identity, apiVersion, metadata, spec, hasRights: false };
}

/** What the props add to the config. */
export function ordersIn(given: Field, site: CollectorContext): ConfigFragment[] {
  const pipelines = expectMap(given.get('pipelines'))?.entries().filter(([, pipeline]) => pipeline.declared) ?? [];
  return [
    { pipelines: pipelines.map(([id, pipeline]) => expectPipeline(id, pipeline)) },
    { extensions: expectList(given.get('extensions'))?.map(item => expectInstance(item, CollectorExtension)._factory) },
    ...expectList(given.get('presets'))?.map(item => expectInstance(item, CollectorPreset)._fragmentFor(site)) ?? [],
  ];
}

/** Reads `CollectorImageOptions`. */
export function collectorImage(scope: Construct, options: Field): ChosenImage {
  const distribution = expectOneOf(options.get('distribution'), Object.values(CollectorDistribution));
  if (distribution && options.get('image').exists) {
    refuse(
      options.get('distribution'),
      `is ${show(distribution)}, but the image is already ${show(options.get('image').value)}`,
      'remove one of them',
    );
  }
  return chooseImage(scope, options, IMAGES[distribution ?? CollectorDistribution.CONTRIB]);
}

function expectNoOperatorNeeded(given: Field, mode: CollectorMode): void {
  if (mode === CollectorMode.SIDECAR) {
    refuse(given.get('mode'), 'is "sidecar", but only the operator injects sidecars', 'choose another mode, or use the operator');
  }
  const needless = ['targetAllocator', 'apiVersion'].map(key => given.get(key)).find(({ exists }) => exists);
  if (needless) refuse(needless, 'is set, but it needs the operator, and operator is false', 'remove one of the two');
}

function expectShortName(field: Field, name: string): void {
  if (name.length <= LONGEST_STATEFUL_NAME) return;
  refuse(field, `is ${show(name)}, too long for a StatefulSet to make pods`, `use at most ${LONGEST_STATEFUL_NAME} characters`);
}

/** Unset where something else decides. */
function replicasOf(given: Field, mode: CollectorMode): number | undefined {
  const external = expectSwitch(given.get('externalScaling')) ? given.get('externalScaling') : undefined;
  const [first, second] = [given.get('autoscaling'), external, given.get('replicas')].filter(field => field?.exists);
  if (first && second) {
    refuse(second, `is ${show(second.value)}, but ${first.location} already decides the number of replicas`, 'remove one of them');
  }
  if (!isScalable(mode)) {
    if (first) refuse(first, `is set, but a ${mode} has no replicas`, 'remove it, or use CollectorMode.DEPLOYMENT or STATEFUL_SET');
    return undefined;
  }
  return first ? expectInteger(given.get('replicas'), 0) : 1;
}

function configOf(given: Field): Settings {
  const file = expectText(given.get('configFile'));
  if (file === undefined) return expectConfig(given.get('config'));
  if (given.get('config').exists) refuse(given.get('configFile'), `is ${show(file)}, but config is set too`, 'remove one of them');
  return expectConfig(configIn(file));
}

function argumentsOf(featureGates: Field): ResourceSpec['args'] {
  const gates = expectList(featureGates)?.map(item => {
    const gate = required(item, expectText, 'name a gate');
    return /^[+-]?[\w.]+$/.test(gate)
      ? gate
      : refuse(item, `is ${show(gate)}, which is not a feature gate`, 'write it like "service.profilesSupport"');
  });
  return gates?.length ? { 'feature-gates': gates.join(',') } : undefined;
}

function expectPort(field: Field, index: number, all: Field[]): DeclaredPort {
  expectMap(field, ['name', 'port', 'protocol', 'hostPort']);
  const name = required(field.get('name'), expectText, 'name the port');
  if (!isPortName(name)) {
    refuse(field.get('name'), `is ${show(name)}, which is not a port's name`, 'use up to 15 lower-case letters, digits and inner hyphens');
  }
  const port = required(field.get('port'), each => expectInteger(each, 1, 65535), 'give its number');
  const protocolOf = (each: Field): CollectorPortProtocol =>
    expectOneOf(each.get('protocol'), Object.values(CollectorPortProtocol)) ?? CollectorPortProtocol.TCP;
  const twin = all
    .slice(0, index)
    .find(other => other.get('name').text === name || (other.get('port').number === port && protocolOf(other) === protocolOf(field)));
  if (twin) refuse(field, `has the same name or number as ${twin.location}`, 'change or remove one of them');
  return { name, port, protocol: protocolOf(field), hostPort: expectInteger(field.get('hostPort'), 1, 65535) };
}

function placementNeeds(given: Field, mode: CollectorMode): PlacementNeeds {
  if (mode === CollectorMode.SIDECAR) return {};
  // There are builds for Windows too, so this is only a default.
  const nodeSelector = Object.keys(LINUX).some(key => given.get('nodeSelector', key).exists) ? undefined : LINUX;
  return { nodeSelector, ...mode === CollectorMode.DAEMON_SET ? EVERY_NODE : {} };
}

function securityOf(
  collector: Construct,
  given: Field,
  site: CollectorContext,
): Pick<ResourceSpec, 'serviceAccount' | 'securityContext' | 'podSecurityContext'> {
  const serviceAccount = expectObjectName(given.get('serviceAccountName'));
  // A sidecar's pod, and its account, are the application's.
  if (site.mode === CollectorMode.SIDECAR) {
    return { serviceAccount, securityContext: { ...RESTRICTED_CONTAINER, runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } } };
  }
  return {
    serviceAccount: serviceAccount ?? operatorNames(site.name).workload,
    securityContext: RESTRICTED_CONTAINER,
    podSecurityContext: restrictedPod(collector, COLLECTOR_USER),
  };
}

/** The labels of the pods. The resource has no field for them, but the operator copies its own. */
function labelsOf(given: Field, site: CollectorContext, identity: Identity): Record<string, string> {
  const podLabels = given.get('podLabels');
  if (site.mode === CollectorMode.SIDECAR && podLabels.keys().length > 0) {
    refuse(podLabels, 'is set, but a sidecar has no pods of its own', 'put the labels on the application\'s pods');
  }
  const selector = site.operator ? operatorSelector(identity.namespace, site.name) : identity.selector(COMPONENT);
  return { ...given.get('metadata', 'labels').textMap(), ...expectExtraLabels(podLabels, selector) };
}
