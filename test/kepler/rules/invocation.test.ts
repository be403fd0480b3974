import {
  affinity, collector, estimating, estimator, fromPod, KEPLER, monitor, MONITOR_ARGS, object, PYTHON, scripted, server,
} from './fixtures';
import { invalidFlag, podsUnresolved, unknownFlag } from '../../../src/kepler/rules/flags';
import { brokenCommand, mismatchedEstimator, unpinnedImage, wrongArchitecture } from '../../../src/kepler/rules/images';
import { wrongNodeName } from '../../../src/kepler/rules/node-name';
import { describeRule } from '../../support/check';

const withImage = (image: string, more: object = {}) => collector({ container: { image, ...more } });
const passing = (...flags: string[]) => monitor('', { args: [...MONITOR_ARGS, ...flags] });
const arch = (operator: string, ...values: string[]) => ({ key: 'kubernetes.io/arch', operator, values });
const placed = (...terms: object[][]) => server({}, { nodeSelector: undefined, affinity: affinity(...terms) });
const digest = `${KEPLER}@sha256:${'a'.repeat(64)}`;

describeRule(unpinnedImage, {
  fails: [
    ['latest', collector({ tag: 'latest' }), { severity: 'error', message: /kepler:latest/, fix: /release-0.8.0/ }],
    ['a name that kustomize left alone', server({ image: 'kepler_model_server' }), { fix: /kepler_model_server:v0.7.12/ }],
    ['no registry', withImage('kepler:release-0.8.0'), { severity: 'warning', message: /no registry/ }],
  ],
  passes: [
    ['a digest', withImage(digest)],
    ['a mirror', withImage('mirror.example.com/energy/kepler:release-0.8.0')],
    ['an image loaded onto the nodes', withImage('kepler:release-0.8.0', { imagePullPolicy: 'Never' })],
    ['an unrelated namesake', object('v1', 'Pod', 'maps', { spec: { containers: [{ name: 'maps', image: 'example.com/kepler' }] } })],
  ],
});

describeRule(wrongArchitecture, {
  fails: [
    ['a selector', server({}, { nodeSelector: { 'kubernetes.io/arch': 'arm64' } }), { severity: 'error', message: /arm64/ }],
    ['one of two terms', placed([arch('In', 'amd64')], [arch('In', 'amd64', 'arm64')]), { severity: 'error', field: /Terms\[1\]/ }],
    ['the exclusion of amd64', placed([arch('NotIn', 'amd64')]), { severity: 'error' }],
    ['requirements that contradict', placed([arch('In', 'arm64'), arch('In', 'amd64')]), { message: /arm64, but no architecture/ }],
    ['no constraint', estimating({}, { pod: { nodeSelector: undefined } }), { severity: 'warning', fix: /amd64/ }],
  ],
  passes: [
    ['affinity for amd64', placed([arch('In', 'amd64')])],
    ['the collector on ARM', collector({ pod: { nodeSelector: { 'kubernetes.io/arch': 'arm64' } } })],
    ['a build for ARM', server({ image: `${PYTHON}-arm64` }, { nodeSelector: { 'kubernetes.io/arch': 'arm64' } })],
  ],
});

describeRule(mismatchedEstimator, {
  fails: [
    ['the power monitor', monitor('', { pod: { initContainers: [estimator()] } }), { severity: 'error', message: /Kepler 0.11.4/ }],
    ['an older collector', estimating({}, { tag: 'release-0.7.10' }), { severity: 'warning', fix: 'use the tag v0.7.7' }],
  ],
  passes: [['0.8.0 with 0.7.12', estimating()]],
});

describeRule(brokenCommand, {
  fails: [
    ['arguments under the entrypoint', server({ command: undefined, args: ['model-server', '-l', 'info'] }), { message: /"-l info"/ }],
    ['no program', server({ command: undefined, args: ['-l', 'info'] }), { field: /command$/ }],
    ['arguments after a script', collector({ container: { command: ['sh', '-c', 'kepler'] } }), { message: /swallows "-v=1"/ }],
    ['a command in one item', server({ command: ['model-server -l info'] }), { fix: /item of its own/ }],
    ['the other image', estimating({ image: `${KEPLER}:release-0.8.0` }), { fix: /kepler_model_server/ }],
    ['an unset variable', monitor('', { container: { env: [] } }), { message: /\$\(NODE_NAME\)/ }],
  ],
  passes: [
    ['one argument under the entrypoint', server({ command: undefined, args: ['model-server -l info'] })],
    ['a script that forwards its arguments', collector({ container: { command: ['sh', '-c', 'exec kepler "$@"', 'sh'] } })],
    ['a substitution of the shell', scripted('echo $(hostname); exec /usr/bin/kepler')],
  ],
});

describeRule(unknownFlag, {
  fails: [
    ['an old flag on the power monitor', passing('-enable-gpu=true'), { severity: 'error', fix: 'use --experimental.gpu.enabled' }],
    ['a new flag on the collector', collector({ args: ['--log.level=debug'] }), { fix: 'use -v' }],
    ['a flag of a later release', collector({ tag: 'release-0.7.12', args: ['-config-dir=/x'] }), { fix: /0.8.0 to 0.9.0/ }],
    ['a flag of a later power monitor', monitor('', { tag: 'v0.11.2', args: ['--experimental.hwmon.enabled'] }), { fix: /0.11.4/ }],
    ['a key without a flag', passing('--monitor.staleness=1s'), { fix: 'set monitor.staleness in the configuration file' }],
    ['a key for its flag', monitor('', { args: ['--kube.enabled'] }), { fix: 'use --kube.enable' }],
    ['a misspelling in a script', scripted('until [ -e /x ]; do sleep 1; done && /usr/bin/kepler -enable-gpus'), { fix: /-enable-gpu\?/ }],
    ['the server\'s', server({ args: ['--port', '9000'] }), { message: /the model server/ }],
    ['a release newer than ours', monitor('', { tag: 'v0.12.0', args: ['--novel'] }), { severity: 'warning' }],
    ['a stated release',
      collector({ container: { image: digest, args: ['-x'] }, annotations: { 'cdk8s-efficiency/image-version': '0.9.0' } }), {
        severity: 'error',
      }],
    ['another image that runs it', withImage('example.com/agent:3.1.0', { command: ['/usr/bin/kepler', '-x'] }), { severity: 'warning' }],
  ],
  passes: [
    ['klog\'s flags', collector({ args: ['--v', '2', '-logtostderr'] })],
    ['a negated switch', passing('--no-exporter.stdout')],
    ['the flags of other commands', scripted('test -S /x || sleep 1\n# kepler -old\nexec /usr/bin/kepler -v=1 2>&1 | tee -a /log')],
    ['short flags', estimating({ args: ['-l', 'info'] })],
  ],
});

describeRule(invalidFlag, {
  fails: [
    ['a switch with a separate value', collector({ args: ['-enable-msr', 'false', '-v=2'] }), {
      message: /drops "-v=2"/, fix: 'write -enable-msr=false',
    }],
    ['a word that Go does not know', collector({ args: ['-enable-gpu=yes'] }), { message: /"yes"/ }],
    ['a value from a variable', scripted('kepler -v=$(LEVEL)', { env: { LEVEL: 'debug' } }), { message: /"debug"/ }],
    ['the program among its arguments', collector({ args: ['/usr/bin/kepler', '-v=1'] }), { message: /not a flag/ }],
    ['two flags in one item', collector({ args: ['-metrics-path=/m -enable-gpu'] }), { fix: /item of its own/ }],
    ['no value', collector({ args: ['-address'] }), { message: /without a value/ }],
    ['one dash on the power monitor', passing('-log.level=info'), { fix: 'write --log.level' }],
    ['a value for the power monitor\'s switch', passing('--debug.pprof=false'), { fix: /--no-debug.pprof/ }],
    ['a repeated flag', passing('--kube.enable'), { message: /repeats/ }],
    ['levels with commas', passing('--metrics=node,pod'), { fix: /repeat the flag/ }],
    ['a duration without a unit', passing('--monitor.interval=5'), { message: /duration/ }],
    ['a log level of Python\'s', estimating({ args: ['-l', 'warning'] }), { message: /"warning"/ }],
  ],
  passes: [
    ['Go\'s spellings', collector({ args: ['-enable-gpu', '--enable-msr=0', '-address', ':9102'] })],
    ['repeated levels', passing('--metrics=node', '--metrics', 'pod', '--monitor.max-terminated=-1')],
    ['flags from the shell', scripted('kepler $FLAGS -v=$LEVEL')],
  ],
});

describeRule(podsUnresolved, {
  fails: [
    ['the collector without the API server', collector({ args: ['-apiserver=false'] }), { message: /-apiserver=false/ }],
    ['the power monitor without Kubernetes', monitor('', { args: [MONITOR_ARGS[0]] }), { message: /--kube.enable/ }],
  ],
  passes: [['node metrics alone', monitor('', { args: [MONITOR_ARGS[0], '--metrics=node'] })], ['the defaults', collector()]],
});

const address = fromPod('NODE_IP', 'status.hostIP');

describeRule(wrongNodeName, {
  fails: [
    ['no variable', collector({ container: { env: [address] } }), { severity: 'error', message: /NODE_NAME/ }],
    ['the pod\'s name', collector({ container: { env: [address, fromPod('NODE_NAME', 'metadata.name')] } }), { fix: /spec.nodeName/ }],
    ['no address', collector({ container: { env: [fromPod('NODE_NAME', 'spec.nodeName')] } }), { severity: 'warning', message: /NODE_IP/ }],
    ['the switch in the file', monitor('kube: {enabled: true}'), { field: /kube.enabled$/, message: /before flags/ }],
    ['the switch without a name', monitor('', { args: MONITOR_ARGS.slice(0, 2) }), { fix: /--kube.node-name/ }],
    ['a variable in the file', monitor('kube: {nodeName: $(NODE_NAME)}', { args: MONITOR_ARGS.slice(0, 2) }), { message: /expands/ }],
    ['one name for all nodes', monitor('', { args: ['--kube.enable', '--kube.node-name=node-1'] }), { message: /every node/ }],
    ['the power monitor with the pod\'s name', monitor('', { container: { env: [fromPod('NODE_NAME', 'metadata.name')] } }), {}],
  ],
  passes: [
    ['the host\'s network', collector({ container: { env: [] }, pod: { hostNetwork: true } })],
    ['flags', monitor('kube: {enabled: false}')],
  ],
});
