// Builds dist/: the TypeScript as ES modules and as CommonJS, with declarations. `--quick` skips the declarations.
import { execFileSync } from 'node:child_process';
import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';

const entryPoints = readdirSync('js', { recursive: true }).filter((f) => /(?<!\.d)\.[jt]s$/.test(f)).map((f) => `js/${f}`);
rmSync('dist', { recursive: true, force: true });
for (const format of ['esm', 'cjs']) await build({ entryPoints, format, outdir: `dist/${format}`, outbase: 'js', target: 'es2022' });
writeFileSync('dist/cjs/package.json', '{ "type": "commonjs" }\n');
if (!process.argv.includes('--quick')) execFileSync('npx', ['tsc'], { stdio: 'inherit' });
