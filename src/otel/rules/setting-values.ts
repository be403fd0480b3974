import { isAllocated } from './view/collectors';
import { eachConfigured } from './view/each';
import { Rule, Severity } from '../../checks/engine/rule';
import { Field } from '../../kube/field';
import { groupBy } from '../../kube/json';
import { listed, show, suggest } from '../../kube/wording';
import { describeComponent, ofType } from '../model/facts/components';
import { hasExpansion } from '../model/facts/expansion';
import { scrapeJobsOf } from '../model/facts/prometheus';
import { isGoDuration, SettingType, typedSettingsOf } from '../model/facts/settings';

interface Form {
  readonly fits: (at: Field) => boolean;
  readonly name: string;
  readonly fix: string;
}

const FORMS: Readonly<Record<SettingType, Form>> = {
  count: {
    fits: ({ number }) => number !== undefined,
    name: 'a number',
    fix: 'write a whole number, without quotes or a unit',
  },
  duration: {
    fits: ({ number, text = '' }) => number !== undefined || isGoDuration(text),
    name: 'a duration',
    fix: 'write it like 200ms, 5s or 1h30m',
  },
  flag: {
    fits: ({ boolean }) => boolean !== undefined,
    name: 'true or false',
    fix: 'write one of them, without quotes',
  },
};

/** Older collectors read a quoted number or flag as that number or flag. */
const SURELY_STRICT = '0.110.0';

const RESOLVERS = ['dns', 'k8s', 'static', 'aws_cloud_map'];

export const settingType: Rule = {
  id: 'collector-setting-type',
  severity: Severity.ERROR,
  why: 'A collector exits at start on a duration, number or flag that it cannot read. The OTLP and other core components are checked.',
  check: eachConfigured(function* ({ defined, version }) {
    for (const component of defined) {
      for (const { at, type } of typedSettingsOf(component)) {
        const { fits, name, fix } = FORMS[type];
        if (!at.exists || hasExpansion(at.value) || fits(at)) continue;
        if (version?.before(SURELY_STRICT) && (type !== 'duration' || at.text?.startsWith('$'))) continue;
        yield { at, message: `is ${show(at.value)}, but ${describeComponent(component)} needs ${name} here`, fix };
      }
    }
  }),
};

export const resolverChoice: Rule = {
  id: 'collector-resolver-choice',
  severity: Severity.ERROR,
  why: 'A collector exits at start unless a load_balancing exporter has exactly one resolver to find its backends with.',
  check: eachConfigured(function* ({ used, distribution }) {
    for (const exporter of ofType(used, 'exporters', 'load_balancing')) {
      const at = exporter.body.get('resolver');
      const given = at.keys().filter(key => at.get(key).exists);
      const needs = `but ${describeComponent(exporter)} needs exactly one resolver`;
      if (hasExpansion(at.value) || hasExpansion(exporter.body.value)) continue;
      if (given.length === 0) {
        yield { at, message: `is ${at.exists ? 'empty' : 'missing'}, ${needs}`, fix: `set ${listed(RESOLVERS, 'or')} below it` };
      } else if (given.length > 1) {
        yield { at, message: `has ${listed(given)}, ${needs}`, fix: 'keep only one' };
      } else if (!RESOLVERS.includes(given[0])) {
        yield { at: at.get(given[0]), unproven: !distribution, message: 'is not a known resolver', fix: suggest(given[0], RESOLVERS) };
      }
    }
  }),
};

export const scrapeJobs: Rule = {
  id: 'collector-scrape-jobs',
  severity: Severity.ERROR,
  why: 'A collector exits at start when a prometheus receiver has nothing to scrape, or two jobs of one name.',
  check: eachConfigured(function* (collector) {
    for (const receiver of ofType(collector.used, 'receivers', 'prometheus')) {
      const { body } = receiver;
      const at = body.get('config', 'scrape_configs');
      const jobs = scrapeJobsOf(body);
      const mayGetJobs = isAllocated(collector, receiver) || body.get('config', 'scrape_config_files').exists
        || [body, body.get('config'), at].some(({ value }) => hasExpansion(value));
      if (jobs.length === 0 && !mayGetJobs) {
        yield { at, message: `holds no job for ${describeComponent(receiver)}`, fix: 'list a job here, or give it a target allocator' };
      }
      const names = jobs.map(job => job.get('job_name')).filter(({ text }) => text);
      for (const repeat of [...groupBy(names, ({ text }) => text).values()].flatMap(same => same.slice(1))) {
        yield { at: repeat, message: `is ${show(repeat.text)}, as that of an earlier job is`, fix: 'give each job a name of its own' };
      }
    }
  }),
};
