// What can be done with any number of a queue's messages.
import { call, pagesOf } from './api.js';
import { download, h } from './dom.js';
import { refresh } from './panels.js';
import { button, counted, dialog, hint, input, notify, shown } from './widgets.js';

/** @typedef {import('./api.js').Row} Row */

const batchSize = 500;

/** Of the messages that match now. Those that come meanwhile are left out. @param {Row} query */
export async function idsMatching(query) {
  /** @type {string[]} */
  const ids = [];
  let depth = Infinity;
  for await (const page of pagesOf('messages', { ...query, brief: '', limit: 1000 })) {
    depth = depth === Infinity ? page.depth : depth;
    ids.push(...page.rows.filter((/** @type {Row} */ row) => row.position <= depth).map((/** @type {Row} */ row) => row.id));
    if (page.searched >= depth) break;
  }
  return ids;
}

/** @param {string} done Such as "Moved". @param {Row} query @param {string[]} ids */
async function take(done, query, ids) {
  /** @type {Map<string, number>} */
  const failures = new Map();
  let taken = 0, commands = 0;
  try {
    for (let first = 0; first < ids.length; first += batchSize) {
      if (first > 0) notify(`${done} ${shown(taken)} of ${shown(ids.length)}…`);
      const answer = await call('POST', 'console/take', query, { ids: ids.slice(first, first + batchSize) });
      taken += answer.taken;
      commands += answer.commands;
      for (const { error, count } of answer.failures) failures.set(error, (failures.get(error) ?? 0) + count);
    }
  } catch (error) {
    throw taken === 0 ? error : new Error(`${done} ${counted(taken, 'message')}, and then stopped. ${error instanceof Error && error.message}`);
  } finally {
    refresh();
  }
  const causes = [...failures].slice(0, 5).map(([error, count]) => `\nNot ${done.toLowerCase()}, ${shown(count)}: ${error}`);
  const caution = commands > 0 ? ' A command that the broker refuses again becomes a new dead letter.' : '';
  notify(`${done} ${counted(taken, 'message')}.${caution}${causes.join('')}`, failures.size > 0 ? 'failure' : 'done');
}

/** @param {string} queue @param {string[]} ids */
export async function retry(queue, ids) {
  const question = h('p', {}, 'Each is sent again to where it was going. One that is refused again stays here.');
  if (ids.length === 1 || await dialog(`Retry ${counted(ids.length, 'message')}?`, question, 'Retry')) await take('Retried', { queue, action: 'retry' }, ids);
}

/** @param {string} queue @param {string[]} ids */
async function move(queue, ids) {
  const values = await dialog(`Move ${counted(ids.length, 'message')}`,
    [h('p', {}, `They leave ${queue} as they are, with their ids and all their headers.`),
      hint('A publication that is moved to a remote queue crosses as one that was delivered there would, which may be without its topic.'), input('To queue', 'to', { required: true, size: 40 })], 'Move');
  if (values) await take('Moved', { queue, action: 'move', to: values.to.trim() }, ids);
}

/** @param {string} queue @param {string[]} ids */
async function remove(queue, ids) {
  const warning = h('p', {}, `Whoever reads ${queue} will never get them. To keep a copy, export them first.`);
  if (await dialog(`Delete ${counted(ids.length, 'message')}?`, warning, 'Delete')) await take('Deleted', { queue, action: 'delete' }, ids);
}

/** @param {string} queue @param {string[]} ids */
async function exportAll(queue, ids) {
  const pieces = [];
  let gone = 0;
  for (let next = 0, offset = 0; next < ids.length;) {
    const answer = await call('POST', 'console/export', { queue, offset }, { ids: ids.slice(next, next + batchSize) });
    pieces.push(new Blob([answer.dump]));
    [next, offset, gone] = [next + answer.finished, answer.offset, gone + answer.gone];
    notify(`Exported ${shown(next)} of ${shown(ids.length)}…`);
  }
  if (gone < ids.length) download(`${queue}.txt`, pieces);
  notify(`Exported ${counted(ids.length - gone, 'message')}${gone > 0 ? `; ${shown(gone)} had left the queue` : ''}. psgate put reads the file.`, gone > 0 ? 'note' : 'done');
}

/** @param {string} queue @param {() => string[] | Promise<string[]>} chosen @param {boolean} areDeadLetters @param {string} [which] */
export function bulkButtons(queue, chosen, areDeadLetters, which = '') {
  /** @param {string} label @param {(queue: string, ids: string[]) => unknown} act */
  const acting = (label, act) => button(label, async () => {
    const ids = await chosen();
    if (ids.length === 0) throw new Error('No message is chosen.');
    await act(queue, ids);
  });
  return [areDeadLetters && acting(`Retry${which}`, retry), acting(`Move${which}…`, move), acting(`Export${which}`, exportAll), acting(`Delete${which}…`, remove)];
}
