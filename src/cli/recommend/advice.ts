import { InputError } from '../../document/error';
import { Recommendation } from '../../rightsizing/model/recommendation';
import { Progress } from '../output/progress';
import { Prometheus } from '../prometheus/client';
import { Period } from '../time';

export interface Question {
  readonly period: Period;
  readonly namespaces?: readonly string[];
  readonly cluster?: string;
  readonly lowerMemoryLimits: boolean;
}

export interface Advice extends Period {
  readonly recommendations: readonly Recommendation[];

  /** Whether the server left data out. */
  readonly partial: boolean;
  readonly notes: readonly string[];
}

export function buildAdvice(_prometheus: Prometheus, _question: Question, _progress: Progress): Promise<Advice> {
  return Promise.reject(new InputError({}, 'recommend cannot read history yet', 'use a later release'));
}
