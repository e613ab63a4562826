import type { BodyInit } from '../web-types.js';
import type { Reply } from './transport.js';

/** The statuses that `new Response` refuses a body for. */
const BODILESS = [204, 205, 304];

/**
 * The runtime's own class, which is what its fetch resolves with. A server such as Hono's puts a subclass in its place,
 * and adds headers to what that is given.
 */
export function runtimeResponse(): typeof Response {
  let own = Response;
  // In some runtimes it has a base class, `Body`, with none of its static methods.
  while ('redirect' in Object.getPrototypeOf(own)) own = Object.getPrototypeOf(own);
  return own;
}

/** Gives a response, and its clones, the properties that its constructor cannot. */
function dress(response: Response, own: PropertyDescriptorMap): Response {
  const clone = (): Response => dress(Object.getPrototypeOf(response).clone.call(response), own);
  return Object.defineProperties(response, { ...own, clone: { value: clone, configurable: true, writable: true } });
}

/** A real `Response` for a reply whose body has been taken over. */
export function toResponse(
  reply: Omit<Reply, 'read'>,
  body: BodyInit | null,
  url: string,
  redirected: boolean,
): Response {
  const { status, headers } = reply;
  const [address = url] = url.split('#', 1);
  const statusText = /^[\t\x20-\x7e\x80-\xff]*$/.test(reply.statusText) ? reply.statusText : '';
  const own: PropertyDescriptorMap = {
    url: { value: address, configurable: true },
    redirected: { value: redirected, configurable: true },
  };
  const isOrdinary = status >= 200 && status <= 599;
  if (!isOrdinary) own.status = { value: status, configurable: true };
  return dress(
    new (runtimeResponse())(BODILESS.includes(status) ? null : body, {
      status: isOrdinary ? status : 599,
      statusText,
      headers,
    }),
    own,
  );
}
