import { MIB } from '../kube/quantity';

/** The largest file that a construct reads. Kubernetes itself stores no object above 1.5 MiB. */
export const LARGEST_FILE_BYTES = 4 * MIB;

/** The deepest nesting of maps and lists. */
export const DEEPEST_NESTING = 100;

/** Aliases may add this many characters to a file, or the file's own length if that is more. */
export const ALIAS_EXPANSION_CHARACTERS = MIB;
