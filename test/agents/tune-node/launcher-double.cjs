// A test double for reversible_tuned.py and TuneD. Its "kernel" is the file `tuned` in a folder, which holds the profile's text.
const { appendFileSync, readFileSync, rmSync, writeFileSync } = require('node:fs');
const { clearInterval, setInterval } = require('node:timers');

const [folder, command] = process.argv.slice(2);
const restore = () => rmSync(`${folder}/tuned`, { force: true });

appendFileSync(`${folder}/calls`, `${command}\n`);
restore();
if (command === 'apply') {
  const { profile, name, files } = JSON.parse(readFileSync(0, 'utf8'));
  const running = setInterval(() => undefined, 1000);
  process.on('SIGTERM', () => {
    restore();
    if (files[name].includes('swappiness=99')) console.error('ERROR reversible_tuned: cannot put \'60\' back in swappiness');
    clearInterval(running);
  });
  writeFileSync(`${folder}/pid`, `${process.pid}`);
  writeFileSync(`${folder}/tuned`, files[name]);
  const missing = /^(\S*no_such\S*)=/m.exec(files[name])?.[1];
  console.error('2026-01-01 00:00:00,000 WARNING  tuned.plugins.plugin_cpu: your CPU doesn\'t support MSR_IA32_ENERGY_PERF_BIAS');
  console.error('2026-01-01 00:00:00,000 ERROR    tuned.utils.commands: Executing x86_energy_perf_policy error: no /dev/cpu/0/msr');
  console.error('ERROR tuned.plugins.plugin_script: script \'s\' error output: \'cat: /proc/net/wireless: No such file or directory\'');
  if (missing) console.error(`2026-01-01 00:00:00,000 ERROR    tuned.plugins.plugin_sysctl: Failed to read sysctl parameter '${missing}'`);
  console.error(`2026-01-01 00:00:00,000 INFO     tuned.daemon.daemon: static tuning from profile '${profile}' applied`);
}
