// The ValidatingAdmissionPolicies that confine our agents' patches.
// RBAC cannot: the right to patch a pod also replaces its image, and the right to patch a node also taints it.
import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { STATUS_ANNOTATIONS, TuningName } from './model/node-tuning';
import { NodeLabel, switcherLabels, SwitcherName } from './model/orders';
import { Identity } from '../cluster/identity';
import { emit } from '../cluster/objects';
import { clusterOf } from '../cluster/settings';
import { InputError } from '../document/error';
import { compareText } from '../kube/json';
import { Annotation, PROFILE_GATE } from '../kube/keys';

const ADMISSION_POLICIES_SINCE = '1.30';

/** The API server takes it from the pod's token, so it cannot be claimed. */
const POD_UID = 'authentication.kubernetes.io/pod-uid';

interface Validation {
  readonly expression: string;
  readonly message: string;
}

/** JSON's strings and lists are also CEL's. */
const literal = JSON.stringify;

export function checkHasAdmissionPolicies(scope: Construct, patched: string): void {
  const { kubernetesVersion } = clusterOf(scope);
  if (!kubernetesVersion.before(ADMISSION_POLICIES_SINCE)) return;
  const needs = `needs Kubernetes ${ADMISSION_POLICIES_SINCE} to confine its right to patch ${patched}`;
  const fix = 'upgrade the cluster, and raise the kubernetesVersion of its TargetCluster';
  throw new InputError({ file: scope.node.path }, `${needs}, but the target is ${kubernetesVersion.toString()}`, fix);
}

export function emitAdmissionPolicy(scope: Construct, identity: Identity, spec: object): [policy: ApiObject, binding: ApiObject] {
  const name = identity.clusterNameFor();
  const metadata = identity.metadata('agent', { name });
  return [
    emit(scope, 'AdmissionPolicy', 'ValidatingAdmissionPolicy', metadata, { spec }),
    emit(scope, 'AdmissionPolicyBinding', 'ValidatingAdmissionPolicyBinding', metadata, {
      spec: { policyName: name, validationActions: ['Deny'] },
    }),
  ];
}

export function switcherPolicySpec(switcher: SwitcherName, declared: readonly NodeLabel[]): object {
  const forKind = (kind: string, validations: Validation[]): Validation[] =>
    validations.map(({ expression, message }) => ({ expression: `request.kind.kind != ${literal(kind)} || (${expression})`, message }));
  return policySpec(switcher, { '': ['nodes', 'pods'], 'batch': ['jobs/status'] }, [
    changesOnly('metadata', ['labels', 'annotations', 'managedFields', 'generation'], 'only labels and annotations among the metadata'),
    ...forKind('Node', nodeValidations(declared)),
    ...forKind('Pod', podValidations(switcher)),
    ...forKind('Job', jobValidations(switcher)),
  ]);
}

export function tuningPolicySpec(tuning: TuningName): object {
  const only = (name: string, keys: readonly string[], what: string): Validation => changesOnly(name, keys, what, 'a NodeTuning');
  return policySpec(tuning, { '': ['pods/status'] }, [
    {
      expression: `variables.before.metadata.uid in request.userInfo.?extra[?${literal(POD_UID)}].orValue([])`,
      message: 'a NodeTuning may change only the pod whose token it uses',
    },
    only('metadata', ['annotations', 'managedFields'], 'only annotations among the metadata'),
    only('annotations', STATUS_ANNOTATIONS, 'only its own annotations'),
    only('status', [], 'nothing in a pod\'s status'),
  ]);
}

/** For the updates that one account makes to some resources, by API group. */
function policySpec({ namespace, name }: SwitcherName, updated: Record<string, string[]>, validations: Validation[]): object {
  const username = `system:serviceaccount:${namespace}:${name}`;
  return {
    failurePolicy: 'Fail',
    // The defaults are spelt out, or every server-side apply would count as a change.
    matchConstraints: {
      matchPolicy: 'Equivalent',
      namespaceSelector: {},
      objectSelector: {},
      resourceRules: Object.entries(updated)
        .map(([group, resources]) => ({ apiGroups: [group], apiVersions: ['v1'], operations: ['UPDATE'], resources, scope: '*' })),
    },
    matchConditions: [{ name: 'is-the-agent', expression: `request.userInfo.username == ${literal(username)}` }],
    variables: [
      // Comparing field by field also covers the fields that later releases add, which takes untyped objects.
      { name: 'after', expression: 'dyn(object)' },
      { name: 'before', expression: 'dyn(oldObject)' },
      ...comparison('labels', 'metadata.?labels'),
      ...comparison('annotations', 'metadata.?annotations'),
      ...comparison('metadata', '?metadata'),
      ...comparison('spec', '?spec'),
      ...comparison('status', '?status'),
      ...comparison('affinity', '?spec.?affinity.?nodeAffinity'),
    ],
    validations,
  };
}

/** Variables for one map: as it was, as it would be, and the keys at which the two differ. */
function comparison(name: string, path: string): Array<{ name: string; expression: string }> {
  const [before, after] = [`variables.${name}Before`, `variables.${name}After`];
  return [
    { name: `${name}Before`, expression: `dyn(variables.before.${path}.orValue({}))` },
    { name: `${name}After`, expression: `dyn(variables.after.${path}.orValue({}))` },
    {
      name: `${name}Changes`,
      expression: `${before}.filter(k, !(k in ${after})) + ${after}.filter(k, !(k in ${before}) || ${before}[k] != ${after}[k])`,
    },
  ];
}

function changesOnly(name: string, keys: readonly string[], what: string, who: string = 'the profile switcher'): Validation {
  return { expression: `variables.${name}Changes.all(k, k in ${literal(keys)})`, message: `${who} may change ${what}` };
}

/** A label may also go back to what the node records, so that it is restored even when its order is gone. Hence the record must be true. */
function nodeValidations(declared: readonly NodeLabel[]): Validation[] {
  const list = (of: (label: NodeLabel) => string): string => literal([...new Set(declared.map(of))].sort(compareText));
  const argumentIn = (labels: string): string => `(k in variables.${labels} ? k + "=" + variables.${labels}[k] : k + "-")`;
  const previous = literal(Annotation.PREVIOUS_LABEL);
  return [
    changesOnly('spec', [], 'nothing in a node\'s spec'),
    changesOnly('annotations', [Annotation.PREVIOUS_LABEL, Annotation.PROFILE_TURN], 'only its own annotations on a node'),
    {
      expression: `variables.labelsChanges.all(k, ${argumentIn('labelsAfter')} in ${list(({ key, value }) => `${key}=${value}`)} || `
        + `${argumentIn('labelsAfter')} == variables.annotationsBefore[?${previous}].orValue(""))`,
      message: 'the profile switcher may only set a declared profile\'s label on a node, or restore the previous one',
    },
    {
      expression: `!(${previous} in variables.annotationsChanges && ${previous} in variables.annotationsAfter) || `
        + `${list(({ key }) => key)}.exists(k, variables.annotationsAfter[${previous}] == ${argumentIn('labelsBefore')})`,
      message: 'the profile switcher may record only what a declared profile\'s label really was',
    },
  ];
}

function isOurs(switcher: SwitcherName): string {
  return Object.entries(switcherLabels(switcher))
    .map(([key, value]) => `variables.labelsBefore[?${literal(key)}].orValue("") == ${literal(value)}`)
    .join(' && ');
}

function jobValidations(switcher: SwitcherName): Validation[] {
  const others = (status: string): string => `variables.${status}.?conditions.orValue([]).filter(each, each.type != "FailureTarget")`;
  return [
    { expression: isOurs(switcher), message: 'the profile switcher may change only its own jobs' },
    changesOnly('labels', [], 'no label on a job'),
    changesOnly('annotations', [], 'no annotation on a job'),
    changesOnly('status', ['conditions'], 'only the conditions in a job\'s status'),
    { expression: `${others('statusBefore')} == ${others('statusAfter')}`, message: 'the profile switcher may only fail a job' },
  ];
}

/** The API server itself lets node affinity only narrow, and only while a pod is gated. */
function podValidations(switcher: SwitcherName): Validation[] {
  const otherGates = (spec: string): string =>
    `variables.${spec}.?schedulingGates.orValue([]).map(gate, gate.name).filter(name, name != ${literal(PROFILE_GATE)})`;
  return [
    { expression: isOurs(switcher), message: 'the profile switcher may change only the pods of its own jobs' },
    changesOnly('labels', [], 'no label on a pod'),
    changesOnly('annotations', [Annotation.PROFILE_FAILURE], 'only its own annotation on a pod'),
    changesOnly('spec', ['affinity', 'schedulingGates'], 'only the gates and the affinity in a pod\'s spec'),
    changesOnly('affinity', ['requiredDuringSchedulingIgnoredDuringExecution'], 'only a pod\'s required node affinity'),
    { expression: `${otherGates('specBefore')} == ${otherGates('specAfter')}`, message: 'the profile switcher may lift only its own gate' },
  ];
}
