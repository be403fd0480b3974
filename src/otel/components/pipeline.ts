import { CollectorExporter } from './exporter';
import { CollectorProcessor } from './processor';
import { CollectorReceiver } from './receiver';
import { expectId, ComponentFactory } from './factory';
import { expectInstance } from '../../cluster/instance';
import { refuse } from '../../document/error';
import { expectList, expectMap, required } from '../../document/expect';
import { Field } from '../../kube/field';
import { PipelineFragment } from '../model/config-builder';
import { PIPELINE_ROLES } from '../model/facts/components';

/** The way that one signal takes through a collector. */
export interface CollectorPipeline {
  /**
   * Where the data comes from.
   *
   * @default - only what presets and `scrape()` add
   */
  readonly receivers?: CollectorReceiver[];

  /**
   * What is done to it, in this order. A memory limiter goes first unless one is listed.
   *
   * @default - only the memory limiter
   */
  readonly processors?: CollectorProcessor[];

  /** Where it goes. Each exporter gets all of it. */
  readonly exporters: CollectorExporter[];
}

/** @internal */
export function expectPipeline(id: string, pipeline: Field): PipelineFragment {
  required(pipeline, field => expectMap(field, PIPELINE_ROLES), 'give its receivers and exporters');
  if (!pipeline.get('exporters').exists) refuse(pipeline.get('exporters'), 'is missing', 'say where the data goes');
  const factories = (role: string, type: { prototype: { _factory: ComponentFactory }; name: string }): ComponentFactory[] =>
    expectList(pipeline.get(role))?.map(item => expectInstance(item, type)._factory) ?? [];
  return {
    id: expectId(pipeline, id),
    receivers: factories('receivers', CollectorReceiver),
    processors: factories('processors', CollectorProcessor),
    exporters: factories('exporters', CollectorExporter),
  };
}
