// The bytes of one job's body, over as many attempts as it takes. The core says what each response is to them.
import { headerLines } from '../engine/convert.js';
import type { Resume, Sequel } from '../engine/queue.js';
import type { Caller, Sent } from './caller.js';
import type { AttemptEvent } from './events.js';
import type { Outgoing } from './request.js';
import type { Reply } from './transport.js';

/** A smaller body is soon fetched again, and is not worth two more files. */
const LEAST_SPOOLED_BYTES = 1 << 20;

export type FirstHead = Pick<Reply, 'status' | 'headers'>;

/** Where the start of a body outlives the process. */
export interface Spool {
  /** What it holds, if anything. */
  find(): { head: FirstHead; bytes: number } | undefined;
  /** Starts afresh, for the body that has this head. */
  begin(head: FirstHead): void;
  /** Keeps whatever part of the chunk it does not have yet. */
  write(offset: number, chunk: Uint8Array): void;
  /** Some of the bytes from `offset`, and none from `end` on. */
  read(offset: number, end: number): Uint8Array;
  drop(): void;
}

export interface Owner {
  caller: Caller<never>;
  key?: string;
  spool?: Spool;
  /** Collects the attempts. */
  attempts?: AttemptEvent[];
}

/** The head that one response with the whole body would have had. */
function wholeHead(
  first: FirstHead,
  { headers: latest }: Reply,
  length: number,
): Pick<Reply, 'status' | 'statusText' | 'headers'> {
  const isOfBody = (name: string): boolean => /^(?:content-|last-modified$|transfer-encoding$)/.test(name);
  const headers = new Headers([...latest].filter(([name]) => !isOfBody(name)));
  for (const [name, value] of first.headers) if (isOfBody(name)) headers.set(name, value);
  for (const name of ['content-range', 'transfer-encoding']) headers.delete(name);
  headers.set('content-length', String(length));
  return { status: 200, statusText: 'OK', headers };
}

export class Download {
  readonly owner: Owner;
  /** How far into the body the latest response has been read. */
  size = 0;

  /** The spool has the bytes that are held. */
  #isSpooled = false;
  #first: FirstHead | undefined;
  /** The body from its first byte, until the spool or the user has it. */
  #chunks: Uint8Array[] | undefined;
  #attempt: { sent: Sent; request: Outgoing; resume: Resume | undefined; reply?: Reply; sequel?: Sequel } | undefined;

  constructor(owner: Owner) {
    this.owner = owner;
  }

  /** Begins an attempt, and gives its request. */
  prepare(request: Outgoing, sent: Sent): Outgoing {
    const resume = sent.resume ?? this.#restart(request, sent);
    this.#attempt = { sent, request, resume };
    if (!resume) return request;
    const headers = new Headers(request.headers);
    for (const [name, value] of resume.headers) headers.set(name, value);
    return { ...request, headers };
  }

  /** The reply as one with the whole body: what is held, unless the user has had that, and then what it brings. */
  join(reply: Reply, isRest: boolean): Reply {
    const attempt = this.#attempt;
    if (!attempt) return reply;
    attempt.reply = reply;
    const sequel = attempt.resume || reply.status === 206 || reply.status === 304 ? this.#sequel() : undefined;
    if (sequel?.type === 'useless') {
      reply.cancel?.();
      return { ...reply, read: async () => undefined };
    }
    if (sequel?.type === 'continuation' && this.#first) {
      const from = attempt.resume?.from ?? 0;
      const read = this.#reader(reply, isRest ? from : 0, from, sequel.length);
      return { ...reply, ...wholeHead(this.#first, reply, sequel.length), read };
    }
    if (sequel ? sequel.type !== 'start' : reply.status !== 200) return reply;
    if (this.#isSpooled) this.#drop();
    [this.#first, this.#chunks] = [reply, []];
    return { ...reply, read: this.#reader(reply, 0, 0, sequel?.type === 'start' ? sequel.length : undefined) };
  }

  /** Whether another attempt could go on from the bytes of this one. */
  get isResumable(): boolean {
    const sequel = this.#sequel();
    return sequel?.type === 'continuation' || (sequel?.type === 'start' && sequel.isResumable);
  }

  /** No attempt has left anything that the next would use. */
  get isEmpty(): boolean {
    return !this.#first && !this.#isSpooled && !this.#attempt?.sequel;
  }

  /** The spool has the start of the latest response's body. */
  get isInSpool(): boolean {
    return this.#isSpooled && this.isResumable;
  }

  /** The attempt has failed. Gives the number of bytes that are kept for the next, if it may go on from them. */
  fail(): number | undefined {
    if (this.isResumable) return this.size;
    if (this.#first === this.#attempt?.reply) this.#chunks = undefined;
    return undefined;
  }

  /** The attempt has given a response, so its bytes need not be kept in memory for another. */
  release(isWhole: boolean): void {
    if (!isWhole) this.#spool();
    this.#chunks = undefined;
  }

  /** Most responses are never asked about: only one that is large, or has failed, or answers a resume. */
  #sequel(): Sequel | undefined {
    const attempt = this.#attempt;
    // A page may not ask another origin for a range, nor see whether the body is encoded.
    if (attempt?.reply && !attempt.sequel && !(attempt.reply.isCrossOrigin && attempt.reply.status === 200)) {
      const { pump, session } = this.owner.caller;
      const { status, headers } = attempt.reply;
      const [lines = '', asked] = [headerLines(headers), namesOf(attempt.request)];
      attempt.sequel = pump.core.handleHead(attempt.sent.id, status, lines, asked, session.clock.now()) ?? undefined;
    }
    return attempt?.sequel;
  }

  /** The core knows of no bytes to go on from, but the spool may have some. */
  #restart(request: Outgoing, { id }: Sent): Resume | undefined {
    const { spool, caller } = this.owner;
    this.#chunks = undefined;
    const found = spool?.find();
    this.#isSpooled = found !== undefined;
    if (!found) return undefined;
    const { head, bytes } = found;
    const [lines = '', now] = [headerLines(head.headers), caller.session.clock.now()];
    const resume: Resume | null =
      this.#attempt?.sequel?.type === 'useless'
        ? null
        : caller.pump.core.handleStored(id, head.status, lines, bytes, namesOf(request), now);
    if (resume) this.#first = head;
    else this.#drop();
    return resume ?? undefined;
  }

  /** Reads the body from `start`: what is held up to `from`, and then the reply. */
  #reader(reply: Reply, start: number, from: number, length: number | undefined): Reply['read'] {
    const held = this.#chunks ?? [];
    this.#chunks = start === 0 && !this.#isSpooled ? [] : undefined;
    this.size = start;
    const replay = (): Uint8Array | undefined =>
      this.#isSpooled && held.length === 0
        ? this.owner.spool?.read(this.size, from)
        : held.shift()?.subarray(0, from - this.size);
    const attempt = this.#attempt;
    return async () => {
      const chunk = this.size < from ? replay() : await reply.read();
      // A transport that pays no heed to its signal may answer when the next attempt has begun.
      if (attempt !== this.#attempt) return undefined;
      const size = this.size + (chunk?.byteLength ?? 0);
      if (length !== undefined && (chunk ? size > length : size < length)) {
        if (chunk) this.#drop();
        this.size = size;
        throw new TypeError('terminated', {
          cause: new Error(`the body has ${size} bytes, and should have ${length}`),
        });
      }
      if (chunk) this.#keep(chunk);
      return chunk;
    };
  }

  #keep(chunk: Uint8Array): void {
    if (this.#isSpooled) this.owner.spool?.write(this.size, chunk);
    else this.#chunks?.push(chunk);
    this.size += chunk.byteLength;
    if (this.size >= LEAST_SPOOLED_BYTES) this.#spool();
  }

  /** Moves what is held to the spool, if there is one and the body can be resumed. */
  #spool(): void {
    const { spool } = this.owner;
    if (!spool || !this.#chunks || !this.#first || !this.isResumable) return;
    spool.begin(this.#first);
    let offset = 0;
    for (const chunk of this.#chunks) {
      spool.write(offset, chunk);
      offset += chunk.byteLength;
    }
    [this.#isSpooled, this.#chunks] = [true, undefined];
  }

  #drop(): void {
    this.#isSpooled = false;
    this.owner.spool?.drop();
  }
}

function namesOf({ headers }: Outgoing): string {
  return [...(headers?.keys() ?? [])].join(' ');
}
