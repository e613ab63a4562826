// The stored pages of a run, for the user. It takes no lock and changes nothing.
import { createReadStream } from 'node:fs';
import { basename, join } from 'node:path';
import { jobOf } from '../../crawl/task.js';
import { toResponse } from '../../driver/response.js';
import type { Junk } from '../../types.js';
import { checkFormat, doneSet, FILES, type Result, readFailures } from './layout.js';
import { currentResults, isGone } from './refresh.js';

/** A page of a run folder. */
export interface RunPage {
  /** The URL as it was given. `response.url` is the final one. */
  url: string;
  key: string;
  /** The request's `data`. */
  data: unknown;
  depth: number;
  /** What the last refresh made of it, if it has come to that. */
  change: 'new' | 'changed' | 'unchanged' | 'resent' | 'gone' | undefined;
  /** Set if the page was flagged as junk. */
  junk?: Junk;
  /** Of its headers it has `Content-Type`, `ETag` and `Last-Modified`. Its file is opened when its body is read. */
  response: Response;
}

function bodyOf(path: string): ReadableStream<Uint8Array<ArrayBuffer>> {
  let chunks: AsyncIterator<Uint8Array<ArrayBuffer>> | undefined;
  return new ReadableStream(
    {
      async pull(controller) {
        chunks ??= createReadStream(path)[Symbol.asyncIterator]();
        const { done, value } = await chunks.next();
        if (done) controller.close();
        else controller.enqueue(value);
      },
      cancel: async () => void (await chunks?.return?.()),
    },
    { highWaterMark: 0 },
  );
}

function responseOf(dir: string, result: Result): Response {
  const { status, file, finalUrl, contentType, etag, lastModified } = result;
  const known = Object.entries({ 'content-type': contentType, etag, 'last-modified': lastModified });
  const headers = new Headers(known.filter((header): header is [string, string] => header[1] !== undefined));
  // Whatever a line says, nothing outside pages/ is read.
  const body = bodyOf(join(dir, FILES.pages, basename(file)));
  return toResponse({ status, statusText: '', headers }, body, finalUrl ?? jobOf(result).url, finalUrl !== undefined);
}

/**
 * The pages of a run folder, each once, with no network. A crawl may still be writing it.
 * It rejects with a `FolderError` if `dir` is not a run folder.
 */
export async function* readRun(dir: string): AsyncGenerator<RunPage, void> {
  if (typeof dir !== 'string' || dir === '') throw new TypeError('readRun needs the path of a folder');
  checkFormat(dir);
  const failed = readFailures(dir, doneSet(dir));
  for (const result of currentResults(dir)) {
    const { url, key, data, depth = 0, junk } = result;
    const failure = failed.get(key);
    const change = failure && isGone(failure) ? 'gone' : result.change;
    yield { url, key, data, depth, change, ...(junk && { junk }), response: responseOf(dir, result) };
  }
}
