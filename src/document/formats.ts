import { parseImage } from '../kube/image';
import {
  isDataKey, isDnsLabel, isDnsSubdomain, isLabelKey, isLabelValue, isPortName, isPortNumber, isProfileName, isServiceName,
  PROFILE_NAME_FORM,
} from '../kube/names';
import { parseQuantity } from '../kube/quantity';
import { OLDEST_KUBERNETES_VERSION, parseKubernetesVersion, Version } from '../kube/version';
import { Wording } from '../kube/violation';
import { codePointOf, show, suggest } from '../kube/wording';

/** Says what is wrong with a value, if anything is. */
export type Format = (value: string | number) => Wording | undefined;

const NATIVE_RESOURCES = ['cpu', 'memory', 'ephemeral-storage'];

/** What `@format` and `@keyFormat` may name in an interface's JSDoc. */
export const FORMATS: Readonly<Record<string, Format>> = {
  'quantity': format(text => (parseQuantity(text) ?? -1) >= 0, 'a quantity of zero or more', 'write it like 250m, 2, 128Mi or 1G'),
  'resource-name': resourceName,
  'label-key': format(isLabelKey, 'a key that Kubernetes accepts',
    'use up to 63 letters, digits, "-", "_" and ".", after an optional prefix such as "example.com/"'),
  'label-value': format(isLabelValue, 'a label value',
    'use up to 63 letters, digits, "-", "_" and ".", with a letter or digit at each end'),
  'annotation-key': format(text => isLabelKey(text.toLowerCase()), 'a key that Kubernetes accepts',
    'use up to 63 letters, digits, "-", "_" and ".", after an optional prefix such as "example.com/"'),
  'variable-name': format(text => /^[-._a-zA-Z][-.\w]*$/.test(text), 'a variable name', 'use letters, digits and "_", and no digit first'),
  'object-name': format(isDnsSubdomain, 'an object\'s name', 'use lower-case letters, digits, and inner hyphens or dots'),
  'namespace': format(isDnsLabel, 'a namespace', 'use up to 63 lower-case letters, digits and inner hyphens'),
  'dns-label': format(isDnsLabel, 'a valid name', 'use up to 63 lower-case letters, digits and inner hyphens'),
  'service-name': format(isServiceName, 'a valid name', 'use up to 63 lower-case letters, digits and inner hyphens, with a letter first'),
  'data-key': format(isDataKey, 'a key of a Secret or a ConfigMap', 'use up to 253 letters, digits, "-", "_" and "."'),
  'port': format(text => isPortNumber(Number(text)), 'a port', 'use a whole number from 1 to 65535'),
  'port-name': format(isPortName, 'a port\'s name', 'use up to 15 lower-case letters, digits and inner hyphens, with at least one letter'),
  'image': format(text => parseImage(text) !== undefined, 'an image reference', 'write it as registry/name:tag'),
  'release': format(text => Version.parse(text)?.patch !== undefined, 'a release', 'write all three numbers, as in "0.8.0"'),
  'kubernetes-version': format(text => parseKubernetesVersion(text) !== undefined, 'a supported Kubernetes version',
    `use "${OLDEST_KUBERNETES_VERSION}" or a later one`),
  'absolute-path': format(isAbsolutePath, 'an absolute path below the root', 'start it with "/", and leave out ".."'),
  'url': httpUrl,
  'tuned-profile': format(isProfileName, 'a profile\'s name', `use ${PROFILE_NAME_FORM}`),
  'tuned-include': format(text => isProfileName(text.replace(/^-/, '')), 'a profile\'s name', `use ${PROFILE_NAME_FORM}`),
  'tuned-word': format(text => /^[\w.-]+$/.test(text), 'a name in a profile', 'use letters, digits, "_", "." and "-"'),
  'tuned-device': format(text => /^(?!#)[^\s,]+$/.test(text), 'one device', 'give each on its own'),
  // TuneD splits this list only after a letter or digit.
  'tuned-dropped-key': format(text => /^(?!#)[^,;]*\w$/.test(text), 'one key', 'give each on its own'),
  'kernel-argument': format(text => /^(?!#)(?:[^\s"]|"[^"]*")+$/.test(text), 'one kernel argument', 'give each on its own'),
};

function format(accepts: (text: string) => boolean, what: string, fix: string): Format {
  return value => accepts(String(value)) ? undefined : { message: `is ${show(value)}, which is not ${what}`, fix };
}

function resourceName(value: string | number): Wording | undefined {
  const name = String(value);
  if (NATIVE_RESOURCES.includes(name) || (/^hugepages-|\//.test(name) && isLabelKey(name))) return undefined;
  return { message: 'is not a resource', fix: suggest(name, NATIVE_RESOURCES) };
}

function isAbsolutePath(path: string): boolean {
  const segments = path.split('/').filter(segment => segment !== '' && segment !== '.');
  return path.startsWith('/') && segments.length > 0 && !segments.includes('..') && !/\p{Cc}/u.test(path);
}

function httpUrl(value: string | number): Wording | undefined {
  const text = String(value);
  const [stray] = /[\s\p{C}\p{Pi}\p{Pf}"<>]/u.exec(text) ?? [];
  if (stray !== undefined) {
    const message = `is ${show(text)}, with a character that no URL has (${codePointOf(stray)})`;
    return { message, fix: 'remove it, or percent-encode it' };
  }
  if (/^https?:\/\/[^/]/.test(text) && URL.canParse(text)) return undefined;
  return { message: `is ${show(text)}, which is not a URL`, fix: 'write it like "https://backend.example.com:4318"' };
}
