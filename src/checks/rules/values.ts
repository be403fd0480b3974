import { everyContainer, knownObjects, metadataOf, podsIn } from './subjects';
import { holdsCredential } from '../../kube/credentials';
import { Field } from '../../kube/field';
import { codePointOf, show } from '../../kube/wording';
import { Rule, Severity } from '../engine/rule';

/** What editors and web pages put into copied text: curly quotes, and spaces that cannot be seen or told from others. */
const PASTED = /[\u2018-\u201F\u00A0\u00AD\u200B-\u200F\u202F\u2060\uFEFF]/;

/** A line that is one URL or `host:port`, with or without a key. Prose may quote one as it likes. */
const ADDRESS_LINE = /^ *(?:- +)*(?:[\w.-]+(?:: +| *= *))?(?!#)[^ ]*(?::\/\/|:\d{2,5}\b)[^ ]*$/;
const LONGEST_LINE = 2048;

export const literalCredential: Rule = {
  id: 'object-literal-credential',
  severity: Severity.ERROR,
  why: 'Manifests are committed and widely readable, '
    + 'so a credential in a container\'s variables, arguments or annotations is known to all who see them.',
  *check(manifests) {
    for (const container of podsIn(manifests).flatMap(everyContainer)) {
      for (const variable of container.get('env').items()) {
        const { name = '', value = '' } = variable.textMap();
        if (!holdsCredential(name, value)) continue;
        const fix = 'take it from a Secret, with Env.fromSecret(name, key) or valueFrom.secretKeyRef';
        yield { at: variable.get('value'), message: `gives ${name} a credential in plain text`, fix };
      }
      for (const at of ['command', 'args'].flatMap(list => container.get(list).items())) {
        // In a script, what follows "token=" is most often code.
        const text = at.text?.trim() ?? '';
        if (!holdsCredential('', text.includes('\n') ? urlsIn(text) : text)) continue;
        yield { at, message: 'holds a credential in plain text', fix: 'set a variable from a Secret, and write $(NAME) in its place' };
      }
    }
    const annotations = podsIn(manifests).flatMap(({ owner, spec }) =>
      [...metadataOf(owner).map(metadata => metadata.get('annotations')), spec.get('podAnnotations')].flatMap(map => map.entries()));
    for (const [key, at] of annotations) {
      if (key.endsWith('/last-applied-configuration') || !holdsCredential('', urlsIn(at.text ?? ''))) continue;
      yield { at, message: 'holds a credential in plain text', fix: 'remove it from the URL' };
    }
  },
};

export const pastedCharacter: Rule = {
  id: 'object-pasted-character',
  severity: Severity.ERROR,
  why: 'A curly quote or an invisible space that came with copied text becomes a part of the address or sysctl, and breaks it.',
  *check(manifests) {
    const suspects = knownObjects(manifests).filter(({ knownKind, value }) => knownKind !== 'Secret' && PASTED.test(JSON.stringify(value)));
    for (const field of suspects.flatMap(manifest => manifest.leaves())) {
      const lines = field.text?.split('\n') ?? [];
      for (const [index, line] of lines.entries()) {
        const [character] = PASTED.exec(line) ?? [];
        if (character === undefined || line.length > LONGEST_LINE || !(ADDRESS_LINE.test(line) || isKernelSetting(field, line))) continue;
        const isQuote = /\p{P}/u.test(character);
        yield {
          at: field.embed(line, { lineOf: () => index + 1 }),
          message: `has ${isQuote ? 'a curly quote' : 'an invisible character'} (${codePointOf(character)}) in ${show(line.trim())}`,
          fix: isQuote ? 'remove the quotes, or use straight ones' : 'remove it, or type the text anew',
        };
      }
    }
  },
};

function urlsIn(text: string): string {
  return text.split(/\s/).filter(word => word.includes('://')).join(' ');
}

/** A pod's sysctl, or a setting of a TuneD profile other than its prose. */
function isKernelSetting({ root, location }: Field, line: string): boolean {
  if (/\bsysctls\[\d+\]\.(?:name|value)$/.test(location)) return true;
  return root.get('kind').text === 'Tuned' && location.endsWith('.data') && /^(?!\s*(?:[#;]|summary|description))[^=]+=/.test(line);
}
