import { existsSync } from 'node:fs';
import { basename, isAbsolute, join, relative, resolve } from 'node:path';
import { Skipped, skippedAt } from './build';
import { foldersFrom, isFile, realPath } from './walk';
import { InputError } from '../../document/error';
import { unlisted } from '../../document/manifests';
import { readText } from '../../document/text';
import { documentsIn } from '../../document/yaml';
import { Field } from '../../kube/field';
import { Manifest } from '../../kube/manifest';
import { MIB } from '../../kube/quantity';

/** One file may hold all of a cluster's objects. */
export const LARGEST_INPUT_BYTES = 64 * MIB;

const OBJECT_KEYS = ['apiVersion', 'kind', 'metadata'];
const TEMPLATE_ACTION = /\{\{[^{}\n]{0,200}\.(?:Values|Release|Chart)\b|\{\{-?\s*(?:include|define)\s+"|^[ \t]*\{[{%]/m;

interface Parsed {
  readonly documents: readonly Field[];
  readonly faults: readonly InputError[];
}

/** Reads each file once, and keeps account of what could not be used. */
export class Files {
  public readonly skipped: Skipped[] = [];
  public readonly unreadable: InputError[] = [];
  private readonly texts = new Map<string, string>();
  private readonly parsed = new Map<string, Parsed>();
  private readonly manifests = new Map<string, Manifest[]>();
  private readonly edits: ReadonlyMap<string, string>;

  /** `edits` are texts to take in place of what is on disk. */
  public constructor(private readonly path: string, edits: ReadonlyMap<string, string> = new Map()) {
    this.edits = new Map(Array.from(edits, ([file, text]) => [realPath(file), text]));
  }

  /** A real path as the user would write it: relative if theirs was. */
  public nameOf(real: string): string {
    return isAbsolute(this.path) ? real : relative(realPath('.'), real) || '.';
  }

  /** Where an entry of a file in `folder` leads. As in kustomize, `..` leaves the folder that a link points to. */
  public below(folder: string, entry: string): string {
    return this.nameOf(resolve(realPath(folder), entry));
  }

  public has(file: string): boolean {
    return isFile(file) || this.edited(file) !== undefined;
  }

  public edited(file: string): string | undefined {
    return this.edits.size > 0 ? this.edits.get(realPath(file)) : undefined;
  }

  /** A file's text. One that cannot be read is noted, and is empty. */
  public text(file: string): string {
    return once(this.texts, file, () => {
      try {
        return this.edited(file) ?? readText(file, LARGEST_INPUT_BYTES);
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        this.unreadable.push(error);
        return '';
      }
    });
  }

  /** The text of a file that a generator takes in. It may well be binary, and is then empty. */
  public contents(file: string): string {
    try {
      return this.edited(file) ?? readText(file);
    } catch (error) {
      if (error instanceof InputError) return '';
      throw error;
    }
  }

  /** The documents of a file that can be parsed. */
  public documents(file: string): readonly Field[] {
    return this.parse(file).documents;
  }

  /** The documents of a file that something depends on, so that its faults count. */
  public required(file: string): readonly Field[] {
    const { documents, faults } = this.parse(file);
    if (isTemplate(this.text(file), faults)) this.skipped.push({ reason: 'template', file });
    else this.unreadable.push(...faults);
    return documents;
  }

  /** The Kubernetes objects of a file. One that the user `named` must be readable; any other, if it looks like a manifest. */
  public objects(file: string, named: boolean = false): Manifest[] {
    return once(this.manifests, file, () => {
      const text = this.text(file);
      if (!named && OBJECT_KEYS.filter(key => text.includes(key)).length < 2) return [];
      const { documents, faults } = this.parse(file);
      if (!named && isTemplate(text, faults)) {
        this.skipped.push({ reason: 'template', file });
        return [];
      }
      if (named || looksLikeManifest(text)) for (const fault of faults) this.unreadable.push(fault);
      return unlisted(documents).flatMap(document => Manifest.at(document) ?? incomplete(document) ?? []);
    });
  }

  /** The objects that SOPS does not hide. Of a Secret, rules read only the name and the keys. */
  public legible(objects: readonly Manifest[]): Manifest[] {
    return objects.filter(object => {
      if (!object.get('sops', 'mac').exists) return true;
      if (object.knownKind === 'Secret' && !object.get('metadata').leaves().some(({ text }) => text?.startsWith('ENC['))) return true;
      this.skipped.push(skippedAt(object, 'encrypted'));
      return false;
    });
  }

  private parse(file: string): Parsed {
    return once(this.parsed, file, () => {
      const documents: Field[] = [];
      const faults: InputError[] = [];
      try {
        for (const document of documentsIn(this.text(file), { file, dialect: 'kubernetes' })) {
          if (document instanceof InputError) faults.push(document);
          else documents.push(document);
        }
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        faults.push(error);
      }
      return { documents, faults };
    });
  }
}

/** A file's text as one value. */
export function wholeText(file: string, text: string): Field {
  return Field.of(text, { file, lineOf: (_path, line) => line ?? 1 });
}

/** The top of the git repository that holds a path. */
export function repositoryOf(path: string): string | undefined {
  return foldersFrom(path).find(folder => existsSync(join(folder, '.git')));
}

/** Whether a URL is among the remotes of the repository that holds a path, or `undefined` if it has none. A fork or mirror counts. */
export function isRemoteOf(path: string, url: string): boolean | undefined {
  const repository = repositoryOf(path);
  const config = repository && join(repository, '.git', 'config');
  if (!config || !isFile(config)) return undefined;
  const nameIn = (remote: string): string => basename(remote.replaceAll(':', '/'), '.git').toLowerCase();
  const names = Array.from(readText(config).matchAll(/^\s*url\s*=\s*(\S+)/gm), ([, remote]) => nameIn(remote));
  return names.length > 0 ? names.includes(nameIn(url)) : undefined;
}

function once<T>(results: Map<string, T>, file: string, compute: () => T): T {
  const key = realPath(file);
  const result = results.get(key) ?? compute();
  results.set(key, result);
  return result;
}

/** Alerts hold `{{ }}` within their text, so that alone does not explain a fault. */
function isTemplate(text: string, faults: readonly InputError[]): boolean {
  if (faults.length === 0) return false;
  const lines = text.split('\n');
  return TEMPLATE_ACTION.test(text) || faults.some(({ place }) => /\{\{|<%/.test(lines[(place.line ?? 0) - 1] ?? ''));
}

/** Only keys at the top count in YAML, since Helm values and the like often hold objects further down. */
function looksLikeManifest(text: string): boolean {
  const isJson = /^\s*[[{]\s*["{]/.test(text);
  const hasKey = (key: string): boolean => new RegExp(isJson ? `"${key}"\\s*:` : `^["']?${key}["']?[ \\t]*:`, 'm').test(text);
  return OBJECT_KEYS.filter(hasKey).length >= 2;
}

/** An object that lacks its `apiVersion` or its `kind`. The name tells it from Helm values, which often have a `kind` too. */
function incomplete(document: Field): Manifest | undefined {
  // Other programs' configs, such as OpenShift's install-config.yaml, have an `apiVersion` and a name too.
  const hasBody = ['spec', 'data', 'stringData', 'rules', 'roleRef'].some(key => document.get(key).exists);
  const isTyped = document.get('kind').text ?? (hasBody && document.get('apiVersion').text);
  const isKustomization = document.get('kind').text === 'Kustomization' && !document.get('spec').exists;
  return isTyped && !isKustomization && document.get('metadata', 'name').text ? new Manifest(document.value, document) : undefined;
}
