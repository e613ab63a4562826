// Writes the reports in api/ from a finished build. With `--check` it fails instead if one is out of date.
import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { fail, ROOT } from '../setup.mjs';
import { commandReport } from './command.mjs';
import { rustReport } from './rust.mjs';
import { typescriptReport } from './typescript.mjs';

const REPORTS = {
  'api/typescript.txt': typescriptReport,
  'api/cli.txt': commandReport,
  'api/rust.txt': () => rustReport('forbear'),
  'api/rust-reqwest.txt': () => rustReport('forbear-reqwest', '--all-features'),
};
const HEADING = '// Written by `npm run api`. Each line is a promise to users: see CONTRIBUTING.md.';

process.chdir(ROOT);
const stale = [];
for (const [file, report] of Object.entries(REPORTS)) {
  const text = `${[HEADING, ...(await report())].join('\n\n')}\n`;
  if (!process.argv.includes('--check')) writeFileSync(file, text);
  else if (readFileSync(file, 'utf8').replaceAll('\r\n', '\n') !== text) {
    spawnSync('diff', ['-u', file, '-'], { input: text, stdio: ['pipe', 2, 2] });
    stale.push(file);
  }
}
if (stale.length > 0) fail(`The API differs from ${stale.join(' and ')}. If that is meant, run \`npm run api\`.`);
