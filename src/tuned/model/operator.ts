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

/** The fields of an item of `match`, at any depth. */
export const MATCH_KEYS = ['label', 'value', 'type', 'match'];

export const DEFERRED_ANNOTATION = 'tuned.openshift.io/deferred';
export const POOL_ROLE_LABEL = 'machineconfiguration.openshift.io/role';
export const NODE_ROLE_PREFIX = 'node-role.kubernetes.io/';

/** With a PerformanceProfile's name, the profile that is recommended for it. */
export const PERFORMANCE_PREFIX = 'openshift-node-performance-';

/** The profiles that the operator derives from a PerformanceProfile. The first includes the others as a node needs them. */
export function performanceProfileNames(objectName: string): string[] {
  return ['', 'rt-', 'amd-x86-', 'intel-x86-', 'arm-aarch64-'].map(variant => `${PERFORMANCE_PREFIX}${variant}${objectName}`);
}

export const PROFILE_NAME_FORM = 'letters, digits, "_", "." and "-", with no "-" at the start';

/** TuneD takes these characters only, a leading `-` marks an optional include, and the name becomes a folder. */
export function isProfileName(name: string): boolean {
  return /^[\w.][\w.-]{0,254}$/.test(name) && name !== '.' && name !== '..';
}
