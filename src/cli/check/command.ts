import { Command, InvalidArgumentError, Option } from 'commander';
import { Checker } from './checker';
import { format, Format, FORMATS } from './formats';
import { Settings } from './settings';
import { Boundary, readBoundary, STANDARD_INPUT } from './sources';
import { InputError } from '../../document/error';
import { DEFAULT_KUBERNETES_VERSION, OLDEST_KUBERNETES_VERSION, parseKubernetesVersion } from '../../kube/version';
import { ExitCode, tell, Terminal } from '../terminal';

interface CheckOptions extends Settings {
  readonly format: Format;
}

export function addCheckCommand(program: Command, terminal: Terminal): void {
  program.command('check')
    .summary('find mistakes in Kubernetes manifests')
    .description('Finds mistakes in Kubernetes manifests. Each PATH is checked on its own, as the objects of one cluster.')
    .argument('[PATH...]', 'a file, a folder, or - for standard input, which is also read when there is no PATH', morePaths)
    .addOption(new Option('--format <FORMAT>', 'how to print the findings').choices(FORMATS).default('text'))
    .option('--strict', 'fail on warnings too')
    .option('--kubernetes-version <VERSION>', `${OLDEST_KUBERNETES_VERSION} or later`, supportedVersion, DEFAULT_KUBERNETES_VERSION)
    .option('--openshift', 'also judge Tuned profiles against what OpenShift\'s hosts and shipped profiles set')
    .option('--crds <DIR>', 'validate against the CRDs in this folder or file; may be repeated', morePaths)
    .option('--rules <FILE>', 'also run the rules that this module exports; may be repeated', morePaths)
    .addHelpText('after', '\nExit code: 0 without errors, 1 with errors, 2 if input could not be read.')
    .action((paths: string[], options: CheckOptions) => check(paths, options, terminal));
}

async function check(paths: readonly string[], options: CheckOptions, terminal: Terminal): Promise<void> {
  // Before users' rules load: a module that imports node:process leaves standard input unable to wait for data.
  const piped = standardInputFor(paths, terminal.interactive);
  const checker = await Checker.with(options);
  const report = checker.check(paths.length > 0 ? paths : [STANDARD_INPUT], piped);

  terminal.stdout.write(format(report, options.format, terminal.colour));
  for (const { message } of report.unreadable) tell(terminal, message);
  if (report.unreadable.length > 0) terminal.exitCode = ExitCode.UNUSABLE_INPUT;
  else if (report.failed) terminal.exitCode = ExitCode.FAILED;
}

/** Without a PATH, input must come. A job would otherwise pass when its PATH is forgotten, or the program before the pipe fails. */
function standardInputFor(paths: readonly string[], interactive: boolean): Boundary | undefined {
  if (paths.length > 0) return paths.includes(STANDARD_INPUT) ? readBoundary(STANDARD_INPUT) : undefined;
  const piped = interactive ? undefined : readBoundary(STANDARD_INPUT);
  if (piped && piped.manifests.length + piped.unreadable.length + piped.unrendered > 0) return piped;
  throw new InputError({}, 'there is nothing to check', 'name a file or a folder, or pipe manifests in');
}

function morePaths(path: string, earlier: readonly string[] = []): string[] {
  if (path === '') throw new InvalidArgumentError('Name a file or a folder.');
  return [...earlier, path];
}

function supportedVersion(version: string): string {
  if (parseKubernetesVersion(version)) return version;
  throw new InvalidArgumentError(`Use ${OLDEST_KUBERNETES_VERSION} or a later one.`);
}
