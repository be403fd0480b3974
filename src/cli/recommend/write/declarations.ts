import { Obstacle, Setting } from './settings';
import { Edit } from '../../../document/yaml-file';
import { Field } from '../../../kube/field';
import { groupBy } from '../../../kube/json';
import { Manifest } from '../../../kube/manifest';
import { Recommendation } from '../../../rightsizing/model/recommendation';
import { identitiesOf, sizedContainersOf } from '../../../rightsizing/model/sizes-file';
import { Build } from '../../gitops/build';

/** Where a container's size is declared. */
export interface Declaration {
  readonly recommendation: Recommendation;

  /** The file or the build, for a message. */
  readonly where: string;

  /** Of a manifest, its file, and whether a kustomization lies over that. */
  readonly file?: string;
  readonly hasOverlay?: boolean;

  /** The resources as they would be applied. */
  readonly declared: Field;

  /** The ways in which to write settings, the best first. */
  waysToWrite(settings: readonly Setting[]): Array<Way | Obstacle>;
}

export interface Way {
  readonly edits: readonly Edit[];

  /** A patch to add to a list, and the name by which it finds its object. */
  readonly patch?: { readonly list: Field; readonly target: PatchTarget };

  /** What a build must then yield. Unset where the edited file is applied as it stands. */
  readonly effect?: { readonly build: Build; readonly edits: readonly Edit[] };
}

export interface PatchTarget {
  readonly kind: string;
  readonly name: string;
  readonly namespace?: string;
}

/** A container in a manifest, and the recommendation for it. */
export interface Match {
  readonly recommendation: Recommendation;
  readonly object: Manifest;
  readonly resources: Field;
}

export function editsOf(resources: Field, settings: readonly Setting[]): Edit[] {
  return settings.map(({ side, resource, quantity }) => ({ at: resources.get(side, resource), value: quantity }));
}

/** An object without a namespace matches in each one for which no other object declares that workload. */
export function matchesOf(recommendations: readonly Recommendation[], objects: readonly Manifest[]): Match[] {
  const named = objects.flatMap(object => identitiesOf(object).map(({ kind, name }) => ({ object, key: `${kind}/${name}` })));
  const byName = groupBy(named, ({ key }) => key);
  return recommendations.flatMap(recommendation => {
    const { kind, name, namespace, container } = recommendation;
    const candidates = groupBy(byName.get(`${kind}/${name}`) ?? [], ({ object }) => object.namespace);
    return (candidates.get(namespace) ?? candidates.get(undefined) ?? []).flatMap(({ object }) => {
      const resources = sizedContainersOf(object).get(container)?.get('resources');
      return resources ? [{ recommendation, object, resources }] : [];
    });
  });
}

/** A declaration that takes no change. */
export function blocked(recommendation: Recommendation, where: string, declared: Field, obstacle: Obstacle): Declaration {
  return { recommendation, where, declared, waysToWrite: () => [obstacle] };
}

/** Of a match whose object has no namespace, why it cannot be told for which of several it is meant. */
export function rivalsOf(matches: readonly Match[]): (match: Match) => Obstacle | undefined {
  const byObject = groupBy(matches, ({ object }) => object);
  return ({ object }) => {
    const namespaces = new Set(byObject.get(object)?.map(({ recommendation }) => recommendation.namespace));
    if (namespaces.size === 1) return undefined;
    return `has no namespace in its manifest, and runs in ${namespaces.size}; choose one with --namespace`;
  };
}
