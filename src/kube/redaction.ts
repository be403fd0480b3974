import { isCredential, MASK, maskCredentials } from './credentials';
import { Field } from './field';
import { Wording } from './violation';
import { show } from './wording';

/** The value with which a message about a field begins. */
const LEADING_VALUE = /^is ("(?:[^"\\]|\\.)*["…]|\d[\d.e+]*)/;

/** A message and its fix without credentials, since both end up in logs that many can read. */
export function redacted({ message, fix }: Wording, place: Field | { readonly location?: string }): Wording {
  const forms = secretAt(place, message);
  const mask = (text: string): string => maskCredentials(forms.reduce(without, text));
  return { message: mask(message), fix: mask(fix) };
}

/** The ways in which a message may write the value at a place, if that is a secret. */
function secretAt(place: Field | { readonly location?: string }, message: string): string[] {
  if (place instanceof Field) {
    const value = place.text ?? place.number?.toString();
    const isSecret = value && (isSecretData(place) || isCredential(nameOf(place), value));
    return isSecret ? [show(place.value).replace(/^"|"$/g, ''), value] : [];
  }
  const value = LEADING_VALUE.exec(message)?.[1].replace(/^"|"$/g, '');
  return value && isCredential(place.location ?? '', value) ? [value] : [];
}

function isSecretData({ root, location }: Field): boolean {
  return root.get('kind').text === 'Secret' && /^(?:data|stringData)\b/.test(location);
}

/** A value's key, that of its list, or the `name` beside it in a list of variables or headers. */
function nameOf({ key, parent }: Field): string {
  if (typeof key === 'number') return String(parent?.key);
  return (key === 'value' ? parent?.get('name').text : undefined) ?? key ?? '';
}

/** A short secret may also be a part of an ordinary word. */
function without(text: string, secret: string): string {
  return text.split(secret).reduce((before, after) => before + (/\w$/.test(before) || /^\w/.test(after) ? secret : MASK) + after);
}
