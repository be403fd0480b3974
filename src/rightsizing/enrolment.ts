import { ApiObject } from 'cdk8s';
import { IConstruct } from 'constructs';
import { PodPolicy, readPolicyOrFault, PodTarget } from './model/orders';
import { CPU_RANGES, inRange, MEMORY_RANGES, Range } from './model/policy';
import { workloadReference } from './model/workload-reference';
import { expectMilliseconds } from '../cluster/duration';
import { expectNamespace } from '../cluster/identity';
import { render } from '../cluster/objects';
import { propsOf } from '../cluster/props';
import { clusterScopeOf } from '../cluster/settings';
import { workloadIn } from '../cluster/users-workloads';
import { InputError, refuse } from '../document/error';
import { expectLabels, expectList, expectMap, expectText, required } from '../document/expect';
import { Field } from '../kube/field';
import { Manifest } from '../kube/manifest';
import { WORKLOAD_KINDS } from '../kube/pods';
import { show } from '../kube/wording';

/** The pods of one call to `manage` or `manageSelected`. */
export interface Enrolled {
  readonly namespaces: readonly string[];
  readonly object?: ApiObject;

  /** Read at synthesis, since a workload may still be patched. */
  target(): PodTarget;
}

export interface GivenPolicy {
  /** As the orders hold it: only what the user set. */
  readonly stored: object;
  readonly resolved: PodPolicy;
}

export function expectSelection(selection: Field): Enrolled {
  required(selection, field => expectMap(field, ['namespaces', 'labels']), 'write it like { namespaces: ["shop"] }');
  const listed = selection.get('namespaces');
  const namespaces = (expectList(listed) ?? []).map(item => expectNamespace(item, expectText(item) ?? ''));
  if (namespaces.length === 0) refuse(listed, 'names no namespace', 'list each one in which the agent may act');
  const labels = expectLabels(selection.get('labels')) ?? {};
  return { namespaces, target: () => ({ namespaces, labels }) };
}

export function expectWorkload(sizer: IConstruct, workload: Field, name: Field): Enrolled {
  const object = workloadIn(workload, [...WORKLOAD_KINDS, 'OpenTelemetryCollector'], name);
  const refuseIt = (problem: string, fix: string): never => refuse(workload, `is ${object.node.path}, ${problem}`, fix);
  const cluster = clusterScopeOf(object);
  if (cluster && cluster !== clusterScopeOf(sizer)) {
    refuseIt(`which is for another cluster, ${cluster.node.path}`, 'enrol it with a RightSizer of that cluster');
  }
  const namespace = expectNamespace(workload, object.metadata.namespace ?? 'default');

  const target = (): PodTarget => {
    const manifest = new Manifest(render(object));
    // The Role has to be made when the workload is enrolled, since synthesis can add no object.
    if ((manifest.namespace ?? 'default') !== namespace) {
      refuseIt(`which a patch moves from the namespace ${show(namespace)} to ${show(manifest.namespace)}`,
        'set the namespace in its metadata or on its chart, or enrol its pods with manageSelected');
    }
    const reference = workloadReference(manifest)
      ?? refuseIt('which has no pods of a known name', 'enrol the workload that runs them, or select them with manageSelected');
    return { namespaces: [namespace], workload: reference };
  };
  return { namespaces: [namespace], object, target };
}

export function expectPolicy(sizer: IConstruct, given: Field): GivenPolicy {
  required(given, expectMap, 'write it like { mode: SizingMode.RECOMMEND }');
  const overrides = expectMap(given.get('containers'))?.entries().map(([name, settings]) => [name, storedSettings(settings)]);
  const stored = { ...storedSettings(given), containers: overrides && Object.fromEntries(overrides) as object };
  const { value, fault } = readPolicyOrFault(propsOf(sizer, { policy: stored }).get('policy'));
  if (fault) throw InputError.of(fault);
  // A copy, which the caller cannot change, and without the nulls that other languages send for what is unset.
  return { stored: JSON.parse(JSON.stringify(stored, (_key, item: unknown) => item ?? undefined)) as object, resolved: value };
}

function storedSettings(settings: Field): object {
  return {
    ...expectMap(settings)?.value as object,
    memory: storedLaw(settings.get('memory'), MEMORY_RANGES),
    cpu: storedLaw(settings.get('cpu'), CPU_RANGES),
  };
}

/** Props differ from the stored form only in their `Duration`. */
function storedLaw(law: Field, ranges: Readonly<Record<string, Range>>): object | undefined {
  if (!expectMap(law, Object.keys(ranges).map(key => key.replace(/Bytes|Millis|Seconds/, '')))) return undefined;
  const { interval, ...others } = law.value as Record<string, unknown>;
  if (interval === undefined || interval === null) return others;
  const intervalSeconds = (expectMilliseconds(law.get('interval')) ?? 0) / 1000;
  if (inRange(intervalSeconds, ranges.intervalSeconds)) return { ...others, intervalSeconds };
  const { min, max } = ranges.intervalSeconds;
  return refuse(law.get('interval'), `is ${show(intervalSeconds)} seconds, which is out of range or not whole`,
    `use whole seconds from ${min} to ${max}`);
}
