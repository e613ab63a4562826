import assert from 'node:assert/strict';
import { test } from 'node:test';
import { readList } from '../../../dist/esm/cli/list/index.js';

const [A, B, C] = ['https://example.com/a', 'https://example.com/b?ids=1,2', 'https://example.org/caf%C3%A9'];
const TYPED_C = 'https://example.org/café';
const TEXT = `${A}\n${B}\n${TYPED_C}\n`;

async function* chunked(bytes, size) {
  for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
}

async function read(content, { name = 'list', column, chunkBytes = 65_536 } = {}) {
  const [jobs, remarks] = [[], []];
  const options = { name, column, onRemark: (remark) => remarks.push(remark) };
  for await (const job of readList(chunked(Buffer.from(content), chunkBytes), options)) jobs.push(job);
  const bad = remarks.filter((remark) => remark.bad).map((remark) => remark.line);
  return { jobs, urls: jobs.map((job) => job.url), remarks, bad };
}

const utf16 = (text) => Buffer.from(text, 'utf16le');

const FORMS = {
  'plain text': TEXT,
  'no last line break': TEXT.trim(),
  CRLF: TEXT.replaceAll('\n', '\r\n'),
  'CR alone': TEXT.replaceAll('\n', '\r'),
  'a BOM': `\ufeff${TEXT}`,
  'UTF-16': utf16(`\ufeff${TEXT.replaceAll('\n', '\r\n')}`),
  'UTF-16, big-endian': utf16(`\ufeff${TEXT}`).swap16(),
  'UTF-16 with no BOM': utf16(TEXT),
  'Windows-1252': Buffer.from(TEXT, 'latin1'),
  'comments and blank lines': `# shops\n\n${A}  # the first\n// next\n${B}\n#https://example.com/off\n  \n${TYPED_C}`,
  'stray spaces and marks': `  ${A}\t\n\u00a0${B}\u200b\n ${TYPED_C} `,
  'quotes, brackets and bullets': `"${A}",\n<${B}>\n- ${TYPED_C}`,
  'no scheme': 'example.com/a\n//example.com/b?ids=1,2\nEXAMPLE.org/café',
  'a title': `Links to fetch, as of May\n\n${TEXT}`,
  'a Markdown fence': `\`\`\`\n${TEXT}\`\`\``,
  'a Markdown table': `| n | url |\n|---|---|\n| 1 | ${A} |\n| 2 | ${B} |\n| 3 | ${TYPED_C} |`,
  'one column with a header': `URL\n${TEXT}`,
  'one quoted column': `"url"\n"${A}"\n"${B}"\n"${TYPED_C}"`,
  CSV: `id,Url,name\n1,${A},x\n2,"${B}","y, ""z"""\n3,${TYPED_C},5" disk`,
  'CSV with no header': `1,${A}\n2,"${B}"\n3,${TYPED_C}`,
  'CSV with any header': `n,where\n1,${A}\n2,"${B}"\n3,${TYPED_C}`,
  'a numbering column named #': `#,url\n1,${A}\n2,"${B}"\n3,${TYPED_C}`,
  semicolons: `price; Link\n1,5; ${A}\n;\n2,5; "${B}"\n3;${TYPED_C}`,
  "Excel's sep line": `sep=|\nurl|n\n${A}|1\n${B}|2\n${TYPED_C}|3`,
  TSV: `name\tURL\nx, y\t${A}\nz\t${B}\nw\t${TYPED_C}`,
  'titles above the header': `Site links,,\nSource:,https://example.net/,\n,,\nid,name,url\n1,x,${A}\n2,y,"${B}"\n3,z,${TYPED_C}`,
  'a cell of several lines': `note,url\n"one\nhttps://example.net/no\ntwo",${A}\nx,"${B}"\ny,${TYPED_C}`,
  'two files joined': `url,n\n${A},1\n\ufeffurl,n\n"${B}",2\n${TYPED_C},3`,
  'url beside other links': `image,url\n${A}.png,${A}\n,"${B}"\n${A}.gif,${TYPED_C}`,
  'e-mail addresses and file names':
    'a@x.com,a.pdf,example.com/a\nb@x.com,b.pdf,"example.com/b?ids=1,2"\n,,example.org/café',
  'JSON Lines': `{"URL":"${A}","n":NaN}\n\n"${B}"\n{"url":"${TYPED_C}","body":"an article",}`,
  'JSON Lines with another field': `{"link":"${A}"}\n{"link":"${B}"}\n{"link":"${C}"}`,
  'a JSON array': `[\n  "${A}",\n  { "url": "${B}" }, // two\n  "${C}",\n]`,
};

for (const [form, content] of Object.entries(FORMS)) {
  test(`a list with ${form} gives the clean list's URLs`, async () => {
    const { jobs, bad } = await read(content);
    assert.deepEqual(jobs, [{ url: A }, { url: B }, { url: C }]);
    assert.deepEqual(bad, []);
  });
}

test('chunks may end anywhere', async () => {
  for (const form of ['CRLF', 'UTF-16', 'a BOM', 'CSV', 'a cell of several lines', 'JSON Lines']) {
    for (const chunkBytes of [1, 3, 7])
      assert.deepEqual((await read(FORMS[form], { chunkBytes })).urls, [A, B, C], form);
  }
});

test('with no scheme, addresses and ports of their own get http', async () => {
  const { urls } = await read('127.0.0.1:8080/a\nlocalhost/b\nexample.com:8443/c\nexample.com:81\n[::1]:90/');
  assert.deepEqual(urls, [
    'http://127.0.0.1:8080/a',
    'http://localhost/b',
    'https://example.com:8443/c',
    'http://example.com:81/',
    'http://[::1]:90/',
  ]);
});

test('a bad line is reported with its number, and the rest go on', async () => {
  const lines = [
    'htp://example.com',
    A,
    'ftp://example.com/x',
    'n/a',
    '1.5',
    `${A} ${B}`,
    'x'.repeat(2 ** 21),
    'http://',
    B,
  ];
  const { urls, bad } = await read(lines.join('\r\n'));
  assert.deepEqual({ urls, bad }, { urls: [A, B], bad: [1, 3, 4, 5, 6, 7, 8] });
});

test('no line above the first URL of a plain list goes unmentioned', async () => {
  const { urls, remarks } = await read(`not a url\noops\n${A}`);
  assert.deepEqual([urls, remarks.map(({ line }) => line)], [[A], [1, 2]]);
});

test('an unclosed quote costs one row', async () => {
  const { urls, bad } = await read(`url,name\n${A},x\n${A}2,"oops\n${C},y\n"${B}",z\n,none`);
  assert.deepEqual({ urls, bad }, { urls: [A, C, B], bad: [3, 6] });
});

test('stray quotes swallow no row', async () => {
  const urls = Array.from({ length: 6 }, (_, n) => `${A}/${n}`);
  for (const notes of [
    ['plain', '"opens', 'plain', '', 'a 3.5" disk', 'plain'],
    ['"opens', 'closes, 12"', '"opens again', 'plain', 'plain', '9"'],
    ['plain', '"never closed', 'plain', '"said" so', '"', 'plain'],
  ]) {
    for (const row of [(note, url) => [note, url], (note, url) => [url, note], (note, url) => [note, url, '5"']]) {
      const text = notes.map((note, n) => row(note, urls[n]).join('\t')).join('\n');
      const found = await read(text);
      assert.deepEqual([found.urls, found.remarks], [urls, []], text);
    }
  }
  const commas = await read(`url,note\n${urls[0]},"opens\n${urls[1]},plain\n${urls[2]},12"`);
  assert.deepEqual([commas.urls, commas.bad], [urls.slice(0, 3), []]);
  assert.match(commas.remarks[0].message, /quote is taken as text/);
});

test('a cell that is quoted on purpose may hold line breaks, tabs and a URL', async () => {
  for (const note of ['"one\ntwo"', '"a\tb\nc"', `"moved from\n${B}\nin May"`]) {
    assert.deepEqual((await read(`note\turl\n${note}\t${A}\nx\t${C}`)).urls, [A, C], note);
    assert.deepEqual((await read(`url\tnote\n${A}\t${note}\n${C}\tx`)).urls, [A, C], note);
  }
});

test('a JSON record may describe a whole request', async () => {
  const post = { url: A, method: 'post', body: { q: 1 }, idempotent: true, identity: 'eu' };
  const { jobs, bad } = await read(`${JSON.stringify(post)}\n{"url":"${B}","headers":[]}\n{"url":"${C}\n{"n":1}`);
  assert.deepEqual(jobs, [
    { ...post, method: 'POST', body: '{"q":1}', headers: { 'content-type': 'application/json' } },
  ]);
  assert.deepEqual(bad, [2, 3, 4]);
});

test('two columns that could be the URL are named', async () => {
  const table = `Page,name,Image\n${A},x,${C}\n`;
  await assert.rejects(read(table), /"Page", "Image" could each be the URL.*--column/);
  await assert.rejects(read(`${A},${C}`), /columns 1, 2 could each/);
  await assert.rejects(read(`{"from":"${A}","to":"${C}"}`), /"from", "to"/);
  assert.deepEqual((await read(table, { column: 'image' })).urls, [C]);
  assert.deepEqual((await read(table, { column: '1' })).urls, [A]);
  await assert.rejects(read(table, { column: 'link' }), /no column "link"; it has "Page", "name", "Image"/);
});

test('commas that could belong to the URLs are never read in silence', async () => {
  const content = `${A},1\n${C},2\n`;
  for (const [name, urls] of [
    ['list.csv', [A, C]],
    ['list.txt', [`${A},1`, `${C},2`]],
  ]) {
    const result = await read(content, { name });
    assert.deepEqual(result.urls, urls);
    assert.match(result.remarks[0].message, /comma/);
  }
  assert.match((await read(`url,n\n${B},1`)).remarks[0].message, /more cells than the header/);
});

test('a comma in a remark raises no doubt', async () => {
  const { urls, remarks } = await read(`${A}  # slow, then fine\n${C}  # gone, for now\n`);
  assert.deepEqual({ urls, remarks }, { urls: [A, C], remarks: [] });
});

test('a file that is no list is refused by name', async () => {
  await assert.rejects(read('PK\x03\x04....', { name: 'urls.xlsx' }), /urls.xlsx is a spreadsheet.*save it as CSV/);
  await assert.rejects(read('<?xml version="1.0"?>\n<urlset>'), /is XML or HTML/);
  await assert.rejects(read(`[\n"${A}"\n"${B}"]`), /list:3: not valid JSON: comma expected/);
});

test('the first URL comes before a pipe gives more', async () => {
  async function* stalls() {
    yield Buffer.from(`url,n\n${A},1\n`);
    assert.fail('asked for more');
  }
  assert.deepEqual((await readList(stalls(), { name: 'stdin', onRemark: assert.fail }).next()).value, { url: A });
});

test('a line of failed.jsonl keeps its key and its bytes, and no other record has a key', async () => {
  const failure = {
    url: A,
    reason: 'attempts_spent',
    retryable: true,
    key: 'first',
    method: 'PUT',
    bodyBase64: 'Acg=',
  };
  const { jobs } = await read(`${JSON.stringify(failure)}\n${JSON.stringify({ url: B, key: 'shoes' })}`);
  assert.deepEqual(jobs, [{ url: A, method: 'PUT', key: 'first', body: Buffer.from([1, 200]) }, { url: B }]);
});

test('a line of failed.jsonl that has lost its secrets gets a remark, and is still read', async () => {
  const failure = { url: A, reason: 'attempts_spent', retryable: true, key: 'first' };
  const lines = [failure, { ...failure, url: B, key: 'second', secrets: true }, { url: C, secrets: true }];
  const { urls, remarks } = await read(lines.map((line) => JSON.stringify(line)).join('\n'));
  assert.deepEqual(urls, [A, B, C]);
  assert.deepEqual(
    remarks.map(({ line, text, bad }) => [line, text, bad]),
    [[2, B, false]],
  );
  assert.match(remarks[0].message, /password or secret header was never stored/);
});
