import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { CollectorSource } from './source';
import { emit, lazy } from '../../cluster/objects';
import { Field } from '../../kube/field';
import { nonEmpty } from '../../kube/json';
import { operatorNames } from '../../kube/otel-operator';
import { Container, EnvVar, PodTemplate } from '../../kube/shapes';
import { embeddedText } from '../../kube/yaml-writer';
import { podTemplate, pullSecretsOf } from '../../workload/pods';
import { listenDefaults } from '../model/config-defaults';
import { CollectorMode } from '../model/enums';
import { componentsInUse, ofType } from '../model/facts/components';
import { NODE_NAME, POD_NAME } from '../model/fragment';
import { ServedPort, speaksTls } from '../model/ports';
import { CollectorModel, ResolvedSpec } from '../model/resolve';
import { COMPONENT, CONFIG_FOLDER, isScalable, ResourceSpec } from '../model/spec';

const CONFIG_VOLUME = 'otc-internal';

/** What the operator would make of a collector, but for its Services. */
export class PlainWorkload {
  public readonly configMap: ApiObject;
  public readonly object: ApiObject;
  public readonly disruptionBudget?: ApiObject;

  /** The ConfigMap, its checksum and the arguments all need the files, which follow from the config alone. */
  private written?: { readonly json: string; readonly files: Record<string, string> };

  public constructor(private readonly scope: Construct, private readonly source: CollectorSource, private readonly model: CollectorModel) {
    const { identity, strategy, workloadFields, spec: { context, resource: { volumeClaimTemplates, podDisruptionBudget } } } = source;
    const names = operatorNames(context.name);
    const metadata = identity.metadata(COMPONENT, { name: names.workload });
    const data = lazy(() => this.files(model.resolve(true)));
    this.configMap = emit(scope, 'ConfigMap', 'ConfigMap', metadata, { data });

    const selector = { matchLabels: context.selector };
    const pods = { selector, template: lazy(() => this.podTemplate(model.resolve(true))), ...defined(workloadFields?.spec) };
    const replicas = lazy(() => model.spec.resource.replicas);
    const own = { ...metadata, annotations: source.metadata.annotations };
    if (context.mode === CollectorMode.DAEMON_SET) {
      this.object = emit(scope, 'Resource', 'DaemonSet', own, { spec: { ...pods, updateStrategy: strategy } });
    } else if (context.mode === CollectorMode.STATEFUL_SET) {
      // In order, one pod that is not ready would hold up every replica that the autoscaler adds.
      const set = { serviceName: names.headlessService, podManagementPolicy: 'Parallel', volumeClaimTemplates };
      this.object = emit(scope, 'Resource', 'StatefulSet', own, { spec: { ...set, ...pods, replicas, updateStrategy: strategy } });
    } else {
      this.object = emit(scope, 'Resource', 'Deployment', own, { spec: { ...pods, replicas, strategy } });
    }
    if (isScalable(context.mode)) {
      const spec = { selector, ...podDisruptionBudget ?? { maxUnavailable: 1 } };
      this.disruptionBudget = emit(scope, 'PodDisruptionBudget', 'PodDisruptionBudget', metadata, { spec });
    }
  }

  /** The collector merges its files, so the addresses that a config leaves out need not be written into it. */
  private files({ resource: { config } }: ResolvedSpec): Record<string, string> {
    const json = JSON.stringify(config);
    if (this.written?.json === json) return this.written.files;
    const addresses = nonEmpty(listenDefaults(config, this.model.spec.context.version));
    const files = { 'collector.yaml': embeddedText(config), ...addresses && { 'listen.yaml': embeddedText(addresses) } };
    this.written = { json, files };
    return files;
  }

  private podTemplate(resolved: ResolvedSpec): PodTemplate {
    const { resource } = resolved;
    const { nodeSelector, affinity, tolerations, priorityClassName, topologySpreadConstraints, terminationGracePeriodSeconds } = resource;
    const { selector } = this.model.spec.context;
    const { containers = [], imagePullSecrets = [], ...fields } = this.source.workloadFields?.pod ?? {};
    const secrets = [...pullSecretsOf(this.scope) ?? [], ...imagePullSecrets];
    const options = { podAnnotations: resource.podAnnotations, podLabels: { ...this.source.metadata.labels, ...selector } };
    return podTemplate(this.scope, options, {
      selector,
      configMaps: [this.configMap],
      spec: {
        nodeSelector,
        affinity,
        tolerations,
        priorityClassName,
        topologySpreadConstraints,
        terminationGracePeriodSeconds,
        serviceAccountName: resource.serviceAccount,
        securityContext: resource.podSecurityContext,
        containers: [this.container(resolved), ...containers],
        imagePullSecrets: nonEmpty([...new Map(secrets.map(secret => [secret.name, secret])).values()]),
        volumes: [{ name: CONFIG_VOLUME, configMap: { name: this.configMap.name } }, ...resource.volumes ?? []],
        ...defined(fields),
      },
    });
  }

  private container(resolved: ResolvedSpec): Container {
    const { resource: spec, ports } = resolved;
    const probe = probeOf(ports);
    const { args = [], ...fields } = this.source.workloadFields?.container ?? {};
    return {
      name: this.model.spec.context.container,
      image: spec.image,
      args: [
        ...Object.keys(this.files(resolved)).map(file => `--config=${CONFIG_FOLDER}/${file}`),
        ...Object.entries(spec.args ?? {}).map(([flag, value]) => `--${flag}=${value}`),
        ...args,
      ],
      env: [...operatorVariables(spec), ...spec.env ?? []],
      ports: nonEmpty(ports.map(({ name, port, protocol, hostPort }) => ({ name, containerPort: port, protocol, hostPort }))),
      envFrom: spec.envFrom,
      lifecycle: spec.lifecycle,
      resources: spec.resources,
      securityContext: spec.securityContext,
      volumeMounts: [{ name: CONFIG_VOLUME, mountPath: CONFIG_FOLDER, readOnly: true }, ...spec.volumeMounts ?? []],
      livenessProbe: probe,
      readinessProbe: probe,
      ...defined(fields),
    };
  }
}

function defined<T extends object>(fields: T | undefined): Partial<T> {
  return Object.fromEntries(Object.entries(fields ?? {}).filter(([, value]) => value !== undefined)) as Partial<T>;
}

/** The variables that a config can count on under the operator. */
function operatorVariables({ config, env = [] }: ResourceSpec): EnvVar[] {
  const readsKubelet = ofType(componentsInUse(Field.of(config)), 'receivers', 'kubelet_stats').length > 0;
  return [POD_NAME, ...readsKubelet ? [NODE_NAME] : []].filter(({ name }) => !env.some(own => own.name === name));
}

function probeOf(ports: readonly ServedPort[]): Container['livenessProbe'] {
  const { port, listener } = ports.find(each => each.listener?.component?.canonical === 'health_check') ?? {};
  if (!port || !listener) return undefined;
  return { httpGet: { port, path: listener.component?.body.get('path').text ?? '/', scheme: speaksTls(listener) ? 'HTTPS' : undefined } };
}
