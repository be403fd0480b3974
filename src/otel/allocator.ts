import { Construct } from 'constructs';
import { AllocatorSpec, CollectorSpec } from './model/spec';
import { CollectorMode } from './model/enums';
import { chooseImage, STOCK_IMAGES } from '../cluster/images';
import { expectMap } from '../document/expect';
import { Field } from '../kube/field';
import { nonEmpty } from '../kube/json';
import { operatorNames } from '../kube/otel-operator';
import { expectResources, mergeEnv, RESTRICTED_CONTAINER } from '../workload/containers';
import { restrictedPod } from '../workload/pods';

const DEFAULT_RESOURCES = { requests: { cpu: '20m', memory: '64Mi' }, limits: { memory: '256Mi' } };

/** The target allocator for some `CollectorTargetAllocatorOptions`. It runs on the nodes that the collector may use. */
export function allocatorSpec(scope: Construct, { site, spec }: CollectorSpec, options: Field): AllocatorSpec {
  expectMap(options, ['image', 'version', 'resources', 'env']);
  const perNode = site.mode === CollectorMode.DAEMON_SET;
  return {
    enabled: true,
    allocationStrategy: perNode ? 'per-node' : 'consistent-hashing',
    image: chooseImage(scope, options, STOCK_IMAGES.otelTargetAllocator).image,
    serviceAccount: operatorNames(site.name).targetAllocator,
    resources: nonEmpty(expectResources(options.get('resources')) ?? DEFAULT_RESOURCES),
    env: nonEmpty(mergeEnv([], options.get('env'))),
    securityContext: RESTRICTED_CONTAINER,
    podSecurityContext: restrictedPod(scope),
    nodeSelector: spec.nodeSelector,
    // A DaemonSet's tolerations would keep the one allocator on a node that is gone.
    tolerations: perNode ? undefined : spec.tolerations,
  };
}
