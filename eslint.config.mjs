import js from '@eslint/js';
import stylistic from '@stylistic/eslint-plugin';
import imports from 'eslint-plugin-import';
import ts from 'typescript-eslint';

const shared = ['kube', 'document', 'checks', 'cluster', 'synthesis', 'workload'];
const features = ['autoscaling', 'kepler', 'monitoring', 'otel', 'requests', 'rightsizing', 'tuned'];

/** Each feature's pure logic, which agents and commands share with its constructs. */
const models = features.map(feature => `${feature}/model`);

/** What each folder of src/ may import. */
const mayImport = {
  kube: [],
  document: ['kube'],
  checks: ['kube', 'document'],
  cluster: ['kube', 'document'],
  synthesis: ['kube', 'document', 'checks', 'cluster'],
  workload: ['kube', 'document', 'checks', 'cluster', 'synthesis'],
  autoscaling: shared,
  kepler: shared,
  monitoring: shared,
  otel: [...shared, 'autoscaling'],
  requests: shared,
  rightsizing: [...shared, 'autoscaling'],
  tuned: shared,
  stack: [...shared, ...features],
  cli: [...shared, ...models, 'stack'],
};

const importDirections = Object.entries(mayImport).map(([folder, allowed]) => ({
  target: `src/${folder}`,
  from: 'src',
  except: [folder, ...allowed],
  message: `src/${folder} may import only: ${allowed.join(', ') || 'itself'}`,
}));

const boundaries = [
  { target: models.map(model => `src/${model}`), from: 'src', except: ['kube', 'document', ...models], message: 'a model is pure' },
  { target: 'src', from: 'agents', message: 'importing the library must load no agent' },
  { target: 'agents', from: 'src', except: ['kube', ...models], message: 'agents may import only pure files' },
];

export default ts.config(
  { ignores: ['lib', '**/dist', 'coverage', '**/*.generated.ts'] },
  js.configs.recommended,
  ts.configs.strict,
  stylistic.configs.customize({ semi: true, braceStyle: '1tbs' }),
  {
    plugins: { import: imports },
    languageOptions: { globals: { console: 'readonly', process: 'readonly', URL: 'readonly' } },
    settings: {
      'import/resolver': { node: { extensions: ['.ts', '.js'] } },
      // Without it, no-cycle follows no import into TypeScript and always passes.
      'import/parsers': { '@typescript-eslint/parser': ['.ts'] },
    },
    rules: {
      '@stylistic/arrow-parens': ['error', 'as-needed'],
      '@stylistic/generator-star-spacing': ['error', { before: false, after: true, method: 'before' }],
      '@stylistic/max-len': ['error', { code: 140, ignoreUrls: true }],
      '@stylistic/quotes': ['error', 'single', { avoidEscape: true }],
      // jsii exports only classes, so a union of static factories has no instance members to show.
      '@typescript-eslint/no-extraneous-class': 'off',
      'curly': ['error', 'multi-line'],
      'eqeqeq': 'error',
      'import/no-duplicates': 'error',
      'import/order': ['error', { groups: ['builtin', 'external'], alphabetize: { order: 'asc', caseInsensitive: true } }],
    },
  },
  {
    files: ['src/**/*.ts', 'agents/**/*.ts'],
    extends: [ts.configs.recommendedTypeCheckedOnly],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/explicit-member-accessibility': 'error',
      'import/no-cycle': ['error', { ignoreExternal: true }],
      'import/no-restricted-paths': ['error', { zones: [...importDirections, ...boundaries] }],
    },
  },
  {
    files: ['agents/**/*.ts', 'src/kube/**/*.ts', 'src/*/model/**/*.ts'],
    rules: {
      '@typescript-eslint/no-restricted-imports': ['error', { patterns: [{ group: ['cdk8s*', 'constructs'], allowTypeImports: true }] }],
    },
  },
  {
    files: ['**/*.cjs'],
    languageOptions: { sourceType: 'commonjs' },
    rules: { '@typescript-eslint/no-require-imports': 'off' },
  },
  {
    files: ['test/**/*.ts'],
    rules: { '@typescript-eslint/no-explicit-any': 'off', '@typescript-eslint/no-non-null-assertion': 'off' },
  },
);
