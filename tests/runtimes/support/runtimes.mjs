// Each runtime, as a way to run the probe on a list of cases.
import { join } from 'node:path';
import { build } from 'esbuild';
import { missing, program } from '../../js/support/needs.mjs';
import { launch, noChromium } from './chromium.mjs';
import { run } from './project.mjs';
import { reply, startSite } from './site.mjs';
import { startWorker } from './workerd.mjs';

function command({ path, skip }, before = [], after = []) {
  const probe = async (project, cases) =>
    JSON.parse((await run(path, [...before, 'main.mjs', JSON.stringify(cases), ...after], project)).stdout);
  return { skip, probe };
}

function node(major) {
  const path = process.versions.node.startsWith(`${major}.`) ? process.execPath : process.env[`FORBEAR_NODE${major}`];
  const advice = `install it (https://nodejs.org), and put the path of its binary in FORBEAR_NODE${major}`;
  return { path, skip: path ? false : missing(`Node ${major} was not found: ${advice}`) };
}

async function inPage(project, cases) {
  const entryPoints = [join(project, 'probe.mjs')];
  const { outputFiles } = await build({ entryPoints, bundle: true, format: 'esm', write: false });
  const site = await startSite({
    '/': [reply(200, '<!doctype html>')],
    '/probe.js': [reply(200, outputFiles[0].text, { 'content-type': 'text/javascript' })],
  });
  const browser = await launch();
  try {
    const page = await browser.newPage();
    await page.goto(site.origin);
    return await page.evaluate(async (list) => (await import('/probe.js')).probe(list), cases);
  } finally {
    await browser.close();
    site.close();
  }
}

async function inWorkerd(project, cases) {
  const worker = await startWorker(join(project, 'worker.mjs'));
  try {
    const response = await fetch(worker.origin, { method: 'POST', body: JSON.stringify(cases) });
    if (!response.ok) throw new Error(worker.log());
    return await response.json();
  } finally {
    worker.close();
  }
}

export const RUNTIMES = {
  'Node 20': command(node(20)),
  'Node 24': command(node(24)),
  nodeTransport: command({ path: process.execPath, skip: false }, [], ['--node-transport']),
  Deno: command(program('deno', 'see https://deno.com'), ['run', '--allow-net=127.0.0.1']),
  Bun: command(program('bun', 'see https://bun.sh')),
  'Chromium page': { skip: noChromium, probe: inPage },
  workerd: { skip: false, probe: inWorkerd },
};
