/** What every preset takes. */
export interface CollectorPresetOptions {
  /**
   * The pipelines that it joins.
   *
   * @default - for a receiver, the pipeline named after its signal, or the only one of that signal; for a processor, all
   * @minItems 1
   */
  readonly pipelines?: string[];

  /**
   * More settings for its main component in the collector's own format, merged over the preset's.
   *
   * @default - none
   */
  readonly settings?: Record<string, unknown>;
}

/** What the preset for pod logs takes. */
export interface PodLogsPresetOptions extends CollectorPresetOptions {
  /**
   * Whether to keep its place in each file in a folder of the node, so that a restart loses no line.
   *
   * @default true
   */
  readonly checkpoints?: boolean;
}

/** What the preset for kubelet metrics takes. */
export interface KubeletMetricsPresetOptions extends CollectorPresetOptions {
  /**
   * Whether to accept a kubelet's certificate that the cluster did not sign, as on kind and most kubeadm clusters.
   *
   * @default false
   */
  readonly insecureSkipVerify?: boolean;
}
