// The snippets that the visitor can copy.
import { CONCURRENCY, type Run, type World } from '../sim/world';

const LINE = 72;

/** `value` as JavaScript source, on one line if that is short. */
function source(value: unknown, indent = ''): string {
  if (typeof value === 'string') return `'${JSON.stringify(value).slice(1, -1).replaceAll("'", "\\'")}'`;
  if (typeof value !== 'object' || value === null) return String(value);
  const inner = `${indent}  `;
  const list = Array.isArray(value);
  const parts = Object.entries(value).map(([key, item]) =>
    list ? source(item, inner) : `${/^[a-z]\w*$/i.test(key) ? key : source(key)}: ${source(item, inner)}`,
  );
  const flat = list ? `[${parts.join(', ')}]` : parts.length > 0 ? `{ ${parts.join(', ')} }` : '{}';
  if (inner.length + flat.length <= LINE && !flat.includes('\n')) return flat;
  return `${list ? '[' : '{'}\n${parts.map((part) => `${inner}${part},\n`).join('')}${indent}${list ? ']' : '}'}`;
}

export function policyCode({ policy }: World): string {
  const note = Object.keys(policy).length === 0 ? ' // the defaults' : '';
  const isGuarded = policy.preset === 'userUrl';
  return `import { crawl } from 'forbear';
${isGuarded ? "import { nodeTransport } from 'forbear/node';\n" : ''}
const policy = ${source(policy)};${note}

await crawl(['https://example.com/'], {
  ...policy,
  concurrency: ${CONCURRENCY},${isGuarded ? '\n  transport: nodeTransport(), // it refuses private addresses' : ''}
  async onPage(response, { url }) {
    console.log(url, await response.text());
  },
  onFailure: ({ url, reason }) => console.error(url, reason),
});
`;
}

/** A test for `node --test` that repeats `run` and expects what came of it. */
export function testCode(world: World, { totals }: Run, title: string): string {
  return `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { crawl } from 'forbear';
import { simulatedHosts, virtualClock } from 'forbear/testing';

test(${source(title)}, async () => {
  const policy = ${source(world.policy, '  ')};
  const hosts = ${source(world.hosts, '  ')};
  const pages = ${source(world.pages, '  ')};
  const urls = Object.entries(pages).flatMap(([host, count]) =>
    Array.from({ length: count }, (_, i) => \`https://\${host}/page/\${i + 1}\`),
  );

  const seed = ${world.seed};
  const clock = virtualClock();
  const transport = simulatedHosts(hosts, { clock, seed });
  const start = clock.now();
  const got = { pages: 0, junk: 0 };
  const onPage = async (response, { url }) => {
    const kind = (await response.text()).includes(url) ? 'pages' : 'junk';
    got[kind] += 1;
  };
  const options = { concurrency: ${CONCURRENCY}, clock, transport, seed, onPage, onEvent() {} };
  await clock.run(crawl(urls, { ...policy, ...options }));

  assert.deepEqual(got, { pages: ${totals.pages}, junk: ${totals.junk} });
  assert.ok(transport.tally().requests <= ${totals.requests});
  assert.ok(clock.now() - start <= ${totals.ms});
});
`;
}
