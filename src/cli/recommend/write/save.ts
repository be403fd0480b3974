import {
  accessSync, chmodSync, chownSync, constants, existsSync, readFileSync, renameSync, rmSync, statSync, writeFileSync,
} from 'node:fs';
import { InputError } from '../../../document/error';

export interface Rewrite {
  /** The real path, so that a link stays a link. */
  readonly path: string;

  /** Unset for a new file. */
  readonly before?: Buffer;
  readonly after: Buffer;
}

/** Saves every file or none. Whatever can fail happens on copies, which then take the files' places. */
export function saveAll(rewrites: readonly Rewrite[]): void {
  const copyOf = (path: string): string => `${path}.${process.pid}.tmp`;
  const saved: Rewrite[] = [];
  let file: string | undefined;
  try {
    for (const { path, before, after } of rewrites) {
      file = path;
      const now = existsSync(path) ? readFileSync(path) : undefined;
      if (now && before ? !now.equals(before) : now !== before) throw new InputError({ file }, 'changed meanwhile', 'run this again');
      if (before) writeLike(path, copyOf(path), after);
      else writeFileSync(copyOf(path), after);
    }
    for (const rewrite of rewrites) {
      file = rewrite.path;
      renameSync(copyOf(file), file);
      saved.push(rewrite);
    }
  } catch (error) {
    for (const { path } of rewrites) if (existsSync(copyOf(path))) rmSync(copyOf(path));
    for (const { path, before } of saved) {
      if (before) writeFileSync(path, before);
      else rmSync(path);
    }
    if (error instanceof InputError) throw error;
    const { code } = error as NodeJS.ErrnoException;
    throw new InputError({ file }, `cannot be written (${code}), so no file was changed`, 'check its folder and its permissions');
  }
}

/** The copy is never open to more readers than the original, and root, as in a container, does not become its owner. */
function writeLike(original: string, copy: string, bytes: Buffer): void {
  accessSync(original, constants.W_OK);
  const { mode, uid, gid } = statSync(original);
  writeFileSync(copy, bytes, { mode });
  const made = statSync(copy);
  if (made.uid === 0 && (uid !== 0 || gid !== made.gid)) chownSync(copy, uid, gid);
  chmodSync(copy, mode);
}
