import { atSection, atSetting, forProfile, Recommendation, scopesIn } from './view';
import { Rule, Severity } from '../../checks/engine/rule';
import { Field } from '../../kube/field';
import { Manifest } from '../../kube/manifest';
import { Violation } from '../../kube/violation';
import { show } from '../../kube/wording';
import { bootProfileIn } from '../model/catalog';
import { Definition } from '../model/definition';
import { HOST_PLUGINS } from '../model/node-tuning';
import { DEFERRED_ANNOTATION } from '../model/operator';
import { isEnabled, settingsOf, typeOf } from '../model/plugins';

/** The plugins and options that came after TuneD 2.20, which Debian 12 has. */
const NEWER_PLUGINS = ['acpi', 'irq', 'uncore'];
const NEWER_OPTIONS: ReadonlyMap<string, RegExp> = new Map([['cpu', /^boost$/], ['vm', /^dirty_/], ['video', /^panel_power_savings$/]]);

export const needsOpenShift: Rule = {
  id: 'tuned-needs-openshift',
  severity: Severity.ERROR,
  why: 'A NodeTuning changes only the running kernel, and can undo all of it. It has no pools, reboots no node, and leaves the host\'s '
    + 'files and services alone.',
  *check(manifests) {
    for (const { tuneds, definitions, recommendations } of scopesIn(manifests, { operated: false })) {
      for (const at of tuneds.flatMap(tuned => Manifest.owning(tuned)?.annotation(DEFERRED_ANNOTATION) ?? [])) {
        if (!at.exists || at.text === 'never') continue;
        yield { at, message: 'defers changes, but a NodeTuning applies them at once', fix: 'remove it' };
      }
      for (const recommendation of recommendations) yield* operatorsPart(recommendation);
      for (const definition of definitions) {
        for (const section of definition.units.filter(unit => isEnabled(unit) && HOST_PLUGINS.includes(typeOf(unit)))) {
          const what = typeOf(section) === 'bootloader' ? 'kernel arguments' : `the plugin ${typeOf(section)}`;
          yield atSection(definition, section, `uses ${what}, which a NodeTuning cannot apply`, 'move it to what provisions the nodes');
        }
      }
    }
  },
};

function* operatorsPart(recommendation: Recommendation): Generator<Violation> {
  const { at, chain } = recommendation;
  const fault = (field: Field, problem: string, fix: string): Violation =>
    ({ at: field, message: `${forProfile(recommendation)} ${problem}`, fix });
  const [pools, reapply] = [at.get('machineConfigLabels'), at.get('operand', 'tunedConfig', 'reapply_sysctl')];
  const stock = bootProfileIn(chain);

  if (pools.exists) yield fault(pools, 'selects a MachineConfigPool, which only OpenShift has', 'select the nodes by their labels');
  for (const type of at.get('match').leaves().filter(({ key, text }) => key === 'type' && text === 'pod')) {
    yield fault(type, 'selects by pods, which a NodeTuning does not read', 'label the nodes, and match that label');
  }
  if (reapply.boolean) yield fault(reapply, 'is true, but a NodeTuning does not apply the host\'s sysctl.d files', 'remove it');
  if (stock) {
    yield fault(at.get('profile'), `needs the kernel arguments of ${show(stock)}, which a NodeTuning cannot set`,
      'boot the nodes with them, and add a [bootloader] section with enabled=false');
  }
}

export const newerThanImage: Rule = {
  id: 'tuned-newer-than-image',
  severity: Severity.WARNING,
  why: 'The image of a NodeTuning has Debian 12\'s TuneD 2.20. A setting that came later is skipped, and the nodes turn Degraded.',
  *check(manifests) {
    for (const { definitions } of scopesIn(manifests, { operated: false })) {
      for (const definition of definitions) yield* newerParts(definition);
    }
  },
};

function* newerParts(definition: Definition): Generator<Violation> {
  const fix = 'write the file that it stands for under [sysfs] or [sysctl]';
  for (const section of definition.units.filter(isEnabled)) {
    const type = typeOf(section);
    if (NEWER_PLUGINS.includes(type)) yield atSection(definition, section, `uses the plugin ${type}, which TuneD 2.20 lacks`, fix);
    for (const entry of settingsOf(section).filter(({ key }) => NEWER_OPTIONS.get(type)?.test(key))) {
      yield atSetting({ definition, section, entry }, 'is an option that TuneD 2.20 lacks', fix);
    }
  }
}
