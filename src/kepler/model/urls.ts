import { refuse } from '../../document/error';
import { Field } from '../../kube/field';
import { show } from '../../kube/wording';

/** A URL with one of some schemes. Credentials are refused, since it ends up in a ConfigMap. */
export function plainUrl(url: string, at: Field, schemes: readonly string[] = ['https', 'http']): string {
  if (/\?|^[^/]*(?:\/\/)?[^/]*@/.test(url)) {
    refuse(at, 'holds credentials or a query, which would be written into a ConfigMap', 'use a server that needs neither');
  }
  if (URL.canParse(url) && /^[!-~]+$/.test(url) && schemes.some(scheme => url.startsWith(`${scheme}://`))) return url;
  return refuse(at, `is ${show(url)}, which is not a URL that Kepler can fetch`,
    `start it with ${schemes.map(scheme => `${scheme}://`).join(' or ')}, and percent-encode spaces and characters beyond ASCII`);
}

/** A URL to which paths are appended, and which is safe in `MODEL_CONFIG` and in a comma-separated list. */
export function downloadUrl(url: string, at: Field, schemes?: readonly string[]): string {
  const [character] = /[=#,$]/.exec(plainUrl(url, at, schemes)) ?? [];
  if (character === undefined) return url.replace(/\/$/, '');
  return refuse(at, `is ${show(url)}, but Kepler's settings cannot carry its ${show(character)}`, 'use a URL without "=", "#", "," or "$"');
}
