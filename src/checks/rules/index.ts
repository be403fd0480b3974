import { removedApi, unknownApi } from './api-versions';
import { fluxSubstitution } from './flux';
import { duplicateObject, invalidConfigMapKey, invalidLabel, invalidName, invalidReference, tooLarge, tooLargeToApply } from './metadata';
import { fieldTooNew } from './new-fields';
import { forbiddenEscalation, impossibleRestart, repeatedInPod, selectorMismatch, undeclaredVolume } from './pods';
import { invalidPort, unknownProbePort } from './ports';
import { extendedResource, invalidResource, requestAboveLimit, resourceUnit } from './resources';
import { schemaViolation } from './schema';
import { literalCredential, pastedCharacter } from './values';
import { Rule } from '../engine/rule';

/** The rules that hold for objects of every feature. */
export const coreRules: readonly Rule[] = [
  schemaViolation,
  unknownApi,
  removedApi,
  fieldTooNew,
  duplicateObject,
  invalidName,
  invalidLabel,
  invalidConfigMapKey,
  invalidReference,
  tooLarge,
  tooLargeToApply,
  selectorMismatch,
  undeclaredVolume,
  repeatedInPod,
  invalidResource,
  resourceUnit,
  requestAboveLimit,
  extendedResource,
  forbiddenEscalation,
  impossibleRestart,
  invalidPort,
  unknownProbePort,
  literalCredential,
  pastedCharacter,
  fluxSubstitution,
];
