import { Build, buildOf, Skipped, skippedAt } from './build';
import { isA, mapTexts } from './cluster';
import { documentsInText } from './kustomization';
import { Rendered } from './origin';
import { Field } from '../../kube/field';
import { Manifest } from '../../kube/manifest';

const POLICIES = 'policy.open-cluster-management.io';

/** Kinds that make objects in ways that only their controller knows. */
const GENERATORS = [
  'ApplicationSet.argoproj.io', 'ResourceSet.fluxcd.controlplane.io', `PolicyGenerator.${POLICIES}`, 'PolicyGenTemplate.ran.openshift.io',
];

/** The objects that an OpenShift Template or an ACM policy holds. Notes what it cannot look into. */
export function heldBy(object: Manifest, skipped: Skipped[]): Build[] {
  if (isGenerator(object)) skipped.push(skippedAt(object, 'plugin', object.kind));
  if (isTemplate(object)) return [processed(object)];
  const definitions = isA(object, `Policy.${POLICIES}`)
    ? object.spec.get('policy-templates').items().flatMap(template => Manifest.at(template.get('objectDefinition')) ?? [])
    : [object];
  return definitions.filter(policy => isA(policy, `ConfigurationPolicy.${POLICIES}`)).flatMap(policy => enforced(policy, skipped));
}

export function isGenerator(object: Manifest): boolean {
  return GENERATORS.some(kind => isA(object, kind));
}

function isTemplate(object: Manifest): boolean {
  return (isA(object, 'Template.template.openshift.io') || isA(object, 'Template.')) && object.get('objects').isList;
}

/** As `oc process` with the defaults. `${{NAME}}` is a value of any type. */
function processed(template: Manifest): Build {
  const parameters = template.get('parameters');
  const unresolved = new Set<string>();
  const fill = (text: string): unknown => {
    const filled = text.replace(/\$\{\{(\w+)\}\}|\$\{(\w+)\}/g, (reference, typed?: string, plain?: string) => {
      const parameter = parameters.named(typed ?? plain);
      const value = parameter?.get('value').scalar;
      if (parameter && !value) unresolved.add(reference);
      return value || reference;
    });
    return filled !== text && /^\$\{\{\w+\}\}$/.test(text) ? documentsInText(Field.of(filled), 'collector').at(0)?.value : filled;
  };
  const objects = template.get('objects').items().map(field => new Rendered(mapTexts(field, fill), () => [{ at: [], field }]));
  return buildOf({ name: template.reference, kind: 'template', objects, unresolved });
}

/** Each object is a build of its own: a policy may name one twice, and only the fields that it cares about. */
function enforced({ spec, reference }: Manifest, skipped: Skipped[]): Build[] {
  const raw = spec.get('object-templates-raw');
  const isTemplated = raw.text?.includes('{{');
  if (isTemplated) skipped.push(skippedAt(raw, 'template'));
  const templates = [spec.get('object-templates'), ...isTemplated ? [] : documentsInText(raw)].flatMap(list => list.items());
  return templates
    .filter(template => template.get('complianceType').text?.toLowerCase() !== 'mustnothave')
    .flatMap(template => Manifest.at(template.get('objectDefinition')) ?? [])
    .map(object => buildOf({ name: reference, kind: 'template', objects: [object], unfinished: new Set([object]) }));
}
