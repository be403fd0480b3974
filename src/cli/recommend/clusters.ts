import { missingOwners } from './diagnosis';
import { POD_OWNER } from './queries';
import { InputError } from '../../document/error';
import { show, suggest } from '../../kube/wording';
import { Prometheus } from '../prometheus/client';
import { equals } from '../prometheus/promql';
import { slicesOf } from '../prometheus/slices';
import { DAY, MINUTE, Period } from '../time';

const STEP = 5 * MINUTE;

/** The values of the label `cluster` at the last time at which there are pods. Series without the label are the cluster `""`. */
export async function findClusters(
  prometheus: Prometheus,
  { period, cluster }: { period: Period; cluster?: string },
): Promise<{ clusters: string[]; lastSeen: number }> {
  const pods = `${POD_OWNER}{${cluster === undefined ? '' : equals('cluster', cluster)}}`;
  const clustersAt = async (seconds: number, selector: string = pods): Promise<string[]> =>
    (await prometheus.instant(`count by (cluster) (${selector})`, seconds)).map(({ labels }) => labels.cluster ?? '').sort();

  const atEnd = await clustersAt(period.to);
  if (atEnd.length > 0) return { clusters: atEnd, lastSeen: period.to };
  for (const slice of slicesOf(period, STEP, DAY / STEP).reverse()) {
    const [seen] = await prometheus.range(`count(${pods})`, slice);
    if (!seen) continue;
    // The last step may only look back at the samples.
    const [[lastSeen]] = seen.points.slice(-2);
    return { clusters: await clustersAt(lastSeen), lastSeen };
  }

  const clusters = await clustersAt(period.to, POD_OWNER);
  if (cluster === undefined || clusters.length === 0) throw await missingOwners(prometheus, period);
  const named = clusters.filter(Boolean);
  const fix = named.length > 0 ? suggest(cluster, named) : 'leave it out';
  throw new InputError({ location: '--cluster' }, `is ${show(cluster)}, but no series has that cluster label`, fix);
}
