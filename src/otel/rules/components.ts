import { Collector, operatorContainer } from './view/collectors';
import { flagsOf } from './view/config-sources';
import { eachCollector, eachConfigured } from './view/each';
import { ManifestSet } from '../../checks/engine/manifest-set';
import { Rule, Severity } from '../../checks/engine/rule';
import { isPinned, parseImage } from '../../kube/image';
import { Version } from '../../kube/version';
import { Violation } from '../../kube/violation';
import { listed, nearest, show, suggest } from '../../kube/wording';
import { COMPONENT_KINDS, ComponentKind, Distribution, SHIPPED, TABLE_VERSION } from '../model/facts/component-table';
import { Component, describeComponent, idFault } from '../model/facts/components';
import { distributionOf, DISTRIBUTIONS, removedIn, renameOf, ships, typeNameIn } from '../model/facts/distributions';

const SUCCESSORS = new Map(Object.entries({
  'receivers/opencensus': 'use the otlp receiver',
  'processors/routing': 'use the routing connector',
  'processors/servicegraph': 'use the service_graph connector',
  'processors/spanmetrics': 'use the span_metrics connector',
  'exporters/jaeger': 'use an OTLP exporter; Jaeger takes OTLP on port 4317',
  'exporters/jaeger_thrift': 'use an OTLP exporter; Jaeger takes OTLP on port 4317',
  'exporters/logging': 'use the debug exporter, with verbosity in place of loglevel',
  'exporters/loki': 'use the OTLP HTTP exporter with Loki\'s /otlp endpoint',
  'exporters/opencensus': 'use an OTLP exporter',
  'extensions/memory_ballast': 'remove it, and set GOMEMLIMIT instead',
}));

export const componentRemoved: Rule = {
  id: 'collector-component-removed',
  severity: Severity.ERROR,
  why: 'A collector exits at start when its config defines a type that its release no longer has, even one that no pipeline uses.',
  check: eachConfigured(function* (collector) {
    const { defined, distribution, version } = collector;
    for (const { kind, type, body } of defined) {
      const removed = removedIn(kind, type);
      if (removed === undefined || version?.before(removed)) continue;
      yield {
        at: body,
        unproven: !distribution || !version,
        message: `has the type ${show(type)}, which was removed in ${removed}, and ${describeImage(collector)}`,
        fix: SUCCESSORS.get(`${kind}/${type}`) ?? `replace it, or run a release before ${removed}`,
      };
    }
  }),
};

export const componentTooNew: Rule = {
  id: 'collector-component-too-new',
  severity: Severity.ERROR,
  why: 'Many types were renamed from 0.144 on. The former names still work, but an older collector exits on the present ones.',
  check: eachConfigured(function* (collector) {
    const { defined, distribution, version } = collector;
    for (const { kind, type, body } of defined) {
      const rename = renameOf(kind, type);
      if (!version || rename?.present !== type || minorOf(version).atLeast(minorOf(rename.since))) continue;
      yield {
        at: body,
        unproven: !distribution,
        message: `has the type ${show(type)}, a name that came with ${rename.since}, but ${describeImage(collector)}`,
        fix: `call it ${show(rename.former)}, here and wherever it is listed, or run ${rename.since} or later`,
      };
    }
  }),
};

export const componentUnknown: Rule = {
  id: 'collector-component-unknown',
  severity: Severity.ERROR,
  why: 'A collector exits at start when its config defines a type that its image was not built with, even one that no pipeline uses.',
  check: eachConfigured(function* (collector, manifests) {
    for (const component of collector.defined.filter(each => !idFault(each) && removedIn(each.kind, each.type) === undefined)) {
      yield* ships('contrib', component.kind, component.type) ? notInImage(collector, component) : unknownType(collector, component);
    }
    if (!collector.managed || collector.container.get('image').value) return;
    yield* notInDefaultImage(collector.defined, manifests.view(defaultDistributions));
  }),
};

export const imageUnpinned: Rule = {
  id: 'collector-image-unpinned',
  severity: Severity.WARNING,
  why: 'Components and settings come and go between releases and distributions, so a config that works can fail at the next restart.',
  check: eachCollector(function* ({ container }) {
    const at = container.get('image');
    const image = parseImage(at.text);
    if (!image || isPinned(image)) return;
    yield { at, message: `is ${show(at.text)}, which names no fixed release`, fix: 'give it the tag of a release, or a digest' };
  }),
};

/** A type of the contrib distribution that a smaller one lacks. */
function* notInImage(collector: Collector, component: Component): Generator<Violation> {
  const { distribution, version } = collector;
  if (!distribution || ships(distribution, component.kind, component.type)) return;
  yield {
    at: component.body,
    unproven: !isInTable(version),
    message: `has the type ${show(component.type)}, which the ${distribution} distribution lacks, and ${describeImage(collector)}`,
    fix: `use the ${listed(distributionsWith([component]), 'or')} image, or remove ${describeComponent(component)}`,
  };
}

/** One finding for all the types that the operator's own choice of image lacks, since one change mends them. */
function* notInDefaultImage(defined: readonly Component[], defaults: readonly Distribution[]): Generator<Violation> {
  const known = defined.filter(({ kind, type }) => ships('contrib', kind, type));
  const gaps = defaults.flatMap(distribution => known.filter(({ kind, type }) => !ships(distribution, kind, type)).slice(0, 1));
  if (gaps.length === 0 || gaps.length < defaults.length) return;
  const lacks = gaps.map(({ type }, index) => `${defaults[index]}, which lacks ${show(type)}`);
  yield {
    at: gaps[0].body,
    unproven: true,
    message: `needs another image: without spec.image the operator runs ${lacks.join(', or ')}`,
    fix: `set spec.image to the ${listed(distributionsWith(known), 'or')} image`,
  };
}

/** What the operator may run for a collector without an image: core by itself, k8s by its chart, and a vendor's build on OpenShift. */
function defaultDistributions(manifests: ManifestSet): Distribution[] {
  const operator = manifests.view(operatorContainer);
  if (!operator) return manifests.openShift ? [] : ['core', 'k8s'];
  const image = flagsOf(operator, 'collector-image').at(-1)?.value
    ?? operator.get('env').named('RELATED_IMAGE_COLLECTOR')?.get('value').text;
  return [image === undefined ? 'core' : distributionOf(image) ?? []].flat();
}

function distributionsWith(components: readonly Component[]): Distribution[] {
  return DISTRIBUTIONS.filter(each => components.every(({ kind, type }) => ships(each, kind, type)));
}

function* unknownType(collector: Collector, { kind, type, body }: Component): Generator<Violation> {
  const { container, distribution, managed, version } = collector;
  const names = [...SHIPPED.contrib[kind]].map(name => typeNameIn(kind, name, version ?? Version.of(TABLE_VERSION)));
  const otherKind = COMPONENT_KINDS.find(other => ships('contrib', other, type));
  // The list of removed types is not exhaustive, so an older release may have one that we never heard of.
  const isSlip = otherKind !== undefined || nearest(type, names) !== undefined;
  // Other builds, such as Jaeger 2 and vendors', have types of their own.
  const isOtherBuild = !distribution && (!managed || container.get('image').exists);
  if (isOtherBuild && (!isSlip || /v\d$/.test(type))) return;
  const certain = distribution && version && isInTable(version) && (isSlip || version.atLeast(TABLE_VERSION));
  yield {
    at: body,
    unproven: !certain,
    message: `has the type ${show(type)}, which is not among the ${kind} of any official ${TABLE_VERSION} image, `
      + `and ${describeImage(collector)}`,
    fix: fixForUnknown(type, names, otherKind),
  };
}

function fixForUnknown(type: string, names: readonly string[], otherKind: ComponentKind | undefined): string {
  if (otherKind) return `move it to ${otherKind}`;
  if (nearest(type, names)) return suggest(type, names);
  return 'correct the type, which is the part of the id before any "/", or use an image that has it';
}

function describeImage({ container, managed }: Collector): string {
  const image = container.get('image').text;
  if (image) return `the image is ${show(image.slice(image.lastIndexOf('/') + 1))}`;
  return managed ? 'the operator chooses the image' : 'the image is not known';
}

function isInTable(version: Version | undefined): boolean {
  return version !== undefined && minorOf(version).compare(TABLE_VERSION) <= 0;
}

function minorOf(version: Version | string): Version {
  const { major, minor } = Version.of(version);
  return Version.of(`${major}.${minor}`);
}
