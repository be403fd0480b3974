import { isConfigured } from './view/collectors';
import { eachCollector, eachConfigured } from './view/each';
import { Rule, Severity } from '../../checks/engine/rule';
import { holdsCredential, isCredentialName, schemeOf } from '../../kube/credentials';
import { Field } from '../../kube/field';
import { credentialVariables, isLiteralCredential, settingName } from '../model/facts/credentials';
import { describeListener, isLoopback } from '../model/facts/listeners';

const DEBUG_SERVERS = ['pprof', 'remotetap', 'zpages'];

/** Statements and patterns name credentials in order to remove them. */
const PROGRAM = /^(processors|connectors)\b|\.operators\[|relabel_configs\[/;

export const literalCredential: Rule = {
  id: 'collector-literal-credential',
  severity: Severity.ERROR,
  why: 'Manifests are committed and widely readable, so a credential in a collector\'s config or environment is known to all who see them.',
  check: eachCollector(function* (collector) {
    const settings = isConfigured(collector) ? dataValuesOf(collector.config) : [];
    for (const at of settings) {
      const name = settingName(at);
      if (at.boolean !== undefined || !isLiteralCredential(name, at.scalar ?? '')) continue;
      const whole = isCredentialName(name);
      const variable = whole ? name.toUpperCase().replace(/\W/g, '_') : 'PASSWORD';
      const reference = `"${whole ? schemeOf(at.scalar ?? '') : ''}\${env:${variable}}"`;
      const typed = at.parent?.key === 'headers' ? '; a typed exporter takes it as bearerToken or headersFromEnv' : '';
      yield {
        at,
        message: 'holds a credential in plain text',
        fix: `write ${reference} in its place, and set ${variable} from a Secret, as with Env.fromSecret(name, key) in env${typed}`,
      };
    }

    const referenced = new Set(settings.flatMap(credentialVariables));
    for (const variable of collector.container.get('env').items()) {
      const { name = '', value = '' } = variable.textMap();
      // One that shows it by its own name or form is reported as in any pod.
      if (!referenced.has(name) || !isLiteralCredential('secret', value) || holdsCredential(name, value)) continue;
      yield {
        at: variable.get('value'),
        message: `gives ${name} a credential in plain text`,
        fix: 'take it from a Secret, with Env.fromSecret(name, key) or valueFrom.secretKeyRef',
      };
    }
  }),
};

export const debugEndpointExposed: Rule = {
  id: 'collector-debug-endpoint-exposed',
  severity: Severity.WARNING,
  why: 'The profiler, zPages and the remote tap ask for no credentials, and show the collector\'s internals or the data that it carries.',
  check: eachConfigured(function* ({ listeners }) {
    for (const listener of listeners) {
      const { at, component, host, port } = listener;
      if (!component || component.kind === 'receivers' || !DEBUG_SERVERS.includes(component.canonical)) continue;
      if (isLoopback(host) || component.body.get('auth').exists) continue;
      yield {
        at,
        message: `opens ${describeListener(listener)} to every pod`,
        fix: `use localhost:${port ?? 'PORT'}, which kubectl port-forward still reaches`,
      };
    }
  }),
};

/** Those of components that are not in use are as public as any. */
function dataValuesOf(config: Field): Field[] {
  const above = config.location.length;
  return config.leaves().filter(at => !PROGRAM.test(at.location.slice(above).replace(/^\./, '')) || at.parent?.key === 'headers');
}
