import { CollectorConnector } from './connector';
import { CollectorExporter } from './exporter';
import { CollectorProcessor } from './processor';
import { CollectorReceiver } from './receiver';

/** The arguments of `addReceiver` and its like, to be validated. */
export interface CollectorAdditions {
  readonly receivers?: CollectorReceiver[];
  readonly processors?: CollectorProcessor[];
  readonly exporters?: CollectorExporter[];
  readonly connectors?: CollectorConnector[];
  readonly pipelines?: string[];
  readonly sources?: string[];
  readonly destinations?: string[];
}
