import { parse } from 'yaml';
import { PodSetup } from './real-collector';
import { ROOT_SHAPES } from '../../../imports/collector.generated';
import { ManifestSet } from '../../../src/checks/engine/manifest-set';
import { manifestsIn } from '../../../src/document/manifests';
import { parseYaml } from '../../../src/document/yaml';
import { Field } from '../../../src/kube/field';
import { Version } from '../../../src/kube/version';
import { definedComponents } from '../../../src/otel/model/facts/components';
import { configuredIn } from '../../../src/otel/rules/view/collectors';

/** The collectors in some manifests, each with its config and what the kubelet would give it on a node. */
export function podsIn(yaml: string, node = 'node-a') {
  const manifests = new ManifestSet(manifestsIn(parseYaml(yaml, { dialect: 'kubernetes' })), { kubernetesVersion: Version.of('1.34') });
  return configuredIn(manifests).map(({ object, config, container, environment, managed, mode }) => {
    const fields: Record<string, string> = { 'spec.nodeName': node, 'status.hostIP': '127.0.0.1', 'status.podIP': '127.0.0.1' };
    const variables = [...environment.variables]
      .map(([name, { at, value }]) => [name, value ?? fields[at.get('fieldRef', 'fieldPath').text!] ?? 'test']);
    const folders = container.get('volumeMounts').items().map(mount => [`${mount.get('mountPath').text}/`, '']);
    const setup: PodSetup = {
      env: { ...managed && { POD_NAME: 'test' }, ...Object.fromEntries(variables) },
      files: Object.fromEntries(folders),
    };
    // The operator hands a sidecar its config in a variable, where Kubernetes turns "$$" into "$".
    const text = mode === 'sidecar' ? JSON.stringify(config.value).replaceAll('$$', () => '$') : JSON.stringify(config.value);
    return { name: object.name, setup, ...withoutUnbuilt(parse(text)) };
  });
}

/** Takes out the components that the real collector here lacks. An OTLP receiver stands in for a pipeline's last one. */
function withoutUnbuilt(config: any) {
  const unbuilt = definedComponents(Field.of(config)).filter(({ kind, canonical }) => !(`${kind}/${canonical}` in ROOT_SHAPES));
  for (const { kind, id } of unbuilt) {
    Reflect.deleteProperty(config[kind], id);
    for (const lists of [config.service, ...Object.values<any>(config.service.pipelines)].filter(each => each[kind])) {
      lists[kind] = lists[kind].filter((each: string) => each !== id);
      if (kind !== 'receivers' || lists.receivers.length > 0) continue;
      config.receivers['otlp/stand-in'] = { protocols: { http: { endpoint: 'localhost:14318' } } };
      lists.receivers = ['otlp/stand-in'];
    }
  }
  return { config, unbuilt: unbuilt.map(({ canonical }) => canonical) };
}
