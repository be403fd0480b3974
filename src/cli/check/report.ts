import { Finding, Severity } from '../../checks/engine/rule';
import { unusedSuppression } from '../../checks/engine/suppressions';
import { InputError } from '../../document/error';
import { groupBy } from '../../kube/json';
import { Build, Skipped } from '../gitops/build';
import { realPath } from '../gitops/walk';

/** Warnings with the same words are told one by one up to this many. */
const MOST_REPEATS = 3;

export interface Report {
  readonly findings: readonly Reported[];

  /** Whether there is an error or, when strict, any finding. */
  readonly failed: boolean;
  readonly builds: readonly Build[];
  readonly objects: number;

  /** How many of the objects are of kinds that our rules know only by their API version. */
  readonly withoutRules: number;

  /** Collector configs without a pod: bare files, lone ConfigMaps and Helm values. */
  readonly configs: number;

  /** Whether nothing at all was judged. */
  readonly isEmpty: boolean;
  readonly skipped: readonly Skipped[];

  /** Input that could not be checked. */
  readonly unreadable: readonly InputError[];
}

export interface Reported extends Finding {
  /** The names of the builds that have it. Loose files are none. */
  readonly builds: readonly string[];
}

export interface Judged {
  readonly build: Build;
  readonly findings: readonly Finding[];
  readonly configs: number;
}

/** A fault in a base is in each of its overlays, where names and so the wording may differ. */
export function onceEach(judged: readonly Judged[]): Reported[] {
  const sightings = judged.flatMap(({ build, findings }) => [...groupBy(findings, placeOf)]
    .flatMap(([place, same]) => same.map((finding, index) => ({ key: `${index} ${place}`, finding, build }))));

  return [...groupBy(sightings, ({ key }) => key).values()].flatMap(same => {
    const [{ finding }] = same;
    // A suppression in a base is needed as long as one overlay needs it.
    const holders = (): number => judged.filter(({ build }) => build.files.has(realPath(finding.at.file ?? ''))).length;
    if (finding.rule === unusedSuppression.id && same.length < holders()) return [];
    return { ...finding, builds: [...new Set(same.flatMap(({ build }) => build.kind === 'files' ? [] : build.name))] };
  });
}

/** The findings, each with the warnings that would only repeat it. */
export function folded(findings: readonly Reported[]): Array<[Reported, ...Reported[]]> {
  const wordsOf = ({ rule, message, fix }: Reported): string => JSON.stringify([rule, message, fix]);
  const warnings = groupBy(findings.filter(({ severity }) => severity === Severity.WARNING), wordsOf);
  return findings.flatMap((finding): Array<[Reported, ...Reported[]]> => {
    const same = finding.severity === Severity.WARNING ? warnings.get(wordsOf(finding)) ?? [] : [];
    if (same.length <= MOST_REPEATS) return [[finding]];
    return same[0] === finding ? [[finding, ...same.slice(1)]] : [];
  });
}

function placeOf({ rule, severity, at }: Finding): string {
  return JSON.stringify([rule, severity, realPath(at.file ?? ''), at.line, at.location.replace(/\[\d+\]/g, '')]);
}
