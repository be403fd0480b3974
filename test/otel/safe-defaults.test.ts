import { collector, debug, otlp, traces } from './support';
import { CollectorExporter, CollectorMode, CollectorMount, CollectorPreset, OtelCollector, OtelCollectorProps } from '../../src/otel';
import { Env } from '../../src/workload/env';
import { synth, tempFile } from '../support/synth';

const mode = CollectorMode.DAEMON_SET;

describe.each([true, false])('with operator %s', operator => {
  /** The node's folders by where the container sees them, and the container's user. */
  function nodeAccess(props: OtelCollectorProps) {
    const { spec } = collector({ mode, operator, ...props });
    const pod = spec.template?.spec ?? spec;
    const container = pod.containers?.[0] ?? spec;
    const folders = (container.volumeMounts ?? []).flatMap(({ name, mountPath, readOnly }: any) => {
      const { hostPath } = pod.volumes.find((volume: any) => volume.name === name);
      return hostPath ? [[mountPath, `${hostPath.path}${readOnly ? '' : ' (writable)'}`]] : [];
    });
    return { folders: Object.fromEntries(folders), user: container.securityContext.runAsUser };
  }

  const reading = (include: string[], more = {}) => ({
    receivers: { filelog: { include, ...more } },
    exporters: { debug: null },
    service: { pipelines: { logs: { receivers: ['filelog'], exporters: ['debug'] } } },
  });

  test.each([
    [['/var/log/pods/*/*/*.log'], ['/var/log/pods']],
    [['/var/log/pods/shop_*/*/*.log', '/var/log/pods/bank_*/*/*.log'], ['/var/log/pods']],
    [['/var/log/containers/*.log'], ['/var/log/containers', '/var/log/pods']],
    [['/var/log/syslog', '/var/log/pods/*/*/*.log'], ['/var/log']],
    [['/var/log/audit/*.log'], ['/var/log/audit']],
  ])('a config that reads %j gets %j, as root', (include, folders) => {
    expect(nodeAccess({ config: reading(include) })).toEqual({ folders: Object.fromEntries(folders.map(path => [path, path])), user: 0 });
  });

  test('any other folder of the node is mounted on request', () => {
    const mounts = [CollectorMount.hostPath('/logs', { nodePath: '/srv/app/logs' })];
    expect(nodeAccess({ config: reading(['/logs/*.log']), mounts })).toEqual({ folders: { '/logs': '/srv/app/logs' }, user: 0 });
    expect(nodeAccess({ pipelines: traces, mounts }).user).toBeUndefined();
    expect(nodeAccess({ pipelines: traces, mounts: [CollectorMount.hostPath('/var/lib/queue', { writable: true })] }))
      .toEqual({ folders: { '/var/lib/queue': '/var/lib/queue (writable)' }, user: 0 });
  });

  test('a mount of the user\'s own is not doubled', () => {
    expect(nodeAccess({ config: reading(['/var/log/app/*.log']), mounts: [CollectorMount.emptyDir('/var/log')] }))
      .toEqual({ folders: {}, user: undefined });
  });

  test('a config\'s checkpoints and root path get their folders', () => {
    const config = {
      receivers: {
        file_log: { include: ['/var/log/pods/*/*/*.log'], storage: 'file_storage' },
        host_metrics: { root_path: '/host', scrapers: { cpu: null } },
      },
      exporters: { debug: null },
      extensions: { file_storage: { directory: '/state' } },
      service: {
        extensions: ['file_storage'],
        pipelines: {
          logs: { receivers: ['file_log'], exporters: ['debug'] },
          metrics: { receivers: ['host_metrics'], exporters: ['debug'] },
        },
      },
    };
    expect(nodeAccess({ config }).folders).toEqual({
      '/var/log/pods': '/var/log/pods',
      '/host': '/',
      '/state': expect.stringMatching(/^\/var\/lib\/otelcol\/test\.gateway\S* \(writable\)$/),
    });
  });

  test('pod logs keep checkpoints unless told not to', () => {
    const pipelines = { logs: { exporters: [debug] } };
    expect(nodeAccess({ pipelines, presets: [CollectorPreset.podLogs()] }).folders['/var/lib/otelcol'])
      .toBe('/var/lib/otelcol/test.gateway (writable)');
    expect(nodeAccess({ pipelines, presets: [CollectorPreset.podLogs({ checkpoints: false })] }).folders)
      .toEqual({ '/var/log/pods': '/var/log/pods' });
  });

  test('a literal credential fails synthesis, unquoted', () => {
    const exporters = [CollectorExporter.otlpHttp({ endpoint: 'https://ann:hunter1@b', headers: { Authorization: 'Bearer hunter2' } })];
    const pipelines = { traces: { receivers: [otlp], exporters } };
    const build = () => collector({ operator, pipelines, env: { API_KEY: Env.text('hunter3') } });
    expect(build).toThrow(/(error \w+-literal-credential[^]*Env\.fromSecret[^]*){3}/);
    expect(build).not.toThrow(/hunter/);
  });
});

test('the Prometheus exporters keep each series\' node and pod', () => {
  const exporters = [CollectorExporter.prometheus(), CollectorExporter.prometheusRemoteWrite({ endpoint: 'https://b/write' })];
  const { config } = collector({ mode, presets: [CollectorPreset.hostMetrics()], pipelines: { metrics: { exporters } } });
  for (const id of ['prometheus', 'prometheus_remote_write']) {
    expect(config.exporters[id].resource_to_telemetry_conversion).toEqual({ enabled: true });
  }
});

describe('a Secret beside a file\'s collector', () => {
  const imported = (secret: string) => () => synth(chart => OtelCollector.fromFile(chart, 'c', tempFile(`
apiVersion: opentelemetry.io/v1beta1
kind: OpenTelemetryCollector
metadata: {name: c}
spec:
  config:
    receivers: {otlp: {protocols: {grpc: {}}}}
    exporters: {debug: {}}
    service: {pipelines: {traces: {receivers: [otlp], exporters: [debug]}}}
---
apiVersion: v1
kind: Secret
metadata: {name: backend}
${secret}`)));

  test.each([
    'stringData: {token: hunter2}', 'data: {token: hunter2=}', 'stringData: {token: "hunter2\\uFFFD"}',
  ])('is refused with %s', secret => {
    expect(imported(secret)).toThrow(/:14: \w+ .*Secret "backend".*; remove the Secret from the file/);
    expect(imported(secret)).not.toThrow(/hunter/);
  });

  test.each([
    'type: kubernetes.io/service-account-token', 'stringData: {token: "ENC[AES256_GCM,data:Tr7o=,type:str]"}',
  ])('passes with %s', secret => {
    expect(imported(secret)().all('Secret')).toHaveLength(1);
  });
});

describe('a pasted character in an address', () => {
  test.each([true, false].flatMap(operator => [
    [operator, () => CollectorExporter.otlpHttp({ endpoint: 'https://b\u200B.example.com' }), '200B'],
    [operator, () => CollectorExporter.otlpGrpc({ endpoint: 'b\u200B.example.com:4317' }), '200B'],
    [operator, () => CollectorExporter.of('otlp_http', { endpoint: '\u201Chttps://b.example.com\u201D' }), '201C'],
  ] as const))('is named by its code point: %#', (operator, exporter, codePoint) => {
    expect(() => collector({ operator, pipelines: { traces: { receivers: [otlp], exporters: [exporter()] } } })).toThrow(`U+${codePoint}`);
  });
});
