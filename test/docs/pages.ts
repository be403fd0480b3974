import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** The Markdown files of a checkout or an installed package, but for the API reference. */
export function pagesOf(root: string) {
  const pages = [...readdirSync(root), ...readdirSync(join(root, 'docs')).map(page => `docs/${page}`)];
  return pages.filter(page => page.endsWith('.md') && page !== 'docs/api.md');
}

const proseOf = (file: string) => readFileSync(file, 'utf8').replace(/^ *```.*?^ *```$/gms, '');

/** As GitHub makes them from the headings. */
const anchorsIn = (file: string) =>
  Array.from(proseOf(file).matchAll(/^#+ (.+)$/gm), ([, heading]) => heading.toLowerCase().replace(/[^\w -]/g, '').replaceAll(' ', '-'));

export function brokenLinksIn(page: string) {
  return Array.from(proseOf(page).matchAll(/\]\((?!https?:)([^)\s]+)\)/g), ([, link]) => link).filter(link => {
    const [path, anchor] = link.split('#');
    const file = path ? join(dirname(page), path) : page;
    return !existsSync(file) || (anchor !== undefined && !anchorsIn(file).includes(anchor));
  });
}
