import { ApiObjectMetadata, Chart } from 'cdk8s';
import { Construct } from 'constructs';
import { checkFormat, checkLabelKey, checkLabelValue } from './foreign-props';
import { propsOf, validateProps } from './props';
import { refuse } from '../document/error';
import { Field } from '../kube/field';
import { isDnsSubdomain, isServiceName, kebabCase, LONGEST_LABEL, shortHash } from '../kube/names';
import { show } from '../kube/wording';

/** What every construct takes. */
export interface ResourceProps {
  /**
   * The name, namespace, labels and annotations of the construct's objects.
   * The name is the stem from which the names of its other objects derive.
   *
   * @default - the construct's id in kebab case, in the chart's namespace
   */
  readonly metadata?: ApiObjectMetadata;
}

export interface IdentityOptions {
  /** The value of `app.kubernetes.io/name`. */
  readonly application: string;
  readonly metadata?: ApiObjectMetadata;

  /** Accepts any DNS subdomain as the name, for a construct that derives no Service from it. */
  readonly anyObjectName?: boolean;
}

/** The names and labels of one construct's objects. Nothing here depends on where the construct stands in the tree. */
export class Identity {
  public readonly name: string;

  /** The namespace that the user or the chart gave, if any. */
  public readonly declaredNamespace?: string;

  /** RBAC subjects and addresses need a namespace, so this falls back to `default`. */
  public readonly namespace: string;

  private readonly given: ApiObjectMetadata;

  public constructor(owner: Construct, private readonly options: IdentityOptions) {
    const { metadata = {} } = validateProps(owner, 'ResourceProps', { metadata: options.metadata });
    const at = propsOf(owner, { metadata }).get('metadata');
    for (const [key, value] of Object.entries(metadata.labels ?? {})) {
      checkLabelKey(key, at.get('labels'));
      checkLabelValue(value, at.get('labels', key));
    }
    for (const key of Object.keys(metadata.annotations ?? {})) checkLabelKey(key.toLowerCase(), at.get('annotations'));
    this.given = metadata;
    this.name = nameOf(owner, at.get('name'), options.anyObjectName ?? false);
    this.declaredNamespace = metadata.namespace ?? Chart.of(owner).namespace;
    this.namespace = this.declaredNamespace ?? 'default';
    checkFormat(this.namespace, 'namespace', at.get('namespace'));
  }

  /** The construct's name with a suffix, short enough for a Service and a label value. */
  public nameFor(suffix?: string): string {
    return fitted(suffix === undefined ? this.name : `${this.name}-${suffix}`);
  }

  /** For cluster-scoped objects. A namespace has no dots, so no two pairs give the same name. */
  public clusterNameFor(suffix?: string): string {
    return `${this.namespace}.${this.nameFor(suffix)}`;
  }

  /** The labels that select one component's pods. Selectors are immutable, so these never change. */
  public selector(component: string): Record<string, string> {
    return {
      'app.kubernetes.io/name': this.options.application,
      'app.kubernetes.io/instance': this.nameFor(),
      'app.kubernetes.io/component': component,
    };
  }

  /** The metadata of one of a component's objects: the user's, with our labels and the given fields over it. */
  public metadata(component: string, own: ApiObjectMetadata = {}): ApiObjectMetadata {
    return {
      ...this.given,
      name: this.nameFor(),
      namespace: this.namespace,
      ...own,
      labels: { ...this.given.labels, ...this.selector(component), ...own.labels },
      annotations: { ...this.given.annotations, ...own.annotations },
    };
  }
}

function fitted(name: string): string {
  if (name.length <= LONGEST_LABEL) return name;
  const hash = shortHash(name);
  return `${name.slice(0, LONGEST_LABEL - hash.length - 1).replace(/[-.]+$/, '')}-${hash}`;
}

function nameOf(owner: Construct, given: Field, anyObjectName: boolean): string {
  const name = given.text ?? fitted(kebabCase(owner.node.id));
  if (anyObjectName ? isDnsSubdomain(name) : isServiceName(name)) return name;
  const form = anyObjectName
    ? 'up to 253 lower-case letters, digits, and inner hyphens or dots'
    : 'up to 63 lower-case letters, digits and inner hyphens, starting with a letter';
  return given.exists
    ? refuse(given, `is ${show(name)}, which Kubernetes refuses here`, `use ${form}`)
    : refuse(given, `is missing, and the id ${show(owner.node.id)} gives no valid name`, `set it to ${form}`);
}
