// Runs each recipe in docs/adapters.md as it is written, on the packed tarball, against a host that counts requests.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { before, describe, test } from 'node:test';
import { missing, ROOT } from '../js/support/needs.mjs';
import { projectWithPackage } from '../js/support/packed.mjs';
import { BLOCK, chromium, firstGap, host, waitFor } from './support.mjs';

const LIBRARIES = ['@crawlee/cheerio', 'playwright-core', 'ky', 'axios', 'got'];
const NEED_NODE_22 = ['ky', 'got'];
const newNode = Number.parseInt(process.versions.node, 10) >= 22 ? process.execPath : process.env.FORBEAR_NODE24;
const noNewNode = !newNode && missing('ky and got need Node 22 or later: put the path of Node 24 in FORBEAR_NODE24');

const manual = readFileSync(join(ROOT, 'docs', 'adapters.md'), 'utf8');
const recipes = [...manual.matchAll(/^```js.*\n([\s\S]*?)^```/gm)].map(([, code]) => ({
  code,
  library: LIBRARIES.find((name) => code.includes(`from '${name}'`)) ?? 'any client',
}));

let project;
before(() => {
  project = projectWithPackage();
  for (const name of LIBRARIES) {
    const link = join(project, 'node_modules', name);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(join(ROOT, 'tests', 'adapters', 'node_modules', name), link, 'junction');
  }
});

/** Resolves to all that the recipe printed. */
function run({ code, library }, server) {
  const file = join(project, `${new URL(server.origin).port}.mjs`);
  writeFileSync(file, code.replaceAll('https://example.com', server.origin));
  const env = { PATH: process.env.PATH, CHROMIUM: chromium.path };
  const node = NEED_NODE_22.includes(library) ? newNode : process.execPath;
  return new Promise((resolve) => execFile(node, [file], { cwd: project, env }, (_, out, err) => resolve(out + err)));
}

test('each library has a recipe', () => {
  assert.deepEqual(
    recipes.map(({ library }) => library),
    [...LIBRARIES, 'any client'],
  );
});

describe('recipes', { concurrency: 6 }, () => {
  for (const recipe of recipes) {
    const { library } = recipe;
    const isBrowser = library === 'playwright-core';
    const skip = isBrowser ? chromium.skip : NEED_NODE_22.includes(library) && noNewNode;

    test(`${library}: waits out Retry-After, and fetches a cut page again`, { skip }, async (t) => {
      const server = await host(t, [waitFor(1), 'cut', 200]);
      assert.match(await run(recipe, server), /Catalogue/);
      assert.equal(server.requests.length, 3);
      assert.ok(firstGap(server) >= 1000);
    });

    // The tests of Crawlee and of the browsers cover the rest.
    if (isBrowser || library === '@crawlee/cheerio') continue;

    test(`${library}: attempts do not multiply`, { skip }, async (t) => {
      const server = await host(t, [{ status: 503, headers: { 'retry-after': '1' } }]);
      assert.match(await run(recipe, server), /\b503\b/);
      assert.equal(server.requests.length, 5);
    });

    test(`${library}: a block page is an error`, { skip }, async (t) => {
      // A wait past the cap ends the call now, not after the block's pause.
      const server = await host(t, [{ ...BLOCK, headers: { 'retry-after': '3600' } }]);
      assert.match(await run(recipe, server), /BlockedError/);
      assert.equal(server.requests.length, 1);
    });
  }
});
