import { CPU, MEMORY, POD_OWNER, Queries, REQUESTS } from './queries';
import { InputError } from '../../document/error';
import { listed, show, suggest } from '../../kube/wording';
import { Prometheus } from '../prometheus/client';
import { Period, shortTime } from '../time';

const SCRAPE_KUBELETS = 'have Prometheus scrape each kubelet\'s /metrics/cadvisor, and keep that metric';
const KEEP_METRIC = 'allow that metric in kube-state-metrics 2 or later, and do not drop it in the scrape';

type Exists = (metric: string, ...matchers: string[]) => Promise<boolean>;

/** A metric that should be there if some other series is. */
interface ExpectedSeries {
  readonly metric: string;
  readonly beside: Parameters<Exists>;
  readonly so: string;
}

const LIMITS = 'kube_pod_container_resource_limits';
const STATUS = 'kube_pod_container_status';
const HPA = 'kube_horizontalpodautoscaler';
const OWNER_SERIES: readonly ExpectedSeries[] = [
  { metric: 'kube_replicaset_owner', beside: [POD_OWNER, 'owner_kind="ReplicaSet"'], so: 'Deployments are left out' },
  { metric: 'kube_job_owner', beside: [POD_OWNER, 'owner_kind="Job"'], so: 'CronJobs are left out' },
];
const GUARD_SERIES: readonly ExpectedSeries[] = [
  { metric: LIMITS, beside: [REQUESTS], so: 'every container is taken to have no limits' },
  { metric: 'container_cpu_cfs_periods_total', beside: [LIMITS, 'resource="cpu"'], so: 'throttling cannot be seen' },
  { metric: `${STATUS}_last_terminated_reason`, beside: [`${STATUS}_restarts_total`], so: 'every restart is taken for an OOM kill' },
  { metric: `${HPA}_info`, beside: [`${HPA}_spec_max_replicas`], so: 'an HPA is taken to scale every workload in its namespace' },
];

/** Why a period has no pods at all. */
export async function missingOwners(prometheus: Prometheus, period: Period): Promise<InputError> {
  const ever = await prometheus.optional<string[]>('label/__name__/values', { 'match[]': POD_OWNER });
  if (ever?.includes(POD_OWNER)) {
    return noHistory(prometheus, period, `${POD_OWNER} has samples only at other times`, 'check --at, --cluster and the retention');
  }
  return noHistory(prometheus, period, `no target gives ${POD_OWNER}`, 'install kube-state-metrics, and have Prometheus scrape it');
}

/** Stops before the long read if the current sizes cannot be known, since every pod would then look as if it had none. */
export async function requireSizes(prometheus: Prometheus, cluster: string, now: number): Promise<void> {
  const queries = Queries.of(prometheus, cluster);
  const exists = existsIn(queries, now);
  const where = cluster && ` in the cluster ${show(cluster)}`;
  if (await exists(POD_OWNER, 'exported_pod!=""') && !await exists(POD_OWNER, 'exported_pod=""')) {
    throw new InputError({}, `the scrape of kube-state-metrics${where} renames its label pod to exported_pod`, 'set honorLabels on it');
  }
  if (!await exists(REQUESTS)) throw new InputError({}, `no target${where} gives ${REQUESTS}`, KEEP_METRIC);
}

/** Why there are pods, but no workload with any use: the first link that is missing. */
export async function missingUse(
  prometheus: Prometheus,
  cluster: string,
  { namespaces }: { namespaces?: readonly string[] },
  period: Period,
): Promise<InputError> {
  const none = (cause: string, fix: string): InputError => noHistory(prometheus, period, cause, fix);
  const everywhere = Queries.of(prometheus, cluster);
  const known = (await everywhere.at(period.to, `count by (namespace) (${everywhere.select(POD_OWNER)})`))
    .map(({ labels }) => labels.namespace ?? '');
  if (namespaces && !namespaces.some(name => known.includes(name))) {
    return none(`no pod is in the namespace ${listed(namespaces.map(show), 'or')}`, suggest(namespaces[0], known));
  }

  const exists = existsIn(Queries.of(prometheus, cluster, namespaces), period.to);
  for (const metric of [MEMORY, CPU]) {
    if (await exists(metric, 'container!=""', 'pod!=""')) continue;
    if (await exists(metric)) return none(`${metric} lacks the labels pod and container`, SCRAPE_KUBELETS);
    // A cluster that has the metric and no pods is this one by another name.
    const elsewhere = (await prometheus.instant(`count by (cluster) (${metric}) unless on (cluster) ${POD_OWNER}`, period.to)).length > 0;
    if (!elsewhere) return none(`no target gives ${metric}`, SCRAPE_KUBELETS);
    return none(`${metric} and ${POD_OWNER} differ in their cluster label`, 'give both scrapes the same one');
  }
  const [owners] = await missing(OWNER_SERIES, exists);
  if (owners) return none(`no target gives ${owners.metric}`, KEEP_METRIC);
  return none(
    'no pod of a Deployment, StatefulSet, DaemonSet or CronJob has two samples of CPU within five minutes',
    'choose namespaces that have such workloads, and scrape the kubelets at least every two minutes',
  );
}

/** A note for each missing series that the sizes can do without, but are the worse for. */
export async function blindSpots(prometheus: Prometheus, cluster: string, now: number): Promise<string[]> {
  const absent = await missing([...OWNER_SERIES, ...GUARD_SERIES], existsIn(Queries.of(prometheus, cluster), now));
  return absent.map(({ metric, so }) => `There is no ${metric}${cluster && ` in the cluster ${cluster}`}, so ${so}.`);
}

async function missing(series: readonly ExpectedSeries[], exists: Exists): Promise<ExpectedSeries[]> {
  const absent = await Promise.all(series.map(async ({ metric, beside }) => !await exists(metric) && exists(...beside)));
  return series.filter((_, index) => absent[index]);
}

function existsIn(queries: Queries, now: number): Exists {
  return async (metric, ...matchers) =>
    (await queries.at(now, `count(last_over_time(${queries.select(metric, ...matchers)}[1h]) > 0)`)).length > 0;
}

function noHistory({ warnings }: Prometheus, { from, to }: Period, cause: string, fix: string): InputError {
  const problem = `there is no history from ${shortTime(from)} to ${shortTime(to)}`;
  if (warnings.length > 0) return new InputError({}, `${problem}: the answers were partial (${warnings[0]})`, 'try again later');
  return new InputError({}, `${problem}: ${cause}`, fix);
}
