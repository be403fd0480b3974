/** Our annotations. Users commit them, so neither a key nor its format may change. */
export const Annotation = {
  /** On a pod template: the checksum of its configuration, so that a change rolls the pods. */
  CONFIG_CHECKSUM: 'cdk8s-efficiency/config-checksum',

  /** On a workload: the release of its main image, where the tag does not tell. */
  IMAGE_VERSION: 'cdk8s-efficiency/image-version',

  /** A YAML list of suppressed findings. */
  SUPPRESS: 'cdk8s-efficiency/suppress',

  /** A comma-separated list of `Kind/name`: objects that are deployed elsewhere. */
  EXTERNAL: 'cdk8s-efficiency/external',

  /** On a Kepler DaemonSet: the model that its estimator is pinned to, and that model's mean absolute error. */
  POWER_MODEL: 'cdk8s-efficiency/power-model',
  POWER_MODEL_MAE: 'cdk8s-efficiency/power-model-mae',

  /** On a job's pod template: the Tuned profile and the nodes that it asks for, as JSON. */
  PROFILE_REQUEST: 'cdk8s-efficiency/profile-request',

  /** On a pod: why its job did not get its profile, as JSON. */
  PROFILE_FAILURE: 'cdk8s-efficiency/profile-failure',

  /** On a node: the jobs for which it is tuned, as JSON. */
  PROFILE_TURN: 'cdk8s-efficiency/profile-turn',

  /** On a node: the argument of `kubectl label` that undoes a switch, `key=value` or `key-`. */
  PREVIOUS_LABEL: 'cdk8s-efficiency/previous-label',

  /** On a profile switcher's Lease, followed by a job's uid: a copy of that job's failure. */
  FAILED_JOB_PREFIX: 'cdk8s-efficiency/failed-job-',

  /** On a NodeTuning's pod: its node's profile, how far that is applied, and what is wrong. */
  TUNING_PROFILE: 'cdk8s-efficiency/profile',
  TUNING_STATE: 'cdk8s-efficiency/state',
  TUNING_MESSAGE: 'cdk8s-efficiency/message',
  TUNING_SINCE: 'cdk8s-efficiency/since',
} as const;

/** Our labels, which stand in immutable selectors and on users' nodes. */
export const Label = {
  /** Tells the pods of one Kepler DaemonSet from those of the others. */
  NODE_GROUP: 'cdk8s-efficiency/node-group',

  /** On a node: selects a Tuned profile that names no nodes. */
  TUNED_PROFILE: 'cdk8s-efficiency/tuned-profile',

  /** On a job and its pods: the name and the namespace of the profile switcher that serves them. */
  SWITCHER: 'cdk8s-efficiency/switcher',
  SWITCHER_NAMESPACE: 'cdk8s-efficiency/switcher-namespace',

  /** On a NodeTuning's pods, and on the ConfigMaps of its profiles: its name. */
  NODE_TUNING: 'cdk8s-efficiency/node-tuning',

  /** On each job of a comparison of profiles: the comparison's name. */
  COMPARISON: 'cdk8s-efficiency/comparison',
} as const;

/** The scheduling gate that holds a pod back until its nodes run its job's Tuned profile. */
export const PROFILE_GATE = 'cdk8s-efficiency/tuned-profile';

/** Argo CD's options for applying and pruning an object. */
export const SYNC_OPTIONS = 'argocd.argoproj.io/sync-options';

/** As a label or an annotation: whether Flux fills in an object's variables. */
export const SUBSTITUTE = 'kustomize.toolkit.fluxcd.io/substitute';
