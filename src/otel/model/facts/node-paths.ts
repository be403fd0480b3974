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

/** Whether a path is a folder, or lies below it. */
export function isWithin(path: string, folder: string): boolean {
  return posix.join(path, '/').startsWith(posix.join(folder, '/'));
}
