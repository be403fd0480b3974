import { ConfigReading } from './config-sources';
import { ManifestSet, Target } from '../../../checks/engine/manifest-set';
import { Field } from '../../../kube/field';
import { Manifest } from '../../../kube/manifest';

export interface LoneConfigProps {
  /** What holds the config. */
  readonly object: Manifest;
  readonly reading: ConfigReading;
  readonly image?: string;

  /** Whether something unseen may add to it, so that it proves nothing. */
  readonly mayBePart?: boolean;

  /** Whether the user wrote a field. A chart's own choices draw no advice. */
  readonly isWritten?: (field: Field) => boolean;
}

/** A collector's config whose pod is not seen, as the rules take it: a cluster with that collector alone. */
export class LoneConfig extends ManifestSet {
  public constructor(public readonly props: LoneConfigProps, target: Target) {
    super([], target);
  }
}
