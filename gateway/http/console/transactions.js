// XA transactions, and deciding those that are in doubt.
import { commandButton, word } from './commands.js';
import { h } from './dom.js';
import { filter, listing } from './panels.js';
import { queueLink } from './queues.js';
import { actions, badge, card, counted, hint } from './widgets.js';

/** @typedef {import('./api.js').Row} Row */

/** @type {Record<string, string>} */
const states = { PREPARED: 'In doubt', HEURCOM: 'Committed by hand', HEURRB: 'Backed out by hand', RBONLY: 'To be backed out', ACTIVE: 'Active', IDLE: 'Idle' };

/** @param {Row} row */
function decisions({ TRANS, STATE, PUTS, GETS, QUEUES }) {
  /** @param {string} label @param {string} action @param {string} consequence */
  const deciding = (label, action, consequence) => commandButton(label, `transaction ${TRANS}`, consequence, `RESOLVE TRANS(${word(TRANS)}) ACTION(${action})`);
  const work = `It has ${counted(PUTS, 'put')} and ${counted(GETS, 'get')}${QUEUES.length > 0 ? `, on ${QUEUES.join(', ')}` : ''}.`;
  const risk = 'If its coordinator has decided otherwise, this gateway and the other resources will disagree, so read the coordinator’s log first.';
  if (STATE.startsWith('HEUR')) return deciding('Forget', 'FORGET', 'Its coordinator will then no longer learn that it was decided by hand.');
  return STATE === 'PREPARED' && actions(deciding('Commit', 'COMMIT', `${work} ${risk}`), deciding('Back out', 'BACKOUT', `${work} ${risk}`));
}

/** @param {Row} parameters */
export function transactions(parameters) {
  const { element, query } = filter('transactions', parameters, 'Name, XID, user, state or queue contains', 'TRANS,GTRID,BQUAL,USERID,STATE,QUEUES');
  return [card('', hint('A transaction in doubt holds its messages until its coordinator comes back, which usually settles it.'), element,
    listing('TRANS', { name: '*', ...query }, 'There are no such transactions.', {
      Transaction: (row) => [row.TRANS, h('div', { className: 'faint id' }, `XID ${row.FORMATID} ${row.GTRID} ${row.BQUAL}`)],
      State: (row) => badge(states[row.STATE], row.STATE === 'PREPARED' ? 'bad' : 'idle'), User: 'USERID', 'Began (UTC)': (row) => `${row.UOWSTDA} ${row.UOWSTTI.replaceAll('.', ':')}`,
      Puts: 'PUTS', Gets: 'GETS', Queues: (row) => row.QUEUES.map((/** @type {string} */ queue) => h('div', {}, queueLink(queue))), Actions: decisions,
    }))];
}
