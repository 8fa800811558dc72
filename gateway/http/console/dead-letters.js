// A queue's dead letters, grouped by cause.
import { pagesOf, session } from './api.js';
import { bulkButtons, idsMatching } from './bulk.js';
import { h, link } from './dom.js';
import { panel } from './panels.js';
import { actions, card, clock, counted, empty, hint, input, queryForm, shown } from './widgets.js';

/** @typedef {import('./api.js').Row} Row */

const mostGroups = 200, fewEnoughToFollow = 1000;

/** @param {Row} account */
export const deadLetterAccount = ({ cause, advice }) => h('div', {},
  cause && h('p', { className: 'error' }, h('strong', {}, 'Cause: '), cause), h('p', {}, h('strong', {}, 'To mend it: '), advice));

/** @param {string} queue @param {(state: Row) => boolean} showSoFar */
async function groupsOn(queue, showSoFar) {
  /** @type {Map<string, Row>} */
  const groups = new Map();
  /** @type {Row} */
  let state = {};
  for await (const { rows, next, depth, searched } of pagesOf('console/dead-letters', { queue })) {
    for (const group of rows) {
      const key = JSON.stringify([group.reason, group.destination, group.destination_qmgr]), known = groups.get(key);
      groups.set(key, known ? { ...known, count: known.count + group.count } : group);
    }
    state = { groups: [...groups.values()].sort((one, other) => other.count - one.count), depth, searched, time: depth > fewEnoughToFollow && clock() };
    if (next !== null && !showSoFar({ ...state, isSearching: true })) break;
  }
  return state;
}

/** @param {string} queue @param {Row} group */
function groupCard(queue, group) {
  const { reason, destination, destination_qmgr } = group;
  const query = { queue, reason, destination, destination_qmgr }, isHere = ['', session.state?.qmgr].includes(destination_qmgr);
  return card(`${counted(group.count, 'dead letter')} for ${destination}${isHere ? '' : ` at ${destination_qmgr}`}: ${group.reason_name || 'reason'} (${reason})`,
    deadLetterAccount(group), group.cause && group.count > 1 && hint('That is the cause of the first. Each has its own.'),
    actions(link('queues', query, 'Show them', { className: 'button' }), bulkButtons(queue, () => idsMatching(query), true, ' all'),
      isHere && link('queues', { find: destination }, 'Find the queue')));
}

/** @param {Row} parameters */
export function deadLetters({ queue = session.state?.dead_letter_queue }) {
  /** @param {Row} state */
  function draw({ groups, depth, searched, isSearching, time }) {
    const others = depth - groups.reduce((/** @type {number} */ sum, /** @type {Row} */ group) => sum + group.count, 0);
    return [isSearching ? hint(`Reading… ${shown(searched)} of ${shown(depth)}.`) : time && hint(`As counted at ${time}.`),
      !isSearching && groups.length === 0 && card('', empty('There are no dead letters.')),
      ...groups.slice(0, mostGroups).map((/** @type {Row} */ group) => groupCard(queue, group)),
      groups.length > mostGroups && hint(`There are ${counted(groups.length - mostGroups, 'smaller group')} too.`),
      !isSearching && others > 0 && hint(`The queue also has ${counted(others, 'message')} with no dead-letter header, or in a unit of work.`)];
  }
  return [card('', queryForm('Show', [input('Queue', 'queue', { value: queue ?? '', required: true, size: 30 })], 'dead-letters'), queue && link('queues', { queue }, 'All its messages')),
    queue ? panel((showSoFar) => groupsOn(queue, showSoFar), draw, ({ depth }) => (depth > fewEnoughToFollow ? Infinity : 2000)) : hint('The queue manager has no DEADQ.')];
}
