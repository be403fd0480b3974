import { posix } from 'node:path';
import { Component } from './components';
import { hasExpansion } from './expansion';
import { Field } from '../../../kube/field';

export const POD_LOGS = '/var/log/pods';

/** A pattern of a `file_log` receiver. */
export interface LogPattern {
  readonly at: Field;

  /** The deepest folder that holds all that it matches. */
  readonly folder: string;
}

/** The patterns of a `file_log` receiver that the config shows in full. */
export function logPatternsOf({ body }: Component): LogPattern[] {
  return body.get('include').items().flatMap(at => {
    if (!at.text?.startsWith('/') || hasExpansion(at.text)) return [];
    return [{ at, folder: posix.dirname(posix.normalize(at.text.replace(/[*?[{].*/s, '*'))) }];
  });
}

/** The pattern for the logs of one container in a workload's pods. Kubernetes cuts a pod's prefix to 58 characters. */
export function containerLogs(namespace: string, workload: string, container: string): string {
  return `${POD_LOGS}/${namespace}_${`${workload}-`.slice(0, 58)}*/${container}/*.log`;
}

/** Whether a path is a folder, or lies below it. */
export function isWithin(path: string, folder: string): boolean {
  return posix.join(path, '/').startsWith(posix.join(folder, '/'));
}
