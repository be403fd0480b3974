import { Duration } from 'cdk8s';
import { Assembled } from './assembled';
import { asNumber, asSwitch, filled, section } from './section';
import { strategiesIn } from './strategy';
import { propsOf, validateProps } from '../../cluster/props';
import { InputError, refuse } from '../../document/error';
import { unlisted, withoutServerFields } from '../../document/manifests';
import { validateDocument } from '../../document/validate';
import { readYaml } from '../../document/yaml';
import { Field } from '../../kube/field';
import { Manifest } from '../../kube/manifest';
import { nearest, show } from '../../kube/wording';
import { KeplerProps } from '../collector/props';
import { KeplerModelServerOptions, KeplerModelStorage } from '../collector/server-props';
import { IgnoredSetting } from '../model/ignored';

const DEFAULT_HOST_PATH = '/var/lib/kepler/models';

const ENVELOPE = { apiVersion: [], kind: [], metadata: [], spec: [], status: [] };
const SPEC = { collector: ['collectorSpec'], estimator: ['estimatorSpec'], modelServer: ['modelServerSpec'] };

/** The props that options add to. Any other, such as `storage` or `strategies`, they replace. */
const MERGED = ['metadata', 'labels', 'annotations', 'collector', 'sources', 'ratioMetrics', 'estimator', 'modelServer', 'onlineTrainer'];

/** What the file says that has no schema among the props. */
export interface KeplerFileValues {
  readonly apiVersion?: 'kepler.system.sustainable.computing.io/v1alpha1';

  /** @format service-name */
  readonly name?: string;

  /** @format namespace */
  readonly namespace?: string;

  /**
   * @keyFormat label-key
   * @format label-value
   */
  readonly labels?: Record<string, string>;

  /**
   * @keyFormat label-key
   * @pattern ^[^\uFFFD]*$
   * @fix save the file as UTF-8
   */
  readonly annotations?: Record<string, string>;
  readonly storageType?: 'local' | 'claim' | 'ephemeral';

  /**
   * @integer
   * @minimum 1
   */
  readonly seconds?: number;
}

/**
 * Reads the early Kepler resource, or just its spec, as `KeplerProps` in which each value still knows where it was written.
 * `constructPath` names the options in errors.
 */
export function readKeplerFile(file: string, options: KeplerProps, constructPath: string): { settings: Field; ignored: IgnoredSetting[] } {
  const props = validateProps(constructPath, 'KeplerProps', options);
  const document = onlyDocument(file);
  const top = section(document, { ...ENVELOPE, ...SPEC });
  valuesOf(document, { apiVersion: top.apiVersion });
  const misplaced = top.spec.exists && [top.collector, top.estimator, top.modelServer].find(field => field.exists);
  if (misplaced) refuse(misplaced, 'stands beside spec', 'indent it below spec');

  const spec = top.spec.exists ? section(top.spec, SPEC) : top;
  const ignored: IgnoredSetting[] = [];
  const settings = Assembled.map(document, {
    metadata: metadataIn(document, props),
    collector: collectorIn(spec.collector),
    estimator: estimatorIn(spec.estimator),
    modelServer: modelServerIn(spec.modelServer, props.modelServer, ignored),
  });
  return { settings: overlaid(settings, propsOf(constructPath, props)), ignored };
}

function valuesOf(place: Field, fields: Partial<Record<keyof KeplerFileValues, Field>>): KeplerFileValues {
  return validateDocument(Assembled.map(place, fields), 'KeplerFileValues');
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
  return documents[0];
}

function metadataIn(document: Field, props: KeplerProps): Field {
  const metadata = withoutServerFields(new Manifest(document.value, document)).get('metadata');
  // Finalizers and owners are the operator's. With no operator, nothing would ever release the objects.
  const { name, namespace, labels, annotations } = section(metadata, {
    name: [], namespace: [], labels: [], annotations: [], finalizers: [], ownerReferences: [],
  });
  return metadata.embed(valuesOf(metadata, { name: props.metadata?.name ? undefined : name, namespace, labels, annotations }));
}

function collectorIn(collector: Field): Field {
  const { image, sources, ratioMetrics } = section(collector, { image: [], sources: [], ratioMetrics: [] });
  const switches = Object.entries(section(sources, { cgroupv2: [], bpf: [], counters: [], kubelet: [] }));
  return Assembled.map(collector, {
    image,
    sources: Assembled.map(sources, Object.fromEntries(switches.map(([name, field]) => [name, asSwitch(field)]))),
    ratioMetrics: Assembled.map(ratioMetrics, section(ratioMetrics, { global: [], core: [], uncore: [], dram: [] })),
  });
}

function estimatorIn(estimator: Field): Field {
  const { enable, image, strategy } = section(estimator, { enable: [], image: [], strategy: [] });
  return Assembled.map(estimator, { enabled: asSwitch(enable), image, strategies: strategiesIn(strategy) });
}

function modelServerIn(server: Field, options: KeplerModelServerOptions | undefined, ignored: IgnoredSetting[]): Field {
  const { install, image, queryStep, samplingInterval, enablePipelines, modelsStorage } = section(server, {
    install: [], image: [], queryStep: [], samplingInterval: [], enablePipelines: [], modelsStorage: ['modelStorage'],
  });
  const installed = options?.enabled ?? asSwitch(install).boolean;
  const enabled = installed ?? options !== undefined;
  const trainer = Assembled.map(server, { queryStep: durationIn(queryStep), samplingInterval: durationIn(samplingInterval) });
  const settings = {
    image,
    pipelines: filled(enablePipelines.text === undefined ? enablePipelines : Assembled.list(enablePipelines, [enablePipelines])),
    storage: storageIn(modelsStorage),
  };

  if (installed === undefined && !enabled && [queryStep, samplingInterval, ...Object.values(settings)].some(field => field?.exists)) {
    ignored.push({ setting: server, reason: 'it is not installed by default', fix: 'set install to true, or to false if that is meant' });
  }
  for (const [, setting] of enabled && !options?.onlineTrainer ? trainer.entries() : []) {
    const fix = 'remove it, or opt in with the option modelServer.onlineTrainer';
    ignored.push({ setting, reason: 'only the online trainer reads it, and that is off', fix });
  }
  return Assembled.map(server, { ...settings, enabled: install.embed(enabled), onlineTrainer: options?.onlineTrainer && trainer });
}

function durationIn(field: Field): Field | undefined {
  const { seconds } = valuesOf(field, { seconds: asNumber(field) });
  return seconds === undefined ? undefined : field.embed(Duration.seconds(seconds));
}

function storageIn(storage: Field): Field | undefined {
  const { type, ...fields } = section(storage, { type: [], hostPath: [], claimName: [] });
  const { hostPath, claimName } = validateDocument(Assembled.map(storage, fields), 'KeplerStorageSpec');
  const { storageType = claimName ? 'claim' : hostPath && 'local' } = valuesOf(storage, { storageType: type });
  if (!storageType) return undefined;

  const refuseStray = (field: Field): never => refuse(field, `has no meaning for the type ${storageType}`, 'remove it, or change the type');
  if (hostPath && storageType !== 'local') refuseStray(fields.hostPath);
  if (claimName && storageType !== 'claim') refuseStray(fields.claimName);
  if (claimName) return storage.embed(KeplerModelStorage.existingClaim(claimName));
  if (storageType === 'claim') refuse(fields.claimName, 'is missing', 'name your PersistentVolumeClaim');
  return storageType === 'local' ? storage.embed(KeplerModelStorage.hostPath(hostPath ?? DEFAULT_HOST_PATH)) : undefined;
}

function overlaid(file: Field, options: Field): Field {
  const parts = Object.fromEntries(file.entries());
  for (const [key, option] of options.entries()) {
    parts[key] = MERGED.includes(key) && file.get(key).isMap ? overlaid(file.get(key), option) : option;
  }
  // Errors about a section as a whole belong to the file, unless only the options fill it.
  return Assembled.map(file.keys().length > 0 ? file : options, parts);
}
