import type { BodyInit } from '../web-types.js';
import type { Reply } from './transport.js';

/** The statuses that `new Response` refuses a body for. */
const BODILESS = [204, 205, 304];

/** Gives a response, and its clones, the properties that its constructor cannot. */
function dress(response: Response, own: PropertyDescriptorMap): Response {
  const clone = (): Response => dress(Response.prototype.clone.call(response), own);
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
    new Response(BODILESS.includes(status) ? null : body, { status: isOrdinary ? status : 599, statusText, headers }),
    own,
  );
}
