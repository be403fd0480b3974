import { textOf } from './reading/files';
import { PowerMonitor, powerMonitorsIn, yamlBoolean } from './reading/monitor';
import { Program, programsIn } from './reading/program';
import { Rule, Severity } from '../../checks/engine/rule';
import { InputError } from '../../document/error';
import { parseYaml } from '../../document/yaml';
import { Field } from '../../kube/field';
import { Violation } from '../../kube/violation';
import { show, suggest } from '../../kube/wording';

const REDFISH = 'experimental.platform.redfish';

// These files hold passwords, so no message quotes more of them than the ids of nodes and BMCs.

export const invalidRedfish: Rule = {
  id: 'kepler-redfish',
  severity: Severity.ERROR,
  why: 'Redfish needs a file that gives each node its BMC. '
    + 'Without a valid one the power monitor exits, and the collector reads no platform power.',
  *check(manifests) {
    for (const monitor of powerMonitorsIn(manifests)) {
      for (const violation of checkMonitor(monitor)) yield { ...violation, related: [monitor.program.workload] };
    }
    for (const program of programsIn(manifests, 'collector')) yield* checkCredentialRows(program);
  },
};

function* checkMonitor(monitor: PowerMonitor): Generator<Violation> {
  const enabled = monitor.get(`${REDFISH}.enabled`);
  if (!enabled || !yamlBoolean(enabled.value) || !monitor.complete) return;
  const inFile = monitor.inFile(`${REDFISH}.enabled`);
  const path = monitor.valueOr(`${REDFISH}.configFile`, '');

  if (inFile && yamlBoolean(inFile.scalar) && !monitor.inFile(`${REDFISH}.configFile`)?.text) {
    const message = 'is on without configFile, and the file is validated before flags apply';
    yield { at: inFile, message, fix: 'set configFile beside it' };
  } else if (path === '') {
    yield { at: enabled.at, message: `passes ${enabled.name} without a file of BMCs`, fix: `pass --${REDFISH}.config-file` };
  }
  const experimental = monitor.config?.get('experimental');
  if (inFile && experimental?.exists && !monitor.inFile(`${REDFISH}.httpTimeout`)) {
    yield {
      at: experimental.get('platform', 'redfish', 'httpTimeout'),
      unproven: true,
      message: 'is missing, and its default applies only when flags configure Redfish, so a silent BMC is awaited forever',
      fix: 'set it to 5s',
    };
  }
  const file = path ? monitor.program.files.at(path) : undefined;
  if (file) yield* checkBmcFile(file);
}

function* checkBmcFile(at: Field): Generator<Violation> {
  const document = parsed(textOf(at));
  if (!document) {
    yield { at, message: 'is not a valid YAML file of BMCs', fix: 'correct its syntax' };
    return;
  }
  const bmcs = document.get('bmcs');
  const empty = ['nodes', 'bmcs'].find(section => document.get(section).keys().length === 0);
  if (empty) {
    yield { at, message: `has no ${empty}`, fix: 'map each node to an id under nodes, and describe each id under bmcs' };
    return;
  }
  for (const [node, { scalar: id = '' }] of document.get('nodes').entries()) {
    if (!bmcs.get(id).declared) {
      yield { at, message: `maps node ${show(node)} to the unknown BMC ${show(id)}`, fix: suggest(id, bmcs.keys()) };
    }
  }
  for (const [id, bmc] of bmcs.entries()) {
    const { endpoint, username, password } = bmc.textMap();
    if (!endpoint) yield { at, message: `gives the BMC ${show(id)} no endpoint`, fix: 'add its URL' };
    if (!username !== !password) yield { at, message: `gives the BMC ${show(id)} no ${username ? 'password' : 'username'}`, fix: 'add it' };
  }
}

function parsed(text: string): Field | undefined {
  try {
    return parseYaml(text, { dialect: 'text' })[0] ?? Field.of(undefined);
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

function* checkCredentialRows(program: Program): Generator<Violation> {
  const path = program.flag('redfish-cred-file-path')?.value ?? program.settings.get('REDFISH_CRED_FILE_PATH')?.value;
  const at = path ? program.files.at(path) : undefined;
  const short = at ? textOf(at).split('\n').findIndex(row => row.trim() !== '' && row.split(',').length < 4) : -1;
  if (!at || short < 0) return;
  const fix = 'write each row as node,user,password,URL';
  yield { at, related: [program.workload], message: `has fewer than four columns in row ${short + 1} of its Redfish credentials`, fix };
}
