import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { checkAsJson } from './support';

const TREES_DIR = join(__dirname, 'trees');

/** Tests that small repositories draw exactly the errors that they list. They are model-written and model-labelled. */
export function testTrees(isWanted: (name: string) => boolean = () => true) {
  test.each(readdirSync(TREES_DIR).filter(isWanted))('the tree %s', async name => {
    const { errors } = JSON.parse(readFileSync(join(TREES_DIR, name, 'expect.json'), 'utf8')) as { errors: any[] };
    const { findings, exitCode } = await checkAsJson(join(TREES_DIR, name, 'repo'));
    expect(findings.map(({ severity, file, field, message }) => ({ severity, file, text: `${field} ${message}` }))).toEqual(
      errors.map(({ file, mentions }) =>
        ({ severity: 'error', file: expect.stringContaining(file), text: expect.stringContaining(mentions) })),
    );
    expect(exitCode).toBe(errors.length > 0 ? 1 : 0);
  });
}
