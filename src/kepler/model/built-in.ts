// Figures of the BPFOnly models of the pipeline ec2-0.7.11, measured by the Kepler project and published in
// github.com/sustainable-computing-io/kepler-model-db at commit 3bb4d645 (Apache-2.0).
import { Cell, ModelRow } from './table';

/** A model is a pickle, and so runs code when it is loaded. A branch could change under us. */
const COMMIT = '3bb4d645243226603b052938f653f94f1ff50878';

export const MODEL_DB_URL = `https://raw.githubusercontent.com/sustainable-computing-io/kepler-model-db/${COMMIT}/models/v0.7`;
export const BUILT_IN_PIPELINE = 'ec2-0.7.11';

const FIGURES = ['node_type', 'mae', 'mape', 'package_mae', 'package_mape', 'dram_mae', 'dram_mape'];

const TRAINERS: Record<string, { modelClass: string; figures: number[][] }> = {
  ExponentialRegressionTrainer: {
    modelClass: 'curvefit',
    figures: [
      [0, 65.3, 18.15, 65.3, 61.74, 3.88, 18.15],
      [4, 90.48, 11.04, 90.48, 58.23, 2.03, 11.04],
      [5, 66.28, 0.54, 66.28, 38.14, 0.17, 0.54],
    ],
  },
  GradientBoostingRegressorTrainer: {
    modelClass: 'scikit',
    figures: [
      [0, 39.6, 3.3, 39.6, 31.22, 0.56, 3.3],
      [1, 3.12, 4.67, 3.12, 3.1, 1.03, 4.67],
      [2, 14.83, 2.4, 14.83, 6.95, 0.37, 2.4],
      [3, 19.37, 5.39, 19.37, 6.56, 2.03, 5.39],
      [4, 58.98, 1.56, 58.98, 27.3, 0.22, 1.56],
      [5, 21.42, 0.21, 21.42, 9.43, 0.06, 0.21],
    ],
  },
  KNeighborsRegressorTrainer: {
    modelClass: 'scikit',
    figures: [
      [0, 33.82, 6.68, 33.82, 21.57, 1.24, 6.68],
      [1, 2.58, 4.72, 2.58, 3.48, 1.06, 4.72],
      [2, 41.49, 5.58, 41.49, 14.89, 0.89, 5.58],
      [3, 22.71, 5.8, 22.71, 8.82, 2.36, 5.8],
      [4, 57.14, 8.01, 57.14, 41.9, 1.23, 8.01],
      [5, 28.47, 0.19, 28.47, 13.3, 0.06, 0.19],
    ],
  },
  LinearRegressionTrainer: {
    modelClass: 'scikit',
    figures: [
      [0, 57.2, 16.64, 57.2, 55.55, 3.26, 16.64],
      [1, 25.05, 16.68, 25.05, 24.18, 3.24, 16.68],
      [2, 98.63, 10.2, 98.63, 79.56, 1.71, 10.2],
      [3, 70.17, 17.65, 70.17, 65.97, 5.27, 17.65],
      [4, 91.45, 14.97, 91.45, 77.66, 2.1, 14.97],
      [5, 59.44, 0.45, 59.44, 43.54, 0.14, 0.45],
    ],
  },
  LogarithmicRegressionTrainer: {
    modelClass: 'curvefit',
    figures: [
      [0, 42.54, 18, 42.54, 20.73, 3.68, 18],
      [1, 5.76, 15.75, 5.76, 5.61, 3.57, 15.75],
      [2, 64.46, 19.96, 64.46, 33.18, 3.02, 19.96],
      [4, 60.73, 11.07, 60.73, 15.74, 1.8, 11.07],
      [5, 28.13, 0.37, 28.13, 20.21, 0.11, 0.37],
    ],
  },
  PolynomialRegressionTrainer: {
    modelClass: 'scikit',
    figures: [
      [0, 45.32, 14.4, 45.32, 22.51, 2.79, 14.4],
      [1, 14.3, 7.34, 14.3, 16.52, 1.69, 7.34],
      [2, 57.56, 6.49, 57.56, 52.85, 0.9, 6.49],
      [3, 50.22, 11.93, 50.22, 43.08, 4.24, 11.93],
      [4, 60.06, 17.75, 60.06, 41.88, 2.49, 17.75],
      [5, 63.77, 0.27, 63.77, 41.44, 0.09, 0.27],
    ],
  },
  SGDRegressorTrainer: {
    modelClass: 'scikit',
    figures: [
      [0, 60.78, 17.77, 60.78, 50.93, 3.17, 17.77],
      [1, 18.35, 12.4, 18.35, 11.37, 2.6, 12.4],
      [3, 59.64, 17.36, 59.64, 48.56, 5.72, 17.36],
      [4, 90.57, 15.09, 90.57, 23.73, 2.25, 15.09],
      [5, 56.35, 0.88, 56.35, 35.41, 0.28, 0.88],
    ],
  },
  SVRRegressorTrainer: {
    modelClass: 'scikit',
    figures: [
      [0, 88.91, 7.89, 88.91, 111.07, 1.85, 7.89],
      [1, 32.5, 15.38, 32.5, 38.14, 2.89, 15.38],
      [2, 71.61, 6.1, 71.61, 71.11, 0.99, 6.1],
      [3, 63.51, 9.68, 63.51, 46.75, 3.35, 9.68],
      [5, 85.34, 0.43, 85.34, 80.69, 0.14, 0.43],
    ],
  },
  XgboostFitTrainer: {
    modelClass: 'xgboost',
    figures: [
      [0, 35.53, 4.58, 35.53, 20.69, 0.96, 4.58],
      [1, 3.44, 6.02, 3.44, 2.07, 1.36, 6.02],
      [2, 27.41, 1.44, 27.41, 7.4, 0.24, 1.44],
      [3, 27.42, 1.93, 27.42, 20.3, 0.73, 1.93],
      [4, 39.04, 2.74, 39.04, 14.3, 0.41, 2.74],
      [5, 23.05, 0.31, 23.05, 13.18, 0.1, 0.31],
    ],
  },
};

export function builtInRows(): readonly ModelRow[] {
  return Object.entries(TRAINERS).flatMap(([trainer, { modelClass, figures }]) => figures.map(row => new Map<string, Cell>([
    ['model_name', `${trainer}_${row[0]}`],
    ['model_class', modelClass],
    ['trainer', trainer],
    ['feature_group', 'BPFOnly'],
    ['features', ['bpf_cpu_time_ms', 'bpf_page_cache_hit']],
    ['output_type', 'AbsPower'],
    ...FIGURES.map((column, index): [string, Cell] => [column, row[index]]),
  ])));
}
