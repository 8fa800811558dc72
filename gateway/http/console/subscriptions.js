// The subscriptions.
import { link } from './dom.js';
import { newLink, objectLink } from './editor.js';
import { filter, listing } from './panels.js';
import { queueLink } from './queues.js';
import { actions, card } from './widgets.js';

/** @param {import('./api.js').Row} parameters */
export function subscriptions(parameters) {
  const { element, query } = filter('subscriptions', parameters, 'Name, topic, queue or user contains', 'SUB,TOPICSTR,DEST,SUBUSER');
  return [card('', actions(element, newLink('SUB')), listing('SUB', { name: `${parameters.start ?? ''}*`, ...query }, 'No subscription matches.', {
    Name: (row) => objectLink('SUB', row.SUB, { SUBID: row.SUBID }),
    Topic: (row) => (/[#+*?]/.test(row.TOPICSTR) ? row.TOPICSTR : link('topics', { topic: row.TOPICSTR }, row.TOPICSTR)),
    Queue: (row) => (row.DESTQMGR ? `${row.DEST} at ${row.DESTQMGR}` : queueLink(row.DEST)), Durable: 'DURABLE', Headers: 'PSPROP', User: 'SUBUSER',
  }))];
}
