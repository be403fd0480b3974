import { Checker } from './check/checker';
import { Settings } from './check/settings';
import { readRendered } from './gitops/tree';
import { printable } from './terminal';
import { problemOf } from '../checks/engine/rule';

/** What we use of the `ValidationContext` of cdk8s-cli. */
export interface ValidationContext {
  readonly manifests: readonly string[];
  readonly report: {
    addViolation(violation: {
      ruleName: string;
      recommendation: string;
      fix: string;
      violatingResources: Array<{ resourceName: string; manifestPath: string; locations: string[] }>;
    }): void;
    submit(status: 'success' | 'failure'): void;
  };
}

/** Checks the files that cdk8s has synthesized, and submits its report. */
export async function validateFiles({ manifests, report }: ValidationContext, settings: Settings): Promise<void> {
  const { findings, failed, unreadable } = (await Checker.with(settings)).check(manifests.map(file => readRendered(file)));
  if (unreadable.length > 0) throw unreadable[0];

  for (const finding of findings) {
    const { rule, severity, object, at, fix } = finding;
    report.addViolation({
      ruleName: `${severity} ${rule}`,
      recommendation: printable(`${object.reference}: ${problemOf(finding)}`),
      fix: printable(fix),
      violatingResources: [{
        // cdk8s finds the construct's path by this name.
        resourceName: printable(object.name),
        manifestPath: at.file ?? '',
        locations: [printable(`line ${at.line}: ${at.location || object.kind}`)],
      }],
    });
  }
  report.submit(failed ? 'failure' : 'success');
}
