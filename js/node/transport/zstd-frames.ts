// Node's zstd decoder takes a stream that stops halfway for a whole one, and ignores a frame that shares a chunk with
// the one before it. So this follows the frames' outline (RFC 8878) on the way in, without decoding anything.
import { Transform } from 'node:stream';
import { coded } from './errors.js';

/** Asks for the little-endian number in the next `read` bytes, or passes over `skip` bytes. */
type Step = { read: number } | { skip: number };

function* frame(): Generator<Step, void, number> {
  const magic = yield { read: 4 };
  if (magic >>> 4 === 0x184d2a5) {
    yield { skip: yield { read: 4 } };
    return;
  }
  const flags = yield { read: 1 };
  const singleSegment = (flags >> 5) & 1;
  const dictionaryId = (1 << (flags & 3)) >> 1;
  const contentSize = flags >> 6 ? 1 << (flags >> 6) : singleSegment;
  yield { skip: 1 - singleSegment + dictionaryId + contentSize };
  for (let block = 0; (block & 1) === 0; ) {
    block = yield { read: 3 };
    const isOneRepeatedByte = ((block >> 1) & 3) === 1;
    yield { skip: isOneRepeatedByte ? 1 : block >> 3 };
  }
  const checksum = flags & 4;
  yield { skip: checksum };
}

/** Passes a zstd stream on, with a chunk's end at each frame's end. It fails if the last frame is unfinished. */
export function wholeZstdFrames(): Transform {
  let steps: ReturnType<typeof frame> | undefined;
  let step: Step = { skip: 0 };
  let [taken, number] = [0, 0];

  return new Transform({
    transform(chunk: Buffer, _, done) {
      let [start, at] = [0, 0];
      while (at < chunk.length || steps) {
        steps ??= frame();
        const wanted: number = ('read' in step ? step.read : step.skip) - taken;
        const length = Math.min(wanted, chunk.length - at);
        if ('read' in step && length > 0) number += chunk.readUIntLE(at, length) * 256 ** taken;
        at += length;
        taken += length;
        if (length < wanted) break;

        const next = steps.next(number);
        [step, taken, number] = [next.done ? { skip: 0 } : next.value, 0, 0];
        if (next.done) {
          steps = undefined;
          this.push(chunk.subarray(start, at));
          start = at;
        }
      }
      done(null, start < chunk.length ? chunk.subarray(start) : undefined);
    },
    flush(done) {
      done(steps && coded('Z_BUF_ERROR', 'unexpected end of file'));
    },
  });
}
