import { CollectorMode, CollectorSignal } from './enums';
import { escapeText } from './facts/expansion';
import { scrapeJobsOf } from './facts/prometheus';
import { ComponentDefinition, Membership, NODE_NAME, ScrapeJob } from './fragment';
import { literal, merged, Settings } from './settings';
import { CollectorContext } from './spec';
import { refuse } from '../../document/error';
import { Field } from '../../kube/field';
import { canonicalJson, compareText, nonEmpty } from '../../kube/json';
import { show } from '../../kube/wording';

/** The only receiver whose jobs the target allocator shares out. */
export const ALLOCATED_RECEIVER = 'prometheus';
const OWN_RECEIVER = 'prometheus/targets';
const RELABELINGS = ['relabel_configs', 'metric_relabel_configs'];

/** The receiver for some targets. They share it, and so their pipelines. */
export function scrapingMember(context: CollectorContext, scrapes: readonly ScrapeJob[]): Membership {
  const byName = new Map<string, ScrapeJob>();
  const [first] = scrapes;
  checkSingleScraper(context, first.name);
  for (const scrape of scrapes) {
    if (canonicalJson(scrape.pipelines) !== canonicalJson(first.pipelines)) {
      refuse(context.at, `scrapes ${first.name} and ${scrape.name} for different pipelines, but they share one receiver`,
        'give every call to scrape() the same pipelines');
    }
    const namesake = byName.get(scrape.name);
    if (namesake && canonicalJson(namesake) !== canonicalJson(scrape)) {
      refuse(context.at, `scrapes the job ${show(scrape.name)} twice, in different ways`,
        'remove one call to scrape(), or rename one target');
    }
    byName.set(scrape.name, scrape);
  }
  const distinct = [...byName.values()].sort((left, right) => compareText(left.name, right.name));
  const receiver = context.allocated || context.replicated ? allocatedReceiver(context, distinct) : ownReceiver(context, distinct);
  return { factory: () => receiver, role: 'receivers', signal: CollectorSignal.METRICS, pipelines: first.pipelines, origin: 'scrape()' };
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

function discoveryOf({ namespace, labelSelector }: ScrapeJob, field?: string): Settings {
  const selector = { role: 'pod', label: labelSelector, ...field ? { field } : {} };
  return { kubernetes_sd_configs: [{ role: 'pod', namespaces: { names: [namespace] }, selectors: [selector] }] };
}

function ownReceiver({ mode }: CollectorContext, scrapes: readonly ScrapeJob[]): ComponentDefinition {
  const onNode = mode === CollectorMode.DAEMON_SET ? `spec.nodeName=\${env:${NODE_NAME.name}}` : undefined;
  // The discovery holds no dollar sign but that of our variable, so it is not escaped.
  const jobs = scrapes.map(scrape => ({ ...literal(scrape.settings, mode), ...discoveryOf(scrape, onNode) }));
  return { kind: 'receivers', id: OWN_RECEIVER, body: { config: { scrape_configs: jobs } }, variables: onNode ? [NODE_NAME] : [] };
}

function allocatedReceiver(context: CollectorContext, scrapes: readonly ScrapeJob[]): ComponentDefinition {
  const jobs = scrapes.map(scrape => forAllocator({ ...scrape.settings, ...discoveryOf(scrape) }));
  const amend = (existing: Settings): Settings => {
    if (!context.allocated && nonEmpty(existing)) {
      refuse(
        context.at,
        `needs the target allocator for scrape(), which would also share out the jobs of your receiver ${show(ALLOCATED_RECEIVER)}`,
        'set targetAllocator to {} if that is right, or give your receiver a name',
      );
    }
    const theirs = scrapeJobsOf(Field.of(existing));
    const taken = scrapes.find(({ name }) => theirs.some(job => job.get('job_name').text === name));
    if (taken) refuse(context.at, `has a job ${show(taken.name)} of its own, and scrapes a target of that name`, 'rename your job');
    return merged(existing, { config: { scrape_configs: [...theirs.map(({ value }) => value), ...jobs] } });
  };
  return { kind: 'receivers', id: ALLOCATED_RECEIVER, body: amend({}), amend };
}

function checkSingleScraper({ at, mode, operator, replicated }: CollectorContext, jobName: string): void {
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
