// What forbear costs before it has done anything: the time to start, and the size of a bundle.
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';
import { ENTRY, inChild, median, show } from './measure.mjs';

const BUNDLE_KB = 280;

const timed = (source) => inChild(`const start = performance.now(); ${source}; console.log(performance.now() - start)`);

export function start() {
  const decide = `const engine = new (await import('${ENTRY}')).Engine();
    engine.report(engine.admit({ url: 'https://example.com/' }, 1).permit, { status: 200 }, 2)`;
  const rounds = Array.from({ length: 15 }, () => [timed(decide), timed("await import('got')")]);
  const [ours, peer] = [0, 1].map((column) => median(rounds.map((round) => round[column])));
  show(
    'Import and first decision',
    `${ours.toFixed(0)} ms`,
    `importing got ${peer.toFixed(0)} ms`,
    ours / peer,
    'at most 0.5×',
  );
}

export async function bundle() {
  const stdin = {
    contents: "export { createFetch } from './index.js'",
    resolveDir: fileURLToPath(new URL('.', ENTRY)),
  };
  const { outputFiles } = await build({ stdin, bundle: true, minify: true, format: 'esm', write: false });
  const kilobytes = gzipSync(outputFiles[0].contents).length / 1000;
  show(
    'Browser bundle of `createFetch`, gzipped',
    `${kilobytes.toFixed(0)} KB`,
    `${BUNDLE_KB} KB allowed`,
    kilobytes / BUNDLE_KB,
    'at most 1×',
  );
}
