import { ComponentKind, Distribution, REMOVED, RENAMED, SHIPPED } from './component-table';
import { parseImage } from '../../../kube/image';
import { Version } from '../../../kube/version';

/** A type that changed its name. The former name still works. */
export interface Rename {
  readonly former: string;
  readonly present: string;

  /** The first release that knows the present name. */
  readonly since: string;
}

/** From the smallest to the largest. */
export const DISTRIBUTIONS: readonly Distribution[] = ['core', 'k8s', 'contrib'];

/** The user of the official images. */
export const IMAGE_USER = 10001;

const BY_IMAGE_NAME = new Map<string, Distribution>([
  ['opentelemetry-collector', 'core'],
  ['opentelemetry-collector-k8s', 'k8s'],
  ['opentelemetry-collector-contrib', 'contrib'],
]);

const RENAMES = new Map(Object.entries(RENAMED).flatMap(([kind, renames]) =>
  Object.entries(renames).flatMap(([former, [present, since]]) =>
    [former, present].map((name): [string, Rename] => [`${kind}/${name}`, { former, present, since }]))));

/** The distribution of an official image, in its own registry or a mirror. */
export function distributionOf(image: string | undefined): Distribution | undefined {
  const reference = parseImage(image);
  const distribution = BY_IMAGE_NAME.get(reference?.name ?? '');
  // Vendors publish builds of their own as plain `opentelemetry-collector`, so there the folder must fit too.
  const official = /(^|\/)(otel|opentelemetry-collector-releases)\/[^/]+$/.test(reference?.path ?? '');
  return distribution === 'core' && !official ? undefined : distribution;
}

/** The rename that a type took part in, under either of its names. */
export function renameOf(kind: ComponentKind, type: string): Rename | undefined {
  return RENAMES.get(`${kind}/${type}`);
}

/** The present name of a type: `k8s_attributes` for `k8sattributes`. */
export function canonicalType(kind: ComponentKind, type: string): string {
  return renameOf(kind, type)?.present ?? type;
}

/** The name that a release prefers for a type. For an unknown release it is the former one, which all of them know. */
export function typeNameIn(kind: ComponentKind, type: string, version: Version | undefined): string {
  const rename = renameOf(kind, type);
  if (!rename) return type;
  return version?.atLeast(rename.since) ? rename.present : rename.former;
}

/** Whether a distribution has a type, under either name, at `TABLE_VERSION`. */
export function ships(distribution: Distribution, kind: ComponentKind, type: string): boolean {
  return SHIPPED[distribution][kind].has(canonicalType(kind, type));
}

/** The first release without a type that contrib once had. */
export function removedIn(kind: ComponentKind, type: string): string | undefined {
  return Object.hasOwn(REMOVED[kind], type) ? REMOVED[kind][type] : undefined;
}
