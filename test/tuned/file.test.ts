import { App, Chart } from 'cdk8s';
import { stringify } from 'yaml';
import { BASE, NAMESPACE, rule, tuned, withData } from './rules/fixtures';
import { TunedDeferral, TunedFileOptions, TunedNodes, TunedProfile } from '../../src/tuned';
import { synth, tempFile } from '../support/synth';

const CONF = '[main]\nsummary=Für Batch\ninclude=openshift-node\n\n[sysctl]\nvm.swappiness=10\n';
const read = (content: string | Buffer, options?: TunedFileOptions, name = 'input') =>
  synth(chart => TunedProfile.fromFile(chart, 'batch', tempFile(content, name), options));
const documents = (...objects: object[]) => objects.map(object => stringify(object)).join('---\n');

describe('a tuned.conf', () => {
  test('gives what the same props give', () => {
    const typed = synth(chart => new TunedProfile(chart, 'batch', { summary: 'Für Batch', sysctl: { 'vm.swappiness': '10' } }));
    const file = read(CONF);
    expect(file.yaml).toBe(typed.yaml);
    expect(file.warnings).toEqual([]);
    expect(file.construct.hasSameSettings(typed.construct)).toBe(true);
  });

  test.each<[string, string | Buffer]>([
    ['a byte order mark and CRLF', `\uFEFF${CONF.replaceAll('\n', '\r\n')}`],
    ['UTF-16', Buffer.from(`\uFEFF${CONF}`, 'utf16le')],
    ['comments', `# top\n; note\n${CONF.replace('=10', '=10  # low').replace('[sysctl]', '[sysctl] # kernel')}`],
    ['a comment in another encoding', Buffer.concat([Buffer.from('# gr\xFCn\n', 'latin1'), Buffer.from(CONF)])],
    ['indentation and spaces', CONF.replace(/^/gm, '  ').replaceAll('=', ' = ')],
  ])('with %s reads like a clean one', (_name, content) => expect(read(content).yaml).toBe(read(CONF).yaml));

  test('takes from the options what it lacks', () => {
    const options = { name: 'night', nodes: TunedNodes.labeled({ a: 'b' }), priority: 3, include: ['openshift-node'] };
    expect(read('[vm]\ndirty_bytes=5%\n', options).one('Tuned', 'night').spec).toEqual({
      profile: [{ name: 'night', data: `${BASE}\n[vm]\ndirty_bytes=5%\n` }],
      recommend: [{ profile: 'night', priority: 3, match: [{ label: 'a', value: 'b' }] }],
    });
  });

  test('gets the options\' includes before its own, once', () => {
    const dataOf = (text: string) => read(text, { include: ['openshift-node'] }).one('Tuned').spec.profile[0].data;
    expect(dataOf('[main]\ninclude=powersave\nsummary=x\n'))
      .toBe('[main]\nsummary=x\ninclude=openshift-node,powersave\n\n[cpu]\ndrop=min_perf_pct\n');
    expect(dataOf(CONF)).toBe(CONF);
  });

  test('keeps its traps for the rules', () => {
    const { warnings } = read(`${CONF}vm.swappiness=60\nkernel.domainname="rack #4"\n`);
    expect(warnings.map(warning => warning.split(' ')[1]).sort()).toEqual(['tuned-duplicate-key', 'tuned-value-cut-short']);
  });
});

describe('a resource', () => {
  const recommend = [rule({ profile: 'base', priority: 12, match: [{ label: 'b' }] }), rule()];
  const source = tuned({ base: `# kept\n${BASE}`, p: '[main]\ninclude=base\n' }, recommend);
  const configMap = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'notes', namespace: 'x' }, data: { a: 'b' } };

  test('comes out as it went in, with the other objects', () => {
    const namesake = { ...configMap, metadata: { name: 'notes', namespace: 'z' } };
    const { objects, construct, warnings } = read(documents(configMap, source, namesake));
    expect(objects.slice(0, 2)).toEqual([source, configMap]);
    expect(warnings).toEqual([]);
    expect(construct.otherObjects).toHaveLength(2);
    expect([construct.profileName, construct.nodeLabel]).toEqual(['p', { key: 'example.com/a', value: '' }]);
  });

  test.each<[string, string]>([
    ['JSON', JSON.stringify(source)],
    ['a JSON list', JSON.stringify([source], undefined, 2)],
    ['a List among empty documents', `---\n# none\n---\n${stringify({ apiVersion: 'v1', kind: 'List', items: [source] })}---\n`],
    ['CRLF', stringify(source).replaceAll('\n', '\r\n')],
    ['an export', stringify({ ...source, metadata: { ...source.metadata, uid: 'u', resourceVersion: '1', generation: 2 }, status: {} })],
    ['no namespace', stringify({ ...source, metadata: { name: 'custom' } })],
  ])('as %s reads like a clean one', (_name, text) => expect(read(text).objects).toEqual([source]));

  test('is picked by name, and the others pass through', () => {
    const other = tuned({ q: BASE }, [], { name: 'other', namespace: undefined });
    const { construct, objects } = read(documents(source, other), { name: 'other' });
    expect(construct.profileName).toBe('q');
    expect(objects.map(({ metadata }) => metadata)).toEqual([{ name: 'other', namespace: NAMESPACE }, source.metadata]);
  });

  test('takes metadata, deferral and a missing recommendation from the options', () => {
    const options = { metadata: { name: 'renamed' }, deferred: TunedDeferral.ALWAYS, nodes: TunedNodes.labeled({ a: 'b' }) };
    const { metadata, spec } = read(stringify(tuned({ p: BASE })), options).one('Tuned');
    expect(metadata).toEqual({ name: 'renamed', namespace: NAMESPACE, annotations: { 'tuned.openshift.io/deferred': 'always' } });
    expect(spec.recommend).toEqual([{ profile: 'p', priority: 10, match: [{ label: 'a', value: 'b' }] }]);
  });
});

const sound = stringify(withData(BASE));

test.each<[string, string | Buffer, TunedFileOptions, RegExp]>([
  ['a colon in a conf', `${CONF}vm.dirty_ratio: 5\n`, {}, /input:7: has the line "vm.dirty_ratio: 5".*write "vm.dirty_ratio=5"/],
  ['a conf without a header', 'vm.swappiness = 1\n', {}, /input:1: .*before any section/],
  ['a value that is not UTF-8', Buffer.from(CONF, 'latin1'), {}, /input:2: .*not UTF-8/],
  ['an empty file', '# nothing\n', {}, /holds no Tuned/],
  ['a misspelt field', sound.replace('priority', 'priorty'), {}, /input:\d+: spec.recommend\[0\].priorty .*"priority"/],
  ['a switch in words', stringify(withData(BASE, { operand: { debug: 'enable' } })), {}, /input:\d+: .*debug is "enable"/],
  ['a misspelt kind', sound.replace('kind: Tuned', 'kind: tuned'), {}, /input:2: kind .*did you mean "Tuned"/],
  ['a misspelt apiVersion key', sound.replace('apiVersion', 'apiversion'), {}, /input:1: apiversion .*"apiVersion"/],
  ['an invalid name', sound.replace('custom', 'My Tuned'), {}, /input:4: metadata.name is "My Tuned"/],
  ['another version', sound.replace('/v1', '/v2'), {}, /input:1: apiVersion/],
  ['a broken profile', sound.replace('include=', 'include: '), {}, /input:11: spec.profile\[0\].data in profile "p"/],
  ['several objects', `${sound}---\n${sound.replace('custom', 'other')}`, {}, /"custom" and "other"; pick one with options.name/],
  ['an unknown name', sound, { name: 'custm' }, /did you mean "custom"/],
  ['options that would override the file', sound, { priority: 1 }, /batch: priority is for a file with one profile/],
  ['options for a conf', sound, { include: ['a'] }, /include is for a tuned.conf/],
  ['an unknown option', CONF, { sysctl: {} } as object, /sysctl is not a known field/],
])('refuses %s', (_name, content, options, message) => {
  const chart = new Chart(new App(), 'chart');
  expect(() => TunedProfile.fromFile(chart, 'batch', tempFile(content, 'input'), options)).toThrow(message);
});

test.each<[string, string, RegExp]>([
  ['a header', `${CONF}# note\n[sysclt]\n`, /input:8: names the plugin "sysclt".*did you mean "sysctl"/],
  ['a type', `${CONF}[data]\ntype=disc\n`, /input:8: names the plugin "disc".*did you mean "disk"/],
  ['a header in a Tuned', documents(withData(`${BASE}[Sysctl]\n`)), /input:\d+: .*"Sysctl".*did you mean "sysctl"/],
  ['a nested match', documents(withData(BASE, { match: [{ label: 'a', match: [{ lable: 'b' }] }] })), /input:\d+: .*lable.*"label"/],
  [
    'the labels of another object',
    documents(withData(BASE), { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'c', labels: 3 } }),
    /input:\d+: metadata.labels is 3/,
  ],
])('a slip in %s is refused with its line', (_name, content, error) => expect(() => read(content)).toThrow(error));

test('a plugin that may be a newer one is left to the rules', () => {
  expect(() => read(`${CONF}[accelerator]\n`)).toThrow(/tuned-unknown-plugin/);
});
