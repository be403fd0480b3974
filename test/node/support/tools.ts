import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { STOCK_IMAGES } from '../../../src/cluster/images';
import { RELEASES } from '../../cluster/support/tools';
import { installFromConda } from '../../support/conda';
import { unpackFromDebian } from '../../support/debian';

const KUBELET = RELEASES['1.34'];
const [NODE_MAJOR] = STOCK_IMAGES.node.version.split('.');

/** What tuned.Dockerfile installs and what TuneD needs of their dependencies, which leaves out the D-Bus daemon. */
export const TUNED_PACKAGES = [
  'tuned', 'python3-minimal', 'python3.11-minimal', 'libpython3.11-minimal', 'libpython3.11-stdlib', 'python3-dbus', 'python3-gi',
  'python3-linux-procfs', 'python3-pyudev', 'python3-six', 'gir1.2-glib-2.0', 'libblkid1', 'libbz2-1.0', 'libc-bin', 'libc6', 'libcap2',
  'libdbus-1-3', 'libexpat1', 'libffi8', 'libgcrypt20', 'libgirepository-1.0-1', 'libglib2.0-0', 'libgpg-error0', 'liblz4-1', 'liblzma5',
  'libmount1', 'libpcre2-8-0', 'libselinux1', 'libssl3', 'libsystemd0', 'libudev1', 'libzstd1', 'zlib1g',
  'iproute2', 'libbpf1', 'libbsd0', 'libelf1', 'libmd0', 'libmnl0',
  'hdparm', 'linux-cpupower', 'linux-perf', 'libnuma1',
];

/** Fetches what the guest is made of. qemu, cpio, mke2fs and depmod must be on this machine. */
export function installNodeTools() {
  const dependencies = execFileSync('apt-cache', ['depends', 'linux-image-cloud-amd64'], { encoding: 'utf8' });
  const [kernel] = /linux-image-\d\S+/.exec(dependencies) ?? [];
  if (!kernel) throw new Error('Debian\'s cloud kernel is not in the package lists; run "apt-get update"');

  return {
    debian: unpackFromDebian('guest', [kernel, 'busybox-static', 'containerd', 'containernetworking-plugins', 'runc']),
    nodeExporter: join(unpackFromDebian('node-exporter', ['prometheus-node-exporter']), 'usr/bin/prometheus-node-exporter'),
    tuned: unpackFromDebian('tuned-with-tools', TUNED_PACKAGES),
    kubelet: join(installFromConda(`kubelet-${KUBELET}`, [`kubernetes-node=${KUBELET}`]), 'kubelet'),
    node: join(installFromConda(`node-${NODE_MAJOR}`, [`nodejs=${NODE_MAJOR}`]), 'node'),
  };
}

export type NodeTools = ReturnType<typeof installNodeTools>;
