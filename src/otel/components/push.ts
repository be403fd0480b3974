import { literal, Parts, ComponentFactory, typed } from './factory';
import { expectInstance } from '../../cluster/instance';
import { refuse } from '../../document/error';
import { expectMap, expectText, required } from '../../document/expect';
import { Field } from '../../kube/field';
import { groupBy, nonEmpty } from '../../kube/json';
import { show } from '../../kube/wording';
import { Env } from '../../workload/env';
import { Settings } from '../model/settings';

export const PUSH_KEYS: readonly string[] = ['endpoint', 'headers', 'headersFromEnv', 'bearerToken'];

const HEADER_NAME = /^[\w.!#%&'*+^`|~$-]+$/;

/** A header, with its text or with what precedes its variable. */
interface Header {
  readonly at: Field;
  readonly name: string;
  readonly text: string;
  readonly source?: Env;
}

/** An exporter with `PushExporterOptions`. */
export function pushExporter(type: string, options: Field, own: Settings = {}): ComponentFactory {
  const endpoint = required(options.get('endpoint'), expectText, 'say where to send the data');
  const headers = headersOf(options);
  // The present name of the type, so that a new release does not rename the variables.
  const variableFor = ({ name }: Header): string =>
    ['exporter', type, options.get('name').text, name].filter(part => part).join('_').toUpperCase().replace(/\W/g, '_');

  return typed('exporters', type, options, ({ site }): Parts => {
    const values = headers.map(header => [
      header.name,
      literal(site, header.text) + (header.source ? `\${env:${variableFor(header)}}` : ''),
    ]);
    return {
      body: { endpoint: literal(site, endpoint), headers: nonEmpty(Object.fromEntries(values) as Settings), ...own },
      variables: headers.flatMap(header => header.source ? [{ name: variableFor(header), ...header.source._source }] : []),
    };
  });
}

/** Refuses an endpoint that an HTTP client could not call. */
export function expectUrl(field: Field): void {
  const url = expectText(field);
  if (url === undefined || (/^https?:\/\//.test(url) && URL.canParse(url))) return;
  refuse(field, `is ${show(url)}, which is not a URL`, 'write it like "https://backend.example.com:4318"');
}

function headersOf(options: Field): Header[] {
  const entriesOf = (key: string): Array<[string, Field]> => expectMap(options.get(key))?.entries().filter(([, at]) => at.declared) ?? [];
  const token = options.get('bearerToken');
  const headers: Header[] = [
    ...entriesOf('headers').map(([name, at]) => ({ at, name, text: expectHeaderText(at) })),
    ...entriesOf('headersFromEnv').map(([name, at]) => ({ at, name, text: '', source: expectInstance(at, Env) })),
    ...token.exists ? [{ at: token, name: 'authorization', text: 'Bearer ', source: expectInstance(token, Env) }] : [],
  ];
  for (const [first, second] of groupBy(headers, ({ name }) => name.toLowerCase()).values()) {
    if (!HEADER_NAME.test(first.name)) refuse(first.at, 'is not the name of a header', 'use letters, digits and hyphens');
    if (second) refuse(second.at, `sets the same header as ${first.at.location}`, 'remove one of them');
  }
  return headers;
}

function expectHeaderText(field: Field): string {
  if (field.value instanceof Env) refuse(field, 'is an Env, but must be text', 'move it to headersFromEnv');
  const text = expectText(field) ?? '';
  return /[\r\n\0]/.test(text) ? refuse(field, `is ${show(text)}, but a header is one line`, 'remove the line break') : text;
}
