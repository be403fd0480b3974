import { createHash } from 'node:crypto';

export const LONGEST_LABEL = 63;
const LONGEST_SUBDOMAIN = 253;

const DNS_LABEL = /^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/;
const DNS_SUBDOMAIN = /^[a-z0-9](?:[-a-z0-9]*[a-z0-9])?(?:\.[a-z0-9](?:[-a-z0-9]*[a-z0-9])?)*$/;
const LABEL_TEXT = /^[A-Za-z0-9]([-\w.]*[A-Za-z0-9])?$/;

/** The form of namespaces and container names. */
export function isDnsLabel(text: string): boolean {
  return text.length <= LONGEST_LABEL && DNS_LABEL.test(text);
}

/** The form of Service names: a DNS label that starts with a letter. */
export function isServiceName(text: string): boolean {
  return isDnsLabel(text) && /^[a-z]/.test(text);
}

/** The form of most object names. */
export function isDnsSubdomain(text: string): boolean {
  return text.length <= LONGEST_SUBDOMAIN && DNS_SUBDOMAIN.test(text);
}

/** The form of label, annotation and taint keys. */
export function isLabelKey(text: string): boolean {
  const slash = text.indexOf('/');
  const name = text.slice(slash + 1);
  return name !== '' && isLabelValue(name) && (slash < 0 || isDnsSubdomain(text.slice(0, slash)));
}

export function isLabelValue(text: string): boolean {
  return text === '' || (text.length <= LONGEST_LABEL && LABEL_TEXT.test(text));
}

/** The form of the keys of a Secret or a ConfigMap. */
export function isDataKey(text: string): boolean {
  return /^[-\w.]{1,253}$/.test(text) && text !== '.' && !text.startsWith('..');
}

export function isPortName(text: string): boolean {
  return text.length <= 15 && DNS_LABEL.test(text) && /[a-z]/.test(text) && !text.includes('--');
}

export function isPortNumber(port: number): boolean {
  return Number.isInteger(port) && port >= 1 && port <= 65535;
}

/** `MyOTLPGateway` and `my_otlp gateway` both give `my-otlp-gateway`. */
export function kebabCase(text: string): string {
  return text
    .replace(/([a-z0-9])([A-Z])/g, '$1-$2')
    .replace(/([A-Z])([A-Z][a-z])/g, '$1-$2')
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
    .replace(/^-|-$/g, '');
}

/** A short, stable digest for names. */
export function shortHash(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 8);
}

export const PROFILE_NAME_FORM = 'letters, digits, "_", "." and "-", with no "-" at the start';

/** For TuneD, which takes these characters only: a leading `-` marks an optional include, and the name becomes a folder. */
export function isProfileName(name: string): boolean {
  return /^[\w.][\w.-]{0,254}$/.test(name) && name !== '.' && name !== '..';
}
