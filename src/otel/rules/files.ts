import { posix } from 'node:path';
import { ConfiguredCollector } from './view/collectors';
import { eachConfigured } from './view/each';
import { eachSetting } from './view/settings';
import { Rule, Severity } from '../../checks/engine/rule';
import { mountAt } from '../../checks/views/containers';
import { Field } from '../../kube/field';
import { Violation } from '../../kube/violation';
import { show } from '../../kube/wording';
import { describeComponent, ofType } from '../model/facts/components';
import { IMAGE_USER } from '../model/facts/distributions';
import { hasExpansion } from '../model/facts/expansion';
import { isWithin, logPatternsOf, POD_LOGS } from '../model/facts/node-paths';

const STORAGE = '/var/lib/otelcol/file_storage';

/** The settings whose path a collector opens as it starts. */
const OPENED = [
  'config/configtls.Config:ca_file', 'config/configtls.Config:cert_file', 'config/configtls.Config:key_file',
  'config/configtls.ServerConfig:client_ca_file', 'receiver/hostmetricsreceiver.Config:root_path',
  'receiver/prometheusreceiver.prom_authorization:credentials_file',
  'receiver/prometheusreceiver.prom_scrape_config:bearer_token_file',
  'receiver/prometheusreceiver.prom_tls_config:cert_file', 'receiver/prometheusreceiver.prom_tls_config:key_file',
];

/** What the official images hold, and what the kubelet or an injector of secrets mounts without the manifests showing it. */
const PROVIDED = ['/etc/ssl/certs/ca-certificates.crt', '/dev', '/proc', '/sys', '/run', '/var/run', '/vault'];

const ROOTS_LOGS = [POD_LOGS, '/var/log/containers'];
const MOUNT_FIX = 'mount a volume there, as with a CollectorMount in mounts, or correct the path';

export const fileMissing: Rule = {
  id: 'collector-file-missing',
  severity: Severity.ERROR,
  why: 'The official images hold nothing but the collector, which exits at start without a certificate or a folder that its config names.',
  check: eachSetting(function* ({ at, names, isUsed, isOff }, collector) {
    if (!isUsed || isOff || !collector.distribution) return;
    if (names.includes('extension/storage/filestorage.Config')) {
      const compacts = ['on_start', 'on_rebound'].some(key => at.get('compaction', key).boolean);
      for (const section of compacts ? [at, at.get('compaction')] : [at]) yield* missingStore(section.get('directory'), at, collector);
    }
    if (!names.some(name => OPENED.includes(name)) || !isMissing(collector, at.text)) return;
    yield { at, unproven: mayBeInjected(collector), message: `is ${show(at.text)}, where no volume is mounted`, fix: MOUNT_FIX };
  }),
};

export const fileAccess: Rule = {
  id: 'collector-file-access',
  severity: Severity.ERROR,
  why: 'A collector that may not read the node\'s logs stays healthy and collects nothing. One that may not write its store exits.',
  check: eachConfigured(function* (collector) {
    const { used, container, pod } = collector;
    const { user, groups } = identityOf(collector);
    const isUnprivileged = user !== undefined && user !== 0;
    const mountOf = (path: string): ReturnType<typeof mountAt> => mountAt(container, pod.get('volumes'), path);

    for (const receiver of isUnprivileged && !groups.includes(0) ? ofType(used, 'receivers', 'file_log') : []) {
      const pattern = logPatternsOf(receiver)
        .find(({ folder }) => ROOTS_LOGS.some(logs => isWithin(folder, logs)) && mountOf(folder)?.volume?.get('hostPath').exists);
      if (!pattern) continue;
      const message = `makes ${describeComponent(receiver)} read ${pattern.folder} as user ${user}, but only root's user and group may`;
      // The modes of the files are the node's choice.
      yield { at: pattern.at, unproven: true, message, fix: 'set runAsUser or runAsGroup to 0 in the securityContext' };
    }
    for (const { body } of ofType(used, 'extensions', 'file_storage')) {
      const at = body.get('directory');
      const { mount, volume } = mountOf(at.text ?? STORAGE) ?? {};
      if (!mount || hasExpansion(at.value)) continue;
      const place = `is ${at.exists ? show(at.text) : `${STORAGE} by default`}, on the volume ${show(mount.get('name').text)}`;
      if (mount.get('readOnly').boolean || ['configMap', 'secret', 'projected'].some(type => volume?.get(type).exists)) {
        yield { at, message: `${place}, which is read-only`, fix: 'mount a volume that can be written there' };
      } else if (isUnprivileged && volume?.get('hostPath', 'type').text === 'DirectoryOrCreate' && !pod.get('initContainers').exists) {
        const message = `${place}, whose folder the kubelet makes for root, while the collector runs as user ${user}`;
        yield { at, unproven: true, message, fix: 'set runAsUser to 0, or hand the folder over in an init container' };
      }
    }
  }),
};

function* missingStore(at: Field, body: Field, collector: ConfiguredCollector): Generator<Violation> {
  const path = at.exists ? at.text : STORAGE;
  const creates = Boolean(body.get('create_directory').value);
  const subject = `is ${at.exists ? show(path) : `${STORAGE} by default`}`;
  const { volume, pathInVolume, mount } = mountAt(collector.container, collector.pod.get('volumes'), path ?? '') ?? {};
  if (isMissing(collector, path)) {
    // Root can make the folder, in a file system that is lost with the container. Whether /tmp exists depends on the runtime.
    const unproven = creates || isWithin(path ?? '', '/tmp') || mayBeInjected(collector);
    yield { at, unproven, message: `${subject}, where no volume is mounted`, fix: MOUNT_FIX };
  } else if (!creates && volume?.get('emptyDir').declared && pathInVolume && !mount?.get('subPath').value && !hasExpansion(path)) {
    const unproven = collector.pod.get('initContainers').exists || collector.neighbours.length > 0;
    yield { at, unproven, message: `${subject}, a folder that its empty volume does not have`, fix: 'set create_directory to true' };
  }
}

function isMissing({ container, pod, managed }: ConfiguredCollector, path: string | undefined): boolean {
  if (!path?.startsWith('/') || path === '/' || path.includes('$')) return false;
  // The operator mounts the config, spec.configmaps and the allocator's certificates.
  const provided = [...PROVIDED, ...managed ? ['/conf', '/var/conf', '/tls'] : []];
  const mounted = container.get('volumeMounts').items().map(mount => mount.get('mountPath').text ?? '');
  return !provided.some(folder => isWithin(path, folder)) && !mountAt(container, pod.get('volumes'), path)
    && !mounted.some(folder => isWithin(posix.join('/', folder), path));
}

/** Whether the pods ask a webhook for something, which may be a volume. */
function mayBeInjected({ object, pod, managed }: ConfiguredCollector): boolean {
  const annotations = managed
    ? [object.get('metadata', 'annotations'), pod.get('podAnnotations')]
    : [pod.parent?.get('metadata', 'annotations')];
  return annotations.some(map => map?.keys().some(key => key.includes('inject')));
}

/** The user is unknown for a custom image. */
function identityOf({ container, pod, managed, distribution }: ConfiguredCollector): { user?: number; groups: unknown[] } {
  const [own, shared] = [container.get('securityContext'), pod.get(managed ? 'podSecurityContext' : 'securityContext')];
  const setting = (key: string): Field => own.get(key).exists ? own.get(key) : shared.get(key);
  const groups = [setting('runAsGroup'), shared.get('fsGroup'), ...shared.get('supplementalGroups').items()].map(({ value }) => value);
  const user = setting('runAsUser');
  // With a user but no group, the runtime takes root's group.
  return { user: user.number ?? (distribution && IMAGE_USER), groups: user.exists && !setting('runAsGroup').exists ? [0] : groups };
}
