import { IConstruct } from 'constructs';
import { KeplerCollectorOptions } from './props';
import { KeplerModelImageOptions } from './server-props';
import { chooseImage, ChosenImage, STOCK_IMAGES } from '../../cluster/images';
import { refuse } from '../../document/error';
import { Field } from '../../kube/field';
import { parseImage } from '../../kube/image';
import { listed, show } from '../../kube/wording';
import { COLLECTOR_RELEASES, isPowerMonitor, MODEL_SERVER_VERSION, Release, releaseOf } from '../model/releases';

export const ARCHITECTURE = 'kubernetes.io/arch';

export interface CollectorImage extends ChosenImage {
  readonly release: Release;
}

export function collectorImageOf(scope: IConstruct, options: KeplerCollectorOptions, optionsAt: Field): CollectorImage {
  const chosen = chooseImage(scope, options, STOCK_IMAGES.keplerCollector, optionsAt);
  const at = optionsAt.get(options.version ? 'version' : 'image');
  const supported = listed(COLLECTOR_RELEASES.map(({ version }) => version), 'or');
  if (!chosen.version) {
    refuse(at, `is ${show(at.value)}, which does not tell its release, and each release reads other settings`,
      `use a tag such as "release-${STOCK_IMAGES.keplerCollector.version}", or set the prop collector.version to ${supported}`);
  }
  if (isPowerMonitor(chosen.version)) {
    refuse(at, `is ${show(at.value)}, the power monitor, which has no eBPF collector, estimator or model server`,
      `deploy it with KeplerPowerMonitor, or use release ${supported}`);
  }
  const release = releaseOf(chosen.version) ?? refuse(at, `is ${show(at.value)}, which is not a supported release`, `use ${supported}`);
  return { ...chosen, release };
}

/** The image of the estimator or the model server, and the nodes that can run it. */
export interface ModelImage {
  readonly image: string;
  readonly architectures: string[];
}

export function modelImageOf(scope: IConstruct, options: KeplerModelImageOptions, at: Field): ModelImage {
  const stock = STOCK_IMAGES.keplerModelServer;
  const { image, version } = chooseImage(scope, options, stock, at);
  // The tag of an image by another name need not be upstream's release.
  if (version?.before(MODEL_SERVER_VERSION) && parseImage(image)?.name === parseImage(stock.repository)?.name) {
    refuse(at.get('image'), `is ${show(options.image)}, but releases before ${MODEL_SERVER_VERSION} start differently`,
      `use the tag "${stock.tagPrefix}${MODEL_SERVER_VERSION}"`);
  }
  return { image, architectures: options.architectures ?? ['amd64'] };
}
