import { goBoolean } from './flags';
import { eachProgram, Program, programsIn } from './program';
import { ManifestSet } from '../../../checks/engine/manifest-set';
import { Rule } from '../../../checks/engine/rule';
import { embeddedYaml } from '../../../document/yaml';
import { Field } from '../../../kube/field';
import { Manifest } from '../../../kube/manifest';
import { Violation } from '../../../kube/violation';

/** The flags of the power monitor that are not named like the key that they override. */
const RENAMED_FLAGS: ReadonlyMap<string, string> = new Map([
  ['debug.pprof.enabled', 'debug.pprof'],
  ['exporter.prometheus.enabled', 'exporter.prometheus'],
  ['exporter.prometheus.metricsLevel', 'metrics'],
  ['exporter.stdout.enabled', 'exporter.stdout'],
  ['kube.enabled', 'kube.enable'],
  ['web.listenAddresses', 'web.listen-address'],
]);

/** The flag that would override a key, if there is such a flag. */
export function flagFor(key: string): string {
  return RENAMED_FLAGS.get(key) ?? key.replace(/[A-Z]/g, letter => `-${letter.toLowerCase()}`);
}

/** A value that a program is given, by a flag or by a key. */
export interface Given {
  readonly at: Field;

  /** The flag as written, or the key. */
  readonly name: string;

  /** Unset when it is known only at run time. */
  readonly value?: string;
}

export function givenBy({ settings }: Program, key: string): Given | undefined {
  const setting = settings.get(key);
  return setting && { ...setting, name: key };
}

/** The power monitor, with its configuration file. */
export class PowerMonitor {
  /** The file's content. Unset when there is none, or the manifests do not show it. */
  public readonly config?: Field;

  /** Why the file cannot be read. */
  public readonly syntaxError?: Violation;

  /** Whether every setting is in sight. */
  public readonly complete: boolean;

  public constructor(public readonly program: Program) {
    const flag = program.flag('config.file');
    const entry = flag?.value === undefined ? undefined : program.files.at(flag.value);
    const parsed = entry && Manifest.owning(entry)?.kind === 'ConfigMap' ? embeddedYaml(entry, 'collector') : undefined;
    if (parsed instanceof Field) this.config = parsed;
    else this.syntaxError = parsed;
    this.complete = program.args.complete && !program.args.stray && (flag === undefined || this.config !== undefined);
  }

  /** A key of the file, if this release reads it. */
  public inFile(key: string): Field | undefined {
    const field = this.program.dialect.keys.has(key) ? this.config?.get(...key.split('.')) : undefined;
    return field?.exists ? field : undefined;
  }

  /** A switch of the file, if it is on there, whatever the flags say. */
  public onInFile(key: string): Field | undefined {
    const field = this.inFile(key);
    return yamlBoolean(field?.scalar) ? field : undefined;
  }

  /** The values of a key: those of its flags, or else those in the file. */
  public all(key: string): Given[] {
    const flags = this.program.args.flags.filter(({ name }) => name === flagFor(key));
    if (flags.length > 0) return flags.map(({ at, written, value }) => ({ at, name: written, value }));
    const field = this.inFile(key);
    return (field?.isList ? field.items() : field ? [field] : []).map(at => ({ at, name: key, value: at.scalar?.trim() }));
  }

  public get(key: string): Given | undefined {
    return this.all(key).at(-1);
  }

  /** Unset when the manifests do not show it. */
  public valueOr(key: string, fallback: string): string | undefined {
    const given = this.get(key);
    return given ? given.value : this.complete ? fallback : undefined;
  }

  public switchOr(key: string, fallback: boolean): boolean | undefined {
    return yamlBoolean(this.valueOr(key, String(fallback)));
  }
}

/** Where it expects a boolean, go-yaml also takes the words of YAML 1.1. */
export function yamlBoolean(text: string | undefined): boolean | undefined {
  if (/^(?:y|yes|on)$/i.test(text ?? '')) return true;
  return /^(?:n|no|off)$/i.test(text ?? '') ? false : goBoolean(text);
}

/** `eachProgram` for power monitors. */
export function eachPowerMonitor(check: (monitor: PowerMonitor) => Iterable<Violation>): Rule['check'] {
  return eachProgram(['monitor'], program => check(monitorOf(program) as PowerMonitor));
}

export function powerMonitorsIn(manifests: ManifestSet): PowerMonitor[] {
  return [...manifests.view(monitorsByProgram).values()];
}

export function monitorOf(program: Program): PowerMonitor | undefined {
  return program.manifests.view(monitorsByProgram).get(program);
}

/** Where a power monitor learns the names of pods: `apiserver` or `kubelet`. Unset if nowhere, or if the manifests do not show it. */
export function informerOf(program: Program): string | undefined {
  const monitor = monitorOf(program);
  if (!monitor?.switchOr('kube.enabled', false)) return undefined;
  return program.dialect.keys.has('kube.podInformer.mode') ? monitor.valueOr('kube.podInformer.mode', 'kubelet') : 'apiserver';
}

function monitorsByProgram(manifests: ManifestSet): Map<Program, PowerMonitor> {
  return new Map(programsIn(manifests, 'monitor').map(program => [program, new PowerMonitor(program)]));
}
