import { execFile } from 'node:child_process';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { ROOT } from '../../js/support/needs.mjs';
import { projectWithPackage } from '../../js/support/packed.mjs';

export const HERE = join(ROOT, 'tests', 'runtimes');

/** A project that has installed the tarball, with the files of consumer/. */
export function consumerProject() {
  const project = projectWithPackage();
  cpSync(join(HERE, 'consumer'), project, { recursive: true });
  return project;
}

/** A command of this folder's packages. */
export const tool = (name) => join(HERE, 'node_modules', '.bin', name);

/** Runs a program to its end, and rejects with its output unless it succeeds. */
export async function run(command, args, cwd) {
  const { NODE_TEST_CONTEXT: _, ...env } = process.env;
  try {
    return await promisify(execFile)(command, args, { cwd, env: { ...env, NO_COLOR: '1' }, timeout: 180_000 });
  } catch (error) {
    throw new Error(`${command} ended with ${error.signal ?? error.code}\n${error.stdout}${error.stderr}`);
  }
}
