import { readFileSync } from 'node:fs';
import { COMPONENT_KINDS, REMOVED, RENAMED, SHIPPED, TABLE_VERSION } from '../../src/otel/model/facts/component-table';
import { distributionOf, DISTRIBUTIONS } from '../../src/otel/model/facts/distributions';
import { referencePath } from '../support/reference';

const reference = JSON.parse(readFileSync(referencePath('notes', 'otel-components.json'), 'utf8'));

test('the table describes the release of the reference', () => {
  expect(TABLE_VERSION).toBe(reference.version);
  expect([...DISTRIBUTIONS].sort()).toEqual(Object.keys(reference.distributions).sort());
});

test.each(DISTRIBUTIONS)('%s has the image and the components of the reference', distribution => {
  const { image, ...components } = reference.distributions[distribution];
  expect(distributionOf(`${image}:${TABLE_VERSION}`)).toBe(distribution);
  expect(Object.fromEntries(COMPONENT_KINDS.map(kind => [kind, [...SHIPPED[distribution][kind]]]))).toEqual(components);
});

test.each(COMPONENT_KINDS)('renamed and removed %s are those of the reference', kind => {
  const renames = Object.entries(RENAMED[kind]).map(([former, [use, newNameSince]]) => [former, { use, newNameSince }]);
  expect(Object.fromEntries(renames)).toEqual(reference.deprecatedAliases[kind]);
  expect(REMOVED[kind]).toEqual(reference.removedFromContribIn[kind]);
});
