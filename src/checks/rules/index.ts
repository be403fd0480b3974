import { removedApi, unknownApi } from './api-versions';
import { duplicateObject, invalidConfigMapKey, invalidLabel, invalidName, tooLarge } from './metadata';
import { fieldTooNew } from './new-fields';
import { forbiddenEscalation, repeatedInPod, selectorMismatch, undeclaredVolume } from './pods';
import { invalidPort, unknownProbePort } from './ports';
import { invalidResource, requestAboveLimit } from './resources';
import { schemaViolation } from './schema';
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
  tooLarge,
  selectorMismatch,
  undeclaredVolume,
  repeatedInPod,
  invalidResource,
  requestAboveLimit,
  forbiddenEscalation,
  invalidPort,
  unknownProbePort,
];
