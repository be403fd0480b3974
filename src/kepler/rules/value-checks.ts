import { parseAddress } from './reading/listening';
import { listed, suggest } from '../../kube/wording';

/** Why a program cannot use a value. */
export interface Objection {
  /** Follows "but": `it must be a whole number`. */
  readonly reason: string;
  readonly fix: string;
}

export type ValueCheck = (value: string) => Objection | undefined;

const DURATION = /^[+-]?(?:0|(?:(?:\d+(?:\.\d*)?|\.\d+)(?:ns|us|µs|ms|s|m|h))+)$/;

export function oneOf(...choices: string[]): ValueCheck {
  return value => choices.includes(value) ? undefined : { reason: `it must be ${listed(choices, 'or')}`, fix: suggest(value, choices) };
}

export function wholeNumber(minimum: number = -Infinity): ValueCheck {
  const bound = minimum === -Infinity ? '' : ` of at least ${minimum}`;
  return value => /^[+-]?\d+$/.test(value) && Number(value) >= minimum
    ? undefined
    : { reason: `it must be a whole number${bound}`, fix: 'write one in plain digits, without a unit' };
}

export const decimal: ValueCheck = value =>
  value !== '' && Number.isFinite(Number(value)) ? undefined : { reason: 'it must be a number', fix: 'write it without a unit' };

export const duration: ValueCheck = value => {
  if (!DURATION.test(value)) return { reason: 'it must be a duration', fix: 'write it with a unit up to hours, like 500ms, 5s or 1m30s' };
  return /^-.*[1-9]/.test(value) ? { reason: 'it may not be negative', fix: 'use 0s or more' } : undefined;
};

export const address: ValueCheck = value =>
  parseAddress(value) ? undefined : { reason: 'it must be host:port, with a port from 1 to 65535', fix: 'write it like 0.0.0.0:9102' };

export const httpUrl: ValueCheck = value =>
  /^https?:\/\/[^\s/]\S*$/i.test(value) ? undefined : { reason: 'it must be an HTTP or HTTPS URL', fix: 'start it with http:// or https://' };

const METRIC_LEVEL = oneOf('node', 'process', 'container', 'vm', 'pod');

/** What the power monitor requires of a key's value, or of each item of its list, whether a flag gives it or the file. */
export const MONITOR_VALUES: ReadonlyMap<string, ValueCheck> = new Map([
  ['log.level', oneOf('debug', 'info', 'warn', 'error')],
  ['log.format', oneOf('text', 'json')],
  ['monitor.interval', duration],
  ['monitor.staleness', duration],
  ['monitor.maxTerminated', wholeNumber()],
  ['monitor.minTerminatedEnergyThreshold', wholeNumber(0)],
  ['exporter.prometheus.debugCollectors', oneOf('go', 'process')],
  ['exporter.prometheus.metricsLevel', (value: string) => METRIC_LEVEL(value.toLowerCase())],
  ['web.listenAddresses', address],
  ['kube.podInformer.mode', oneOf('kubelet', 'apiserver')],
  ['kube.podInformer.pollInterval', duration],
  ['experimental.platform.redfish.httpTimeout', duration],
  ['experimental.gpu.idlePower', decimal],
]);
