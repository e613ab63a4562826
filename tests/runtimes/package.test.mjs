import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { build } from 'esbuild';
import { ROOT } from '../js/support/needs.mjs';
import { tarball } from '../js/support/packed.mjs';
import { consumerProject, run, tool } from './support/project.mjs';

const project = consumerProject();

describe('the tarball', { concurrency: 2 }, () => {
  test('has types that are right in every resolution mode', () => run(tool('attw'), [tarball()], project));

  test("has declarations that compile with Node's types alone", () => {
    const types = ['--typeRoots', join(ROOT, 'node_modules', '@types'), '--types', 'node', '--lib', 'es2023'];
    const flags = ['--noEmit', '--strict', '--module', 'nodenext', ...types];
    return run(join(ROOT, 'node_modules', '.bin', 'tsc'), [...flags, 'typed.mts'], project);
  });

  test('passes publint', () => run(tool('publint'), ['run', '--strict', tarball()], project));

  test('runs under Jest, as CommonJS', async () => {
    const { stdout } = await run(tool('jest'), ['--json', '--no-cache', '--runInBand'], project);
    const { numPassedTests, numTotalTests } = JSON.parse(stdout);
    assert.ok(numPassedTests > 2 && numPassedTests === numTotalTests);
  });

  test('does nothing as it loads, and needs no web API for that', async () => {
    const gone = ['WebAssembly', 'TextDecoder', 'TextEncoder', 'fetch', 'crypto', 'setTimeout'];
    const script = `for (const name of ${JSON.stringify(gone)}) delete globalThis[name]; console.log(typeof require('forbear').crawl)`;
    assert.equal((await run(process.execPath, ['-e', script], project)).stdout, 'function\n');
  });

  test('leaves the engine out of a bundle that does not use it', async () => {
    const stdin = { contents: "export { BlockedError } from 'forbear'", resolveDir: project };
    const { outputFiles } = await build({ stdin, bundle: true, format: 'esm', write: false });
    assert.ok(outputFiles[0].contents.length < 5000);
  });

  test('does not grow with an engine for each request', async () => {
    const { stdout } = await run(process.execPath, ['--expose-gc', 'growth.mjs'], project);
    const { sizes, firstWaitMs, later } = JSON.parse(stdout);
    // 25,000 engines hold about 50 MB.
    assert.ok(Math.min(...sizes.slice(-2)) < sizes[0] + 8, `MB outside the heap: ${sizes}`);
    assert.ok(firstWaitMs >= 9000, 'an engine that is kept has its state');
    assert.deepEqual([later.host, later.timeouts.connectMs], ['second.example', 10_000]);
    const types = readFileSync(join(project, 'node_modules/forbear/dist/esm/engine.d.ts'), 'utf8');
    assert.doesNotMatch(types, /\bfree\(|dispose/);
  });
});
