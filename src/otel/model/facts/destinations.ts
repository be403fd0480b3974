import { Component } from './components';
import { hasExpansion } from './expansion';
import { Address, parseAddress } from './listeners';
import { Field } from '../../../kube/field';

/** Where an exporter sends OTLP. */
export interface Destination extends Address {
  readonly exporter: Component;
  readonly at: Field;
  readonly protocol: 'grpc' | 'http';

  /** Set where only one signal goes there. */
  readonly signal?: string;

  /** Unset when only the running collector knows it. */
  readonly tls?: boolean;

  /** The field that decides on TLS. */
  readonly tlsAt: Field;
}

const BALANCER_PORT = '4317';

export function destinationsOf(exporter: Component): Destination[] {
  const { kind, canonical, body } = exporter;
  if (kind !== 'exporters') return [];
  if (canonical === 'otlp_grpc') return overGrpc(exporter, body.get('endpoint'), body);
  if (canonical === 'otlp_http') {
    return body.entries().filter(([key]) => key.endsWith('endpoint'))
      .flatMap(([key, at]) => overHttp(exporter, at, /^(.+)_/.exec(key)?.[1]));
  }
  if (canonical !== 'load_balancing') return [];
  const dns = body.get('resolver', 'dns');
  return overGrpc(exporter, dns.get('hostname'), body.get('protocol', 'otlp'), `:${dns.get('port').scalar ?? BALANCER_PORT}`);
}

/** A gRPC endpoint without its `https://`, or its resolver's `dns:///`. */
export function withoutScheme(endpoint: string): string {
  return endpoint.replace(/^https?:\/\/|^[\w+.-]+:\/\/[^/]*\//, '');
}

function overGrpc(exporter: Component, at: Field, client: Field, suffix: string = ''): Destination[] {
  if (!at.text) return [];
  const address = parseAddress(withoutScheme(at.text) + suffix);
  const tls = client.get('tls');
  const tlsAt = tls.get('insecure');
  const isUnknown = [client, tls, tlsAt].some(({ value }) => hasExpansion(value));
  // A certificate authority outweighs `insecure`, and so does the scheme https. The scheme http does not turn TLS off.
  const isPlain = tlsAt.boolean === true && !tls.get('ca_file').value && !tls.get('ca_pem').value && !at.text.startsWith('https://');
  return [{ exporter, at, protocol: 'grpc', ...address, tls: isUnknown ? undefined : !isPlain, tlsAt }];
}

function overHttp(exporter: Component, at: Field, signal: string | undefined): Destination[] {
  const [, scheme, authority] = /^(https?):\/\/([^/]+)/.exec(at.text ?? '') ?? [];
  if (!scheme || exporter.body.get('proxy_url').value) return [];
  return [{ exporter, at, protocol: 'http', signal, ...parseAddress(authority), tls: scheme === 'https', tlsAt: at }];
}
