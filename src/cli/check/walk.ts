import { accessSync, constants, existsSync, lstatSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { globSync } from 'fast-glob';
import { InputError } from '../../document/error';
import { unreadable } from '../../document/text';
import { compareText } from '../../kube/json';

const MANIFEST_NAME = /\.(?:ya?ml|json)$/i;

/** The library would follow a circle of links until the system stops it, and give up at one folder that it may not read. */
const GLOB_OPTIONS = { ignore: ['**/node_modules', '**/.*/**'], onlyFiles: false, followSymbolicLinks: false, suppressErrors: true };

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
  const paths = [folder, ...globSync('**/*', { ...GLOB_OPTIONS, cwd: folder }).sort(compareText).map(name => join(folder, name))];
  for (const path of paths) {
    try {
      if (isFolder(path)) {
        accessSync(path, constants.R_OK | constants.X_OK);
        if (isFirstVisit(path, seen) && path !== folder && isLeftOutByGlob(path)) yield* filesBelow(path, seen);
      } else if (MANIFEST_NAME.test(path) && statSync(path).isFile() && isFirstVisit(path, seen)) {
        // Files alone: opening a named pipe would wait for ever.
        yield path;
      }
    } catch (error) {
      yield unreadable(path, error as NodeJS.ErrnoException);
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

/** No pattern matches a folder with a line break in its name. */
function isLeftOutByGlob(folder: string): boolean {
  return lstatSync(folder).isSymbolicLink() || !/^.*$/.test(folder);
}

function isFirstVisit(path: string, seen: Set<string>): boolean {
  const real = realpathSync.native(path);
  if (seen.has(real)) return false;
  seen.add(real);
  return true;
}
