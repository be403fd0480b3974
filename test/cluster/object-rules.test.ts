import fc from 'fast-check';
import { api, ensureNamespace, kubernetesVersion, tryApi } from './support/cluster';
import { coreRules } from '../../src/checks/rules';
import { fieldTooNew } from '../../src/checks/rules/new-fields';
import { schemaViolation } from '../../src/checks/rules/schema';
import { schemaViolations } from '../../src/document/schema';
import { Field } from '../../src/kube/field';
import { Manifest } from '../../src/kube/manifest';
import { Version } from '../../src/kube/version';
import { autoscaler, collector, configMap, container, deployment, service, tuned, withContainer } from '../checks/rules/objects';
import { findingsOf } from '../support/check';

beforeAll(() => ensureNamespace('shop'));

function dryRun(object: any, { apiVersion, kind } = object) {
  const root = apiVersion === 'v1' ? 'api' : 'apis';
  const scope = kind === 'SecurityContextConstraints' ? '' : '/namespaces/shop';
  const plural = kind.toLowerCase().replace(/s?$/, 's');
  return tryApi('POST', `/${root}/${apiVersion}${scope}/${plural}?dryRun=All&fieldValidation=Strict`, object);
}

const ODD_VALUES = [undefined, null, true, 0, -1, 7, 0.5, 70000, '', 'app', 'A_b', '80', '9Gi', '1 GB', [], [null], ['a'], {}, { a: 1 }];
const fieldsBelow = (field: Field): Field[] =>
  [...field.items(), ...field.entries().map(([, entry]) => entry)].flatMap(child => [child, ...fieldsBelow(child)]);

/** Copies of an object, each with one value replaced or one key misspelt. */
function mutants(object: object, count: number, fixed: RegExp) {
  const change = fc.record({ where: fc.nat(), value: fc.constantFrom<unknown>(...ODD_VALUES, 'misspell') });
  return fc.sample(fc.noBias(change), { seed: 1, numRuns: count }).map(({ where, value }) => {
    const mutant = JSON.parse(JSON.stringify(object));
    const fields = fieldsBelow(Field.of(mutant)).filter(({ location }) => !fixed.test(location));
    const { parent, key, location, value: old } = fields[where % fields.length];
    Object.assign(parent!.value as object, value === 'misspell' ? { [key!]: undefined, [`${key}x`]: old } : { [key!]: value });
    return { change: `${location}: ${JSON.stringify(value)}`, mutant: JSON.parse(JSON.stringify(mutant)) };
  });
}

const resources = { requests: { cpu: '100m', memory: '64Mi' }, limits: { cpu: 1, memory: '1Gi' } };

describe('our validators agree with the API server', () => {
  const scc = {
    apiVersion: 'security.openshift.io/v1', kind: 'SecurityContextConstraints', metadata: { name: 'sample' },
    ...Object.fromEntries(['HostDirVolumePlugin', 'HostIPC', 'HostNetwork', 'HostPID', 'HostPorts', 'PrivilegedContainer']
      .map(name => [`allow${name}`, false])),
    priority: null, readOnlyRootFilesystem: true, allowedCapabilities: ['BPF'], defaultAddCapabilities: null, requiredDropCapabilities: [],
    volumes: ['hostPath'], runAsUser: { type: 'RunAsAny' }, userNamespaceLevel: 'AllowHostLevel',
  };
  const spec = {
    mode: 'deployment', managementState: 'managed', replicas: 2, resources, env: [{ name: 'A', value: 'b' }], args: { a: 'b' },
    ports: [{ port: 1, targetPort: 'a', hostPort: 2 }], autoscaler: { minReplicas: 1, maxReplicas: 2 },
    targetAllocator: { prometheusCR: { scrapeInterval: '30s' } },
  };
  const match = [{ label: 'a', type: 'node', match: [{ label: 'b' }] }];
  const recommend = [{ profile: 'a', priority: 1, match, operand: { debug: true } }];

  test.each([collector(spec), tuned({ recommend, managementState: 'Managed' }), scc])('on mutants of a $kind', async object => {
    const verdicts = [];
    for (const { change, mutant } of mutants(object, 500, /^(apiVersion|kind|metadata)/)) {
      const { ok, body } = await dryRun(mutant);
      verdicts.push({ change, ok, ours: schemaViolations(new Manifest(mutant)).length === 0, said: body.message });
    }
    expect(new Set(verdicts.map(({ ok }) => ok)).size).toBe(2);
    // The API server lets a list through where text with a format belongs, which the operator then cannot read.
    expect(verdicts.filter(({ change, ok, ours }) => ok !== ours && !change.includes('scrapeInterval: ['))).toEqual([]);
  });
});

describe('the rules for every object', () => {
  // The API server accepts some of these faults, which show only when the pod starts.
  const rules = coreRules.filter(({ id }) => !['object-probe-port', 'object-resource-unit', 'object-invalid-reference'].includes(id));
  const app = container({
    resources,
    imagePullPolicy: 'Always',
    args: ['a'],
    env: [{ name: 'A', value: 'b' }, { name: 'B', valueFrom: { secretKeyRef: { name: 'a', key: 'b' } } }],
    ports: [{ name: 'http', containerPort: 80, protocol: 'TCP', hostPort: 80 }, { name: 'app', containerPort: 81 }],
    readinessProbe: { httpGet: { port: 'http' }, periodSeconds: 5 },
    securityContext: { privileged: false, allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } },
    volumeMounts: [{ name: 'app', mountPath: 'app' }, { name: 'data', mountPath: '/data' }],
  });
  const workload = deployment({
    containers: [app],
    initContainers: [container({ name: 'init' })],
    volumes: [{ name: 'app', emptyDir: {} }, { name: 'data', configMap: { name: 'a' } }],
    tolerations: [{ key: 'a', operator: 'Exists', effect: 'NoSchedule' }],
    nodeSelector: { zone: 'a' },
  }, { replicas: 2 }, { labels: { a: 'b' }, annotations: { a: 'b' } });

  test.each([workload, configMap({ a: 'b' }), service({ name: 'a', targetPort: 'a' })])(
    'report no mutant of a $kind that the API server accepts, and most that it refuses', async object => {
      const verdicts = [];
      for (const { change, mutant } of mutants(object, object === workload ? 1500 : 200, /^(apiVersion|kind|metadata\.namespace)/)) {
        const errors = findingsOf(rules, mutant, { kubernetesVersion }).filter(({ severity }) => severity === 'error');
        verdicts.push({ change, ok: (await dryRun(mutant)).ok, ours: errors.map(({ rule }) => rule) });
      }
      const refused = verdicts.filter(({ ok }) => !ok);
      expect(verdicts.filter(({ ok, ours }) => ok && ours.length > 0)).toEqual([]);
      expect(refused.filter(({ ours }) => ours.length > 0).length / refused.length).toBeGreaterThan(0.85);
    });

  const fromSecret = (name: string, key: string) => withContainer({ env: [{ name: 'A', valueFrom: { secretKeyRef: { name, key } } }] });
  const gpus = (request: number, limit?: number) =>
    withContainer({ resources: { requests: { 'nvidia.com/gpu': request }, limits: { 'nvidia.com/gpu': limit } } });

  test.each<[string, object, boolean]>([
    ['a GPU without a limit', gpus(1), false],
    ['a GPU below its limit', gpus(1, 2), false],
    ['a GPU at its limit', gpus(1, 1), true],
    ['a malformed Secret name', fromSecret('A_b', 'a'), false],
    ['a malformed Secret key', fromSecret('a', 'a b'), false],
    ['an unusual Secret key', fromSecret('a.b', '.A_b'), true],
  ])('agree with the API server on %s', async (_name, object, accepted) => {
    expect([(await dryRun(object)).ok, findingsOf(coreRules, object).length === 0]).toEqual([accepted, accepted]);
  });

  const policy = (resourceName: string, restartPolicy?: string) => ({ resizePolicy: [{ resourceName, restartPolicy }] });
  const restarting = policy('memory', 'RestartContainer');
  const sidecar = container({ name: 'init', restartPolicy: 'Always', ...restarting });

  // Earlier releases drop the field unread.
  (Version.of(kubernetesVersion).atLeast('1.33') ? test : test.skip).each<[string, object]>([
    ['a restart', { containers: [container(restarting)] }],
    ['a restart in a pod that never restarts', { containers: [container(restarting)], restartPolicy: 'Never' }],
    ['a restart of an init container', { initContainers: [container({ name: 'init', ...restarting })] }],
    ['a restart of a sidecar', { initContainers: [sidecar] }],
    ['a restart of a sidecar in a pod that never restarts', { initContainers: [sidecar], restartPolicy: 'Never' }],
    ['another resource', { containers: [container(policy('ephemeral-storage', 'NotRequired'))] }],
    ['no restartPolicy', { containers: [container(policy('cpu'))] }],
    ['one resource twice', { containers: [container({ resizePolicy: [...restarting.resizePolicy, ...restarting.resizePolicy] })] }],
  ])('agree with the API server on a resize policy with %s', async (_name, spec) => {
    const pod = { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'web' }, spec: { containers: [container()], ...spec } };
    expect(findingsOf(coreRules, pod, { kubernetesVersion }).length === 0).toBe((await dryRun(pod)).ok);
  });

  test.each([
    ['api/v1', ['Pod', 'Service', 'ConfigMap', 'ServiceAccount']],
    ['apis/apps/v1', ['Deployment', 'DaemonSet', 'StatefulSet', 'ReplicaSet']],
    ['apis/batch/v1', ['Job', 'CronJob']],
    ['apis/autoscaling/v2', ['HorizontalPodAutoscaler']],
    ['apis/rbac.authorization.k8s.io/v1', ['Role', 'ClusterRole', 'RoleBinding', 'ClusterRoleBinding']],
  ])('know the name and type of every field in the OpenAPI document of %s', async (path, kinds) => {
    const { schemas } = (await api('GET', `/openapi/v3/${path}`)).components;
    const filled = (schema: any): unknown => {
      const reference = schema.$ref ?? schema.allOf?.[0].$ref;
      if (reference) return filled(schemas[reference.split('/').at(-1)]);
      if (schema.items) return [filled(schema.items)];
      if (schema.type !== 'object') return schema.enum?.[0] ?? { string: 'a', boolean: true }[schema.type as string] ?? 1;
      const properties = schema.properties ?? (schema.additionalProperties ? { a: schema.additionalProperties } : {});
      return Object.fromEntries(Object.entries(properties).map(([name, property]) => [name, filled(property)]));
    };
    const objects = kinds.map(kind => ({
      ...filled(schemas[Object.keys(schemas).find(name => name.endsWith(`.${kind}`))!]) as object,
      apiVersion: path.replace(/^apis?\//, ''),
      kind,
    }));
    // The document lists the choices of only some fields.
    expect(findingsOf(schemaViolation, objects).filter(({ message }) => !message.startsWith('is "a", which is not one of'))).toEqual([]);
  });

  test.each<[string, object]>([
    ['restartPolicy', deployment({ initContainers: [container({ name: 'init', restartPolicy: 'Always' })] })],
    ['tolerance', autoscaler({ behavior: { scaleUp: { tolerance: '50m' } } })],
    ['"resources":{"limits"', deployment({ resources: { limits: { cpu: 1 } } })],
    ['resizePolicy', withContainer({ resizePolicy: [{ resourceName: 'cpu', restartPolicy: 'NotRequired' }] })],
    ['sleep', withContainer({ lifecycle: { preStop: { sleep: { seconds: 1 } } } })],
    ['hostUsers', deployment({ hostUsers: false })],
    ['hostnameOverride', deployment({ hostnameOverride: 'a' })],
    ['appArmorProfile', deployment({ securityContext: { appArmorProfile: { type: 'RuntimeDefault' } } })],
    ['supplementalGroupsPolicy', deployment({ securityContext: { supplementalGroupsPolicy: 'Strict' } })],
    ['seLinuxChangePolicy', deployment({ securityContext: { seLinuxChangePolicy: 'Recursive' } })],
    ['reference', deployment({ volumes: [{ name: 'a', image: { reference: 'a:1' } }] })],
    ['trafficDistribution', { ...service(), spec: { ...service().spec, trafficDistribution: 'PreferClose' } }],
  ])('know whether this release keeps, drops or lacks %s', async (marker, object) => {
    const { ok, body } = await dryRun(object);
    const lacks = !ok && body.message.includes('unknown field');
    const keeps = ok && JSON.stringify(body.spec).includes(marker);
    const severities = findingsOf(fieldTooNew, object, { kubernetesVersion }).map(({ severity }) => severity);
    expect(severities).toEqual(keeps ? [] : [lacks ? 'error' : 'warning']);
  });
});

test('a collector\'s scale subresource gives back the status that the operator writes', async () => {
  const path = '/apis/opentelemetry.io/v1beta1/namespaces/shop/opentelemetrycollectors';
  await api('POST', path, collector());
  await api('PATCH', `${path}/gateway/status`, { status: { scale: { replicas: 2, selector: 'a=b', statusReplicas: '2/2' } } });
  expect(await api('GET', `${path}/gateway/scale`)).toMatchObject({ spec: { replicas: 1 }, status: { replicas: 2, selector: 'a=b' } });
  await api('DELETE', `${path}/gateway`);
});
