import { execFileSync, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { cpSync, existsSync, mkdirSync, openSync, readdirSync, readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { basename, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { copy, copyPrograms, put } from './files';
import { endRunIfFrozen } from './freeze';
import { SANDBOX_IMAGE, writeImageArchive } from './images';
import { installNodeTools, NodeTools } from './tools';
import { api, CLUSTER_DIR, eventually } from '../../cluster/support/cluster';

export const GUEST_NODE = 'guest';

// Addresses inside the run's own network namespace.
const HOST_ADDRESS = '10.0.2.2';
export const GUEST_ADDRESS = '10.0.2.15';
const POD_NETWORK = '10.88.0.0/24';
const SHELL_PORT = 2323;

/** In the order in which they must load. */
const DISK_MODULES = ['virtio_ring', 'virtio', 'virtio_pci_legacy_dev', 'virtio_pci_modern_dev', 'virtio_pci', 'virtio_blk'];

const MOUNT_ROOT_DISK = `#!/bin/busybox sh
/bin/busybox --install -s /bin
mount -t devtmpfs none /dev
${DISK_MODULES.map(module => `insmod /${module}.ko`).join('\n')}
while [ ! -b /dev/vda ]; do sleep 0.1; done
mount -t ext4 /dev/vda /disk
exec switch_root /disk /init
`;

const RUN_KUBELET = `#!/bin/busybox sh
/bin/busybox --install -s /bin
export PATH=/bin
for entry in proc:/proc sysfs:/sys devtmpfs:/dev devpts:/dev/pts tmpfs:/dev/shm tmpfs:/run tmpfs:/tmp; do
  mkdir -p "\${entry#*:}" && mount -t "\${entry%:*}" none "\${entry#*:}"
done
# With the options that systemd uses.
mount -t cgroup2 -o nsdelegate,memory_recursiveprot none /sys/fs/cgroup
mount --make-rshared /
mkdir -p /var/log && ln -s /run /var/run
modprobe -a virtio_net overlay bridge veth
hostname ${GUEST_NODE}
ip link set lo up && ip link set eth0 up
ip address add ${GUEST_ADDRESS}/24 dev eth0 && ip route add default via ${HOST_ADDRESS}
# As on a real node, the daemons share one cgroup, so that their threads do not crowd out the pods.
mkdir /sys/fs/cgroup/system && echo $$ >/sys/fs/cgroup/system/cgroup.procs
# The kernel rewrites its own code when a controller is first used, which can hang an emulated CPU that runs it meanwhile.
echo +cpu +cpuset +memory >/sys/fs/cgroup/cgroup.subtree_control
mkdir /sys/fs/cgroup/first && echo 100000 >/sys/fs/cgroup/first/cpu.max
echo 1 >/sys/devices/system/cpu/cpu1/online
while sleep 5; do echo heartbeat; done &
nc -ll -p ${SHELL_PORT} -e /bin/sh &
containerd >/var/log/containerd.log 2>&1 &
while [ ! -S /run/containerd/containerd.sock ]; do sleep 0.5; done
ctr --namespace k8s.io images import /images.tar
exec kubelet --config=/etc/kubelet.json --kubeconfig=/etc/kubeconfig --node-ip=${GUEST_ADDRESS}
`;

const GUEST_FILES = {
  'etc/hosts': '127.0.0.1 localhost\n',
  'etc/passwd': 'root:x:0:0::/:/bin/sh\n',
  'etc/resolv.conf': '',
  'etc/containerd/config.toml': `version = 2\n[plugins."io.containerd.grpc.v1.cri"]\nsandbox_image = "${SANDBOX_IMAGE}"\n`,
  'etc/cni/net.d/pods.conf': JSON.stringify({
    cniVersion: '0.4.0',
    name: 'pods',
    type: 'bridge',
    isGateway: true,
    ipam: { type: 'host-local', subnet: POD_NETWORK, routes: [{ dst: '0.0.0.0/0' }] },
  }),
  'etc/kubelet.json': JSON.stringify({
    apiVersion: 'kubelet.config.k8s.io/v1beta1',
    kind: 'KubeletConfiguration',
    cgroupDriver: 'cgroupfs',
    makeIPTablesUtilChains: false,
    authentication: { anonymous: { enabled: true }, webhook: { enabled: false } },
    authorization: { mode: 'AlwaysAllow' },
    evictionHard: { 'memory.available': '50Mi' },
    // An image that is collected could not be pulled again.
    imageGCHighThresholdPercent: 100,
  }),
};

/**
 * Waits for an emulated machine with containerd and a kubelet, which on the host would change its kernel settings and cgroups.
 *
 * The first test file boots it, the others share it, and it ends with the run's process namespace.
 */
export async function ensureGuest() {
  const folder = join(CLUSTER_DIR, 'guest');
  const logFile = join(folder, 'console.log');
  if (!existsSync(logFile)) boot(folder, logFile);
  endRunIfFrozen(logFile);
  try {
    await eventually(async () => {
      const { status } = await api('GET', `/api/v1/nodes/${GUEST_NODE}`);
      expect(status.conditions).toContainEqual(expect.objectContaining({ type: 'Ready', status: 'True' }));
    }, 480);
  } catch (cause) {
    throw new Error(`the guest did not become ready:\n${readFileSync(logFile, 'utf8').slice(-4000)}`, { cause });
  }
}

/** Runs a line of shell as root in the guest, and returns its output. */
export async function inGuest(command: string) {
  const socket = connect(SHELL_PORT, GUEST_ADDRESS);
  socket.write(`(set -e; ${command}) </dev/null 2>&1; echo "exit $?"; exit\n`);
  const output = await text(socket);
  if (!output.endsWith('exit 0\n')) throw new Error(`"${command}" failed in the guest:\n${output}`);
  return output.slice(0, -'exit 0\n'.length);
}

function boot(folder: string, logFile: string) {
  const tools = installNodeTools();
  const [release] = readdirSync(join(tools.debian, 'lib/modules'));
  buildDisk(tools, folder, release);
  buildInitrd(tools, folder, release);

  const ip = (command: string) => execFileSync('ip', command.split(' '));
  ip('tuntap add tap0 mode tap');
  ip(`address add ${HOST_ADDRESS}/24 dev tap0`);
  ip('link set tap0 up');
  ip(`route add ${POD_NETWORK} via ${GUEST_ADDRESS}`);

  const log = openSync(logFile, 'w');
  spawn('qemu-system-x86_64', [
    '-accel', 'tcg,thread=multi', '-cpu', 'max', '-smp', '2', '-m', '3072', '-nographic', '-no-reboot',
    '-kernel', join(tools.debian, `boot/vmlinuz-${release}`), '-initrd', 'initrd.img',
    '-append', 'console=ttyS0 quiet mitigations=off panic=-1 maxcpus=1',
    '-drive', 'file=disk.img,if=virtio,format=raw,cache=unsafe',
    '-netdev', 'tap,id=net,ifname=tap0,script=no,downscript=no', '-device', 'virtio-net-pci,netdev=net',
  ], { cwd: folder, stdio: ['ignore', log, log] }).unref();
}

function buildDisk(tools: NodeTools, folder: string, release: string) {
  const root = join(folder, 'root');
  const fromDebian = (...paths: string[]) => paths.map(path => join(tools.debian, path));
  const runtime = fromDebian('bin/busybox', 'usr/bin/containerd', 'usr/bin/containerd-shim-runc-v2', 'usr/bin/ctr', 'usr/sbin/runc');
  copyPrograms(root, 'bin', [...runtime, tools.kubelet]);
  copyPrograms(root, 'opt/cni/bin', fromDebian('usr/lib/cni/bridge', 'usr/lib/cni/host-local', 'usr/lib/cni/loopback'));
  cpSync(join(tools.debian, 'lib/modules'), join(root, 'lib/modules'), { recursive: true });
  execFileSync('depmod', ['--basedir', root, release]);

  for (const [path, content] of Object.entries(GUEST_FILES)) put(join(root, path), content);
  for (const file of ['kubeconfig', 'certs/apiserver.crt']) copy(join(CLUSTER_DIR, file), join(root, 'etc', file));
  put(join(root, 'etc/machine-id'), randomUUID().replaceAll('-', ''));
  put(join(root, 'init'), RUN_KUBELET, 0o755);
  writeImageArchive(tools, join(folder, 'images'), join(root, 'images.tar'));
  execFileSync('mke2fs', ['-q', '-t', 'ext4', '-d', root, join(folder, 'disk.img'), '4G']);
}

function buildInitrd(tools: NodeTools, folder: string, release: string) {
  const root = join(folder, 'initrd');
  const modules = join(tools.debian, 'lib/modules', release);
  for (const path of readdirSync(modules, { recursive: true }) as string[]) {
    if (DISK_MODULES.includes(basename(path, '.ko')) && path.endsWith('.ko')) copy(join(modules, path), join(root, basename(path)));
  }
  copy(join(tools.debian, 'bin/busybox'), join(root, 'bin/busybox'));
  put(join(root, 'init'), MOUNT_ROOT_DISK, 0o755);
  for (const mountPoint of ['dev', 'disk']) mkdirSync(join(root, mountPoint));
  const input = (readdirSync(root, { recursive: true }) as string[]).sort().join('\n');
  execFileSync('cpio', ['--quiet', '--create', '--format=newc', '-O', join(folder, 'initrd.img')], { cwd: root, input });
}
