import type { Socket } from 'node:net';
import { Duplex } from 'node:stream';
import { HeadTidier } from './head.js';

type Done = (error?: Error | null) => void;

/** A socket as undici sees it: the same bytes, but that each response's head has been tidied. */
export class TidySocket extends Duplex {
  /** A head on it was at fault. */
  isMended = false;
  /** Hears of a socket error before undici does. */
  onError: ((error: Error) => void) | undefined;
  readonly #socket: Socket;
  #tidier: HeadTidier | undefined;

  constructor(socket: Socket) {
    super({ decodeStrings: false });
    this.#socket = socket;
    this.on('error', (error) => this.onError?.(error));
    socket.on('data', (chunk: Buffer) => this.#receive(chunk));
    socket.on('end', () => this.push(null));
    socket.on('error', (error) => this.destroy(error));
    // After an orderly end, what is still unread here must not be lost.
    socket.on('close', () => socket.readableEnded || this.destroy());
  }

  /** A request is about to be written, so the next bytes begin a response. */
  expectHead(): void {
    this.#tidier = new HeadTidier();
  }

  ref(): void {
    this.#socket.ref();
  }

  unref(): void {
    this.#socket.unref();
  }

  override _read(): void {
    this.#socket.resume();
  }

  override _write(chunk: string | Buffer, encoding: BufferEncoding, done: Done): void {
    this.#socket.write(chunk, encoding, done);
  }

  override _writev(chunks: { chunk: string | Buffer; encoding: BufferEncoding }[], done: Done): void {
    this.#socket.cork();
    for (const [index, { chunk, encoding }] of chunks.entries()) {
      this.#socket.write(chunk, encoding, index === chunks.length - 1 ? done : undefined);
    }
    this.#socket.uncork();
  }

  override _destroy(error: Error | null, done: Done): void {
    this.#socket.destroy();
    done(error);
  }

  #receive(chunk: Buffer): void {
    let bytes = chunk;
    if (this.#tidier) {
      try {
        const tidied = this.#tidier.push(chunk);
        if (!tidied) return;
        this.#tidier = undefined;
        this.isMended ||= tidied.isMended;
        bytes = tidied.bytes;
      } catch (error) {
        this.destroy(error as Error);
        return;
      }
    }
    if (!this.push(bytes)) this.#socket.pause();
  }
}
