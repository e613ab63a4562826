import { cpSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../../js/support/needs.mjs';
import { projectWithPackage } from '../../js/support/packed.mjs';
import { run } from './project.mjs';

/** examples/extension, built as its README says. Gives the folder to load. */
export async function buildExample() {
  const project = projectWithPackage();
  const filter = (path) => !/(node_modules|dist)$/.test(path);
  cpSync(join(ROOT, 'examples', 'extension'), project, { recursive: true, filter });
  symlinkSync(join(ROOT, 'node_modules', '.bin', 'esbuild'), join(project, 'node_modules', '.bin', 'esbuild'));
  await run('npm', ['run', 'build'], project);
  return join(project, 'dist');
}
