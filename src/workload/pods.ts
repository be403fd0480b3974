import { ApiObject } from 'cdk8s';
import type { k8s } from 'cdk8s-plus-27';
import { IConstruct } from 'constructs';
import { LifecycleHandler } from './lifecycle';
import { WorkloadOptions } from './options';
import { Placement, PlacementNeeds, placementOf } from './placement';
import { millisecondsOf } from '../cluster/duration';
import { checkLabelKey, checkOneOf } from '../cluster/foreign-props';
import { checksumOf } from '../cluster/objects';
import { propsOf } from '../cluster/props';
import { clusterOf } from '../cluster/settings';
import { refuse } from '../document/error';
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

  /** Where the user's options stand, for errors, if not at the top of the scope's props. */
  readonly at?: Field;
}

export type PodFields = Placement & Pick<PodSpec, 'topologySpreadConstraints' | 'terminationGracePeriodSeconds'>;

/** The user `nobody`, for images that would otherwise run as root. */
const UNPRIVILEGED_ID = 65534;

/** A pod template with a user's options and the cluster's pull secrets. Containers use `withOptions`. */
export function podTemplate(scope: IConstruct, options: WorkloadOptions, plan: PodPlan): PodTemplate {
  const { selector, configMaps = [], annotations, spec, at = propsOf(scope, options) } = plan;
  const checksum = configMaps.length > 0 ? { [Annotation.CONFIG_CHECKSUM]: checksumOf(...configMaps) } : undefined;
  return {
    metadata: {
      labels: podLabelsOf(options, selector, at),
      annotations: nonEmpty({ ...annotations, ...options.podAnnotations, ...checksum }),
    },
    spec: {
      // A Service's variables, such as MODEL_SERVER_PORT, could otherwise be taken for settings.
      enableServiceLinks: false,
      imagePullSecrets: pullSecretsOf(scope),
      ...spec,
      ...podFieldsOf(options, plan, at),
    },
  };
}

/** The fields that a user's options set in a pod's spec. A collector's resource has the same ones. */
export function podFieldsOf(options: WorkloadOptions, { selector, needs }: Pick<PodPlan, 'selector' | 'needs'>, at: Field): PodFields {
  const grace = options.terminationGracePeriod && millisecondsOf(options.terminationGracePeriod) / 1000;
  if (grace !== undefined && !Number.isInteger(grace)) {
    refuse(at.get('terminationGracePeriod'), `is ${grace} s, but Kubernetes counts whole seconds`, 'round it');
  }
  for (const [hook, handler] of Object.entries(options.lifecycle ?? {}) as Array<[string, LifecycleHandler]>) {
    const actions = Object.keys(handler).length;
    if (actions !== 1) refuse(at.get('lifecycle', hook), `has ${actions} actions`, 'give it one of exec, httpGet and sleep');
  }
  const spread = options.topologySpreadConstraints?.map((constraint, index) => {
    checkSpread(constraint, at.get('topologySpreadConstraints', index));
    // Without a selector, Kubernetes counts no pod, and the constraint does nothing.
    return { ...constraint, labelSelector: constraint.labelSelector ?? { matchLabels: selector } };
  });
  const fields = { ...placementOf(options, needs, at), topologySpreadConstraints: nonEmpty(spread), terminationGracePeriodSeconds: grace };
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));
}

/** The labels of the selector, and the user's, which must leave those alone. */
export function podLabelsOf({ podLabels }: WorkloadOptions, selector: Record<string, string>, at: Field): Record<string, string> {
  for (const [key, needed] of Object.entries(selector)) {
    const given = podLabels?.[key] ?? needed;
    if (given === needed) continue;
    refuse(at.get('podLabels', key), `is ${show(given)}, but the pods' selector needs ${show(needed)}`, 'use another label');
  }
  return { ...podLabels, ...selector };
}

function checkSpread({ maxSkew, topologyKey, whenUnsatisfiable }: k8s.TopologySpreadConstraint, at: Field): void {
  if (!Number.isInteger(maxSkew) || maxSkew < 1) refuse(at.get('maxSkew'), `is ${maxSkew}`, 'use a whole number of 1 or more');
  checkLabelKey(topologyKey, at);
  checkOneOf(whenUnsatisfiable, ['DoNotSchedule', 'ScheduleAnyway'], at.get('whenUnsatisfiable'));
}

export function pullSecretsOf(scope: IConstruct): PodSpec['imagePullSecrets'] {
  return nonEmpty(clusterOf(scope).imagePullSecrets.map(name => ({ name })));
}

/** A pod's part of the `restricted` Pod Security level. OpenShift assigns the ids itself, and refuses fixed ones. */
export function restrictedPod(scope: IConstruct, id: number = UNPRIVILEGED_ID): PodSpec['securityContext'] {
  const ids = clusterOf(scope).openShift ? {} : { runAsUser: id, runAsGroup: id, fsGroup: id };
  return { runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' }, ...ids };
}
