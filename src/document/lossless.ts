import { refuse } from './error';
import { Field } from '../kube/field';
import { show } from '../kube/wording';

/** Refuses a document with a value that would come out of synthesis changed. */
export function refuseLossy(document: Field): void {
  for (const leaf of document.leaves()) {
    const { number, text } = leaf;
    if (number !== undefined && !(Math.abs(number) <= Number.MAX_SAFE_INTEGER)) {
      refuse(leaf, `is a number that cannot be written back exactly (about ${number})`, 'quote it');
    }
    if (text?.includes('\uFFFD')) refuse(leaf, `is ${show(text)}, with bytes that are not UTF-8`, 'save the file as UTF-8');
  }
}
