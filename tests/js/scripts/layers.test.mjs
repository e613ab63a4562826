import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { scratch } from '../support/scratch.mjs';

const SCRIPT = fileURLToPath(new URL('../../../scripts/layers.mjs', import.meta.url));

function check(t, file, source) {
  const src = scratch(t);
  mkdirSync(dirname(join(src, file)), { recursive: true });
  writeFileSync(join(src, file), source);
  return spawnSync(process.execPath, [SCRIPT, src], { encoding: 'utf8' });
}

test('a folder may import from itself and from those before it', (t) => {
  const source =
    '//! Unlike crate::format.\nuse super::report;\nuse crate::{engine::Engine, model::{Job, time::{ms, whole}}};';
  const { status, stderr } = check(t, 'engine/state.rs', source);
  assert.deepEqual({ status, stderr }, { status: 0, stderr: '' });
});

test('an import from further down the flow is named, however it is spelt', (t) => {
  for (const source of [
    'use crate::format::HostState;',
    'use crate::{\n    host::{Host, table::Entry},\n    format::{HostState, Snapshot},\n};',
    'use super::super::format::HostState;',
    'fn export() -> crate::format::HostState {}',
  ]) {
    const { status, stderr } = check(t, 'engine/state.rs', source);
    assert.equal(status, 1, source);
    assert.match(stderr, /state\.rs imports crate::format, and may import only from platform, .*engine$/m);
  }
});

test('a file outside the folders of the flow is refused', (t) => {
  assert.match(check(t, 'loose.rs', '').stderr, /loose\.rs is in none of platform/);
});
