import { unescape } from 'node:querystring';
import { atSetting, forProfile, owners, Recommendation, recommendationsIn, scopesIn } from './view';
import { ManifestSet } from '../../checks/engine/manifest-set';
import { Rule, Severity } from '../../checks/engine/rule';
import { Field } from '../../kube/field';
import { canonicalJson } from '../../kube/json';
import { Manifest } from '../../kube/manifest';
import { isLabelKey, isLabelValue } from '../../kube/names';
import { selects } from '../../kube/selectors';
import { listed, show } from '../../kube/wording';
import { bootProfileIn, bootSettingIn, settingsIn } from '../model/catalog';
import { NODE_ROLE_PREFIX, PERFORMANCE_PREFIX, POOL_ROLE_LABEL } from '../model/operator';
import { itemsOf, switchOf } from '../model/plugins';
import { isSetByOpenShift, NOT_IN_REAL_TIME_KERNELS, OPENSHIFT_SYSCTLS, unquoted } from '../model/sysctls';

const BUILT_IN_ROLES = ['master', 'worker'];

/** The clusters that have MachineConfigPools. */
const WITH_POOLS = { operated: true, hosted: false };

export const bootWithoutPool: Rule = {
  id: 'tuned-bootloader-without-pool',
  severity: Severity.ERROR,
  why: 'Kernel arguments reach a node only through a MachineConfig, which the operator makes only for nodes that it selected by pool.',
  *check(manifests) {
    for (const { hosted, recommendations } of scopesIn(manifests, { operated: true })) {
      for (const recommendation of recommendations) {
        const { at, chain } = recommendation;
        const hasPool = !hosted && at.get('machineConfigLabels').exists;
        if (!at.get('match').exists && (hosted || hasPool)) continue;
        const setting = bootSettingIn(chain);
        const source = setting ? `${setting.entry.key}=${setting.entry.value}` : bootProfileIn(chain);
        if (!source) continue;
        const lost = `[bootloader] ${setting ? 'setting' : 'settings of'} ${show(source)}`;
        yield {
          at: at.get('match'),
          message: `${forProfile(recommendation)} selects nodes without their pool, so they never get the ${lost}`,
          fix: hosted || hasPool ? 'remove match, so that the pool decides' : 'select the nodes with machineConfigLabels instead',
          unproven: hasPool || !setting,
          related: setting && owners(setting.definition.item),
        };
      }
    }
  },
};

export const noSuchPool: Rule = {
  id: 'tuned-pool-labels',
  severity: Severity.ERROR,
  why: 'machineConfigLabels label a MachineConfig, not nodes. They select only pools whose machineConfigSelector accepts them.',
  *check(manifests) {
    const pools = manifests.view(machineConfigPools);
    for (const recommendation of recommendationsIn(manifests, WITH_POOLS)) {
      const at = recommendation.at.get('machineConfigLabels');
      if (!at.isMap) continue;
      const labels = at.textMap();
      const is = `${forProfile(recommendation)} is ${canonicalJson(labels)}`;
      const fix = `use the labels of the pool's MachineConfigs, normally ${POOL_ROLE_LABEL}: <pool>`;

      if (at.keys().length === 0) {
        if (!recommendation.at.get('match').exists) yield { at, message: `${is}, which selects no pool`, fix };
      } else if (Object.entries(labels).some(([key, value]) => !isLabelKey(key) || !isLabelValue(value))) {
        yield { at, message: `${is}, which are not valid labels`, fix };
      } else if (pools.some(pool => accepts(pool, labels)) || BUILT_IN_ROLES.includes(labels[POOL_ROLE_LABEL])) {
        continue;
      } else if (at.keys().every(key => key.startsWith(NODE_ROLE_PREFIX) || key.startsWith('pools.operator.'))) {
        yield { at, message: `${is}, a label of nodes or pools and not of MachineConfigs`, fix, unproven: true };
      } else if (pools.length > 0) {
        const absent = { kind: 'MachineConfigPool', name: labels[POOL_ROLE_LABEL] ?? Object.values(labels)[0] };
        yield { at, message: `${is}, which no MachineConfigPool in these manifests accepts`, fix, absent };
      }
    }
  },
};

export const severalPools: Rule = {
  id: 'tuned-several-pools',
  severity: Severity.ERROR,
  why: 'The operator makes no MachineConfig for machineConfigLabels that several pools accept, so no node gets the kernel arguments.',
  *check(manifests) {
    for (const recommendation of recommendationsIn(manifests, WITH_POOLS)) {
      const { chain } = recommendation;
      const at = recommendation.at.get('machineConfigLabels');
      const labels = at.textMap();
      const related = manifests.view(machineConfigPools).filter(pool => accepts(pool, labels));
      const names = new Set([...BUILT_IN_ROLES.filter(role => role === labels[POOL_ROLE_LABEL]), ...related.map(({ name }) => name)]);
      if (at.keys().length === 0 || names.size < 2 || !(bootSettingIn(chain) ?? bootProfileIn(chain))) continue;
      yield {
        at,
        related,
        message: `${forProfile(recommendation)} is ${canonicalJson(labels)}, which the pools ${listed([...names].map(show))} accept`,
        fix: 'use labels that the machineConfigSelector of only one pool accepts, with a recommendation for each pool',
        unproven: !bootSettingIn(chain),
      };
    }
  },
};

function accepts(pool: Manifest, labels: Record<string, string>): boolean {
  const selector = pool.spec.get('machineConfigSelector');
  return selector.keys().length > 0 && selects(selector, labels);
}

export const missingOnRealTimeKernel: Rule = {
  id: 'tuned-real-time-sysctl',
  severity: Severity.WARNING,
  why: 'Real-time kernels lack some sysctls, and setting one turns the nodes Degraded.',
  *check(manifests) {
    for (const recommendation of recommendationsIn(manifests, { operated: true })) {
      const { at, chain } = recommendation;
      const configured = machineConfigsFor(manifests, recommendation).some(({ spec }) => spec.get('kernelType').text === 'realtime');
      const implied = chain.layers.some(({ name, stock }) => stock && (name === 'realtime' || isRealTimePerformance(manifests, name)));
      if (!configured && !implied) continue;

      for (const setting of settingsIn(chain, 'sysctl')) {
        if (!NOT_IN_REAL_TIME_KERNELS.includes(setting.entry.key) || setting.section.entries.has('uname_regex')) continue;
        const message = `does not exist on the real-time kernel that ${show(recommendation.profile)} is for`;
        yield { ...atSetting(setting, message, 'remove it, or move it to a section with a uname_regex'), related: owners(at) };
      }
      const kept = configured ? inheritedFromNetworkLatency(recommendation) : [];
      if (kept.length === 0) continue;
      const message = `is ${show(recommendation.profile)}, which inherits ${kept.join(', ')} from network-latency, but the pool's `
        + 'real-time kernel lacks them';
      yield { at: at.get('profile'), message, fix: `add drop=${kept.join(',')} under [sysctl]` };
    }
  },
};

function isRealTimePerformance(manifests: ManifestSet, profile: string): boolean {
  const object = profile.startsWith(PERFORMANCE_PREFIX)
    ? manifests.find('PerformanceProfile', undefined, profile.slice(PERFORMANCE_PREFIX.length))
    : undefined;
  return object?.spec.get('realTimeKernel', 'enabled').boolean === true;
}

function inheritedFromNetworkLatency({ chain: { layers, complete } }: Recommendation): string[] {
  const inherits = layers.some(({ name, stock }) => stock && name === 'network-latency');
  // A PerformanceProfile's own profiles drop them.
  if (!inherits || !complete || layers.some(({ name }) => name.startsWith(PERFORMANCE_PREFIX))) return [];
  const sections = layers.flatMap(({ definition }) => definition?.ini.sections.get('sysctl') ?? []);
  if (sections.some(section => switchOf(section, 'replace'))) return [];
  return NOT_IN_REAL_TIME_KERNELS.filter(key => !sections.some(section => itemsOf(section, 'drop').includes(key)));
}

export const overriddenByHost: Rule = {
  id: 'tuned-sysctl-overridden',
  severity: Severity.ERROR,
  why: 'TuneD applies the host\'s sysctl.d files after the profile, so they win, and the nodes turn Degraded.',
  *check(manifests) {
    for (const recommendation of recommendationsIn(manifests, { operated: true })) {
      if (recommendation.at.get('operand', 'tunedConfig', 'reapply_sysctl').boolean === false) continue;
      const configs = machineConfigsFor(manifests, recommendation).map(({ reference, spec }) =>
        ({ reference, sysctls: new Map(spec.get('config', 'storage', 'files').items().flatMap(sysctlsInFile)) }));
      for (const setting of settingsIn(recommendation.chain, 'sysctl').filter(({ entry }) => !entry.value.includes('${'))) {
        const { key, value } = setting.entry;
        const config = configs.find(({ sysctls }) => sysctls.has(key));
        const hostValue = (config?.sysctls ?? OPENSHIFT_SYSCTLS).get(key);
        if (config ? hostValue === unquoted(value) : !manifests.openShift || !isSetByOpenShift(setting.entry)) continue;
        const message = `is ${show(value)}, but ${config?.reference ?? 'OpenShift'} sets it to ${show(hostValue)} in a file that wins`;
        const fix = 'remove it, or set operand.tunedConfig.reapply_sysctl (the prop reapplySysctl) to false';
        yield { ...atSetting(setting, message, fix), related: owners(recommendation.at), unproven: config !== undefined };
      }
    }
  },
};

/** The sysctls of an Ignition file whose contents are a data URL. */
function sysctlsInFile(file: Field): Array<[string, string]> {
  if (!/^\/etc\/sysctl(\.d\/.*)?\.conf$/.test(file.get('path').text ?? '')) return [];
  const [, type = '', payload = ''] = /^data:([^,]*),(.*)$/s.exec(file.get('contents', 'source').text ?? '') ?? [];
  const text = type.endsWith(';base64') ? Buffer.from(payload, 'base64').toString() : unescape(payload);
  return Array.from(text.matchAll(/^[ \t]*([\w./-]+)[ \t]*=(.*)$/gm), ([, key, value]) => [key, value.trim()]);
}

/** The MachineConfigs of the roles that a recommendation names, as a pool or as a node label. */
function machineConfigsFor(manifests: ManifestSet, { at }: Recommendation): Manifest[] {
  const nodeRoles = at.get('match').items().map(item => item.get('label').text?.replace(NODE_ROLE_PREFIX, ''));
  const roles = [at.get('machineConfigLabels', POOL_ROLE_LABEL).text, ...nodeRoles].filter(role => role);
  return manifests.view(machineConfigs).filter(config => roles.includes(config.get('metadata', 'labels', POOL_ROLE_LABEL).text));
}

function machineConfigs(manifests: ManifestSet): Manifest[] {
  return manifests.all.filter(({ kind }) => kind === 'MachineConfig');
}

function machineConfigPools(manifests: ManifestSet): Manifest[] {
  return manifests.all.filter(({ kind }) => kind === 'MachineConfigPool');
}
