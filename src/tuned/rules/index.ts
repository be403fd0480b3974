import * as dialect from './dialect';
import * as hypershift from './hypershift';
import * as includes from './includes';
import * as inheritance from './inheritance';
import * as match from './match';
import * as names from './names';
import * as nodeTuning from './node-tuning';
import * as objects from './objects';
import * as plugins from './plugins';
import * as pools from './pools';
import * as priorities from './priorities';
import * as switchedJobs from './switched-jobs';
import * as switchedProfiles from './switched-profiles';
import * as sysctl from './sysctl';
import * as values from './values';
import * as variables from './variables';
import { Rule } from '../../checks/engine/rule';
import { compareText } from '../../kube/json';

/** Each of these files exports rules and nothing else. */
const FILES: ReadonlyArray<Record<string, Rule>> = [
  objects, names, dialect, plugins, values, sysctl, variables, includes, inheritance, match, priorities, pools, hypershift,
  nodeTuning, switchedProfiles, switchedJobs,
];

export const tunedRules: readonly Rule[] = FILES.flatMap(file => Object.values(file).sort((a, b) => compareText(a.id, b.id)));
