import { PushExporterOptions } from './exporter-options';
import { typed } from './factory';
import { refuseProp } from '../../cluster/props';
import { groupBy, nonEmpty } from '../../kube/json';
import { EnvVar } from '../../kube/shapes';
import { sourceOf } from '../../workload/env';
import { ComponentFactory } from '../model/fragment';
import { literal, Settings } from '../model/settings';

const HEADER_NAME = /^[\w.!#%&'*+^`|~$-]+$/;

export interface HttpExporterOptions extends PushExporterOptions {
  /** @format url */
  readonly endpoint: string;
}

/** A header, with its text or with what precedes its variable. */
interface Header {
  readonly path: string;
  readonly name: string;
  readonly text: string;
  readonly source?: Omit<EnvVar, 'name'>;
}

/** An exporter that sends to a server. */
export function pushExporter(method: string, type: string, options: PushExporterOptions, own: Settings = {}): ComponentFactory {
  const headers = headersOf(method, options);
  // The present name of the type, so that a new release does not rename the variables.
  const variableFor = ({ name }: Header): string =>
    ['exporter', type, options.name, name].filter(part => part).join('_').toUpperCase().replace(/\W/g, '_');
  const variables = headers.flatMap(header => header.source ? [{ name: variableFor(header), ...header.source }] : []);

  return typed({ method, kind: 'exporters', type, options, variables }, ({ mode }) => {
    const valueOf = (header: Header): string => literal(header.text, mode) + (header.source ? `\${env:${variableFor(header)}}` : '');
    const values = Object.fromEntries(headers.map(header => [header.name, valueOf(header)]));
    return { endpoint: literal(options.endpoint, mode), headers: nonEmpty(values), ...own };
  });
}

function headersOf(method: string, { headers = {}, headersFromEnv = {}, bearerToken }: PushExporterOptions): Header[] {
  const all: Header[] = [
    ...Object.entries(headers).map(([name, text]) => ({ path: `headers.${name}`, name, text })),
    ...Object.entries(headersFromEnv).map(([name, env]) => ({ path: `headersFromEnv.${name}`, name, text: '', source: sourceOf(env) })),
    ...bearerToken ? [{ path: 'bearerToken', name: 'authorization', text: 'Bearer ', source: sourceOf(bearerToken) }] : [],
  ];
  for (const [first, second] of groupBy(all, ({ name }) => name.toLowerCase()).values()) {
    if (!HEADER_NAME.test(first.name)) refuseProp(method, first.path, 'is not the name of a header', 'use letters, digits and hyphens');
    if (/[\r\n\0]/.test(first.text)) refuseProp(method, first.path, 'has a line break, but a header is one line', 'remove it');
    if (second) refuseProp(method, second.path, `sets the same header as ${first.path}`, 'remove one of them');
  }
  return all;
}
