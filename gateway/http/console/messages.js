// Searching a queue, choosing among its messages, and looking at one.
import { get, pagesOf } from './api.js';
import { bulkButtons, idsMatching, retry } from './bulk.js';
import { deadLetterAccount } from './dead-letters.js';
import { fill, h, link } from './dom.js';
import { hintFields, hintsIn, inspection } from './inspection.js';
import { panel, table } from './panels.js';
import { actions, button, card, clock, counted, empty, hint, input, queryForm, shown } from './widgets.js';

/** @typedef {import('./api.js').Row} Row */

const pageSize = 50;
const searchKeys = ['text', 'topic', 'selector', 'msg_id', 'correl_id'], deadLetterKeys = ['reason', 'destination', 'destination_qmgr'];

/** @param {Row} row @param {string[]} keys */
const only = (row, keys) => Object.fromEntries(keys.filter((key) => key in row).map((key) => [key, row[key]]));

/** A page of matches, which on a deep queue takes several requests. @param {Row} query @param {(page: Row) => boolean} showSoFar */
async function search(query, showSoFar) {
  /** @type {Row} */
  let found = { rows: [] };
  for await (const page of pagesOf('messages', query)) {
    found = { ...page, rows: [...found.rows, ...page.rows], time: clock() };
    if (found.rows.length >= pageSize || page.next === null || !showSoFar({ ...found, isSearching: true })) break;
  }
  return found;
}

/** Which messages are ticked. It lasts while the list is drawn again. */
class Choice {
  /** @type {Set<string>} */
  ids = new Set();
  isEveryMatch = false;

  /** @param {Row} query Of the search, without its page. */
  constructor(query) {
    this.query = query;
  }

  /** @param {Row[]} rows @param {boolean} isAll Whether the list has every match. */
  controls(rows, isAll) {
    this.ids = new Set(rows.map((row) => row.id).filter((id) => this.ids.has(id)));
    if (this.ids.size < rows.length) this.isEveryMatch = false;
    const tools = actions();
    const all = h('input', { type: 'checkbox', name: 'all' });
    const boxes = new Map(rows.map((row) => [row.id, h('input', { type: 'checkbox', name: 'chosen', ariaLabel: `Choose message ${row.position}` })]));
    const chosen = () => (this.isEveryMatch ? idsMatching(this.query) : [...boxes.keys()].filter((id) => this.ids.has(id)));
    const update = () => {
      boxes.forEach((box, id) => (box.checked = this.ids.has(id)));
      all.checked = this.ids.size === rows.length;
      fill(tools, this.ids.size > 0 && [
        h('span', { role: 'status' }, this.isEveryMatch ? `Every match ${this.query.position > 1 ? `from position ${this.query.position} on` : 'on the queue'} is chosen.` : `${shown(this.ids.size)} chosen.`),
        all.checked && !isAll && !this.isEveryMatch && button('Choose every match', () => {
          this.isEveryMatch = true;
          update();
          all.focus();
        }),
        ...bulkButtons(this.query.queue, chosen, rows.some((row) => row.dead_letter), ' these')]);
    };
    /** @param {string[]} ids @param {boolean} isChosen */
    const tick = (ids, isChosen) => {
      for (const id of ids) isChosen ? this.ids.add(id) : this.ids.delete(id);
      this.isEveryMatch = false;
      update();
    };
    all.onchange = () => tick([...boxes.keys()], all.checked);
    boxes.forEach((box, id) => (box.onchange = () => tick([id], box.checked)));
    update();
    return { bar: h('div', { className: 'actions chooser' }, h('label', {}, all, 'Choose all on this page'), tools), boxes };
  }
}

/** @param {Row} row */
const contentOf = (row) => h('div', {}, row.topics?.length > 0 && h('div', {}, h('strong', {}, row.topics.join(', '))), row.text,
  h('div', { className: 'faint' }, row.dead_letter?.cause ? `For ${row.dead_letter.destination}: ${row.dead_letter.cause}` : row.summary?.replace('It holds no publish/subscribe command.', '')),
  h('div', { className: 'faint id' }, `MsgId ${row.msg_id}`), /[^0]/.test(row.correl_id) && h('div', { className: 'faint id' }, `CorrelId ${row.correl_id}`));

/** @param {Row} query @param {Row} page @param {boolean} isSearch @param {string} [position] */
function pager(query, { rows, next, depth }, isSearch, position) {
  const start = next?.split('.')[0]; // Without its count of the messages before, which will have changed by then.
  const first = rows[0]?.position ?? Infinity;
  const to = (/** @type {string} */ label, /** @type {Row} */ place) => link('queues', { ...query, ...place }, label, { className: 'button' });
  return h('nav', { className: 'actions', ariaLabel: 'More messages' }, first > 1 && depth > 0 && to('First', {}),
    !isSearch && first > 1 && rows.length > 0 && to('Previous', { position: Math.max(1, first - pageSize) }),
    next !== null && to('Next', { position: isSearch ? position : undefined, start }), !isSearch && next !== null && to('Last', { position: Math.max(1, depth - pageSize + 1) }));
}

/** @param {Row} parameters */
export function messageList(parameters) {
  const { queue, position, start } = parameters;
  const query = only(parameters, ['queue', ...searchKeys, ...deadLetterKeys]);
  const isSearch = Object.keys(query).length > 1, isFromFront = !start && !(position > 1);
  const choice = new Choice({ ...query, position });
  /** @param {Row} page */
  function draw(page) {
    const { rows, depth, searched, isSearching, time } = page;
    const range = rows.length === 0 ? '' : isSearch ? `${shown(rows.length)} found ${searched < depth ? `in the first ${shown(searched)} of` : 'among'} ` : `${shown(rows[0].position)} to ${shown(rows.at(-1).position)} of `;
    const progress = h('p', { className: 'faint', role: 'status' },
      isSearching ? `Searching… ${shown(searched)} of ${shown(depth)} read.` : `${range}${counted(depth, 'message')}, as listed at ${time}.`);
    if (rows.length === 0) {
      return [progress, !isSearching && empty(depth === 0 ? 'The queue is empty.' : isSearch ? `No ${isFromFront ? '' : 'further '}message matches.` : 'There is no message at that position.'),
        !isSearching && !isFromFront && pager(query, page, isSearch, position)];
    }
    const { bar, boxes } = choice.controls(rows, isFromFront && page.next === null);
    return [progress, bar, table(rows, {
      'No.': (row) => h('label', { className: 'choose' }, boxes.get(row.id), shown(row.position)),
      'Arrived (UTC)': (row) => row.arrived.replace('T', ' ').slice(0, -1), Format: 'format', Bytes: 'size', Message: contentOf,
      Actions: (row) => actions(link('queues', { queue, id: row.id }, 'Inspect'), row.dead_letter && button('Retry', () => retry(queue, [row.id]))),
    }), !isSearching && (!isFromFront || page.next !== null) && pager(query, page, isSearch, position)];
  }
  const field = (/** @type {string} */ label, /** @type {string} */ name, placeholder = '') => input(label, name, { value: parameters[name] ?? '', type: 'search', placeholder, size: 16 });
  return card('Messages',
    queryForm('Search', [field('Contains', 'text'), field('On topic', 'topic', 'a part, or Prices/#'), field('Selector', 'selector', "colour = 'red'"), field('MsgId', 'msg_id'), field('CorrelId', 'correl_id'),
      input('From position', 'position', { value: position ?? '', pattern: '\\d*', inputMode: 'numeric', size: 8 })], 'queues', only(parameters, ['queue', ...deadLetterKeys])),
    parameters.reason && hint(`Only dead letters for ${parameters.destination} with reason ${parameters.reason}. `, link('queues', { queue }, 'Show all')),
    panel((showSoFar) => search({ ...query, position, start }, showSoFar), draw, () => Infinity));
}

/** @param {Row} parameters */
export function messagePage(parameters) {
  const { queue, id } = parameters;
  return [card('', h('p', {}, link('queues', { queue }, `← ${queue}`)),
    queryForm('Read so', hintFields(parameters), 'queues', { queue, id }),
    panel(() => get('message', { queue, id, ...hintsIn(parameters) }), (view) => [actions(bulkButtons(queue, () => [id], Boolean(view.dead_letter))),
      view.dead_letter && deadLetterAccount(view.dead_letter), inspection(view)], () => Infinity))];
}
