import { GatedWorkload, gatedWorkloads, ordersField, requestField, standingOf, switchers } from './switches';
import { ManifestSet } from '../../checks/engine/manifest-set';
import { Rule, Severity } from '../../checks/engine/rule';
import { Field } from '../../kube/field';
import { Label } from '../../kube/keys';
import { NodeSet } from '../../kube/node-set';
import { requirementsFor, requirementsIn } from '../../kube/selectors';
import { Violation } from '../../kube/violation';
import { show } from '../../kube/wording';
import { describeSelector } from '../model/orders';

const USE_THE_CONSTRUCT = 'pass the job to applyDuring() of a ProfileSwitcher, and leave what that adds as it is';

export const switchWithNodeName: Rule = {
  id: 'tuned-switch-node-name',
  severity: Severity.ERROR,
  why: 'The API server refuses a pod that has both a node and a scheduling gate, so the job never gets a pod.',
  *check(manifests) {
    for (const { template } of manifests.view(gatedWorkloads)) {
      const at = template.get('spec', 'nodeName');
      if (!at.text) continue;
      yield {
        at,
        message: `is ${show(at.text)}, but the pods must wait for their profile before they get a node`,
        fix: 'remove it, and select that node by its kubernetes.io/hostname label in the nodes of applyDuring()',
      };
    }
  },
};

export const undeclaredSwitch: Rule = {
  id: 'tuned-switch-undeclared',
  severity: Severity.ERROR,
  why: 'A switcher serves only the Jobs that carry its labels, and only the profiles and nodes that its ConfigMap declares for '
    + 'their namespace. Any other pod keeps its gate, and never runs.',
  *check(manifests) {
    for (const gated of manifests.view(gatedWorkloads)) {
      const violation = unservable(gated) ?? withoutOrder(manifests, gated);
      if (violation) yield violation;
    }
  },
};

function unservable({ workload, job, template, gate, request }: GatedWorkload): Violation | undefined {
  if (!job) return { at: gate, message: `is lifted only for jobs, but this is a ${workload.kind}`, fix: 'run it as a Job or a CronJob' };
  const at = requestField(template);
  if (!request) return { at, message: at.exists ? `is ${show(at.value)}, which is not a request` : 'is missing', fix: USE_THE_CONSTRUCT };

  for (const key of [Label.SWITCHER, Label.SWITCHER_NAMESPACE]) {
    const [onPods, onJob] = [template, job].map(holder => holder.get('metadata', 'labels', key));
    if (!onPods.text) return { at: onPods, message: 'is missing, so no switcher sees the pods', fix: USE_THE_CONSTRUCT };
    // A Job without any label gets those of its pods.
    if (onJob.text === onPods.text || job.get('metadata', 'labels').keys().length === 0) continue;
    const message = `is ${show(onJob.value)}, so the pods' switcher does not see the job`;
    return { at: onJob, message, fix: `set it to ${show(onPods.text)}` };
  }
  return undefined;
}

function withoutOrder(manifests: ManifestSet, gated: GatedWorkload): Violation | undefined {
  const { workload, template, request } = gated;
  const standing = standingOf(manifests, gated);
  if (!request || !standing || standing.order) return undefined;
  const { configMap, namespace } = standing;
  return {
    at: requestField(template),
    message: `asks for ${show(request.profile)} on the nodes ${show(describeSelector(request.nodes))}, `
      + `which ${configMap.reference} does not declare for the namespace ${show(namespace)}`,
    fix: 'give the job its namespace through its props or its chart, and pass it to applyDuring()',
    unproven: workload.namespace === undefined,
    related: [configMap],
  };
}

export const unreadableOrders: Rule = {
  id: 'tuned-switch-orders',
  severity: Severity.ERROR,
  why: 'A switcher that cannot read its orders starts no job.',
  *check(manifests) {
    for (const [configMap, orders] of manifests.view(switchers)) {
      if (typeof orders === 'string') yield { at: ordersField(configMap), message: orders, fix: 'change it only through applyDuring()' };
    }
  },
};

export const switchElsewhere: Rule = {
  id: 'tuned-switch-placement',
  severity: Severity.ERROR,
  why: 'A job\'s pods may run only on the nodes that were tuned for it. If its own placement rules those out, it holds them '
    + 'and never runs.',
  *check(manifests) {
    for (const gated of manifests.view(gatedWorkloads)) {
      const { template, request } = gated;
      if (!request) continue;
      // The pods are placed once the label is set, whatever the nodes had under its key before.
      const label = standingOf(manifests, gated)?.order?.label;
      const tuned = label
        ? [...request.nodes.filter(({ key }) => key !== label.key), ...requirementsFor({ [label.key]: label.value })]
        : request.nodes;
      const nodeSelector = template.get('spec', 'nodeSelector');
      const terms = template.get('spec', 'affinity', 'nodeAffinity', 'requiredDuringSchedulingIgnoredDuringExecution', 'nodeSelectorTerms');
      const required = [...tuned, ...requirementsFor(nodeSelector.textMap())];
      const rulesOut = (term: Field): boolean => NodeSet.meeting([...required, ...requirementsIn(term)]).isEmpty;
      const byAffinity = terms.items().length > 0 && terms.items().every(rulesOut);
      const at = NodeSet.meeting(required).isEmpty ? nodeSelector : byAffinity && terms;
      if (!at) continue;
      yield {
        at,
        message: `allows none of the nodes that get the profile, which then match ${show(describeSelector(tuned))}`,
        fix: 'remove it, or change the nodes of applyDuring()',
      };
    }
  },
};
