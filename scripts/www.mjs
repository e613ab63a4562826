// Serves the playground, after installing and building what it needs. Arguments go to Vite: `build` writes www/dist/.
import { join } from 'node:path';
import { needPackages, ROOT, run, setUp } from './setup.mjs';

setUp();
needPackages('www');
const vite = ['node_modules/vite/bin/vite.js', ...process.argv.slice(2)];
run(process.execPath, vite, { cwd: join(ROOT, 'www'), stdio: 'inherit' });
