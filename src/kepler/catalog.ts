import { BUILT_IN_PIPELINE, builtInRows, MODEL_DB_URL } from './model/built-in';
import { energySourceOf, readModelRows } from './model/csv';
import { ModelFilterSpec } from './model/filter';
import { ModelTable, PowerModel, tableOf } from './model/table';
import { downloadUrl } from './model/urls';
import { propsOf, validateProps } from '../cluster/props';

/** The power models among which a strategy chooses. */
export class ModelCatalog {
  /**
   * The 48 `BPFOnly` models of Kepler's pipeline `ec2-0.7.11`, which need no hardware counters.
   *
   * @param baseUrl the pipeline's folder in your mirror of kepler-model-db; by default, the one on GitHub
   */
  public static builtIn(baseUrl?: string): ModelCatalog {
    const url = baseUrlOf('builtIn', baseUrl ?? `${MODEL_DB_URL}/${BUILT_IN_PIPELINE}`);
    return new ModelCatalog(tableOf(builtInRows(), url, 'rapl-sysfs'));
  }

  /**
   * The models in a `<source>_AbsPower_model_metadata.csv` of kepler-model-db.
   *
   * @param path the file, which is read at once
   * @param baseUrl the pipeline's folder, below which each model is `<source>/AbsPower/<feature group>/<name>.zip`
   */
  public static fromCsv(path: string, baseUrl: string): ModelCatalog {
    const url = baseUrlOf('fromCsv', baseUrl);
    const rows = readModelRows(path);
    return new ModelCatalog(tableOf(rows, url, energySourceOf(path, rows)));
  }

  /** @internal */
  public readonly _table: ModelTable;

  private constructor(table: ModelTable) {
    this._table = table;
  }

  /** The columns that a `ModelFilter` may name. */
  public get columns(): string[] {
    return [...this._table.columns];
  }

  /** Every model. */
  public get models(): PowerModel[] {
    return this._table.entries.map(({ model }) => model);
  }
}

function baseUrlOf(factory: string, baseUrl: string): string {
  return downloadUrl(String(baseUrl), propsOf(`ModelCatalog.${factory}`, {}).get('baseUrl'), ['https', 'http', 'file']);
}

/** Inclusive bounds on a figure. */
export interface ModelFilterBounds {
  /**
   * The lowest value that passes.
   *
   * @default - no lower bound
   */
  readonly min?: number;

  /**
   * The highest value that passes.
   *
   * @default - no upper bound
   */
  readonly max?: number;
}

/** A condition on one column of a `ModelCatalog`. */
export class ModelFilter {
  /** The model's figure, such as `mae`, is within the bounds. */
  public static between(column: string, bounds: ModelFilterBounds): ModelFilter {
    return new ModelFilter({ test: 'between', column, ...bounds, values: [] });
  }

  /** Every item of the model's value, such as `features` or `trainer`, is one of these. */
  public static among(column: string, values: string[]): ModelFilter {
    return new ModelFilter({ test: 'among', column, values });
  }

  /** No item of the model's value is one of these. */
  public static excluding(column: string, values: string[]): ModelFilter {
    return new ModelFilter({ test: 'excluding', column, values });
  }

  /** The model's value, such as `model_name`, is this one. */
  public static equalTo(column: string, value: string): ModelFilter {
    return new ModelFilter({ test: 'equalTo', column, values: [value] });
  }

  /** @internal */
  public readonly _spec: ModelFilterSpec;

  private constructor(spec: ModelFilterSpec) {
    this._spec = validateProps(`ModelFilter.${spec.test}`, 'ModelFilterSpec', spec);
  }
}
