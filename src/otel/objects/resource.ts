import { ApiObject, ApiObjectMetadata, JsonPatch } from 'cdk8s';
import { Construct } from 'constructs';
import type { OpenTelemetryCollectorSpec } from '../../../imports/opentelemetry.generated';
import { emitRaw, lazy } from '../../cluster/objects';
import { Field, pathOf } from '../../kube/field';
import { embeddedText } from '../../kube/yaml-writer';
import { CollectorApiVersion } from '../model/enums';
import { Settings } from '../model/settings';
import { ResourceSpec } from '../model/spec';

/** Fails to compile if we write a field that the resource does not have. */
type KnownFields<Spec> = keyof Spec extends keyof OpenTelemetryCollectorSpec ? Spec : never;

/** An `OpenTelemetryCollector`. */
export class CollectorResource {
  public readonly object: ApiObject;
  private readonly keptNulls = new Set<string>();

  public constructor(
    scope: Construct,
    id: string,
    apiVersion: CollectorApiVersion,
    metadata: ApiObjectMetadata,
    spec: () => KnownFields<ResourceSpec>,
  ) {
    const old = apiVersion === CollectorApiVersion.V1ALPHA1;
    this.object = emitRaw(scope, id, {
      apiVersion,
      kind: 'OpenTelemetryCollector',
      metadata,
      spec: lazy(() => (old ? asV1alpha1(spec()) : spec())),
    });
  }

  /** cdk8s drops null values before it applies patches, so a patch puts back each one that a component's settings hold. */
  public keepNulls(config: Settings): void {
    if (this.object.apiVersion === CollectorApiVersion.V1ALPHA1.valueOf()) return;
    for (const pointer of pointersToNulls(Field.of({ spec: { config } }))) {
      if (!this.keptNulls.has(pointer)) this.object.addJsonPatch(JsonPatch.add(pointer, null));
      this.keptNulls.add(pointer);
    }
  }
}

/** A JSON pointer, from the top of the document, to each null that a map at or below a field holds. */
export function pointersToNulls(field: Field): string[] {
  return field.leaves()
    .filter(({ value, parent }) => value === null && parent?.isMap)
    .map(leaf => ['', ...pathOf(leaf)].map(key => String(key).replaceAll('~', '~0').replaceAll('/', '~1')).join('/'));
}

function asV1alpha1({ daemonSetUpdateStrategy, ...spec }: ResourceSpec): object {
  return { ...spec, updateStrategy: daemonSetUpdateStrategy, managementState: 'managed', config: embeddedText(spec.config) };
}
