import { CHART } from './defaults';
import { HelmConfigValues } from './values';
import { Field } from '../../../kube/field';
import { LONGEST_LABEL } from '../../../kube/names';

/** What the chart's named templates give. */
export interface ReleaseNames {
  readonly name: string;
  readonly fullname: string;
  readonly namespace: string;
  readonly serviceAccountName: string;
}

/** As much of a release as its config depends on. */
export interface ConfiguredRelease extends ReleaseNames {
  readonly values: HelmConfigValues;
}

export function namesOf(values: Field, releaseName: string, releaseNamespace: string): ReleaseNames {
  const fitted = (text: string): string => text.slice(0, LONGEST_LABEL).replace(/-$/, '');
  const name = values.get('nameOverride').text || CHART.Name;
  const override = values.get('fullnameOverride').text;
  const fullname = fitted(override || (releaseName.includes(name) ? releaseName : `${releaseName}-${name}`));
  const namespace = values.get('namespaceOverride').text || releaseNamespace;
  const account = values.get('serviceAccount');
  const serviceAccountName = account.get('name').text || (account.get('create').boolean === false ? 'default' : fullname);
  return { name: fitted(name), fullname, namespace, serviceAccountName };
}
