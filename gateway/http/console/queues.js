// The queues, and one queue's messages.
import { call, get } from './api.js';
import { h, link } from './dom.js';
import { inspection } from './inspector.js';
import { sendForm } from './send.js';
import { attributes, button, card, dialog, later, nameFilter, notify, refresh, table } from './widgets.js';

/** @typedef {import('./api.js').Row} Row */

/** @param {string} queue */
async function clear(queue) {
  if (!(await dialog(`Clear ${queue}?`, h('p', {}, 'All its messages are deleted for good.'), 'Delete all'))) return;
  await call('DELETE', 'messages', { queue });
  notify(`${queue} is cleared.`);
  refresh();
}

/** @param {string} queue @param {string} id */
async function retry(queue, id) {
  notify(`It is back on ${(await call('POST', 'retry', { queue, id })).queue}.`);
  refresh();
}

/** @param {string} queue */
function messages(queue) {
  const definition = async () => dialog(queue, attributes((await get('objects/QLOCAL', { name: queue })).rows[0] ?? {}));
  return [
    card(queue,
      h('div', { className: 'actions' }, button('Refresh', refresh), button('Attributes', definition), button('Clear…', () => clear(queue))),
      table('messages', { queue }, 'The queue is empty.', {
        'Arrived (UTC)': (row) => row.arrived.replace('T', ' ').slice(0, -1), Format: 'format', Bytes: 'size',
        Message: (row) => h('div', {}, row.text, h('div', { className: 'faint' }, row.summary)),
        '': (row) => h('div', { className: 'actions' }, link('queues', { queue, id: row.id }, 'Inspect'),
          row.format === 'MQDEAD' && button('Retry', () => retry(queue, row.id))),
      })),
    card('Send a test message', sendForm({ queue }, refresh)),
  ];
}

/** @param {Record<string, string>} parameters */
export function queues({ queue, id, start = '' }) {
  if (id) return [card('', h('p', {}, link('queues', { queue }, `← ${queue}`)), later(async () => inspection(await get('message', { queue, id }))))];
  if (queue) return messages(queue);
  return [card('', nameFilter('queues', start), table('objects/QUEUE', { name: `${start}*` }, 'No queue matches.', {
    Name: (row) => (row.TYPE === 'QLOCAL' ? link('queues', { queue: row.QUEUE }, row.QUEUE) : row.QUEUE), Type: 'TYPE',
    Depth: 'CURDEPTH', Limit: 'MAXDEPTH', Readers: 'IPPROCS', Writers: 'OPPROCS', Description: 'DESCR',
  }))];
}
