import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { ModelCatalog } from '../../src/kepler';
import { kepler, podOf } from '../kepler/support';
import { tempFile, tempFolder } from '../support/synth';

const run = promisify(execFile);

describe('the download of the model', () => {
  /** Runs the init container's command with real Python, with a folder in place of its root. */
  const download = (baseUrl: string, root: string, collector = {}, flags = 'fpu', strategies?: object[]) => {
    const estimator = { catalog: ModelCatalog.builtIn(baseUrl), strategies };
    const daemonSet = kepler({ collector, estimator }).one('DaemonSet', 'kepler-estimator');
    writeFileSync(join(root, 'cpuinfo'), `flags : ${flags}\n`);
    const [{ command: [program, ...command], args }, { name }] = podOf(daemonSet).initContainers;
    expect(name).toBe('estimator');
    const script = command.map((part: string) => part.replace('/proc', root));
    return run(program, [...script, ...args.map((arg: string) => arg.replace(/^\//, `${root}/`))], { env: { PATH: process.env.PATH } });
  };

  test('fails the pod\'s start until it succeeds, and leaves the model where the estimator looks', async () => {
    const root = tempFolder();
    const model = join(root, 'mnt/download/rapl-sysfs/AbsPower');
    await run('python3', ['-m', 'zipfile', '-c', join(root, 'model.zip'), tempFile('{}', 'metadata.json')]);
    const archive = readFileSync(join(root, 'model.zip'));
    const answers = [undefined, 503, 'a login page', archive];
    const server = createServer((request, response) => {
      const answer = answers.shift();
      if (answer === undefined) request.destroy();
      else if (typeof answer === 'number') response.writeHead(answer).end();
      else response.end(answer);
    }).listen(0, '127.0.0.1');
    await once(server, 'listening');
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

    try {
      for (let failure = 0; failure < 3; failure++) {
        await expect(download(url, root)).rejects.toThrow();
        expect(existsSync(model)).toBe(false);
      }
      await download(url, root);
      expect(readFileSync(join(model, 'metadata.json'), 'utf8')).toBe('{}');
      // After a reboot it runs again, and the server would now hang up.
      await download(url, root);
    } finally {
      server.close();
    }
  }, 30_000);

  test('does not hold up a virtual machine, unless its model was chosen', async () => {
    const root = tempFolder();
    await download(`file://${root}/none`, root, {}, 'fpu hypervisor');
    await expect(download(`file://${root}/none`, root, {}, 'fpu hypervisor', [{ nodeType: 0 }])).rejects.toThrow(/No such file/);
  }, 30_000);

  test('does not hold up a node with a meter, unless the meter is off', async () => {
    const root = tempFolder();
    const zone = join(root, 'host/sys/class/powercap/intel-rapl:0');
    mkdirSync(zone, { recursive: true });
    writeFileSync(join(zone, 'energy_uj'), '1');
    await download(`file://${root}/none`, root);
    await expect(download(`file://${root}/none`, root, { disablePowerMeter: true })).rejects.toThrow(/No such file/);
  }, 30_000);
});
