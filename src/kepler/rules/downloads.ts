import { ModelConfig } from './reading/model-config';
import { asksServer, parseUrl, portOf, serviceIn } from './reading/model-server';
import { eachProgram, Program } from './reading/program';
import { Rule, Severity } from '../../checks/engine/rule';
import { Field } from '../../kube/field';
import { Manifest } from '../../kube/manifest';
import { podTemplateOf } from '../../kube/pods';
import { selects } from '../../kube/selectors';
import { show } from '../../kube/wording';

const MODEL_DATABASE = 'https://raw.githubusercontent.com/sustainable-computing-io/kepler-model-db';
const PRIVATE_RANGE = /^(?:10\.|192\.168\.|172\.(?:1[6-9]|2\d|3[01])\.|f[cd])/i;

interface Download {
  readonly at: Field;
  readonly key: string;

  /** Unset for the default, which is the model database on GitHub. */
  readonly url?: string;
}

export const blockedDownload: Rule = {
  id: 'kepler-blocked-download',
  severity: Severity.WARNING,
  why: 'The model server and the estimator download their models at every start, by default from GitHub. '
    + 'Without a way out, the server crashes and the estimator gives no figures.',
  check: eachProgram(['collector', 'estimator', 'model-server'], function* (program) {
    const policies = egressPoliciesOf(program);
    if (policies.length === 0 || program.settings.get('HTTPS_PROXY') || program.settings.get('https_proxy')) return;
    for (const { at, key, url } of downloadsOf(program)) {
      const address = parseUrl(url ?? MODEL_DATABASE);
      if (!address?.hostname || serviceIn(address) || policies.some(policy => mayReach(policy, address))) continue;
      yield {
        at,
        related: policies,
        message: `has ${program.place} download from ${address.hostname}${url ? ` (${key})` : ', its default'}, `
          + `but NetworkPolicy ${show(policies[0].name)} allows no egress there`,
        fix: `point ${key} at a mirror in the cluster, or allow the egress`,
      };
    }
  }),
};

function downloadsOf(program: Program): Download[] {
  const { settings, container, role } = program;
  const top = settings.get('MODEL_TOPURL');
  const orDefault = (key: string): Download[] => {
    if (top?.value) return [{ ...top, url: top.value }];
    return settings.lacks(key) && settings.lacks('MODEL_TOPURL') ? [{ at: container, key }] : [];
  };
  if (role === 'model-server') {
    const pipelines = settings.get('INITIAL_PIPELINE_URL');
    return pipelines?.value?.split(',').map(url => ({ ...pipelines, url: url.trim() })) ?? orDefault('INITIAL_PIPELINE_URL');
  }
  if (asksServer(program) !== false) return [];
  const config = new ModelConfig(program);
  const pinned = (prefix: string): Download[] | undefined => {
    const entry = config.get(`${prefix}_INIT_URL`);
    return entry && [{ ...entry, url: entry.value }];
  };
  if (role === 'collector') {
    return config.withAttribute('INIT_URL').flatMap(({ prefix }) => config.engineOf(prefix) === 'regressor' ? pinned(prefix) ?? [] : []);
  }
  return program.inPod('collector').flatMap(collector => new ModelConfig(collector).sidecarSwitches)
    .flatMap(({ prefix }) => pinned(prefix) ?? orDefault(`${prefix}_INIT_URL`));
}

function egressPoliciesOf({ manifests, workload }: Program): Manifest[] {
  const labels = podTemplateOf(workload).get('metadata', 'labels').textMap();
  const limitsEgress = (spec: Field): boolean =>
    spec.get('policyTypes').exists ? spec.get('policyTypes').texts().includes('Egress') : spec.get('egress').items().length > 0;
  return manifests.ofKind('NetworkPolicy').filter(({ namespace = workload.namespace, spec }) =>
    namespace === (workload.namespace ?? namespace) && limitsEgress(spec) && selects(spec.get('podSelector'), labels));
}

/** Only an address block, or a rule without peers, leads out of the cluster. GitHub is in no private block. */
function mayReach({ spec }: Manifest, address: URL): boolean {
  const wanted = portOf(address);
  const isPublic = /(?:^|\.)github(?:usercontent)?\.com$/.test(address.hostname);
  const leadsThere = (peer: Field): boolean => {
    const cidr = peer.get('ipBlock', 'cidr').text;
    // Any other name may be that of something in the cluster, or on the site's own network.
    return !isPublic || (cidr !== undefined && !PRIVATE_RANGE.test(cidr));
  };
  const covers = (entry: Field): boolean => {
    const first = entry.get('port').number;
    return first === undefined || (first <= wanted && wanted <= (entry.get('endPort').number ?? first));
  };
  const allows = (items: Field[], test: (item: Field) => boolean): boolean => items.length === 0 || items.some(test);
  return spec.get('egress').items().some(rule => allows(rule.get('to').items(), leadsThere) && allows(rule.get('ports').items(), covers));
}
