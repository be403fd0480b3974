import { architecturesOf, isAboutArchitecture, namesNodes, nodeTermsOf } from './reading/nodes';
import { eachProgram, holdsAnotherProgram, isStock, KeplerContainer, keplerContainers } from './reading/program';
import { Rule, Severity } from '../../checks/engine/rule';
import { STOCK_IMAGES } from '../../cluster/images';
import { isPinned } from '../../kube/image';
import { Version } from '../../kube/version';
import { Violation } from '../../kube/violation';
import { listed, show } from '../../kube/wording';
import { MODEL_SERVER_VERSION } from '../model/releases';

const { keplerCollector, keplerModelServer, keplerPowerMonitor } = STOCK_IMAGES;

export const unpinnedImage: Rule = {
  id: 'kepler-unpinned-image',
  severity: Severity.ERROR,
  why: 'Kepler\'s generations share one image name and no setting, so a moving tag does not say which configuration the program reads. '
    + 'Without its registry, the image is sought on Docker Hub.',
  *check(manifests) {
    for (const { container, image, imageKind } of keplerContainers(manifests)) {
      if (!image) continue;
      const at = container.get('image');
      const stock = imageKind === 'model-server' ? [keplerModelServer] : [keplerCollector, keplerPowerMonitor];
      const examples = listed(stock.map(({ repository, tagPrefix, version }) => `${repository}:${tagPrefix}${version}`), 'or');
      const isLocal = container.get('imagePullPolicy').text === 'Never';
      if (!isPinned(image)) {
        const fix = imageKind ? `pin it, as in ${examples}` : 'pin it to a tag or a digest';
        yield { at, unproven: !imageKind, message: `is ${show(at.text)}, which names no release`, fix };
      } else if (imageKind && !image.registry && !isLocal && (image.path === image.name || isStock(image))) {
        yield { at, unproven: true, message: `is ${show(at.text)}, which names no registry`, fix: `write it in full, as in ${examples}` };
      }
    }
  },
};

export const wrongArchitecture: Rule = {
  id: 'kepler-image-architecture',
  severity: Severity.ERROR,
  why: 'The image of the estimator, the model server and the trainer is built for amd64 only, so its pods never start on other nodes.',
  *check(manifests) {
    const judged = new Set<unknown>();
    for (const origin of keplerContainers(manifests)) {
      if (origin.imageKind !== 'model-server' || judged.has(origin.workload)) continue;
      judged.add(origin.workload);
      yield* checkArchitecture(origin);
    }
  },
};

function* checkArchitecture({ podSpec, container, image }: KeplerContainer): Generator<Violation> {
  const terms = nodeTermsOf(podSpec);
  if (terms.every(term => architecturesOf(term).length === 0)) {
    const [{ at, values = [] }] = terms[0].filter(isAboutArchitecture);
    const message = `names ${listed([...values]) || 'the architecture'}, but no architecture meets all of the pod's requirements`;
    yield { at, message, fix: `select nodes for which the image ${image?.name} is built; upstream's is for amd64 only` };
    return;
  }

  // Under another path it may be a mirror, or a build of the user's own, as it surely is with a tag such as v0.7.12-arm64.
  const isUpstreams = isStock(image);
  if (image && isPinned(image) && /[a-z]{3}/i.test(image.tag ?? '')) return;
  const built = `the image ${image?.name} of container ${show(container.get('name').text)} is built for amd64 only`;

  for (const term of terms) {
    const admitted = architecturesOf(term);
    const others = admitted.filter(architecture => architecture !== 'amd64');
    const asked = term.filter(isAboutArchitecture).find(({ operator }) => operator === 'In' || !admitted.includes('amd64'));
    const excludesArm = !admitted.includes('arm64') && admitted.includes('amd64');
    if (asked && others.length > 0) {
      const fix = 'select amd64 nodes, and give the others a collector without the estimator';
      yield { at: asked.at, unproven: !isUpstreams, message: `admits ${listed(others)} nodes, but ${built}`, fix };
    } else if (isUpstreams && others.length > 0 && !excludesArm && !namesNodes(term)) {
      const message = `admits nodes of any architecture, such as arm64, but ${built}`;
      yield { at: podSpec.get('nodeSelector'), unproven: true, message, fix: 'add kubernetes.io/arch: amd64' };
    }
  }
}

export const mismatchedEstimator: Rule = {
  id: 'kepler-estimator-release',
  severity: Severity.ERROR,
  why: 'The estimator answers the collector of its own time. Kepler 0.10 and later have no estimator, and never ask one.',
  check: eachProgram(['estimator'], function* (estimator) {
    const at = estimator.container.get('image');
    for (const { role, version, title, unproven } of estimator.inPod('collector', 'monitor')) {
      if (role === 'monitor') {
        const fix = `remove the container, or run Kepler ${keplerCollector.version} on nodes that need estimates`;
        yield { at, unproven, message: `runs the estimator in ${estimator.place} beside ${title}, which cannot use one`, fix };
        continue;
      }
      const partner = version && !unproven ? estimatorFor(version) : undefined;
      if (!partner || !estimator.version || estimator.version.compare(partner) === 0) continue;
      const message = `is ${show(at.text)}, but ${title} was released with the estimator ${partner}`;
      yield { at, unproven: true, message, fix: `use the tag ${partner}` };
    }
  }),
};

function estimatorFor(collector: Version): string {
  if (collector.before('0.7.11')) return 'v0.7.7';
  return collector.before('0.7.12') ? 'v0.7.11-2' : `v${MODEL_SERVER_VERSION}`;
}

export const brokenCommand: Rule = {
  id: 'kepler-command',
  severity: Severity.ERROR,
  why: 'The Python image\'s entrypoint is "bash -c", which runs its first argument and swallows the others, as any "sh -c" does.',
  *check(manifests) {
    for (const origin of keplerContainers(manifests)) yield* checkCommand(origin);
  },
};

function* checkCommand(origin: KeplerContainer): Generator<Violation> {
  const { container, imageKind, invocation, commandLine: { script, swallowed, unresolved } } = origin;
  const at = container.get('command');
  const place = `container ${show(container.get('name').text)}`;
  const [executable = ''] = at.texts();
  const [firstArgument = '-'] = container.get('args').texts();

  if (holdsAnotherProgram(origin)) {
    const { repository } = imageKind === 'kepler' ? keplerModelServer : keplerCollector;
    const image = container.get('image');
    yield { at: image, message: `is ${show(image.text)}, which does not hold the program ${invocation?.name}`, fix: `use ${repository}` };
  } else if (/\s/.test(executable)) {
    yield { at, message: `starts with ${show(executable)}, which is taken for one file name`, fix: 'give each word an item of its own' };
  } else if (imageKind === 'model-server' && executable === '' && firstArgument.startsWith('-')) {
    const message = `is missing in ${place}, and the image's entrypoint "bash -c" is given no program`;
    yield { at, message, fix: 'set it to [estimator], [model-server] or [online-trainer]' };
  } else if (script && swallowed.length > 0) {
    const lost = show(swallowed.map(({ text }) => text).join(' '));
    const shell = executable === '' ? 'the image\'s entrypoint "bash -c"' : 'the shell';
    yield {
      at: swallowed[0].at,
      message: `is lost: in ${place}, ${shell} runs ${show(script.text)} and swallows ${lost}`,
      fix: executable === '' ? `set command to [${script.text}], and leave the rest in args` : 'move the arguments into the script',
    };
  }
  for (const { name, at: word } of invocation ? unresolved : []) {
    const message = `refers to $(${name}), but ${place} has no variable ${name}, so it stays as written`;
    yield { at: word, message, fix: `add ${name} to env` };
  }
}
