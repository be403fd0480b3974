import { Duration } from 'cdk8s';
import { pipelineIds } from './factory';
import { durationText } from '../../cluster/duration';
import { Receiver, validateProps } from '../../cluster/props';
import { sortedEntries } from '../../kube/json';
import { IScrapeTarget, MetricsEndpoint, TARGET_LABELS } from '../../workload/scrape';
import { escapeText } from '../model/facts/expansion';
import { ScrapeJob } from '../model/fragment';

/** What `OtelCollector.scrape` takes. */
export interface CollectorScrapeOptions {
  /**
   * How often the target is scraped.
   *
   * @default - every 30 seconds
   * @minimum 1
   */
  readonly interval?: Duration;

  /**
   * The pipelines that get its metrics.
   *
   * @default - the pipeline `metrics`, or the only one of that signal
   * @minItems 1
   */
  readonly pipelines?: string[];
}

/** @internal */
export interface ScrapeArguments extends CollectorScrapeOptions {
  /** @fix pass something with metrics, such as a Kepler or an OtelCollector */
  readonly metricsEndpoint: ScrapedEndpoint;
}

/** @internal */
export interface ScrapedEndpoint extends MetricsEndpoint {
  /** @format namespace */
  readonly namespace: string;

  /**
   * @minProperties 1
   * @keyFormat label-key
   * @format label-value
   */
  readonly podLabels: Record<string, string>;

  /** @format port-name */
  readonly portName: string;

  /** @format port */
  readonly port: number;
}

const POD = '__meta_kubernetes_pod';

/** @internal */
export function scrapeJobFor(collector: Receiver, target: IScrapeTarget, given: CollectorScrapeOptions): ScrapeJob {
  const options = validateProps(collector, 'ScrapeArguments', { ...given, metricsEndpoint: target?.metricsEndpoint });
  const { jobName, namespace, podLabels, port, portName, path, tls } = options.metricsEndpoint;
  const name = `${namespace}/${jobName}`;
  const settings = {
    job_name: name,
    scrape_interval: durationText(options.interval) ?? '30s',
    metrics_path: path,
    // A pod is dialled by its address, which no certificate names.
    ...tls ? { scheme: 'https', tls_config: { insecure_skip_verify: true } } : {},
    // Where a series has a `namespace` or `pod` of its own, it is that of what was measured.
    honor_labels: true,
    relabel_configs: [
      { action: 'keep', source_labels: [`${POD}_container_port_name`, `${POD}_container_port_number`], regex: `${portName};${port}` },
      { action: 'keep', source_labels: [`${POD}_phase`], regex: 'Running' },
      // A replacement is a template, in which Prometheus too reads `$$` as a dollar sign.
      { target_label: 'job', replacement: escapeText(jobName) },
      { target_label: 'namespace', source_labels: ['__meta_kubernetes_namespace'] },
      { target_label: 'pod', source_labels: [`${POD}_name`] },
      ...Object.entries(TARGET_LABELS).map(([target, source]) => ({ target_label: target, source_labels: [source] })),
    ],
  };
  // The API server matches the labels, so that none of them becomes a regular expression.
  const labelSelector = sortedEntries(podLabels).map(([key, value]) => `${key}=${value}`).join(',');
  return { name, settings, namespace, labelSelector, pipelines: pipelineIds(options.pipelines) };
}
