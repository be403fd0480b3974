import { InputError } from '../../document/error';
import { Field } from '../../kube/field';
import { Manifest } from '../../kube/manifest';
import { Violation } from '../../kube/violation';

/** What a folder or a file deploys. */
export interface Tree {
  readonly builds: readonly Build[];

  /** The YAML that is no Kubernetes object, and that no build reads. */
  readonly documents: readonly Field[];
  readonly skipped: readonly Skipped[];
  readonly unreadable: readonly InputError[];

  /** Whether the user left a file out. A build may read it all the same. */
  isExcluded(file: string): boolean;
}

/** Objects that are applied together. */
export interface Build {
  /** Its folder, or the reference of the object that asks for it. */
  readonly name: string;

  /** `files` are loose ones, which nothing joins. A `template` is what another object holds. */
  readonly kind: 'kustomization' | 'flux' | 'argo' | 'files' | 'template';

  /** The folder of its topmost kustomization file. */
  readonly folder?: string;

  /** The Flux Kustomization or Argo CD Application. */
  readonly application?: Manifest;

  /** As they are applied. Each field has the file and the line that set it. */
  readonly objects: readonly Manifest[];

  /** Whether it is one file that the user named or piped in, which is taken to hold no placeholders. */
  readonly isRendered?: boolean;

  /** The real paths of the files that it is made of. */
  readonly files: ReadonlySet<string>;
  readonly releases: readonly Release[];

  /** The objects that something will yet change or complete, such as a patch that could not be applied. */
  readonly unfinished: ReadonlySet<Manifest>;

  /** What is left in the objects of variables whose values only the cluster knows, such as `${DOMAIN}`. */
  readonly unresolved: ReadonlySet<string>;

  /** Where Flux's substitution destroys a value. */
  readonly faults: readonly Violation[];
}

/** A Helm chart and its values. */
export interface Release {
  /** What installs it. */
  readonly at: Field;
  readonly chart: string;
  readonly version?: string;

  /** The last one wins. */
  readonly values: readonly Field[];

  /** Whether these are all of its values. */
  readonly complete: boolean;
}

export const REASONS = {
  'no-kustomize': 'judged without their patches, since neither kustomize nor kubectl is on the PATH',
  'build-failed': 'kustomizations that do not build; their files are judged as written',
  'missing': 'named by a kustomization, but not there',
  'remote': 'remote bases, and paths that this repository lacks; nothing is fetched',
  'plugin': 'plugins and generators, which are never run',
  'component': 'kustomize components that nothing uses',
  'chart': 'Helm charts; pipe in "helm template"',
  'values': 'Helm values or parts of a collector\'s config, whose rest is not known',
  'template': 'templates, which mean nothing until they are rendered',
  'variable': 'values that hold a placeholder, or a variable that only the cluster knows',
  'partial': 'partial objects, such as patches and the assertions of tests',
  'namesake': 'judged apart from their neighbours, since another file has an object of the same name',
  'encrypted': 'objects that SOPS encrypted',
  'excluded': 'left out with --exclude',
};

/** Something that was not judged, or only in part. */
export interface Skipped {
  readonly reason: keyof typeof REASONS;
  readonly file: string;
  readonly line?: number;
  readonly detail?: string;
}

export function skippedAt({ file = '', line }: Field, reason: Skipped['reason'], detail?: string): Skipped {
  return { reason, file, line, detail };
}

/** A build of objects as they stand. */
export function buildOf(parts: Pick<Build, 'name' | 'kind' | 'objects'> & Partial<Build>): Build {
  return { files: new Set(), releases: [], unfinished: new Set(), unresolved: new Set(), faults: [], ...parts };
}
