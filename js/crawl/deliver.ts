// Gives one accepted page to `onPage` and to the store.
import type { Exchange } from '../driver/exchange.js';
import { toResponse } from '../driver/response.js';
import type { PageWriter } from './store.js';

type Chunk = Uint8Array<ArrayBuffer>;

/** What went wrong, if anything did. An error of the store is thrown instead. */
export type Mishap = { in: 'body' | 'handler'; error: unknown } | undefined;

export type Handler = (response: Response) => unknown;

export interface Page extends Exchange {
  body: NonNullable<Exchange['body']>;
  head: NonNullable<Exchange['head']>;
  respond(): Response;
}

async function handle(handler: Handler | undefined, respond: () => Response): Promise<Mishap> {
  try {
    await handler?.(respond());
    return undefined;
  } catch (error) {
    return { in: 'handler', error };
  }
}

/** A body too large to hold. Each chunk goes to the store as the handler reads it, so it is never held twice. */
async function deliverStream(
  page: Page,
  handler: Handler | undefined,
  writer: PageWriter | undefined,
): Promise<Mishap> {
  const source = page.respond();
  const reader = source.body?.getReader();
  let fault: Mishap;
  let storeFault: { error: unknown } | undefined;
  const readOne = async (): Promise<Chunk | undefined> => {
    const result = await reader?.read().catch((error) => {
      fault = { in: 'body', error };
      throw error;
    });
    try {
      if (result?.value) await writer?.write(result.value);
    } catch (error) {
      storeFault = { error };
      throw error;
    }
    return result?.value;
  };
  // In turn, in case the handler returns with a read under way.
  let last: Promise<Chunk | undefined> = Promise.resolve(undefined);
  const read = (): typeof last => {
    last = last.then(readOne);
    return last;
  };
  const pull = async (controller: ReadableStreamDefaultController<Chunk>): Promise<void> => {
    const chunk = await read();
    if (chunk) controller.enqueue(chunk);
    else controller.close();
  };

  const body = new ReadableStream({ pull }, { highWaterMark: 0 });
  const mishap = await handle(handler, () => toResponse(page.head, body, source.url, source.redirected));
  const isEndless = handler !== undefined && /event-stream/i.test(page.head.headers.get('content-type') ?? '');
  try {
    if (writer && !mishap && !isEndless) while (await read());
  } catch {
    // It is in `fault` or `storeFault`.
  }
  void reader?.cancel().catch(() => undefined);
  if (storeFault) throw storeFault.error;
  return fault ?? mishap;
}

export async function deliver(
  page: Page,
  handler: Handler | undefined,
  writer: PageWriter | undefined,
): Promise<Mishap> {
  if (!page.body.isWhole) return deliverStream(page, handler, writer);
  await writer?.write(page.body.ahead.bytes);
  return handle(handler, page.respond);
}
