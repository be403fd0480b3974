import { basename } from 'node:path';
import { BUILT_IN_PIPELINE, builtInRows, MODEL_DB_URL } from './built-in';
import { readModelRows } from './csv';
import { ModelRow, ModelTable, PowerModel, tableOf } from './table';
import { InputError } from '../../document/error';
import { required } from '../../document/expect';
import { Field } from '../../kube/field';
import { expectDownloadUrl } from '../expect';

/** The power models among which a strategy chooses. */
export class ModelCatalog {
  /**
   * The 48 `BPFOnly` models of Kepler's pipeline `ec2-0.7.11`, which need no hardware counters.
   *
   * @param baseUrl the pipeline's folder in your mirror of kepler-model-db; by default, the one on GitHub
   */
  public static builtIn(baseUrl?: string): ModelCatalog {
    const url = expectBaseUrl('builtIn', baseUrl ?? `${MODEL_DB_URL}/${BUILT_IN_PIPELINE}`);
    return new ModelCatalog(tableOf(builtInRows(), url, 'rapl-sysfs'));
  }

  /**
   * The models in a `<source>_AbsPower_model_metadata.csv` of kepler-model-db.
   *
   * @param path the file, which is read at once
   * @param baseUrl the pipeline's folder, below which each model is `<source>/AbsPower/<feature group>/<name>.zip`
   */
  public static fromCsv(path: string, baseUrl: string): ModelCatalog {
    const url = expectBaseUrl('fromCsv', baseUrl);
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

function expectBaseUrl(factory: string, baseUrl: string): string {
  const field = Field.of({ baseUrl }, { file: `ModelCatalog.${factory}`, lineOf: () => undefined }).get('baseUrl');
  return required(field, url => expectDownloadUrl(url, ['https', 'http', 'file']), 'give the URL of the pipeline\'s folder');
}

/** Upstream puts the source in the file's name. In a renamed file, the columns of errors tell it. */
function energySourceOf(file: string, rows: readonly ModelRow[]): string {
  const [, named] = /^(acpi|rapl-sysfs|intel_rapl|rapl)_AbsPower/.exec(basename(file)) ?? [];
  if (named) return named;
  if (rows.some(row => row.has('package_mae'))) return 'rapl-sysfs';
  if (rows.some(row => row.has('platform_mae'))) return 'acpi';
  throw new InputError({ file }, 'does not tell whether its models estimate RAPL or ACPI power',
    'start its name with "rapl-sysfs_AbsPower" or "acpi_AbsPower"');
}
