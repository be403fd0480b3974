import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { InputError } from '../../document/error';
import { unreadable } from '../../document/text';
import { compareText } from '../../kube/json';

const MANIFEST_NAME = /\.(?:ya?ml|json)$/i;

/** Whether a path is a folder. What is not, or cannot be seen, is left to fail when it is read. */
export function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

/** The YAML and JSON files below a folder, by name, and the places that could not be read. Links are followed, each target once. */
export function* filesBelow(folder: string, seen: Set<string> = new Set()): Generator<string | InputError> {
  let names: string[];
  try {
    if (!isFirstVisit(folder, seen)) return;
    names = readdirSync(folder).filter(name => !name.startsWith('.') && name !== 'node_modules').sort(compareText);
  } catch (error) {
    yield unreadable(folder, error as NodeJS.ErrnoException);
    return;
  }
  for (const path of names.map(name => join(folder, name))) {
    if (isFolder(path)) {
      yield* filesBelow(path, seen);
    } else if (MANIFEST_NAME.test(path)) {
      try {
        // Opening a named pipe would wait for ever.
        if (statSync(path).isFile() && isFirstVisit(path, seen)) yield path;
      } catch (error) {
        yield unreadable(path, error as NodeJS.ErrnoException);
      }
    }
  }
}

/** Whether a file is among the templates of a Helm chart. */
export function isChartTemplate(file: string): boolean {
  for (let folder = dirname(file); folder !== dirname(folder); folder = dirname(folder)) {
    if (basename(folder) === 'templates' && existsSync(join(dirname(folder), 'Chart.yaml'))) return true;
  }
  return false;
}

function isFirstVisit(path: string, seen: Set<string>): boolean {
  const real = realpathSync.native(path);
  if (seen.has(real)) return false;
  seen.add(real);
  return true;
}
