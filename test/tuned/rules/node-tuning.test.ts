import { stringify } from 'yaml';
import { inPool, withData } from './fixtures';
import { Label } from '../../../src/kube/keys';
import { TUNED_KEY } from '../../../src/tuned/model/node-tuning';
import { needsOpenShift, newerThanImage } from '../../../src/tuned/rules/node-tuning';
import { describeRule } from '../../support/check';

const underNodeTuning = (tuned: object) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name: 'tuning.custom', namespace: 'tuning', labels: { [Label.NODE_TUNING]: 'tuning' } },
  data: { [TUNED_KEY]: stringify(tuned) },
});

const GOVERNOR = '[main]\n[cpu]\ngovernor=powersave\n';
const BOOT = withData('[main]\n[bootloader]\ncmdline=nosmt\n');
const BOOST = withData('[main]\n[cpu]\nboost=0\n');

describeRule(needsOpenShift, {
  fails: [
    ['kernel arguments', underNodeTuning(BOOT), { message: /kernel arguments/ }],
    ['a pool', underNodeTuning(withData(GOVERNOR, inPool('worker'))), { message: /MachineConfigPool/ }],
  ],
  passes: [['a governor', underNodeTuning(withData(GOVERNOR))], ['kernel arguments on OpenShift', BOOT]],
});

describeRule(newerThanImage, {
  fails: [
    ['a newer option', underNodeTuning(BOOST), { message: /option that TuneD 2.20 lacks/ }],
    ['a newer plugin', underNodeTuning(withData('[main]\n[acpi]\nplatform_profile=quiet\n')), { message: /plugin acpi/ }],
  ],
  passes: [['a governor', underNodeTuning(withData(GOVERNOR))], ['a newer option on OpenShift', BOOST]],
});
