import { IConstruct } from 'constructs';
import { ARCHITECTURE, ModelImage, modelImageOf } from './images';
import { KeplerEstimatorOptions, KeplerProps } from './props';
import { exactly } from './selectors';
import { ServerSettings, serverSettingsOf } from './server-settings';
import { CollectorSettings, collectorSettingsOf } from './settings';
import { claimsOf, ESTIMATOR_GROUP, NodeClaim, PLAIN_GROUP } from './strategies';
import { refuse } from '../../document/error';
import { Field } from '../../kube/field';
import { NodeSet } from '../../kube/node-set';
import { requirementsFor } from '../../kube/selectors';
import { NodeSelectorTerm } from '../../kube/shapes';
import { listed } from '../../kube/wording';
import { EVERY_REAL_NODE } from '../../workload/host-access';
import { placementOf } from '../../workload/placement';
import { ModelCatalog } from '../catalog';
import { chooseModel } from '../model/choose';
import { IgnoredSetting } from '../model/ignored';

/** It was released with an older estimator and model server than the ones that we deploy. */
const COLLECTOR_ALONE = '0.7.10';

export interface EstimatorSettings extends ModelImage {
  readonly options: KeplerEstimatorOptions;
  readonly at: Field;
}

/** Nodes that run the same pod. */
export interface GroupPlan extends Pick<NodeClaim, 'name' | 'model' | 'chosen'> {
  /** What the nodes must meet beside the pods' `nodeSelector`. */
  readonly terms?: NodeSelectorTerm[];
  readonly estimator?: EstimatorSettings;
}

/** Everything that `Kepler` will emit, decided and checked. */
export interface KeplerPlan {
  readonly props: KeplerProps;
  readonly collector: CollectorSettings;
  readonly server?: ServerSettings;
  readonly groups: readonly GroupPlan[];
  readonly ignored: readonly IgnoredSetting[];
}

/** Adds nothing to the scope. `at` is where the props stand, in a file or in the user's program. */
export function planKepler(scope: IConstruct, props: KeplerProps, at: Field): KeplerPlan {
  const ignored: IgnoredSetting[] = [];
  const collector = collectorSettingsOf(scope, props, at.get('collector'), ignored);
  const server = props.modelServer && serverSettingsOf(scope, props.modelServer, at.get('modelServer'));
  const options = props.estimator ?? {};
  const estimator = { ...modelImageOf(scope, options, at.get('estimator')), options, at: at.get('estimator') };
  const claims = estimatedNodes(estimator, collector, server !== undefined, ignored);

  const { version, flags } = collector.release;
  if (version === COLLECTOR_ALONE && (server || claims.length > 0)) {
    refuse((server ?? estimator).at, `is on, but release ${version} is supported for the collector alone`,
      'turn it off, or use release 0.7.12 or later');
  }
  if (props.tls && !flags.has('web.config.file')) {
    refuse(at.get('tls'), `is set, but Kepler ${version} cannot serve TLS`, 'use release 0.8.0 or later');
  }
  return { props, collector, server, groups: groupsOf(collector, estimator, claims, ignored), ignored };
}

function estimatedNodes(
  { options, at }: EstimatorSettings,
  { features, release }: CollectorSettings,
  hasServer: boolean,
  ignored: IgnoredSetting[],
): NodeClaim[] {
  const { catalog = ModelCatalog.builtIn(), strategies = [] } = options;
  const claims = claimsOf(strategies, at.get('strategies'), { catalog, features, ignored });
  const enabled = options.enabled ?? (release.version !== COLLECTOR_ALONE || claims.length > 0);

  if (!enabled) {
    const fix = 'remove the strategies, or turn the estimator on';
    if (claims.length > 0) ignored.push({ setting: at.get('strategies'), reason: 'the estimator is off', fix });
    return [];
  }
  if (claims.length > 0) return claims;

  if (hasServer && options.catalog) {
    const reason = 'without a strategy the model server chooses the model';
    ignored.push({ setting: at.get('catalog'), reason, fix: 'remove it, or add the strategy {} to pin a model on all nodes' });
  }
  const model = hasServer ? undefined : chooseModel({ at, table: catalog._table, conditions: [], features });
  return [{ at, name: ESTIMATOR_GROUP, nodes: NodeSet.ALL, model }];
}

/** Gives each eligible node to the first claim on it, and the rest to the plain collector. */
function groupsOf(collector: CollectorSettings, estimator: EstimatorSettings, claims: NodeClaim[], ignored: IgnoredSetting[]): GroupPlan[] {
  const { eligible, fixedLabels } = eligibleNodes(collector);
  const canRun = NodeSet.meeting([{ key: ARCHITECTURE, operator: 'In', values: estimator.architectures }]);
  const capable = eligible.intersect(canRun);
  const groups: GroupPlan[] = [];
  let unclaimed = capable;

  for (const [index, { at, name, nodes, model, chosen }] of claims.entries()) {
    const selected = exactly(at, () => capable.intersect(nodes));
    // Starting from the unclaimed nodes would change a group's terms, and so roll its pods, when an unrelated group is added.
    const own = exactly(at, () => claims.slice(0, index).reduce((rest, earlier) => rest.subtract(earlier.nodes), selected));
    unclaimed = exactly(at, () => unclaimed.subtract(nodes));
    if (!own.isEmpty) {
      groups.push({ name, terms: own.toTerms(fixedLabels), estimator, model, chosen });
    } else if (at === estimator.at) {
      // The collector is kept to other architectures, which matters only if the estimator was asked for.
      const reason = `its image is built for ${listed(estimator.architectures)}, and the collector runs on no such node`;
      const fix = 'remove it, or set estimator.image to a build for those nodes and list them in estimator.architectures';
      if (estimator.options.enabled) ignored.push({ setting: at.get('enabled'), reason, fix });
    } else if (!selected.isEmpty) {
      ignored.push({ setting: at, reason: 'earlier strategies take all of its nodes', fix: 'move it up, or remove it' });
    } else if (exactly(at, () => eligible.intersect(nodes)).isEmpty) {
      ignored.push({ setting: at, reason: 'no node that runs a collector can meet its selector', fix: 'correct or remove it' });
    } else {
      refuse(at, `selects only nodes that cannot run the estimator's image, which is built for ${listed(estimator.architectures)}`,
        'remove it, or set estimator.image to a build for them and list them in estimator.architectures');
    }
  }
  const rest = groups.length === 0 ? eligible : exactly(estimator.at, () => eligible.subtract(canRun).union(unclaimed));
  return rest.isEmpty ? groups : [{ name: PLAIN_GROUP, terms: rest.toTerms(fixedLabels) }, ...groups];
}

function eligibleNodes({ options, at }: CollectorSettings): { eligible: NodeSet; fixedLabels: string[] } {
  const { nodeSelector = {}, affinity } = placementOf(options, EVERY_REAL_NODE, at);
  const terms = affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms ?? [];
  const eligible = exactly(at, () => NodeSet.ofTerms(terms).intersect(NodeSet.meeting(requirementsFor(nodeSelector))));
  if (eligible.isEmpty) {
    refuse(at, 'has a nodeSelector and an affinity that no real Linux node can meet', 'remove the requirements that contradict');
  }
  return { eligible, fixedLabels: Object.keys(nodeSelector) };
}
