import { createServer } from 'node:http';
import { parseQuantity } from '../../../src/kube/quantity';
import { api } from '../../cluster/support/cluster';
import { freePort } from '../../support/prometheus';

/** A test double of kube-state-metrics over the real API server, with the label `team` allowed. No package has the real one. */
export async function startKubeStateMetrics() {
  const port = await freePort();
  const server = createServer(async (_request, response) => response.end((await exposition()).join(''))).listen(port, '127.0.0.1');
  return { port, stop: () => server.close().closeAllConnections() };
}

async function exposition() {
  const list = async (resource: string): Promise<any[]> => (await api('GET', `/api/v1/${resource}`)).items;
  const line = (name: string, labels: object, value = 1) =>
    `kube_${name}{${Object.entries(labels).map(([key, text]) => `${key}=${JSON.stringify(text ?? '')}`).join(',')}} ${value}\n`;
  return [
    ...(await list('nodes')).map(({ metadata }) => line('node_info', { node: metadata.name })),
    ...(await list('namespaces')).map(({ metadata }) =>
      line('namespace_labels', { namespace: metadata.name, label_team: metadata.labels.team })),
    ...(await list('pods')).flatMap(({ metadata, spec, status }) => {
      const pod = { namespace: metadata.namespace, pod: metadata.name, uid: metadata.uid };
      return [
        line('pod_info', { ...pod, node: spec.nodeName }),
        line('pod_labels', { ...pod, label_team: metadata.labels?.team }),
        line('pod_status_phase', { ...pod, phase: status.phase }),
        ...spec.containers.flatMap(({ name, resources }: any) => Object.entries<string>(resources.requests ?? {}).map(([resource, text]) =>
          line('pod_container_resource_requests', { ...pod, node: spec.nodeName, container: name, resource }, parseQuantity(text)))),
      ];
    }),
  ];
}
