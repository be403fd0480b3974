// The arguments of Env's factories, for `validateProps`.

export interface EnvText {
  readonly value: string;
}

export interface EnvKey {
  /** @format object-name */
  readonly name: string;

  /** @format data-key */
  readonly key: string;
}

export interface EnvField {
  /**
   * @pattern ^(metadata\.(name|namespace|uid|(labels|annotations)\['[^']+'\])|spec\.(nodeName|serviceAccountName)|status\.(host|pod)IPs?)$
   * @title field that a variable can hold
   * @fix use one such as metadata.name, metadata.labels['team'], spec.nodeName or status.podIP
   */
  readonly fieldPath: string;
}
