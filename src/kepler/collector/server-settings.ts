import { posix } from 'node:path';
import { Duration, Size, SizeRoundingBehavior } from 'cdk8s';
import { IConstruct } from 'constructs';
import { ModelImage, modelImageOf } from './images';
import { KeplerModelServerOptions, KeplerOnlineTrainerOptions } from './server-props';
import { millisecondsOf } from '../../cluster/duration';
import { refuse } from '../../document/error';
import { Field } from '../../kube/field';
import { show, suggest } from '../../kube/wording';
import { BUILT_IN_PIPELINE, MODEL_DB_URL } from '../model/built-in';
import { downloadUrl, plainUrl } from '../model/urls';

const DEFAULT_PIPELINES = [BUILT_IN_PIPELINE, 'specpower-0.7.11'];

export interface ServerSettings extends ModelImage {
  readonly options: KeplerModelServerOptions;
  readonly at: Field;
  readonly config: Record<string, string>;

  /** The quantity to claim, if the claim is ours. */
  readonly claimSize?: string;

  /** The energy sources for which the names of its pipelines promise models. */
  readonly energySources: readonly string[];
}

/** Undefined when the server is off. Its settings are checked even so. */
export function serverSettingsOf(scope: IConstruct, options: KeplerModelServerOptions, at: Field): ServerSettings | undefined {
  const { onlineTrainer, storage, enabled = true } = options;
  const urls = pipelineUrlsOf(options, at);
  const serves = (family: string): boolean => urls.some(url => posix.basename(url).startsWith(family));
  const settings = {
    ...modelImageOf(scope, options, at),
    options,
    at,
    config: { INITIAL_PIPELINE_URL: urls.join(','), ...onlineTrainer && trainerConfigOf(onlineTrainer, at.get('onlineTrainer')) },
    claimSize: storage?._spec.size && quantityOf(storage._spec.size, at.get('storage', 'size')),
    energySources: [...serves('ec2') ? ['rapl-sysfs'] : [], ...serves('specpower') ? ['acpi'] : []],
  };
  return enabled ? settings : undefined;
}

function pipelineUrlsOf({ pipelines = ['*'], pipelinesBaseUrl: mirror }: KeplerModelServerOptions, at: Field): string[] {
  const folder = downloadUrl(mirror ?? MODEL_DB_URL, at.get('pipelinesBaseUrl'));
  const urls = pipelines.flatMap((pipeline, index) => {
    const item = at.get('pipelines', index);
    if (pipeline === '*') return DEFAULT_PIPELINES.map(name => `${folder}/${name}.zip`);
    if (pipeline.includes('/')) return archiveUrl(downloadUrl(pipeline, item), item);
    // Only a mirror can hold a pipeline that we do not know.
    if (mirror === undefined ? DEFAULT_PIPELINES.includes(pipeline) : /^\w[\w.-]*$/.test(pipeline)) return `${folder}/${pipeline}.zip`;
    return refuse(item, `is ${show(pipeline)}, which is neither a known pipeline nor the URL of one`,
      suggest(pipeline, ['*', ...DEFAULT_PIPELINES]));
  });
  return [...new Set(urls)];
}

function archiveUrl(url: string, at: Field): string {
  if (/\/[^/]+\.zip$/.test(new URL(url).pathname)) return url;
  return refuse(at, `is ${show(url)}, but the server names a pipeline after its zip file`, 'give a URL that ends in "<name>.zip"');
}

function trainerConfigOf(trainer: KeplerOnlineTrainerOptions, at: Field): Record<string, string> {
  return {
    PROM_SERVER: plainUrl(trainer.prometheusUrl, at.get('prometheusUrl')),
    PROM_SSL_DISABLE: `${trainer.insecureSkipVerify ?? false}`,
    PROM_QUERY_STEP: wholeSeconds(trainer.queryStep ?? Duration.seconds(3), at.get('queryStep')),
    SAMPLING_INTERVAL: wholeSeconds(trainer.samplingInterval ?? Duration.minutes(5), at.get('samplingInterval')),
  };
}

function wholeSeconds(duration: Duration, at: Field): string {
  const seconds = millisecondsOf(duration) / 1000;
  return Number.isInteger(seconds) ? `${seconds}` : refuse(at, `is ${seconds} s, but the trainer reads whole seconds`, 'round it');
}

/** The API server stores the shortest form, and a GitOps tool would see any other as drift. */
function quantityOf(size: Size, at: Field): string {
  const mebibytes = Math.ceil(size.toMebibytes({ rounding: SizeRoundingBehavior.NONE }));
  if (mebibytes === 0) refuse(at, 'is zero', 'request room for the pipelines, such as Size.gibibytes(5)');
  const power = [2, 1].find(exponent => mebibytes % 1024 ** exponent === 0) ?? 0;
  return `${mebibytes / 1024 ** power}${['Mi', 'Gi', 'Ti'][power]}`;
}
