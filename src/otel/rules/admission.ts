import { ignoredFields } from './ignored';
import { ConfiguredCollector, isConfigured, isV1alpha1 } from './view/collectors';
import { eachManaged } from './view/each';
import { autoscalerBound } from './view/scaling';
import { checkRange } from '../../autoscaling/rules/fields';
import { Rule, Severity } from '../../checks/engine/rule';
import { Field } from '../../kube/field';
import { Violation } from '../../kube/violation';
import { listed, show } from '../../kube/wording';
import { ofType } from '../model/facts/components';
import { scrapeJobsOf } from '../model/facts/prometheus';

const WORKLOAD_MODES = ['deployment', 'statefulset', 'daemonset'];
const MODES = [...WORKLOAD_MODES, 'sidecar'];

interface ModalField {
  readonly path: readonly string[];
  readonly modes: readonly string[];

  /** The webhook stops before these once it has checked an autoscaler, and the field is then ignored. */
  readonly late?: boolean;
}

const MODAL_FIELDS: readonly ModalField[] = [
  { path: ['volumeClaimTemplates'], modes: ['statefulset'] },
  { path: ['persistentVolumeClaimRetentionPolicy'], modes: ['statefulset'] },
  ...['tolerations', 'priorityClassName', 'affinity', 'additionalContainers'].map(key => ({ path: [key], modes: WORKLOAD_MODES })),
  { path: ['daemonSetUpdateStrategy', 'type'], modes: ['daemonset'], late: true },
  { path: ['updateStrategy', 'type'], modes: ['daemonset'], late: true },
  { path: ['deploymentUpdateStrategy', 'type'], modes: ['deployment'], late: true },
];

export const fieldForMode: Rule = {
  id: 'collector-field-for-mode',
  severity: Severity.ERROR,
  why: 'The operator refuses some fields that the mode has no use for, and silently ignores others that need another mode or setting.',
  check: eachManaged(function* (collector) {
    const { object: { spec }, mode } = collector;
    if (!MODES.includes(mode)) return;
    const otherVersions = isV1alpha1(collector.object) ? 'daemonSetUpdateStrategy' : 'updateStrategy';
    const hasIngress = spec.get('ingress', 'type').text === 'ingress';
    const ingress: ModalField[] = hasIngress ? [{ path: ['ingress', 'type'], modes: WORKLOAD_MODES }] : [];
    for (const { path, modes, late } of [...MODAL_FIELDS, ...ingress]) {
      const at = spec.get(...path);
      if (modes.includes(mode) || !at.value || (at.isList && at.items().length === 0) || path[0] === otherVersions) continue;
      yield {
        at,
        unproven: late && autoscalerBound(collector, 'maxReplicas').exists,
        message: `is set, but the mode ${mode} does not support it`,
        fix: `remove spec.${path[0]}, or use the mode ${listed(modes, 'or')}`,
      };
    }
    for (const violation of ignoredFields(collector)) yield { ...violation, unproven: true };
  }),
};

export const ingressHostname: Rule = {
  id: 'collector-ingress-hostname',
  severity: Severity.ERROR,
  why: 'With the rule type subdomain, each port becomes a host below the hostname, so the operator refuses a collector without one.',
  check: eachManaged(function* ({ object }) {
    const at = object.spec.get('ingress', 'hostname');
    if (object.spec.get('ingress', 'ruleType').text !== 'subdomain' || (at.value && at.text !== '*')) return;
    yield {
      at,
      message: `is ${show(at.value)}, but the ruleType subdomain needs a domain`,
      fix: 'set it to one, or use the ruleType path',
    };
  }),
};

export const probeSettings: Rule = {
  id: 'collector-probe-settings',
  severity: Severity.ERROR,
  why: 'Kubernetes refuses a probe whose numbers are out of range, and a liveness or startup probe that needs more than one success.',
  check: eachManaged(function* ({ object }) {
    for (const at of ['livenessProbe', 'startupProbe'].map(probe => object.spec.get(probe, 'successThreshold'))) {
      if ((at.number ?? 1) > 1) yield { at, message: `is ${at.number}, but only a readiness probe may need several`, fix: 'remove it' };
    }
    // The schema of v1beta1 holds the lower bounds.
    if (!isV1alpha1(object)) return;
    for (const [key, at] of object.spec.get('livenessProbe').entries()) {
      if (at.exists) yield* checkRange(at, key === 'initialDelaySeconds' ? 0 : 1);
    }
  }),
};

export const targetAllocator: Rule = {
  id: 'collector-target-allocator',
  severity: Severity.ERROR,
  why: 'The operator refuses a target allocator that does not fit the collector\'s mode, or has no receiver, jobs or certificates.',
  check: eachManaged(function* (collector) {
    const allocator = collector.object.spec.get('targetAllocator');
    if (!allocator.get('enabled').boolean || !MODES.includes(collector.mode)) return;
    yield* allocatorMode(allocator, collector.mode);
    if (isConfigured(collector)) yield* allocatorReceiver(allocator, collector);
    yield* allocatorCertificates(allocator.get('mtls'));
  }),
};

function* allocatorMode(allocator: Field, mode: string): Generator<Violation> {
  const at = allocator.get('allocationStrategy');
  const perNode = at.text === 'per-node';
  if (mode !== 'statefulset' && mode !== 'daemonset') {
    const message = `is true, but the mode ${mode} does not support a target allocator`;
    yield { at: allocator.get('enabled'), message, fix: `set spec.mode to ${perNode ? 'daemonset' : 'statefulset'}` };
  } else if (mode === 'daemonset' && !perNode) {
    yield {
      at,
      message: `is ${show(at.value ?? 'consistent-hashing')}, which the mode daemonset does not support`,
      fix: 'set it to per-node',
    };
  } else if (mode === 'statefulset' && perNode) {
    yield {
      at,
      message: 'is "per-node", which the mode statefulset does not support',
      fix: 'use consistent-hashing, or the mode daemonset',
    };
  }
}

function* allocatorReceiver(allocator: Field, { config, defined }: ConfiguredCollector): Generator<Violation> {
  const receiver = config.get('receivers', 'prometheus');
  if (!receiver.declared) {
    const [named] = ofType(defined, 'receivers', 'prometheus');
    yield {
      at: allocator.get('enabled'),
      message: `is true, but no receiver has the exact id "prometheus"${named ? `, only ${show(named.id)}` : ''}`,
      fix: named ? `rename ${show(named.id)} to "prometheus"` : 'add that receiver to a metrics pipeline, or remove the target allocator',
    };
  } else if (!receiver.exists) {
    yield { at: receiver, message: 'is null, but the target allocator needs a map here', fix: 'write "prometheus: {}"' };
  } else if (receiver.get('config').declared && scrapeJobsOf(receiver).length === 0 && !allocator.get('prometheusCR', 'enabled').boolean) {
    yield {
      at: receiver.get('config', 'scrape_configs'),
      message: 'holds no job, and targetAllocator.prometheusCR is off, so there is nothing to allocate',
      fix: 'add a scrape job, or set spec.targetAllocator.prometheusCR.enabled to true',
    };
  }
}

function* allocatorCertificates(mtls: Field): Generator<Violation> {
  if (!mtls.get('enabled').boolean || mtls.get('useCertManager').boolean !== false) return;
  const missing = ['serverCertificate', 'clientCertificate', 'certificateAuthorityCertificate'].filter(key => !mtls.get('tls', key).exists);
  const authority = mtls.get('tls', 'certificateAuthorityCertificate');
  if (missing.length > 0) {
    yield {
      at: mtls.get('tls'),
      message: `lacks ${listed(missing)}, and useCertManager is false`,
      fix: 'supply all three, or use cert-manager',
    };
  } else if (authority.get('secret').exists === authority.get('configMap').exists) {
    yield { at: authority, message: 'must have exactly one of secret and configMap', fix: 'name the one that holds the certificate' };
  }
}
