// The applications that are connected, and what each has open.
import { display } from './api.js';
import { endConnection } from './commands.js';
import { h, link } from './dom.js';
import { filter, listing, panel } from './panels.js';
import { queueLink } from './queues.js';
import { actions, attributes, card, empty } from './widgets.js';

/** @param {string} name */
const connectionPage = (name) => [
  card('', h('p', {}, link('connections', {}, '← All connections')),
    panel(() => display('CONN', { name }), ({ rows: [row] }) => (row ? [actions(endConnection(row)), attributes(row)] : empty('It has ended.')))),
  card('Handles', listing('CONN', { name, TYPE: 'HANDLE' }, 'It has nothing open.', {
    Object: (row) => (row.OBJTYPE === 'QUEUE' ? queueLink(row.OBJNAME) : row.OBJNAME), Type: 'OBJTYPE', Options: (row) => `0x${row.OPENOPTS.toString(16)}`, 'Reads ahead': 'READA',
  }))];

/** @param {import('./api.js').Row} parameters */
export function connections(parameters) {
  if (parameters.id) return connectionPage(parameters.id);
  const { element, query } = filter('connections', parameters, 'Application, user, channel or address contains', 'APPLTAG,USERID,CHANNEL,CONNAME');
  return [card('', element, listing('CONN', { name: '*', ...query }, parameters.find ? 'No connection matches.' : 'No application is connected.', {
    Application: (row) => link('connections', { id: row.CONN }, row.APPLTAG || '(no name)'), User: 'USERID', Channel: 'CHANNEL', From: 'CONNAME',
    'Unit of work': 'UOWSTATE', Actions: endConnection,
  }))];
}
