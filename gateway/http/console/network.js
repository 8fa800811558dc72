// Links, hierarchies and clusters.
import { commandButton, quote } from './commands.js';
import { h, link } from './dom.js';
import { newLink, objectLink } from './editor.js';
import { listing } from './panels.js';
import { actions, badge, card, counted, status } from './widgets.js';

/** @typedef {import('./api.js').Row} Row */

/** @param {Row} row */
const stateOf = ({ STATUS, LASTERR }) => [STATUS === 'RUNNING' && LASTERR ? badge(LASTERR.includes('was dead-lettered') ? 'DEAD-LETTERING' : 'HELD UP', 'bad') : status(STATUS),
  LASTERR && h('div', { className: 'bad' }, LASTERR)];

/** @param {Row} row */
function controls({ LINK, QUEUE, STATUS, CURMSGS, BACKLOG }) {
  const subject = `LINK(${quote(LINK)})`, batch = `It has ${counted(CURMSGS, 'message')}.`;
  const resolving = (/** @type {string} */ action) => `RESOLVE ${subject} QUEUE(${quote(QUEUE)}) ACTION(${action})`;
  return actions(STATUS === 'STOPPED' ? commandButton('Start', LINK, 'It connects, and moves what is waiting.', `ALTER ${subject} ENABLED(YES)`)
    : commandButton('Stop', LINK, `All its queues stop, both ways. This one has ${counted(BACKLOG, 'message')} waiting.`, `ALTER ${subject} ENABLED(NO)`),
  STATUS === 'INDOUBT' && [commandButton('Commit', 'the batch', `${batch} Commit only if they have crossed, or they are lost or doubled.`, resolving('COMMIT')),
    commandButton('Back out', 'the batch', `${batch} Back out only if they have not crossed, or they are lost or doubled.`, resolving('BACKOUT'))]);
}

export const network = () => [
  card('Links', actions(newLink('LINK')), listing('LINKSTATUS', { name: '*' }, 'No link is defined.', {
    Link: (row) => objectLink('LINK', row.LINK), Direction: 'DIRECTION', Queue: 'QUEUE', Status: stateOf, Moved: 'MSGS', Backlog: 'BACKLOG',
    'Dead letters': (row) => (row.DEADMSGS > 0 ? link('dead-letters', {}, row.DEADMSGS) : 0), Actions: controls,
  })),
  card('This gateway and its hierarchy', listing('PUBSUB', {}, 'There is nothing to show.', {
    Gateway: 'QMNAME', Relation: 'TYPE', Status: (row) => status(row.STATUS), NATS: (row) => row.NATS ?? (row.TYPE === 'LOCAL' && 'not used'), Outbox: 'OUTBOX', Problems: 'PROBLEMS',
  })),
  card('Cluster members', listing('CLUSQMGR', { name: '*' }, 'There are none. Clusters need serve --nats.', { Gateway: 'CLUSQMGR', Cluster: 'CLUSTER', Behind: 'BEHIND' })),
];
