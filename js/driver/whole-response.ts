// On Node, passing a body that is already in memory through a web stream, only for `text()` to join it up again, is a
// fifth of a page's cost. This response has a stream like any other, but goes around it while nobody has touched it.
import type { Reply } from './transport.js';

type Ordinary = Response;
type Head = Pick<Reply, 'statusText' | 'headers'>;

/** A 200 response whose whole body is at hand. It keeps the headers that it is given: a copy is dear too. */
type WholeResponse = new (head: Head, bytes: Uint8Array<ArrayBuffer>, url: string, redirected: boolean) => Response;

let made: { Base: typeof Response; Whole: WholeResponse | undefined } | undefined;

/** The class, if the global `Response` can do with it. */
export function wholeResponse(): WholeResponse | undefined {
  if (made?.Base !== Response) made = { Base: Response, Whole: isNodes(Response) ? extend(Response) : undefined };
  return made.Whole;
}

/** Other runtimes' servers and caches read a response's body natively, and a polyfill may not take getters. */
function isNodes(Base: typeof Response): boolean {
  const scope = globalThis as { process?: { versions?: { node?: string } }; Deno?: unknown };
  const isNode = scope.process?.versions?.node !== undefined && scope.Deno === undefined;
  const hasGetters = Object.getOwnPropertyDescriptor(Base.prototype, 'headers')?.get !== undefined;
  return isNode && hasGetters && !String(Base).includes('[native code]');
}

/** A body that can be had once: through its stream, or straight from `bytes`. */
class Source {
  readonly type = 'bytes';
  state: 'whole' | 'shown' | 'taken' = 'whole';
  readonly bytes: Uint8Array<ArrayBuffer>;

  constructor(bytes: Uint8Array<ArrayBuffer>) {
    this.bytes = bytes;
  }

  pull(controller: ReadableByteStreamController): void {
    if (this.state === 'taken') throw new TypeError('Body is unusable: Body has already been read');
    this.state = 'shown';
    if (this.bytes.length > 0) controller.enqueue(new Uint8Array(this.bytes));
    controller.close();
    controller.byobRequest?.respond(0);
  }
}

function extend(Base: typeof Response): WholeResponse {
  const decoder = new TextDecoder();
  // It is a Response to those who go by the name, too.
  return class Response extends Base {
    readonly #head: Head;
    readonly #source: Source;
    readonly #url: string;
    readonly #redirected: boolean;

    constructor(head: Head, bytes: Uint8Array<ArrayBuffer>, url: string, redirected: boolean) {
      const source = new Source(bytes);
      super(new ReadableStream(source));
      this.#head = head;
      this.#source = source;
      this.#url = url;
      this.#redirected = redirected;
    }

    override get headers(): Headers {
      return this.#head.headers;
    }

    override get statusText(): string {
      return this.#head.statusText;
    }

    override get url(): string {
      return this.#url;
    }

    override get redirected(): boolean {
      return this.#redirected;
    }

    /** From here on the stream answers for the body, so it has to be spent if the bytes are. */
    override get body(): Ordinary['body'] {
      if (this.#source.state === 'whole') this.#source.state = 'shown';
      else if (this.#source.state === 'taken' && !super.bodyUsed) super.arrayBuffer().catch(() => {});
      return super.body;
    }

    override get bodyUsed(): boolean {
      return this.#source.state === 'taken' || super.bodyUsed;
    }

    override async text(): Promise<string> {
      return this.#take() ? decoder.decode(this.#source.bytes) : super.text();
    }

    override async json(): Promise<unknown> {
      return JSON.parse(await this.text());
    }

    override async arrayBuffer(): Promise<ArrayBuffer> {
      return this.#take() ? new Uint8Array(this.#source.bytes).buffer : super.arrayBuffer();
    }

    override async bytes(): Promise<Uint8Array<ArrayBuffer>> {
      return new Uint8Array(await this.arrayBuffer());
    }

    override async blob(): Promise<Blob> {
      return new Base(await this.arrayBuffer(), this).blob();
    }

    override async formData(): Promise<FormData> {
      return new Base(await this.arrayBuffer(), this).formData();
    }

    override clone(): Ordinary {
      if (this.bodyUsed || super.body?.locked) throw new TypeError('Response.clone: Body has already been consumed.');
      const head = { statusText: this.statusText, headers: new Headers(this.headers) };
      return new Response(head, this.#source.bytes, this.#url, this.#redirected);
    }

    /** Claims the bytes, unless they are used or their stream is. */
    #take(): boolean {
      if (this.#source.state !== 'whole' || super.bodyUsed) return false;
      this.#source.state = 'taken';
      return true;
    }
  };
}
