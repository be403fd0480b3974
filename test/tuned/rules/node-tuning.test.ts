import { inPool, rule, tuned, withSections } from './fixtures';
import { Label } from '../../../src/kube/keys';
import { TUNED_KEY } from '../../../src/tuned/model/node-tuning';
import { needsOpenShift, newerThanImage } from '../../../src/tuned/rules/node-tuning';
import { describeRule } from '../../support/check';

/** A profile as a NodeTuning reads it. */
const offOpenShift = (sections: string, recommendation: object = {}) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name: 'p', namespace: 'tuning', labels: { [Label.NODE_TUNING]: 'tuning' } },
  data: { [TUNED_KEY]: JSON.stringify(tuned({ p: `[main]\n${sections}` }, [rule(recommendation)])) },
});

describeRule(needsOpenShift, {
  fails: [
    ['kernel arguments', offOpenShift('[bootloader]\ncmdline=nosmt\n'), { message: /uses kernel arguments/ }],
    ['a pool', offOpenShift('', inPool('rt')), { message: /selects a MachineConfigPool/ }],
  ],
  passes: [
    ['a sysctl', offOpenShift('[sysctl]\nvm.swappiness=1\n')],
    ['a section that is off', offOpenShift('[bootloader]\nenabled=false\n')],
    ['kernel arguments under the operator', withSections('[bootloader]\ncmdline=nosmt\n')],
  ],
});

describeRule(newerThanImage, {
  fails: [
    ['an option', offOpenShift('[cpu]\nboost=0\n'), { message: /option that TuneD 2.20 lacks/ }],
    ['a plugin', offOpenShift('[acpi]\nplatform_profile=quiet\n'), { message: /plugin acpi/ }],
  ],
  passes: [
    ['an older option', offOpenShift('[cpu]\ngovernor=powersave\n')],
    ['the same under the operator', withSections('[cpu]\nboost=0\n')],
  ],
});
