import { findClusters } from './clusters';
import { blindSpots, missingUse, requireSizes } from './diagnosis';
import { Observation, observe } from './observe';
import { Queries } from './queries';
import { Total, totalOf } from './total';
import { recommend, RecommendOptions } from '../../rightsizing/model/recommend';
import { Recommendation } from '../../rightsizing/model/recommendation';
import { Progress } from '../output/progress';
import { Prometheus } from '../prometheus/client';
import { DAY, Period, shortTime } from '../time';

export interface Question extends RecommendOptions {
  readonly period: Period;
  readonly namespaces?: readonly string[];
  readonly cluster?: string;
}

export interface Advice extends Period {
  readonly recommendations: readonly Recommendation[];
  readonly total: Total;

  /** Whether the server left data out. */
  readonly partial: boolean;
  readonly notes: readonly string[];
}

export async function buildAdvice(prometheus: Prometheus, question: Question, progress: Progress): Promise<Advice> {
  const { clusters, lastSeen } = await findClusters(prometheus, question);
  const period = { from: question.period.from, to: lastSeen };
  const observations: Observation[] = [];
  for (const [index, cluster] of clusters.entries()) {
    const queries = Queries.of(prometheus, cluster, question.namespaces);
    await requireSizes(prometheus, cluster, lastSeen);
    observations.push(await observe(queries, cluster, period, done => progress((index + done) / clusters.length)));
  }

  const workloads = observations.flatMap(observation => observation.workloads);
  const usages = workloads.flatMap(({ containers }) => containers.flatMap(({ usage }) => usage ?? []));
  if (!usages.some(({ used }) => used.cpu !== undefined)) throw await missingUse(prometheus, clusters[0], question, period);
  const recommendations = workloads.flatMap(workload => recommend(workload, question));

  const days = usages.reduce((most, usage) => Math.max(most, usage.days), 0);
  const otherPods = observations.reduce((sum, observation) => sum + observation.otherPods, 0);
  const empty = question.namespaces?.filter(name => !workloads.some(({ workload }) => workload.namespace === name)) ?? [];
  const notes = [
    ...prometheus.warnings.map(warning => `The server left data out, so sizes may be too low: ${warning}`),
    lastSeen < question.period.to && `The series end at ${shortTime(lastSeen)}, so the current sizes are those of that time.`,
    days < (period.to - period.from) / DAY - 1
    && `No container has more than ${Math.ceil(days)} days of history. If older ones ran, raise Prometheus's retention.`,
    ...(await Promise.all(clusters.map(cluster => blindSpots(prometheus, cluster, lastSeen)))).flat(),
    ...empty.map(name => `The namespace ${name} has no workload with any history.`),
    otherPods > 0 && `Running pods that are left out, since they have no history or no owner of a kind that is sized: ${otherPods}.`,
  ].filter(note => note !== false);
  return { ...period, recommendations, total: totalOf(recommendations), partial: prometheus.warnings.length > 0, notes };
}
