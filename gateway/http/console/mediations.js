// The mediations, and what holds them up.
import { commandButton, quote } from './commands.js';
import { h } from './dom.js';
import { newLink, objectLink } from './editor.js';
import { listing } from './panels.js';
import { queueLink } from './queues.js';
import { actions, card, counted, status } from './widgets.js';

/** @typedef {import('./api.js').Row} Row */

/** @param {Row} row */
function controls({ MEDIATION, STATUS, BACKLOG }) {
  const subject = `MEDIATION(${quote(MEDIATION)})`, waiting = `It has ${counted(BACKLOG, 'message')} waiting.`;
  return actions(STATUS === 'STOPPED' ? commandButton('Start', MEDIATION, waiting, `ALTER ${subject} ENABLED(YES)`)
    : commandButton('Stop', MEDIATION, `${waiting} New ones wait too, until it is started.`, `ALTER ${subject} ENABLED(NO)`),
  STATUS === 'HELD' && [commandButton('Retry', 'the message that it holds', 'It passes through the steps again.', `RESOLVE ${subject} ACTION(RETRY)`),
    commandButton('Skip', 'the message that it holds', 'It goes to the exception queue, and those behind it pass it.', `RESOLVE ${subject} ACTION(SKIP)`)]);
}

/** @param {Row} row */
const stateOf = ({ STATUS, LASTERR }) => [status(STATUS),
  LASTERR && (['RUNNING', 'STOPPED'].includes(STATUS) ? h('div', { className: 'faint' }, `Earlier: ${LASTERR}`) : h('div', { className: 'bad' }, LASTERR))];

export const mediations = () => [card('', actions(newLink('MEDIATION')), listing('MEDSTATUS', { name: '*' }, 'No mediation is defined.', {
  Mediation: (row) => objectLink('MEDIATION', row.MEDIATION), Status: stateOf, Source: (row) => queueLink(row.QUEUE),
  Backlog: 'BACKLOG', Passed: 'MSGS', Dropped: 'DROPPED', Failed: 'FAILED', Actions: controls,
}))];
