import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { build } from 'esbuild';
import { tempFolder } from '../../js/support/packed.mjs';

const { default: workerd, compatibilityDate } = createRequire(import.meta.url)('workerd');

/** Bundles a worker with the conditions that Wrangler uses, and serves it. It can reach loopback only. */
export async function startWorker(
  entry,
  { conditions = ['workerd', 'worker', 'browser'], date = compatibilityDate } = {},
) {
  const folder = tempFolder('workerd');
  const outfile = join(folder, 'main.js');
  await build({ entryPoints: [entry], bundle: true, format: 'esm', conditions, loader: { '.wasm': 'copy' }, outfile });
  const modules = readdirSync(folder)
    .filter((name) => name.endsWith('.wasm'))
    .map((name) => `, (name = "${name}", wasm = embed "${name}")`);
  writeFileSync(
    join(folder, 'config.capnp'),
    `using Workerd = import "/workerd/workerd.capnp";
    const config :Workerd.Config = (
      services = [
        (name = "main", worker = (
          modules = [(name = "main.js", esModule = embed "main.js")${modules.join('')}],
          compatibilityDate = "${date}",
        )),
        (name = "internet", network = (allow = ["127.0.0.1/32"])),
      ],
      sockets = [(name = "http", address = "127.0.0.1:0", http = (), service = "main")],
    );`,
  );
  const stdio = ['ignore', 'ignore', 'pipe', 'pipe'];
  const child = spawn(workerd, ['serve', 'config.capnp', '--control-fd=3'], { cwd: folder, stdio });
  let log = '';
  child.stderr.on('data', (chunk) => {
    log += chunk;
  });
  const [message] = await Promise.race([once(child.stdio[3], 'data'), once(child, 'close').then(() => [])]);
  if (!message) throw new Error(`workerd did not start:\n${log}`);
  return { origin: `http://127.0.0.1:${JSON.parse(message).port}`, log: () => log, close: () => child.kill('SIGKILL') };
}
