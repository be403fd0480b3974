import { ApiObject } from 'cdk8s';
import { IConstruct } from 'constructs';
import { PlacementNeeds, placementOf } from './placement';
import { checksumOf } from '../cluster/objects';
import { clusterOf } from '../cluster/settings';
import { refuse } from '../document/error';
import { expectAnnotations, expectLabels } from '../document/expect';
import { Field } from '../kube/field';
import { nonEmpty } from '../kube/json';
import { Annotation } from '../kube/keys';
import { PodSpec, PodTemplate } from '../kube/shapes';
import { show } from '../kube/wording';

/** The pods that a construct wants, before the user's options. */
export interface PodPlan {
  readonly selector: Record<string, string>;

  /** A change to any of these rolls the pods. */
  readonly configMaps?: readonly ApiObject[];

  /** Ours, which the user's `podAnnotations` may override. */
  readonly annotations?: Record<string, string>;
  readonly needs?: PlacementNeeds;
  readonly spec: PodSpec;
}

/** The user `nobody`, for images that would otherwise run as root. */
const UNPRIVILEGED_ID = 65534;

/** A pod template with a user's `WorkloadOptions` and the cluster's pull secrets. Containers use `withOptions`. */
export function podTemplate(scope: IConstruct, options: Field, plan: PodPlan): PodTemplate {
  const { selector, configMaps = [], annotations, needs, spec } = plan;
  const checksum = configMaps.length > 0 ? { [Annotation.CONFIG_CHECKSUM]: checksumOf(...configMaps) } : undefined;
  return {
    metadata: {
      labels: { ...expectExtraLabels(options.get('podLabels'), selector), ...selector },
      annotations: nonEmpty({ ...annotations, ...expectAnnotations(options.get('podAnnotations')), ...checksum }),
    },
    spec: {
      // A Service's variables, such as MODEL_SERVER_PORT, could otherwise be taken for settings.
      enableServiceLinks: false,
      imagePullSecrets: pullSecretsOf(scope),
      ...spec,
      ...placementOf(options, needs),
    },
  };
}

/** Labels for pods, which must leave those of their selector alone. */
export function expectExtraLabels(field: Field, selector: Record<string, string>): Record<string, string> | undefined {
  const labels = expectLabels(field);
  for (const [key, needed] of Object.entries(selector)) {
    const given = labels?.[key] ?? needed;
    if (given !== needed) refuse(field.get(key), `is ${show(given)}, but the pods' selector needs ${show(needed)}`, 'use another label');
  }
  return labels;
}

export function pullSecretsOf(scope: IConstruct): PodSpec['imagePullSecrets'] {
  return nonEmpty(clusterOf(scope).imagePullSecrets.map(name => ({ name })));
}

/** A pod's part of the `restricted` Pod Security level. OpenShift assigns the ids itself, and refuses fixed ones. */
export function restrictedPod(scope: IConstruct, id: number = UNPRIVILEGED_ID): PodSpec['securityContext'] {
  const ids = clusterOf(scope).openShift ? {} : { runAsUser: id, runAsGroup: id, fsGroup: id };
  return { runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' }, ...ids };
}
