import { Program } from './program';
import { Setting, withoutSecrets } from './settings';
import { Field } from '../../../kube/field';
import { Violation } from '../../../kube/violation';
import { show } from '../../../kube/wording';

/** A line of `MODEL_CONFIG`. */
export interface ModelLine {
  readonly text: string;
  readonly at: Field;
}

export interface ModelEntry {
  readonly at: Field;
  readonly key: string;

  /** Such as `NODE_COMPONENTS`. */
  readonly prefix: string;

  /** Such as `INIT_URL`. */
  readonly attribute: string;
  readonly value: string;
}

/** `MODEL_CONFIG` as the collector reads it: words with exactly one equals sign, wherever they stand. */
export class ModelConfig {
  public readonly lines: readonly ModelLine[];
  public readonly entries: readonly ModelEntry[];

  /** Whether the manifests show all of it. */
  public readonly complete: boolean;
  private readonly byKey: Map<string, ModelEntry>;

  public constructor({ settings }: Program) {
    const setting = settings.get('MODEL_CONFIG');
    this.complete = settings.valueOr('MODEL_CONFIG', '') !== undefined;
    this.lines = setting?.value === undefined ? [] : linesOf(setting);
    this.entries = this.lines.flatMap(({ text, at }) => text.split(/\s+/).flatMap(word => {
      const [, key, value] = /^([^=#][^=]*)=([^=]*)$/.exec(word) ?? [];
      const [, prefix = '', attribute = ''] = /^([A-Z]+_[A-Z]+)_(.*)$/.exec(key ?? '') ?? [];
      return key ? [{ at, key, prefix, attribute, value }] : [];
    }));
    this.byKey = new Map(this.entries.map(entry => [entry.key, entry]));
  }

  public get(key: string): ModelEntry | undefined {
    return this.byKey.get(key);
  }

  /** The entries that count for an attribute, under the prefixes that the collector uses. */
  public withAttribute(wanted: string): ModelEntry[] {
    return [...this.byKey.values()].filter(({ prefix, attribute, value }) =>
      attribute === wanted && value !== '' && /^(?:NODE|PROCESS)_(?:TOTAL|COMPONENTS)$/.test(prefix));
  }

  /** What computes the power of a prefix. */
  public engineOf(prefix: string): 'sidecar' | 'regressor' | 'ratio' {
    const isOn = (attribute: string): boolean => this.get(`${prefix}_${attribute}`)?.value.toLowerCase() === 'true';
    if (isOn('ESTIMATOR')) return 'sidecar';
    return isOn('LOCAL_REGRESSOR') || prefix.startsWith('NODE_') ? 'regressor' : 'ratio';
  }

  /** The entries that switch the sidecar on. */
  public get sidecarSwitches(): ModelEntry[] {
    return this.withAttribute('ESTIMATOR').filter(({ prefix }) => this.engineOf(prefix) === 'sidecar');
  }
}

/** The start of a message about a line, which names `MODEL_CONFIG` where the field's own name does not. */
export function hasLine(at: Field, text: string): string {
  return `has ${show(withoutSecrets(text))}${at.parent?.key === 'MODEL_CONFIG' ? '' : ' in MODEL_CONFIG'}`;
}

/** `problem` follows the entry and a comma. */
export function atEntry({ at, key, value }: ModelEntry, problem: string, fix: string): Violation {
  return { at, message: `${hasLine(at, `${key}=${value}`)}, ${problem}`, fix };
}

function linesOf({ at }: Setting): ModelLine[] {
  return (at.scalar ?? '').split('\n')
    .map((line, index) => ({ text: line.trim(), at: at.embed(line, { lineOf: () => index + 1 }) }))
    .filter(({ text }) => text !== '');
}
