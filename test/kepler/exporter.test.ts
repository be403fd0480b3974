import { parse } from 'yaml';
import { kepler, monitor, podOf } from './support';
import { KeplerModelStorage, KeplerTls } from '../../src/kepler';
import { Monitoring } from '../../src/monitoring';

const openShift = { cluster: { openShift: true } };

describe.each([['Kepler', kepler, 9102], ['KeplerPowerMonitor', monitor, 28282]] as const)('%s', (_name, build, port) => {
  test('serves TLS from a Secret, and is probed over it', () => {
    const { all, one, construct, warnings } = build({ tls: KeplerTls.fromSecret('certificate') });
    expect(parse(one('ConfigMap', 'kepler-web').data['web.yaml']))
      .toEqual({ tls_server_config: { cert_file: '/etc/kepler-tls/tls.crt', key_file: '/etc/kepler-tls/tls.key' } });
    for (const { containers: [container], volumes } of all('DaemonSet').map(podOf)) {
      expect(volumes).toContainEqual({ name: 'tls', secret: { secretName: 'certificate' } });
      expect(container.volumeMounts).toContainEqual({ name: 'tls', mountPath: '/etc/kepler-tls', readOnly: true });
      expect(JSON.stringify([container.args, one('ConfigMap', 'kepler').data])).toContain('/etc/kepler-web/web.yaml');
      expect(['startup', 'readiness', 'liveness'].map(probe => container[`${probe}Probe`].httpGet.scheme)).toEqual(Array(3).fill('HTTPS'));
    }
    expect([construct.metricsEndpoint.tls, warnings]).toEqual([true, []]);
  });

  test('gets a certificate from OpenShift, and only there', () => {
    const { one, all, construct } = build({ tls: KeplerTls.openShiftServiceCa() }, openShift);
    expect(construct.metricsEndpoint.serviceCaName).toBe('kepler.test.svc');
    expect(one('Service').metadata.annotations).toEqual({ 'service.beta.openshift.io/serving-cert-secret-name': 'kepler-tls' });
    expect(podOf(all('DaemonSet')[0]).volumes).toContainEqual({ name: 'tls', secret: { secretName: 'kepler-tls' } });
    expect(() => build({ tls: KeplerTls.openShiftServiceCa() })).toThrow(/is not OpenShift/);
  });

  test('emits its Namespace first, but never one of the cluster\'s', () => {
    expect(build({ createNamespace: true }).objects[0]).toMatchObject({
      kind: 'Namespace', metadata: { name: 'test', labels: { 'pod-security.kubernetes.io/enforce': 'privileged' } },
    });
    expect(build({ createNamespace: true }, openShift).one('Namespace').metadata).toMatchObject({
      labels: { 'security.openshift.io/scc.podSecurityLabelSync': 'false' }, annotations: { 'openshift.io/node-selector': '' },
    });
    expect(() => build({ createNamespace: true }, { chart: {} })).toThrow(/"default" belongs to the cluster/);
  });

  test('lets only scrapers in', () => {
    const ingressOf = (networkPolicy: object) => build({ networkPolicy }).one('NetworkPolicy').spec.ingress;
    expect(ingressOf({})).toEqual([{ from: [{ namespaceSelector: {} }], ports: [{ protocol: 'TCP', port }] }]);
    expect(ingressOf({ scraperNamespaces: ['monitoring'], scraperLabels: { app: 'prometheus' } })[0].from).toEqual([{
      namespaceSelector: { matchExpressions: [{ key: 'kubernetes.io/metadata.name', operator: 'In', values: ['monitoring'] }] },
      podSelector: { matchLabels: { app: 'prometheus' } },
    }]);
    expect(() => ingressOf({ scraperNamespaces: [] })).toThrow(/scraperNamespaces is empty/);
  });

  test('lets only Prometheus in unasked, where its account is known', () => {
    const monitoring = Monitoring.podMonitors({ prometheusAccount: { name: 'prometheus', namespace: 'watch' } });
    expect(build({}, { cluster: { monitoring } }).one('NetworkPolicy').spec.ingress).toEqual([{
      from: [{ namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': 'watch' } } }],
      ports: [{ protocol: 'TCP', port }],
    }]);
  });

  test('emits none of these unasked', () => {
    expect(build().objects.filter(({ kind }) => /Namespace|NetworkPolicy|SecurityContext/.test(kind))).toEqual([]);
  });
});

test('only collectors reach the model server', () => {
  const { one } = kepler({ networkPolicy: {}, modelServer: {} });
  expect(one('NetworkPolicy', 'kepler-model-server').spec).toEqual({
    podSelector: one('Deployment').spec.selector,
    policyTypes: ['Ingress'],
    ingress: [{
      from: [{ podSelector: { matchLabels: one('Service', 'kepler').spec.selector } }],
      ports: [{ protocol: 'TCP', port: 8100 }],
    }],
  });
});

describe('SecurityContextConstraints', () => {
  const never = { allowHostIPC: false, allowHostNetwork: false, allowHostPorts: false };

  test('allow the collector its privileges, and leave the model server to the default ones', () => {
    const { one } = kepler({ modelServer: {} }, openShift);
    expect(one('SecurityContextConstraints')).toMatchObject({
      ...never,
      metadata: { name: 'test.kepler' },
      users: ['system:serviceaccount:test:kepler'],
      allowPrivilegedContainer: true,
      allowHostPID: true,
      allowedCapabilities: [],
      runAsUser: { type: 'RunAsAny' },
      seccompProfiles: ['runtime/default'],
      volumes: ['configMap', 'emptyDir', 'hostPath', 'projected'],
    });
    expect(podOf(one('Deployment')).securityContext).toEqual({ runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } });
  });

  test('allow the power monitor one capability', () => {
    expect(monitor({ redfish: { secretName: 'bmcs' } }, openShift).one('SecurityContextConstraints')).toMatchObject({
      ...never,
      allowPrivilegedContainer: false,
      allowPrivilegeEscalation: false,
      allowedCapabilities: ['SYS_PTRACE'],
      requiredDropCapabilities: ['ALL'],
      readOnlyRootFilesystem: true,
      runAsUser: { type: 'MustRunAs', uid: 0 },
      volumes: ['configMap', 'hostPath', 'projected', 'secret'],
    });
  });

  test('allow the model server its host path and no more', () => {
    const { one } = kepler({ modelServer: { storage: KeplerModelStorage.hostPath('/models') } }, openShift);
    expect(one('SecurityContextConstraints', 'test.kepler-model-server')).toMatchObject({
      users: ['system:serviceaccount:test:kepler-model-server'],
      allowPrivilegedContainer: false,
      allowHostPID: false,
      allowHostDirVolumePlugin: true,
      volumes: ['configMap', 'emptyDir', 'hostPath'],
    });
  });
});
