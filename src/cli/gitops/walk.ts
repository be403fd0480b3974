import { accessSync, constants, existsSync, lstatSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { globSync } from 'fast-glob';
import { InputError } from '../../document/error';
import { unreadable } from '../../document/text';
import { compareText } from '../../kube/json';

const MANIFEST_NAME = /\.(?:ya?ml|json)$|(?:^|[\\/])Kustomization$/i;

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

/** Whether a path is an ordinary file. Opening a named pipe would wait for ever. */
export function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** The one name that a file has, by whichever link it is reached. */
export function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return resolve(path);
  }
}

/** Whether a real path is a folder, or lies below it. */
export function isWithin(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : `${folder}${sep}`);
}

/** The real path of a folder, and of each above it, nearest first. */
export function foldersFrom(folder: string): string[] {
  const folders = [realPath(folder)];
  for (let last = folders[0]; last !== dirname(last); last = dirname(last)) folders.push(dirname(last));
  return folders;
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
        yield path;
      }
    } catch (error) {
      yield unreadable(path, error as NodeJS.ErrnoException);
    }
  }
}

/** The symbolic links below a folder. */
export function linksBelow(folder: string): string[] {
  const entries = globSync('**/*', { ...GLOB_OPTIONS, cwd: folder, objectMode: true });
  return entries.filter(({ dirent }) => dirent.isSymbolicLink()).map(({ path }) => join(folder, path));
}

/** The Helm chart among whose templates a file is. */
export function chartOfTemplate(file: string): string | undefined {
  for (let folder = dirname(file); folder !== dirname(folder); folder = dirname(folder)) {
    if (basename(folder) === 'templates' && existsSync(join(dirname(folder), 'Chart.yaml'))) return dirname(folder);
  }
  return undefined;
}

/** No pattern matches a folder with a line break in its name. */
function isLeftOutByGlob(folder: string): boolean {
  return lstatSync(folder).isSymbolicLink() || !/^.*$/.test(folder);
}

function isFirstVisit(path: string, seen: Set<string>): boolean {
  const real = realPath(path);
  if (seen.has(real)) return false;
  seen.add(real);
  return true;
}
