import { Kustomizations } from './kustomize';
import { filesBelow, chartOfTemplate, isFolder } from '../gitops/walk';
import { InputError } from '../../document/error';
import { unlisted } from '../../document/manifests';
import { readDescriptor, readText, unreadable } from '../../document/text';
import { documentsIn } from '../../document/yaml';
import { Field } from '../../kube/field';
import { Manifest } from '../../kube/manifest';
import { MIB } from '../../kube/quantity';

export const STANDARD_INPUT = '-';
const STANDARD_INPUT_NAME = '<stdin>';

/** One file may hold all of a cluster's objects. */
export const LARGEST_INPUT_BYTES = 64 * MIB;

const OBJECT_KEYS = ['apiVersion', 'kind', 'metadata'];
const HELM_ACTION = /\{\{[^{}\n]{0,200}\.(?:Values|Release|Chart)\b|\{\{-?\s*(?:include|define)\s+"/;

/** The objects under one PATH. */
export interface Boundary {
  readonly manifests: Manifest[];
  readonly unreadable: InputError[];
  readonly kustomizations: Kustomizations;
  unrendered: number;
}

export function readBoundary(path: string): Boundary {
  if (path === STANDARD_INPUT) {
    const boundary = emptyBoundary([]);
    noting(boundary, () => addText(boundary, readStandardInput(), STANDARD_INPUT_NAME, true));
    return boundary;
  }

  const named = !isFolder(path);
  const entries = named ? [path] : [...filesBelow(path)];
  const boundary = emptyBoundary(entries.filter(entry => typeof entry === 'string'));
  for (const entry of entries) {
    if (entry instanceof InputError) boundary.unreadable.push(entry);
    else if (boundary.kustomizations.isFragment(entry) || (!named && chartOfTemplate(entry))) boundary.unrendered++;
    else noting(boundary, () => addText(boundary, readText(entry, LARGEST_INPUT_BYTES), entry, named));
  }
  return boundary;
}

function emptyBoundary(files: readonly string[]): Boundary {
  return { manifests: [], unreadable: [], kustomizations: new Kustomizations(files), unrendered: 0 };
}

function noting(boundary: Boundary, read: () => void): void {
  try {
    read();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    boundary.unreadable.push(error);
  }
}

function readStandardInput(): string {
  try {
    return readDescriptor(0, STANDARD_INPUT_NAME, LARGEST_INPUT_BYTES);
  } catch (error) {
    throw error instanceof InputError ? error : unreadable(STANDARD_INPUT_NAME, error as NodeJS.ErrnoException);
  }
}

/** A file that the user `named` must be readable. One that was only found must be so if it looks like a manifest. */
function addText(boundary: Boundary, text: string, file: string, named: boolean): void {
  if (!named && OBJECT_KEYS.filter(key => text.includes(key)).length < 2) return;
  const { documents, faults } = documentsOf(text, file);

  if (faults.length > 0 && !named && HELM_ACTION.test(text)) {
    boundary.unrendered++;
    return;
  }
  if (faults.length > 0 && (named || looksLikeManifest(text))) for (const fault of faults) boundary.unreadable.push(fault);
  for (const document of unlisted(documents)) {
    const manifest = Manifest.at(document) ?? incomplete(document);
    if (manifest && isEncrypted(manifest)) boundary.unrendered++;
    else if (manifest) boundary.manifests.push(manifest);
  }
}

function documentsOf(text: string, file: string): { documents: Field[]; faults: InputError[] } {
  const documents: Field[] = [];
  const faults: InputError[] = [];
  try {
    for (const document of documentsIn(text, { file, dialect: 'kubernetes' })) {
      if (document instanceof InputError) faults.push(document);
      else documents.push(document);
    }
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    faults.push(error);
  }
  return { documents, faults };
}

/** Only keys at the top count in YAML, since Helm values and the like often hold objects further down. */
function looksLikeManifest(text: string): boolean {
  const isJson = /^\s*[[{]\s*["{]/.test(text);
  const hasKey = (key: string): boolean => new RegExp(isJson ? `"${key}"\\s*:` : `^["']?${key}["']?[ \\t]*:`, 'm').test(text);
  return OBJECT_KEYS.filter(hasKey).length >= 2;
}

/** An object that lacks its `apiVersion` or its `kind`. The name tells it from Helm values, which often have a `kind` too. */
function incomplete(document: Field): Manifest | undefined {
  const isTyped = document.get('apiVersion').text ?? document.get('kind').text;
  const isKustomization = document.get('kind').text === 'Kustomization' && !document.get('spec').exists;
  return isTyped && !isKustomization && document.get('metadata', 'name').text ? new Manifest(document.value, document) : undefined;
}

/** Whether SOPS hides what the rules would read. Of a Secret they read only the name and the keys. */
function isEncrypted(manifest: Manifest): boolean {
  if (!manifest.get('sops', 'mac').exists) return false;
  return manifest.knownKind !== 'Secret' || [...manifest.get('metadata').leaves()].some(({ text }) => text?.startsWith('ENC['));
}
