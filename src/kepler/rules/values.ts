import { eachProgram, Program } from './reading/program';
import { sets } from './reading/settings';
import { address, httpUrl, oneOf, ValueCheck, wholeNumber } from './value-checks';
import { Rule, Severity } from '../../checks/engine/rule';

const USAGE_METRIC = oneOf(
  'cpu_cycles', 'cpu_ref_cycles', 'cpu_instructions', 'cache_miss', 'task_clock_ms', 'bpf_cpu_time_ms', 'bpf_page_cache_hit',
  'bpf_net_tx_irq', 'bpf_net_rx_irq', 'bpf_block_irq',
);

const SWITCH_KEY = /^(?:ENABLE|EXPOSE|EXCLUDE)_|^(?:MODEL_SERVER_ENABLE|REDFISH_SKIP_SSL_VERIFY|PROM_SSL_DISABLE)$/;

const usageMetric: ValueCheck = value => /^(?:cgroupfs|block_devices)_/.test(value) ? undefined : USAGE_METRIC(value);

const serverUrl: ValueCheck = value => {
  // Each client takes its own default host for a sign to add the scheme and the port.
  if (/^kepler-model-server(?:\.kepler\.svc\.cluster\.local)?$/.test(value)) return undefined;
  return httpUrl(value) ?? (/\/model\/?$/.test(value) ? { reason: '"/model" is appended to it', fix: 'remove "/model"' } : undefined);
};

const isArchiveUrl = (url: string): boolean => /^https?:\/\/\S+\.(?:zip|tar|tgz|tar\.gz)$/i.test(url.trim());

const pipelineUrls: ValueCheck = value => value.split(',').every(isArchiveUrl)
  ? undefined
  : { reason: 'the server only downloads archives, over HTTP or HTTPS', fix: 'list URLs that end in .zip, with commas between them' };

const errorKey: ValueCheck = value =>
  /(?:^|_)map?e$/.test(value) ? undefined : { reason: 'models record only mae and mape', fix: 'use mae or mape' };

const VALUES: ReadonlyMap<string, ValueCheck> = new Map([
  ['BIND_ADDRESS', address],
  ['METRIC_PATH', (value: string) => value.startsWith('/') ? undefined : { reason: 'it must be a path', fix: 'start it with "/"' }],
  ['SAMPLE_PERIOD_SEC', wholeNumber(1)],
  ['EXPERIMENTAL_BPF_SAMPLE_RATE', wholeNumber(0)],
  ['REDFISH_PROBE_INTERVAL_IN_SECONDS', wholeNumber(1)],
  ['CORE_USAGE_METRIC', usageMetric],
  ['DRAM_USAGE_METRIC', usageMetric],
  ['MODEL_SERVER_URL', serverUrl],
  ['MODEL_SERVER_PORT', wholeNumber(1)],
  ['MODEL_TOPURL', httpUrl],
  ['INITIAL_PIPELINE_URL', pipelineUrls],
  ['ERROR_KEY', errorKey],
  ['PROM_SERVER', httpUrl],
  ['PROM_QUERY_INTERVAL', wholeNumber(1)],
  ['PROM_QUERY_STEP', wholeNumber(1)],
  ['SAMPLING_INTERVAL', wholeNumber(1)],
]);

export const invalidValue: Rule = {
  id: 'kepler-invalid-value',
  severity: Severity.ERROR,
  why: 'Given a value that they cannot read, the collector silently takes its default or false, and the Python programs do so or crash.',
  check: eachProgram([], function* (program) {
    const { settings, dialect, unproven } = program;
    for (const setting of settings.all) {
      const { key, value, at } = setting;
      if (!value || settings.get(key) !== setting || !dialect.keys.has(key) || dialect.withoutEffect.has(key)) continue;
      const check = SWITCH_KEY.test(key) ? switchOf(program) : VALUES.get(key);
      const objection = check?.(program.isPython ? value.trim() : value);
      if (objection) {
        yield { at, unproven, message: `${sets(setting)}, but ${objection.reason}`, fix: objection.fix };
      }
    }
  }),
};

/** Anything but "true" is off. That is harmless where the word means off too. */
function switchOf({ isPython, title }: Program): ValueCheck {
  return value => (isPython ? value : value.toLowerCase()) === 'true' || /^(?:false|0|no|off|disabled?)$/i.test(value)
    ? undefined
    : { reason: `${title} takes only ${isPython ? 'a lower-case ' : ''}"true" for on`, fix: 'write "true" or "false"' };
}
