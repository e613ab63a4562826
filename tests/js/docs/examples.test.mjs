// Every ```js block of the README and docs/ runs, as an ES module, in a project that has installed the package.
import assert from 'node:assert/strict';
import { mkdtempSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { codeBlocks, skip, startStandIn } from '../support/examples.mjs';
import { ROOT } from '../support/needs.mjs';
import { projectWithPackage } from '../support/packed.mjs';

const pages = readdirSync(join(ROOT, 'docs')).filter((name) => name.endsWith('.md'));

describe('the examples', { skip, concurrency: 3 }, () => {
  let project;
  let standIn;
  before(async () => {
    project = projectWithPackage();
    standIn = await startStandIn();
  });
  after(() => standIn.close());

  function run(code) {
    const file = join(mkdtempSync(join(project, 'example-')), 'example.mjs');
    writeFileSync(file, code);
    return standIn.run(file);
  }

  for (const page of ['README.md', ...pages.map((name) => `docs/${name}`)]) {
    for (const { line, code } of codeBlocks(page, 'js')) test(`${page}:${line}`, () => run(code));
  }

  test('can reach the stand-in on either transport, and nothing else', async () => {
    const start = `import { nodeTransport } from 'forbear/node';`;
    for (const client of ['fetch', 'nodeTransport()']) {
      const get = (url) => run(`${start} console.log(await (await ${client}('${url}')).text())`);
      assert.match((await get('https://www.example.com/')).stdout, /Example Domain/);
      await assert.rejects(get('https://elsewhere.invalid/'), /tried to reach elsewhere\.invalid/);
    }
  });
});
