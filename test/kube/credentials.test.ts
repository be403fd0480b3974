import { holdsCredential, maskCredentials } from '../../src/kube/credentials';

const TOKEN = '0123456789abcdef0123456789abcdef';

test.each([
  ['https://me:wJal/K7+MD@example.com/write', 'https://me:***@example.com/write'],
  ['https://${env:USER}:hunter2@example.com', 'https://${env:USER}:***@example.com'],
  [`https://${TOKEN}@errors.example.com/1`, 'https://***@errors.example.com/1'],
])('%s holds a credential', (url, masked) => {
  expect([holdsCredential('endpoint', url), maskCredentials(url)]).toEqual([true, masked]);
});

test.each([
  'https://example.com:8443/users/me@example',
  `oci://example.com:5000/chart@sha256:${TOKEN}`,
  'https://an-organization-with-a-long-name@git.example.com/repo',
  'https://example.com:${env:PORT}/a@b',
  'https://${env:TOKEN_OF_THE_2ND_PROJECT}@errors.example.com/1',
])('%s holds none', url => {
  expect([holdsCredential('endpoint', url), maskCredentials(url)]).toEqual([false, url]);
});

test.each([['Cookie', true], ['DB_PASS', true], ['BYPASS', false]])('a value named %s is a credential: %s', (name, expected) => {
  expect(holdsCredential(name, 'hunter2')).toBe(expected);
});
