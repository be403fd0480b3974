import { ConfiguredCollector, hasAllocator } from './view/collectors';
import { eachConfigured } from './view/each';
import { asFarAsKnown } from './view/settings';
import { Rule, Severity } from '../../checks/engine/rule';
import { Field } from '../../kube/field';
import { nearest, show, suggest } from '../../kube/wording';
import { ofType } from '../model/facts/components';
import { expansionsIn, hasExpansion, isVariableName } from '../model/facts/expansion';

const SCHEMES = ['env', 'file', 'http', 'https', 'yaml', 'aes', 's3', 'secretsmanager', 'googlesecretmanager'];

/** What the runtime, the kubelet and the clouds' identity webhooks set. */
const AMBIENT = /^(HOME|HOSTNAME|PATH|KUBERNETES_PORT.*|\w+_SERVICE_(HOST|PORT\w*))$/;
const FROM_CLOUD = /^(AWS_(DEFAULT_)?REGION|AWS_ROLE_ARN|AZURE_(CLIENT|TENANT)_ID)$/;
const FROM_OPERATOR = /^(POD_NAME|GOMEMLIMIT|GOMAXPROCS|(https?|no)_proxy|(HTTPS?|NO)_PROXY)$/;

export const expansionInvalid: Rule = {
  id: 'collector-expansion-invalid',
  severity: Severity.ERROR,
  why: 'A collector takes every ${…} in a value for a variable or another source, and exits at start when it cannot be one.',
  check: eachConfigured(function* (collector) {
    const { defined, used, settings } = collector;
    const idle = defined.filter(component => !used.includes(component)).flatMap(({ body }) => body.leaves());
    for (const at of expandedValues(collector, [...settings, ...idle])) {
      for (const { text, scheme, name } of expansionsIn(at.text ?? '')) {
        const escape = `write $${text} to pass it on as it is`;
        if (scheme === 'env' && !isVariableName(name)) {
          const message = `holds ${text}, but ${show(name)} cannot be the name of an environment variable`;
          yield { at, message, fix: text.startsWith('${env:') ? fixForName(name) : escape };
        } else if (!SCHEMES.includes(scheme)) {
          const likely = nearest(scheme, SCHEMES);
          yield {
            at,
            unproven: !collector.distribution,
            message: `holds ${text}, but the collector knows no source called ${show(scheme)}`,
            fix: likely ? suggest(scheme, SCHEMES) : `write \${env:NAME:-fallback} for a variable, or ${escape}`,
          };
        }
      }
    }
  }),
};

export const notExpanded: Rule = {
  id: 'collector-not-expanded',
  severity: Severity.WARNING,
  why: 'A collector expands only ${…}, and only in values. Since 0.107 it takes $NAME as it stands, as it always did $(NAME).',
  check: eachConfigured(function* (collector) {
    const { used, settings, version, environment } = collector;
    for (const at of expandedValues(collector, settings)) {
      for (const [text, bare, bracketed] of (at.text ?? '').matchAll(/\$\$|\$([A-Za-z_]\w*)|\$\((\w+)\)/g)) {
        const name = bare ?? bracketed;
        if (name === undefined || (bare !== undefined && version?.before('0.107.0'))) continue;
        if (!environment.variables.has(name) && !/^[A-Z][A-Z\d]*(_[A-Z\d]+)+$/.test(name)) continue;
        yield { at, message: `holds ${text}, which the collector does not expand`, fix: `write \${env:${name}}` };
      }
      if (typeof at.key === 'string' && at.key.includes('${env:') && hasExpansion(at.key) && !used.some(({ body }) => body === at)) {
        yield { at, message: 'has a variable in its key, where the collector expands nothing', fix: 'write the key out' };
      }
    }
  }),
};

export const variableUnset: Rule = {
  id: 'collector-variable-unset',
  severity: Severity.ERROR,
  why: 'A collector puts an empty value in place of a variable that nothing sets, and then fails or sends its data astray.',
  check: eachConfigured(function* (collector) {
    const { settings, environment, managed } = collector;
    if (environment.unknownSources.length > 0) return;
    const referenced = expandedValues(collector, settings).flatMap(at => expansionsIn(at.text ?? '')
      .filter(({ scheme, fallback }) => scheme === 'env' && fallback === undefined)
      .map(({ name }) => ({ at, name })));
    const named = settings
      .filter(({ key }) => key === 'node_from_env_var')
      .map(at => ({ at, name: at.text ?? '' }));

    for (const { at, name } of [...referenced, ...named]) {
      if (!isVariableName(name) || isSet(collector, name)) continue;
      const likely = nearest(name, environment.variables.keys());
      const add = `add it to ${managed ? 'spec.env' : 'the container\'s env'}`;
      const violation = { at, message: `needs the variable ${name}, which nothing sets`, fix: likely ? `${add}, or use ${likely}` : add };
      // k8s_attributes refuses to start without its variable. Elsewhere an empty value may do.
      yield at.key === 'node_from_env_var' ? asFarAsKnown(collector, violation) : { ...violation, unproven: true };
    }
  }),
};

/** The values that the collector expands. The operator hands scrape jobs to a target allocator, which expands nothing. */
function expandedValues(collector: ConfiguredCollector, settings: readonly Field[]): Field[] {
  const { config } = collector;
  const jobs = hasAllocator(collector) ? config.get('receivers', 'prometheus', 'config', 'scrape_configs').location : undefined;
  return [...settings, ...config.get('service', 'telemetry').leaves()]
    .filter(at => at.text?.includes('$') || String(at.key).includes('$'))
    .filter(at => jobs === undefined || !at.location.startsWith(jobs));
}

function isSet({ environment, managed, mode, used }: ConfiguredCollector, name: string): boolean {
  if (environment.variables.has(name) || AMBIENT.test(name) || FROM_CLOUD.test(name)) return true;
  if (!managed) return false;
  if (name === 'K8S_NODE_NAME') return ofType(used, 'receivers', 'kubelet_stats').length > 0;
  return FROM_OPERATOR.test(name) || (mode === 'sidecar' && name.startsWith('OTEL_RESOURCE_ATTRIBUTES'));
}

function fixForName(name: string): string {
  const [variable, ...fallback] = name.split(':');
  if (fallback.length > 0 && isVariableName(variable)) return `write \${env:${variable}:-${fallback.join(':')}} for a fallback`;
  return 'use only letters, digits and underscores in its name, and no digit first';
}
