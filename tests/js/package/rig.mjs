import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { codeBlocks, startStandIn } from '../support/examples.mjs';
import { ROOT } from '../support/needs.mjs';

/** Builds outside the checkout share its compiled dependencies, which saves minutes. The crate is compiled afresh. */
export const CARGO_TARGET_DIR = resolve(ROOT, process.env.CARGO_TARGET_DIR ?? 'target');

/** Runs the README's first example in a project, as it stands and as CommonJS. */
export async function assertFirstExampleRuns(t, project) {
  const [{ code }] = codeBlocks('README.md', 'js');
  const required = code.replace(/^import (.*) from (.*);$/gm, 'const $1 = require($2);');
  const standIn = await startStandIn();
  t.after(standIn.close);
  for (const [name, text] of Object.entries({ 'first.mjs': code, 'first.cjs': `(async () => {${required}})();` })) {
    writeFileSync(join(project, name), text);
    assert.match((await standIn.run(join(project, name))).stdout, /^200 .*Example Domain/);
  }
}
