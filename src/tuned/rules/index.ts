import {
  commentInValue, continuationLine, defaultSection, duplicateKey, iniSyntax, misreadSwitch, textAfterHeader, valueCutShort,
} from './dialect';
import { hostedDelivery, hostedSchema, ignoredWhenHosted } from './hypershift';
import { absentInclude, absentRecommendation, baseMissing, includeCycle, includeSyntax } from './includes';
import { notInherited, replacedSection, starvedInstance } from './inheritance';
import { emptyValue, invalidNestedMatch, matchBesidePool, matchesEveryNode, matchesNoNode, podMatch, widenedMatch } from './match';
import { conflictingProfiles, profileName, reservedName, shadowedStockProfile } from './names';
import { ignoredManagementState, invalidDeferral, operatorTooOld, wrongNamespace } from './objects';
import { sysfsPath, unknownOption, unknownPlugin, unsupportedByOperator } from './plugins';
import { bootWithoutPool, missingOnRealTimeKernel, noSuchPool, overriddenByHost } from './pools';
import { shadowedPriority, tiedPriority } from './priorities';
import { switchElsewhere, switchWithNodeName, undeclaredSwitch, unreadableOrders } from './switched-jobs';
import { switchNeedsReboot, switchWithoutEffect, switchWithoutReturn } from './switched-profiles';
import { sysctlKey, sysctlValue, unknownSysctl } from './sysctl';
import { invalidValue } from './values';
import { invalidExpansion, undefinedVariable, variableName } from './variables';
import { Rule } from '../../checks/engine/rule';

export const tunedRules: readonly Rule[] = [
  wrongNamespace,
  ignoredManagementState,
  invalidDeferral,
  operatorTooOld,
  profileName,
  conflictingProfiles,
  shadowedStockProfile,
  reservedName,
  iniSyntax,
  textAfterHeader,
  continuationLine,
  valueCutShort,
  commentInValue,
  duplicateKey,
  defaultSection,
  misreadSwitch,
  unknownPlugin,
  unknownOption,
  invalidValue,
  sysfsPath,
  unsupportedByOperator,
  sysctlKey,
  unknownSysctl,
  sysctlValue,
  variableName,
  invalidExpansion,
  undefinedVariable,
  includeSyntax,
  absentInclude,
  absentRecommendation,
  includeCycle,
  baseMissing,
  replacedSection,
  notInherited,
  starvedInstance,
  invalidNestedMatch,
  matchesEveryNode,
  widenedMatch,
  matchBesidePool,
  matchesNoNode,
  emptyValue,
  podMatch,
  shadowedPriority,
  tiedPriority,
  bootWithoutPool,
  noSuchPool,
  missingOnRealTimeKernel,
  overriddenByHost,
  hostedDelivery,
  hostedSchema,
  ignoredWhenHosted,
  switchNeedsReboot,
  switchWithoutEffect,
  switchWithoutReturn,
  switchWithNodeName,
  switchElsewhere,
  undeclaredSwitch,
  unreadableOrders,
];
