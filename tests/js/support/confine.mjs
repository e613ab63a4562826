// Preloaded into an example. Its connections go to the stand-in, or to a server of its own; any other ends it.
import dns from 'node:dns';
import net from 'node:net';

const { domains, ports } = JSON.parse(process.env.STAND_IN);
/** What the stand-in's names resolve to, so that the address guard lets them by. It is never dialled. */
const PUBLIC_ADDRESS = '93.184.215.14';
const ownServers = [];

const isStandIn = (name) => domains.some((domain) => `.${name}`.endsWith(`.${domain}`));

function refuse(where) {
  console.error(`This example tried to reach ${where}. Use example.com, or mark the block as "js fragment".`);
  process.exit(1);
}

const { listen } = net.Server.prototype;
net.Server.prototype.listen = function (...args) {
  ownServers.push(this);
  return listen.apply(this, args);
};

const { connect } = net.Socket.prototype;
net.Socket.prototype.connect = function (...args) {
  const [options, callback] = args.flat();
  const { host, port, path } = options;
  if ((isStandIn(host) || host === PUBLIC_ADDRESS) && port in ports) {
    return connect.call(this, { ...options, host: '127.0.0.1', port: ports[port] }, callback);
  }
  const isOwn =
    /^(localhost$|127\.)/.test(host) && ownServers.some((server) => server.address()?.port === Number(port));
  return isOwn ? connect.apply(this, args) : refuse(path ?? `${host}:${port}`);
};

const { lookup } = dns;
dns.lookup = (name, ...rest) => (name === 'localhost' || net.isIP(name) ? lookup(name, ...rest) : refuse(name));
dns.promises.Resolver.prototype.resolve4 = async (name) => (isStandIn(name) ? [PUBLIC_ADDRESS] : refuse(name));
dns.promises.Resolver.prototype.resolve6 = async () => [];
