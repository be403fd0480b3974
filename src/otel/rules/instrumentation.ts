import { isConfigured, managedIn } from './view/collectors';
import { Injection, injectionsIn } from './view/injections';
import { serviceAt } from './view/network';
import { ManifestSet } from '../../checks/engine/manifest-set';
import { Rule, Severity } from '../../checks/engine/rule';
import { unlessSubstituted } from '../../checks/rules/subjects';
import { environmentOf } from '../../checks/views/containers';
import { Field } from '../../kube/field';
import { operatorNames } from '../../kube/otel-operator';
import { Violation } from '../../kube/violation';
import { listed, show, suggest } from '../../kube/wording';
import { OTLP_PORTS, parseAddress } from '../model/facts/listeners';

const RATIO_SAMPLERS = ['traceidratio', 'parentbased_traceidratio'];
const SAMPLERS = [
  ...RATIO_SAMPLERS, 'always_on', 'always_off', 'parentbased_always_on', 'parentbased_always_off',
  'jaeger_remote', 'parentbased_jaeger_remote', 'xray',
];

/** The languages whose default image sends OTLP over HTTP, as of operator 0.158. */
const HTTP_LANGUAGES = ['python', 'dotnet', 'go', 'java'];

export const instrumentationSampler: Rule = {
  id: 'instrumentation-sampler',
  severity: Severity.ERROR,
  why: 'The operator refuses an Instrumentation with an unknown sampler, or with a ratio that is not text for a number from 0 to 1.',
  *check(manifests) {
    for (const { spec } of manifests.ofKind('Instrumentation')) {
      const [type, at] = [spec.get('sampler', 'type'), spec.get('sampler', 'argument')];
      const ratio = Number(at.scalar ?? 1);
      if (type.text && !SAMPLERS.includes(type.text)) {
        yield unlessSubstituted({ at: type, message: `is ${show(type.text)}, which is not a sampler`, fix: suggest(type.text, SAMPLERS) });
      } else if (RATIO_SAMPLERS.includes(type.text ?? '') && !(ratio >= 0 && ratio <= 1)) {
        yield unlessSubstituted({ at, message: `is ${show(at.value)}, which is not from 0 to 1`, fix: 'write a quarter as "0.25"' });
      } else if (at.number !== undefined) {
        yield { at, message: `is ${at.number}, but must be text`, fix: `write "${at.number}"` };
      }
    }
  },
};

export const instrumentationEndpoint: Rule = {
  id: 'instrumentation-endpoint',
  severity: Severity.WARNING,
  why: 'An instrumented application runs as usual when its exporter reaches no collector, or speaks HTTP to a gRPC port. Its data is lost.',
  *check(manifests) {
    for (const injection of injectionsIn(manifests).filter(({ kind, sources }) => kind === 'Instrumentation' && sources.length === 1)) {
      for (const container of injection.containers) {
        for (const violation of unreachable(manifests, injection, container)) yield { ...violation, related: [injection.workload] };
      }
    }
  },
};

function* unreachable(manifests: ManifestSet, injection: Injection, container: Field): Generator<Violation> {
  const { workload, subject, sources: [{ spec }] } = injection;
  // The container's own variables win, then the language's, then the common ones.
  const environments = [container, spec.get(subject), spec].map(holder => environmentOf(manifests, holder));
  const variable = (name: string): Field | undefined =>
    environments.map(({ variables }) => variables.get(`OTEL_EXPORTER_OTLP_${name}`)?.at).find(found => found);
  const at = variable('ENDPOINT') ?? spec.get('exporter', 'endpoint');
  if (!at.text || at.root.get('kind').text === 'Secret' || variable('TRACES_ENDPOINT')) return;
  const [, scheme, address] = /^(\w+:\/\/)?([^/]*)/.exec(at.text) ?? [];
  const { host, port } = parseAddress(address);
  const is = `is ${show(at.text)}`;
  if (!scheme && !at.text.startsWith('$')) yield { at, message: `${is}, which is not a URL`, fix: 'put http:// or https:// before it' };

  const service = serviceAt(manifests, host, workload.namespace);
  const collector = service?.collectors.filter(isConfigured).find(({ managed }) => managed);
  const meant = service ? undefined : meantService(manifests, host, workload.namespace);
  if (meant) {
    yield { at, message: `${is}, but the pods of ${show(workload.name)} find no Service by that name`, fix: `use the host ${meant}` };
  }

  const byDefault = HTTP_LANGUAGES.includes(subject) && !spec.get(subject, 'image').exists ? 'http' : undefined;
  const chosen = variable('TRACES_PROTOCOL') ?? variable('PROTOCOL');
  const protocol = chosen ? chosen.text?.split('/')[0] : byDefault;
  const otlp = collector?.listeners.filter(({ component }) => component?.canonical === 'otlp');
  const ports = otlp?.map(listener => [listener.protocol, listener.port] as const) ?? Object.entries(OTLP_PORTS);
  const served = ports.find(([, each]) => each === port)?.[0];
  if (protocol && served && served !== protocol && protocol in OTLP_PORTS) {
    const right = ports.find(([each]) => each === protocol)?.[1];
    const fix = right ? `use port ${right} for it, as with OTEL_EXPORTER_OTLP_ENDPOINT in spec.${subject}.env` : `receive ${protocol} too`;
    yield { at, message: `${is}, a port for ${served}, but the ${subject} instrumentation sends ${protocol}`, fix };
  } else if (collector && port && !served && ports.every(([, each]) => each) && !collector.container.get('ports').exists) {
    const open = listed(ports.map(([, each]) => `${each}`)) || 'no port';
    yield { at, message: `${is}, but the collector ${show(collector.object.name)} receives OTLP on ${open}`, fix: 'make the two agree' };
  }
}

/** The Service of a collector that a host misses by its suffix or its namespace. */
function meantService(manifests: ManifestSet, host: string, ownNamespace: string | undefined): string | undefined {
  const [name, namespace, zone = 'svc'] = host.split('.');
  const meant = managedIn(manifests).find(({ object, mode }) => mode !== 'sidecar' && zone === 'svc'
    && [object.name, operatorNames(object.name).service].includes(name)
    && (namespace === undefined ? ownNamespace !== undefined || name === object.name : namespace === object.namespace));
  return meant && [operatorNames(meant.object.name).service, meant.object.namespace ?? []].flat().join('.');
}
