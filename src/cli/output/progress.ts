import { Terminal } from '../terminal';

/** Takes the share of the work that is done, from 0 to 1. */
export type Progress = (done: number) => void;

const CLEAR_LINE = '\r\u001B[K';

/** Shows a task's progress on a terminal, and leaves no trace of it. A log gets none. */
export async function withProgress<T>({ stderr }: Terminal, label: string, task: (progress: Progress) => Promise<T>): Promise<T> {
  const draw = (text: string): unknown => stderr.isTTY && stderr.write(`${CLEAR_LINE}${text}`);
  try {
    return await task(done => draw(`${label} ${Math.floor(done * 100)}%`));
  } finally {
    draw('');
  }
}
