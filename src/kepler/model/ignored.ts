import { Field } from '../../kube/field';

/** A setting that was given and changes nothing. */
export interface IgnoredSetting {
  readonly setting: Field;

  /** Follows "because". */
  readonly reason: string;
  readonly fix: string;
}
