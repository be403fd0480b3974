import { CommandLine, commandLineOf, programIn, Word } from './command';
import { dialectOf, Role } from './dialects';
import { Files } from './files';
import { Arguments, Flag, FlagSyntax, goBoolean, parseArguments } from './flags';
import { Settings } from './settings';
import { ManifestSet } from '../../../checks/engine/manifest-set';
import { Rule } from '../../../checks/engine/rule';
import { Environment, environmentOf } from '../../../checks/views/containers';
import { Field } from '../../../kube/field';
import { ImageReference, parseImage, versionInTag } from '../../../kube/image';
import { Annotation } from '../../../kube/keys';
import { Manifest } from '../../../kube/manifest';
import { containersOf, podSpecOf } from '../../../kube/pods';
import { Version } from '../../../kube/version';
import { Violation } from '../../../kube/violation';
import { show } from '../../../kube/wording';
import { CONFIG_DIR, isPowerMonitor, Release } from '../../model/releases';

/** A container with one of Kepler's two images, or that runs one of its programs from another. */
export interface KeplerContainer {
  readonly workload: Manifest;
  readonly podSpec: Field;
  readonly container: Field;
  readonly image?: ImageReference;

  /** Which of the two its name tells. Unset for an image of the user's own. */
  readonly imageKind?: 'kepler' | 'model-server';
  readonly environment: Environment;
  readonly commandLine: CommandLine;

  /** The Kepler program that it starts, if the command shows one. */
  readonly invocation?: { readonly name: string; readonly args: readonly Word[] };
}

const PROGRAM_NAMES = ['kepler', 'estimator', 'model-server', 'online-trainer'];
const ENTRYPOINTS = { 'kepler': ['/usr/bin/kepler'], 'model-server': ['bash', '-c'] };

export const PYTHON_ROLES: readonly Role[] = ['estimator', 'model-server', 'online-trainer'];

/** One of Kepler's programs, with all that it is given. */
export class Program {
  public readonly workload: Manifest;
  public readonly podSpec: Field;
  public readonly container: Field;
  public readonly role: Role;
  public readonly version?: Version;
  public readonly dialect: Release;

  /** Whether `dialect` is not known to be that of its image. */
  public readonly unproven: boolean;
  public readonly syntax: FlagSyntax;
  public readonly args: Arguments;
  public readonly files: Files;
  public readonly settings: Settings;

  public constructor(public readonly manifests: ManifestSet, public readonly origin: KeplerContainer, name: string, args: readonly Word[]) {
    const { workload, podSpec, container, environment, commandLine } = origin;
    this.workload = workload;
    this.podSpec = podSpec;
    this.container = container;
    this.version = versionOf(origin, name);
    this.role = PYTHON_ROLES.find(role => role === name) ?? generationOf(origin, this.version, args);

    const { dialect, certain } = dialectOf(this.role, this.version);
    this.dialect = dialect;
    this.unproven = !certain;
    this.syntax = this.isPython ? 'click' : this.role === 'monitor' ? 'kingpin' : 'go';
    this.args = parseArguments(args, this.syntax);
    this.files = new Files(manifests, container, podSpec.get('volumes'));

    const configPath = this.isPython ? environment.variables.get('CONFIG_PATH')?.value : undefined;
    const directory = this.flag('config-dir')?.value ?? configPath ?? CONFIG_DIR;
    const script = commandLine.script?.text;
    this.settings = new Settings({ environment, files: this.files, directory, script, prefersFiles: this.isPython });
  }

  public get isPython(): boolean {
    return PYTHON_ROLES.includes(this.role);
  }

  /** `Kepler 0.8.0`, or `the estimator`. */
  public get title(): string {
    if (this.isPython) return `the ${this.role.replace('-', ' ')}`;
    return this.version ? `Kepler ${this.version.toString()}` : 'Kepler';
  }

  /** `container "exporter"`. */
  public get place(): string {
    return `container ${show(this.container.get('name').text)}`;
  }

  /** The programs of its pod in any of these roles, or all, itself included. */
  public inPod(...roles: Role[]): Program[] {
    return inRoles(programsOf(this.manifests, this.workload), roles);
  }

  /** The last flag of a name, which is the one that counts. */
  public flag(name: string): Flag | undefined {
    return this.args.flags.filter(flag => flag.name === name).at(-1);
  }

  /** The state of a switch. Unset when the manifests do not show it. */
  public switchOr(name: string, fallback: boolean): boolean | undefined {
    const flag = this.flag(name);
    if (flag) return goBoolean(flag.value);
    return this.args.complete ? fallback : undefined;
  }
}

/** A rule's `check` that looks at each program in any of these roles, or at all. A fault is shared by the program's workload. */
export function eachProgram(roles: readonly Role[], check: (program: Program) => Iterable<Violation>): Rule['check'] {
  return manifests => programsIn(manifests, ...roles).flatMap(program =>
    Array.from(check(program), violation => ({ ...violation, related: [program.workload, ...violation.related ?? []] })));
}

/** The programs in any of these roles, or all. */
export function programsIn(manifests: ManifestSet, ...roles: Role[]): Program[] {
  return inRoles(manifests.view(allPrograms), roles);
}

export function programsOf(manifests: ManifestSet, workload: Manifest): Program[] {
  return manifests.view(programsByWorkload).get(workload) ?? [];
}

export function keplerWorkloads(manifests: ManifestSet): Manifest[] {
  return [...manifests.view(programsByWorkload).keys()];
}

export function keplerContainers(manifests: ManifestSet): readonly KeplerContainer[] {
  return manifests.view(readContainers);
}

/** Whether the image is the Kepler project's, directly or through a mirror that keeps its path. */
export function isStock(image: ImageReference | undefined): boolean {
  return /sustainable[-_]computing[-_]io/.test(image?.path ?? '');
}

function inRoles(programs: readonly Program[], roles: readonly Role[]): Program[] {
  return programs.filter(({ role }) => roles.length === 0 || roles.includes(role));
}

function allPrograms(manifests: ManifestSet): Program[] {
  return [...manifests.view(programsByWorkload).values()].flat();
}

function programsByWorkload(manifests: ManifestSet): Map<Manifest, Program[]> {
  const programs = new Map<Manifest, Program[]>();
  for (const origin of keplerContainers(manifests)) {
    const { workload, invocation } = origin;
    if (!invocation || holdsAnotherProgram(origin)) continue;
    programs.set(workload, [...programs.get(workload) ?? [], new Program(manifests, origin, invocation.name, invocation.args)]);
  }
  return programs;
}

/** Whether the command asks one of the two images for a program of the other. */
export function holdsAnotherProgram({ imageKind, invocation }: KeplerContainer): boolean {
  return imageKind !== undefined && invocation !== undefined && (imageKind === 'kepler') !== (invocation.name === 'kepler');
}

function readContainers(manifests: ManifestSet): KeplerContainer[] {
  return manifests.workloads().flatMap(workload => {
    const podSpec = podSpecOf(workload);
    const containers = containersOf(podSpec);
    if (!containers.some(mentionsKepler)) return [];
    return containers.flatMap(container => readContainer(manifests, workload, podSpec, container) ?? []);
  });
}

/** A quick test that spares other workloads the full reading. */
function mentionsKepler(container: Field): boolean {
  const mountPaths = container.get('volumeMounts').items().map(mount => mount.get('mountPath').text);
  return [container.get('image').text, ...container.get('command').texts(), ...container.get('args').texts(), ...mountPaths]
    .some(text => text?.includes('kepler'));
}

function readContainer(manifests: ManifestSet, workload: Manifest, podSpec: Field, container: Field): KeplerContainer | undefined {
  const image = parseImage(container.get('image').text);
  const imageKind = image && kindOf(image, workload);
  const environment = environmentOf(manifests, container);
  const commandLine = commandLineOf(container, imageKind ? ENTRYPOINTS[imageKind] : [], environment);
  const invocation = commandLine.commands.map(programIn).find(program => PROGRAM_NAMES.includes(program?.name ?? ''));
  // Other programs are called "kepler" too, but only a node agent runs on every node or sees the host's processes.
  const isImpostor = invocation?.name === 'kepler' && workload.kind !== 'DaemonSet' && !podSpec.get('hostPID').boolean;
  if (!imageKind && (!invocation || isImpostor)) return undefined;
  return { workload, podSpec, container, image, imageKind, environment, commandLine, invocation };
}

function kindOf(image: ImageReference, workload: Manifest): KeplerContainer['imageKind'] {
  if (/(?:^|[-_])kepler[-_]model[-_]server$/.test(image.name)) return 'model-server';
  if (!/^(?:.*computing[-_]io[-_]+)?kepler$/.test(image.name)) return undefined;
  return isStock(image) || workload.kind === 'DaemonSet' || image.tag?.startsWith('release-0.') ? 'kepler' : undefined;
}

/** The stated release is that of the workload's main image, so not a sidecar's. Another image's tag says nothing about Kepler. */
function versionOf({ workload, image, imageKind }: KeplerContainer, name: string): Version | undefined {
  const stated = name === 'estimator' ? undefined : Version.parse(workload.annotation(Annotation.IMAGE_VERSION).text);
  const tagged = image && (imageKind || image.name.includes('kepler')) ? versionInTag(image) : undefined;
  return stated ?? (tagged?.major === 0 || isStock(image) ? tagged : undefined);
}

/** Without a release, the way in which it is called tells the generation. */
function generationOf({ container }: KeplerContainer, version: Version | undefined, args: readonly Word[]): Role {
  if (version) return isPowerMonitor(version) ? 'monitor' : 'collector';
  const hasNewFlag = args.some(({ text }) => /^--(?:config|kube|host|log|monitor|exporter|experimental)\./.test(text));
  const hasNewPort = container.get('ports').items().some(port => port.get('containerPort').number === 28282);
  return hasNewFlag || hasNewPort ? 'monitor' : 'collector';
}
