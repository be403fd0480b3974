import { IConstruct } from 'constructs';
import { chooseImage, ChosenImage, STOCK_IMAGES } from '../../cluster/images';
import { refuse } from '../../document/error';
import { expectOneOf } from '../../document/expect';
import { Field } from '../../kube/field';
import { parseImage } from '../../kube/image';
import { listed, show } from '../../kube/wording';
import { expectEach } from '../expect';
import { isRewrite, LEGACY_RELEASES, MODEL_SERVER_VERSION, Release, releaseOf } from '../releases';
import { ARCHITECTURES } from '../rules/reading/nodes';

export const ARCHITECTURE = 'kubernetes.io/arch';
export const MODEL_IMAGE_KEYS = ['image', 'architectures'];

export interface CollectorImage extends ChosenImage {
  readonly release: Release;
}

export function collectorImageOf(scope: IConstruct, options: Field): CollectorImage {
  const chosen = chooseImage(scope, options, STOCK_IMAGES.keplerCollector);
  const at = options.get(options.get('version').exists ? 'version' : 'image');
  const supported = listed(LEGACY_RELEASES.map(({ version }) => version), 'or');
  if (!chosen.version) {
    refuse(at, `is ${show(at.value)}, which does not tell its release, and each release reads other settings`,
      `use a tag such as "release-${STOCK_IMAGES.keplerCollector.version}", or set the prop collector.version to ${supported}`);
  }
  if (isRewrite(chosen.version)) {
    refuse(at, `is ${show(at.value)}, Kepler's rewrite, which has no eBPF collector, estimator or model server`,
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

export function modelImageOf(scope: IConstruct, options: Field): ModelImage {
  const stock = STOCK_IMAGES.keplerModelServer;
  const { image, version } = chooseImage(scope, options, stock);
  // The tag of an image by another name need not be upstream's release.
  if (version?.before(MODEL_SERVER_VERSION) && parseImage(image)?.name === parseImage(stock.repository)?.name) {
    const at = options.get('image');
    refuse(at, `is ${show(at.value)}, but releases before ${MODEL_SERVER_VERSION} start differently`,
      `use the tag "${stock.tagPrefix}${MODEL_SERVER_VERSION}"`);
  }

  const field = options.get('architectures');
  const architectures = expectEach(field, item => expectOneOf(item, ARCHITECTURES)) ?? ['amd64'];
  if (architectures.length === 0) refuse(field, 'is empty, so no node could run the image', 'list at least one, such as "amd64"');
  return { image, architectures };
}
