import { ApiObject, Duration } from 'cdk8s';
import { IConstruct } from 'constructs';
import { PodPolicy, PodTarget, readPolicyOrFault } from './model/orders';
import { workloadReference } from './model/workload-reference';
import { ContainerSizing, PodSelection, SizingPolicy } from './props';
import { millisecondsOf } from '../cluster/duration';
import { render } from '../cluster/objects';
import { propsOf, refuseProp } from '../cluster/props';
import { clusterScopeOf } from '../cluster/settings';
import { workloadIn } from '../cluster/users-workloads';
import { InputError } from '../document/error';
import { Manifest } from '../kube/manifest';
import { isDnsLabel } from '../kube/names';
import { WORKLOAD_KINDS } from '../kube/pods';
import { show } from '../kube/wording';

/** The pods of one call to `manage` or `manageSelected`. */
export interface EnrolledPods {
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

export function selectedPods(sizer: IConstruct, selection: PodSelection | undefined): EnrolledPods {
  const { namespaces, labels = {} } = selection ?? refuseProp(sizer, 'selection', 'is missing', 'write it like { namespaces: ["shop"] }');
  return { namespaces, target: () => ({ namespaces, labels }) };
}

export function workloadPods(sizer: IConstruct, workload: IConstruct, name: string | undefined): EnrolledPods {
  const given = propsOf(sizer, { workload, name });
  const object = workloadIn(given.get('workload'), [...WORKLOAD_KINDS, 'OpenTelemetryCollector'], given.get('name'));
  const refuseIt = (problem: string, fix: string): never => refuseProp(sizer, 'workload', `is ${object.node.path}, ${problem}`, fix);
  const cluster = clusterScopeOf(object);
  if (cluster && cluster !== clusterScopeOf(sizer)) {
    refuseIt(`which is for another cluster, ${cluster.node.path}`, 'enrol it with a RightSizer of that cluster');
  }
  const namespace = object.metadata.namespace ?? 'default';
  if (!isDnsLabel(namespace)) refuseIt(`whose namespace ${show(namespace)} is no name`, 'use lower-case letters, digits and inner hyphens');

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

/** The agent's own reader judges the values, so that the two cannot disagree. */
export function givenPolicy(sizer: IConstruct, { containers, ...shared }: SizingPolicy): GivenPolicy {
  const overrides = containers && Object.entries(containers).map(([name, settings]) => [name, storedSettings(settings)] as const);
  const stored = { ...storedSettings(shared), containers: overrides && Object.fromEntries(overrides) };
  const { value, fault } = readPolicyOrFault(propsOf(sizer, { policy: stored }).get('policy'));
  if (fault) throw InputError.of(fault);
  return { stored, resolved: value };
}

/** Props differ from the stored form only in their durations. */
function storedSettings({ memory, cpu, minHistory, ...others }: ContainerSizing): object {
  return { ...others, minHistorySeconds: secondsOf(minHistory), memory: memory && storedLaw(memory), cpu: cpu && storedLaw(cpu) };
}

function storedLaw({ interval, ...others }: { readonly interval?: Duration }): object {
  return { ...others, intervalSeconds: secondsOf(interval) };
}

function secondsOf(duration: Duration | undefined): number | undefined {
  return duration && millisecondsOf(duration) / 1000;
}
