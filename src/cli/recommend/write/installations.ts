import { basename, dirname, join } from 'node:path';
import { filesIn, isSynthesized, Workspace } from './workspace';
import { InputError } from '../../../document/error';
import { Field } from '../../../kube/field';
import { groupBy } from '../../../kube/json';
import { Workload } from '../../../rightsizing/model/recommendation';
import { Build, Release } from '../../gitops/build';
import { repositoryOf } from '../../gitops/files';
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
  const releases = workspace.builds.flatMap(releasesOf);
  const identities = releases.map(({ at }) => identityOf(at));
  const uses = groupBy(releases.flatMap(({ values }) => values), placeOf);
  const used = new Set(releases.flatMap(({ values }) => values).map(({ file = '' }) => realPath(file)));
  const valuesFiles = files.filter(file => isValuesFile(file, workspace));
  const around = repositoryOf(workspace.path) ?? (isFile(workspace.path) ? dirname(workspace.path) : workspace.path);
  const others = valuesFiles.length > 0 ? filesIn(around).filter(file => isValuesFile(file, workspace)) : [];
  const isShared = (values: Field): boolean =>
    (uses.get(placeOf(values))?.length ?? 0) > 1 || (!values.parent && isBaseOfOthers(placeOf(values), others));

  const installed = builds.flatMap(build => releasesOf(build).map(({ at, values }): Installation => {
    const { name, namespace } = identityOf(at);
    const names = [name, ...values.map(each => each.get('fullnameOverride').text)];
    // The workloads of the release `web-admin` are not those of `web`.
    const longer = identities.filter(other => other.namespace === namespace && other.name?.startsWith(`${name}-`)).map(other => other.name);
    const mayHold = (workload: Workload): boolean =>
      (namespace ?? workload.namespace) === workload.namespace && isNamedAfter(names, workload) && !isNamedAfter(longer, workload);
    return { values, build, shared: values.filter(isShared), mayHold };
  }));
  const loose = valuesFiles.filter(file => !used.has(file)).flatMap(file => valuesIn(file, workspace).map((values): Installation => {
    const names = namesAround(file, values, workspace);
    const mayHold = (workload: Workload): boolean => file === workspace.path || isNamedAfter(names, workload);
    return { values: [values], shared: [values].filter(isShared), mayHold };
  }));
  return [...installed, ...loose];
}

/** A file of values, or the line at which an object holds them. */
function placeOf({ file = '', line, parent }: Field): string {
  return parent ? `${realPath(file)}:${line}` : realPath(file);
}

/** As `values.yaml` is of `values-prod.yaml`, and that of the chart `web` is of `prod/web/values.yaml` or `prod/web-values.yaml`. */
function isBaseOfOthers(file: string, valuesFiles: readonly string[]): boolean {
  const folder = dirname(file);
  const isForChart = (other: string): boolean => isFile(join(folder, 'Chart.yaml')) && namesOfFile(other).includes(basename(folder));
  return /^values\.ya?ml$/.test(basename(file))
    && valuesFiles.some(other => other !== file && (isWithin(folder, other) || isForChart(other)));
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
  return (isNamedSo || file === workspace.path) && chartOfTemplate(file) === undefined && !isSynthesized(file)
    && !workspace.builds.some(({ files, releases }) => releases.length === 0 && files.has(file));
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
    ...namesOfFile(file),
  ];
}

function namesOfFile(file: string): string[] {
  return [basename(dirname(file)), basename(file).replace(/[-_.]?values[-_.]?|\.?(?:ya?ml|json)$/gi, '')];
}

function isNamedAfter(names: ReadonlyArray<string | undefined>, workload: Workload): boolean {
  return names.some(name => name && `-${workload.name}-`.includes(`-${name}-`));
}
