import { nodePools } from './hosted';
import { recommendationsIn, tunedsIn } from './view';
import { Rule, Severity } from '../../checks/engine/rule';
import { nearest, show, suggest } from '../../kube/wording';
import { DEFAULT_TUNED, DEFERRED_ANNOTATION, OPERATOR_NAMESPACE } from '../model/operator';

const DEFERRALS = ['always', 'update', 'never'];

export const noOperator: Rule = {
  id: 'tuned-without-operator',
  severity: Severity.WARNING,
  why: 'Only OpenShift has the Node Tuning Operator. Without a NodeTuning, any other cluster refuses a Tuned or tunes nothing.',
};

export const wrongNamespace: Rule = {
  id: 'tuned-namespace',
  severity: Severity.ERROR,
  why: 'The operator watches only its own namespace, so a Tuned elsewhere is stored and never acted on.',
  *check(manifests) {
    const poolNamespaces = new Set(manifests.view(nodePools).map(({ namespace }) => namespace));
    for (const tuned of manifests.ofKind('Tuned')) {
      if (tuned.namespace === undefined || tuned.namespace === OPERATOR_NAMESPACE) continue;
      yield {
        at: tuned.get('metadata', 'namespace'),
        message: `is ${show(tuned.namespace)}, which the operator does not watch`,
        fix: poolNamespaces.has(tuned.namespace)
          ? 'put the Tuned under the key "tuning" of a ConfigMap, and list that in the NodePool\'s spec.tuningConfig'
          : `set it to ${OPERATOR_NAMESPACE}`,
      };
    }
  },
};

export const ignoredManagementState: Rule = {
  id: 'tuned-management-state',
  severity: Severity.WARNING,
  why: 'The operator reads managementState from its default Tuned only, so any other stays in force whatever it says.',
  *check(manifests) {
    for (const tuned of tunedsIn(manifests).filter(each => each.get('metadata', 'name').text !== DEFAULT_TUNED)) {
      const at = tuned.get('spec', 'managementState');
      if (!at.text || at.text === 'Managed') continue;
      yield {
        at,
        message: `is ${show(at.text)}, which counts only on the Tuned named "default"`,
        fix: 'remove it; to withdraw this profile, remove its recommendation',
      };
    }
  },
};

export const invalidDeferral: Rule = {
  id: 'tuned-deferral',
  severity: Severity.WARNING,
  why: 'Only the annotation\'s exact key, with "always" or "update", defers a change. Otherwise running nodes are retuned at once.',
  *check(manifests) {
    for (const tuned of manifests.ofKind('Tuned')) {
      const annotation = tuned.annotation(DEFERRED_ANNOTATION);
      if (annotation.exists && !DEFERRALS.includes(annotation.text ?? '')) {
        const fix = suggest(annotation.scalar ?? '', DEFERRALS.slice(0, 2));
        yield { at: annotation, message: `is ${show(annotation.value)}, so changes apply at once`, fix };
      }
      if (annotation.exists) continue;
      for (const [key, at] of ['annotations', 'labels'].flatMap(map => tuned.get('metadata', map).entries())) {
        const meant = /(^|\/)defer/i.test(key) || nearest(key.replace(/^tuned\.openshift\.io\//, ''), ['deferred']) !== undefined;
        if (meant) yield { at, message: 'does not defer changes', fix: `use the annotation ${DEFERRED_ANNOTATION}` };
      }
    }
  },
};

export const operatorTooOld: Rule = {
  id: 'tuned-operator-version',
  severity: Severity.WARNING,
  why: 'The operator comes with OpenShift, so the Kubernetes version tells what it knows: deferral from 4.17, and verbosity from 4.18.',
  *check(manifests) {
    const { kubernetesVersion } = manifests;
    const features = [
      { since: '1.30', openShift: '4.17', fields: manifests.ofKind('Tuned').map(tuned => tuned.annotation(DEFERRED_ANNOTATION)) },
      { since: '1.31', openShift: '4.18', fields: recommendationsIn(manifests).map(({ at }) => at.get('operand', 'verbosity')) },
    ];
    for (const { since, openShift, fields } of features.filter(feature => kubernetesVersion.before(feature.since))) {
      for (const at of fields.filter(({ exists, text }) => exists && text !== 'never')) {
        const message = `needs OpenShift ${openShift} (Kubernetes ${since}), but the target is ${kubernetesVersion.toString()}`;
        yield { at, message, fix: 'remove it, or state the newer Kubernetes version' };
      }
    }
  },
};
