import { Assembled } from './assembled';
import { refuse } from '../document/error';
import { expectList, expectText, required } from '../document/expect';
import { Field } from '../kube/field';
import { show } from '../kube/wording';

/** The items of a list, none of which may be empty. */
export function expectEach<T>(field: Field, read: (item: Field) => T | undefined): T[] | undefined {
  return expectList(field)?.map(item => required(item, read, 'give it a value, or remove it'));
}

/** The fields that a static factory was given, or those that stand for them in a file. */
export function expectMadeBy(field: Field, factory: { readonly name: string; readonly prototype: object }): Field | undefined {
  if (!field.exists) return undefined;
  if (field instanceof Assembled) return field;
  if (Object.getPrototypeOf(field.value) === factory.prototype) return field.embed(field.get('_fields').value);
  return refuse(field, `is ${show(field.value)}, but must be a ${factory.name}`, `make it with a static method of ${factory.name}`);
}

/** A URL with one of some schemes. Credentials are refused, since it ends up in a ConfigMap. */
export function expectUrl(field: Field, schemes: readonly string[] = ['https', 'http']): string | undefined {
  const text = expectText(field);
  if (text === undefined) return undefined;
  if (/\?|^[^/]*(?:\/\/)?[^/]*@/.test(text)) {
    refuse(field, 'holds credentials or a query, which would be written into a ConfigMap', 'use a server that needs neither');
  }
  if (URL.canParse(text) && /^[!-~]+$/.test(text) && schemes.some(scheme => text.startsWith(`${scheme}://`))) return text;
  return refuse(field, `is ${show(text)}, which is not a URL that Kepler can fetch`,
    `start it with ${schemes.map(scheme => `${scheme}://`).join(' or ')}, and percent-encode spaces and characters beyond ASCII`);
}

/** A URL to which paths are appended, and which is safe in `MODEL_CONFIG` and in a comma-separated list. */
export function expectDownloadUrl(field: Field, schemes?: readonly string[]): string | undefined {
  const url = expectUrl(field, schemes);
  const [character] = /[=#,$]/.exec(url ?? '') ?? [];
  if (character === undefined) return url?.replace(/\/$/, '');
  return refuse(field, `is ${show(url)}, but Kepler's settings cannot carry its ${show(character)}`,
    'use a URL without "=", "#", "," or "$"');
}

export function expectHostPath(field: Field): string | undefined {
  const path = expectText(field);
  if (path === undefined) return undefined;
  const segments = path.split('/').filter(segment => segment !== '' && segment !== '.');
  if (path.startsWith('/') && segments.length > 0 && !segments.includes('..') && !/\p{Cc}/u.test(path)) return path;
  return refuse(field, `is ${show(path)}, which is not a folder of its own on a node`, 'write an absolute path without ".."');
}
