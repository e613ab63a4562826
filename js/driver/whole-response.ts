// On Node, making a web stream of a body that is already in memory, only for `text()` to take it apart again, costs as
// much as the request did. This response makes its stream when someone asks for one.
import type { Reply } from './transport.js';

type Ordinary = Response;
type Head = Pick<Reply, 'status' | 'statusText' | 'headers'>;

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

function extend(Base: typeof Response): WholeResponse {
  const decoder = new TextDecoder();
  // It is a Response to those who go by the name, too.
  return class Response extends Base {
    readonly #headers: Headers;
    readonly #bytes: Uint8Array<ArrayBuffer>;
    readonly #url: string;
    readonly #redirected: boolean;
    #isUsed = false;
    /** An ordinary response with the same body, which from then on answers for it. */
    #streamed: Ordinary | undefined;

    constructor(head: Head, bytes: Uint8Array<ArrayBuffer>, url: string, redirected: boolean) {
      super(null, { status: head.status, statusText: head.statusText });
      this.#headers = head.headers;
      this.#bytes = bytes;
      this.#url = url;
      this.#redirected = redirected;
    }

    override get headers(): Headers {
      return this.#headers;
    }

    override get url(): string {
      return this.#url;
    }

    override get redirected(): boolean {
      return this.#redirected;
    }

    override get body(): Ordinary['body'] {
      return this.#ordinary().body;
    }

    override get bodyUsed(): boolean {
      return this.#streamed?.bodyUsed ?? this.#isUsed;
    }

    override async text(): Promise<string> {
      return this.#take() ? decoder.decode(this.#bytes) : this.#ordinary().text();
    }

    override async json(): Promise<unknown> {
      return JSON.parse(await this.text());
    }

    override async arrayBuffer(): Promise<ArrayBuffer> {
      return this.#take() ? new Uint8Array(this.#bytes).buffer : this.#ordinary().arrayBuffer();
    }

    override async bytes(): Promise<Uint8Array<ArrayBuffer>> {
      return new Uint8Array(await this.arrayBuffer());
    }

    override blob(): Promise<Blob> {
      return this.#ordinary().blob();
    }

    override formData(): Promise<FormData> {
      return this.#ordinary().formData();
    }

    override clone(): Ordinary {
      if (this.bodyUsed || this.#streamed?.body?.locked)
        throw new TypeError('Response.clone: Body has already been consumed.');
      const head = { status: this.status, statusText: this.statusText, headers: new Headers(this.#headers) };
      return new Response(head, this.#bytes, this.#url, this.#redirected);
    }

    /** Claims the bytes, unless they are used or have become a stream. */
    #take(): boolean {
      if (this.#isUsed || this.#streamed) return false;
      this.#isUsed = true;
      return true;
    }

    #ordinary(): Ordinary {
      if (!this.#streamed) {
        this.#streamed = new Base(this.#bytes, this);
        if (this.#isUsed) void this.#streamed.arrayBuffer();
      }
      return this.#streamed;
    }
  };
}
