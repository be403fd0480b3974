import { atEntry, hasLine, ModelConfig, ModelEntry, ModelLine } from './reading/model-config';
import { eachProgram, Program } from './reading/program';
import { Objection } from './value-checks';
import { Rule, Severity } from '../../checks/engine/rule';
import { Violation } from '../../kube/violation';
import { show, suggest } from '../../kube/wording';
import { MODEL_CONFIG_KEYS } from '../model/releases';

export const modelConfigSyntax: Rule = {
  id: 'kepler-model-config-syntax',
  severity: Severity.ERROR,
  why: 'The collector splits MODEL_CONFIG at any white space, knows no comments and drops each word without exactly one "=". '
    + 'The estimator cuts a line at "#" or at a second "=".',
  check: eachProgram(['collector', 'estimator'], function* (program) {
    for (const line of new ModelConfig(program).lines) {
      const fault = syntaxFault(line);
      if (!fault) continue;
      yield { ...fault, at: line.at, message: `${hasLine(line.at, line.text)}, ${fault.message}` };
    }
  }),
};

function syntaxFault({ text }: ModelLine): Omit<Violation, 'at'> | undefined {
  const [, code, comment = ''] = /^(.*?)(?:(?:^|\s)#(.*))?$/s.exec(text) ?? [];
  const words = code.split(/\s+/).filter(word => word !== '');
  const hidden = comment.split(/\s+/).slice(1).find(word => MODEL_CONFIG_KEYS.has(word.split('=')[0]) && word.includes('='));
  const isEntry = (word: string): boolean => /^\w+=[^=]*$/.test(word);

  if (hidden) return { message: 'but the collector knows no comments, and applies it', fix: 'delete what is commented out' };
  if (words.length > 1 && words.every(isEntry)) {
    return { unproven: true, message: 'but the estimator reads one entry on each line', fix: 'give each a line, in a "|" block' };
  }
  if (words.length > 1 || (words.length === 1 && !words[0].includes('='))) {
    return { message: 'which the collector drops or cuts short', fix: 'write KEY=value without any space' };
  }
  if (code.split('=').length > 2) {
    return { message: 'but the collector drops a line with a second "="', fix: 'use a value without "=", so a URL without a signature' };
  }
  return code.includes('#') ? { message: 'but the estimator cuts it at "#"', fix: 'use a value without "#"' } : undefined;
}

export const modelConfigEntry: Rule = {
  id: 'kepler-model-config-entry',
  severity: Severity.WARNING,
  why: 'The collector ignores an entry of MODEL_CONFIG that it does not know, or that another one overrules.',
  check: eachProgram(['collector'], function* (program) {
    const config = new ModelConfig(program);
    for (const entry of config.entries) {
      const fault = MODEL_CONFIG_KEYS.has(entry.key) ? valueFault(config, entry) : keyFault(program, entry);
      if (fault) yield atEntry(entry, `but ${fault.reason}`, fault.fix);
    }
  }),
};

function keyFault({ version, settings, title }: Program, { key, prefix, attribute }: ModelEntry): Objection | undefined {
  const hasOwnPrefixes = settings.all.some(setting => setting.key.endsWith('_POWER_KEY'));
  const isOlderAttribute = version?.before('0.7.12') && (attribute === 'RATIO' || attribute === 'NODE_TYPE');
  if (hasOwnPrefixes || isOlderAttribute || version?.before('0.7.10')) return undefined;
  if (prefix.startsWith('CONTAINER_')) {
    return { reason: `${title} has no model for containers`, fix: 'remove it; a container\'s power is that of its processes' };
  }
  const fix = attribute === 'MODEL' ? `pin a model with ${prefix}_INIT_URL` : suggest(key, MODEL_CONFIG_KEYS);
  return { reason: `${title} does not read that key`, fix };
}

function valueFault(config: ModelConfig, entry: ModelEntry): Objection | undefined {
  const { key, prefix, attribute, value } = entry;
  const last = config.get(key)?.value;
  const engine = config.engineOf(prefix);
  if (last !== value) return { reason: 'a later line sets it again', fix: 'remove one of them' };
  if (attribute === 'ESTIMATOR' || attribute === 'LOCAL_REGRESSOR') {
    if (!/^(?:true|false|)$/i.test(value)) return { reason: `the collector takes ${show(value)} for false`, fix: 'write true or false' };
    const isOverruled = attribute === 'LOCAL_REGRESSOR' && engine === 'sidecar' && value.toLowerCase() === 'true';
    return isOverruled ? { reason: `${prefix}_ESTIMATOR wins`, fix: 'remove one of them' } : undefined;
  }
  if (engine === 'ratio') return { reason: 'processes get their share by ratio, which uses no model', fix: 'remove it' };
  const isPassedOver = attribute === 'INIT_URL' && engine === 'sidecar' && prefix.startsWith('PROCESS_');
  return isPassedOver ? { reason: 'the estimator takes the NODE_ URL for processes too', fix: 'remove it' } : undefined;
}

export const modelFilters: Rule = {
  id: 'kepler-model-filters',
  severity: Severity.ERROR,
  why: 'The model server and the estimator reject every model under a well-formed filter, and skip a malformed one, '
    + 'so no filter ever selects.',
  check: eachProgram(['collector'], function* (program) {
    for (const entry of new ModelConfig(program).withAttribute('FILTERS')) {
      yield atEntry(entry, 'but no filter ever matches a model', `choose the model beforehand, and pin it with ${entry.prefix}_INIT_URL`);
    }
  }),
};

export const processModel: Rule = {
  id: 'kepler-process-model',
  severity: Severity.WARNING,
  why: 'The collector panics when a process model cannot be loaded, or needs a feature that it does not send.',
  check: eachProgram(['collector'], function* (program) {
    const config = new ModelConfig(program);
    for (const entry of [...config.withAttribute('ESTIMATOR'), ...config.withAttribute('LOCAL_REGRESSOR')]) {
      if (!entry.prefix.startsWith('PROCESS_') || entry.value.toLowerCase() !== 'true') continue;
      yield atEntry(entry, 'so a model that fails takes the collector down',
        'estimate for the node only, and let processes get their share by ratio');
    }
  }),
};
