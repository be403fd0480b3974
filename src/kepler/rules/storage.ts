import { posix } from 'node:path';
import { isWithin } from './reading/files';
import { ModelConfig } from './reading/model-config';
import { parseUrl } from './reading/model-server';
import { Given, givenBy, monitorOf } from './reading/monitor';
import { eachProgram, Program, programsIn, PYTHON_ROLES } from './reading/program';
import { sets } from './reading/settings';
import { Rule, Severity } from '../../checks/engine/rule';
import { Violation } from '../../kube/violation';
import { listed, show } from '../../kube/wording';
import { SOCKET } from '../model/releases';

const FILE_FLAGS = ['config.file', 'web.config.file', 'kubeconfig', 'machine-spec', 'redfish-cred-file-path'];
const FILE_KEYS = ['web.configFile', 'kube.config', 'experimental.platform.redfish.configFile'];

export const unwritableDirectory: Rule = {
  id: 'kepler-unwritable-directory',
  severity: Severity.ERROR,
  why: 'From 0.8.0 the collector creates its configuration directory, and the Python programs write below /tmp and /mnt. '
    + 'They exit if they cannot.',
  *check(manifests) {
    for (const program of programsIn(manifests, 'collector')) {
      const { files, settings: { directory }, version, title } = program;
      const isProvided = files.mountsWithin(directory).length > 0 || [...files.entries.keys()].some(path => isWithin(path, directory));
      if (isProvided || !files.knows(directory) || version?.before('0.8.0')) continue;
      yield* requireWritable(program, directory, `${title} must create ${directory}`, `mount a ConfigMap or an emptyDir at ${directory}`);
    }
    for (const program of programsIn(manifests, ...PYTHON_ROLES)) {
      const { settings, title, role } = program;
      const scratch = role === 'estimator' ? SOCKET : settings.valueOr('RESOURCE_DIR', '/tmp/model-server/resources');
      const models = settings.valueOr('MNT_PATH', '/mnt');
      if (scratch) yield* requireWritable(program, scratch, `${title} writes to ${scratch}`, 'mount a writable emptyDir at /tmp');
      if (!models) continue;
      const need = `${title} keeps its models in ${models}`;
      for (const violation of requireWritable(program, models, need, `mount a writable volume at ${models}`)) {
        // It falls back to /tmp.
        yield { ...violation, unproven: true };
      }
    }
  },
};

function* requireWritable({ files, container, place, unproven }: Program, path: string, need: string, fix: string): Generator<Violation> {
  if (files.isWritable(path)) return;
  const mount = files.mountOf(path)?.mount;
  yield mount
    ? { at: mount, unproven, message: `mounts the volume ${show(mount.get('name').text)} read-only in ${place}, but ${need}`, fix }
    : { at: container.get('securityContext', 'readOnlyRootFilesystem'), unproven, message: `is true in ${place}, but ${need}`, fix };
}

export const modelStorage: Rule = {
  id: 'kepler-model-storage',
  severity: Severity.WARNING,
  why: 'The model server and the trainer keep their pipelines in /mnt/models, and use /mnt/download as scratch. '
    + 'Storage elsewhere goes unused.',
  *check(manifests) {
    for (const { settings, workload } of programsIn(manifests, ...PYTHON_ROLES)) {
      const moved = settings.get('MODEL_PATH');
      if (!moved?.value) continue;
      const message = `${sets(moved)}, which puts downloads and models into one directory`;
      yield { at: moved.at, related: [workload], message, fix: 'remove it, and mount the storage at /mnt or set MNT_PATH' };
    }
    for (const server of programsIn(manifests, 'model-server')) {
      const { settings, files, container, podSpec } = server;
      const top = settings.valueOr('MNT_PATH', '/mnt');
      if (!top || !settings.lacks('MODEL_PATH')) continue;
      const models = posix.join(top, 'models');
      const isClaim = (name: string | undefined): boolean =>
        podSpec.get('volumes').named(name)?.get('persistentVolumeClaim').exists ?? false;
      const claims = container.get('volumeMounts').items().filter(mount => isClaim(mount.get('name').text));
      if (claims.length > 0 && !isClaim(files.mountOf(models)?.mount.get('name').text)) {
        const at = claims[0].get('mountPath');
        yield { at, message: `is ${show(at.text)}, but the model server stores its models in ${models}`, fix: `mount the claim at ${top}` };
      }
      for (const trainer of server.inPod('online-trainer').filter(each => !files.shares(each.files, models))) {
        const message = `does not share ${top} between ${trainer.place} and ${server.place}, so no trained model is ever served`;
        yield { at: trainer.container.get('volumeMounts'), message, fix: `mount one volume at ${top} in both` };
      }
    }
  },
};

export const missingFile: Rule = {
  id: 'kepler-missing-file',
  severity: Severity.ERROR,
  why: 'A file that a flag or a key names must come from a volume. Without it the program exits, or goes on without that feature.',
  check: eachProgram([], function* (program) {
    const { files, place, origin } = program;
    for (const { at, name, value: path } of filesNamedBy(program)) {
      if (!path?.startsWith('/') || files.at(path) || !files.knows(path)) continue;
      // A script may write the file first.
      if (origin.commandLine.script?.text.includes(`> ${path}`)) continue;
      const present = [...files.entries.keys()]
        .filter(each => posix.dirname(each) === posix.dirname(path) || posix.basename(each) === posix.basename(path));
      yield {
        at,
        // An image of the user's own may hold the file.
        unproven: !files.mountOf(path) && !origin.imageKind,
        message: `sets ${name} to ${show(path)}, but no volume of ${place} holds that file`,
        fix: present.length > 0 ? `mount it there, or name ${listed(present.slice(0, 3), 'or')}` : 'mount it from a ConfigMap or Secret',
      };
    }
  }),
};

function filesNamedBy(program: Program): Given[] {
  const monitor = monitorOf(program);
  const flags = FILE_FLAGS.filter(name => program.dialect.flags.has(name)).flatMap(name => program.flag(name) ?? []);
  const credentials = program.dialect.keys.has('REDFISH_CRED_FILE_PATH') ? givenBy(program, 'REDFISH_CRED_FILE_PATH') : undefined;
  const localModels = (program.role === 'estimator' ? new ModelConfig(program).withAttribute('INIT_URL') : [])
    .filter(({ value }) => value.startsWith('file://'));
  const isUsed = (key: string): boolean =>
    !key.includes('redfish') || monitor?.switchOr('experimental.platform.redfish.enabled', false) === true;
  return [
    ...flags.map(flag => ({ ...flag, name: flag.written })),
    ...FILE_KEYS.filter(isUsed).flatMap(key => monitor?.get(key) ?? []),
    ...credentials ? [credentials] : [],
    ...localModels.map(({ at, key, value }) => ({ at, name: key, value: parseUrl(value)?.pathname })),
  ];
}

export const misplacedConfiguration: Rule = {
  id: 'kepler-config-directory',
  severity: Severity.WARNING,
  why: 'The older programs read one file for each key from /etc/kepler/kepler.config. A ConfigMap that is mounted elsewhere sets nothing.',
  check: eachProgram(['collector', ...PYTHON_ROLES], function* ({ files, settings, dialect, title }) {
    const isOutOfReach = (key: string): boolean => dialect.keys.has(key) && settings.lacks(key);
    const misplaced = [...files.entries.keys()].find(path => isOutOfReach(posix.basename(path)));
    const asOneFile = files.at(settings.directory) && settings.directory;
    const at = files.mountOf(misplaced ?? asOneFile ?? '')?.mount.get('mountPath');
    if (!at || !(misplaced ?? asOneFile)) return;
    const held = misplaced ? `which puts ${posix.basename(misplaced)} out of reach` : `which makes ${settings.directory} a file`;
    yield {
      at,
      message: `is ${show(at.text)}, ${held}: ${title} reads one file for each key from the directory ${settings.directory}`,
      fix: `mount a ConfigMap with one entry for each key at ${settings.directory}`,
    };
  }),
};
