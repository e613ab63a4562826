// fetch does not say how many bytes it has decoded a body from, so that is estimated by packing samples of it again.
import type { Reply } from './transport.js';

/** One chunk is sampled in each stretch of this length. Pages are shorter, and cost nothing. */
const STRETCH_BYTES = 16 << 20;
/** Enough to show the ratio, and packed in a millisecond. */
const SAMPLE_BYTES = 64 << 10;

async function packedShare(sample: Uint8Array): Promise<number> {
  const packed = new Blob([sample as Uint8Array<ArrayBuffer>]).stream().pipeThrough(new CompressionStream('deflate'));
  return (await new Response(packed).arrayBuffer()).byteLength / sample.byteLength;
}

export function withPackedSize(read: Reply['read'], headers: Headers): Pick<Reply, 'read' | 'packedBytes'> {
  if (!headers.has('content-encoding')) return { read };
  const stated = Number(headers.get('content-length')) || Number.POSITIVE_INFINITY;
  let [packed, unsampled] = [0, 0];
  return {
    packedBytes: () => Math.min(stated, packed),
    async read() {
      const chunk = await read();
      unsampled += chunk?.byteLength ?? 0;
      if (chunk && unsampled >= STRETCH_BYTES) {
        packed += unsampled * (await packedShare(chunk.subarray(0, SAMPLE_BYTES)));
        unsampled = 0;
      }
      return chunk;
    },
  };
}
