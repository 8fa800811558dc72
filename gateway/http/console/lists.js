// The pages that are lists of one kind of thing.
import { get } from './api.js';
import { link } from './dom.js';
import { attributes, button, card, dialog, nameFilter, table } from './widgets.js';

/** @typedef {import('./api.js').Row} Row */

/** @param {string} title @param {Row} row */
const details = (title, row) => button('Details', () => dialog(title, attributes(row)));

/** @param {Record<string, string>} parameters */
export const subscriptions = ({ start = '' }) => [card('', nameFilter('subscriptions', start),
  table('objects/SUB', { name: `${start}*` }, 'No subscription matches.', {
    Name: 'SUB', Topic: 'TOPICSTR', Queue: (row) => (row.DESTQMGR ? `${row.DEST} at ${row.DESTQMGR}` : link('queues', { queue: row.DEST }, row.DEST)),
    Durable: 'DURABLE', Headers: 'PSPROP', User: 'SUBUSER',
    '': (row) => button('Details', async () => {
      const { rows } = await get('objects/SBSTATUS', { SUBID: row.SUBID });
      await dialog(row.SUB || 'Subscription', attributes({ ...row, ...rows[0] }));
    }),
  }))];

export const connections = () => [card('', table('objects/CONN', { name: '*' }, 'No application is connected.', {
  Application: 'APPLTAG', User: 'USERID', Channel: 'CHANNEL', From: 'CONNAME', 'Unit of work': 'UOWSTATE',
  '': (row) => details(row.APPLTAG, row),
}))];

export const network = () => [
  card('Links', table('objects/LINKSTATUS', { name: '*' }, 'No link is defined.', {
    Link: 'LINK', Direction: 'DIRECTION', Queue: 'QUEUE', Status: 'STATUS', Moved: 'MSGS', Backlog: 'BACKLOG', 'Last error': 'LASTERR',
  })),
  card('Mediations', table('objects/MEDSTATUS', { name: '*' }, 'No mediation is defined.', {
    Mediation: 'MEDIATION', Status: 'STATUS', Passed: 'MSGS', Dropped: 'DROPPED', Failed: 'FAILED', Backlog: 'BACKLOG', 'Last error': 'LASTERR',
  })),
  card('This gateway and its hierarchy', table('objects/PUBSUB', {}, 'There is nothing to show.', {
    Gateway: 'QMNAME', Relation: 'TYPE', Status: 'STATUS', NATS: (row) => row.NATS ?? (row.TYPE === 'LOCAL' && 'not used'), Outbox: 'OUTBOX', Problems: 'PROBLEMS',
  })),
  card('Cluster members', table('objects/CLUSQMGR', { name: '*' }, 'There are none. Clusters need serve --nats.', {
    Gateway: 'CLUSQMGR', Cluster: 'CLUSTER', Behind: 'BEHIND',
  })),
];
