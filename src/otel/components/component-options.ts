/** What every typed component takes. */
export interface CollectorComponentOptions {
  /**
   * What follows the slash in its id, to tell it from others of its type.
   *
   * @default - the id is the type alone
   */
  readonly name?: string;

  /**
   * More settings in the collector's own format, merged over the typed ones. Here `${env:NAME}` is a variable and `$$` a dollar sign.
   *
   * @default - none
   */
  readonly settings?: Record<string, unknown>;
}
