import { ConfiguredCollector } from './view/collectors';
import { eachConfigured } from './view/each';
import { Rule, Severity } from '../../checks/engine/rule';
import { Field } from '../../kube/field';
import { nearest, show } from '../../kube/wording';
import { idsIn, ofType, parseId } from '../model/facts/components';
import { hasExpansion } from '../model/facts/expansion';

export const extensionReference: Rule = {
  id: 'collector-extension-reference',
  severity: Severity.ERROR,
  why: 'A collector exits at start when a component names an authenticator, storage, observer or leader elector that is not running.',
  check: eachConfigured(function* (collector) {
    const { config, defined } = collector;
    const enabled = idsIn(config.get('service', 'extensions')).map(({ id }) => id);
    const extensions = defined.filter(({ kind }) => kind === 'extensions').map(({ id }) => id);
    for (const at of extensionsNamedBy(collector)) {
      const { id } = parseId(at.text ?? '');
      if (enabled.includes(id)) continue;
      if (extensions.includes(id)) {
        yield { at, message: `names the extension ${show(id)}, which service.extensions does not list`, fix: 'add it to that list' };
      } else {
        const likely = nearest(id, extensions);
        yield {
          at,
          message: `names the extension ${show(id)}, which is not defined`,
          fix: likely ? `did you mean ${show(likely)}?` : 'define it under extensions, and list it in service.extensions',
        };
      }
    }
  }),
};

export const healthCheckDisabled: Rule = {
  id: 'collector-health-check-disabled',
  severity: Severity.WARNING,
  why: 'The operator gives a collector probes only when service.extensions lists health_check, so a hung collector keeps its traffic.',
  check: eachConfigured(function* ({ managed, container, defined, used }) {
    if (!managed || ofType(used, 'extensions', 'health_check').length > 0) return;
    const [idle] = ofType(defined, 'extensions', 'health_check');
    if (idle) {
      yield {
        at: idle.body,
        message: 'is defined but not enabled, so the pods get no probes',
        fix: `add ${show(idle.id)} to service.extensions`,
      };
      return;
    }
    const at = ['livenessProbe', 'readinessProbe', 'startupProbe'].map(key => container.get(key)).find(({ exists }) => exists);
    if (at) {
      yield {
        at,
        message: 'has no effect without the health_check extension',
        fix: 'define health_check, and list it in service.extensions',
      };
    }
  }),
};

function extensionsNamedBy({ used, settings }: ConfiguredCollector): Field[] {
  const nested = settings.filter(({ key, parent }) =>
    (key === 'authenticator' && parent?.key === 'auth') || (key === 'storage' && parent?.key === 'sending_queue'));
  const direct = used.filter(({ kind }) => kind === 'receivers')
    .flatMap(({ body }) => [body.get('storage'), body.get('k8s_leader_elector'), ...body.get('watch_observers').items()]);
  return [...nested, ...direct].filter(({ text }) => text && !hasExpansion(text));
}
