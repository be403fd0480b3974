import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { unpackFromDebian } from '../support/debian';

/** Debian 12's TuneD and a Python to run it. The loader needs only the standard library. */
const PACKAGES = ['tuned', 'python3.11-minimal', 'libpython3.11-minimal', 'libpython3.11-stdlib', 'libexpat1'];

export interface Loaded {
  /** Set when the text is refused; `null` if the loader crashed without naming a line. */
  errorLines?: number[] | null;
  sections?: Array<[string, Array<[string, string]>]>;
  units?: Record<string, any>;

  /** The built-in functions that expanding the values asked for. None is run. */
  calls?: string[];
}

/** What TuneD's loader reads from each text. `parse` stops before includes and variables, and only `merge` loads the real base. */
export function readWithTuned(texts: string[], depth: 'parse' | 'load' | 'merge'): Loaded[] {
  const root = unpackFromDebian('tuned', PACKAGES);
  const libraries = readdirSync(join(root, 'lib')).map(triplet => join(root, 'lib', triplet));
  const script = join(__dirname, 'tuned-loader.py');
  const output = execFileSync(join(root, 'usr/bin/python3.11'), ['-I', '-S', '-B', '-X', 'utf8', script, root, depth], {
    input: JSON.stringify(texts),
    env: { LD_LIBRARY_PATH: libraries.join(':') },
    maxBuffer: 256 * 1024 * 1024,
  });
  return JSON.parse(output.toString());
}
