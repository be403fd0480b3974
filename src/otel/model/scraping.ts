import { Duration } from 'cdk8s';
import { CollectorContext } from './spec';
import { expectDuration, literal, ComponentFactory } from '../components/factory';
import { Membership } from './config-builder';
import { merged, Settings } from './settings';
import { CollectorMode, CollectorSignal } from './enums';
import { escapeText } from './facts/expansion';
import { scrapeJobsOf } from './facts/prometheus';
import { expectPipelineIds, NODE_NAME } from './fragment';
import { expectNamespace } from '../../cluster/identity';
import { refuse } from '../../document/error';
import { expectInteger, expectLabels, expectMap, expectSwitch, expectText, required } from '../../document/expect';
import { Field } from '../../kube/field';
import { canonicalJson, compareText, nonEmpty, sortedEntries } from '../../kube/json';
import { isPortName } from '../../kube/names';
import { show } from '../../kube/wording';
import { TARGET_LABELS } from '../../workload/scrape';

/** What `OtelCollector.scrape` takes. */
export interface CollectorScrapeOptions {
  /**
   * How often the target is scraped.
   *
   * @default - every 30 seconds
   */
  readonly interval?: Duration;

  /**
   * The pipelines that get its metrics.
   *
   * @default - the pipeline `metrics`, or the only one of that signal
   */
  readonly pipelines?: string[];
}

/** One target's job, in Prometheus' own format. */
export interface ScrapeJob {
  readonly name: string;
  readonly job: Settings;

  /** The job as the collector's own config must hold it. */
  readonly escapedJob: Settings;

  /** The job's `kubernetes_sd_configs`, with more in their selector. */
  readonly discovery: (selector: Settings) => Settings[];
  readonly pipelines?: string[];
}

/** The only receiver whose jobs the target allocator shares out. */
export const ALLOCATED_RECEIVER = 'prometheus';
const OWN_RECEIVER = 'prometheus/targets';
const POD = '__meta_kubernetes_pod';
const RELABELINGS = ['relabel_configs', 'metric_relabel_configs'];

/** Reads an `IScrapeTarget`'s endpoint, and refuses a collector that would scrape it more than once. */
export function expectScrape(site: CollectorContext, endpoint: Field, options: Field): ScrapeJob {
  required(endpoint, expectMap, 'pass something with metrics, such as a Kepler or an OtelCollector');
  expectMap(options, ['interval', 'pipelines']);
  const jobName = required(endpoint.get('jobName'), expectText, 'name the job');
  const namespace = expectNamespace(endpoint.get('namespace'), required(endpoint.get('namespace'), expectText, "give the pods' namespace"));
  const labels = required(endpoint.get('podLabels'), field => nonEmpty(expectLabels(field)), 'give the labels that select the pods');
  const port = required(endpoint.get('port'), field => expectInteger(field, 1, 65535), 'give the number of the container port');
  const portName = required(endpoint.get('portName'), expectText, 'give the name of the container port');
  if (!isPortName(portName)) {
    refuse(endpoint.get('portName'), `is ${show(portName)}, which is not a port's name`, 'write it like "metrics"');
  }
  const tls = expectSwitch(endpoint.get('tls'));
  expectSingleScraper(site, jobName);

  const name = `${namespace}/${jobName}`;
  // The API server matches the labels, so that none of them becomes a regular expression.
  const label = sortedEntries(labels).map(([key, value]) => `${key}=${value}`).join(',');
  const discovery = (selector: Settings): Settings[] =>
    [{ role: 'pod', namespaces: { names: [namespace] }, selectors: [{ role: 'pod', label, ...selector }] }];
  const job = {
    job_name: name,
    kubernetes_sd_configs: discovery({}),
    scrape_interval: expectDuration(options.get('interval')) ?? '30s',
    metrics_path: expectText(endpoint.get('path')) ?? '/metrics',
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
  return { name, job, escapedJob: literal(site, job), discovery, pipelines: expectPipelineIds(options.get('pipelines')) };
}

/** Whether these targets go through the target allocator. */
export function needsAllocator(site: CollectorContext, scrapes: readonly ScrapeJob[]): boolean {
  return site.allocated || (site.replicated && scrapes.length > 0);
}

/** The receiver for some targets. They share it, and so their pipelines. */
export function scrapingMember(site: CollectorContext, scrapes: readonly ScrapeJob[]): Membership {
  const byName = new Map<string, ScrapeJob>();
  const [first] = scrapes;
  for (const scrape of scrapes) {
    if (canonicalJson(scrape.pipelines) !== canonicalJson(first.pipelines)) {
      refuse(site.at, `scrapes ${first.name} and ${scrape.name} for different pipelines, but they share one receiver`,
        'give every call to scrape() the same pipelines');
    }
    const namesake = byName.get(scrape.name);
    if (namesake && canonicalJson(namesake.job) !== canonicalJson(scrape.job)) {
      refuse(site.at, `scrapes the job ${show(scrape.name)} twice, in different ways`, 'remove one call to scrape(), or rename one target');
    }
    byName.set(scrape.name, scrape);
  }
  const distinct = [...byName.values()].sort((left, right) => compareText(left.name, right.name));
  const factory = needsAllocator(site, scrapes) ? allocatedReceiver(site, distinct) : ownReceiver(site, distinct);
  return { factory, role: 'receivers', signal: CollectorSignal.METRICS, pipelines: first.pipelines, origin: 'scrape()' };
}

/** The allocator expands no variables, and the operator undoes `$$` for it in replacements alone. */
export function forAllocator(job: Settings): Settings {
  const escaped = (rule: Field): unknown => {
    const replacement = rule.get('replacement').text;
    return replacement === undefined ? rule.value : { ...rule.value as Settings, replacement: escapeText(replacement) };
  };
  const lists = RELABELINGS.map(key => Field.of(job).get(key)).filter(list => list.isList);
  return { ...job, ...Object.fromEntries(lists.map(list => [list.key, list.items().map(escaped)])) as Settings };
}

function ownReceiver(site: CollectorContext, scrapes: readonly ScrapeJob[]): ComponentFactory {
  const nodeLocal = site.mode === CollectorMode.DAEMON_SET;
  const selector = nodeLocal ? { field: `spec.nodeName=\${env:${NODE_NAME.name}}` } : {};
  // The discovery holds no dollar sign but that of our variable, so it is not escaped.
  const scrapeConfigs = scrapes.map(({ escapedJob, discovery }) => ({ ...escapedJob, kubernetes_sd_configs: discovery(selector) }));
  return () => ({
    kind: 'receivers',
    id: OWN_RECEIVER,
    body: { config: { scrape_configs: scrapeConfigs } },
    variables: nodeLocal ? [NODE_NAME] : [],
  });
}

function allocatedReceiver(site: CollectorContext, scrapes: readonly ScrapeJob[]): ComponentFactory {
  const amend = (existing: Settings): Settings => {
    if (!site.allocated && nonEmpty(existing)) {
      refuse(
        site.at,
        `needs the target allocator for scrape(), which would also share out the jobs of your receiver ${show(ALLOCATED_RECEIVER)}`,
        'set targetAllocator to {} if that is right, or give your receiver a name',
      );
    }
    const theirs = scrapeJobsOf(Field.of(existing));
    const taken = scrapes.find(({ name }) => theirs.some(job => job.get('job_name').text === name));
    if (taken) refuse(site.at, `has a job ${show(taken.name)} of its own, and scrapes a target of that name`, 'rename or remove your job');
    return merged(existing, {
      config: { scrape_configs: [...theirs.map(({ value }) => value), ...scrapes.map(({ job }) => forAllocator(job))] },
    });
  };
  return () => ({ kind: 'receivers', id: ALLOCATED_RECEIVER, body: {}, amend });
}

function expectSingleScraper({ at, mode, operator, replicated }: CollectorContext, jobName: string): void {
  const problem = (who: string): string => `cannot scrape ${show(jobName)} exactly once, since ${who} would each scrape it`;
  if (mode === CollectorMode.SIDECAR) refuse(at, problem('its sidecars'), 'scrape from a collector in another mode');
  if (!replicated) return;
  if (!operator) {
    refuse(at, problem("without the operator's target allocator its replicas"), 'use one replica, or CollectorMode.DAEMON_SET');
  }
  if (mode === CollectorMode.DEPLOYMENT) {
    refuse(
      at,
      problem('the replicas of a Deployment'),
      'set mode to CollectorMode.STATEFUL_SET, so that the target allocator shares the targets out',
    );
  }
}
