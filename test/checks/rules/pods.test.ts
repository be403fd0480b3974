import { collector, container, deployment, service, withContainer } from './objects';
import { forbiddenEscalation, impossibleRestart, repeatedInPod, selectorMismatch, undeclaredVolume } from '../../../src/checks/rules/pods';
import { invalidPort, unknownProbePort } from '../../../src/checks/rules/ports';
import { invalidResource, requestAboveLimit } from '../../../src/checks/rules/resources';
import { describeRule } from '../../support/check';

const APP = 'spec.template.spec.containers[0]';
const mounting = (...names: string[]) => ({ volumeMounts: names.map(name => ({ name, mountPath: `/${name}` })) });
const volumes = (...names: string[]) => ({ volumes: names.map(name => ({ name, emptyDir: {} })) });
const claims = { volumeClaimTemplates: [{ metadata: { name: 'data' } }] };

describeRule(undeclaredVolume, {
  fails: [
    ['a misspelt volume', withContainer(mounting('cach'), volumes('cache')), { message: /"cach"/, fix: 'did you mean "cache"?' }],
    ['an init container\'s mount', deployment({ initContainers: [container(mounting('data'))] }), { field: /initContainers/ }],
    ['a collector\'s mount', collector(mounting('data')), { field: 'spec.volumeMounts[0].name', fix: /spec\.volumes/ }],
  ],
  passes: [
    ['a claim template', { ...deployment({ containers: [container(mounting('data'))] }, claims), kind: 'StatefulSet' }],
    ['the operator\'s volumes', collector({ configmaps: [{ name: 'a.b' }], ...mounting('otc-internal', 'configmap-a-b') })],
    ['a sidecar that mounts its host pod\'s volume', collector({ mode: 'sidecar', ...mounting('logs') })],
  ],
});

describeRule(repeatedInPod, {
  fails: [
    ['a container', deployment({ initContainers: [container()] }), { field: `${APP}.name`, message: /initContainers\[0\]/ }],
    ['a volume', deployment(volumes('a', 'a')), { field: 'spec.template.spec.volumes[1].name' }],
    ['a mount path', withContainer(mounting('a', 'a')), { field: `${APP}.volumeMounts[1].mountPath` }],
    ['a port name', withContainer({ ports: [{ name: 'http' }, { name: 'http' }] }), { field: `${APP}.ports[1].name` }],
    ['the operator\'s mount path', collector(mounting('conf')), { message: /operator/ }],
    ['the operator\'s container', collector({ additionalContainers: [container({ name: 'otc-container' })] }), { message: /operator/ }],
  ],
  passes: [['one path in two containers', deployment({ containers: ['a', 'b'].map(name => container({ name, ...mounting('data') })) })]],
});

describeRule(selectorMismatch, {
  fails: [
    ['another value', deployment({}, { selector: { matchLabels: { app: 'api' } } }), { message: /"app=api".*"app=web"/ }],
    ['an expression', deployment({}, { selector: { matchExpressions: [{ key: 'a', operator: 'Exists' }] } }), { message: /a Exists/ }],
    ['no selector', deployment({}, { selector: undefined }), { message: 'is missing' }],
    ['an empty selector', deployment({}, { selector: {} }), { field: 'spec.selector' }],
  ],
  passes: [
    ['a matching selector', deployment()],
    ['a Job without one', { ...deployment({}, { selector: undefined }), apiVersion: 'batch/v1', kind: 'Job' }],
  ],
});

const confined = (context: object) => ({ securityContext: { allowPrivilegeEscalation: false, ...context } });

describeRule(forbiddenEscalation, {
  fails: [
    ['a privileged container', withContainer(confined({ privileged: true })), { message: 'is false, but privileged is true' }],
    ['a collector with CAP_SYS_ADMIN', collector(confined({ capabilities: { add: ['CAP_SYS_ADMIN'] } })), { message: /CAP_SYS_ADMIN/ }],
  ],
  passes: [['the spelling that the API server lets through', withContainer(confined({ capabilities: { add: ['SYS_ADMIN'] } }))]],
});

const asking = (requests: object, limits: object = {}) => ({ resources: { requests, limits } });

describeRule(invalidResource, {
  fails: [
    ['a unit that does not exist', withContainer(asking({ memory: '1GB' })), { message: 'is "1GB", which is not a quantity' }],
    ['a negative amount', collector(asking({ cpu: -1 })), { field: 'spec.resources.requests.cpu' }],
    ['a misspelt resource', withContainer(asking({}, { cpus: 1 })), { fix: 'did you mean "cpu"?' }],
  ],
  passes: [
    ['fractions and extended resources', withContainer(asking({ 'cpu': 0.5, 'hugepages-2Mi': '4Mi', 'example.com/gpu': 1 }))],
    ['what a collector\'s schema reports', collector(asking({ memory: '1GB' }))],
  ],
});

describeRule(requestAboveLimit, {
  fails: [
    ['across units', withContainer(asking({ memory: '1Gi' }, { memory: '1G' })), { message: 'is 1Gi, above the limit (1G)' }],
    ['in a collector', collector(asking({ cpu: 2 }, { cpu: '1500m' })), { field: 'spec.resources.requests.cpu' }],
    ['in its allocator', collector({ targetAllocator: asking({ cpu: 2 }, { cpu: 1 }) }), { field: /targetAllocator/ }],
  ],
  passes: [['equal amounts, and no limit', withContainer(asking({ cpu: '700m', memory: '1Gi' }, { cpu: 0.7 }))]],
});

const ports = (port: object) => ({ ports: [{ containerPort: 80, ...port }] });
const probing = (port: string | number) => ({ readinessProbe: { httpGet: { port } } });

describeRule(invalidPort, {
  fails: [
    ['a long name', withContainer(ports({ name: 'otlp-grpc-receiver' })), { fix: /15/ }],
    ['a number out of range', withContainer(ports({ containerPort: 65536 })), { field: `${APP}.ports[0].containerPort` }],
    ['a host port on the host\'s network', withContainer(ports({ hostPort: 81 }), { hostNetwork: true }), { fix: /80/ }],
    ['a quoted number in a probe', withContainer(probing('80')), { fix: 'write the number without quotes' }],
    ['a Service\'s port', service({ port: 70000 }), { field: 'spec.ports[0].port' }],
    ['a Service\'s port name', service({ name: 'OTLP' }), { fix: /63/ }],
  ],
  passes: [
    ['a host port of zero', withContainer(ports({ name: 'http', hostPort: 0 }))],
    ['a long name on a Service', service({ name: 'otlp-grpc-receiver', targetPort: 'http' })],
  ],
});

describeRule(unknownProbePort, {
  fails: [
    ['a misspelt name', withContainer({ ...ports({ name: 'health' }), ...probing('helth') }), { fix: 'did you mean "health"?' }],
    ['another container\'s port', deployment({ containers: [container(probing('http')), container(ports({ name: 'http' }))] }), {}],
  ],
  passes: [['a number that no port declares', withContainer(probing(8080))]],
});

const restarting = { resizePolicy: [{ resourceName: 'memory', restartPolicy: 'RestartContainer' }] };

describeRule(impossibleRestart, {
  fails: [
    ['a pod that never restarts', withContainer(restarting, { restartPolicy: 'Never' }), { field: `${APP}.resizePolicy[0].restartPolicy` }],
    ['an init container', deployment({ initContainers: [container(restarting)] }), { message: /runs only once/ },
      { kubernetesVersion: '1.36' }],
  ],
  passes: [
    ['a pod that restarts', withContainer(restarting)],
    ['an init container before 1.36', deployment({ initContainers: [container(restarting)] })],
    ['a sidecar', deployment({ initContainers: [container({ ...restarting, restartPolicy: 'Always' })] }),
      { kubernetesVersion: '1.36' }],
  ],
});
