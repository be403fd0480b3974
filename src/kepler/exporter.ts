import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { stringify } from 'yaml';
import { KeplerCommonProps, KeplerNetworkPolicyOptions } from './common-props';
import { Identity } from '../cluster/identity';
import { emit } from '../cluster/objects';
import { propsOf, refuseProp } from '../cluster/props';
import { clusterOf } from '../cluster/settings';
import { nonEmpty } from '../kube/json';
import { Permission } from '../kube/permissions';
import { Container, Volume, VolumeMount } from '../kube/shapes';
import { discover, emitIngressPolicy, Peer, prometheusPeer, serviceLabels } from '../workload/discovery';
import { emitNamespace } from '../workload/host-access';
import { BoundRole, Rbac } from '../workload/rbac';
import { MetricsEndpoint, ScrapeDiscovery } from '../workload/scrape';

const PORT_NAME = 'metrics';
const TLS_DIR = '/etc/kepler-tls';
const WEB_DIR = '/etc/kepler-web';
const WEB_FILE = 'web.yaml';

/** A volume, and where a container mounts it. */
export interface Mount {
  readonly volume: Volume;
  readonly mount: VolumeMount;
}

export function readOnlyMount(name: string, mountPath: string, source: Omit<Volume, 'name'>): Mount {
  return { volume: { name, ...source }, mount: { name, mountPath, readOnly: true } };
}

export function writableMount(name: string, mountPath: string, source: Omit<Volume, 'name'>): Mount {
  return { volume: { name, ...source }, mount: { name, mountPath } };
}

export interface ExporterPlan {
  readonly identity: Identity;
  readonly component: string;
  readonly port: number;

  /** Where it serves its metrics; unset if it serves none. */
  readonly path?: string;
  readonly permissions: readonly Permission[];
  readonly props: KeplerCommonProps;
}

/** What surrounds the DaemonSets of either construct: their account, and the way to their metrics. */
export class Exporter {
  public readonly namespace?: ApiObject;
  public readonly serviceAccount: ApiObject;
  public readonly clusterRole?: BoundRole;
  public readonly service: ApiObject;
  public readonly networkPolicy?: ApiObject;
  public readonly endpoint?: MetricsEndpoint;
  public readonly discovery: ScrapeDiscovery;

  /** With TLS: the file that names the certificate, and what the container must mount for it. */
  public readonly tls?: { readonly configMap: ApiObject; readonly configFile: string; readonly mounts: readonly Mount[] };

  public constructor(private readonly scope: Construct, private readonly plan: ExporterPlan) {
    const { identity, component, port, path, permissions, props } = plan;
    const podLabels = identity.selector(component);
    this.namespace = props.createNamespace
      ? emitNamespace(scope, identity, component, propsOf(scope, props).get('createNamespace'))
      : undefined;
    this.serviceAccount = emit(scope, 'ServiceAccount', 'ServiceAccount', identity.metadata(component), {});

    const rbac = new Rbac(scope, { identity, component, serviceAccountName: this.serviceAccount.name });
    rbac.grant(permissions);
    this.clusterRole = rbac.roleIn();

    const issuedSecret = identity.nameFor('tls');
    this.tls = props.tls && this.emitWebConfig(props.tls._secretName ?? issuedSecret);
    const issued = props.tls !== undefined && props.tls._secretName === undefined;
    if (issued && !clusterOf(scope).openShift) {
      refuseProp(scope, 'tls', 'asks for OpenShift\'s service CA, but the cluster is not OpenShift',
        'set openShift on the TargetCluster, or use KeplerTls.fromSecret()');
    }
    const annotations = issued ? { 'service.beta.openshift.io/serving-cert-secret-name': issuedSecret } : undefined;
    const labels = serviceLabels(identity, component);
    this.service = emit(scope, 'Service', 'Service', identity.metadata(component, { labels, annotations }), {
      // Each pod has other figures, so there is nothing to balance.
      spec: { clusterIP: 'None', selector: podLabels, ports: [{ name: PORT_NAME, port, targetPort: PORT_NAME }] },
    });
    // The collector's profiler and the power monitor's second port cannot be turned off, so they are closed where we know who scrapes.
    const from = props.networkPolicy ? peerOf(props.networkPolicy) : prometheusPeer(scope);
    this.networkPolicy = from && emitIngressPolicy(scope, identity, { component, from, port });
    const { namespace } = identity;
    const security = { tls: props.tls !== undefined, serviceCaName: issued ? `${this.service.name}.${namespace}.svc` : undefined };
    this.endpoint = path === undefined
      ? undefined
      : { jobName: identity.nameFor(), namespace, podLabels, portName: PORT_NAME, port, path, ...security };
    const service = { labels, portName: PORT_NAME };
    this.discovery = this.endpoint ? discover(scope, { identity, component, endpoint: this.endpoint, service }) : {};
  }

  /** The port and the probes of the container that serves the metrics. */
  public serving(healthPath: string): Pick<Container, 'ports' | 'startupProbe' | 'readinessProbe' | 'livenessProbe'> {
    const probe = { httpGet: { path: healthPath, port: PORT_NAME, scheme: this.tls ? 'HTTPS' : 'HTTP' }, timeoutSeconds: 5 };
    return {
      ports: [{ name: PORT_NAME, containerPort: this.plan.port }],
      startupProbe: { ...probe, periodSeconds: 5, failureThreshold: 60 },
      readinessProbe: { ...probe, periodSeconds: 30 },
      livenessProbe: { ...probe, periodSeconds: 60 },
    };
  }

  private emitWebConfig(secretName: string): Exporter['tls'] {
    const { identity, component } = this.plan;
    const configMap = emit(this.scope, 'WebConfigMap', 'ConfigMap', identity.metadata(component, { name: identity.nameFor('web') }), {
      data: { [WEB_FILE]: stringify({ tls_server_config: { cert_file: `${TLS_DIR}/tls.crt`, key_file: `${TLS_DIR}/tls.key` } }) },
    });
    return {
      configMap,
      configFile: `${WEB_DIR}/${WEB_FILE}`,
      mounts: [
        readOnlyMount('web', WEB_DIR, { configMap: { name: configMap.name } }),
        readOnlyMount('tls', TLS_DIR, { secret: { secretName } }),
      ],
    };
  }
}

function peerOf({ scraperNamespaces: namespaces, scraperLabels: labels }: KeplerNetworkPolicyOptions): Peer {
  return {
    namespaceSelector: { matchExpressions: namespaces && [{ key: 'kubernetes.io/metadata.name', operator: 'In', values: namespaces }] },
    podSelector: nonEmpty({ matchLabels: nonEmpty(labels) }),
  };
}
