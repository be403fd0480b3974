// What the Node Tuning Operator fixes.

/** The only namespace that it watches. */
export const OPERATOR_NAMESPACE = 'openshift-cluster-node-tuning-operator';

/** Its own Tuned. */
export const DEFAULT_TUNED = 'default';

/** The parent of the two profiles that it recommends, and the one profile that its own Tuned defines. */
export const PARENT_PROFILE = 'openshift';
export const NODE_PROFILE = 'openshift-node';
export const CONTROL_PLANE_PROFILE = 'openshift-control-plane';

export const PERFORMANCE_PRIORITY = 20;
export const CONTROL_PLANE_PRIORITY = 30;
export const CATCH_ALL_PRIORITY = 40;

/** An item of a recommendation's `match`. Siblings are alternatives, and a nested list must hold as well. */
export interface TunedMatch {
  readonly label: string;

  /** Any value will do without one. */
  readonly value?: string;
  readonly type?: 'node' | 'pod';
  readonly match?: TunedMatch[];
}

export const MATCH_KEYS = ['label', 'value', 'type', 'match'];

export const DEFERRED_ANNOTATION = 'tuned.openshift.io/deferred';
export const POOL_ROLE_LABEL = 'machineconfiguration.openshift.io/role';
export const NODE_ROLE_PREFIX = 'node-role.kubernetes.io/';

/** The roles for which it recommends the control plane's profile. */
export const CONTROL_PLANE_ROLES = ['control-plane', 'master', 'infra'];

/** With a PerformanceProfile's name, the profile that is recommended for it. */
export const PERFORMANCE_PREFIX = 'openshift-node-performance-';

/** The profiles that the operator derives from a PerformanceProfile. The first includes the others as a node needs them. */
export function performanceProfileNames(objectName: string): string[] {
  return ['', 'rt-', 'amd-x86-', 'intel-x86-', 'arm-aarch64-'].map(variant => `${PERFORMANCE_PREFIX}${variant}${objectName}`);
}
