// forbear-reqwest against a real nginx, over HTTPS, with a rate limit that it is not told.
import assert from 'node:assert/strict';
import { before, describe, test } from 'node:test';
import { reqwestPrograms } from '../../../scripts/reqwest.mjs';
import { skip } from '../support/examples.mjs';
import { fetchLimitedSite } from '../support/limited-site.mjs';
import { nginx } from '../support/nginx.mjs';

describe('forbear-reqwest', { skip: nginx.skip || skip, concurrency: true }, () => {
  let client;
  before(() => {
    client = reqwestPrograms().client;
  });

  for (const kind of ['crawl', 'middleware']) {
    test(`the ${kind} gets 400 pages of 400, with at most 15% refused`, async () => {
      const { pages, errors, refused } = await fetchLimitedSite(client, { kind, count: 400, scheme: 'https' });
      assert.deepEqual([pages, errors], [400, []]);
      assert.ok(refused > 0 && refused <= 0.15, `${refused} were refused`);
    });
  }

  test('a certificate that is not trusted is named', async () => {
    const { errors } = await fetchLimitedSite(client, { kind: 'crawl', count: 1, scheme: 'https', isTrusted: false });
    assert.deepEqual(errors, ['bad_certificate']);
  });
});
