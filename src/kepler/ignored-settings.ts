import { ApiObject } from 'cdk8s';
import { IgnoredSetting } from './model/ignored';
import { Rule, Severity } from '../checks/engine/rule';
import { reportAtSynthesis } from '../synthesis/validation';

export const settingIgnored: Rule = {
  id: 'kepler-setting-ignored',
  severity: Severity.WARNING,
  why: 'A prop or a field of a Kepler file has no effect in the chosen release, or beside the other settings, so it is left out.',
};

export function reportIgnored(object: ApiObject, ignored: readonly IgnoredSetting[]): void {
  for (const { setting, reason, fix } of ignored) {
    const place = setting.line === undefined ? '' : ` (${setting.file}:${setting.line})`;
    const message = `is built without ${setting.location}${place}, because ${reason}`;
    reportAtSynthesis(object, settingIgnored, manifest => ({ at: manifest, message, fix }));
  }
}
