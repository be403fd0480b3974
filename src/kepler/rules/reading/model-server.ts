import { Program } from './program';

/** Whether a collector or an estimator asks a model server. Unset when the manifests do not show it. */
export function asksServer({ settings, isPython }: Program): boolean | undefined {
  const value = settings.valueOr('MODEL_SERVER_ENABLE', 'false');
  return value === undefined ? undefined : (isPython ? value.trim() : value.toLowerCase()) === 'true';
}

/** Where a collector or an estimator would ask. Each has a default host of its own. */
export function serverUrlOf({ settings, isPython }: Program): URL | undefined {
  const defaultHost = isPython ? 'kepler-model-server.kepler.svc.cluster.local' : 'kepler-model-server';
  const given = settings.valueOr('MODEL_SERVER_URL', defaultHost);
  return parseUrl(given === defaultHost ? `http://${defaultHost}:${settings.valueOr('MODEL_SERVER_PORT', '8100')}` : given);
}

export function parseUrl(text: string | undefined): URL | undefined {
  return text !== undefined && /^\w+:\/\//.test(text) && URL.canParse(text) ? new URL(text) : undefined;
}

export function portOf({ port, protocol }: URL): number {
  return Number(port || (protocol === 'https:' ? 443 : 80));
}

/** The Service that a host name stands for, if it has the form of one. */
export function serviceIn({ hostname }: URL): { name: string; namespace?: string } | undefined {
  const [, name, namespace] = /^([a-z][-a-z\d]*)(?:\.([-a-z\d]+)\.svc(?:\..*)?)?$/.exec(hostname) ?? [];
  return name && name !== 'localhost' ? { name, namespace } : undefined;
}
