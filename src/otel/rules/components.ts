import { Collector } from './view/collectors';
import { eachCollector, eachConfigured } from './view/each';
import { Rule, Severity } from '../../checks/engine/rule';
import { isPinned, parseImage } from '../../kube/image';
import { Version } from '../../kube/version';
import { Violation } from '../../kube/violation';
import { listed, nearest, show, suggest } from '../../kube/wording';
import { COMPONENT_KINDS, ComponentKind, Distribution, SHIPPED, TABLE_VERSION } from '../model/facts/component-table';
import { Component, describeComponent, idFault } from '../model/facts/components';
import { DISTRIBUTIONS, removedIn, renameOf, ships, typeNameIn } from '../model/facts/distributions';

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
  check: eachConfigured(function* (collector) {
    for (const component of collector.defined.filter(each => !idFault(each) && removedIn(each.kind, each.type) === undefined)) {
      yield* ships('contrib', component.kind, component.type) ? notInImage(collector, component) : unknownType(collector, component);
    }
    if (collector.managed && !collector.container.get('image').value) yield* notInDefaultImage(collector.defined);
  }),
};

export const imageUnpinned: Rule = {
  id: 'collector-image-unpinned',
  severity: Severity.WARNING,
  why: 'Components and settings come and go between releases and distributions, so a config that works can fail at the next restart.',
  check: eachCollector(function* ({ container, managed }) {
    const at = container.get('image');
    const image = parseImage(at.text);
    if (managed && !at.value) {
      const message = 'is not set, so the operator chooses the distribution and changes the release when it is upgraded';
      yield { at, message, fix: `name an image with its release, such as opentelemetry-collector-contrib:${TABLE_VERSION}` };
    } else if (image && !isPinned(image)) {
      yield {
        at,
        message: `is ${show(at.text)}, which names no fixed release`,
        fix: `give it a tag such as ${TABLE_VERSION}, or a digest`,
      };
    }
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

/** One finding for all the types that the operator's own choice of image may lack, since one change mends them. */
function* notInDefaultImage(defined: readonly Component[]): Generator<Violation> {
  const atRisk = defined.filter(each => ships('contrib', each.kind, each.type) && distributionsWith([each]).length < DISTRIBUTIONS.length);
  if (atRisk.length === 0) return;
  const [first, ...others] = new Set(atRisk.map(({ type }) => show(type)));
  const lacking = DISTRIBUTIONS.filter(each => !ships(each, atRisk[0].kind, atRisk[0].type));
  yield {
    at: atRisk[0].body,
    unproven: true,
    message: `has the type ${first}, which the ${listed(lacking, 'or')} distribution lacks, `
      + `and without spec.image the operator may choose that one${others.length > 0 ? `; its choice may also lack ${listed(others)}` : ''}`,
    fix: `set spec.image to the ${listed(distributionsWith(atRisk), 'or')} image`,
  };
}

function distributionsWith(components: readonly Component[]): Distribution[] {
  return DISTRIBUTIONS.filter(each => components.every(({ kind, type }) => ships(each, kind, type)));
}

function* unknownType(collector: Collector, { kind, type, body }: Component): Generator<Violation> {
  const { distribution, version } = collector;
  const names = [...SHIPPED.contrib[kind]].map(name => typeNameIn(kind, name, version ?? Version.of(TABLE_VERSION)));
  const otherKind = COMPONENT_KINDS.find(other => ships('contrib', other, type));
  // The list of removed types is not exhaustive, so an older release may have one that we never heard of.
  const isSlip = otherKind !== undefined || nearest(type, names) !== undefined;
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
