/** What the command line and the plugin's properties both can set. */
export interface Settings {
  readonly strict?: boolean;
  readonly kubernetesVersion?: string;
  readonly openshift?: boolean;

  /** Files and folders of CRDs. */
  readonly crds?: readonly string[];

  /** Modules that export users' rules. */
  readonly rules?: readonly string[];
}
