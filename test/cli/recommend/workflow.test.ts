// The example workflow's last step, with real git and a double of gh.
import { execFileSync } from 'node:child_process';
import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { parse } from 'yaml';
import { folderWith } from '../support';

const workflow = parse(readFileSync(join(__dirname, '../../../examples/weekly-sizes/workflow.yml'), 'utf8'));

test.each([
  ['opens a pull request', true, '', 'pr create'],
  ['updates the open one', true, '7', 'pr edit 7'],
  ['closes one that is no longer needed', false, '7', 'pr close 7'],
  ['does nothing without a change', false, '', 'pr list'],
])('the weekly workflow %s', (_name, hasChange, open, lastCall) => {
  const folder = folderWith({
    'bin/gh': `#!/bin/sh\necho "$*" > "$RUNNER_TEMP/call"\n[ "$2" != list ] || echo ${open}\n`,
    'clone/clusters/prod/web.yaml': 'a: 1\n',
  });
  chmodSync(join(folder, 'bin/gh'), 0o755);
  const env = { ...workflow.env, HOME: folder, RUNNER_TEMP: folder, PATH: `${join(folder, 'bin')}${delimiter}${process.env.PATH}` };
  const shell = (script: string) => execFileSync('bash', ['-ec', script], { cwd: join(folder, 'clone'), env, stdio: 'pipe' }).toString();
  shell(`git init -q --bare ../origin; git init -q; git remote add origin ../origin
    git add .; git -c user.name=test -c user.email=test@example.org commit -m first`);
  if (hasChange) writeFileSync(join(folder, 'clone/clusters/prod/sizes.yaml'), 'workloadSizes:\n');

  shell(workflow.jobs.recommend.steps.at(-1).run);
  expect(readFileSync(join(folder, 'call'), 'utf8')).toMatch(new RegExp(`^${lastCall} `));
  expect(shell('git -C ../origin log --all --format= --name-only').includes('clusters/prod/sizes.yaml')).toBe(hasChange);
}, 60_000);
