// What a test needs beyond the project. Without it the test skips, saying why; with FORBEAR_TEST_ALL=1 it fails.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../../..', import.meta.url));

/** The `skip` option of a test whose need is not met. */
export function missing(why) {
  if (process.env.FORBEAR_TEST_ALL) throw new Error(why);
  return why;
}

/** `{ path, skip }` for a file in the shared data folder beside the checkout. */
export function sharedData(name) {
  const path = join(ROOT, '..', 'shared', name);
  return { path, skip: existsSync(path) ? false : missing(`../shared/${name} is absent`) };
}

/** `{ path, skip }` for a program on the PATH. */
export function program(name, howToGet) {
  const folders = [...(process.env.PATH ?? '').split(delimiter), '/usr/sbin'];
  const path = folders.map((folder) => join(folder, name)).find(existsSync);
  return { path, skip: path ? false : missing(`${name} is not installed: ${howToGet}`) };
}
