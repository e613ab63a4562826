// Builds dist/: ES modules and CommonJS, file by file, with declarations. `--quick` skips those.
import { copyFileSync, cpSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import { ROOT, run } from './setup.mjs';
import { buildWasm } from './wasm.mjs';

const quick = process.argv.includes('--quick');
const filesIn = (folder, pattern) => readdirSync(folder, { recursive: true }).filter((file) => pattern.test(file));

process.chdir(ROOT);
buildWasm();
rmSync('dist', { recursive: true, force: true });

const isCommand = (file) => /^cli[\\/]/.test(file);
const sources = filesIn('js', /(?<!\.d)\.[jt]s$/);
for (const format of ['esm', 'cjs']) {
  const entryPoints = sources.filter((file) => format === 'esm' || !isCommand(file)).map((file) => `js/${file}`);
  await build({ entryPoints, format, outdir: `dist/${format}`, outbase: 'js', target: 'es2022' });
}
const [sideEffects, browser] = [['**/keep-dispatcher.js'], { './driver/new-jar.js': './driver/no-jar.js' }];
writeFileSync('dist/cjs/package.json', `${JSON.stringify({ type: 'commonjs', sideEffects, browser })}\n`);

// Cloudflare Workers compile nothing at run time, so their copy imports the module in place of the embedded text.
const notForWorkers = /^dist.esm.(cli|node|extension|generated.embedded)\b/;
cpSync('dist/esm', 'dist/workerd', { recursive: true, filter: (path) => !notForWorkers.test(path) });
copyFileSync('js/generated/glue_bg.wasm', 'dist/workerd/forbear.wasm');
writeFileSync(
  'dist/workerd/engine/compile.js',
  "import engine from '../forbear.wasm';\nexport const compile = () => engine;\n",
);

if (!quick) {
  run('npx', ['tsc']);
  for (const file of filesIn('dist/esm', /\.d\.ts$/)) {
    if (isCommand(file)) rmSync(`dist/esm/${file}`);
    else cpSync(`dist/esm/${file}`, `dist/cjs/${file}`);
  }
}
