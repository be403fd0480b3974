import { Ledger } from './ledger';
import { InputError } from '../../document/error';
import { show, suggest } from '../../kube/wording';
import { Series } from '../../monitoring/model/names';
import { Prometheus } from '../prometheus/client';
import { DAY, HOUR, MINUTE, Period, shortTime } from '../time';

interface Rules {
  readonly groups: ReadonlyArray<{ readonly rules: ReadonlyArray<{ readonly name: string; readonly lastError?: string }> }>;
}

const UNIT_SECONDS: Record<string, number> = { y: 365 * DAY, w: 7 * DAY, d: DAY, h: HOUR, m: MINUTE, s: 1 };
const RAISE_RETENTION = 'raise its retention (in kube-prometheus-stack: prometheus.prometheusSpec.retention, 10 days by default)';

/** Why a period has no watts at all: the first link that is missing between the nodes and the report. */
export async function missingLink(prometheus: Prometheus, { question, knownClusters }: Ledger, now: number): Promise<InputError> {
  const { period, cluster } = question;
  const none = (cause: string, fix: string): InputError =>
    new InputError({}, `there are no watts from ${shortTime(period.from)} to ${shortTime(period.to)}: ${cause}`, fix);
  const exists = async (selector: string): Promise<boolean> => (await prometheus.instant(`count(${selector})`, now)).length > 0;

  if (prometheus.warnings.length > 0) return none(`the answers were partial (${prometheus.warnings[0]})`, 'try again later');
  const named = [...knownClusters].filter(Boolean);
  if (cluster !== undefined && knownClusters.size > 0 && !knownClusters.has(cluster)) {
    return none(`no series has the cluster ${show(cluster)}`, named.length > 0 ? suggest(cluster, named) : 'leave out --cluster');
  }
  const retention = await retentionOf(prometheus);
  if (retention && period.to <= now - retention.seconds) {
    return none(`Prometheus keeps only ${retention.text}`, `choose a later period, and ${RAISE_RETENTION}`);
  }
  if (await exists(Series.NODE_WATTS)) {
    return none('they are recorded now, but were not yet then, or are past the server\'s retention', 'choose a later period');
  }

  const [cause, fix] = await whyNotRecorded(prometheus, exists);
  const ever = await prometheus.optional<string[]>('label/__name__/values', { 'match[]': Series.NODE_WATTS });
  return ever?.length ? none(`there are some at other times, but now ${cause}`, `choose another period, or ${fix}`) : none(cause, fix);
}

async function whyNotRecorded(prometheus: Prometheus, exists: (selector: string) => Promise<boolean>): Promise<[string, string]> {
  const rules = (await prometheus.optional<Rules>('rules', { type: 'record' }))?.groups.flatMap(group => group.rules);
  const rule = rules?.find(({ name }) => name === Series.NODE_WATTS);
  if (!rule) {
    const cause = rules ? 'is not among the rules that Prometheus has loaded' : 'is not recorded, so its rules may not be loaded';
    return [
      `${Series.NODE_WATTS} ${cause}`,
      'apply an EfficiencyStack whose `monitoring` names your Prometheus, and see that its ruleSelector matches the PrometheusRule',
    ];
  }
  if (rule.lastError) return [`the rule ${Series.NODE_WATTS} fails`, 'read its error on Prometheus\'s Rules page'];
  for (const metric of ['machine_cpu_cores', 'container_cpu_usage_seconds_total']) {
    if (await exists(metric)) continue;
    return [`the rules are loaded, but no target gives ${metric}`, 'have Prometheus scrape each kubelet\'s /metrics/cadvisor'];
  }
  return ['the rules are loaded and the kubelets are scraped, but nothing is recorded yet', 'try again in two minutes'];
}

export function labelNotExported(key: string): InputError {
  const flag = `--metric-labels-allowlist=pods=[${key}],namespaces=[${key}]`;
  return new InputError({}, `the label ${show(key)} is not exported for any pod or namespace that used energy`,
    `check its spelling, and run kube-state-metrics with ${flag} (kube-state-metrics.metricLabelsAllowlist in kube-prometheus-stack)`);
}

/** Why the data begins after the period does. */
export async function lateStart(prometheus: Prometheus, { from }: Period, start: number, now: number): Promise<string> {
  const retention = await retentionOf(prometheus);
  const begins = `The data begins at ${shortTime(start)}`;
  if (!retention) return `${begins}: nothing was recorded before, or it is past the server's retention.`;
  if (from >= now - retention.seconds) return `${begins}: nothing was recorded before, or the server's disk did not keep it.`;
  return `${begins}, and Prometheus keeps only ${retention.text}. To report on a whole month, ${RAISE_RETENTION}.`;
}

/** Prometheus gives it like `10d` or `10d or 50GiB`. Other servers do not tell. */
async function retentionOf(prometheus: Prometheus): Promise<{ text: string; seconds: number } | undefined> {
  const { storageRetention = '' } = await prometheus.optional<{ storageRetention?: string }>('status/runtimeinfo') ?? {};
  const [duration] = /^(\d+[ywdhms])+\b/.exec(storageRetention) ?? [];
  if (!duration) return undefined;
  const seconds = [...duration.matchAll(/(\d+)(\D)/g)].reduce((total, [, count, unit]) => total + Number(count) * UNIT_SECONDS[unit], 0);
  return { text: seconds % DAY === 0 && seconds > DAY ? `${seconds / DAY} days` : duration, seconds };
}
