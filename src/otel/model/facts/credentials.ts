import { expandKnown, expansionsIn } from './expansion';
import { isCredentialName, passwordsIn, schemeOf } from '../../../kube/credentials';
import { Field } from '../../../kube/field';

/** The pairs of a query, a connection string or a list of headers. */
const PAIR = /(?:^|[?&;,\s])([\w-]+)=([^&;,\s]*(?: [^&;,\s=]+(?!\S))?)/g;

/** Stands for a reference while the text around it is taken apart. */
const REFERENCE = '\u0001';

/** What a value of a config is called: its key, that of its list, or its neighbour's text in a list of headers. */
export function settingName({ key, parent }: Field): string {
  if (typeof key === 'number') return String(parent?.key);
  if (key === 'key' && parent?.key === 'api') return 'api_key';
  if (key === 'inline' && parent?.key === 'htpasswd') return 'htpasswd';
  const isHeader = parent?.parent?.key === 'headers' && (key === 'value' || key === 'default_value');
  return (isHeader ? parent.get('name').text ?? parent.get('key').text : undefined) ?? key ?? '';
}

/** Whether a value of this name is a credential or holds one, as opposed to referring to it. */
export function isLiteralCredential(name: string, text: string): boolean {
  const masked = expandKnown(text, ({ fallback }) => fallback || REFERENCE).replace(/\$\(\w+\)/g, REFERENCE);
  const parts = [
    ...isCredentialName(name) ? [masked] : [],
    ...passwordsIn(masked),
    ...Array.from(masked.matchAll(PAIR)).filter(([, key]) => isCredentialName(key)).map(([, , value]) => value),
  ];
  return parts.some(part => part.slice(schemeOf(part).length).trim() !== '' && !part.includes(REFERENCE) && !isPath(part));
}

/** The variables that give a setting its credential. */
export function credentialVariables(at: Field): string[] {
  if (!isCredentialName(settingName(at))) return [];
  return expansionsIn(at.text ?? '').filter(({ scheme }) => scheme === 'env').map(({ name }) => name);
}

function isPath(text: string): boolean {
  return /^\/(etc|mnt|opt|run|var)\/|^\/\S+\.(json|key|pem)$/.test(text);
}
