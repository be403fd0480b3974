import { IConstruct } from 'constructs';
import { propsOf } from './props';
import { refuse } from '../document/error';
import { Field } from '../kube/field';
import { ImageReference, parseImage, versionInTag } from '../kube/image';
import { Annotation } from '../kube/keys';
import { Version } from '../kube/version';
import { show } from '../kube/wording';

/** An upstream program's image, and the release that we pin. */
export interface StockImage {
  readonly repository: string;
  readonly tagPrefix: string;
  readonly version: string;
}

const KEPLER = 'quay.io/sustainable_computing_io';
const OTEL = 'ghcr.io/open-telemetry/opentelemetry-collector-releases';
const OTEL_OPERATOR = 'ghcr.io/open-telemetry/opentelemetry-operator';
const OTEL_VERSION = '0.158.0';

/** The folders of the official images, in their own registries and in mirrors. */
const OFFICIAL_PATH = /(^|\/)(sustainable_computing_io|otel|opentelemetry-collector-releases|opentelemetry-operator)\/[^/]+$/;

/** Every upstream image that we deploy. */
export const STOCK_IMAGES = {
  keplerCollector: { repository: `${KEPLER}/kepler`, tagPrefix: 'release-', version: '0.8.0' },
  keplerModelServer: { repository: `${KEPLER}/kepler_model_server`, tagPrefix: 'v', version: '0.7.12' },
  keplerPowerMonitor: { repository: `${KEPLER}/kepler`, tagPrefix: 'v', version: '0.11.4' },
  node: { repository: 'docker.io/library/node', tagPrefix: '', version: '24.19.0-alpine3.24' },
  otelCore: { repository: `${OTEL}/opentelemetry-collector`, tagPrefix: '', version: OTEL_VERSION },
  otelContrib: { repository: `${OTEL}/opentelemetry-collector-contrib`, tagPrefix: '', version: OTEL_VERSION },
  otelK8s: { repository: `${OTEL}/opentelemetry-collector-k8s`, tagPrefix: '', version: OTEL_VERSION },
  otelTargetAllocator: { repository: `${OTEL_OPERATOR}/target-allocator`, tagPrefix: '', version: OTEL_VERSION },
} satisfies Record<string, StockImage>;

/** The image that a workload runs. */
export interface ChosenImage {
  readonly image: string;

  /** The release, which tells the dialect of its configuration. Unset when neither the tag nor the user says. */
  readonly version?: Version;

  /** For the workload: states a release that the tag does not, so that the rules know it. */
  readonly annotations: Record<string, string>;
}

/** What a user says of an image. */
export interface ImageChoice {
  readonly image?: string;
  readonly version?: string;
}

/** A version alone picks that release of the stock image. `at` is where the choice stands, for errors. */
export function chooseImage(scope: IConstruct, choice: ImageChoice, stock: StockImage, at: Field = propsOf(scope, choice)): ChosenImage {
  const stated = choice.version === undefined ? undefined : releaseOf(choice.version, at.get('version'));
  const given = choice.image === undefined ? undefined : referenceOf(choice.image, at.get('image'));
  const image = choice.image ?? stockReference(stock, stated?.toString());
  const tagged = given ? versionInTag(given) : stated ?? Version.of(stock.version);
  const differs = stated !== undefined && tagged?.compare(stated) !== 0;
  // An official tag is the release. The settings would be written and checked for one that does not run.
  if (differs && tagged && OFFICIAL_PATH.test(given?.path ?? '')) {
    refuse(at.get('version'), `is ${show(stated.toString())}, but the image ${show(image)} is release ${tagged.toString()}`,
      'remove it, and set image to the release that you want');
  }
  return {
    image,
    version: stated ?? tagged,
    annotations: differs ? { [Annotation.IMAGE_VERSION]: stated.toString() } : {},
  };
}

export function stockReference(stock: StockImage, version: string = stock.version): string {
  return `${stock.repository}:${stock.tagPrefix}${version}`;
}

function referenceOf(image: string, at: Field): ImageReference {
  return parseImage(image) ?? refuse(at, `is ${show(image)}, which is not an image reference`, 'write it as registry/name:tag');
}

function releaseOf(text: string, at: Field): Version {
  const version = Version.parse(text);
  if (version?.patch !== undefined) return version;
  return refuse(at, `is ${show(text)}, which is not a release`, 'write all three numbers, as in "0.8.0"');
}
