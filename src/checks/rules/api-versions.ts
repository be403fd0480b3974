import { distance } from 'fastest-levenshtein';
import { unlessSubstituted } from './subjects';
import { OUR_SCHEMAS, Schemas } from '../../document/schema';
import { apiVersionOf, groupOf, Kind } from '../../kube/kinds';
import { Manifest } from '../../kube/manifest';
import { WORKLOAD_KINDS } from '../../kube/pods';
import { Violation } from '../../kube/violation';
import { listed, show } from '../../kube/wording';
import { ManifestSet } from '../engine/manifest-set';
import { Rule, Severity } from '../engine/rule';

interface Removal {
  /** The first release without it. */
  readonly release: string;
  readonly fix: string;
}

const APPS = ['DaemonSet', 'Deployment', 'ReplicaSet', 'StatefulSet'];
const RBAC: Kind[] = ['ClusterRole', 'ClusterRoleBinding', 'Role', 'RoleBinding'];
const FLOW_CONTROL = ['FlowSchema', 'PriorityLevelConfiguration'];
const POD_SECURITY = 'label the namespace for Pod Security admission instead';

/** From Kubernetes' deprecated API migration guide, by `apiVersion kind`. */
const REMOVALS = new Map<string, Removal>([
  ...removed('1.16', 'extensions/v1beta1', APPS, 'apps/v1'),
  ...removed('1.16', 'apps/v1beta1', APPS, 'apps/v1'),
  ...removed('1.16', 'apps/v1beta2', APPS, 'apps/v1'),
  ...removed('1.16', 'extensions/v1beta1', ['NetworkPolicy'], 'networking.k8s.io/v1'),
  ...removed('1.21', 'batch/v2alpha1', ['CronJob'], 'batch/v1'),
  ...removed('1.22', 'extensions/v1beta1', ['Ingress'], 'networking.k8s.io/v1'),
  ...removed('1.22', 'networking.k8s.io/v1beta1', ['Ingress', 'IngressClass']),
  ...removed('1.22', 'rbac.authorization.k8s.io/v1beta1', RBAC),
  ...removed('1.22', 'admissionregistration.k8s.io/v1beta1', ['MutatingWebhookConfiguration', 'ValidatingWebhookConfiguration']),
  ...removed('1.22', 'apiextensions.k8s.io/v1beta1', ['CustomResourceDefinition']),
  ...removed('1.22', 'apiregistration.k8s.io/v1beta1', ['APIService']),
  ...removed('1.22', 'certificates.k8s.io/v1beta1', ['CertificateSigningRequest']),
  ...removed('1.22', 'coordination.k8s.io/v1beta1', ['Lease']),
  ...removed('1.22', 'scheduling.k8s.io/v1beta1', ['PriorityClass']),
  ...removed('1.22', 'storage.k8s.io/v1beta1', ['CSIDriver', 'CSINode', 'StorageClass', 'VolumeAttachment']),
  ...removed('1.25', 'autoscaling/v2beta1', ['HorizontalPodAutoscaler'], 'autoscaling/v2'),
  ...removed('1.25', 'batch/v1beta1', ['CronJob']),
  ...removed('1.25', 'discovery.k8s.io/v1beta1', ['EndpointSlice']),
  ...removed('1.25', 'node.k8s.io/v1beta1', ['RuntimeClass']),
  ...removed('1.25', 'policy/v1beta1', ['PodDisruptionBudget']),
  ...removed('1.26', 'autoscaling/v2beta2', ['HorizontalPodAutoscaler'], 'autoscaling/v2'),
  ...removed('1.26', 'flowcontrol.apiserver.k8s.io/v1beta1', FLOW_CONTROL),
  ...removed('1.27', 'storage.k8s.io/v1beta1', ['CSIStorageCapacity']),
  ...removed('1.29', 'flowcontrol.apiserver.k8s.io/v1beta2', FLOW_CONTROL),
  ...removed('1.32', 'flowcontrol.apiserver.k8s.io/v1beta3', FLOW_CONTROL),
  ['extensions/v1beta1 PodSecurityPolicy', { release: '1.16', fix: POD_SECURITY }],
  ['policy/v1beta1 PodSecurityPolicy', { release: '1.25', fix: POD_SECURITY }],
]);

/** Kinds that Kubernetes serves in one version. */
const BUILT_IN: readonly Kind[] = [
  ...WORKLOAD_KINDS, ...RBAC, 'ConfigMap', 'CustomResourceDefinition', 'Ingress', 'LimitRange', 'Namespace', 'NetworkPolicy',
  'PersistentVolumeClaim', 'PodDisruptionBudget', 'Secret', 'Service', 'ServiceAccount',
];

export const removedApi: Rule = {
  id: 'object-removed-api',
  severity: Severity.ERROR,
  why: 'The API server no longer serves this version, so the apply fails with "no matches for kind".',
  *check(manifests) {
    for (const manifest of manifests.all) {
      const removal = removalOf(manifest);
      if (!removal || manifests.kubernetesVersion.before(removal.release)) continue;
      const message = `is ${show(manifest.apiVersion)}, whose ${manifest.kind} was removed in Kubernetes ${removal.release}`;
      yield { at: manifest.get('apiVersion'), message, fix: removal.fix };
    }
  },
};

export const unknownApi: Rule = {
  id: 'object-unknown-api',
  severity: Severity.ERROR,
  why: 'An object whose apiVersion or kind is missing or misspelt cannot be applied, and no other rule would recognise it.',
  check: manifests => unknownApis(manifests, OUR_SCHEMAS),
};

/** The rule for a cluster with these CRDs. */
export function unknownApiWith(schemas: Schemas): Rule {
  return { ...unknownApi, check: manifests => unknownApis(manifests, schemas) };
}

function unknownApis(manifests: ManifestSet, schemas: Schemas): Violation[] {
  const served = new Map<string, string[]>(BUILT_IN.map(kind => [kind, [apiVersionOf(kind)]]));
  for (const [qualified, versions] of schemas) {
    const [kind] = qualified.split('.');
    served.set(kind, [...served.get(kind) ?? [], ...versions.keys()]);
  }
  return manifests.all.filter(manifest => !removalOf(manifest)).flatMap(manifest => {
    const versions = served.get(manifest.kind);
    return (versions ? versionProblem(manifest, versions) : kindProblem(manifest, served)) ?? [];
  });
}

function versionProblem(manifest: Manifest, versions: readonly string[]): Violation | undefined {
  const { apiVersion, kind } = manifest;
  const at = manifest.get('apiVersion');
  const fix = `use ${listed(versions.map(show), 'or')}`;
  if (versions.includes(apiVersion)) return undefined;
  if (!apiVersion) return { at, message: at.exists ? `is ${show(at.value)}` : 'is missing', fix };

  // Any other group may define a namesake, as Knative does with Service.
  const group = groupOf(apiVersion);
  const groups = versions.map(groupOf);
  const isMeant = !group.includes('.') || groups.some(right => isSlipOf(group, right));
  return isMeant ? { at, message: `is ${show(apiVersion)}, which has no ${kind}`, fix } : undefined;
}

function isSlipOf(group: string, right: string): boolean {
  // Sibling groups, such as s3.example.io and ec2.example.io, are as close as a slip, and often share kinds.
  const isOurs = [...OUR_SCHEMAS.keys()].some(qualified => qualified.endsWith(`.${right}`));
  return group === right || group === `${right}.k8s.io` || (isOurs && distance(group, right) <= 3);
}

function kindProblem(manifest: Manifest, served: ReadonlyMap<string, readonly string[]>): Violation | undefined {
  const { apiVersion, kind } = manifest;
  if (!apiVersion) return { at: manifest.get('apiVersion'), message: 'is missing', fix: `add the group and version of ${show(kind)}` };

  const at = manifest.get('kind');
  const siblings = [...served].filter(([, versions]) => versions.includes(apiVersion)).map(([name]) => name);
  if (!kind) return { at, message: 'is missing', fix: siblings.length === 1 ? `use ${show(siblings[0])}` : 'add it' };
  // A group's other kinds can be close too, such as Node to Pod, so only a slip of one letter or of case counts.
  const likely = siblings.find(sibling => distance(kind.toLowerCase(), sibling.toLowerCase()) <= 1);
  if (likely) return { at, message: `is ${show(kind)}, which ${apiVersion} does not have`, fix: `did you mean ${show(likely)}?` };
  if (siblings.length === 0 || /^[a-z][a-z\d-]*$/i.test(kind)) return undefined;
  return unlessSubstituted({ at, message: `is ${show(kind)}, which is not a kind`, fix: 'use ASCII letters and digits' });
}

function removalOf({ apiVersion, kind }: Manifest): Removal | undefined {
  return REMOVALS.get(`${apiVersion} ${kind}`);
}

function removed(release: string, apiVersion: string, kinds: string[], successor?: string): Array<[string, Removal]> {
  const fix = `move it to ${successor ?? `${groupOf(apiVersion)}/v1`}`;
  return kinds.map(kind => [`${apiVersion} ${kind}`, { release, fix }]);
}
