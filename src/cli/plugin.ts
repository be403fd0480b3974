import { validateProps } from '../cluster/props';

/** The plugin's `properties` in `cdk8s.yaml`. */
export interface ValidationPluginProps {
  /**
   * Whether warnings fail synthesis as errors do.
   *
   * @default false
   */
  readonly strict?: boolean;

  /**
   * The cluster's Kubernetes version, such as `1.31`, in quotes; the oldest is 1.27.
   *
   * @default '1.34'
   * @format kubernetes-version
   */
  readonly kubernetesVersion?: string;

  /**
   * Whether the cluster is OpenShift, so that Tuned profiles are also judged against what its hosts and shipped profiles set.
   *
   * @default false
   */
  readonly openshift?: boolean;

  /**
   * Files or folders of CRDs. They replace our schemas for the kinds that they define, and add the others.
   *
   * @default - our own schemas
   */
  readonly crds?: string[];

  /**
   * JavaScript modules that export rules of your own.
   *
   * @default - none
   */
  readonly rules?: string[];
}

/** Checks everything that `cdk8s synth` writes, each file on its own. Name it under `validations:` in `cdk8s.yaml`. */
export class ValidationPlugin {
  private readonly settings: ValidationPluginProps;

  public constructor(props: ValidationPluginProps = {}) {
    this.settings = validateProps('cdk8s.yaml', 'ValidationPluginProps', props);
  }

  /**
   * Called by the cdk8s command line.
   *
   * @param context Its `ValidationContext`.
   */
  // eslint-disable-next-line @typescript-eslint/no-explicit-any -- the type belongs to cdk8s-cli, which is not a jsii package
  public async validate(context: any): Promise<void> {
    // eslint-disable-next-line @typescript-eslint/no-require-imports -- apps that only synthesize should not load the checker
    const { validateFiles } = require('./validation') as typeof import('./validation');
    await validateFiles(context as Parameters<typeof validateFiles>[0], this.settings);
  }
}
