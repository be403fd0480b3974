import { passedThrough, referredTo } from './factory';
import { ComponentFactory } from '../model/fragment';

/** Something that runs beside the pipelines, such as an authenticator or a store. */
export class CollectorExtension {
  /**
   * Any extension, in the collector's own format, where `${env:NAME}` is a variable and `$$` a dollar sign.
   *
   * @param id such as `file_storage` or `basicauth/backend`
   */
  public static of(id: string, settings?: Record<string, unknown>): CollectorExtension {
    return new CollectorExtension(passedThrough('extensions', 'CollectorExtension.of', id, settings));
  }

  /** An extension that the collector's `config` defines. */
  public static fromConfig(id: string): CollectorExtension {
    return new CollectorExtension(referredTo('extensions', 'CollectorExtension.fromConfig', id));
  }

  /** @internal */
  public readonly _factory: ComponentFactory;

  private constructor(factory: ComponentFactory) {
    this._factory = factory;
  }
}
