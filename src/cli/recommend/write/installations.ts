import { basename, dirname, join } from 'node:path';
import { isSynthesized, Workspace } from './workspace';
import { InputError } from '../../../document/error';
import { Field } from '../../../kube/field';
import { groupBy } from '../../../kube/json';
import { Workload } from '../../../rightsizing/model/recommendation';
import { Build, Release } from '../../gitops/build';
import { chartOfTemplate, isFile, isWithin, realPath } from '../../gitops/walk';

/** The values of one Helm release. */
export interface Installation {
  /** The last one wins. */
  readonly values: readonly Field[];

  /** Those of them that other releases get too. */
  readonly shared: readonly Field[];

  /** Unset for a values file that nothing in the repository refers to. */
  readonly build?: Build;
  mayHold(workload: Workload): boolean;
}

/** The releases of some builds, and the values files among `files` that no release has. */
export function installationsOf(builds: readonly Build[], files: readonly string[], workspace: Workspace): Installation[] {
  const uses = groupBy(workspace.builds.flatMap(releasesOf).flatMap(({ values }) => values), ({ root, file = '' }) =>
    root.get('kind').exists && root.get('apiVersion').exists ? undefined : realPath(file));
  const valuesFiles = files.filter(file => isValuesFile(file, workspace));
  const isShared = ({ file = '', parent }: Field): boolean =>
    !parent && ((uses.get(realPath(file))?.length ?? 0) > 1 || isBaseOfOthers(realPath(file), valuesFiles));

  const installed = builds.flatMap(build => releasesOf(build).map(({ at, values }): Installation => {
    const { name, namespace } = identityOf(at);
    const names = [name, ...values.map(each => each.get('fullnameOverride').text)];
    const mayHold = (workload: Workload): boolean =>
      (namespace ?? workload.namespace) === workload.namespace && isNamedAfter(names, workload);
    return { values, build, shared: values.filter(isShared), mayHold };
  }));
  const loose = valuesFiles.filter(file => !uses.has(file)).flatMap(file => valuesIn(file, workspace).map((values): Installation => {
    const names = namesAround(file, values, workspace);
    const mayHold = (workload: Workload): boolean => file === workspace.path || isNamedAfter(names, workload);
    return { values: [values], shared: [values].filter(isShared), mayHold };
  }));
  return [...installed, ...loose];
}

/** As `values.yaml` is of `values-prod.yaml`. */
function isBaseOfOthers(file: string, valuesFiles: readonly string[]): boolean {
  return /^values\.ya?ml$/.test(basename(file)) && valuesFiles.some(other => other !== file && isWithin(dirname(file), other));
}

/** Without those of a chart's dependencies, whose values are a part of that chart's. */
function releasesOf({ releases }: Build): Release[] {
  const all = new Set(releases.flatMap(({ values }) => values));
  return releases.filter(({ values }) => values.some(({ parent }) => !parent || !all.has(parent)));
}

/** As Flux, Argo CD and kustomize name a release. */
function identityOf(at: Field): { name?: string; namespace?: string } {
  const [spec, { name, namespace }] = [at.get('spec'), at.get('metadata').textMap() as Partial<Record<string, string>>];
  if (at.get('kind').text === 'HelmRelease') {
    return { name: spec.get('releaseName').text ?? name, namespace: spec.get('targetNamespace').text ?? namespace };
  }
  if (at.get('kind').text === 'Application') {
    const named = [spec.get('source'), ...spec.get('sources').items()].flatMap(source => source.get('helm', 'releaseName').text ?? []);
    return { name: named.at(0) ?? name, namespace: spec.get('destination', 'namespace').text };
  }
  return { name: at.get('releaseName').text ?? at.get('name').text, namespace: at.get('namespace').text };
}

function isValuesFile(file: string, workspace: Workspace): boolean {
  const isNamedSo = /values/i.test(`${basename(dirname(file))}/${basename(file)}`) && !file.endsWith('.schema.json');
  const isRead = workspace.builds.some(({ files, releases }) => releases.length === 0 && files.has(file));
  return (isNamedSo || file === workspace.path) && !isRead && chartOfTemplate(file) === undefined && !isSynthesized(file);
}

/** A file that only its name suggests may well be a template. */
function valuesIn(file: string, workspace: Workspace): Field[] {
  try {
    return workspace.open(file).documents.slice(0, 1).filter(values => !values.get('apiVersion').exists || !values.get('metadata').exists);
  } catch (error) {
    if (error instanceof InputError && file !== workspace.path) return [];
    throw error;
  }
}

/** What a release may be called, for all that a values file shows. */
function namesAround(file: string, values: Field, workspace: Workspace): Array<string | undefined> {
  const chart = join(dirname(file), 'Chart.yaml');
  return [
    ...['fullnameOverride', 'nameOverride'].map(key => values.get(key).text),
    isFile(chart) ? workspace.open(chart).documents.at(0)?.get('name').text : undefined,
    basename(dirname(file)),
    basename(file).replace(/[-_.]?values[-_.]?|\.?(?:ya?ml|json)$/gi, ''),
  ];
}

function isNamedAfter(names: ReadonlyArray<string | undefined>, workload: Workload): boolean {
  return names.some(name => name && `-${workload.name}-`.includes(`-${name}-`));
}
