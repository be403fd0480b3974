import { ApiObject, App, Chart, DependencyGraph } from 'cdk8s';

/** One call of `synth()` or `synthYaml()`, within which work need not be repeated. */
export interface Run {
  readonly app: App;

  /** Each of our objects as it was rendered, with the metadata that it then had. */
  readonly renderings: Map<ApiObject, { metadata: string; json: Record<string, unknown> }>;

  /** Whether the checks have passed. */
  checked: boolean;
}

let current: Run | undefined;

export function currentRun(): Run | undefined {
  return current;
}

/** Makes each synthesis of the app a run. */
export function trackRuns(app: App): void {
  const asOneRun = <T>(synthesize: () => T) => (): T => {
    const outer = current;
    current = { app, renderings: new Map(), checked: false };
    try {
      return synthesize();
    } finally {
      current = outer;
    }
  };
  app.synth = asOneRun(app.synth.bind(app));
  app.synthYaml = asOneRun(app.synthYaml.bind(app));
}

/**
 * A chart's `toJson`, in time that does not grow with the app.
 *
 * cdk8s's own validates the whole app and resolves all its dependencies again for each chart, which a run has already done.
 */
export function linearToJson(chart: Chart): () => unknown[] {
  const toJson = chart.toJson.bind(chart);
  if (chart.toJson !== Chart.prototype.toJson) return toJson;
  return () => {
    if (!current?.checked || current.app !== App.of(chart)) return toJson() as unknown[];
    const constructs = chart.node.findAll();
    const hasDependencies = constructs.some(({ node }) => node.dependencies.length > 0);
    return (hasDependencies ? new DependencyGraph(chart.node).topology() : constructs)
      .filter(construct => construct instanceof ApiObject)
      .filter(object => object.chart === chart)
      .map(object => object.toJson() as unknown);
  };
}
