import { ApiObject } from 'cdk8s';
import { IConstruct } from 'constructs';
import { imagesIn } from '../cluster/mirror';
import { isOurs, objectsIn } from '../cluster/objects';
import { clusterOf } from '../cluster/settings';
import { mirrored } from '../kube/image';
import { sortedEntries } from '../kube/json';
import { Manifest } from '../kube/manifest';

/** An image that the manifests run. */
export interface ContainerImage {
  /** The image in its own registry. */
  readonly source: string;

  /**
   * Its copy in the cluster's `registryMirror`, which the manifests name instead.
   *
   * @default - the manifests name `source`: there is no mirror, or `source` is in it
   */
  readonly mirrored?: string;
}

/** Lists the images that a cluster will pull, to copy them to a mirror or to scan them. */
export class ContainerImages {
  /**
   * The images of this library's objects in a scope, patches included, sorted and each once. Call it after the last construct is added.
   *
   * @param scope a construct, a chart, a `TargetCluster`, or the app for a whole fleet
   */
  public static of(scope: IConstruct): ContainerImage[] {
    const images = objectsIn(scope)
      .filter(isOurs)
      .flatMap(object => imagesIn(new Manifest(object.unmirrored())).map(({ image }) => withMirror(object, image)));
    const distinct = Object.fromEntries(images.map(image => [`${image.source} ${image.mirrored ?? ''}`, image]));
    return sortedEntries(distinct).map(([, image]) => image);
  }

  private constructor() {}
}

function withMirror(object: ApiObject, source: string): ContainerImage {
  const { registryMirror } = clusterOf(object);
  const copy = registryMirror === undefined ? source : mirrored(source, registryMirror);
  return copy === source ? { source } : { source, mirrored: copy };
}
