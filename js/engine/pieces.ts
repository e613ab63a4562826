// A body in the chunks that it came in. Each buffer that is made for a copy of it brings the next full garbage
// collection nearer, so it is joined only for those who ask for bytes.

type Chunk = Uint8Array<ArrayBuffer>;

export class Pieces {
  byteLength = 0;
  #chunks: Chunk[] = [];

  add(chunk: Chunk): void {
    if (chunk.byteLength > 0) this.#chunks.push(chunk);
    this.byteLength += chunk.byteLength;
  }

  /** Fills `target` with the bytes from `offset` on, and returns it. */
  copy(target: Chunk = new Uint8Array(this.byteLength), offset = 0): Chunk {
    let at = -offset;
    for (const chunk of this.#chunks) {
      const [from, to] = [Math.max(0, -at), Math.min(chunk.byteLength, target.length - at)];
      if (from < to) target.set(chunk.subarray(from, to), at + from);
      at += chunk.byteLength;
    }
    return target;
  }

  /** In one piece, which must not be changed. */
  get bytes(): Chunk {
    if (this.#chunks.length !== 1) this.#chunks = [this.copy()];
    return this.#chunks[0] as Chunk;
  }

  /** For one `Response`. Given bytes, that would copy them again, so several pieces go as a stream that joins them. */
  content(): Chunk | ReadableStream<Chunk> {
    if (this.#chunks.length <= 1) return this.bytes;
    const pull = (controller: ReadableStreamDefaultController<Chunk>): void => {
      controller.enqueue(this.copy());
      controller.close();
    };
    // A byte stream, as in fetch, where the runtime has those.
    const type = globalThis.ReadableByteStreamController && 'bytes';
    return new ReadableStream({ type, pull } as unknown as UnderlyingDefaultSource<Chunk>, { highWaterMark: 0 });
  }
}
