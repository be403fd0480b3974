export type Cell = string | number | readonly string[];

/** A model's values by column. It has every required column, and lacks the figures that were not measured. */
export type ModelRow = ReadonlyMap<string, Cell>;

export const REQUIRED_COLUMNS = ['model_name', 'features', 'mae', 'node_type', 'feature_group'];

export function typeOfColumn(column: string): 'number' | 'list' | 'text' {
  if (/^node_type$|(^|_)(map?e|mse|corr)(_val)?$/.test(column)) return 'number';
  return column === 'features' || column === 'fe_files' ? 'list' : 'text';
}

/** A pre-trained model of a node's power. */
export interface PowerModel {
  /** Such as `XgboostFitTrainer_0`: its trainer and its node type. */
  readonly name: string;

  /** The number of the machine on which it was trained. */
  readonly nodeType: number;

  /** The name of its set of inputs, such as `BPFOnly`. */
  readonly featureGroup: string;

  /** Its inputs. */
  readonly features: string[];

  /** Its mean absolute error in watts, on the machine on which it was trained. */
  readonly mae: number;

  /**
   * Its mean absolute error in per cent.
   *
   * @default - the catalogue does not give it
   */
  readonly mape?: number;

  /** What it was trained against: `rapl-sysfs` for the CPU and memory, `acpi` for the whole machine. */
  readonly energySource: string;

  /** Where the estimator downloads it. */
  readonly url: string;
}

export interface CatalogEntry {
  readonly model: PowerModel;
  readonly row: ModelRow;
}

export interface ModelTable {
  readonly columns: readonly string[];
  readonly entries: readonly CatalogEntry[];
}

export function tableOf(rows: readonly ModelRow[], baseUrl: string, energySource: string): ModelTable {
  const entries = rows.map(row => {
    const name = row.get('model_name') as string;
    const featureGroup = row.get('feature_group') as string;
    const model: PowerModel = {
      name,
      nodeType: row.get('node_type') as number,
      featureGroup,
      features: [...row.get('features') as string[]],
      mae: row.get('mae') as number,
      mape: row.get('mape') as number | undefined,
      energySource,
      url: `${baseUrl}/${energySource}/AbsPower/${featureGroup}/${name}.zip`,
    };
    return { model, row };
  });
  const columns = new Set<string>();
  for (const row of rows) for (const column of row.keys()) columns.add(column);
  return { columns: [...columns], entries };
}
