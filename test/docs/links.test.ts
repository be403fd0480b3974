import { join } from 'node:path';
import { brokenLinksIn, pagesOf } from './pages';

const ROOT = join(__dirname, '../..');

test.each(pagesOf(ROOT))('every link of %s leads to a file and a heading', page => {
  expect(brokenLinksIn(join(ROOT, page))).toEqual([]);
});
