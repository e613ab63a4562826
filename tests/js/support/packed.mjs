// The package as a user gets it: packed, and installed in a project outside the checkout.
import { execFileSync } from 'node:child_process';
import {
  cpSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ROOT } from './needs.mjs';

let base;
let packed;

/** A new, empty folder outside the checkout. It is removed when the process exits. */
export function tempFolder(name) {
  if (!base) {
    base = realpathSync(mkdtempSync(join(tmpdir(), 'forbear-test-')));
    process.on('exit', () => rmSync(base, { recursive: true, force: true }));
  }
  return mkdtempSync(join(base, `${name}-`));
}

/** Runs npm in a folder as a user would, without the package variables that `npm test` hands down. */
export function npm(cwd, args, env = {}) {
  const inherited = Object.entries(process.env).filter(([name]) => !/^npm_(package|lifecycle|config_local)/.test(name));
  const options = { cwd, encoding: 'utf8', stdio: 'pipe', env: { ...Object.fromEntries(inherited), ...env } };
  return execFileSync('npm', [...args, '--prefer-offline', '--no-audit', '--no-fund', '--loglevel=error'], options);
}

/**
 * The path of a tarball of dist/ as it is built now. It packs a copy that has no `prepare` script, which would
 * rebuild dist/ under the other tests' feet: some versions of npm run it despite `--ignore-scripts`.
 */
export function tarball() {
  if (packed) return packed;
  const copy = tempFolder('pack');
  const manifest = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  const topFiles = readdirSync(ROOT, { withFileTypes: true }).filter((entry) => entry.isFile());
  for (const name of [...manifest.files, ...topFiles.map((entry) => entry.name)]) {
    if (existsSync(join(ROOT, name))) cpSync(join(ROOT, name), join(copy, name), { recursive: true });
  }
  delete manifest.scripts.prepare;
  writeFileSync(join(copy, 'package.json'), JSON.stringify(manifest, null, 2));
  npm(copy, ['pack']);
  packed = join(copy, `${manifest.name}-${manifest.version}.tgz`);
  return packed;
}

/** A new project that has installed the package: from the tarball, or from whatever `spec` names. */
export function projectWithPackage(spec = tarball(), env = {}) {
  const project = tempFolder('project');
  writeFileSync(join(project, 'package.json'), '{ "private": true }\n');
  npm(project, ['install', spec], env);
  return project;
}
