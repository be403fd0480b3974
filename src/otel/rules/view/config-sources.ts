import { mergeConfigs } from './merged-config';
import { ManifestSet } from '../../../checks/engine/manifest-set';
import { configMapFiles, environmentOf, mountAt } from '../../../checks/views/containers';
import { embeddedYaml } from '../../../document/yaml';
import { Field } from '../../../kube/field';
import { Manifest } from '../../../kube/manifest';
import { Violation } from '../../../kube/violation';
import { listed, show } from '../../../kube/wording';
import { distributionOf } from '../../model/facts/distributions';
import { nested } from '../../model/settings';

/** What the manifests show of a config, or of one of its sources. */
export interface ConfigReading {
  /** Unset when some of it cannot be seen. */
  readonly config?: Field;
  readonly unreadable?: readonly Violation[];
  readonly missing?: readonly Violation[];
}

/** A flag's value, and the argument that holds it. */
export interface Flag {
  readonly value: string;
  readonly at: Field;
}

/** Where the official images keep the config that they start with by default. */
const BUILT_IN_CONFIGS = { core: '/etc/otelcol/config.yaml', contrib: '/etc/otelcol-contrib/config.yaml', k8s: undefined };

/** The values of a flag of a container, written as `--flag=value` or `--flag value`. */
export function flagsOf(container: Field, name: string): Flag[] {
  const words = [...container.get('command').items(), ...container.get('args').items()];
  return words.flatMap((word, index) => {
    if (word.text?.startsWith(`--${name}=`)) return [{ value: word.text.slice(name.length + 3), at: word }];
    const next = word.text === `--${name}` ? words.at(index + 1) : undefined;
    return next?.text === undefined ? [] : [{ value: next.text, at: next }];
  });
}

/** The config in a field's text. */
export function readEmbedded(host: Field): ConfigReading {
  const document = embeddedYaml(host, 'collector');
  if (!(document instanceof Field)) return { unreadable: [document] };
  if (document.isMap || !document.exists) return { config: document };
  const message = `holds ${show(document.value)}, not a collector's config`;
  return { unreadable: [{ at: host, message, fix: 'write a YAML map with receivers, exporters and service' }] };
}

/** The config that a container's `--config` and `--set` flags add up to. */
export function readContainerConfig(manifests: ManifestSet, container: Field, volumes: Field): ConfigReading {
  const image = container.get('image');
  const distribution = distributionOf(image.text);
  const builtIn = distribution && BUILT_IN_CONFIGS[distribution];
  const keepsDefaults = builtIn && !container.get('command').exists && !container.get('args').exists;
  const flags = keepsDefaults ? [{ value: builtIn, at: image }] : flagsOf(container, 'config');

  const sources = flags.map((flag): ConfigReading => {
    const [, scheme = 'file', rest] = /^(?:([a-z][a-z0-9+.-]+):)?(.*)$/is.exec(flag.value) ?? [];
    if (flag.value.includes('$(')) return {};
    if (scheme === 'yaml') return readInline(flag.at, rest, '::');
    if (scheme === 'env') {
      const variable = environmentOf(manifests, container).variables.get(rest);
      return variable?.value === undefined ? {} : readEmbedded(variable.at);
    }
    if (scheme !== 'file') return {};
    return readFile(manifests, container, volumes, { ...flag, value: rest }, !!distribution && rest !== builtIn);
  });
  if (sources.length === 0) return {};
  const all = [...sources, ...flagsOf(container, 'set').map(({ at, value }) => readInline(at, value.replace('=', ': '), '.'))];
  const layers = all.flatMap(({ config }) => config ?? []);
  const filled = layers.filter(({ exists }) => exists);
  return {
    config: layers.length < all.length ? undefined : mergeConfigs(filled.length > 0 ? filled : layers),
    unreadable: all.flatMap(({ unreadable = [] }) => unreadable),
    missing: all.flatMap(({ missing = [] }) => missing),
  };
}

function readFile(manifests: ManifestSet, container: Field, volumes: Field, flag: Flag, surelyNotInImage: boolean): ConfigReading {
  const { at, value: path } = flag;
  const lacks = (reason: string, fix: string, absent?: Violation['absent']): ConfigReading =>
    ({ missing: [{ at, message: `makes the collector read ${path}, but ${reason}`, fix, absent }] });
  if (!path.startsWith('/')) return {};
  const mount = mountAt(container, volumes, path);
  if (!mount) return surelyNotInImage ? lacks('no volume is mounted there', 'mount the ConfigMap there, or correct the path') : {};
  if (!mount.volume || mount.mount.get('subPathExpr').exists) return {};

  const { files, absent: [absent] } = configMapFiles(manifests, mount.volume);
  const file = files.get(mount.pathInVolume);
  if (file) return readEmbedded(file);
  if (absent) return lacks(`the ConfigMap ${show(absent.name)} is not among the manifests`, 'add it, or correct its name', absent);
  const source = mount.volume.get('configMap');
  const configMap = manifests.find('ConfigMap', Manifest.owning(container)?.namespace, source.get('name').text);
  if (!configMap || configMap.get('binaryData').exists) return {};
  const held = files.size > 0 ? `only ${listed([...files.keys()].map(show))}` : 'no file';
  return lacks(`the volume of ConfigMap ${show(configMap.name)} holds ${held}`, 'make the path, the mount and the key agree');
}

/** Reads `a::b: value`, where a separator in the key stands for nesting. */
function readInline(argument: Field, text: string, separator: string): ConfigReading {
  const document = embeddedYaml(Field.of(text), 'collector');
  if (!(document instanceof Field) || !document.isMap || text.includes('$(')) return {};
  const layers = document.entries().map(([key, { value }]) => nested(key.split(separator).flatMap(part => part.split('::')), value));
  return { config: layers.length > 0 ? mergeConfigs(layers.map(layer => argument.embed(layer))) : argument.embed({}) };
}
