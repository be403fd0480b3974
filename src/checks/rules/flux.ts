import { Rule, Severity } from '../engine/rule';

/** Only the command knows which objects a Flux Kustomization covers, and supplies the check. */
export const fluxSubstitution: Rule = {
  id: 'flux-substitution',
  severity: Severity.ERROR,
  why: 'With postBuild, Flux replaces every ${…} that it has no value for with nothing, also one meant for a collector or a script.',
};
