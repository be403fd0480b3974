import { CollectorExporter } from './exporter';
import { passedThrough, referredTo } from './factory';
import { CollectorReceiver } from './receiver';
import { ComponentFactory } from '../model/fragment';

/** Leads the data of some pipelines into others. */
export class CollectorConnector {
  /**
   * Any connector, in the collector's own format, where `${env:NAME}` is a variable and `$$` a dollar sign.
   *
   * @param id such as `span_metrics` or `forward/audit`
   */
  public static of(id: string, settings?: Record<string, unknown>): CollectorConnector {
    return new CollectorConnector(passedThrough('connectors', 'CollectorConnector.of', id, settings));
  }

  /** A connector that the collector's `config` defines. */
  public static fromConfig(id: string): CollectorConnector {
    return new CollectorConnector(referredTo('connectors', 'CollectorConnector.fromConfig', id));
  }

  /** The end that takes a pipeline's data. */
  public readonly asExporter: CollectorExporter;

  /** The end that feeds a pipeline. */
  public readonly asReceiver: CollectorReceiver;

  private constructor(factory: ComponentFactory) {
    this.asExporter = CollectorExporter._from(factory);
    this.asReceiver = CollectorReceiver._from(factory);
  }
}
