import { AGENT_PORT_NAME } from './agent-program';
import { MetricsEndpoint } from './scrape';
import { Identity } from '../cluster/identity';
import { AGENT_PORT } from '../kube/agent-port';

/** Where the pods of an agent serve their metrics. */
export function agentEndpoint(identity: Identity, component: string): MetricsEndpoint {
  return {
    jobName: identity.name,
    namespace: identity.namespace,
    podLabels: identity.selector(component),
    portName: AGENT_PORT_NAME,
    port: AGENT_PORT,
    path: '/metrics',
    tls: false,
  };
}
