import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../../js/support/needs.mjs';

export const docPage = (name) => readFileSync(join(ROOT, 'docs', name), 'utf8');

/** The first code block under a heading, with `origin` in place of example.com. */
export function recipe(page, heading, origin = '') {
  const [, section] = docPage(page).split(`## ${heading}\n`);
  return /```[^\n]*\n(.*?)```/s.exec(section)[1].replaceAll('https://example.com', origin);
}
