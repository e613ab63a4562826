import net, { type Socket } from 'node:net';
import tls, { type ConnectionOptions } from 'node:tls';
import { isShortage } from '../descriptors.js';
import { abortable } from './abortable.js';

/** An address that has not answered by now is raced against the next (RFC 8305). */
const HEAD_START_MS = 250;

/**
 * Connects to the first of `addresses` that answers. `passedOver` hears of each one that refused,
 * that a later one overtook, or that was still silent when the signal aborted.
 */
export function connectToAny(
  addresses: readonly string[],
  port: number,
  signal: AbortSignal | undefined,
  passedOver: (address: string) => void,
): Promise<{ socket: Socket; address: string }> {
  return abortable(signal, (resolve, reject) => {
    const waiting = [...addresses];
    const dialling = new Map<Socket, string>();
    const errors: Error[] = [];
    let timer: NodeJS.Timeout | undefined;

    function stop(winner?: Socket) {
      clearTimeout(timer);
      let overtaken = true;
      for (const [socket, address] of dialling) {
        if (socket === winner) {
          overtaken = false;
        } else {
          socket.destroy();
          if (overtaken) passedOver(address);
        }
      }
      dialling.clear();
    }

    function dialNext() {
      clearTimeout(timer);
      const address = waiting.shift();
      if (address === undefined) {
        if (dialling.size === 0) reject(errors.length > 1 ? allFailed(errors) : errors[0]);
        return;
      }
      const socket = net.connect({
        host: address,
        port,
        noDelay: true,
        keepAlive: true,
        keepAliveInitialDelay: 60_000,
      });
      dialling.set(socket, address);
      socket.once('connect', () => {
        stop(socket);
        resolve({ socket, address });
      });
      // This listener stays, so that an error between one owner of the socket and the next is never unhandled.
      socket.on('error', (error) => {
        if (!dialling.delete(socket)) return;
        errors.push(error);
        if (!isShortage(error)) passedOver(address);
        dialNext();
      });
      if (waiting.length > 0) timer = setTimeout(dialNext, HEAD_START_MS);
    }

    dialNext();
    return () => stop();
  });
}

/** In the shape that Node gives it. */
function allFailed(errors: NodeJS.ErrnoException[]): Error {
  const message = errors.map((error) => error.message).join('; ');
  return Object.assign(new AggregateError(errors, message), { code: errors[0]?.code });
}

/** Starts TLS on an open socket, and checks the certificate against `host`. */
export function handshake(
  socket: Socket,
  host: string,
  options: ConnectionOptions,
  signal: AbortSignal | undefined,
): Promise<Socket> {
  return abortable(signal, (resolve, reject) => {
    const servername = net.isIP(host) ? undefined : host.replace(/\.$/, '');
    const secure = tls.connect({ ...options, socket, host, servername, ALPNProtocols: ['http/1.1'] });
    secure.once('secureConnect', () => resolve(secure)).on('error', reject);
    return () => secure.destroy();
  });
}
