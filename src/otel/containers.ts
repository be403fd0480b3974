import { Construct } from 'constructs';
import { CollectorImageOptions, CollectorTargetAllocatorOptions } from './collector-props';
import { CollectorDistribution, CollectorMode } from './model/enums';
import { AllocatorSpec, CollectorContext, ResourceSpec } from './model/spec';
import { chooseImage, ChosenImage, STOCK_IMAGES } from '../cluster/images';
import { propsOf } from '../cluster/props';
import { refuse } from '../document/error';
import { Field } from '../kube/field';
import { nonEmpty } from '../kube/json';
import { operatorNames } from '../kube/otel-operator';
import { show } from '../kube/wording';
import { mergeEnv, resourcesOf, RESTRICTED_CONTAINER } from '../workload/containers';
import { restrictedPod } from '../workload/pods';

const IMAGES = {
  [CollectorDistribution.CONTRIB]: STOCK_IMAGES.otelContrib,
  [CollectorDistribution.K8S]: STOCK_IMAGES.otelK8s,
  [CollectorDistribution.CORE]: STOCK_IMAGES.otelCore,
};

const ALLOCATOR_RESOURCES = { requests: { cpu: '20m', memory: '64Mi' }, limits: { memory: '256Mi' } };

/** The collector's image. `at` is where the options stand, for errors. */
export function collectorImage(scope: Construct, options: CollectorImageOptions, at: Field = propsOf(scope, options)): ChosenImage {
  const { distribution, image } = options;
  if (distribution && image !== undefined) {
    refuse(at.get('distribution'), `is ${show(distribution)}, but the image is already ${show(image)}`, 'remove one of them');
  }
  return chooseImage(scope, options, IMAGES[distribution ?? CollectorDistribution.CONTRIB], at);
}

/** The target allocator, which runs on the nodes that the collector may use. */
export function allocatorSpec(
  scope: Construct,
  { at, mode, name }: CollectorContext,
  { nodeSelector, tolerations }: ResourceSpec,
  options: CollectorTargetAllocatorOptions = {},
): AllocatorSpec {
  const perNode = mode === CollectorMode.DAEMON_SET;
  return {
    allocationStrategy: perNode ? 'per-node' : 'consistent-hashing',
    image: chooseImage(scope, options, STOCK_IMAGES.otelTargetAllocator, at.get('targetAllocator')).image,
    serviceAccount: operatorNames(name).targetAllocator,
    resources: resourcesOf(options, ALLOCATOR_RESOURCES),
    env: nonEmpty(mergeEnv([], options.env)),
    securityContext: RESTRICTED_CONTAINER,
    podSecurityContext: restrictedPod(scope),
    nodeSelector,
    // A DaemonSet's tolerations would keep the one allocator on a node that is gone.
    tolerations: perNode ? undefined : tolerations,
  };
}
