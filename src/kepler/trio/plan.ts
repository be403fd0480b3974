import { IConstruct } from 'constructs';
import { CollectorSettings, collectorSettingsOf } from './collector-settings';
import { ARCHITECTURE, MODEL_IMAGE_KEYS, ModelImage, modelImageOf } from './images';
import { exactly, expectTerms } from './selectors';
import { ServerSettings, serverSettingsOf } from './server-settings';
import { ESTIMATOR_GROUP, expectCatalog, PLAIN_GROUP, strategiesOf, Strategy } from './strategies';
import { refuse } from '../../document/error';
import { expectMap, expectSwitch } from '../../document/expect';
import { Field } from '../../kube/field';
import { NodeSet } from '../../kube/node-set';
import { requirementsFor } from '../../kube/selectors';
import { NodeSelectorTerm } from '../../kube/shapes';
import { listed } from '../../kube/wording';
import { EVERY_REAL_NODE } from '../../workload/host-access';
import { CONTAINER_KEYS } from '../../workload/options';
import { placementOf } from '../../workload/placement';
import { COMMON_KEYS, CommonSettings, commonSettingsOf } from '../exporter/settings';
import { ModelCatalog } from '../models/catalog';
import { chooseModel } from '../models/choose';
import { PowerModel } from '../models/table';
import { IgnoredSetting } from '../setting-rules';

const ESTIMATOR_KEYS = [...CONTAINER_KEYS, ...MODEL_IMAGE_KEYS, 'enabled', 'strategies', 'catalog'];

/** It was released with an older estimator and model server than the ones that we deploy. */
const COLLECTOR_ALONE = '0.7.10';

export interface EstimatorSettings extends ModelImage {
  readonly options: Field;
}

/** Nodes that run the same pod. */
export interface GroupPlan {
  readonly name: string;

  /** What the nodes must meet beside the pods' `nodeSelector`. */
  readonly terms?: NodeSelectorTerm[];
  readonly estimator?: EstimatorSettings;

  /** Without a pinned model, the group asks the model server if there is one. */
  readonly model?: PowerModel;
  readonly chosen?: boolean;
}

/** Everything that `Kepler` will emit, decided and checked. */
export interface KeplerPlan {
  readonly common: CommonSettings;
  readonly collector: CollectorSettings;
  readonly server?: ServerSettings;
  readonly groups: readonly GroupPlan[];
  readonly ignored: readonly IgnoredSetting[];
}

/** Nodes that should get an estimator, unless an earlier claim has them. */
type Claim = Omit<Strategy, 'model'> & { readonly model?: PowerModel };

/** Reads `KeplerProps`. It adds nothing to the scope. */
export function planKepler(scope: IConstruct, props: Field): KeplerPlan {
  expectMap(props, [...COMMON_KEYS, 'collector', 'estimator', 'modelServer']);
  const ignored: IgnoredSetting[] = [];
  const common = commonSettingsOf(scope, props);
  const collector = collectorSettingsOf(scope, props.get('collector'), common.gpu, ignored);
  const server = serverSettingsOf(scope, props.get('modelServer'));
  const options = props.get('estimator');
  expectMap(options, ESTIMATOR_KEYS);
  const estimator = { ...modelImageOf(scope, options), options };
  const claims = claimsOf(options, collector, server, ignored);

  const { version, flags } = collector.release;
  if (version === COLLECTOR_ALONE && (server || claims.length > 0)) {
    refuse(server?.options ?? options, `is on, but release ${version} is supported for the collector alone`,
      'turn it off, or use release 0.7.12 or later');
  }
  if (common.tls && !flags.has('web.config.file')) {
    refuse(props.get('tls'), `is set, but Kepler ${version} cannot serve TLS`, 'use release 0.8.0 or later');
  }
  return { common, collector, server, groups: partition(collector.options, estimator, claims, ignored), ignored };
}

function claimsOf(options: Field, collector: CollectorSettings, server: ServerSettings | undefined, ignored: IgnoredSetting[]): Claim[] {
  const catalog = expectCatalog(options.get('catalog')) ?? ModelCatalog.builtIn();
  const { features, release } = collector;
  const strategies = strategiesOf(options.get('strategies'), { catalog, features, ignored });
  const enabled = expectSwitch(options.get('enabled')) ?? (release.version !== COLLECTOR_ALONE || strategies.length > 0);

  if (!enabled) {
    const fix = 'remove the strategies, or turn the estimator on';
    if (strategies.length > 0) ignored.push({ setting: options.get('strategies'), reason: 'the estimator is off', fix });
    return [];
  }
  if (strategies.length > 0) return strategies;

  if (server && options.get('catalog').exists) {
    const reason = 'without a strategy the model server chooses the model';
    ignored.push({ setting: options.get('catalog'), reason, fix: 'remove it, or add the strategy {} to pin a model on all nodes' });
  }
  const model = server ? undefined : chooseModel({ at: options, table: catalog._table, conditions: [], features });
  return [{ at: options, name: ESTIMATOR_GROUP, nodes: NodeSet.ALL, model }];
}

/** Gives each eligible node to the first claim on it, and the rest to the plain collector. */
function partition(collector: Field, estimator: EstimatorSettings, claims: readonly Claim[], ignored: IgnoredSetting[]): GroupPlan[] {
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
    } else if (at === estimator.options) {
      // The collector is kept to other architectures, which matters only if the estimator was asked for.
      const reason = `its image is built for ${listed(estimator.architectures)}, and the collector runs on no such node`;
      const fix = 'remove it, or set estimator.image to a build for those nodes and list them in estimator.architectures';
      if (at.get('enabled').exists) ignored.push({ setting: at.get('enabled'), reason, fix });
    } else if (!selected.isEmpty) {
      ignored.push({ setting: at, reason: 'earlier strategies take all of its nodes', fix: 'move it up, or remove it' });
    } else if (exactly(at, () => eligible.intersect(nodes)).isEmpty) {
      ignored.push({ setting: at, reason: 'no node that runs a collector can meet its selector', fix: 'correct or remove it' });
    } else {
      refuse(at, `selects only nodes that cannot run the estimator's image, which is built for ${listed(estimator.architectures)}`,
        'remove it, or set estimator.image to a build for them and list them in estimator.architectures');
    }
  }
  const rest = groups.length === 0 ? eligible : exactly(estimator.options, () => eligible.subtract(canRun).union(unclaimed));
  return rest.isEmpty ? groups : [{ name: PLAIN_GROUP, terms: rest.toTerms(fixedLabels) }, ...groups];
}

function eligibleNodes(options: Field): { eligible: NodeSet; fixedLabels: string[] } {
  const path = ['affinity', 'nodeAffinity', 'requiredDuringSchedulingIgnoredDuringExecution', 'nodeSelectorTerms'];
  expectTerms(options.get(...path));
  const { nodeSelector = {}, affinity } = placementOf(options, EVERY_REAL_NODE);
  const terms = affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms ?? [];
  const eligible = NodeSet.ofTerms(terms).intersect(NodeSet.meeting(requirementsFor(nodeSelector)));
  if (eligible.isEmpty) {
    refuse(options, 'has a nodeSelector and an affinity that no real Linux node can meet', 'remove the requirements that contradict');
  }
  return { eligible, fixedLabels: Object.keys(nodeSelector) };
}
