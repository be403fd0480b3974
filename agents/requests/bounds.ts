// Owners, resource names and node names are free text from any namespace's user. These bounds keep such text from growing the
// agent or Prometheus, and none of them takes anything from the CPU and memory of another namespace or of a real node.
import { NATIVE_RESOURCES, only, OTHER_OWNER } from './digests';
import { Group } from './totals';
import { addTo, Amounts } from '../../src/kube/amounts';
import { compareText, groupBy } from '../../src/kube/json';

const MOST_OWNERS = 32;
const MOST_EXTENDED_RESOURCES = 16;
const MOST_UNKNOWN_NODES = 100;

/** For each namespace: its largest owners, one more for all the rest, and a bounded set of resources. */
export function boundedOwners(groups: Iterable<Group>): Group[] {
  return [...groupBy(groups, ({ labels }) => labels.namespace).values()].flatMap(owners => {
    const names = new Set(owners.flatMap(({ requests, limits }) => [...requests.keys(), ...limits.keys()]));
    const extended = [...names].filter(name => !NATIVE_RESOURCES.includes(name)).sort(compareText);
    const served = [...NATIVE_RESOURCES, ...extended.slice(0, MOST_EXTENDED_RESOURCES)];
    return withRestMerged(owners.map(owner => ({ ...owner, requests: only(served, owner.requests), limits: only(served, owner.limits) })));
  });
}

/** Pods can outlive their node, or name one that never was. */
export function boundedNodes(groups: Iterable<Group>, allocatableOn: (node: string) => Amounts | undefined): Group[] {
  let unknown = 0;
  return [...groups].filter(({ labels }) => allocatableOn(labels.node) ?? ++unknown <= MOST_UNKNOWN_NODES).map(group => {
    if (group.requests.size <= NATIVE_RESOURCES.length + MOST_EXTENDED_RESOURCES) return group;
    return { ...group, requests: only([...NATIVE_RESOURCES, ...allocatableOn(group.labels.node)?.keys() ?? []], group.requests) };
  });
}

function withRestMerged(owners: Group[]): Group[] {
  const isOther = ({ labels }: Group): boolean => labels.owner_kind === OTHER_OWNER.kind;
  const named = owners.filter(owner => !isOther(owner)).sort((left, right) => right.pods - left.pods);
  const rest = groupBy([...named.splice(MOST_OWNERS), ...owners.filter(isOther)], ({ labels }) => labels.bound);
  return [...named, ...Array.from(rest.values(), groups => ({
    labels: { ...groups[0].labels, owner_api_version: OTHER_OWNER.apiVersion, owner_kind: OTHER_OWNER.kind },
    pods: groups.reduce((sum, { pods }) => sum + pods, 0),
    requests: groups.map(({ requests }) => requests).reduce(addTo, new Map()),
    limits: groups.map(({ limits }) => limits).reduce(addTo, new Map()),
  }))];
}
