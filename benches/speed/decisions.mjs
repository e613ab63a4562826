// One admit and one report through the public Engine, beside cockatiel; and the same among a million hosts.
import { ConsecutiveBreaker, circuitBreaker, ExponentialBackoff, handleAll, retry, wrap } from 'cockatiel';
import { Engine } from '../../dist/esm/index.js';
import { ENTRY, inChild, race, show } from './measure.mjs';

const NOW = 1_800_000_000_000;
/** Through JSON, so that they are flat strings, as URLs read from a file are. */
const urlsOn = (hosts) =>
  JSON.parse(JSON.stringify(Array.from({ length: hosts }, (_, i) => `https://shop${i}.example.com/items/${i}`)));
const nanoseconds = (microseconds) => `${Math.round(microseconds * 1000)} ns`;

function deciding(urls) {
  const engine = new Engine({}, { seed: 1 });
  let turn = 0;
  return (count) => {
    for (let i = 0; i < count; i++) {
      const now = NOW + turn;
      const step = engine.admit({ url: urls[turn++ % urls.length] }, now);
      if (engine.report(step.permit, { status: 200 }, now).action !== 'accept') throw new Error('not accepted');
    }
  };
}

/** Each call gets its host's policy by index, so finding the host costs cockatiel nothing. */
function cockatiel(hosts) {
  const policyOfHost = () =>
    wrap(
      retry(handleAll, { maxAttempts: 4, backoff: new ExponentialBackoff() }),
      circuitBreaker(handleAll, { halfOpenAfter: 1000, breaker: new ConsecutiveBreaker(5) }),
    );
  const policies = Array.from({ length: hosts }, policyOfHost);
  return async (count) => {
    for (let i = 0; i < count; i++) await policies[i % hosts].execute(() => 200);
  };
}

export async function decisions() {
  const time = await race({ ours: deciding(urlsOn(1000)), peer: cockatiel(1000) }, { count: 200_000 });
  show(
    '`admit` + `report`, 1,000 hosts',
    nanoseconds(time.ours),
    `cockatiel ${nanoseconds(time.peer)}`,
    time.ours / time.peer,
    'at most 1.0×',
  );
}

export async function hosts() {
  const time = await race(
    { many: deciding(urlsOn(1_000_000)), few: deciding(urlsOn(1000)) },
    { count: 500_000, rounds: 5 },
  );
  show(
    'The same, 1,000,000 hosts',
    nanoseconds(time.many),
    `1,000 hosts ${nanoseconds(time.few)}`,
    time.many / time.few,
    'at most 2×',
  );

  const memory = inChild(
    `import { Engine } from '${ENTRY}';
    const used = () => (gc(), gc(), process.memoryUsage().heapUsed + process.memoryUsage().external);
    const engine = new Engine();
    let turn = 0;
    const upTo = (requests) => {
      for (; turn < requests; turn++) {
        engine.report(engine.admit({ url: 'https://shop' + (turn % 1e6) + '.example.com/' }, ${NOW} + turn).permit, { status: 200 }, ${NOW} + turn);
      }
      return used();
    };
    const [none, some, first, last] = [1, 32_768, 1e6, 1e7].map(upTo);
    console.log(JSON.stringify({ perHost: (some - none) / 32_768, first, last }));`,
    ['--expose-gc'],
  );
  const megabytes = (bytes) => `${(bytes / 1e6).toFixed(0)} MB`;
  const work = `Memory after 10 million requests (${Math.round(memory.perHost)} bytes a host)`;
  show(work, megabytes(memory.last), `after 1 million ${megabytes(memory.first)}`, memory.last / memory.first, 'flat');
}
