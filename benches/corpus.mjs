// A corpus of saved pages, each labelled as a block or not.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gunzipSync } from 'node:zlib';

export const CORPUS = fileURLToPath(new URL('../../shared/pages', import.meta.url));

/** `undefined` if the folder has no manifest.jsonl. */
export function readCorpus(folder) {
  const manifest = join(folder, 'manifest.jsonl');
  if (!existsSync(manifest)) return undefined;
  // A sign-in page is a block only when a redirect led to it, which a saved body cannot show.
  return readFileSync(manifest, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
    .filter(({ kind }) => kind !== 'login')
    .map(({ file, label, kind }) => {
      const bytes = gunzipSync(readFileSync(join(folder, file)));
      return { file, label, kind, isBlock: label === 'block', bytes, text: bytes.toString() };
    });
}
