import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { cpSync, readFileSync, symlinkSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { copy, copyPrograms, put } from './files';
import { NodeTools, TUNED_PACKAGES } from './tools';
import { STOCK_IMAGES, stockReference } from '../../../src/cluster/images';
import { AgentImage } from '../../../src/workload/agent-image';

export const AGENT_IMAGE = 'localhost/efficiency-agents:test';
export const BUSYBOX_IMAGE = 'localhost/busybox:test';
export const NODE_EXPORTER_IMAGE = 'localhost/node-exporter:test';
export const SANDBOX_IMAGE = 'localhost/sandbox:test';
export const TUNED_IMAGE = 'localhost/tuned:test';

interface Image {
  readonly layers: string[];
  readonly config: Record<string, unknown>;
}

/**
 * Writes an archive of the images that the guest needs, since none can be pulled.
 *
 * The stock Node image is a double: conda-forge's build of the same major release, under the stock image's name.
 * Ours are our Dockerfiles applied to it.
 */
export function writeImageArchive(tools: NodeTools, folder: string, archive: string) {
  const layer = (name: string, fill: (root: string) => void) => {
    fill(join(folder, name));
    execFileSync('tar', ['-C', name, '-cf', `${name}.tar`, '.'], { cwd: folder });
    return `${name}.tar`;
  };
  const busybox = layer('busybox', root => {
    copy(join(tools.debian, 'bin/busybox'), join(root, 'bin/busybox'));
    for (const applet of ['dd', 'mkfifo', 'sh', 'sleep']) symlinkSync('busybox', join(root, 'bin', applet));
  });
  const node = layer('node', root => {
    copyPrograms(root, dirname(tools.node), [tools.node]);
    // It finds its libraries from where it stands, so it stays there.
    symlinkSync(tools.node, join(root, 'node'));
  });
  const nodeExporter = layer('node-exporter', root => copyPrograms(root, 'bin', [tools.nodeExporter]));

  const stock = { layers: [node], config: { Env: ['PATH=/:/usr/bin:/bin'] } };
  const images: Record<string, Image> = {
    [SANDBOX_IMAGE]: { layers: [busybox], config: { Cmd: ['/bin/sleep', '1000000'] } },
    [BUSYBOX_IMAGE]: { layers: [busybox], config: { Env: ['PATH=/bin'] } },
    [NODE_EXPORTER_IMAGE]: { layers: [nodeExporter], config: { Entrypoint: ['/bin/prometheus-node-exporter'] } },
    [stockReference(STOCK_IMAGES.node)]: stock,
  };
  const bases = { ...images, [stockReference(STOCK_IMAGES.node).replace(/alpine.*/, 'bookworm-slim')]: stock };
  images[AGENT_IMAGE] = applyDockerfile('Dockerfile', bases, layer, tools);
  images[TUNED_IMAGE] = applyDockerfile('tuned.Dockerfile', bases, layer, tools);

  const digestOf = (file: string) => `sha256:${createHash('sha256').update(readFileSync(join(folder, file))).digest('hex')}`;
  const manifest = Object.entries(images).map(([name, { layers, config }], index) => {
    const rootfs = { type: 'layers', diff_ids: layers.map(digestOf) };
    put(join(folder, `${index}.json`), JSON.stringify({ architecture: 'amd64', os: 'linux', config, rootfs }));
    return { Config: `${index}.json`, RepoTags: [name], Layers: layers };
  });
  put(join(folder, 'manifest.json'), JSON.stringify(manifest));
  const files = new Set(manifest.flatMap(({ Config, Layers }) => [Config, ...Layers]));
  execFileSync('tar', ['-cf', archive, 'manifest.json', ...files], { cwd: folder });
}

/** What `apt-get install tuned` leaves: the files, the linker's cache, and bytecode, which would take the guest minutes to compile. */
function installTuned(command: string, tools: NodeTools, root: string) {
  const packages = /apt-get install (?:--\S+ )*([^&]+) &&/.exec(command)![1].split(' ');
  const missing = packages.filter(name => !TUNED_PACKAGES.includes(name));
  if (missing.length > 0) throw new Error(`add ${missing.join(', ')} to TUNED_PACKAGES`);
  const unneeded = /\/(usr\/share\/(doc|locale|man)|gconv|bin\/perf)$/;
  cpSync(tools.tuned, root, { recursive: true, verbatimSymlinks: true, filter: path => !unneeded.test(path) });
  execFileSync(join(root, 'sbin/ldconfig'), ['-r', root]);
  // This only imports TuneD. It never runs outside the guest.
  const plugins = ['cpu', 'disk', 'net', 'scheduler', 'sysctl', 'sysfs', 'vm'].map(name => `tuned.plugins.plugin_${name}`);
  const imports = `import ctypes, fcntl, json, pathlib, pickle, shutil, tuned.daemon, ${plugins.join()}`;
  execFileSync('unshare', ['--root', root, '/usr/bin/python3', '-I', '-c', imports]);
}

/** A double of `docker build`, for the instructions that our Dockerfiles use. */
function applyDockerfile(
  dockerfile: string,
  bases: Record<string, Image>,
  layer: (name: string, fill: (root: string) => void) => string,
  tools: NodeTools,
) {
  const lines = readFileSync(join(AgentImage.directory, dockerfile), 'utf8').split('\n').filter(line => /^[A-Z]/.test(line));
  return lines.reduce<Image>(({ layers, config }, line, index) => {
    const [instruction, ...words] = line.split(' ');
    switch (instruction) {
      case 'FROM': return bases[words[0]];
      case 'USER': return { layers, config: { ...config, User: words[0] } };
      case 'ENTRYPOINT': return { layers, config: { ...config, Entrypoint: JSON.parse(words.join(' ')) } };
      case 'RUN': return { config, layers: [...layers, layer('tuned', root => installTuned(line, tools, root))] };
      case 'COPY': return {
        config,
        layers: [...layers, layer(`${dockerfile}-${index}`, root => {
          for (const file of words.slice(0, -1)) copy(join(AgentImage.directory, file), join(root, words.at(-1)!, basename(file)));
        })],
      };
      default: throw new Error(`this double of docker build does not know ${instruction}`);
    }
  }, { layers: [], config: {} });
}
