import { posix } from 'node:path';
import { Files, textOf } from './files';
import { Environment } from '../../../checks/views/containers';
import { Field } from '../../../kube/field';
import { Manifest } from '../../../kube/manifest';
import { show } from '../../../kube/wording';

/** A variable, or a file of the configuration directory. */
export interface Setting {
  readonly key: string;
  readonly at: Field;
  readonly isFile: boolean;

  /** Unset when only the cluster knows it, or it is a secret. */
  readonly value?: string;
}

export interface SettingSources {
  readonly environment: Environment;
  readonly files: Files;
  readonly directory: string;

  /** A script around the program, which may set variables of its own. */
  readonly script?: string;

  /** The Python programs prefer a file, and the collector a variable. */
  readonly prefersFiles: boolean;
}

/** The keys that one of the older programs is given. */
export class Settings {
  /** Every one, those that lose to another of the same key included. */
  public readonly all: readonly Setting[];
  public readonly directory: string;
  private readonly winners: Map<string, Setting>;
  private readonly complete: boolean;
  private readonly script: string;

  public constructor({ environment, files, directory, script = '', prefersFiles }: SettingSources) {
    const variables = [...environment.variables].map(([key, { at, value }]) => ({ key, at, value, isFile: false }));
    const folder = posix.resolve('/', directory);
    const inDirectory = [...files.entries].filter(([path]) => posix.dirname(path) === folder).map(([path, at]) => ({
      key: posix.basename(path),
      at,
      value: Manifest.owning(at)?.kind === 'Secret' ? undefined : textOf(at).trim(),
      isFile: true,
    }));
    this.all = prefersFiles ? [...variables, ...inDirectory] : [...inDirectory, ...variables];
    this.winners = new Map(this.all.map(setting => [setting.key, setting]));
    this.complete = environment.unknownSources.length === 0 && files.knows(directory);
    this.directory = directory;
    this.script = script;
  }

  public get(key: string): Setting | undefined {
    return this.winners.get(key);
  }

  /** Whether the manifests prove that nothing sets the key. */
  public lacks(key: string): boolean {
    return this.complete && !this.winners.has(key) && !this.script.includes(`${key}=`);
  }

  /** The value that the program gets. Unset when the manifests do not show it. */
  public valueOr(key: string, fallback: string): string | undefined {
    const value = this.get(key)?.value;
    return this.lacks(key) || value === '' ? fallback : value;
  }
}

/** The start of a message about a setting, which names its key where the field's own name does not. */
export function sets({ key, at, value }: Setting): string {
  const shown = value === undefined || value.includes('\n') ? undefined : show(withoutSecrets(value));
  if (at.key === key) return shown === undefined ? 'is set' : `is ${shown}`;
  return shown === undefined ? `sets ${key}` : `sets ${key} to ${shown}`;
}

/** A text without the passwords and signatures of its URLs, which do not belong in a CI log. */
export function withoutSecrets(text: string): string {
  return text.replace(/\/\/[^/@\s]{1,200}@/g, '//…@').replace(/([?&][\w-]{1,100}=)[^&\s]+/g, '$1…');
}
