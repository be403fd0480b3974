import { isAbsolute, relative, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Report } from './report';
import { linesOf } from './summary';
import { Place } from '../../document/error';
import { ALL_RULES } from '../../stack/rules';
import { REASONS } from '../gitops/build';
import { repositoryOf } from '../gitops/files';
import { realPath } from '../gitops/walk';

/** SARIF 2.1.0, for code scanning. What was not judged is among the notifications. */
export function asSarif({ findings, skipped, unreadable, isEmpty }: Report): object {
  const ids = [...new Set(findings.map(({ rule }) => rule))];
  const rules = ids.map(id => ({ id, shortDescription: { text: ALL_RULES.find(rule => rule.id === id)?.why ?? id } }));
  const results = findings.map(finding => ({
    ruleId: finding.rule,
    ruleIndex: ids.indexOf(finding.rule),
    level: finding.severity,
    ...noteOf(linesOf(finding).join('\n'), finding.at),
  }));
  const toolExecutionNotifications = [
    ...unreadable.map(({ place, problem, fix }) => ({ level: 'error', ...noteOf(`The file ${problem}; ${fix}`, place) })),
    ...skipped.map(each =>
      ({ level: 'note', ...noteOf(`Not judged: ${REASONS[each.reason]}${each.detail ? ` (${each.detail})` : ''}`, each) })),
  ];
  const invocations = [{ executionSuccessful: unreadable.length === 0 && !isEmpty, toolExecutionNotifications }];
  return { version: '2.1.0', runs: [{ tool: { driver: { name: 'cdk8s-efficiency', rules } }, results, invocations }] };
}

function noteOf(text: string, { file = '', line }: Place): object {
  const physicalLocation = { artifactLocation: { uri: uriOf(file) }, region: line ? { startLine: line } : undefined };
  return { message: { text }, locations: [{ physicalLocation }] };
}

/** Code scanning looks for a file from the top of the repository. */
function uriOf(file: string): string {
  const path = relative(repositoryOf(file) ?? realPath('.'), realPath(file));
  if (isAbsolute(path) || path.startsWith(`..${sep}`)) return pathToFileURL(file).href;
  return path.split(sep).map(encodeURIComponent).join('/');
}
