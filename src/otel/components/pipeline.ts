import { CollectorExporter } from './exporter';
import { checkedId } from './factory';
import { CollectorProcessor } from './processor';
import { CollectorReceiver } from './receiver';
import { Receiver } from '../../cluster/props';
import { PipelineFragment } from '../model/fragment';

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
export function pipelineFragment(collector: Receiver, id: string, pipeline: CollectorPipeline): PipelineFragment {
  const { receivers = [], processors = [], exporters } = pipeline;
  return {
    id: checkedId(collector, 'pipelines', id),
    receivers: receivers.map(({ _factory }) => _factory),
    processors: processors.map(({ _factory }) => _factory),
    exporters: exporters.map(({ _factory }) => _factory),
  };
}
