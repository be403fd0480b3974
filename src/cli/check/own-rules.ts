import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Rule } from '../../checks/engine/rule';
import { InputError } from '../../document/error';
import { readText } from '../../document/text';
import { isRecord } from '../../kube/json';
import { show } from '../../kube/wording';
import { adaptRule, IRule } from '../../stack/custom-rule';

/** The rules that these modules export, singly or in lists, by name or as the default. */
export async function loadRules(files: readonly string[]): Promise<Rule[]> {
  const rules = new Map<string, Rule>();
  for (const file of new Set(files)) {
    const exported = new Set(rulesAmong(await load(file)));
    if (exported.size === 0) {
      throw new InputError({ file }, 'exports no rule', 'export an object with id, severity and check(), or a list of them');
    }
    for (const rule of [...exported].map(custom => adaptRule(custom, file))) {
      if (rules.has(rule.id)) throw new InputError({ file }, `exports a second rule with the id ${show(rule.id)}`, 'rename one of them');
      rules.set(rule.id, rule);
    }
  }
  return [...rules.values()];
}

async function load(file: string): Promise<unknown> {
  // For its errors, which say more than the module loader's.
  readText(file);
  try {
    return await requireOrImport(resolve(file));
  } catch (error) {
    const [reason] = String(error).split('\n');
    const fix = /\.[cm]?ts$/.test(file) ? 'compile it to JavaScript first' : 'correct the module, which must be JavaScript';
    throw new InputError({ file }, `cannot be loaded (${reason})`, fix);
  }
}

async function requireOrImport(path: string): Promise<unknown> {
  try {
    return createRequire(path)(path);
  } catch (error) {
    if (!isRecord(error) || !['ERR_REQUIRE_ESM', 'ERR_REQUIRE_ASYNC_MODULE'].includes(String(error.code))) throw error;
    return import(pathToFileURL(path).href);
  }
}

/** Anything with an `id` or a `check` is taken for a rule, so that one which lacks the other is refused and not overlooked. */
function rulesAmong(exported: unknown): IRule[] {
  const isRule = (value: unknown): value is IRule => isRecord(value) && ('id' in value || 'check' in value);
  const candidates = isRecord(exported) && !isRule(exported) ? Object.values(exported) : [exported];
  return candidates.flat().filter(isRule);
}
