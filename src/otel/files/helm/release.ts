import { rendered } from './templates';
import { HelmPort, HelmValues } from './values';
import { checkFormat } from '../../../cluster/foreign-props';
import { InputError, refuse } from '../../../document/error';
import { refuseLossy } from '../../../document/lossless';
import { without } from '../../../document/manifests';
import { validateDocument } from '../../../document/validate';
import { readYaml } from '../../../document/yaml';
import { Field, Path } from '../../../kube/field';
import { sortedEntries } from '../../../kube/json';
import { show } from '../../../kube/wording';
import { CHART, coalesced, DEFAULT_VALUES } from '../../model/chart/defaults';
import { namesOf, ReleaseNames } from '../../model/chart/names';
import { checkWritable } from '../manifest-file';

/** A release of the chart: its values, checked and with their expressions evaluated, and the names that follow from them. */
export interface Release extends ReleaseNames {
  readonly values: HelmValues;

  /** The same values, with their lines in the file. */
  readonly at: Field;

  /** Only those that the file sets, as it writes them. */
  readonly given: Field;
  readonly ports: readonly ReleasePort[];

  /** The labels by which its Service selects its pods. */
  readonly selector: Record<string, string>;
}

export interface ReleasePort extends HelmPort {
  readonly name: string;
  readonly containerPort: number;
  readonly protocol: 'TCP' | 'UDP';
}

const COMPONENTS = { daemonset: 'agent-collector', deployment: 'standalone-collector', statefulset: 'statefulset-collector' };

/** What `helm get values` prints above the values. */
const HEADING = 'USER-SUPPLIED VALUES';

/** Where a parent chart, Flux and Argo CD keep the values. */
const HOLDERS: Path[] = [[CHART.Name], ['spec', 'values'], ...['values', 'valuesObject'].map(key => ['spec', 'source', 'helm', key])];

const OWN_CONFIG = 'put the config under alternateConfig, where it is checked, and remove configMap';

/** Each value that we cannot carry over, unless it is empty or has this default; why; and what to do. */
const NOT_CARRIED: Array<[Path, boolean, string, string]> = [
  [['configMap', 'create'], true, 'ports and rights follow from a config that we can read', OWN_CONFIG],
  [['configMap', 'existingName'], false, 'ports and rights follow from a config that we can read', OWN_CONFIG],
  [['configMap', 'existingPath'], false, 'ports and rights follow from a config that we can read', OWN_CONFIG],
  [['enableConfigChecksumAnnotation'], true, 'our pods always restart when their config changes', 'remove it'],
  [['presets', 'profiling', 'enabled'], false, 'we have no preset for the profiler',
    'write its pipeline, hostPID, securityContext and volume into the values, as "helm get manifest" shows them'],
  [['prometheusRule', 'defaultRules', 'enabled'], false, 'we do not have the chart\'s alerts',
    'use EfficiencyRules, or copy them from "helm get manifest" to prometheusRule.groups'],
];

/** Reads the values file of a release. */
export function readRelease(file: string, releaseName: string, releaseNamespace: string): Release {
  const document = valuesIn(file);
  const all = Field.of(coalesced(DEFAULT_VALUES, without(document, [HEADING])), document);
  const names = namesOf(all, releaseName, releaseNamespace);
  checkFormat(names.fullname, 'object-name', all.get(all.get('fullnameOverride').text ? 'fullnameOverride' : 'nameOverride'));
  checkFormat(names.namespace, 'namespace', all.get('namespaceOverride'));
  checkFormat(names.serviceAccountName, 'object-name', all.get('serviceAccount', 'name'));
  const data = Field.of({ Values: all.value, Chart: CHART, Release: { Name: releaseName, Namespace: releaseNamespace } });
  const named = Object.fromEntries(sortedEntries({ ...names }).map(([key, text]) => [`${CHART.Name}.${key}`, text]));
  const at = Field.of(rendered(all, { data, named }), document);
  const values = validateDocument(at, 'HelmValues');
  for (const [path, usual, reason, fix] of NOT_CARRIED) {
    const field = at.get(...path);
    if (field.exists && Boolean(field.value) !== usual) refuse(field, `is ${show(field.value)}, but ${reason}`, fix);
  }

  const selector = {
    'app.kubernetes.io/name': names.name,
    'app.kubernetes.io/instance': releaseName,
    'component': COMPONENTS[values.mode],
  };
  return { ...names, values, at, given: document, selector, ports: enabledPorts(values, at.get('ports')) };
}

function valuesIn(file: string): Field {
  const [document, second] = readYaml(file, 'kubernetes');
  if (!document?.isMap) throw new InputError({ file }, 'holds no values', 'save them with "helm get values RELEASE --output yaml"');
  if (second) refuse(second, 'has a second document, but values are one', 'merge the two');
  refuseLossy(document);
  checkWritable(document);
  const inner = document.get('mode').declared ? undefined : HOLDERS.map(path => document.get(...path)).find(({ declared }) => declared);
  if (inner) refuse(inner, 'holds the chart\'s values, which must be at the top of the file', 'save that part as a file of its own');
  // The message for a wrong type would show the text, with any credential in it.
  const parts = [...document.entries().map(([, part]) => part), ...document.get('extraManifests').items()];
  const quoted = parts.find(({ text = '' }) => text.includes(': '));
  if (quoted) refuse(quoted, 'is YAML inside a text', 'remove the "|" or the quotes');
  return document;
}

function enabledPorts({ ports = {} }: HelmValues, at: Field): ReleasePort[] {
  return sortedEntries(ports).filter(([, { enabled }]) => enabled).map(([name, port]) => ({
    ...port,
    name,
    protocol: port.protocol ?? 'TCP',
    containerPort: port.containerPort ?? refuse(at.get(name, 'containerPort'), 'is missing', 'give the port that the collector listens on'),
  }));
}
