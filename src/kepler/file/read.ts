import { ApiObjectMetadata, Duration } from 'cdk8s';
import { filled, section } from './section';
import { strategiesIn } from './strategy';
import { expectNamespace } from '../../cluster/identity';
import { InputError, refuse } from '../../document/error';
import {
  expectAnnotations, expectInteger, expectLabels, expectLossless, expectMap, expectOneOf, expectSwitch, expectText,
} from '../../document/expect';
import { unlisted, withoutServerFields } from '../../document/manifests';
import { readYaml } from '../../document/yaml';
import { Field } from '../../kube/field';
import { Manifest } from '../../kube/manifest';
import { isServiceName } from '../../kube/names';
import { nearest, show } from '../../kube/wording';
import { Assembled } from '../assembled';
import { IgnoredSetting } from '../setting-rules';
import { KeplerProps } from '../trio/props';

const API_GROUP = 'kepler.system.sustainable.computing.io';
const DEFAULT_HOST_PATH = '/var/lib/kepler/models';

const ENVELOPE = { apiVersion: [], kind: [], metadata: [], spec: [], status: [] };
const SPEC = { collector: ['collectorSpec'], estimator: ['estimatorSpec'], modelServer: ['modelServerSpec'] };

/** The props that options add to. Any other, such as `storage` or `strategies`, they replace. */
const MERGED = ['collector', 'sources', 'ratioMetrics', 'estimator', 'modelServer', 'onlineTrainer'];

export interface KeplerFile {
  /** `KeplerProps` in which each value still knows where it was written. */
  readonly settings: Field;
  readonly metadata: ApiObjectMetadata;
  readonly ignored: readonly IgnoredSetting[];
}

/** Reads the early Kepler resource, or just its spec. `constructPath` names the options in errors. */
export function readKeplerFile(file: string, props: KeplerProps, constructPath: string): KeplerFile {
  const options = Field.of(props, { file: constructPath, lineOf: () => undefined });
  const document = onlyDocument(file);
  const top = section(document, { ...ENVELOPE, ...SPEC });
  const apiVersion = expectText(top.apiVersion);
  if (apiVersion !== undefined && apiVersion !== `${API_GROUP}/v1alpha1`) {
    refuse(top.apiVersion, `is ${show(apiVersion)}, which is not that of the Kepler resource`, `write "${API_GROUP}/v1alpha1"`);
  }
  const misplaced = top.spec.exists && [top.collector, top.estimator, top.modelServer].find(field => field.exists);
  if (misplaced) refuse(misplaced, 'stands beside spec', 'indent it below spec');

  const spec = top.spec.exists ? section(top.spec, SPEC) : top;
  const ignored: IgnoredSetting[] = [];
  const settings = Assembled.map(document, {
    collector: collectorIn(spec.collector),
    estimator: estimatorIn(spec.estimator),
    modelServer: modelServerIn(spec.modelServer, options.get('modelServer'), ignored),
  });
  return { settings: overlaid(settings, options), metadata: metadataIn(document, props.metadata), ignored };
}

function onlyDocument(file: string): Field {
  const documents = unlisted(readYaml(file, 'text'));
  if (documents.length === 0) throw new InputError({ file }, 'is empty', 'write a Kepler resource in it, or use new Kepler()');
  for (const kind of documents.map(document => document.get('kind'))) {
    if (!kind.exists || kind.text === '' || kind.text === 'Kepler') continue;
    const isSlip = nearest(kind.text ?? '', ['Kepler']) !== undefined;
    refuse(kind, `is ${show(kind.value)}, but only a Kepler resource can be read`,
      isSlip ? 'did you mean "Kepler"?' : 'move other objects to a file of their own, and add that with cdk8s\'s Include');
  }
  if (documents.length > 1) refuse(documents[1], 'starts a second document, but one Kepler is expected', 'give each its own file');
  expectLossless(documents[0]);
  return documents[0];
}

function metadataIn(document: Field, given: ApiObjectMetadata = {}): ApiObjectMetadata {
  const metadata = withoutServerFields(new Manifest(document.value, document)).get('metadata');
  // Finalizers and owners are the operator's. With no operator, nothing would ever release the objects.
  const { name, namespace, labels, annotations } = section(metadata, {
    name: [], namespace: [], labels: [], annotations: [], finalizers: [], ownerReferences: [],
  });
  if (given.name === undefined && !isServiceName(expectText(name) ?? 'kepler')) {
    refuse(name, `is ${show(name.value)}, which cannot name a Service`,
      'use up to 63 lower-case letters, digits and inner hyphens, starting with a letter');
  }
  if (namespace.exists) expectNamespace(namespace, expectText(namespace) ?? '');
  return {
    ...given,
    name: given.name ?? name.text,
    namespace: given.namespace ?? namespace.text,
    labels: { ...expectLabels(labels), ...given.labels },
    annotations: { ...expectAnnotations(annotations), ...given.annotations },
  };
}

function collectorIn(collector: Field): Field {
  const { image, sources, ratioMetrics } = section(collector, { image: [], sources: [], ratioMetrics: [] });
  return Assembled.map(collector, {
    image,
    sources: Assembled.map(sources, section(sources, { cgroupv2: [], bpf: [], counters: [], kubelet: [] })),
    ratioMetrics: Assembled.map(ratioMetrics, section(ratioMetrics, { global: [], core: [], uncore: [], dram: [] })),
  });
}

function estimatorIn(estimator: Field): Field {
  const { enable, image, strategy } = section(estimator, { enable: [], image: [], strategy: [] });
  return Assembled.map(estimator, { enabled: enable, image, strategies: strategiesIn(strategy) });
}

function modelServerIn(server: Field, options: Field, ignored: IgnoredSetting[]): Field {
  const fields = section(server, {
    install: [], image: [], queryStep: [], samplingInterval: [], enablePipelines: [], modelsStorage: ['modelStorage'],
  });
  const { install, image, queryStep, samplingInterval, enablePipelines, modelsStorage } = fields;
  const installed = expectSwitch(options.get('enabled')) ?? expectSwitch(install);
  const enabled = installed ?? options.exists;
  const trainer = Assembled.map(server, { queryStep: durationIn(queryStep), samplingInterval: durationIn(samplingInterval) });
  const trains = options.get('onlineTrainer').exists;
  const settings = {
    image,
    pipelines: filled(enablePipelines.text === undefined ? enablePipelines : Assembled.list(enablePipelines, [enablePipelines])),
    storage: storageIn(modelsStorage),
  };

  if (installed === undefined && !enabled && (trainer.keys().length > 0 || Assembled.map(server, settings).keys().length > 0)) {
    ignored.push({ setting: server, reason: 'it is not installed by default', fix: 'set install to true, or to false if that is meant' });
  }
  for (const setting of enabled && !trains ? [queryStep, samplingInterval].filter(field => field.exists) : []) {
    const fix = 'remove it, or opt in with the option modelServer.onlineTrainer';
    ignored.push({ setting, reason: 'only the online trainer reads it, and that is off', fix });
  }
  return Assembled.map(server, { ...settings, enabled: Assembled.value(install, enabled), onlineTrainer: trains ? trainer : undefined });
}

function durationIn(seconds: Field): Field | undefined {
  const amount = expectInteger(seconds, 1);
  return amount === undefined ? undefined : Assembled.value(seconds, Duration.seconds(amount));
}

function storageIn(storage: Field): Field | undefined {
  const { type, hostPath, claimName } = section(storage, { type: [], hostPath: [], claimName: [] });
  const implied = claimName.exists ? 'claim' : 'local';
  if (![type, hostPath, claimName].some(field => field.exists)) return undefined;
  const kind = expectOneOf(type, ['local', 'claim', 'ephemeral']) ?? implied;

  const stray = [...kind === 'local' ? [] : [hostPath], ...kind === 'claim' ? [] : [claimName]].find(field => field.exists);
  if (stray) refuse(stray, `has no meaning for the type ${kind}`, 'remove it, or change the type');
  if (kind === 'claim' && !claimName.exists) refuse(claimName, 'is missing', 'name your PersistentVolumeClaim');
  const defaultPath = kind === 'local' ? Assembled.value(hostPath, DEFAULT_HOST_PATH) : undefined;
  return Assembled.map(storage, { hostPath: hostPath.exists ? hostPath : defaultPath, claimName });
}

function overlaid(file: Field, options: Field): Field {
  const parts = Object.fromEntries(file.entries());
  for (const [key, option] of expectMap(options)?.entries() ?? []) {
    if (option.exists) parts[key] = MERGED.includes(key) && file.get(key).exists ? overlaid(file.get(key), option) : option;
  }
  // Errors about a section as a whole belong to the file, unless only the options fill it.
  return Assembled.map(file.keys().length > 0 || !options.exists ? file : options, parts);
}
