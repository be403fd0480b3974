import { eachPowerMonitor } from './reading/monitor';
import { architecturesOf, isAboutArchitecture, NodeRequirement, nodeTermsOf } from './reading/nodes';
import { Rule, Severity } from '../../checks/engine/rule';
import { Violation } from '../../kube/violation';
import { show } from '../../kube/wording';

/** Labels that say nothing about a node's hardware, and values that only keep pods off nodes that have none. */
const NEUTRAL_LABEL = /^(?:beta\.)?kubernetes\.io\/(?:os|arch)$/;
const SERVERLESS = ['fargate', 'virtual-kubelet'];

/** The instance types of AWS, Google Cloud and Azure, which are virtual unless they say "metal". */
const CLOUD_INSTANCE = /^(?:[a-z][a-z-]*\d[a-z\d-]*\.|[a-z]\d[a-z]?-(?:standard|highmem|highcpu|micro|small|medium|custom)|Standard_)/;
const VIRTUAL_WORD = /(?:^|[-_.])(?:vms?|virtual|virtuali[sz]ed|kvm|qemu|vmware|xen|hyperv|guests?)(?:$|[-_.])/i;
const PHYSICAL_WORD = /metal|physical|hosts?\b|\bno[nt]?\b/i;
const NEGATIVE = /^(?:false|no|none|0)$/i;

const FIX = 'select bare-metal nodes with RAPL, and leave the others to estimates';

export const noPowerSource: Rule = {
  id: 'kepler-nodes-without-rapl',
  severity: Severity.ERROR,
  why: 'Kepler 0.10 and later estimate nothing, and exit on a node without RAPL counters, as most virtual machines and all ARM nodes are.',
  check: eachPowerMonitor(function* (monitor) {
    const { podSpec, title, origin } = monitor.program;
    const looksFirst = origin.commandLine.script?.text.includes('powercap') ?? false;
    const otherMeters = ['experimental.hwmon.enabled', 'dev.fake-cpu-meter.enabled'].map(key => monitor.switchOr(key, false));
    if (otherMeters.includes(true)) return;
    for (const term of nodeTermsOf(podSpec)) {
      const violation = withoutRapl(term, `${title} ${looksFirst ? 'measures nothing there' : 'exits'}`);
      if (violation) yield { ...violation, unproven: violation.unproven || looksFirst || otherMeters.includes(undefined) };
      else if (!looksFirst && !term.some(selectsHardware)) {
        const message = `selects no particular nodes, but ${title} exits on any without RAPL, such as a virtual machine`;
        yield { at: podSpec.get('nodeSelector'), unproven: true, message, fix: FIX };
      }
    }
  }),
};

function selectsHardware({ key, operator, values = [] }: NodeRequirement): boolean {
  return !NEUTRAL_LABEL.test(key) && !(operator === 'NotIn' && values.every(value => SERVERLESS.includes(value)));
}

function withoutRapl(term: readonly NodeRequirement[], outcome: string): Violation | undefined {
  const architecture = term.find(isAboutArchitecture);
  const admitted = architecturesOf(term);
  if (architecture && admitted.length > 0 && !admitted.includes('amd64')) {
    const message = `selects ${admitted[0]} nodes, which have no RAPL, so ${outcome}`;
    return { at: architecture.at, message, fix: 'select amd64 nodes, or enable experimental.hwmon' };
  }
  for (const { key, operator, values = [], at } of term) {
    for (const value of operator === 'In' ? values : operator === 'Exists' ? ['true'] : []) {
      const evidence = virtuality(key, value);
      if (!evidence) continue;
      const message = `selects virtual machines (${key} is ${show(value)}), which have no RAPL, so ${outcome}`;
      return { at, unproven: evidence === 'named', message, fix: FIX };
    }
  }
  return undefined;
}

/** Whether a label shows a virtual machine: by a convention of Kubernetes' or of Node Feature Discovery, or only by its wording. */
function virtuality(key: string, value: string): 'proven' | 'named' | undefined {
  const name = key.slice(key.indexOf('/') + 1);
  if (/^cpu-(?:model|cpuid)\.hypervisor$/i.test(name)) return NEGATIVE.test(value) ? undefined : 'proven';
  if (name === 'instance-type' && CLOUD_INSTANCE.test(value)) return value.includes('metal') ? undefined : 'proven';
  if (/^(?:bare-?metal|physical|rapl)$/i.test(name)) return NEGATIVE.test(value) ? 'named' : undefined;
  const wording = /^(?:true|yes)$/i.test(value) ? name : value;
  return VIRTUAL_WORD.test(wording) && !PHYSICAL_WORD.test(wording) ? 'named' : undefined;
}
