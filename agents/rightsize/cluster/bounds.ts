// Whoever may create a pod, an owner or an autoscaler can make it a megabyte long. The agent keeps only this much of one.

export const MOST_CONTAINERS = 20;
export const MOST_LABELS = 100;
const LONGEST_NAME = 253;

/** Text that could be a name or a quantity. Cutting longer text would not do, since V8 keeps the whole behind a slice. */
export function asName(text: string | undefined): string | undefined {
  return text !== undefined && text.length <= LONGEST_NAME ? text : undefined;
}
