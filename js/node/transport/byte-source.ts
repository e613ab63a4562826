export type Read = () => Promise<Uint8Array | undefined>;

/** Chunks, from which a reader can take just the bytes that it wants and put the rest back. */
export class ByteSource {
  readonly #read: Read;
  readonly #putBack: Uint8Array[] = [];

  constructor(read: Read) {
    this.#read = read;
  }

  async read(): Promise<Uint8Array | undefined> {
    return this.#putBack.pop() ?? this.#read();
  }

  unread(bytes: Uint8Array): void {
    if (bytes.length > 0) this.#putBack.push(bytes);
  }

  /** The next `length` bytes, or fewer at the end. */
  async take(length: number): Promise<Buffer> {
    const parts: Uint8Array[] = [];
    for (let wanted = length; wanted > 0; ) {
      const chunk = await this.read();
      if (!chunk) break;
      parts.push(chunk.subarray(0, wanted));
      this.unread(chunk.subarray(wanted));
      wanted -= chunk.length;
    }
    return Buffer.concat(parts);
  }

  async peek(length: number): Promise<Buffer> {
    const bytes = await this.take(length);
    this.unread(bytes);
    return bytes;
  }
}
