import { existsSync } from 'node:fs';
import { constants, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import pLimit from 'p-limit';

/** Node has four threads for files, and name look-ups need one too. */
const MOST_AT_ONCE = 2;

/** Writes to `memory.reclaim`. The kernel does the work within the write, so that happens off the main thread. */
export class Reclaimer {
  private readonly busy = new Set<string>();
  private readonly limit = pLimit(MOST_AT_ONCE);

  /** Does nothing while the cgroup's last request is not through. Rejects if the kernel or the mount does not allow it. */
  public async reclaim(folder: string, bytes: number): Promise<void> {
    if (this.busy.has(folder)) return;
    this.busy.add(folder);
    try {
      const flag = constants.O_WRONLY | constants.O_TRUNC;
      await this.limit(() => writeFile(join(folder, 'memory.reclaim'), String(Math.ceil(bytes)), { flag }));
    } catch (error) {
      // EAGAIN says that the kernel found less than was asked for, which the next sample shows.
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN' && existsSync(folder)) throw error;
    } finally {
      this.busy.delete(folder);
    }
  }
}
