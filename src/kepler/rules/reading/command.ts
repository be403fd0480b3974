import { posix } from 'node:path';
import { simpleCommands } from './shell';
import { Environment } from '../../../checks/views/containers';
import { Field } from '../../../kube/field';

/** A word of a command line, after Kubernetes has put in the variables that the manifests show. */
export interface Word {
  readonly text: string;

  /** The item of `command` or `args` that holds it. */
  readonly at: Field;

  /** Whether part of it is known only at run time. */
  readonly dynamic: boolean;
}

/** What a container runs. */
export interface CommandLine {
  /** Each command, from its program on: one, or those of a script. */
  readonly commands: ReadonlyArray<readonly Word[]>;

  /** The text that a shell runs. */
  readonly script?: Word;

  /** Words after a script, which the shell passes to no program. */
  readonly swallowed: readonly Word[];

  /** The references to variables that the container does not have, which Kubernetes leaves as they are. */
  readonly unresolved: ReadonlyArray<{ readonly name: string; readonly at: Field }>;
}

const SHELL = /^(?:ba|da|a|z)?sh$/;

export function commandLineOf(container: Field, entrypoint: readonly string[], environment: Environment): CommandLine {
  const unresolved: Array<{ name: string; at: Field }> = [];
  const expand = (at: Field): Word => {
    let dynamic = false;
    const text = (at.scalar ?? '').replace(/\$\$|\$\(([-.\w]+)\)/g, (reference, name?: string) => {
      if (name === undefined) return '$';
      const variable = environment.variables.get(name);
      if (!variable && environment.unknownSources.length === 0) unresolved.push({ name, at });
      dynamic ||= variable?.value === undefined;
      return variable?.value ?? reference;
    });
    return { text, at, dynamic };
  };

  const command = container.get('command').items().map(expand);
  const start = command.length > 0 ? command : entrypoint.map(text => ({ text, at: container.get('command'), dynamic: false }));
  const words = [...start, ...container.get('args').items().map(expand)];
  const position = scriptPosition(words);
  if (position === undefined) return { commands: [words], swallowed: [], unresolved };

  const script = words[position];
  // The word after the script is its $0.
  const passed = words.slice(position + 2);
  return {
    commands: simpleCommands(script.text)
      .map(each => each.flatMap(({ text, expands }) => text === '$@' ? passed : [{ text, at: script.at, dynamic: expands }])),
    script,
    swallowed: /\$\{?[@*\d]/.test(script.text) ? [] : words.slice(position + 1),
    // In a script, `$(hostname)` is the shell's own syntax.
    unresolved: unresolved.filter(({ name }) => name === name.toUpperCase()),
  };
}

/** The name of the program that a command runs, and its arguments. Python's scripts and modules count as programs. */
export function programIn(command: readonly Word[]): { name: string; args: readonly Word[] } | undefined {
  const isLauncher = ({ text }: Word): boolean => /^(?:python[\d.]*|tini|dumb-init|env|-.*|\w+=.*)$/.test(posix.basename(text));
  const position = command.findIndex(word => !isLauncher(word));
  if (position < 0) return undefined;
  const name = posix.basename(command[position].text).replace(/\.py$/, '').replace(/^kepler_model\..*\./, '').replaceAll('_', '-');
  return { name, args: command.slice(position + 1) };
}

function scriptPosition(words: readonly Word[]): number | undefined {
  if (!SHELL.test(posix.basename(words[0]?.text ?? ''))) return undefined;
  const option = words.findIndex(({ text }) => /^-[a-z]+$/.test(text) && text.includes('c'));
  const position = words.findIndex(({ text }, index) => index > option && !text.startsWith('-'));
  return option > 0 && position > 0 ? position : undefined;
}
