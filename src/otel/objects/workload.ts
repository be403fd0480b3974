import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { ResolvedSpec } from '../model/resolve';
import { CollectorSpec, ResourceSpec, COMPONENT, isScalable } from '../model/spec';
import { listenDefaults } from '../model/config-defaults';
import { Settings } from '../model/settings';
import { CollectorMode } from '../model/enums';
import { componentsInUse, ofType } from '../model/facts/components';
import { CONFIG_FOLDER } from '../components/mount';
import { NODE_NAME, POD_NAME } from '../model/fragment';
import { ServedPort, speaksTls } from '../model/ports';
import { emit, lazy } from '../../cluster/objects';
import { Field } from '../../kube/field';
import { nonEmpty } from '../../kube/json';
import { OPERATOR_CONTAINER, operatorNames } from '../../kube/otel-operator';
import { Container, EnvVar, PodTemplate } from '../../kube/shapes';
import { embeddedText } from '../../kube/yaml-writer';
import { podTemplate } from '../../workload/pods';

const CONFIG_VOLUME = 'otc-internal';

/** What the operator would make of a collector, but for its Services. */
export class PlainWorkload {
  public readonly configMap: ApiObject;
  public readonly object: ApiObject;
  public readonly disruptionBudget?: ApiObject;
  private written?: { config: Settings; files: Record<string, string> };

  public constructor(private readonly scope: Construct, private readonly blueprint: CollectorSpec, private readonly current: () => ResolvedSpec) {
    const { site, identity, spec: { replicas, volumeClaimTemplates } } = blueprint;
    const names = operatorNames(site.name);
    const metadata = identity.metadata(COMPONENT, { name: names.workload });
    this.configMap = emit(scope, 'ConfigMap', 'ConfigMap', metadata, { data: lazy(() => this.files()) });

    const selector = { matchLabels: identity.selector(COMPONENT) };
    const pods = { selector, template: lazy(() => this.podTemplate()) };
    const own = { ...metadata, annotations: blueprint.metadata.annotations };
    if (site.mode === CollectorMode.DAEMON_SET) {
      this.object = emit(scope, 'Resource', 'DaemonSet', own, { spec: pods });
    } else if (site.mode === CollectorMode.STATEFUL_SET) {
      // In order, one pod that is not ready would hold up every replica that the autoscaler adds.
      const spec = { ...pods, replicas, serviceName: names.headlessService, podManagementPolicy: 'Parallel', volumeClaimTemplates };
      this.object = emit(scope, 'Resource', 'StatefulSet', own, { spec });
    } else {
      this.object = emit(scope, 'Resource', 'Deployment', own, { spec: { ...pods, replicas } });
    }
    if (isScalable(site.mode)) {
      this.disruptionBudget = emit(scope, 'PodDisruptionBudget', 'PodDisruptionBudget', metadata, {
        spec: { selector, maxUnavailable: 1 },
      });
    }
  }

  /** The collector merges its files, so the addresses that a config leaves out need not be written into it. */
  private files(): Record<string, string> {
    const { config } = this.current().spec;
    if (this.written?.config === config) return this.written.files;
    const addresses = nonEmpty(listenDefaults(config, this.blueprint.site.version));
    const files = { 'collector.yaml': embeddedText(config), ...addresses ? { 'listen.yaml': embeddedText(addresses) } : {} };
    this.written = { config, files };
    return files;
  }

  private podTemplate(): PodTemplate {
    const { spec, ports } = this.current();
    const { nodeSelector, affinity, tolerations, priorityClassName, podAnnotations } = spec;
    const { identity, metadata } = this.blueprint;
    const selector = identity.selector(COMPONENT);
    const options = {
      nodeSelector,
      affinity,
      tolerations,
      priorityClassName,
      podAnnotations,
      podLabels: { ...metadata.labels, ...selector },
    };
    return podTemplate(this.scope, Field.of(options), {
      selector,
      configMaps: [this.configMap],
      spec: {
        serviceAccountName: spec.serviceAccount,
        securityContext: spec.podSecurityContext,
        containers: [this.container(spec, ports)],
        volumes: [{ name: CONFIG_VOLUME, configMap: { name: this.configMap.name } }, ...spec.volumes ?? []],
      },
    });
  }

  private container(spec: ResourceSpec, ports: readonly ServedPort[]): Container {
    const probe = probeOf(ports);
    return {
      name: OPERATOR_CONTAINER,
      image: spec.image,
      args: [
        ...Object.keys(this.files()).map(file => `--config=${CONFIG_FOLDER}/${file}`),
        ...Object.entries(spec.args ?? {}).map(([flag, value]) => `--${flag}=${value}`),
      ],
      env: [...operatorVariables(spec), ...spec.env ?? []],
      ports: nonEmpty(ports.map(({ name, port, protocol, hostPort }) => ({ name, containerPort: port, protocol, hostPort }))),
      resources: spec.resources,
      securityContext: spec.securityContext,
      volumeMounts: [{ name: CONFIG_VOLUME, mountPath: CONFIG_FOLDER, readOnly: true }, ...spec.volumeMounts ?? []],
      livenessProbe: probe,
      readinessProbe: probe,
    };
  }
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
