// The arguments of static methods, as interfaces for `validateProps`.
import type { k8s } from 'cdk8s-plus-27';

export interface TunedProfileReference {
  /** @format tuned-profile */
  readonly profileName: string;
}

export interface TunedNodesArguments {
  readonly selector?: k8s.LabelSelector;

  /**
   * @keyFormat label-key
   * @format label-value
   */
  readonly labels?: Record<string, string>;
}

export interface TunedSectionArguments {
  /** @format tuned-word */
  readonly plugin: string;
  readonly settings?: Record<string, string>;
}
