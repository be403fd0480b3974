import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ApiObject, ApiObjectMetadata } from 'cdk8s';
import { Construct } from 'constructs';
import { AgentImage } from './agent-image';
import { RESTRICTED_CONTAINER } from './containers';
import { STOCK_IMAGES, stockReference } from '../cluster/images';
import { emit } from '../cluster/objects';
import { propsOf } from '../cluster/props';
import { clusterOf } from '../cluster/settings';
import { refuse } from '../document/error';
import { AGENT_PORT } from '../kube/agent-port';
import { Container, Volume } from '../kube/shapes';

export const AGENT_PORT_NAME = 'metrics';

const PROGRAM_FOLDER = '/agent';

/** Stands in for the program in a ConfigMap, which client-side apply limits to 256 KiB. */
const LOADER = `const bundle = require('node:fs').readFileSync(__dirname + '/main.js.br');
new Function('require', require('node:zlib').brotliDecompressSync(bundle).toString())(require);
`;

/** How a pod gets the agents' program. */
export interface AgentProgram {
  /** A container that runs it, given `args`. */
  readonly container: Container;
  readonly volumes?: Volume[];

  /** Holds the program, when there is no image of it. */
  readonly configMap?: ApiObject;
}

/** The program as the cluster provides it. `bundleMetadata` is for the ConfigMap, if one is needed. */
export function agentProgram(scope: Construct, bundleMetadata: ApiObjectMetadata): AgentProgram {
  const { agentImage, agentsFromConfigMap } = clusterOf(scope);
  if (agentImage !== undefined) return { container: agentContainer(agentImage) };
  if (!agentsFromConfigMap) refuse(propsOf(scope, {}), 'runs an agent, but no TargetCluster above it provides one', howToProvide());

  const bundle = readFileSync(join(AgentImage.directory, 'dist/main.js.br'));
  const configMap = emit(scope, 'Bundle', 'ConfigMap', bundleMetadata, {
    data: { 'main.js': LOADER },
    binaryData: { 'main.js.br': bundle.toString('base64') },
  });
  return {
    container: {
      ...agentContainer(stockReference(STOCK_IMAGES.node)),
      command: ['node', `${PROGRAM_FOLDER}/main.js`],
      volumeMounts: [{ name: 'bundle', mountPath: PROGRAM_FOLDER, readOnly: true }],
    },
    volumes: [{ name: 'bundle', configMap: { name: configMap.name } }],
    configMap,
  };
}

export function agentContainer(image: string): Container {
  const probe = (path: string): Container['livenessProbe'] => ({ httpGet: { path, port: AGENT_PORT_NAME }, timeoutSeconds: 5 });
  return {
    name: 'agent',
    image,
    ports: [{ name: AGENT_PORT_NAME, containerPort: AGENT_PORT }],
    readinessProbe: { ...probe('/readyz'), periodSeconds: 5 },
    // Two minutes, since a small CPU request on a busy node can make start-up and a large scrape slow.
    livenessProbe: { ...probe('/healthz'), periodSeconds: 20, failureThreshold: 6 },
    securityContext: RESTRICTED_CONTAINER,
  };
}

function howToProvide(): string {
  const image = 'registry.example.com/efficiency-agents:1';
  return [
    'either build its image and name it:',
    `    docker build --push --tag ${image} ${JSON.stringify(AgentImage.directory)}`,
    `    new TargetCluster(scope, 'cluster', { agentImage: '${image}' })`,
    '  or try it without a registry, on the stock Node image:',
    '    new TargetCluster(scope, \'cluster\', { agentsFromConfigMap: true })',
  ].join('\n');
}
