import { Field } from '../../kube/field';

export interface LabelTest {
  readonly key: string;

  /** Unset for any. */
  readonly value?: string;
  readonly ofPod: boolean;
}

/** The ways to meet a `match`. Siblings are alternatives, and a nested list must hold as well. */
export function matchPaths(holder: Field): LabelTest[][] {
  const items = holder.get('match').items();
  if (items.length === 0) return [[]];
  return items.flatMap(item => {
    const key = item.get('label').scalar;
    const own = key === undefined ? [] : [{ key, value: item.get('value').scalar, ofPod: item.get('type').text === 'pod' }];
    return matchPaths(item).map(nested => [...own, ...nested]);
  });
}
