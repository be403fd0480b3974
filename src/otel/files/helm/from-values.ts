import { Chart, Duration } from 'cdk8s';
import { Construct } from 'constructs';
import { releaseConfig } from './config';
import { ReleaseObjects } from './objects';
import { originOf, VALUE_OF } from './origins';
import { imageOf, withPodValues, workloadFieldsOf } from './pods';
import { readRelease, Release } from './release';
import { retargeted, scalingOf } from './scaling';
import { validateProps } from '../../../cluster/props';
import { validateDocument } from '../../../document/validate';
import { Field } from '../../../kube/field';
import { groupBy, nonEmpty } from '../../../kube/json';
import { kebabCase } from '../../../kube/names';
import { operatorNames } from '../../../kube/otel-operator';
import { Version } from '../../../kube/version';
import { ORIGINS } from '../../../synthesis/inspection';
import { CollectorPort, OtelCollectorHelmOptions, OtelCollectorProps } from '../../collector-props';
import { collectorImage } from '../../containers';
import { sourceFromProps } from '../../from-props';
import { CHART } from '../../model/chart/defaults';
import { presetsOf } from '../../model/chart/presets';
import { CollectorMode, CollectorPortProtocol } from '../../model/enums';
import { CollectorSource } from '../../objects/source';

/** Reads a values file of the chart, adding nothing to the scope. It returns what makes the collector's source. */
export function readHelmValues(
  scope: Construct,
  id: string,
  file: string,
  given: OtelCollectorHelmOptions,
): (collector: Construct) => CollectorSource {
  const path = [scope.node.path, id].join('/');
  const { releaseName = kebabCase(id) } = validateProps(path, 'OtelCollectorHelmOptions', given);
  validateProps(path, 'OtelCollectorHelmOptions', { releaseName });
  const original = readRelease(file, releaseName, Chart.of(scope).namespace ?? 'default');

  // No workload can take the place of the release's, whose selector is immutable, so ours needs another name.
  const name = Object.values(operatorNames(kebabCase(id))).includes(original.fullname) ? original.fullname : kebabCase(id);
  const { workload } = operatorNames(name);
  const release = retargeted(original, workload);
  const presets = presetsOf(release);
  const ownLabels = { 'cdk8s-efficiency/release': name };
  const objects = new ReleaseObjects(release, presets, ownLabels);

  const choice = imageChoice(release);
  const config = releaseConfig(release, collectorImage(scope, choice, release.at).version, workload);
  const at = inValues({ ...propsFrom(release, name), ...choice, config }, release);
  const props = validateDocument(at, 'OtelCollectorProps');

  return collector => {
    ORIGINS.add(collector, (field, object) => originOf(release, field, object));
    const source = sourceFromProps(collector, props, { at, selector: { ...release.selector, ...ownLabels } });
    const { context, resource } = source.spec;
    return {
      ...source,
      spec: {
        ...source.spec,
        context: { ...context, container: CHART.Name },
        resource: withPodValues(resource, release, presets),
        // Whoever made the account has seen to its rights.
        hasRights: objects.role !== undefined || objects.serviceAccount === undefined,
      },
      metadata: { labels: release.values.podLabels, annotations: { ...source.metadata.annotations, ...release.values.annotations } },
      workloadFields: workloadFieldsOf(release, config),
      others: objects.all,
      serviceAccount: objects.serviceAccount,
      aliasService: objects.service,
      monitor: objects.monitors.at(0),
    };
  };
}

/** A digest hides the release, which the tag beside it still tells. */
function imageChoice(release: Release): OtelCollectorProps {
  const { digest, tag = '' } = release.values.image;
  return { image: imageOf(release), version: digest && Version.parse(tag)?.patch !== undefined ? tag : undefined };
}

function propsFrom(release: Release, name: string): OtelCollectorProps {
  const { values, at, namespace, serviceAccountName } = release;
  const { mode, rollout: { strategy: type = 'RollingUpdate', rollingUpdate } = {}, terminationGracePeriodSeconds: grace } = values;
  return {
    ...scalingOf(release),
    metadata: { name, namespace, labels: values.additionalLabels },
    mode: mode as CollectorMode,
    operator: false,
    serviceAccountName,
    ports: containerPorts(release),
    // These two are given even when empty, since our defaults would limit the pods' memory and put them on more nodes.
    resources: { requests: at.get('resources', 'requests').textMap(), limits: at.get('resources', 'limits').textMap() },
    tolerations: values.tolerations ?? [],
    nodeSelector: values.nodeSelector,
    affinity: values.affinity,
    topologySpreadConstraints: values.topologySpreadConstraints,
    priorityClassName: values.priorityClassName || undefined,
    podLabels: values.podLabels,
    podAnnotations: values.podAnnotations,
    envFrom: values.extraEnvsFrom,
    lifecycle: values.lifecycleHooks,
    terminationGracePeriod: grace ? Duration.seconds(grace) : undefined,
    strategy: { type, rollingUpdate: type === 'RollingUpdate' ? nonEmpty(rollingUpdate) : undefined },
  };
}

/** Several ports of the Service may lead to one of these. */
function containerPorts({ ports, values: { mode } }: Release): CollectorPort[] {
  const sockets = groupBy(ports, ({ containerPort, protocol }) => `${containerPort}/${protocol}`);
  return Array.from(sockets.values(), ([{ name, containerPort, protocol, hostPort }]) => ({
    name,
    port: containerPort,
    protocol: protocol as CollectorPortProtocol,
    hostPort: mode === 'daemonset' && hostPort ? hostPort : undefined,
  }));
}

/** Props whose errors name the line of the value that they came from. */
function inValues(props: OtelCollectorProps, { at }: Release): Field {
  return Field.of(props, { file: at.file, lineOf: ([prop, ...rest]) => at.lineOf([VALUE_OF[prop] ?? prop, ...rest]) });
}
