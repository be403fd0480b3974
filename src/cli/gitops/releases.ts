import { basename, join } from 'node:path';
import { Applications, ARGO_APPLICATION, sourcesOf } from './applications';
import { Release } from './build';
import { Cluster, isA } from './cluster';
import { Files } from './files';
import { documentsInText, Kustomization } from './kustomization';
import { Field } from '../../kube/field';
import { Manifest } from '../../kube/manifest';
import { resolveScalar } from '../../kube/scalars';

export const HELM_RELEASE = 'HelmRelease.helm.toolkit.fluxcd.io';

/** Values, or `undefined` for a source of them that is not here. */
type Values = Array<Field | undefined>;

/** Finds the Helm charts that are installed, and their values. */
export class Releases {
  public constructor(private readonly files: Files, private readonly applications: Applications) {}

  public of(object: Manifest, cluster: Cluster): Release[] {
    if (isA(object, HELM_RELEASE)) return [this.ofFlux(object, cluster)];
    return isA(object, ARGO_APPLICATION) ? sourcesOf(object).flatMap(source => this.ofArgo(object, source)) : [];
  }

  /** The `helmCharts` of a kustomization. */
  public in(kustomization: Kustomization): Release[] {
    return kustomization.list('helmCharts').map(entry => {
      const names = [entry.get('valuesFile'), ...entry.get('additionalValuesFiles').items()].flatMap(({ text }) => text ?? []);
      const [first = [], ...others] = names.map(name => this.valuesIn(this.files.below(kustomization.folder, name)));
      return releaseOf(entry, entry.get('name').text, entry.get('version').scalar, [...first, entry.get('valuesInline'), ...others.flat()]);
    });
  }

  /** A chart in the tree, and those that it depends on, which get their part of its values. */
  public ofChart(folder: string, at: Field | undefined, given: Values): Release[] {
    const [chart] = this.files.documents(join(folder, 'Chart.yaml'));
    if (!chart) return [];
    const defaults = join(folder, 'values.yaml');
    const values = [...this.files.has(defaults) ? this.valuesIn(defaults) : [], ...given];
    const dependencies = chart.get('dependencies').items().map(entry => {
      const { name, alias = name, version } = entry.textMap();
      return releaseOf(at ?? entry, name, version, values.map(each => each?.get(alias)));
    });
    // Under another name, so that a chart is not taken for the published one that it wraps.
    return [releaseOf(at ?? chart, `./${basename(folder)}`, undefined, values), ...dependencies];
  }

  private ofFlux(object: Manifest, cluster: Cluster): Release {
    const { spec } = object;
    const source = cluster.find(spec.get('chartRef'), object)?.spec;
    const chart = source ?? spec.get('chart', 'spec');
    const referred = spec.get('valuesFrom').items().flatMap((reference): Values => {
      const holder = cluster.find(reference, object);
      const { valuesKey = 'values.yaml', targetPath } = reference.textMap() as Partial<Record<string, string>>;
      const text = holder?.kind === 'ConfigMap' ? holder.get('data', valuesKey) : undefined;
      if (targetPath !== undefined) return [valueAt(reference, targetPath, text?.text ?? '{{ from the cluster }}')];
      return [text && documentsInText(text).at(0)];
    });
    const name = chart.get('chart').text ?? chart.get('url').text ?? spec.get('chartRef', 'name').text;
    const version = chart.get('version').scalar ?? chart.get('ref', 'tag').scalar;
    const fromChart = chart.get('valuesFiles').exists ? [undefined] : [];
    return releaseOf(object, name && basename(name), version, [...fromChart, ...referred, spec.get('values')]);
  }

  private ofArgo(object: Manifest, source: Field): Release[] {
    const [helm, path] = [source.get('helm'), source.get('path').text];
    const folder = path === undefined ? undefined : this.applications.pathIn(source, path);
    const isLocal = folder !== undefined && this.files.has(join(folder, 'Chart.yaml'));
    if (!isLocal && !source.get('chart').exists && !helm.exists) return [];

    const fileFor = (name: string): string | undefined => {
      const [, reference, below] = /^\$([^/]+)\/(.*)$/.exec(name) ?? [];
      const holder = reference === undefined ? undefined : sourcesOf(object).find(other => other.get('ref').text === reference);
      return holder ? this.applications.pathIn(holder, below) : folder && this.files.below(folder, name);
    };
    const values = [
      ...helm.get('valueFiles').texts().flatMap(name => this.valuesIn(fileFor(name))),
      ...helm.get('valuesObject').exists ? [helm.get('valuesObject')] : documentsInText(helm.get('values')),
      ...helm.get('parameters').items().map(parameter => {
        const { name = '', value = '' } = parameter.textMap();
        return valueAt(parameter, name, parameter.get('forceString').boolean ? value : resolveScalar(value, 'collector'));
      }),
      ...helm.get('fileParameters').exists ? [undefined] : [],
    ];
    if (isLocal) return this.ofChart(folder, object, values);
    const name = source.get('chart').text ?? (path === '.' ? source.get('repoURL').text : path);
    return [releaseOf(object, name && basename(name), source.get('targetRevision').scalar, values)];
  }

  private valuesIn(file: string | undefined): Values {
    return file !== undefined && this.files.has(file) ? this.files.required(file).slice(0, 1) : [undefined];
  }
}

function releaseOf(at: Field, chart: string | undefined, version: string | undefined, values: Values): Release {
  const seen = values.flatMap(each => each?.isMap ? each : []);
  return { at, chart: chart ?? '', version, values: seen, complete: !values.includes(undefined) };
}

/** As with `--set a.b=value`. One that reaches into a list counts as not seen. */
function valueAt(at: Field, path: string, value: unknown): Field | undefined {
  if (path.includes('[')) return undefined;
  return at.embed(path.split(/(?<!\\)\./).reduceRight((inner, key) => ({ [key.replaceAll('\\', '')]: inner }), value));
}
