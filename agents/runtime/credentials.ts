import { readFileSync } from 'node:fs';
import { RequestOptions } from 'node:https';
import { delimiter, dirname, resolve } from 'node:path';
// The package's index would add every API class to the bundle, which must fit in a ConfigMap.
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { parse } from 'yaml';
import { Credentials } from './api-client';
import { describeError } from './log';
import { UsageError } from './options';

const POD_TOKEN_FILE = '/var/run/secrets/kubernetes.io/serviceaccount/token';

interface KubeconfigFile {
  readonly users?: ReadonlyArray<{ readonly name: string; readonly user?: { readonly tokenFile?: string } }>;
}

/** From `KUBECONFIG`, or else from the pod. Never from `~/.kube`, so that a stray run reaches no one's cluster. */
export function loadCredentials(env: NodeJS.ProcessEnv): Credentials {
  const config = new KubeConfig();
  const tokenFile = env.KUBECONFIG ? loadFiles(config, env.KUBECONFIG) : loadPod(config, env);
  const server = config.getCurrentCluster()?.server;
  if (!server) throw new UsageError(`KUBECONFIG (${env.KUBECONFIG}) selects no cluster`, 'set its current-context');

  return {
    server: server.replace(/\/$/, ''),
    async requestOptions() {
      const options: RequestOptions = {};
      await config.applyToHTTPSOptions(options);
      const token = tokenFile && { Authorization: `Bearer ${readFileSync(tokenFile, 'utf8').trim()}` };
      // The library makes an agent, and so a TLS handshake, for each request. Node's own keeps connections, by their certificates.
      const agent = config.getCurrentCluster()?.proxyUrl ? options.agent : undefined;
      return { ...options, agent, headers: { ...options.headers, ...token } };
    },
  };
}

function loadPod(config: KubeConfig, env: NodeJS.ProcessEnv): string {
  if (!env.KUBERNETES_SERVICE_HOST) throw new UsageError('no cluster is known', 'set KUBECONFIG, or run this in a pod');
  config.loadFromCluster();
  return POD_TOKEN_FILE;
}

/** Returns the current user's `tokenFile`, which kubectl honours and the client library drops. */
function loadFiles(config: KubeConfig, kubeconfig: string): string | undefined {
  try {
    config.loadFromDefault();
  } catch (error) {
    throw new UsageError(`KUBECONFIG (${kubeconfig}) cannot be read: ${describeError(error)}`, 'correct the path or the file');
  }
  const user = config.getCurrentUser()?.name;
  return kubeconfig.split(delimiter).filter(file => file).flatMap(file => {
    const kubeconfigFile = parse(readFileSync(file, 'utf8')) as KubeconfigFile | null;
    const tokenFile = kubeconfigFile?.users?.find(({ name }) => name === user)?.user?.tokenFile;
    return tokenFile ? [resolve(dirname(file), tokenFile)] : [];
  })[0];
}
