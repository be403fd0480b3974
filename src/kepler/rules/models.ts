import { atEntry, ModelConfig, ModelEntry } from './reading/model-config';
import { asksServer, parseUrl } from './reading/model-server';
import { eachProgram, Program } from './reading/program';
import { Objection } from './value-checks';
import { Rule, Severity } from '../../checks/engine/rule';
import { listed, suggest } from '../../kube/wording';

const REGRESSOR_TRAINERS = [
  'SGDRegressorTrainer', 'LogarithmicRegressionTrainer', 'LogisticRegressionTrainer', 'ExponentialRegressionTrainer',
];
const TRAINERS = [
  ...REGRESSOR_TRAINERS, 'GradientBoostingRegressorTrainer', 'KNeighborsRegressorTrainer', 'LinearRegressionTrainer',
  'PolynomialRegressionTrainer', 'SVRRegressorTrainer', 'XgboostFitTrainer',
];

/** The feature groups, as folders of the model database name them, that need more than eBPF's figures. */
const COUNTER_GROUPS = ['CounterOnly', 'CounterIRQCombined', 'Basic', 'WorkloadOnly', 'Full'];
const RETIRED_GROUPS = ['CgroupOnly', 'KubeletOnly'];

export const unusableModel: Rule = {
  id: 'kepler-unusable-model',
  severity: Severity.ERROR,
  why: 'The estimator loads a .zip and the collector\'s own regressor a .json, for the right source and from features that are sent. '
    + 'Any other model leaves the node with a default one, or with none.',
  check: eachProgram(['collector'], function* (program) {
    const config = new ModelConfig(program);
    for (const entry of config.withAttribute('INIT_URL').filter(({ prefix }) => config.engineOf(prefix) !== 'ratio')) {
      const format = formatFault(entry, config.engineOf(entry.prefix) === 'sidecar');
      const fault = format ?? contentFault(program, entry);
      // What a file holds is only inferred from its path.
      if (fault) yield { ...atEntry(entry, `but ${fault.reason}`, fault.fix), unproven: format === undefined };
    }
  }),
};

function formatFault({ prefix, value }: ModelEntry, forSidecar: boolean): Objection | undefined {
  const reader = forSidecar ? 'the estimator' : 'the collector\'s regressor';
  const schemes = forSidecar ? ['http', 'https', 'file'] : ['http', 'https'];
  const url = parseUrl(value);
  if (!url || !schemes.includes(url.protocol.slice(0, -1))) {
    return { reason: `${reader} loads only from ${listed(schemes, 'or')} URLs`, fix: 'serve the model over HTTP, and give its full URL' };
  }
  if (forSidecar && url.pathname.endsWith('.json')) {
    return { reason: `${reader} needs a .zip archive, not .json weights`, fix: `use the .zip, or remove ${prefix}_ESTIMATOR` };
  }
  if (!forSidecar && url.pathname.endsWith('.zip')) {
    const fix = `use the .json, or run the estimator and set ${prefix}_ESTIMATOR=true`;
    return { reason: `${reader} needs .json weights, not a .zip`, fix };
  }
  const isWebPage = url.hostname === 'github.com' && /\/(?:blob|tree)\//.test(url.pathname) && url.search === '';
  return isWebPage ? { reason: 'that is a web page', fix: 'use the address on raw.githubusercontent.com' } : undefined;
}

function contentFault(program: Program, { prefix, value }: ModelEntry): Objection | undefined {
  const folders = value.split('/');
  const has = (...names: string[]): string | undefined => names.find(name => folders.includes(name));
  const [source, otherSources] = prefix.endsWith('_TOTAL') ? ['acpi', ['rapl-sysfs', 'intel_rapl', 'rapl']] : ['rapl-sysfs', ['acpi']];
  const [output, otherOutput] = prefix.startsWith('NODE_') ? ['AbsPower', 'DynPower'] : ['DynPower', 'AbsPower'];
  const isRecent = !program.version?.before('0.7.12');

  const misfit = has(...otherSources, otherOutput);
  if (misfit) return { reason: `that model is for ${misfit}`, fix: `give ${prefix} a model under ${source}/${output}` };
  if (isRecent && value.includes('/kepler-model-db/main/') && has('intel_rapl', 'ec2', 'specpower')) {
    return { reason: 'the model database no longer has that path', fix: 'use ec2-0.7.11/rapl-sysfs or specpower-0.7.11/acpi' };
  }
  const retired = isRecent ? has(...RETIRED_GROUPS, 'v0.6') : undefined;
  if (retired) {
    const features = retired === 'v0.6' ? 'features such as bpf_cpu_time_us' : 'features';
    return { reason: `${retired} models need ${features} that ${program.title} does not send`, fix: 'use a BPFOnly model of v0.7' };
  }
  const group = program.switchOr('expose-hardware-counter-metrics', true) === false ? has(...COUNTER_GROUPS) : undefined;
  return group === undefined
    ? undefined
    : { reason: `${group} models need hardware counters, which -expose-hardware-counter-metrics turns off`, fix: 'use a BPFOnly model' };
}

export const unusableTrainer: Rule = {
  id: 'kepler-model-trainer',
  severity: Severity.ERROR,
  why: 'A trainer\'s name picks among the models of a model server, and the collector\'s own regressor can run only four kinds of them.',
  check: eachProgram(['collector'], function* (program) {
    const config = new ModelConfig(program);
    for (const entry of config.withAttribute('TRAINER').filter(({ prefix }) => config.engineOf(prefix) !== 'ratio')) {
      const { prefix, value } = entry;
      // The server looks for the name within those of its models, which end in a node type.
      const among = (trainers: string[]): boolean => trainers.some(trainer => trainer.includes(value.replace(/_\d*$/, '')));
      const loaded = config.get(`${prefix}_INIT_URL`)?.value ?? REGRESSOR_TRAINERS[0];

      if (!among(TRAINERS)) {
        yield { ...atEntry(entry, 'but no stock trainer has that name', suggest(value, TRAINERS)), unproven: true };
      } else if (config.engineOf(prefix) === 'regressor' && !among(REGRESSOR_TRAINERS)) {
        const fix = `set ${prefix}_ESTIMATOR=true, or use ${listed(REGRESSOR_TRAINERS, 'or')}`;
        yield atEntry(entry, 'but only the estimator sidecar can run such a model', fix);
      } else if (asksServer(loaderOf(program, config, prefix)) === false && !loaded.includes(value)) {
        const fix = `set MODEL_SERVER_ENABLE to "true", or pin such a model with ${prefix}_INIT_URL`;
        yield { ...atEntry(entry, 'but only a model server chooses by trainer', fix), unproven: true };
      }
    }
  }),
};

export const overriddenPin: Rule = {
  id: 'kepler-model-pin-overridden',
  severity: Severity.WARNING,
  why: 'Clients ask the model server first, and load INIT_URL only when it does not answer, so the model in use depends on timing.',
  check: eachProgram(['collector'], function* (program) {
    const config = new ModelConfig(program);
    for (const entry of config.withAttribute('INIT_URL')) {
      if (!asksServer(loaderOf(program, config, entry.prefix))) continue;
      yield atEntry(entry, 'but MODEL_SERVER_ENABLE is true, and a server that answers overrides the pin',
        'set MODEL_SERVER_ENABLE to "false" for these nodes, or remove the pin');
    }
  }),
};

/** The program that fetches the model of a prefix. */
function loaderOf(collector: Program, config: ModelConfig, prefix: string): Program {
  const [estimator = collector] = config.engineOf(prefix) === 'sidecar' ? collector.inPod('estimator') : [];
  return estimator;
}
