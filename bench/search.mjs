// Searches a queue of COUNT messages as the console does, while an application puts a message as often as it can.
//
//   PSGATE_BINARY=build/psgate node bench/search.mjs [COUNT]
import { dumped, serve } from '../tests/console/gateway.js';

const count = Number(process.argv[2] ?? 100_000), batch = 10_000;
const gateway = await serve('DEFINE QLOCAL(DEEP) MAXDEPTH(99999999); DEFINE QLOCAL(OTHER) MAXDEPTH(99999999)');
const api = async (path, options) => (await fetch(`${gateway.url}api/v1/${path}`, options)).json();
const id = (number) => number.toString(16).padStart(48, '0');

/** The longest that a persistent put takes while the work is done, and what the work gives. */
async function beside(work) {
  let longest = 0, isOver = false;
  const done = work().finally(() => (isOver = true));
  while (!isOver) {
    const began = performance.now();
    await api('messages', { method: 'POST', headers: { 'Content-Type': 'application/json' }, body: '{"queue": "OTHER", "persistent": true}' });
    longest = Math.max(longest, performance.now() - began);
  }
  return { longest, ...await done };
}

/** Until the first answer that has a match. */
async function search(query) {
  const began = performance.now();
  for (let start = ''; start !== null;) {
    const { rows, next } = await api(`messages?${new URLSearchParams({ queue: 'DEEP', start, ...query })}`);
    if (rows.length > 0) return { taken: performance.now() - began };
    start = next;
  }
  throw new Error(`nothing matches ${JSON.stringify(query)}`);
}

try {
  for (let first = 1; first <= count; first += batch) {
    gateway.run(['put', 'DEEP'], Array.from({ length: Math.min(batch, count - first + 1) }, (_, index) =>
      dumped(`order ${first + index}.`.padEnd(1024), { FMT: 'MQSTR', PER: 1, MSI: id(first + index) })).join(''));
  }
  await api('overview');
  const idle = await beside(() => new Promise((resolve) => setTimeout(resolve, 1000)));
  const rows = {};
  for (const [name, query] of Object.entries({ 'the first page': {}, 'the last position': { position: count }, 'the last MsgId': { msg_id: id(count) },
    'text in the last': { text: `order ${count}.` }, 'a selector for the last': { selector: `JMSMessageID = 'ID:${id(count)}'` } })) {
    const { taken, longest } = await beside(() => search(query));
    rows[name] = { 'ms to find it': Math.round(taken), 'longest put, ms': Math.round(longest), 'times the longest with no search': Number((longest / idle.longest).toFixed(1)) };
  }
  console.table(rows);
} finally {
  await gateway.stop();
}
