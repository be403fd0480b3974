import { ApiObjectMetadata, ApiObjectProps } from 'cdk8s';
import { Construct } from 'constructs';
import { DEFERRED_ANNOTATION, OPERATOR_NAMESPACE } from './model/operator';
import { expectProfileName } from './profile-text';
import { TunedDeferral } from './props';
import { recommendationsOf } from './recommendation';
import { Identity } from '../cluster/identity';
import { expectMap, expectOneOf, expectText } from '../document/expect';
import { Field } from '../kube/field';
import { apiVersionOf } from '../kube/kinds';

/** The metadata in the props over the given one. The chart's namespace never applies, since the operator watches only its own. */
export function metadataOf(given: Field, base: ApiObjectMetadata = {}): ApiObjectMetadata {
  const own = (expectMap(given.get('metadata'))?.value ?? {}) as ApiObjectMetadata;
  const deferred = expectOneOf(given.get('deferred'), Object.values(TunedDeferral));
  return {
    ...base,
    ...own,
    name: own.name ?? base.name,
    namespace: own.namespace ?? (base.namespace || OPERATOR_NAMESPACE),
    labels: { ...base.labels, ...own.labels },
    annotations: { ...base.annotations, ...own.annotations, ...deferred && { [DEFERRED_ANNOTATION]: deferred } },
  };
}

/** Checks the metadata, and gives the names that derive from it. */
export function identityOf(owner: Construct, metadata: ApiObjectMetadata): Identity {
  return new Identity(owner, { application: 'tuned', metadata, anyObjectName: true });
}

/** A Tuned that defines one profile, and recommends it as the props say. */
export function singleProfileTuned(identity: Identity, given: Field, textFor: (profileName: string) => string): ApiObjectProps {
  const name = expectProfileName(given.get('profileName'), expectText(given.get('profileName')) ?? identity.name);
  return {
    apiVersion: apiVersionOf('Tuned'),
    kind: 'Tuned',
    metadata: identity.metadata('profile', { name: identity.name }),
    spec: { profile: [{ name, data: textFor(name) }], recommend: recommendationsOf(given, name, identity.nameFor()) },
  };
}
