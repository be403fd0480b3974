import { parseArgs } from 'node:util';
import { FORMATS, Format } from './check/formats';
import { Settings } from './check/settings';
import { InputError, refuse } from '../document/error';
import { expectOneOf } from '../document/expect';
import { Field } from '../kube/field';
import { DEFAULT_KUBERNETES_VERSION, OLDEST_KUBERNETES_VERSION } from '../kube/version';
import { show, suggest } from '../kube/wording';
import { expectKubernetesVersion } from '../stack/target-cluster';

export const USAGE = `Usage: cdk8s-efficiency check [OPTION]... PATH...

Finds mistakes in Kubernetes manifests. A PATH is a file, a folder, or - for
standard input, which is also read when there is no PATH. Each PATH is checked
on its own, as the objects of one cluster.

Options:
  --format FORMAT               text (the default), json or github
  --strict                      fail on warnings too
  --kubernetes-version VERSION  ${OLDEST_KUBERNETES_VERSION} or later; the default is ${DEFAULT_KUBERNETES_VERSION}
  --crds DIR                    validate against the CRDs in this folder or file
  --rules FILE                  also run the rules that this module exports
  -h, --help                    show this help
  --version                     show the version

--crds and --rules may be repeated.

Exit code: 0 without errors, 1 with errors, 2 if input could not be read.
`;

export type Command
  = | { readonly name: 'help' | 'version' }
    | { readonly name: 'check'; readonly paths: string[]; readonly format: Format; readonly settings: Settings };

const OPTIONS = {
  'format': { type: 'string' },
  'strict': { type: 'boolean' },
  'kubernetes-version': { type: 'string' },
  'crds': { type: 'string', multiple: true },
  'rules': { type: 'string', multiple: true },
  'help': { type: 'boolean', short: 'h' },
  'version': { type: 'boolean' },
} as const;

export function parseCommand(args: string[]): Command {
  expectKnownOptions(args);
  const { values, positionals: [name, ...paths] } = parseArgs({ args, options: OPTIONS, allowPositionals: true });
  if (values.help || name === 'help') return { name: 'help' };
  if (values.version) return { name: 'version' };
  if (name !== 'check') {
    const problem = name === undefined ? 'the command is missing' : `${show(name)} is not a command`;
    throw new InputError({}, problem, 'run "cdk8s-efficiency check PATH...", or see --help');
  }
  if (paths.includes('')) throw new InputError({}, 'a PATH is empty', 'name a file or a folder');
  return {
    name,
    paths,
    format: expectOneOf(option('--format', values.format), FORMATS) ?? 'text',
    settings: {
      strict: values.strict ?? false,
      kubernetesVersion: expectKubernetesVersion(option('--kubernetes-version', values['kubernetes-version'])),
      crds: values.crds ?? [],
      rules: values.rules ?? [],
    },
  };
}

/** Node's own messages for these mistakes suggest nothing. */
function expectKnownOptions(args: string[]): void {
  const types = new Map(Object.entries(OPTIONS).map(([name, { type }]) => [name, type]));
  for (const token of parseArgs({ args, options: OPTIONS, strict: false, tokens: true }).tokens) {
    if (token.kind !== 'option') continue;
    const { name, rawName, value, inlineValue } = token;
    const given = option(rawName, value);
    const type = types.get(name);
    if (!type) refuse(given, 'is not an option', suggest(rawName, [...types.keys()].map(known => `--${known}`)));
    if (type === 'boolean' && given.exists) refuse(given, 'takes no value', `write ${rawName} alone`);
    if (type === 'string' && (!value || (!inlineValue && value.startsWith('-')))) refuse(given, 'needs a value', 'see --help');
  }
}

function option(name: string, value: string | undefined): Field {
  return Field.of({ [name]: value }).get(name);
}
