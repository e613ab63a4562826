// A host's record in Redis: the script that changes it, and the shapes that go in and out. docs/fleet.md describes it.
import type { HostState } from '../types.js';

const VERSION = 1;

/**
 * It stores, adds up, tells the time and expires. It never refuses a write, so nobody has to try again.
 * An answer is one string, since that is read alike by every client and protocol, and quickest.
 */
export const SCRIPT = `
local key, mine, known, lease = KEYS[1], ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[4])
local claim, state, failed, restart = ARGV[5], ARGV[6], tonumber(ARGV[7]), ARGV[8] == '1'
local function text(number) return string.format('%.0f', number) end

local list, record = redis.pcall('HGETALL', key), {}
if list.err then
  if string.find(list.err, 'WRONGTYPE') then return '?' end
  return list
end
for i = 1, #list, 2 do record[list[i]] = list[i + 1] end
if #list > 0 and record.version ~= '${VERSION}' then return '?' .. (record.version or '') end

local time = redis.call('TIME')
local now = time[1] * 1e6 + time[2]
local set, drop, claims, states, revision = { 'version', '${VERSION}' }, {}, {}, {}, 0
local function put(field, value)
  if value ~= (record[field] or '0') then record[field], set[#set + 1], set[#set + 2] = value, field, value end
end
for i = 1, #list, 2 do
  local field, value = list[i], list[i + 1]
  if string.sub(field, 1, 7) == 'worker:' then
    local expiry, rest = string.match(value, '^(%d+) (.*)')
    if field == mine then
      if lease == 0 then drop[#drop + 1] = field end
    elseif (tonumber(expiry) or 0) * 1e3 < now then drop[#drop + 1] = field
    else claims[#claims + 1] = rest end
  elseif string.sub(field, 1, 6) == 'state:' then
    local number = tonumber(string.sub(field, 7)) or 0
    revision = math.max(revision, number)
    if number > known then states[#states + 1] = value
    elseif state ~= '' then drop[#drop + 1] = field end
  end
end
if lease > 0 then put(mine, text(now / 1e3 + lease) .. ' ' .. claim) end
if state ~= '' then
  revision = math.max(revision + 1, now)
  put('state:' .. text(revision), state)
end
if restart then put('failed', '0') end

local function add(field, count)
  put(field, text(count + (record[field] or 0)))
  return record[field] or '0'
end
local head = { string.format('%.3f', now / 1e3), text(revision), add('failed', failed) }
for i = 9, #ARGV, 5 do
  local lane, turn, length = ARGV[i], 'turn:' .. ARGV[i + 3], tonumber(ARGV[i + 4])
  local start = math.max(now, tonumber(record[turn] or 0))
  if length > 0 then put(turn, text(start + length * 1e3)) end
  local served, refused = add('served:' .. lane, ARGV[i + 1]), add('refused:' .. lane, ARGV[i + 2])
  head[#head + 1] = string.format('%s %s %.3f', served, refused, start / 1e3)
end

for i = 1, #set, 1000 do redis.call('HSET', key, unpack(set, i, math.min(i + 999, #set))) end
for i = 1, #drop, 1000 do redis.call('HDEL', key, unpack(drop, i, math.min(i + 999, #drop))) end
if redis.call('PTTL', key) < tonumber(ARGV[3]) then redis.call('PEXPIRE', key, ARGV[3]) end
return table.concat(head, ' ') .. '\\n' .. table.concat(claims, ' ') .. '\\n' .. table.concat(states, '\\n')
`;

/** The record is not one that this version can read. */
class UnreadableRecord extends Error {}

/** A worker's entry in the record. */
interface Claim {
  slots: number;
  wanted: number;
  since: number;
  probe: number;
}

interface Tally {
  served: number;
  refused: number;
}

/** A host's state, and the time to which it is relative. */
interface News {
  at: number;
  state: HostState;
}

/** What the engine has to write. src/fleet/exchange.rs explains each field, here and in `Answer`. */
export interface Offer {
  revision: number;
  keepMs: number;
  leaseMs: number;
  claim: Claim | null;
  news: News | null;
  failed: number;
  hasSucceeded: boolean;
  lanes: { lane: number; tally: Tally; timeline: number; lengthMs: number }[];
}

/** What the engine reads back. */
export interface Answer {
  time: number;
  revision: number;
  failed: number;
  lanes: { total: Tally; start: number }[];
  others: Claim[];
  news: News[];
}

const whole = (value: number): string => String(Math.ceil(value));

/** A state is of the first version unless it names another. */
const FIRST_STATE_VERSION = 1;

function writeNews({ at, state: { version, state } }: News): string {
  return JSON.stringify({ at, version: version === FIRST_STATE_VERSION ? undefined : version, state });
}

function readNews(host: string, line: string): News {
  const { at, version = FIRST_STATE_VERSION, state } = JSON.parse(line);
  return { at: readNumber(String(at)), state: { version, host, state } };
}

/** The script's arguments. */
export function writeOffer(worker: string, offer: Offer): string[] {
  const { claim, news } = offer;
  return [
    `worker:${worker}`,
    whole(offer.revision),
    whole(offer.keepMs),
    whole(claim ? offer.leaseMs : 0),
    claim ? `${claim.slots} ${claim.wanted} ${whole(claim.since)} ${claim.probe}` : '',
    news ? writeNews(news) : '',
    whole(offer.failed),
    offer.hasSucceeded ? '1' : '0',
    ...offer.lanes.flatMap(({ lane, tally, timeline, lengthMs }) =>
      [lane, tally.served, tally.refused, timeline, lengthMs].map(String),
    ),
  ];
}

function readNumber(text: string): number {
  if (Number.isFinite(Number(text))) return Number(text);
  throw new UnreadableRecord('it has text where a number should be');
}

/** A line of numbers, in rows of `width`. */
function readRows(line: string, width: number): number[][] {
  const numbers = line === '' ? [] : line.split(' ').map(readNumber);
  return Array.from({ length: numbers.length / width }, (_, row) => numbers.slice(row * width, (row + 1) * width));
}

export function readAnswer(host: string, reply: unknown): Answer {
  const text = String(reply);
  if (text === '?') throw new UnreadableRecord('it is not a record of forbear');
  if (text.startsWith('?')) {
    const found = JSON.stringify(text.slice(1, 21));
    throw new UnreadableRecord(`it has format version ${found}, and this forbear reads version ${VERSION}`);
  }
  const [first = '', claims = '', ...lines] = text.split('\n');
  const [head, ...lanes] = readRows(first, 3);
  if (!head) throw new UnreadableRecord('the answer is too short');
  const [time = 0, revision = 0, failed = 0] = head;
  return {
    time,
    revision,
    failed,
    lanes: lanes.map(([served = 0, refused = 0, start = 0]) => ({ total: { served, refused }, start })),
    others: readRows(claims, 4).map(([slots = 0, wanted = 0, since = 0, probe = 0]) => ({
      slots,
      wanted,
      since,
      probe,
    })),
    news: lines.filter(Boolean).map((line) => readNews(host, line)),
  };
}
