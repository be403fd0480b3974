import { posix } from 'node:path';
import { Size, SizeRoundingBehavior } from 'cdk8s';
import { IConstruct } from 'constructs';
import { MODEL_IMAGE_KEYS, ModelImage, modelImageOf } from './images';
import { KeplerModelStorage } from './server-props';
import { expectMilliseconds } from '../../cluster/duration';
import { refuse } from '../../document/error';
import { expectMap, expectSwitch, expectText, required } from '../../document/expect';
import { Field } from '../../kube/field';
import { show, suggest } from '../../kube/wording';
import { CONTAINER_KEYS, WORKLOAD_KEYS } from '../../workload/options';
import { expectObjectName } from '../../workload/placement';
import { expectDownloadUrl, expectEach, expectHostPath, expectMadeBy, expectUrl } from '../expect';
import { BUILT_IN_PIPELINE, MODEL_DB_URL } from '../models/built-in';

const KEYS = [...WORKLOAD_KEYS, ...MODEL_IMAGE_KEYS, 'enabled', 'pipelines', 'pipelinesBaseUrl', 'storage', 'onlineTrainer'];
const TRAINER_KEYS = [...CONTAINER_KEYS, 'prometheusUrl', 'insecureSkipVerify', 'queryStep', 'samplingInterval'];
const DEFAULT_PIPELINES = [BUILT_IN_PIPELINE, 'specpower-0.7.11'];

export interface Storage {
  readonly hostPath?: string;
  readonly claimName?: string;
  readonly newClaim?: { readonly size: string; readonly storageClassName?: string };
}

export interface ServerSettings extends ModelImage {
  readonly options: Field;
  readonly config: Record<string, string>;
  readonly storage: Storage;

  /** The energy sources for which the names of its pipelines promise models. */
  readonly energySources: readonly string[];
}

/** Undefined when the server is off. Its settings are checked even so. */
export function serverSettingsOf(scope: IConstruct, options: Field): ServerSettings | undefined {
  if (!expectMap(options, KEYS)) return undefined;
  const urls = pipelineUrlsOf(options);
  const serves = (family: string): boolean => urls.some(url => posix.basename(url).startsWith(family));
  const settings = {
    ...modelImageOf(scope, options),
    options,
    config: { INITIAL_PIPELINE_URL: urls.join(','), ...trainerConfigOf(options.get('onlineTrainer')) },
    storage: storageOf(options.get('storage')),
    energySources: [...serves('ec2') ? ['rapl-sysfs'] : [], ...serves('specpower') ? ['acpi'] : []],
  };
  return expectSwitch(options.get('enabled')) === false ? undefined : settings;
}

function pipelineUrlsOf(options: Field): string[] {
  const mirror = expectDownloadUrl(options.get('pipelinesBaseUrl'));
  const urlOf = (name: string): string => `${mirror ?? MODEL_DB_URL}/${name}.zip`;
  const urls = expectEach(options.get('pipelines'), field => {
    const pipeline = expectText(field) ?? '*';
    if (pipeline === '*') return DEFAULT_PIPELINES.map(urlOf);
    if (pipeline.includes('/')) return [expectArchiveUrl(field)];
    // Only a mirror can hold a pipeline that we do not know.
    if (mirror === undefined ? DEFAULT_PIPELINES.includes(pipeline) : /^\w[\w.-]*$/.test(pipeline)) return [urlOf(pipeline)];
    return refuse(field, `is ${show(pipeline)}, which is neither a known pipeline nor the URL of one`,
      suggest(pipeline, ['*', ...DEFAULT_PIPELINES]));
  });
  if (urls?.length === 0) refuse(options.get('pipelines'), 'is empty, so the server would have no model', 'list one, or "*"');
  return [...new Set(urls?.flat() ?? DEFAULT_PIPELINES.map(urlOf))];
}

function expectArchiveUrl(field: Field): string {
  const url = expectDownloadUrl(field) ?? '';
  if (/\/[^/]+\.zip$/.test(new URL(url).pathname)) return url;
  return refuse(field, `is ${show(url)}, but the server names a pipeline after its zip file`, 'give a URL that ends in "<name>.zip"');
}

function trainerConfigOf(trainer: Field): Record<string, string> {
  if (!expectMap(trainer, TRAINER_KEYS)) return {};
  return {
    PROM_SERVER: required(trainer.get('prometheusUrl'), expectUrl, 'give the URL of the Prometheus that scrapes Kepler'),
    PROM_SSL_DISABLE: `${expectSwitch(trainer.get('insecureSkipVerify')) ?? false}`,
    PROM_QUERY_STEP: `${expectSeconds(trainer.get('queryStep')) ?? 3}`,
    SAMPLING_INTERVAL: `${expectSeconds(trainer.get('samplingInterval')) ?? 300}`,
  };
}

function expectSeconds(field: Field): number | undefined {
  const milliseconds = expectMilliseconds(field);
  if (milliseconds === undefined) return undefined;
  if (milliseconds > 0 && milliseconds % 1000 === 0) return milliseconds / 1000;
  return refuse(field, `is ${milliseconds} ms, but the trainer reads whole seconds`, 'use one second or a multiple of it');
}

function storageOf(field: Field): Storage {
  const storage = expectMadeBy(field, KeplerModelStorage);
  if (!storage) return {};
  const size = expectSize(storage.get('size'));
  return {
    hostPath: expectHostPath(storage.get('hostPath')),
    claimName: expectObjectName(storage.get('claimName')),
    newClaim: size === undefined ? undefined : { size, storageClassName: expectObjectName(storage.get('storageClassName')) },
  };
}

function expectSize(field: Field): string | undefined {
  if (!field.exists) return undefined;
  if (!(field.value instanceof Size)) refuse(field, `is ${show(field.value)}, but must be a Size`, 'write it like Size.gibibytes(5)');
  const mebibytes = Math.ceil(field.value.toMebibytes({ rounding: SizeRoundingBehavior.NONE }));
  if (mebibytes === 0) refuse(field, 'is zero', 'request room for the pipelines, such as Size.gibibytes(5)');
  // The API server stores the shortest form, and a GitOps tool would see any other as drift.
  const units = ['Mi', 'Gi', 'Ti'];
  const power = [2, 1].find(exponent => mebibytes % 1024 ** exponent === 0) ?? 0;
  return `${mebibytes / 1024 ** power}${units[power]}`;
}
