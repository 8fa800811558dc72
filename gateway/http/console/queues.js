// The queues, and all about one.
import { display, get } from './api.js';
import { clear, endConnection, remove } from './commands.js';
import { address, link } from './dom.js';
import { newLink, objectLink } from './editor.js';
import { messageList, messagePage } from './messages.js';
import { filter, listing, panel, table } from './panels.js';
import { sendForm } from './send.js';
import { actions, attributes, button, card, input, queryForm } from './widgets.js';

/** @typedef {import('./api.js').Row} Row */

/** @param {string} queue */
export const queueLink = (queue) => queue && link('queues', { queue }, queue);

/** @param {Row} handle */
const useOf = ({ INPUT, OUTPUT, BROWSE, INQUIRE, SET }) => [INPUT !== 'NO' && `input (${INPUT.toLowerCase()})`,
  ...Object.entries({ output: OUTPUT, browse: BROWSE, inquire: INQUIRE, set: SET }).map(([use, value]) => value === 'YES' && use)].filter(Boolean).join(', ');

/** Nothing for a user who may not display it. @param {string} name */
async function stateOf(name) {
  const { rows: [queue] } = await display('QUEUE', { name }).catch((error) => {
    if (error.status !== 403) throw error;
    return { rows: [] };
  });
  return { queue, handles: queue?.TYPE === 'QLOCAL' ? (await display('QSTATUS', { name, TYPE: 'HANDLE' })).rows : [] };
}

/** @param {string} name @param {{queue?: Row, handles: Row[]}} state */
function about(name, { queue, handles }) {
  if (!queue) return [];
  if (queue.TYPE !== 'QLOCAL') return link('object', { type: queue.TYPE, name }, `It is a ${queue.TYPE}. See its definition.`);
  const { CURDEPTH: Depth, MAXDEPTH: Limit, IPPROCS: Readers, OPPROCS: Writers, PUT, GET, DESCR: Description } = queue;
  return [attributes({ Depth, Limit, Readers, Writers, PUT, GET, Description }),
    handles.length > 0 && table(handles, { 'Open by': 'APPLTAG', User: 'USERID', From: 'CONNAME', Channel: 'CHANNEL', For: useOf, Actions: endConnection }, (row) => row.CONN)];
}

/** @param {Row} parameters */
function queuePage(parameters) {
  const { queue } = parameters;
  const tools = actions(link('object', { type: 'QLOCAL', name: queue }, 'Attributes', { className: 'button' }), link('dead-letters', { queue }, 'Group by cause', { className: 'button' }),
    button('Clear…', () => clear(queue)), button('Delete the queue…', async () => await remove('QLOCAL', { name: queue }) && (location.hash = address('queues'))));
  return [
    card(queue, tools, panel(() => stateOf(queue), (state) => {
      if (state.queue && state.queue.TYPE !== 'QLOCAL') tools.remove();
      return about(queue, state);
    })),
    messageList(parameters),
    card('Send a test message', sendForm({ queue })),
  ];
}

/** @param {Row} parameters */
export function queues(parameters) {
  if (parameters.id) return messagePage(parameters);
  if (parameters.queue) return queuePage(parameters);
  const { element, query } = filter('queues', parameters, 'Name or description contains', 'QUEUE,DESCR');
  return [
    panel(() => get('console/browsable'), ({ rows }) => rows.length > 0 && card('Queues that you may browse', table(rows, { Name: (row) => queueLink(row.QUEUE), Depth: 'CURDEPTH' })), () => 10_000),
    card('', actions(['QLOCAL', 'QALIAS', 'QREMOTE', 'QMODEL'].map((type) => newLink(type))),
      actions(element, queryForm('Open', [input('Queue', 'queue', { required: true })], 'queues')),
      listing('QUEUE', { name: `${parameters.start ?? ''}*`, ...query }, 'No queue that you may display matches.', {
        Name: (row) => (row.TYPE === 'QLOCAL' ? queueLink(row.QUEUE) : objectLink(row.TYPE, row.QUEUE)), Type: 'TYPE',
        Depth: 'CURDEPTH', Limit: 'MAXDEPTH', Readers: 'IPPROCS', Writers: 'OPPROCS', Description: 'DESCR',
      }))];
}
