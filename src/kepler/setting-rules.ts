import { ApiObject } from 'cdk8s';
import { Rule, Severity } from '../checks/engine/rule';
import { Field } from '../kube/field';
import { reportAtSynthesis } from '../synthesis/validation';

export const settingIgnored: Rule = {
  id: 'kepler-setting-ignored',
  severity: Severity.WARNING,
  why: 'A prop or a field of a Kepler file has no effect in the chosen release, or beside the other settings, so it is left out.',
};

/** Rules on what a Kepler construct was asked for and its manifests do not show. */
export const keplerSettingRules: readonly Rule[] = [settingIgnored];

/** A setting that was given and changes nothing. */
export interface IgnoredSetting {
  readonly setting: Field;

  /** Follows "because". */
  readonly reason: string;
  readonly fix: string;
}

export function reportIgnored(object: ApiObject, ignored: readonly IgnoredSetting[]): void {
  for (const { setting, reason, fix } of ignored) {
    const place = setting.line === undefined ? '' : ` (${setting.file}:${setting.line})`;
    const message = `is built without ${setting.location}${place}, because ${reason}`;
    reportAtSynthesis(object, settingIgnored, manifest => ({ at: manifest, message, fix }));
  }
}
