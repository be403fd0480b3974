import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** The id of a TuneD on the host. Only root's in the host's own PID namespace counts, since any pod can give a process that name. */
export function hostTuned(proc: string): string | undefined {
  return readdirSync(proc).filter(entry => /^\d+$/.test(entry)).find(pid => {
    const status = statusOf(join(proc, pid));
    return [/^Name:\ttuned$/m, /^State:\t[^Z]/m, /^Uid:\t0\t/m, /^NSpid:\t\d+$/m].every(line => line.test(status));
  });
}

function statusOf(folder: string): string {
  try {
    return readFileSync(join(folder, 'status'), 'utf8');
  } catch {
    // It has ended meanwhile.
    return '';
  }
}
