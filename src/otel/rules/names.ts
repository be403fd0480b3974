import { isOperatorMade, managedIn, operatorVersionIn } from './view/collectors';
import { eachManaged } from './view/each';
import { Rule, Severity } from '../../checks/engine/rule';
import { Field } from '../../kube/field';
import { groupBy } from '../../kube/json';
import { isDnsSubdomain, LONGEST_LABEL } from '../../kube/names';
import { LONGEST_INTACT_NAME, LONGEST_NAME_FOR_SERVICES, operatorNames, operatorSelector } from '../../kube/otel-operator';
import { podTemplateOf, WORKLOAD_KINDS } from '../../kube/pods';
import { show } from '../../kube/wording';

const INSTANCE = 'app.kubernetes.io/instance';
const FIRST_PRUNING_BY_OWNER = '0.116.0';

/** The Kubernetes version from which RelaxedServiceNameValidation is on. */
const DIGIT_FIRST_SINCE = '1.36';

export const collectorName: Rule = {
  id: 'collector-name',
  severity: Severity.ERROR,
  why: 'The operator derives names and labels from a collector\'s name. It cuts and rewrites them unseen, and a Service\'s may be refused.',
  check: eachManaged(function* ({ object, mode }, { kubernetesVersion }) {
    const { name, namespace = '' } = object;
    const at = object.get('metadata', 'name');
    if (mode === 'sidecar' || !isDnsSubdomain(name)) return;
    const { service, monitoringService } = operatorNames(name);
    const room = Math.min(LONGEST_INTACT_NAME, LONGEST_LABEL - 1 - namespace.length);
    const fix = room > 0 ? `shorten it to at most ${room} characters` : 'use a namespace with a shorter name';
    if (/^\d/.test(name) && kubernetesVersion.before(DIGIT_FIRST_SINCE)) {
      yield {
        at,
        message: `is ${show(name)}, but the name of its Service ${show(service)} must start with a letter`,
        fix: 'start it with one',
      };
    } else if (name.length > LONGEST_NAME_FOR_SERVICES) {
      yield { at, unproven: true, message: `has ${name.length} characters, so the operator cuts it in ${show(monitoringService)}`, fix };
    } else if (namespace.length + 1 + name.length > LONGEST_LABEL) {
      const instance = operatorSelector(namespace, name)[INSTANCE];
      yield { at, unproven: true, message: `is too long beside its namespace, so the operator cuts ${INSTANCE} to ${show(instance)}`, fix };
    } else if (name.includes('.')) {
      yield { at, unproven: true, message: `holds a dot, so the operator calls its Service ${show(service)}`, fix: 'use hyphens instead' };
    }
  }),
};

export const nameCollision: Rule = {
  id: 'collector-name-collision',
  severity: Severity.ERROR,
  why: 'Two collectors whose derived names are the same overwrite each other\'s objects at every reconciliation.',
  *check(manifests) {
    const objects = managedIn(manifests).filter(({ mode }) => mode !== 'sidecar').map(({ object }) => object);
    const byService = groupBy(objects, ({ namespace, name }) => `${namespace}/${operatorNames(name).monitoringService}`);
    for (const [first, ...others] of byService.values()) {
      for (const other of others.filter(({ name }) => name !== first.name)) {
        yield {
          at: other.get('metadata', 'name'),
          related: [first],
          message: `gives the Service ${show(operatorNames(other.name).monitoringService)}, as the collector ${show(first.name)} does`,
          fix: `make the names differ within their first ${LONGEST_INTACT_NAME} characters`,
        };
      }
    }
  },
};

export const operatorLabels: Rule = {
  id: 'collector-operator-labels',
  severity: Severity.WARNING,
  why: 'Operators before 0.116 delete every object with a collector\'s four selector labels, and pods with them get its traffic.',
  *check(manifests) {
    const selectors = new Map(managedIn(manifests).map(({ object }) => {
      const selector = operatorSelector(object.namespace ?? 'default', object.name);
      return [selector[INSTANCE], { collector: object, selector }];
    }));
    if (selectors.size === 0) return;
    const prunes = operatorVersionIn(manifests)?.before(FIRST_PRUNING_BY_OWNER);

    for (const object of manifests.all.filter(({ knownKind }) => knownKind !== 'OpenTelemetryCollector')) {
      const hasPods = object.knownKind !== undefined && WORKLOAD_KINDS.includes(object.knownKind);
      const places: Field[] = [...hasPods ? [podTemplateOf(object)] : [], ...prunes ? [object] : []];
      for (const at of places.map(place => place.get('metadata', 'labels'))) {
        const match = selectors.get(at.get(INSTANCE).text ?? '');
        if (!match || isOperatorMade(object)) continue;
        if (!Object.entries(match.selector).every(([key, value]) => at.get(key).text === value)) continue;
        yield {
          at,
          related: [match.collector],
          message: `holds all four labels by which the operator selects what belongs to the collector ${show(match.collector.name)}`,
          fix: 'remove or change app.kubernetes.io/managed-by: opentelemetry-operator',
        };
        break;
      }
    }
  },
};
