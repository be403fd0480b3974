import {
  annotationFor, containersKeyOf, GO_EXECUTABLE, Injection, INJECTION_KEYS, injectionsIn, isSidecar, SIDECAR,
} from './view/injections';
import { INJECTED_CONTAINERS } from '../../autoscaling/scaled-pods';
import { ManifestSet } from '../../checks/engine/manifest-set';
import { Rule, Severity } from '../../checks/engine/rule';
import { groupBy } from '../../kube/json';
import { Manifest } from '../../kube/manifest';
import { containersOf, podSpecOf, podTemplateOf, serviceAccountOf } from '../../kube/pods';
import { Violation } from '../../kube/violation';
import { listed, nearest, show, suggest } from '../../kube/wording';

/** The variables that the operator appends to. It cannot when they come from elsewhere. */
const EXTENDED_VARIABLES: Readonly<Record<string, readonly string[]>> = {
  java: ['JAVA_TOOL_OPTIONS'],
  nodejs: ['NODE_OPTIONS'],
  python: ['PYTHONPATH'],
  dotnet: ['DOTNET_STARTUP_HOOKS', 'DOTNET_ADDITIONAL_DEPS', 'DOTNET_SHARED_STORE'],
};

export const injectionMisplaced: Rule = {
  id: 'collector-injection-misplaced',
  severity: Severity.WARNING,
  why: 'The operator reads only its exact annotations, on pods and namespaces. Anywhere else they inject nothing, and nothing says so.',
  *check(manifests) {
    for (const object of [...manifests.workloads(), ...manifests.ofKind('Namespace')]) {
      const read = (object.kind === 'Namespace' ? object : podTemplateOf(object)).get('metadata', 'annotations');
      const holders = new Set([object, object.spec.get('jobTemplate'), podTemplateOf(object)]);
      const entries = [...holders].flatMap(holder => ['annotations', 'labels'].flatMap(map => holder.get('metadata', map).entries()));
      for (const [key, at] of entries.filter(([each]) => /^(?:sidecar|instrumentation)\.opentelemetry\.\w+\/(?!injected$)/.test(each))) {
        const isInPlace = at.parent?.location === read.location;
        if (!INJECTION_KEYS.includes(key)) {
          if (isInPlace) yield { at, message: 'is not an annotation that the operator reads', fix: suggest(key, INJECTION_KEYS) };
        } else if (!isInPlace && !read.get(key).exists && !annotationFor(manifests, object, key).exists && at.text !== 'false') {
          yield { at, message: 'is not where the operator looks, so it has no effect', fix: `move it to ${read.location}` };
        }
      }
    }
  },
};

export const injectionSource: Rule = {
  id: 'collector-injection-source',
  severity: Severity.ERROR,
  why: 'An inject annotation must lead to exactly one sidecar collector or Instrumentation. Otherwise the pods start without it.',
  *check(manifests) {
    for (const injection of injectionsIn(manifests)) {
      const { at, subject, namespace, sources, workload } = injection;
      const [source] = sources;
      const names = [...new Set(sources.map(({ name }) => show(name)))];
      const common = { at, related: [workload, ...sources], unproven: !namespace || sources.some(each => each.namespace !== namespace) };
      if (!source) {
        yield* absentSource(manifests, injection);
      } else if (names.length > 1) {
        yield { ...common, message: `is ${show(at.text)}, which could mean ${listed(names, 'or')}`, fix: 'give the name of one instead' };
      } else if (subject === SIDECAR && !isSidecar(source)) {
        const message = `is ${show(at.text)}, a collector in the mode ${source.spec.get('mode').text ?? 'deployment'}`;
        yield { ...common, message, fix: 'name one in the mode sidecar' };
      }
    }
  },
};

export const injectionSkipped: Rule = {
  id: 'collector-injection-skipped',
  severity: Severity.WARNING,
  why: 'Where the pods do not fit what is to be injected, the operator only logs that, and they start without telemetry.',
  *check(manifests) {
    for (const [workload, injections] of groupBy(injectionsIn(manifests), each => each.workload)) {
      const languages = injections.filter(({ subject }) => subject !== SIDECAR);
      const unplaced = languages.length > 1 ? languages.find(({ containersAt }) => !containersAt.text) : undefined;
      if (unplaced) {
        const message = `is one of ${languages.length} instrumentations of ${show(workload.name)}, but has no containers of its own`;
        yield { at: unplaced.at, message, fix: `name them in ${containersKeyOf(unplaced.subject)}, and likewise for the others` };
      }
      for (const injection of injections) {
        const obstacles = injection.subject === SIDECAR ? otherAccount(injection) : unfitContainers(injection);
        for (const violation of obstacles) yield { ...violation, related: [workload, ...injection.sources] };
      }
    }
  },
};

/** The source is often deployed elsewhere, so only what looks like a slip is reported. */
function* absentSource(manifests: ManifestSet, { at, kind, subject, namespace, name, workload }: Injection): Generator<Violation> {
  const fitting = manifests.ofKind(kind).filter(each => subject !== SIDECAR || isSidecar(each));
  const likelyName = name === undefined ? undefined : nearest(name, fitting.map(each => each.name));
  const likely = fitting.find(each => name === undefined || each.name === likelyName);
  const isSwitch = /^(?:enabled?|yes|on|1)$/i.test(name ?? '');
  const unfit = name === undefined && manifests.ofKind(kind).find(each => each.namespace === namespace);
  const reference = (source: Manifest): string => source.namespace && source.namespace !== workload.namespace
    ? `${source.namespace}/${source.name}`
    : source.name;
  const fix = (isSwitch && 'write "true"') || (likely && `did you mean ${show(reference(likely))}?`) || (unfit && 'add one');
  if (!fix) return;
  const wanted = `${subject === SIDECAR ? 'sidecar collector' : kind}${name === undefined ? '' : ' of that name'}`;
  yield {
    at,
    related: [workload, ...likely ? [likely] : []],
    absent: { kind, name: name ?? likely?.name ?? '' },
    message: `is ${show(at.text)}, but the manifests hold no ${wanted}${namespace ? ` in the namespace ${show(namespace)}` : ''}`,
    fix,
  };
}

function* otherAccount({ workload, sources }: Injection): Generator<Violation> {
  const wanted = sources.length === 1 && isSidecar(sources[0]) ? sources[0].spec.get('serviceAccount').text : undefined;
  const pod = podSpecOf(workload);
  if (!wanted || wanted === serviceAccountOf(pod)) return;
  yield {
    at: pod.get('serviceAccountName'),
    message: `is ${show(serviceAccountOf(pod))}, so the sidecar ${show(sources[0].name)} runs as that, and not as its own ${show(wanted)}`,
    fix: `run the pods as ${wanted}, or grant their account what the collector needs and remove its serviceAccount`,
  };
}

function* unfitContainers(injection: Injection): Generator<Violation> {
  const { workload, subject, containersAt, containers } = injection;
  const names = containersOf(podSpecOf(workload)).flatMap(container => container.get('name').text ?? []);
  // A namespace lists the containers of all its workloads.
  const asked = containersAt.root === workload ? containersAt.text?.split(',') ?? [] : [];
  for (const name of asked.filter(each => !names.includes(each) && !INJECTED_CONTAINERS.includes(each))) {
    yield { at: containersAt, message: `names ${show(name)}, but the pods have no such container`, fix: suggest(name, names) };
  }
  const extended = EXTENDED_VARIABLES[subject] ?? [];
  const variables = containers.flatMap(container => extended.flatMap(name => container.get('env').named(name) ?? []));
  for (const at of variables.map(variable => variable.get('valueFrom')).filter(({ exists }) => exists)) {
    yield { at, message: `sets a variable that the ${subject} instrumentation must extend`, fix: 'give it a plain value' };
  }
  if (subject === 'go') yield* unfitForGo(injection);
}

function* unfitForGo({ workload, sources, containersAt, containers }: Injection): Generator<Violation> {
  const executable = podTemplateOf(workload).get('metadata', 'annotations', GO_EXECUTABLE);
  const variables = sources.flatMap(({ spec }) => [spec.get('env'), spec.get('go', 'env')]);
  if (!executable.exists && sources.length > 0 && !variables.some(list => list.named('OTEL_GO_AUTO_TARGET_EXE'))) {
    yield { at: executable, message: 'is missing, so the go instrumentation is skipped', fix: 'set it to the path of the program' };
  }
  const sharing = podSpecOf(workload).get('shareProcessNamespace');
  if (sharing.boolean === false) yield { at: sharing, message: 'is false, so the go instrumentation is skipped', fix: 'remove it' };
  if (containers.length > 1) yield { at: containersAt, message: 'names several containers, but go takes only one', fix: 'keep one' };
}
