import { InvalidArgumentError, Option } from 'commander';

/** The program was started wrongly, so starting it again would not help. */
export class UsageError extends Error {
  public constructor(problem: string, fix: string) {
    super(`${problem}; ${fix}`);
  }
}

interface IntegerRange {
  readonly fallback: number;
  readonly minimum: number;
  readonly maximum: number;
}

export function integerOption(flag: string, help: string, { fallback, minimum, maximum }: IntegerRange): Option {
  return new Option(`${flag} <number>`, help).default(fallback).argParser(text => {
    if (/^\d+$/.test(text) && Number(text) >= minimum && Number(text) <= maximum) return Number(text);
    throw new InvalidArgumentError(`Use a whole number from ${minimum} to ${maximum}.`);
  });
}
