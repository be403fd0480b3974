import { stringify } from 'yaml';
import { Build } from './build';
import { Cluster, mapTexts } from './cluster';
import { documentsInText } from './kustomization';
import { withValue } from './origin';
import { Field, pathOf } from '../../kube/field';
import { SUBSTITUTE } from '../../kube/keys';
import { Manifest } from '../../kube/manifest';
import { Violation } from '../../kube/violation';
import { show } from '../../kube/wording';

/** `$$`, or `${name}` with perhaps an operator and its argument, which may hold another variable. */
const REFERENCE = /\$\$|\$\{(\w+)((?:[^{}]|\{[^{}]*\})*)\}/g;
const WITH_DEFAULT = /^(?::[-=?+]|=)/;

/** The collector's `${env:NAME}`, `${file:/path}` and the like. To Flux each is a part of a variable such as `env`. */
const COLLECTOR_REFERENCE = /^:[^-=?+\d]/;

interface Variables {
  /** Without a value where only the cluster has it. */
  readonly values: ReadonlyMap<string, string | undefined>;

  /** Whether there can be no others. */
  readonly complete: boolean;
}

/** A build as Flux applies it, after the `postBuild` of its Kustomization. */
export function substituted(build: Build, application: Manifest, cluster: Cluster): Build {
  const variables = variablesOf(application, cluster);
  // Flux leaves even `$$` alone when it has no variable.
  if (variables.complete && variables.values.size === 0) return build;

  const [unresolved, unfinished, faults] = [new Set<string>(), new Set<Manifest>(), Array.of<Violation>()];
  const objects = build.objects.map(object => {
    const isOff = ['labels', 'annotations'].some(map => object.get('metadata', map, SUBSTITUTE).text === 'disabled');
    const losses: Array<[Field, Loss]> = [];
    const result = isOff
      ? object
      : withValue(object, mapTexts(object, (text, at) => {
          const replaced = replace(text, variables, unresolved, loss => losses.push([at, loss]));
          return replaced === text ? text : retyped(text, replaced);
        }));
    for (const [at, loss] of losses) faults.push(faultOf(result.get(...pathOf(at)), loss, application));
    if (build.unfinished.has(object)) unfinished.add(result);
    return result;
  });
  return { ...build, objects, unresolved, unfinished, faults };
}

/** A reference that Flux replaces with nothing. */
interface Loss {
  readonly reference: string;
  readonly isCollectors: boolean;
}

/** What cannot be replaced, or would be lost, stays. */
function replace(text: string, variables: Variables, unresolved: Set<string>, lose: (loss: Loss) => void): string {
  return text.replace(REFERENCE, (reference, name: string | undefined, operation: string) => {
    if (name === undefined) return '$';
    const value = variables.values.get(name);
    if (!variables.values.has(name) && COLLECTOR_REFERENCE.test(operation)) {
      lose({ reference, isCollectors: true });
      return reference;
    }
    const isKnown = value !== undefined || (variables.complete && !variables.values.has(name));
    if (isKnown && WITH_DEFAULT.test(operation)) return value || replace(operation.replace(WITH_DEFAULT, ''), variables, unresolved, lose);
    if (value !== undefined && operation === '') return value;
    // No variable's name starts with a digit, so a regular expression's group is always lost.
    if ((isKnown && value === undefined) || /^\d/.test(name)) lose({ reference, isCollectors: false });
    unresolved.add(reference);
    return reference;
  });
}

/** Flux substitutes in YAML that kustomize wrote, which has quotes only where the old text needed them. */
function retyped(before: string, after: string): unknown {
  if (stringify(before, { lineWidth: 0 }) !== `${before}\n`) return after;
  const [document] = documentsInText(Field.of(`value: ${after}`));
  return document ? document.get('value').value : after;
}

function faultOf(at: Field, { reference, isCollectors }: Loss, application: Manifest): Violation {
  const escape = `write ${show(`$${reference}`)}, or annotate the object with "${SUBSTITUTE}: disabled"`;
  return {
    at,
    unproven: !isCollectors,
    message: `holds ${show(reference)}, which the postBuild of the Flux Kustomization ${show(application.name)} replaces with nothing`,
    fix: isCollectors ? escape : `define the variable; if it is not meant for Flux, ${escape}`,
  };
}

function variablesOf(application: Manifest, cluster: Cluster): Variables {
  const postBuild = application.spec.get('postBuild');
  const values = new Map<string, string | undefined>();
  let complete = true;
  for (const reference of postBuild.get('substituteFrom').items()) {
    const source = cluster.find(reference, application);
    if (!source) {
      // It may also override those before it.
      complete = false;
      for (const name of values.keys()) values.set(name, undefined);
    }
    // A Secret's values must not get into a finding.
    const entries = ['data', 'stringData'].flatMap(section => source?.get(section).entries() ?? []);
    for (const [name, { scalar }] of entries) values.set(name, source?.kind === 'Secret' ? undefined : scalar);
  }
  for (const [name, { scalar }] of postBuild.get('substitute').entries()) values.set(name, scalar);
  // A value may itself hold a variable that the Kustomization above could not fill in.
  for (const [name, value] of values) values.set(name, value?.includes('${') ? undefined : value?.replaceAll('\n', ''));
  return { values, complete };
}
