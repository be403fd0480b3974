import { Field } from '../../src/kube/field';
import { sortedEntries } from '../../src/kube/json';
import { isProfileName } from '../../src/kube/names';
import { Catalog } from '../../src/tuned/model/catalog';
import { definitionsIn } from '../../src/tuned/model/definition';
import { HOST_PLUGINS, recommender } from '../../src/tuned/model/node-tuning';

/** Loaded last. It turns off what TuneD's stock profiles ask of the host; synthesis refuses the same in a user's. */
const IN_A_POD = 'cdk8s-efficiency.in-a-pod';

/** One run of TuneD. */
export interface Request {
  /** As the node reports it. */
  readonly name: string;

  /** As TuneD takes it. */
  readonly profile: string;
  readonly debug: boolean;

  /** The `tuned.conf` of each profile, by name. */
  readonly files: Readonly<Record<string, string>>;
}

/** What a node is to run. It holds only the profiles that TuneD may load, so that an edit to another does not retune the node. */
export function requestFor(tuneds: readonly Field[], labels: Readonly<Record<string, string>>): Request | undefined {
  const recommendation = recommender(tuneds)(labels);
  const name = recommendation?.get('profile').text;
  if (!recommendation || !name) return undefined;

  const all = tuneds.flatMap(definitionsIn).filter(definition => isProfileName(definition.name));
  const { layers, complete } = new Catalog(all).load(name);
  const loaded = layers.flatMap(({ definition }) => definition ?? []);
  const isKnown = complete && !loaded.some(({ includes }) => includes.some(({ computed }) => computed));
  const files = Object.fromEntries((isKnown ? loaded : all).map(definition => [definition.name, definition.data.text ?? '']));
  const turnedOff = HOST_PLUGINS.map(plugin => `[${plugin}]\nenabled=false\n`).join('');
  return {
    name,
    profile: `${name} ${IN_A_POD}`,
    debug: recommendation.get('operand', 'debug').boolean ?? false,
    files: Object.fromEntries(sortedEntries({ ...files, [IN_A_POD]: turnedOff })),
  };
}
