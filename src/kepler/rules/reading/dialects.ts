import { Version } from '../../../kube/version';
import {
  ESTIMATOR, COLLECTOR_RELEASES, MODEL_SERVER, MODEL_SERVER_VERSION, ONLINE_TRAINER, Release, releaseOf, POWER_MONITOR,
} from '../../model/releases';

/** `collector` is the eBPF collector up to 0.9, and `monitor` the power monitor. */
export type Role = 'collector' | 'monitor' | 'estimator' | 'model-server' | 'online-trainer';

const [OLDEST, ...LATER] = COLLECTOR_RELEASES;
const NEWEST_COLLECTOR = LATER[LATER.length - 1];

const PYTHON_DIALECTS = { 'estimator': ESTIMATOR, 'model-server': MODEL_SERVER, 'online-trainer': ONLINE_TRAINER };

/** It has the flags of the release before it, and the keys of the one after. */
const V0_7_11: Release = { ...LATER[0], version: '0.7.11', flags: OLDEST.flags, overwrittenByFlag: new Map() };

/** The keys and flags that the power monitor gained after its first release. */
const ADDITIONS: ReadonlyArray<[prefix: string, since: string]> = [
  ['experimental.platform.', '0.11.0'],
  ['experimental.hwmon.', '0.11.4'],
  ['experimental.gpu.', '0.11.4'],
  ['kube.podInformer.', '0.11.4'],
];

/** The release of the power monitor that brought a key or a flag, unless it was there from the start. */
export function addedIn(name: string): string | undefined {
  return ADDITIONS.find(([prefix]) => `${name}.`.startsWith(prefix))?.[1];
}

/** What a program reads. When its release is not one that we know, the nearest stands in and `certain` is false. */
export function dialectOf(role: Role, version: Version | undefined): { dialect: Release; certain: boolean } {
  if (role === 'monitor') {
    const has = (name: string): boolean => version?.atLeast(addedIn(name) ?? version) ?? true;
    const { keys, flags } = POWER_MONITOR;
    const dialect = { ...POWER_MONITOR, keys: new Set([...keys].filter(has)), flags: new Set([...flags].filter(has)) };
    return { dialect, certain: version !== undefined && version.compare(POWER_MONITOR.version) <= 0 };
  }
  if (role === 'collector') {
    const known = version && (version.compare(V0_7_11.version) === 0 ? V0_7_11 : releaseOf(version));
    return { dialect: known ?? (version?.before(OLDEST.version) ? OLDEST : NEWEST_COLLECTOR), certain: known !== undefined };
  }
  const exceptions = { overwrittenByFlag: new Map<string, string>(), withoutEffect: new Set<string>() };
  const dialect = { ...PYTHON_DIALECTS[role], ...exceptions, version: MODEL_SERVER_VERSION };
  return { dialect, certain: version?.compare(dialect.version) === 0 };
}
