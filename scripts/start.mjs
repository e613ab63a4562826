// `npm start` crawls the practice server. `npm start -- urls.txt [flags]` crawls your own list. Both leave a report.
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { needPackages, ROOT, setUp } from './setup.mjs';

const changedAt = (path) => statSync(join(ROOT, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
const filesIn = (folder) => readdirSync(join(ROOT, folder), { recursive: true }).map((file) => join(folder, file));
const sources = ['Cargo.lock', 'package-lock.json', ...filesIn('js'), ...filesIn('src')];

needPackages();
if (sources.some((file) => changedAt(file) > changedAt('dist/cjs/package.json'))) {
  console.error('Building forbear…');
  setUp();
}

// npm runs scripts in the project's root, but the user's paths are relative to where they typed the command.
process.chdir(process.env.INIT_CWD ?? '.');
const { start } = await import('./start-run.mjs');
process.exitCode = await start(process.argv.slice(2));
