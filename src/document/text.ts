import { closeSync, openSync, readSync } from 'node:fs';
import { resolve } from 'node:path';
import { InputError } from './error';
import { LARGEST_FILE_BYTES } from './limits';
import { MIB } from '../kube/quantity';

const CHUNK_BYTES = 64 * 1024;

/** Reads a text file as people save it, and returns it with no byte order mark and with Unix line ends. */
export function readText(file: string, largestBytes: number = LARGEST_FILE_BYTES): string {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(file, 'r');
    return readDescriptor(descriptor, file, largestBytes);
  } catch (error) {
    throw error instanceof InputError ? error : unreadable(file, error as NodeJS.ErrnoException);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/** Like `readText`, for an open file. It counts as it reads, since a pipe has no size. */
export function readDescriptor(descriptor: number, file: string, largestBytes: number): string {
  const chunks: Buffer[] = [];
  for (let total = 0; total <= largestBytes;) {
    const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
    const length = readSync(descriptor, chunk);
    if (length === 0) return decode(Buffer.concat(chunks), file);
    chunks.push(chunk.subarray(0, length));
    total += length;
  }
  throw new InputError({ file }, `is larger than the limit of ${largestBytes / MIB} MiB`, 'split it into smaller files');
}

/** Turns a system error into one that says what to do. */
export function unreadable(file: string, error: NodeJS.ErrnoException): InputError {
  switch (error.code) {
    case 'ENOENT':
    case 'ENOTDIR':
      return new InputError({ file }, 'does not exist', `check the path, which resolves to ${resolve(file)}`);
    case 'EISDIR':
      return new InputError({ file }, 'is a folder', 'name a file in it');
    default:
      return new InputError({ file }, `cannot be read (${error.code ?? error.message})`, 'check the path and its permissions');
  }
}

/** Bytes that are not valid become U+FFFD: harmless in a comment, and refused where a value is used. */
export function decode(bytes: Buffer, file: string): string {
  const text = new TextDecoder(encodingOf(bytes)).decode(bytes);
  if (text.includes('\0')) throw new InputError({ file }, 'is not a text file, or is UTF-16 without a byte order mark', 'save it as UTF-8');
  // Files joined with `cat` keep a byte order mark at the start of each part.
  return text.replace(/\r\r?\n|\r/g, '\n').replace(/^\uFEFF+/gm, '');
}

/** Windows PowerShell redirects output as UTF-16, with a byte order mark. */
function encodingOf([first, second]: Buffer): string {
  if (first === 0xff && second === 0xfe) return 'utf-16le';
  if (first === 0xfe && second === 0xff) return 'utf-16be';
  return 'utf-8';
}
