import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { STOCK_IMAGES } from '../../../src/cluster/images';
import { RELEASES } from '../../cluster/support/tools';
import { installFromConda } from '../../support/conda';
import { unpackFromDebian } from '../../support/debian';

const KUBELET = RELEASES['1.34'];
const [NODE_MAJOR] = STOCK_IMAGES.node.version.split('.');

/** Fetches what the guest is made of. qemu, cpio, mke2fs and depmod must be on this machine. */
export function installNodeTools() {
  const dependencies = execFileSync('apt-cache', ['depends', 'linux-image-cloud-amd64'], { encoding: 'utf8' });
  const [kernel] = /linux-image-\d\S+/.exec(dependencies) ?? [];
  if (!kernel) throw new Error('Debian\'s cloud kernel is not in the package lists; run "apt-get update"');

  return {
    debian: unpackFromDebian('guest', [kernel, 'busybox-static', 'containerd', 'containernetworking-plugins', 'runc']),
    nodeExporter: join(unpackFromDebian('node-exporter', ['prometheus-node-exporter']), 'usr/bin/prometheus-node-exporter'),
    kubelet: join(installFromConda(`kubelet-${KUBELET}`, [`kubernetes-node=${KUBELET}`]), 'kubelet'),
    node: join(installFromConda(`node-${NODE_MAJOR}`, [`nodejs=${NODE_MAJOR}`]), 'node'),
  };
}

export type NodeTools = ReturnType<typeof installNodeTools>;
