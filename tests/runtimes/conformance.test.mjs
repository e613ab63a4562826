// One suite for every runtime, on the packed tarball.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { CASES } from './cases.mjs';
import { docPage } from './support/docs.mjs';
import { consumerProject } from './support/project.mjs';
import { RUNTIMES } from './support/runtimes.mjs';
import { startSite } from './support/site.mjs';

const project = consumerProject();

const TABLE = docPage('runtimes.md')
  .split('\n')
  .map((line) => line.split('|').map((cell) => cell.replaceAll(/[`*]/g, '').trim()));

/** Whether the documented table says "yes". */
function isPromised(row, runtime) {
  const column = TABLE.find((cells) => cells.includes('workerd')).indexOf(runtime);
  const cell = TABLE.find((cells) => cells[1] === row.replaceAll('`', ''))?.[column];
  assert.match(cell ?? '', /^(yes|no)$/, `docs/runtimes.md has no cell for ${runtime}: ${row}`);
  return cell === 'yes';
}

async function setUp(t, { site: scripts, other: others = {}, hidesHeaders, options, calls = [{}], crawl }) {
  const other = await startSite(others);
  const { origin, requests, close } = await startSite(scripts, { hidesHeaders, other: other.origin });
  t.after(() => [close(), other.close()]);
  const input = {
    options,
    calls: calls.map(({ path = '/', ...call }) => ({ ...call, url: origin + path })),
    urls: crawl?.map((path) => origin + path),
  };
  return { input, origin, requests, other };
}

test('conformance', { concurrency: 2 }, async (suite) => {
  const runtimes = Object.entries(RUNTIMES).map(([runtime, { skip, probe }]) =>
    suite.test(runtime, { skip }, async (t) => {
      const stages = await Promise.all(CASES.map((each) => setUp(t, each)));
      const inputs = stages.map(({ input }) => input);
      const results = await probe(project, inputs);
      for (const [index, { name, row, check }] of CASES.entries()) {
        const judge = () => check({ ...stages[index], results: results[index] });
        if (!row || isPromised(row, runtime)) await t.test(row ?? name, judge);
        else await t.test(`a stated limit: ${row}`, () => assert.throws(judge, assert.AssertionError));
      }
    }),
  );
  await Promise.all(runtimes);
});
