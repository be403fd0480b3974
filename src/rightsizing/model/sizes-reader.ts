import { SizeEntries } from './sizes-file';
import { refuse } from '../../document/error';
import { validateDocument } from '../../document/validate';
import { Field } from '../../kube/field';

/** The entries of a sizes file. An empty file has none. */
export function sizesIn([document = Field.of(undefined), second]: readonly Field[]): SizeEntries {
  if (second) refuse(second, 'has a second document', 'put all entries under one workloadSizes');
  return validateDocument(document, 'SizesFile').workloadSizes ?? {};
}
