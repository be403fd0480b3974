import { Command, InvalidArgumentError, Option } from 'commander';
import { Checker } from './checker';
import { format, Format, FORMATS } from './formats';
import { Settings } from './settings';
import { InputError } from '../../document/error';
import { readDescriptor, unreadable } from '../../document/text';
import { DEFAULT_KUBERNETES_VERSION, OLDEST_KUBERNETES_VERSION, parseKubernetesVersion } from '../../kube/version';
import { Tree } from '../gitops/build';
import { LARGEST_INPUT_BYTES } from '../gitops/files';
import { readRendered, readTree } from '../gitops/tree';
import { withProgress } from '../output/progress';
import { ExitCode, tell, Terminal } from '../terminal';

const STANDARD_INPUT = '-';
const STANDARD_INPUT_NAME = '<stdin>';

interface CheckOptions extends Settings {
  readonly format: Format;
  readonly exclude?: readonly string[];
}

export function addCheckCommand(program: Command, terminal: Terminal): void {
  program.command('check')
    .summary('find mistakes in Kubernetes manifests')
    .description('Finds mistakes in Kubernetes manifests. It builds kustomizations, and follows Flux and Argo CD.')
    .argument('[PATH...]', 'a file, a folder, or - for standard input, which is also read when there is no PATH', morePaths)
    .addOption(new Option('--format <FORMAT>', 'how to print the findings').choices(FORMATS).default('text'))
    .option('--strict', 'fail on warnings too')
    .option('--exclude <GLOB>', 'leave out these files and folders; may be repeated', morePaths)
    .option('--kubernetes-version <VERSION>', `${OLDEST_KUBERNETES_VERSION} or later`, supportedVersion, DEFAULT_KUBERNETES_VERSION)
    .option('--openshift', 'also judge Tuned profiles against what OpenShift\'s hosts and shipped profiles set')
    .option('--crds <DIR>', 'validate against the CRDs in this folder or file; may be repeated', morePaths)
    .option('--rules <FILE>', 'also run the rules that this module exports; may be repeated', morePaths)
    .addHelpText('after', '\nExit code: 0 without errors, 1 with errors, 2 if input could not be read or nothing was judged.')
    .action((paths: string[], options: CheckOptions) => check(paths, options, terminal));
}

async function check(paths: readonly string[], options: CheckOptions, terminal: Terminal): Promise<void> {
  // Before users' rules load: a module that imports node:process leaves standard input unable to wait for data.
  const piped = standardInputFor(paths, terminal.interactive);
  const checker = await Checker.with(options);
  const trees = await withProgress(terminal, 'Building', async progress => {
    const read: Tree[] = [];
    for (const path of new Set(paths)) if (path !== STANDARD_INPUT) read.push(await readTree(path, { exclude: options.exclude, progress }));
    return read;
  });
  const report = checker.check(piped ? [...trees, piped] : trees);

  terminal.stdout.write(format(report, options.format, terminal.colour));
  for (const { message } of report.unreadable) tell(terminal, message);
  const judgedNothing = report.isEmpty && trees.length > 0 && report.unreadable.length === 0;
  if (judgedNothing) tell(terminal, 'nothing was judged; name a folder with manifests, or pipe in rendered ones');
  if (judgedNothing || report.unreadable.length > 0) terminal.exitCode = ExitCode.UNUSABLE_INPUT;
  else if (report.failed) terminal.exitCode = ExitCode.FAILED;
}

/** Without a PATH, input must come. A job would otherwise pass when its PATH is forgotten, or the program before the pipe fails. */
function standardInputFor(paths: readonly string[], interactive: boolean): Tree | undefined {
  if (paths.length > 0) return paths.includes(STANDARD_INPUT) ? readStandardInput() : undefined;
  const piped = interactive ? undefined : readStandardInput();
  const parts = piped ? [piped.builds[0].objects, piped.documents, piped.skipped, piped.unreadable] : [];
  if (parts.some(({ length }) => length > 0)) return piped;
  throw new InputError({}, 'there is nothing to check', 'name a file or a folder, or pipe manifests in');
}

function readStandardInput(): Tree {
  try {
    return readRendered(STANDARD_INPUT_NAME, readDescriptor(0, STANDARD_INPUT_NAME, LARGEST_INPUT_BYTES));
  } catch (error) {
    const fault = error instanceof InputError ? error : unreadable(STANDARD_INPUT_NAME, error as NodeJS.ErrnoException);
    return { ...readRendered(STANDARD_INPUT_NAME, ''), unreadable: [fault] };
  }
}

function morePaths(path: string, earlier: readonly string[] = []): string[] {
  if (path === '') throw new InvalidArgumentError('Name a file or a folder.');
  return [...earlier, path];
}

function supportedVersion(version: string): string {
  if (parseKubernetesVersion(version)) return version;
  throw new InvalidArgumentError(`Use ${OLDEST_KUBERNETES_VERSION} or a later one.`);
}
